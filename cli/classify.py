"""``tremorlens classify``"""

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


@click.command("classify")
@project_argument
@out_option("The table of scores: one row per model, feature set and class.")
@dataset_option
@click.option("--model", "models", multiple=True, metavar="NAME", help="Default: all.")
@click.option(
    "--features",
    multiple=True,
    metavar="SET",
    help="For a series: pair, pca or average. For events: all, measurements, spectrum, "
    "embeddings or pca. Default: each of them.",
)
@click.option("--stations", nargs=2, metavar="A B", help="The two stations of the pair.")
@click.option("--shuffled", is_flag=True, help="The paper's shuffled folds, which flatter models.")
@settings_option
@click.option(
    "--predictions",
    type=click.Path(path_type=Path),
    help="Also write each event's or sample's classes and scores here.",
)
def command(
    project: Path,
    out: Path,
    dataset: str | None,
    models: tuple[str, ...],
    features: tuple[str, ...],
    stations: tuple[str, str] | None,
    shuffled: bool,
    settings: dict[str, Any],
    predictions: Path | None,
) -> None:
    """Score the classifiers of events or of a series on held-out blocks of time.

    The models are discriminant, svm, boosting, neighbours, bayes and tree; for events also forest;
    for a series also kmeans, fcm, gmm and history. Added and imported models go by their names.
    A project with both kinds classifies its series, unless --dataset names the events.
    """
    from tremorlens.workflows import InputError
    from tremorlens.workflows.api.models import OwnModels
    from tremorlens.workflows.classifiers import scoring
    from tremorlens.workflows.core.output import check_output, write_output

    opened = open_project(project)
    kinds = ["series"] if dataset is None and opened.records("series") else ["events", "series"]
    chosen = opened.dataset(dataset, *kinds)
    assert isinstance(chosen, OwnModels)
    check_output(chosen.store, *filter(None, (out, predictions)))
    wanted = {name: given for name, given in (("models", models), ("features", features)) if given}
    if shuffled:
        settings["protocol"] = "shuffled"
    is_series = chosen.kind == "series"
    if stations and not is_series:
        raise InputError(f"--stations is for a series, and “{chosen.name}” holds events.")
    with progress_bar():
        study = chosen.study(**settings | ({"stations": stations} if stations else {}))
        table = scoring.class_scores(study, **wanted)
    files = {out: table}
    runs = study.runs(study.keys(**wanted))
    if predictions:
        files[predictions] = scoring.predictions(study, runs)
    write_output(chosen.store, files)
    simulated = " (simulated data)" if chosen.simulated else ""
    pair = f" The pair is {' and '.join(study.column_names('pair'))}." if is_series else ""
    click.echo(f"Wrote {len(table)} rows to {out}{simulated}.{pair}")
    if not study.labelled:
        click.echo("Without labels of two classes only clustering ran, and it has no scores.")
        return
    for remark in scoring.remarks(study, runs):
        click.echo(remark)
    best = scoring.ranked_scores(study, runs, study.usual_class).iloc[0]
    whose = (
        "the mean of all classes" if study.usual_class is None else study.names[study.usual_class]
    )
    click.echo(
        f"Best for {whose}: {best.model} ({best.features}), "
        f"average precision {best.average_precision:.2f}, F1 {best.f1:.2f}."
    )
