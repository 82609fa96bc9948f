"""What the import commands share: ``--dry-run``, and what they print."""

import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from tremorlens.cli.options import progress_bar
from tremorlens.cli.wording import report_text

if TYPE_CHECKING:
    from tremorlens.workflows.api.imports import Imports
    from tremorlens.workflows.core.pending import ImportPreview

dry_run_option = click.option(
    "--dry-run",
    is_flag=True,
    help="Say how each file would be read and what would change. Change nothing.",
)


def print_preview(preview: "ImportPreview") -> None:
    lines = [*preview.sentences(), preview.report.plans_in_words(), report_text(preview.report)]
    click.echo("\n".join([*filter(None, lines), "Nothing was changed."]))


def run_import(
    project: Path, dry_run: bool, start: Callable[["Imports[Any, Any, Any, Any]"], Any]
) -> None:
    from tremorlens.workflows import Project
    from tremorlens.workflows.core.storage import STORE_NAME

    if dry_run:
        # A project that does not exist yet is as good as an empty one, and must not be created.
        with tempfile.TemporaryDirectory() as empty, progress_bar():
            folder = project if (project / STORE_NAME).exists() else empty
            preview = start(Project.open(folder).dry_run)
        print_preview(preview)
        return
    with progress_bar():
        dataset = start(Project.open(project))
    click.echo(f"Imported “{dataset.name}”: {dataset.summary()}.\n{report_text(dataset.report)}")
