"""``tremorlens import predictions``"""

from pathlib import Path
from typing import Unpack

import click

from tremorlens.cli.imports.running import dry_run_option, print_preview
from tremorlens.cli.options import (
    ImportOptions,
    dataset_option,
    existing_path,
    open_project,
    project_argument,
    reading_options,
)
from tremorlens.cli.wording import report_text


class _Options(ImportOptions):
    dataset: str | None


@click.command("predictions")
@project_argument
@click.argument("file", type=existing_path)
@click.option("--name", metavar="MODEL", help="The model's name. Default: the file's name.")
@dataset_option
@click.option(
    "--merge", is_flag=True, help="Keep the model's earlier predictions that FILE leaves out."
)
@reading_options
@dry_run_option
def command(project: Path, file: Path, dry_run: bool, **options: Unpack[_Options]) -> None:
    """A model's predictions that were made elsewhere. No label changes.

    FILE has event_id, or for a series the time, and a column of probabilities for each class,
    named like VT or p_VT. Name any other column with --map CLASS=COLUMN.
    """
    opened = open_project(project)
    if dry_run:
        print_preview(opened.dry_run.import_predictions(file, **options))
        return
    dataset = opened.import_predictions(file, **options)
    [record] = dataset.imports(latest=1)
    click.echo(f"Imported predictions into “{dataset.name}”.\n{report_text(record.report)}")
