"""``tremorlens update``"""

from pathlib import Path

import click

from tremorlens.cli.options import open_project, progress_bar, project_argument, sign_in_option


@click.command("update")
@project_argument
@click.option("--dataset", metavar="NAME", help="Only this data set.")
@click.option(
    "--forget", metavar="SOURCE", help="Stop reading this file, folder or service. Update nothing."
)
@sign_in_option
def command(
    project: Path, dataset: str | None, forget: str | None, credentials: tuple[str, str] | None
) -> None:
    """Read the remembered files, folders and services again, and add what is new.

    It exits with 1 if a source needs a person. Import that one with `tremorlens import`.
    """
    if forget is not None:
        for name, source in open_project(project).forget_source(forget, dataset):
            click.echo(f"“{name}” no longer reads {source}. What came from there is kept.")
        return
    with progress_bar():
        updates = open_project(project).update(dataset, credentials=credentials)
    for update in updates:
        click.echo(str(update))
    if not updates:
        click.echo(
            "No source is remembered. An import by path or from a service remembers its own."
        )
    if any(update.state == "question" for update in updates):
        raise SystemExit(1)
