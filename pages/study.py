"""What the pages with models share: the study that the URL describes, and its settings."""

from dataclasses import asdict, replace
from typing import Any, TypeVar

from dash import Dash, Input, html

from tremorlens.analysis.classifiers.settings import (
    CHOICES,
    CLUSTERING,
    DISTANCES,
    LIMITS,
    ClassifierSettings,
)
from tremorlens.analysis.series import Array
from tremorlens.components.series import FEATURE_TITLES, SOURCE, Legend, model_title
from tremorlens.components.widgets import class_chip, field, notice, number, select, settings
from tremorlens.pages import shared_choices
from tremorlens.pages.page import DATASET, View, go_to, holds, link, param, tell
from tremorlens.pages.waiting import ready
from tremorlens.workflows.api.events import Events
from tremorlens.workflows.api.series import Series
from tremorlens.workflows.classifiers import scoring
from tremorlens.workflows.classifiers.event_study import EventStudy
from tremorlens.workflows.classifiers.series_study import SeriesStudy, station_order
from tremorlens.workflows.classifiers.study import Key, Run, Study
from tremorlens.workflows.context import current_project
from tremorlens.workflows.events.groups import save_selection
from tremorlens.workflows.series.dataset import SeriesDataset

Labelled = Events | Series
AnyStudy = TypeVar("AnyStudy", bound=Study)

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
EVENT_CAPTIONS = {
    "blocks": "Blocks of time, duplicates together",
    "shuffled": "Shuffled, duplicates together",
    "training": "Train on",
    "full": "Today's labels",
    "before-review": "The labels before review",
}
ALL_CLASSES = " all"  # no class's name starts with a space
WRAPPING = {"wrapText": True, "autoHeight": True}
"""For a table's column of names, which can be long."""
SCALES = {"linear": "Linear", "log": "Log"}
PAIR = ("first", "second")


def _choices(kind: type[Study], name: str) -> tuple[str, ...]:
    return kind.trainings if name == "training" else CHOICES[name]


def _settings_of(view: View[Labelled], kind: type[Study]) -> dict[str, Any]:
    chosen, defaults = {}, asdict(ClassifierSettings())
    for name in kind.setting_names():
        if name in CHOICES:
            chosen[name] = view.choice(name, _choices(kind, name), defaults[name])
        else:
            low, high = LIMITS[name]
            chosen[name] = view.number(
                name, defaults[name], low, high, caption=CAPTIONS[name], whole=isinstance(low, int)
            )
    return chosen


def _allowing_stale(view: View[Labelled], study: AnyStudy) -> AnyStudy:
    """Results from before the latest decisions stay until the URL asks for ``fresh`` ones."""
    return replace(study, allow_stale=view.text("fresh") != study.stamp)


def study_of(view: View[Series]) -> SeriesStudy:
    dataset, chosen = view.dataset, _settings_of(view, SeriesStudy)
    usual = [dataset.channels[station] for station in station_order(dataset) * 2]
    stations = [view.choice(name, dataset.channels, usual[i]) for i, name in enumerate(PAIR)]
    names, clusters = ["", *dataset.classes().names], range(int(LIMITS["clusters"][1]))
    mappings = {m: [view.choice(f"{m}.{c + 1}", names) for c in clusters] for m in CLUSTERING}
    return _allowing_stale(view, SeriesStudy.of(dataset, stations, mappings, **chosen))


def any_study_of(view: View[Labelled]) -> Study:
    if holds(view, Series):
        return study_of(view)
    assert isinstance(view.dataset, Events)
    return _allowing_stale(view, EventStudy.of(view.dataset, **_settings_of(view, EventStudy)))


def ready_study(view: View[Series]) -> SeriesStudy:
    """For a page's layout: the study, or Pending while a job combines the stations."""
    ready(SeriesDataset.network, view.dataset)
    return study_of(view)


def ready_any_study(view: View[Labelled]) -> Study:
    """The same for either kind. Events wait for their measurements and their duplicates."""
    if holds(view, Series):
        return ready_study(view)
    study = any_study_of(view)
    ready(lambda: (study.problem, study.feature_sets))
    return study


def features_of(view: View[Labelled], study: Study) -> str:
    """Blank for events that have nothing but imported predictions."""
    usual = None if study.labelled else "average"
    return view.choice("features", study.feature_sets, usual) or ""


def keys_of(view: View[Labelled], study: Study) -> list[Key]:
    """Every model, the built-in ones on the chosen feature set."""
    return study.keys(None, filter(None, [features_of(view, study)]))


def legend_of(study: Study) -> Legend:
    return Legend(study.names, study.colours)


def _classes(study: Study) -> dict[str, int]:
    return {study.names[code]: code for code in study.problem.occurring.tolist()}


