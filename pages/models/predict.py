"""Predict: a model's calls on new time or on another data set, and accepting them as labels."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import dash_bootstrap_components as dbc
import numpy as np
import pandas as pd
from dash import Dash, Input, State, html

from tremorlens.analysis.series import UNLABELLED
from tremorlens.components.figures import graph
from tremorlens.components.predict import score_histogram, scores_over_time
from tremorlens.components.series import Legend, model_title
from tremorlens.components.tables import table, table_download
from tremorlens.components.widgets import (
    button,
    card,
    columns,
    empty,
    field,
    notice,
    number,
    page_header,
    select,
    ticks,
    toolbar,
)
from tremorlens.data.text import counted
from tremorlens.pages.page import Page, View, go_to, link, param
from tremorlens.pages.study import (
    WRAPPING,
    Labelled,
    any_study_of,
    features_field,
    features_of,
    ready_any_study,
    settings_panel,
)
from tremorlens.pages.waiting import ready, section
from tremorlens.workflows.classifiers.calls import SURE, Calls, held_out_precision, last_acceptance
from tremorlens.workflows.classifiers.predicting import applicable_models, predict, usual_start
from tremorlens.workflows.classifiers.study import Study
from tremorlens.workflows.context import current_project
from tremorlens.workflows.series.dataset import SeriesDataset, to_nanoseconds

HOW_TO_READ = "Train a model on these labels, and read its calls on what it has not seen."
MOST_LISTED = 500
LISTED = "listed-calls"
CHECKS = {
    "precision": "Precision",
    "recall": "Recall",
    "average_precision": "Average precision",
}
HELD_OUT = "Right when held out"


@dataclass(frozen=True)
class Asked:
    """What the URL asks for."""

    view: View[Labelled]
    study: Study

    @property
    def targets(self) -> list[str]:
        own = self.view.dataset
        others = [r.name for r in current_project().records(own.kind) if r.name != own.name]
        return [own.name, *others]

    @cached_property
    def target(self) -> Labelled:
        own, name = self.view.dataset, self.view.choice("on", self.targets)
        return own if name == own.name else current_project().dataset_of(type(own), name)

    @property
    def model(self) -> str:
        return self.view.choice("model", applicable_models(self.study))

    @property
    def is_trained_here(self) -> bool:
        return self.model in self.study.built_in

    @cached_property
    def after(self) -> str:
        is_own = self.target is self.view.dataset
        return self.view.text("after").strip() or (usual_start(self.study) if is_own else "")

    @property
    def min_score(self) -> float:
        return self.view.number("min_score", SURE, 0, 1, caption="Lowest score")

    def classes(self, calls: Calls) -> list[str]:
        return [name for name in calls.names if name in self.view.several("accept", calls.names)]

    def calls(self) -> Calls:
        features = features_of(self.view, self.study) if self.is_trained_here else None
        after_ns = to_nanoseconds(self.after) if self.after else None
        return ready(predict, self.study, self.model, self.target, features, after_ns)


def _controls(asked: Asked) -> list[Any]:
    view, study = asked.view, asked.study
    models = {model: model_title(model) for model in applicable_models(study)}
    targets = {name: name for name in asked.targets}
    targets[view.dataset.name] = "This data set"
    after = dbc.Input(id=param("after"), value=asked.after, type="date", size="sm", debounce=True)
    has_features = asked.is_trained_here and asked.model != "history"
    return [
        field("Model", select(param("model"), models, asked.model)),
        features_field(study, features_of(view, study)) if has_features else None,
        field("Predict", select(param("on"), targets, asked.target.name)),
        field("From this day (UTC)", after),
    ]


def _held_out(asked: Asked, calls: Calls) -> pd.Series:
    """By class name: how often the model was right at this score, on the labels that it has."""
    study = asked.study
    if asked.model not in study.models:  # imported predictions that cover no label
        return pd.Series(dtype=float)
    run = ready(study.run, asked.model, features_of(asked.view, study) or None)
    shares = held_out_precision(study.problem.truth, run.scores, asked.min_score)
    return pd.Series([shares[one.source] for one in calls.classes], calls.names)


def _can_accept(calls: Calls) -> bool:
    return not calls.dataset.version and bool(calls.acceptable(0).any())


def _summary(asked: Asked, calls: Calls) -> Any:
    found, noun = calls.summary(asked.min_score), asked.study.noun
    shown = {"class": "Class", "calls": "Calls", "to_accept": "To accept"}
    frame = found[list(shown)].rename(columns=shown)
    frame.loc[~frame.Class.isin(asked.classes(calls)), "To accept"] = 0
    if not _can_accept(calls):
        del frame["To accept"]
    if calls.checked:
        frame = frame.join(found[list(CHECKS)].rename(columns=CHECKS))
        hint = f"Compared with the labels of {counted(calls.checked, noun)}."
        if asked.after and asked.is_trained_here:
            hint += " The model trained only on earlier ones."
    else:
        frame[HELD_OUT] = frame.Class.map(_held_out(asked, calls)).astype(float)
        hint = (
            f"Held out: calls of {asked.min_score:g} or more on the labels of "
            f"“{asked.study.dataset.name}”."
        )
        if calls.dataset is not asked.view.dataset:
            hint += " On other data, expect less."
        elif not asked.is_trained_here:
            hint += " If the model trained on them, expect less."
    formats = dict.fromkeys(CHECKS.values(), ".2f") | {HELD_OUT: ".1%"}
    grid = table(
        frame, "calls-by-class", formats, {"Class": {**WRAPPING, "minWidth": 110}}, max_rows=6
    )
    return card(counted(len(calls), "call"), grid, _accepting(asked, calls), hint=hint)


def _accepting(asked: Asked, calls: Calls) -> Any:
    target, chosen = calls.dataset, asked.classes(calls)
    if not _can_accept(calls):
        return None
    count = int(calls.acceptable(asked.min_score, chosen).sum())
    data: dict[str, Any] = {
        "data-accept-calls": calls.stamp(asked.min_score, chosen),
        "data-dataset": target.name,
    }
    caption = f"Accept {counted(count, 'call')} as labels"
    classes = html.Div(
        [html.Span("Classes"), ticks(param("accept"), calls.names, chosen)], className="field"
    )
    return toolbar(
        field("Lowest score", number(param("min_score"), asked.min_score)),
        classes,
        button(caption, primary=True, disabled=not count, **data),
    )


def _undoing(asked: Asked) -> Any:
    target = asked.target
    if target.version or not (step := last_acceptance(target, asked.view.reviewer)):
        return None
    data: dict[str, Any] = {"data-undo-calls": step.operation, "data-dataset": target.name}
    words = f"Labels in “{target.name}” were {step.note}."
    return notice([html.Span(words), button("Undo", **data)], "good")


def _figure(asked: Asked, calls: Calls) -> Any:
    legend = Legend(calls.names, [one.colour for one in calls.classes])
    rows, dataset = calls.rows, calls.dataset
    min_score = asked.min_score if _can_accept(calls) else None
    if isinstance(dataset, SeriesDataset):
        drawn = [at for at in range(len(calls.names)) if at != _background(asked, calls)] or [0]
        period = slice(rows[0], rows[-1] + 1)
        figure = scores_over_time(
            dataset.times[period], calls.scores[period], drawn, legend, min_score
        )
        return card("Scores over time", graph(figure, "scores", max(230, 50 + 70 * len(drawn))))
    figure = score_histogram(calls.called[rows], calls.top_score[rows], legend, min_score)
    return card("How sure the calls are", graph(figure, "scores", 230))


def _background(asked: Asked, calls: Calls) -> int:
    """The place among the calls' classes of the one that fills the time between episodes."""
    source = asked.study.dataset
    assert isinstance(source, SeriesDataset)
    sources = [one.source for one in calls.classes]
    return sources.index(source.background()) if source.background() in sources else UNLABELLED


