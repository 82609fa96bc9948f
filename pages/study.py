"""What the pages of a series share: the study that the URL describes, and its settings."""

from dataclasses import asdict, fields, replace
from typing import Any

from dash import Dash, Input, html

from tremorlens.analysis.classifiers.settings import (
    CHOICES,
    CLUSTERING,
    DISTANCES,
    FEATURE_SETS,
    LIMITS,
    MODELS,
    ClassifierSettings,
)
from tremorlens.components.series import FEATURE_TITLES, MODEL_TITLES, SOURCE, Legend
from tremorlens.components.widgets import class_chip, field, notice, number, select, settings
from tremorlens.pages.page import DATASET, View, go_to, link, param
from tremorlens.pages.waiting import ready
from tremorlens.workflows.api.series import Series
from tremorlens.workflows.classifiers.scoring import unlearned_warning
from tremorlens.workflows.classifiers.series_study import SeriesStudy, station_order
from tremorlens.workflows.classifiers.study import Key, Run
from tremorlens.workflows.series.dataset import SeriesDataset

CAPTIONS = {
    "protocol": "Folds",
    "folds": "Number of folds",
    "training": f"Train the models of {SOURCE} on",
    "subset_hours": "Subset: hours each side",
    "amplitudes": "Amplitudes",
    "shrinkage": "Discriminant: shrinkage",
    "cost": "SVM: cost",
    "rounds": "Boosting: rounds",
    "learning_rate": "Boosting: learning rate",
    "splits": "Splits per tree",
    "neighbours": "Neighbours",
    "bandwidth": "Bayes: bandwidth ×",
    "clusters": "Clusters",
    "distance": "k-means: distance",
    "fuzziness": "Fuzzy c-means: m",
    "covariance": "Mixture: covariance",
}
OPTION_CAPTIONS = {
    "blocks": "Blocks of time, episodes whole",
    "shuffled": f"Shuffled, as in {SOURCE}",
    "auto": "Log if heavy-tailed",
    "linear": f"Linear, as in {SOURCE}",
    "full": "The full record",
    "subset": "The balanced subset",
}
SCALES = {"linear": "Linear", "log": "Log"}
PAIR = ("first", "second")


def _choices(name: str) -> tuple[str, ...]:
    return SeriesStudy.trainings if name == "training" else CHOICES[name]


def study_of(view: View[Series]) -> SeriesStudy:
    """Results from before the latest decisions stay until the URL asks for ``fresh`` ones."""
    dataset, chosen = view.dataset, {}
    for name, default in asdict(ClassifierSettings()).items():
        if name in CHOICES:
            chosen[name] = view.choice(name, _choices(name), default)
        else:
            low, high = LIMITS[name]
            chosen[name] = view.number(
                name, default, low, high, caption=CAPTIONS[name], whole=isinstance(low, int)
            )
    usual = [dataset.channels[station] for station in station_order(dataset) * 2]
    stations = [view.choice(name, dataset.channels, usual[i]) for i, name in enumerate(PAIR)]
    names, clusters = ["", *dataset.classes().names], range(int(LIMITS["clusters"][1]))
    mappings = {m: [view.choice(f"{m}.{c + 1}", names) for c in clusters] for m in CLUSTERING}
    study = SeriesStudy.of(dataset, stations, mappings, **chosen)
    return replace(study, allow_stale=view.text("fresh") != study.stamp)


def ready_study(view: View[Series]) -> SeriesStudy:
    """For a page's layout: the study, or Pending while a job combines the stations."""
    ready(SeriesDataset.network, view.dataset)
    return study_of(view)


def features_of(view: View[Series], study: SeriesStudy) -> str:
    return view.choice("features", FEATURE_SETS, "pair" if study.labelled else "average")


def legend_of(study: SeriesStudy) -> Legend:
    return Legend(study.names, study.colours)


def target_of(view: View[Series], study: SeriesStudy) -> int:
    """The class that the page is about: by default the loudest."""
    names = [study.names[code] for code in study.problem.occurring]
    return study.names.index(view.choice("class", names, study.names[study.usual_class]))


