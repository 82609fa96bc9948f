"""The models' decision regions on any two axes: side by side, or one alone."""

from typing import Any

import numpy as np
from dash import Dash, Input, State, dcc, html

from tremorlens.analysis.classifiers.plane import Region
from tremorlens.analysis.classifiers.problem import sample_by_class
from tremorlens.analysis.series import UNLABELLED
from tremorlens.components.classifiers.planes import (
    flagged_trace,
    panel_grid,
    regions_figure,
    sample_traces,
)
from tremorlens.components.figures import graph
from tremorlens.components.series import Trace, model_title
from tremorlens.components.widgets import field, segments, select, toolbar
from tremorlens.pages.page import DATASET, View, param
from tremorlens.pages.study import (
    SCALES,
    Labelled,
    any_study_of,
    legend_of,
    open_clicked_sample,
    open_group,
)
from tremorlens.pages.waiting import ready
from tremorlens.workflows.classifiers import planes
from tremorlens.workflows.classifiers.axes import Axis
from tremorlens.workflows.classifiers.event_study import EventStudy
from tremorlens.workflows.classifiers.series_study import SeriesStudy
from tremorlens.workflows.classifiers.study import Study
from tremorlens.workflows.context import current_project

TITLE = "Decision regions"
# Drawing takes longer with each point, so the panels and the classes share a number of them.
POINTS, WHOLE_CATALOGUE = 2000, 3600
FEWEST_PER_CLASS = 20
SHADINGS = {"sureness": "Shaded", "flat": "Flat"}
ALL = " all"  # no model's name starts with a space
ROW_PX = 180


def how_to_read(study: Study) -> str:
    return "What a model would call any point. Deeper colour is surer."


def _axis_names(view: View[Labelled], study: Study) -> list[str]:
    usual = study.usual_axes()
    return [view.choice(side, study.axis_titles, usual[i]) for i, side in enumerate("xy")]


def _axes(view: View[Labelled], study: Study) -> list[Axis]:
    log = view.choice("scale", SCALES, "log") == "log"
    return [study.axis(name, log) for name in _axis_names(view, study)]


def _models(study: Study) -> list[str]:
    keys = study.keys([*study.plane_models, *study.added])
    return list(dict.fromkeys(model for model, _ in keys))


def _panel(view: View[Labelled], study: Study) -> str:
    """Events open on one model, in a panel that is large enough to pick them from."""
    usual = study.plane_models[-1] if isinstance(study, EventStudy) else ALL
    return str(view.choice("panel", [ALL, *_models(study)], usual))


def controls(view: View[Labelled], study: Study) -> list[Any]:
    models = {ALL: "All, side by side"} | {model: model_title(model) for model in _models(study)}
    return [
        field("Model", select(param("panel"), models, _panel(view, study))),
        *(
            field(caption, select(param(side), study.axis_titles, name))
            for caption, side, name in zip(
                ("Across", "Up"), "xy", _axis_names(view, study), strict=True
            )
        ),
    ]


def _samples(study: Study, x: Axis, y: Axis, panels: int) -> tuple[list[Trace], str]:
    """The points to draw, and what to say of those that are left out."""
    placed, prominence = planes.on_plane(x, y), ready(study.prominence)
    flagged = study.ranked().flagged & placed if isinstance(study, EventStudy) else None
    # Likely mislabels take two shares, one for their points and one for their rings.
    shares = int(np.count_nonzero(np.bincount(study.state.current - UNLABELLED)))
    most = max(POINTS // panels // (shares + 2 * (flagged is not None)), FEWEST_PER_CLASS)
    if placed.sum() * panels <= WHOLE_CATALOGUE:
        most = WHOLE_CATALOGUE
    shown = sample_by_class(study.state.current, placed, prominence, most)
    size, rings, more = 6.5 if panels == 1 else 3.5, [], "rare classes"
    if flagged is not None:
        rows = np.flatnonzero(flagged)
        shown = np.union1d(shown, rows[np.argsort(-prominence[rows], kind="stable")[:most]])
        rings = [flagged_trace(x, y, shown[flagged[shown]], size)]
        more += " and likely mislabels"
    [keys] = study.index().values()
    traces = sample_traces(x, y, shown, study.state.current, keys, legend_of(study), size)
    words = f"{len(shown):,} of {placed.sum():,} {study.noun}s are drawn, which favours {more}."
    if panels > 1:
        words += " One model alone shows more."
    return [*traces, *rings], words if len(shown) < placed.sum() else ""


def content(view: View[Labelled], study: Study) -> Any:
    x, y = ready(_axes, view, study)
    panel = _panel(view, study)
    found = ready(planes.regions, study, x, y, _models(study) if panel == ALL else [panel])
    drawn = {model: region for model, region in found.items() if isinstance(region, Region)}
    mappings = {
        model: study.mapping(model, region.levels)
        for model, region in drawn.items()
        if region.levels is not None and isinstance(study, SeriesStudy)
    }
    samples, left_out = _samples(study, x, y, len(found))
    shaded = view.choice("shading", SHADINGS) == "sureness"
    figure = regions_figure(found, x, y, samples, mappings, legend_of(study), shaded)
    notes = ["Click a sample to open it in Timeline."]
    if isinstance(study, EventStudy):
        figure.layout["dragmode"] = "lasso"
        notes = ["Click an event to open it, or draw round some for a group."]
    if not all(region.is_trained for region in drawn.values()):
        notes.append(
            f"“Its scores nearby” is the mean score that a model gave the nearest {study.noun}s; "
            "it was not trained on these two axes."
        )
    height = f"max({max(ROW_PX * panel_grid(len(found))[0], 400)}px, 100vh - 205px)"
    switches = toolbar(
        segments(param("scale"), SCALES, view.choice("scale", SCALES, "log")),
        segments(param("shading"), SHADINGS, view.choice("shading", SHADINGS)),
    )
    parts = [
        html.Div([html.P(" ".join([*notes, left_out])), switches], className="panel-head"),
        graph(figure, "decision-regions", height if study.labelled else 420, id="regions"),
        dcc.Store(id="regions-view", data=dict(view.params)),
    ]
    return html.Section(parts, className="panel")


def _outline(selection: dict[str, Any]) -> list[list[float]]:
    """The corners of a lasso or of a box. Plotly names their two lists after the panel's axes."""
    if lasso := selection.get("lassoPoints"):
        return [lasso[name] for name in sorted(lasso)]
    (left, right), (bottom, top) = (selection["range"][name] for name in sorted(selection["range"]))
    return [[left, right, right, left], [bottom, bottom, top, top]]


def _selected(selection: dict[str, Any] | None, params: dict[str, str], name: str) -> None:
    """The group has the events that are not drawn too, but no class that the key has hidden."""
    if not selection or not (selection.get("lassoPoints") or selection.get("range")):
        return
    view: View[Any] = View(current_project().dataset(name), params)
    if not isinstance(study := any_study_of(view), EventStudy):
        return
    ids = [point["customdata"] for point in selection["points"] if "customdata" in point]
    x, y = _axes(view, study)
    inside, labels = planes.enclosed(x, y, *_outline(selection)), study.state.current
    rows = inside[np.isin(labels[inside], labels[study.dataset.rows(ids)])]
    open_group(study, rows, f"chosen on the plane of {y.name} against {x.name}")


def register(app: Dash) -> None:
    open_clicked_sample(app, "regions")
    app.callback(
        Input("regions", "selectedData"),
        State("regions-view", "data"),
        DATASET,
        prevent_initial_call=True,
    )(_selected)
