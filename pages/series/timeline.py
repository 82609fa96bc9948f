"""Timeline: tremor under its labels and the models' classes; relabel spans, review suspect ones.

The layout is a frame. ``assets/js/pages/timeline/`` fill it from ``server/routes/timeline.py``,
so that zooming and key presses never wait for a callback.
"""

import json
from contextlib import suppress
from typing import Any
from uuid import uuid4

import numpy as np
import pandas as pd
from dash import ClientsideFunction, Dash, Input, dcc, html

from tremorlens.analysis.classifiers.settings import MODELS
from tremorlens.components.figures import graph, save_buttons
from tremorlens.components.series import MODEL_TITLES
from tremorlens.components.series.timeline import MARGIN, overview_figure, timeline_figure
from tremorlens.components.widgets import button, card, page_header, segments, ticks, toolbar
from tremorlens.data.tables.zones import time_zone
from tremorlens.pages.page import Page, View, link, param
from tremorlens.pages.study import (
    SCALES,
    class_chips,
    features_of,
    legend_of,
    ready_study,
    study_link,
    study_of,
)
from tremorlens.pages.waiting import Pending, ready, section
from tremorlens.workflows import InputError
from tremorlens.workflows.api.events import Events
from tremorlens.workflows.api.series import Series
from tremorlens.workflows.classifiers.series_study import SeriesStudy, station_order
from tremorlens.workflows.classifiers.suspects import pattern_windows, supervised_runs
from tremorlens.workflows.classifiers.timeline import window
from tremorlens.workflows.context import current_project
from tremorlens.workflows.events.activity import Counts, count_events, recorded_span
from tremorlens.workflows.events.periods import fitting_period, span_of_nanoseconds
from tremorlens.workflows.series.dataset import to_nanoseconds
from tremorlens.workflows.series.faults import station_faults

USUAL_ROWS = 5
MOST_COUNT_BARS, MOST_COUNT_CLASSES = 400, 8
FEWEST_SAMPLES = 4
SAMPLES_AROUND_A_MOMENT = 72


def _stations(view: View[Series]) -> list[str]:
    channels = view.dataset.channels
    usual = [channels[i] for i in sorted(station_order(view.dataset)[:USUAL_ROWS])]
    if (asked := view.text("channel")) in channels:
        usual = [asked, *(name for name in usual if name != asked)][:USUAL_ROWS]
    return [name for name in view.several("stations", usual) if name in channels]


def _models(view: View[Series], study: SeriesStudy) -> list[str]:
    usual = ["history", "boosting", "fcm"] if study.labelled else ["kmeans", "fcm", "gmm"]
    return [model for model in view.several("models", usual) if model in MODELS]


def _span_ns(view: View[Series]) -> tuple[int, int]:
    """The span in the URL. A start alone is a moment, shown with its surroundings."""
    grid = view.dataset.stored.grid
    with suppress(InputError):
        start = to_nanoseconds(view.text("start"))
        end = to_nanoseconds(view.text("end")) if view.text("end") else start
        if end <= start:
            reach = SAMPLES_AROUND_A_MOMENT * grid.step_ns
            start, end = start - reach, start + reach
        if start < grid.end_ns and end > grid.start_ns:
            start, end = max(start, grid.start_ns), min(end, grid.end_ns)
            return start, max(end, start + FEWEST_SAMPLES * grid.step_ns)
    return grid.start_ns, grid.end_ns


def _is_moment(view: View[Series]) -> bool:
    grid = view.dataset.stored.grid
    return not view.text("end") and _span_ns(view) != (grid.start_ns, grid.end_ns)


def _catalogues(view: View[Series]) -> dict[str, Events]:
    """The events data sets whose times overlap the series."""
    project, grid = current_project(), view.dataset.stored.grid
    start, end = span_of_nanoseconds(grid.start_ns, grid.end_ns)
    found = {}
    for events in (project.events(r.name) for r in project.records() if r.kind == "events"):
        span = recorded_span(events) if events.segments and not events.damage() else None
        if span and span[0] < end and span[1] > start:
            found[events.name] = events
    return found


def _counts(view: View[Series]) -> dict[str, Counts]:
    """In whole periods, so that a bar keeps its height as the view moves."""
    if not (chosen := view.several("counts")):
        return {}
    span = span_of_nanoseconds(*_span_ns(view))
    period = fitting_period(span, MOST_COUNT_BARS)
    zone = time_zone(_zone_name(view))
    start, end = period.edges(span, zone)[[0, -1]]
    return {
        name: count_events(events, period, zone, (start, end)).largest(MOST_COUNT_CLASSES)
        for name, events in _catalogues(view).items()
        if name in chosen
    }


def figure_for(view: View[Series]) -> Any:
    """The figure for the URL's span, with the strips of whichever models are trained."""
    study = study_of(view)
    kept = study.kept_runs(MODELS, features_of(view, study))
    runs = {MODEL_TITLES[model]: kept[model] for model in _models(view, study) if model in kept}
    stations = [view.dataset.channel(name) for name in _stations(view)]
    pixels = view.number("width", 900, 300, 4000, whole=True) - MARGIN["l"] - MARGIN["r"]
    shown = window(study, _span_ns(view), stations, runs, pixels, view.text("scale") == "log")
    height = view.number("height", 480, 200, 4000, whole=True)
    return timeline_figure(
        shown, legend_of(study), view.dataset.background(), height, _counts(view)
    )