def ready_runs(study: SeriesStudy, keys: list[Key]) -> list[Run]:
    """The runs, or Pending while a job computes them."""
    return ready(study.runs, keys)


def study_link(view: View[Series], path: str, **params: Any) -> str:
    """Another page, under the same settings."""
    shared = {*PAIR, "features", "class", *(entry.name for entry in fields(ClassifierSettings))}
    kept = {k: v for k, v in view.params.items() if k in shared or k.startswith(CLUSTERING)}
    return link(path, view.dataset.name, **kept | params)


def caveats(view: View[Series], path: str, study: SeriesStudy, runs: list[Run]) -> list[Any]:
    """What the reader must know before trusting the numbers."""
    notes = []
    if any(run.stale for run in runs):
        address = link(path, **dict(view.params, fresh=study.stamp))
        words = "Stale: the labels have changed since these models were trained."
        again = html.A("Train again", href=address, className="button")
        notes.append(notice([html.Span(words), again], "warning"))
    if words := unlearned_warning(study, runs):
        notes.append(notice(words, "warning"))
    if study.labelled and study.settings.protocol == "shuffled":
        words = (
            "Shuffled folds test on neighbours of the training samples, so the scores are too high."
        )
        notes.append(notice(words, "warning"))
    if study.labelled and study.state.clustered_share > 0.1:
        words = (
            f"{study.state.clustered_share:.0%} of the labels were accepted from a clustering of "
            "this same tremor. High scores show that models can repeat it, not that it is right."
        )
        notes.append(notice(words, "warning"))
    return notes


def class_field(study: SeriesStudy, target: int) -> Any:
    names = [study.names[code] for code in study.problem.occurring]
    return field("Class", select(param("class"), names, study.names[target]))


def features_field(study: SeriesStudy, features: str) -> Any:
    titles = {name: FEATURE_TITLES[name] for name in FEATURE_SETS}
    titles["pair"] = " and ".join(study.dataset.channels[station] for station in study.pair)
    return field("Features", select(param("features"), titles, features))


def pair_fields(study: SeriesStudy) -> list[Any]:
    channels = study.dataset.channels
    return [
        field(f"{name.capitalize()} station", select(param(name), channels, channels[station]))
        for name, station in zip(PAIR, study.pair * 2, strict=False)
    ]


def settings_panel(study: SeriesStudy, width: int) -> Any:
    """Every model setting. ``width`` is the number of features that k-means' distance must suit."""
    controls = pair_fields(study)
    for name, value in asdict(study.settings).items():
        if name in CHOICES:
            options = {
                option: OPTION_CAPTIONS.get(option, option.replace("-", ", ").capitalize())
                for option in _choices(name)
                if DISTANCES.get(option, 0) <= width or option == value
            }
            control = select(param(name), options, value)
        else:
            control = number(param(name), value, placeholder="Auto")
        controls.append(field(CAPTIONS[name], control))
    return settings(*controls, title="Model settings")


def class_chips(study: SeriesStudy) -> list[Any]:
    return [class_chip(*entry) for entry in zip(study.names, study.colours, strict=True)]


def _models(view: View[Series], study: SeriesStudy) -> dict[str, str]:
    keys = study.keys(MODELS, [features_of(view, study)])
    return {model: MODEL_TITLES[model] for model, _ in keys}


def model_of(view: View[Series], study: SeriesStudy) -> str:
    return view.choice("model", _models(view, study), "history")


def model_field(view: View[Series], study: SeriesStudy) -> Any:
    return field("Model", select(param("model"), _models(view, study), model_of(view, study)))


def open_clicked_moment(app: Dash, graph_id: str) -> None:
    """A click on a point whose ``customdata`` is a time opens that moment in Timeline."""

    def clicked(click: dict[str, Any] | None, dataset: str) -> None:
        if click and (moment := click["points"][0].get("customdata")):
            go_to(link("timeline", dataset, start=moment))

    app.callback(Input(graph_id, "clickData"), DATASET, prevent_initial_call=True)(clicked)
