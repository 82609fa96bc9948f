"""``tremorlens undo``"""

from pathlib import Path

import click

from tremorlens.cli.options import dataset_option, open_project, project_argument


@click.command("undo")
@project_argument
@click.option("--reviewer", required=True, metavar="NAME", help="Whose decision to take back.")
@dataset_option
def command(project: Path, reviewer: str, dataset: str | None) -> None:
    """Take back a reviewer's latest decision, such as accepting a model's calls."""
    from tremorlens.data.text import counted
    from tremorlens.workflows import InputError

    opened = open_project(project)
    datasets = [opened.dataset(dataset)] if dataset else opened.datasets()
    steps = [(step, one) for one in datasets if (step := one.latest_step(reviewer))]
    if not steps:
        raise InputError(f"{reviewer} has no decision to undo.")
    step, chosen = max(steps, key=lambda pair: pair[0][-1].revision)
    chosen.undo(reviewer)
    extent = counted(len(step), "event" if chosen.kind == "events" else "span")
    click.echo(f"Undid the decision of {step[0].decided_at[:19]}Z on {extent} of “{chosen.name}”.")