def _episodes(asked: Asked, calls: Calls) -> pd.DataFrame:
    spans, background = calls.spans(), _background(asked, calls)
    return spans if background == UNLABELLED else spans[spans.call != calls.names[background]]


def _listing(asked: Asked, calls: Calls) -> Any:
    name, is_series = calls.dataset.name, isinstance(calls.dataset, SeriesDataset)
    whole = _episodes(asked, calls) if is_series else calls.table()
    frame = whole.sort_values("score", ascending=False, kind="stable").head(MOST_LISTED)
    if is_series:
        links = [link("timeline", name, start=start.isoformat()) for start in frame.start]
        frame = frame.assign(
            **{e: frame[e].dt.strftime("%Y-%m-%d %H:%M:%S") for e in ("start", "end")}
        )
        titles = {"start": "Start (UTC)", "end": "End (UTC)", "score": "Highest score"}
        title, saved = counted(len(whole), "episode"), [table_download("Every sample", "calls")]
    else:
        links = [link("review", name, event=event_id) for event_id in frame.event_id]
        titles = {"event_id": "Event", "label": "Label", "score": "Score"}
        titles |= {f"p_{one}": f"Score of {one}" for one in calls.names}
        title, saved = "Events", []
        frame = frame if frame.label.any() else frame.drop(columns="label")
    frame = frame.rename(columns=titles | {"call": "Call"})
    hint = "Surest first. A click on a row opens it."
    if len(whole) > len(frame):
        hint += f" The first {len(frame):,} are listed, and the download has all."
    grid = table(
        frame.assign(link=links),
        "episodes" if is_series else "calls",
        dict.fromkeys(frame.select_dtypes(np.floating), ".2f"),
        {"link": {"hide": True}},
        max_rows=8,
        is_part=True,
        id=LISTED,
    )
    return card(title, grid, hint=hint, controls=saved)