def _training(view: View[Series], study: SeriesStudy) -> Any:
    """Nothing once the models are trained; until then their progress."""
    keys = study.keys(MODELS, [features_of(view, study)])
    if study.labelled:
        with suppress(Pending):  # both jobs start at once
            ready(pattern_windows, study)
    ready(study.runs, keys)
    if study.labelled:
        ready(supervised_runs, study)
        ready(pattern_windows, study)
        return None
    address = study_link(view, "classifiers", tab="clusters")
    advice = "With no labels to learn from, the strips show clusters from quiet to loud. Drag over "
    first = html.A("accept a clustering as a first labelling", href=address)
    return html.P([advice, "the plot to label a span, or ", first, "."], className="soft")


def _zone_name(view: View[Series]) -> str:
    return view.text("timezone").strip() or "UTC"


def _zone(view: View[Series]) -> dict[str, Any]:
    """The zone in which times are written, with its offset from each change of the clocks on."""
    grid, name = view.dataset.stored.grid, _zone_name(view)
    first, last = pd.to_datetime([grid.start_ns, grid.end_ns], utc=True).floor("D")
    times = pd.date_range(first, last + pd.Timedelta(days=1), freq="30min", unit="ms")
    offsets = times.tz_convert(time_zone(name)).tz_localize(None).asi8 - times.asi8
    changes = np.r_[0, np.flatnonzero(np.diff(offsets)) + 1]
    return {"name": name, "offsets": np.column_stack([times.asi8, offsets])[changes].tolist()}


def _zone_choice(view: View[Series]) -> list[Any]:
    zones = list(dict.fromkeys(["UTC", view.dataset.timezone, _zone_name(view)]))
    return (
        [segments(param("timezone"), {z: z for z in zones}, _zone_name(view))] if zones[1:] else []
    )


def _key(view: View[Series], study: SeriesStudy) -> list[Any]:
    key = [*class_chips(study), html.Span("filled gap", className="filled-key")]
    fault = html.Span("station fault", className="fault-key")
    return [*key, fault] if station_faults(view.dataset) else key


def _picker(name: str, options: dict[str, str], values: list[str]) -> html.Details:
    choices = html.Div(ticks(f"timeline-{name}", options, values), className="picker-list")
    summary = html.Summary(name.capitalize(), className="button")
    return html.Details(
        [summary, choices], className="picker", hidden=not options, **{"data-popover": name}
    )


def layout(view: View[Series]) -> list[Any]:
    dataset, study = view.dataset, ready_study(view)
    grid, classes = dataset.stored.grid, study.state.classes
    setup = {
        "start": grid.start_ns / 1e6,
        "end": grid.end_ns / 1e6,
        "step": grid.step_ns / 1e6,
        "span": [edge / 1e6 for edge in _span_ns(view)],
        "margin": MARGIN,
        "fewest": FEWEST_SAMPLES,
        "dataset": dataset.name,
        "revision": study.state.revision,
        "moment": to_nanoseconds(view.text("start")) / 1e6 if _is_moment(view) else None,
        "classes": list(zip(classes.codes, classes.names, classes.colours, strict=True)),
        "labelled": study.labelled,
        "channels": dataset.channels,
        "zone": _zone(view),
    }
    models = {model: MODEL_TITLES[model] for model, _ in study.keys(MODELS, ["pca"])}
    catalogues = {name: name for name in _catalogues(view)}
    whole = overview_figure(window(study, (grid.start_ns, grid.end_ns), [], {}))
    plot = html.Div(html.Div(className="timeline-plot"), className="timeline-box")
    overview = dcc.Graph(
        figure=whole, config={"staticPlot": True, "responsive": True}, style={"height": 34}
    )
    top = [
        html.Div(className="timeline-zoom"),
        html.Div(_key(view, study), className="timeline-key"),
    ]
    main = [
        html.Div(top, className="timeline-top"),
        plot,
        html.Div([overview, html.Div(className="timeline-brush")], className="timeline-overview"),
        html.Div(className="timeline-actions"),
    ]
    side = [
        html.Div(section(_training, view, study)),
        html.Div(className="timeline-suspects"),
        html.Div(className="timeline-faults"),
    ]
    return [
        page_header(
            "Timeline",
            "Scroll to zoom, and drag over a span to label it.",
            save_buttons("timeline"),
            _picker("stations", {c: c for c in dataset.channels}, _stations(view)),
            _picker("models", models, _models(view, study)),
            _picker("counts", catalogues, [n for n in catalogues if n in view.several("counts")]),
            *_zone_choice(view),
            segments("timeline-scale", SCALES, view.choice("scale", SCALES)),
            button(
                "Export labels", **{"data-download": link("export", dataset.name, format="csv")}
            ),
        ),
        html.Div(
            [
                html.Section(main, className="panel"),
                html.Aside(
                    side, className="panel", **{"aria-label": "Suspect spans and station faults"}
                ),
            ],
            className="timeline",
            key=uuid4().hex,  # a new element each time, so that the script sets it up again
            **{"data-timeline": json.dumps(setup)},
        ),
    ]


def on_paper(view: View[Series]) -> Any:
    figure = figure_for(view)
    hint = "The labels, and the classes that the trained models give, over the channels."
    drawn = graph(figure, "timeline", figure["layout"]["height"])
    return card("Timeline", toolbar(*_key(view, study_of(view))), drawn, hint=hint)


def register(app: Dash) -> None:
    app.clientside_callback(
        ClientsideFunction("timeline", "rowsChanged"),
        *(Input(f"timeline-{name}", "value") for name in ("stations", "models", "counts", "scale")),
        prevent_initial_call=True,
    )


PAGE = Page("timeline", "Timeline", "Series", 30, ("series",), layout, register, on_paper=on_paper)
