"""``tremorlens predict``"""

from pathlib import Path
from typing import Any

import click

from tremorlens.cli.options import (
    dataset_option,
    open_project,
    out_option,
    progress_bar,
    project_argument,
    settings_option,
)


@click.command("predict")
@project_argument
@out_option("The table of calls: one row per event or sample, with each class's score.")
@dataset_option
@click.option("--on", metavar="NAME", help="The data set to predict. Default: the same one.")
@click.option("--after", metavar="TIME", help="Train on what is earlier, and predict from here on.")
@click.option("--model", metavar="NAME", help="Default: forest for events, history for a series.")
@click.option("--features", metavar="SET", help="As for classify.")
@click.option("--stations", nargs=2, metavar="A B", help="The two stations of the pair.")
@settings_option
@click.option("--spans", type=click.Path(path_type=Path), help="Also write a series' spans here.")
@click.option("--accept", "reviewer", metavar="REVIEWER", help="Accept the calls as labels.")
@click.option(
    "--min-score",
    type=click.FloatRange(0, 1),
    default=0.9,
    show_default=True,
    help="Accept only calls with this score or more.",
)
@click.option("--class", "classes", multiple=True, help="Accept only this class. Can be repeated.")
def command(
    project: Path,
    out: Path,
    dataset: str | None,
    on: str | None,
    after: str | None,
    model: str | None,
    features: str | None,
    stations: tuple[str, str] | None,
    settings: dict[str, Any],
    spans: Path | None,
    reviewer: str | None,
    min_score: float,
    classes: tuple[str, ...],
) -> None:
    """Train a model on a data set's labels, and predict what has none, or another data set.

    No label changes without --accept. That labels only what has no label, as one step which
    `tremorlens undo` takes back.
    """
    from tremorlens.data.text import counted
    from tremorlens.workflows import InputError
    from tremorlens.workflows.api.models import OwnModels
    from tremorlens.workflows.core.output import check_output, write_output

    opened, kinds = open_project(project), ["events", "series"]
    target = opened.dataset(on, *kinds) if on else None
    if target is not None and dataset is None:
        others = [r.name for r in opened.records(target.kind) if r.name != target.name]
        dataset, kinds = others[0] if len(others) == 1 else None, [target.kind]
    source = opened.dataset(dataset, *kinds)
    assert isinstance(source, OwnModels) and isinstance(target, OwnModels | None)
    check_output(source.store, *filter(None, (out, spans)))
    if stations:
        settings["stations"] = stations
    with progress_bar():
        calls = source.predict(model, on=target, after=after, features=features, **settings)
    if not len(calls):
        raise InputError(calls.remarks[0])
    calls.acceptable(min_score, classes or None)  # refuses an unknown class before any file is made
    write_output(source.store, {out: calls.table()} | ({spans: calls.spans()} if spans else {}))
    simulated = " (simulated data)" if calls.dataset.simulated else ""
    click.echo(f"Wrote {counted(len(calls), 'call')} to {out}{simulated}. Model: {calls.model}.")
    summary = calls.summary(min_score)
    summary = summary if calls.checked else summary[["class", "calls", "to_accept"]]
    click.echo(summary.to_string(index=False, float_format="{:.2f}".format, na_rep="-"))
    for remark in calls.remarks:
        click.echo(remark)
    if reviewer is not None:
        count = calls.accept(reviewer, min_score, classes or None)
        click.echo(f"Labelled {counted(count, calls.dataset.row_noun)} of “{calls.dataset.name}”.")
