"""``tremorlens undo-import``"""

from pathlib import Path

import click

from tremorlens.cli.options import open_project, project_argument


@click.command("undo-import")
@project_argument
@click.option("--dataset", metavar="NAME", help="The latest import into this data set.")
def command(project: Path, dataset: str | None) -> None:
    """Take back the latest import. Every decision is kept."""
    from tremorlens.data.text import listing

    opened = open_project(project)
    if dataset:
        undone = opened.dataset(dataset).undo_import()
    else:
        dataset, undone = opened.undo_import()
    files = f" ({listing(undone.report.hashes, 3)})" if undone.report.hashes else ""
    what = "import of predictions" if undone.kind == "predictions" else "import"
    click.echo(f"Undid the {what} of {undone.imported_at[:19]}Z into “{dataset}”{files}.")
    click.echo(opened.dataset(dataset).description())