def _content(asked: Asked) -> list[Any]:
    if not len(calls := asked.calls()):
        return [empty("Nothing to predict", calls.remarks[0])]
    return [
        notice([*map(html.Div, calls.remarks)], "warning") if calls.remarks else None,
        columns(section(_summary, asked, calls), _figure(asked, calls)),
        _listing(asked, calls),
    ]


def layout(view: View[Labelled]) -> list[Any]:
    asked = Asked(view, ready_any_study(view))
    if not applicable_models(asked.study):
        advice = (
            "A model needs labels of two classes or more, and data to learn from. To predict this "
            "data set, open a labelled one, or import a model's predictions."
        )
        start = html.A(
            "Import predictions", href=link("data", kind="predictions"), className="button"
        )
        return [page_header("Predict", HOW_TO_READ), empty("No model yet", advice, start)]
    return [
        page_header("Predict", HOW_TO_READ, *_controls(asked)),
        settings_panel(asked.study, 2) if asked.is_trained_here else None,
        html.Div(
            [_undoing(asked), html.Div(section(_content, asked), className="stack")],
            className="stack",
        ),
    ]


def asked_by(view: View[Labelled]) -> Asked:
    return Asked(view, any_study_of(view))


def _open_row(cell: dict[str, Any] | None, rows: list[dict[str, Any]]) -> None:
    if cell:
        go_to(rows[int(cell["rowId"])]["link"])


def register(app: Dash) -> None:
    clicked, rows = Input(LISTED, "cellClicked"), State(LISTED, "rowData")
    app.callback(clicked, rows, prevent_initial_call=True)(_open_row)


PAGE = Page(
    "predict",
    "Predict",
    "Models",
    59,
    ("events", "series"),
    layout,
    register,
    in_report=False,
    prefers="series",
    tables={
        "calls": lambda view: asked_by(view).calls().table(),
        "episodes": lambda view: _episodes(asked := asked_by(view), asked.calls()),
    },
)