def target_of(view: View[Labelled], study: Study) -> int:
    """The class that the page is about: by default the loudest of a series, or the first."""
    usual = None if study.usual_class is None else study.names[study.usual_class]
    return _classes(study)[view.choice("class", _classes(study), usual)]


def target_or_all(view: View[Labelled], study: Study) -> int | None:
    if view.text("class") == ALL_CLASSES:
        return None
    return _classes(study).get(view.text("class"), study.usual_class)


def ready_runs(study: Study, keys: list[Key]) -> list[Run]:
    """The runs, or Pending while a job computes them."""
    return ready(study.runs, keys)


def study_link(view: View[Series], path: str, **params: Any) -> str:
    """Another page, under the same settings."""
    kept = {
        k: v for k, v in view.params.items() if k.partition(".")[0] in shared_choices.MODELS.params
    }
    return link(path, view.dataset.name, **kept | params)


def caveats(view: View[Labelled], path: str, study: Study, runs: list[Run]) -> list[Any]:
    """What the reader must know before trusting the numbers."""
    notes = []
    if any(run.stale for run in runs):
        address = link(path, **dict(view.params, fresh=study.stamp))
        words = "Stale: the labels have changed since these models were trained."
        again = html.A("Train again", href=address, className="button")
        notes.append(notice([html.Span(words), again], "warning"))
    if remarks := scoring.remarks(study, runs):
        notes.append(notice([html.Div(words) for words in remarks], "warning"))
    return notes


def class_field(study: Study, target: int | None, offers_all: bool = False) -> Any:
    names = ({ALL_CLASSES: "Mean of all"} if offers_all else {}) | {n: n for n in _classes(study)}
    chosen = ALL_CLASSES if target is None else study.names[target]
    return field("Class", select(param("class"), names, chosen))


def features_field(study: Study, features: str) -> Any:
    titles = {name: FEATURE_TITLES[name] for name in study.feature_sets}
    if "pair" in titles:
        titles["pair"] = " and ".join(study.column_names("pair"))
    return field("Features", select(param("features"), titles, features))


def pair_fields(study: SeriesStudy) -> list[Any]:
    channels = study.dataset.channels
    return [
        field(f"{name.capitalize()} station", select(param(name), channels, channels[station]))
        for name, station in zip(PAIR, study.pair * 2, strict=False)
    ]


def settings_panel(study: Study, width: int) -> Any:
    """Every model setting. ``width`` is the number of features that k-means' distance must suit."""
    controls = pair_fields(study) if isinstance(study, SeriesStudy) else []
    own = {} if isinstance(study, SeriesStudy) else EVENT_CAPTIONS
    for name in study.setting_names():
        value = getattr(study.settings, name)
        if name in CHOICES:
            options = {
                option: (OPTION_CAPTIONS | own).get(option, option.replace("-", ", ").capitalize())
                for option in _choices(type(study), name)
                if DISTANCES.get(option, 0) <= width or option == value
            }
            control = select(param(name), options, value)
        else:
            control = number(param(name), value, placeholder="Auto")
        controls.append(field((CAPTIONS | own)[name], control))
    return settings(*controls, title="Model settings")


def class_chips(study: SeriesStudy) -> list[Any]:
    return [class_chip(*entry) for entry in zip(study.names, study.colours, strict=True)]


def _models(view: View[Labelled], study: Study) -> dict[str, str]:
    return {model: model_title(model) for model, _ in keys_of(view, study)}


def model_of(view: View[Labelled], study: Study) -> str:
    """By default the last of the built-in models, which is usually the best."""
    models, usual = _models(view, study), study.built_in[-1]
    return view.choice("model", models, usual if usual in models else None)


def model_field(view: View[Labelled], study: Study) -> Any:
    return field("Model", select(param("model"), _models(view, study), model_of(view, study)))


def open_clicked_sample(app: Dash, graph_id: str) -> None:
    """A click on a point opens its ``customdata``: an event in Review, or a time in Timeline."""

    def clicked(click: dict[str, Any] | None, dataset: str) -> None:
        if click and (key := click["points"][0].get("customdata")):
            is_event = isinstance(current_project().dataset(dataset), Events)
            go_to(
                link("review", dataset, event=key)
                if is_event
                else link("timeline", dataset, start=key)
            )

    app.callback(Input(graph_id, "clickData"), DATASET, prevent_initial_call=True)(clicked)


def open_group(study: EventStudy, rows: Array, origin: str) -> None:
    """From any callback, open these events in Groups. ``origin`` says how they were chosen."""
    if not len(rows):
        tell("There is no event there.")
        return
    selection = save_selection(study.dataset, rows.tolist(), origin)
    go_to(link("groups", study.dataset.name, selection=selection))
