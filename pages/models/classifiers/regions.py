"""The nine models' decision regions, side by side."""

from typing import Any

from dash import Dash, html

from tremorlens.components.classifiers.planes import regions_figure, sample_traces
from tremorlens.components.figures import graph
from tremorlens.components.widgets import field, segments, select
from tremorlens.pages.page import View, param
from tremorlens.pages.study import SCALES, legend_of, open_clicked_moment
from tremorlens.pages.waiting import ready
from tremorlens.workflows.api.series import Series
from tremorlens.workflows.classifiers import planes
from tremorlens.workflows.classifiers.series_study import SeriesStudy

TITLE = "Decision regions"
HOW_TO_READ = "What each model would call any point. Deeper colour is surer."
SAMPLES_PER_CLASS = 160
SHADINGS = {"sureness": "Shaded", "flat": "Flat"}


def _axis_names(view: View[Series], study: SeriesStudy) -> list[str]:
    usual = study.usual_axes()
    return [view.choice(side, study.axis_names(), usual[i]) for i, side in enumerate("xy")]


def controls(view: View[Series], study: SeriesStudy) -> list[Any]:
    options = study.axis_names()
    return [
        *(
            field(caption, select(param(side), options, name))
            for caption, side, name in zip(
                ("Across", "Up"), "xy", _axis_names(view, study), strict=True
            )
        ),
        segments(param("scale"), SCALES, view.choice("scale", SCALES, "log")),
        segments(param("shading"), SHADINGS, view.choice("shading", SHADINGS)),
    ]


def content(view: View[Series], study: SeriesStudy) -> Any:
    log, legend = view.choice("scale", SCALES, "log") == "log", legend_of(study)
    axes = _axis_names(view, study)
    x, y = (ready(study.axis, name, log) for name in axes)
    found = ready(planes.regions, study, x, y)
    mappings = {
        model: study.mapping(model, region.levels)
        for model, region in found.maps.items()
        if region.levels is not None
    }
    shown = planes.shown_samples(study, x, y, SAMPLES_PER_CLASS * (1 if study.labelled else 4))
    samples = sample_traces(x, y, shown, study.state.current, study.dataset.times, legend, size=3.5)
    shaded = view.choice("shading", SHADINGS) == "sureness"
    figure = regions_figure(found, x, y, samples, mappings, legend, shaded)
    height = "max(540px, 100vh - 190px)" if study.labelled else 420
    note = (
        "Click a sample to open it in Timeline. Models learn from the whole record, gaps filled; "
        "only some samples of each class are drawn, so rare classes look commoner."
    )
    parts = [
        graph(figure, "decision-regions", height, id="regions"),
        html.P(note, className="soft"),
    ]
    return html.Section(parts, className="panel")


def register(app: Dash) -> None:
    open_clicked_moment(app, "regions")
