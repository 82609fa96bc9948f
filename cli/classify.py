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
)


def _settings(_: click.Context, __: click.Parameter, pairs: tuple[str, ...]) -> dict[str, Any]:
    def value(text: str) -> Any:
        try:
            return float(text)
        except ValueError:
            return text

    if bad := [pair for pair in pairs if "=" not in pair]:
        raise click.BadParameter(f"“{bad[0]}” is not of the form NAME=VALUE.")
    parts = (pair.split("=", 1) for pair in pairs)
    return {name.replace("-", "_"): value(text) for name, text in parts}


@click.command("classify")
@project_argument
@out_option("The table of scores: one row per model, feature set and class.")
@dataset_option
@click.option("--model", "models", multiple=True, metavar="NAME", help="Default: all ten.")
@click.option(
    "--features", multiple=True, metavar="SET", help="pair, pca or average. Default: all."
)
@click.option("--stations", nargs=2, metavar="A B", help="The two stations of the pair.")
@click.option("--shuffled", is_flag=True, help="The paper's shuffled folds, which flatter models.")
@click.option(
    "--set",
    "settings",
    multiple=True,
    metavar="NAME=VALUE",
    callback=_settings,
    help="A setting, such as neighbours=20 or distance=cityblock. Can be repeated.",
)
@click.option(
    "--predictions",
    type=click.Path(path_type=Path),
    help="Also write each sample's classes and scores here.",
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
    """Score the tremor classifiers on held-out blocks of time.

    The models are discriminant, svm, boosting, neighbours, bayes, tree, kmeans, fcm, gmm and
    history.
    """
    from tremorlens.workflows.classifiers import scoring
    from tremorlens.workflows.core.output import check_output, write_output

    series = open_project(project).series(dataset)
    check_output(series.store, *filter(None, (out, predictions)))
    wanted = {name: given for name, given in (("models", models), ("features", features)) if given}
    if shuffled:
        settings["protocol"] = "shuffled"
    with progress_bar():
        study = series.study(stations=stations or (), **settings)
        table = scoring.class_scores(study, **wanted)
    files = {out: table}
    runs = study.runs(study.keys(**wanted))
    if predictions:
        files[predictions] = scoring.predictions(study, runs)
    write_output(series.store, files)
    simulated = " (simulated data)" if series.simulated else ""
    pair = " and ".join(series.channels[station] for station in study.pair)
    click.echo(f"Wrote {len(table)} rows to {out}{simulated}. The pair is {pair}.")
    if not study.labelled:
        click.echo("Without labels of two classes only clustering ran, and it has no scores.")
        return
    if warning := scoring.unlearned_warning(study, runs):
        click.echo(warning)
    own = table[table["class"] == study.names[study.usual_class]]
    best = own.loc[own.average_precision.idxmax()]
    click.echo(
        f"Best for {best['class']}: {best.model} ({best.features}), "
        f"average precision {best.average_precision:.2f}, F1 {best.f1:.2f}."
    )
