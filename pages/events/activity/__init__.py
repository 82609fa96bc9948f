"""Activity: events per class over time, above the tremor."""

import datetime as dt
from functools import partial
from typing import Any

import dash_bootstrap_components as dbc
import numpy as np
from dash import Dash, Input, State, dcc, html

from tremorlens.components.events.activity import Tremor, activity_figure
from tremorlens.components.figures import graph
from tremorlens.components.series.counts import moments
from tremorlens.components.widgets import (
    button,
    empty,
    field,
    notice,
    page_header,
    segments,
    select,
)
from tremorlens.data.tables.zones import time_zone, zone_names
from tremorlens.data.text import counted
from tremorlens.pages.events.activity.options import (
    LABEL_CHOICES,
    NO_TREMOR,
    SHAPES,
    ActivityOptions,
    chosen_series,
    drawn_counts,
    options_of,
    series_during,
    tremor_of,
    zone_name_of,
)
from tremorlens.pages.page import Page, View, go_to, link, param
from tremorlens.pages.waiting import ready, section
from tremorlens.workflows import InputError
from tremorlens.workflows.api.events import Events
from tremorlens.workflows.events.activity import Counts, dates_of, recorded_span, untimed
from tremorlens.workflows.events.periods import DAY, HOURS_IN, SECOND, day_of

UNITS = {unit: unit.capitalize() for unit in HOURS_IN}
TYPING_PAUSE_MS = 900  # a day picked in the calendar takes effect without Enter
LAST_DAYS = (7, 30, 365)
PARAMS = ("from", "to", "timezone", "every", "shape", "labels", "tremor")
HOW_TO_READ = "Click a bar to open its events. Drag across the plot to choose dates."
TOOLS = {"displayModeBar": False, "doubleClick": False}


def _params(view: View[Events]) -> dict[str, str]:
    return {name: view.text(name) for name in PARAMS if view.text(name)}


def _with_dates(dataset: str, params: dict[str, str], first: object, last: object) -> str:
    return link("activity", dataset, **params | {"from": first, "to": last})


def _shortcuts(view: View[Events], zone: dt.tzinfo) -> html.Div:
    """Each ends on the day of the last event."""
    name, params, recorded = view.dataset.name, _params(view), dates_of(view.dataset, zone)
    addresses = {
        f"Last {days} days": _with_dates(name, params, recorded.last - (days - 1) * DAY, "")
        for days in LAST_DAYS
        if days <= (recorded.last - recorded.first).days
    }
    addresses["All dates"] = _with_dates(name, params, "", "")
    links = [html.A(text, href=to, className="button quiet") for text, to in addresses.items()]
    return html.Div(links)


def _day_box(name: str, day: dt.date) -> dbc.Input:
    return dbc.Input(
        id=param(name), type="date", value=str(day), size="sm", debounce=TYPING_PAUSE_MS
    )


def _controls(view: View[Events], options: ActivityOptions) -> html.Div:
    dates, zones = options.dates, dict.fromkeys([*zone_names(), options.zone_name])
    labels = view.choice("labels", LABEL_CHOICES)
    controls = [
        field("From", _day_box("from", dates.first)),
        field("To", _day_box("to", dates.last)),
        field("Time zone", select(param("timezone"), list(zones), options.zone_name)),
        field("Count by", select(param("every"), UNITS, options.asked.unit)),
        segments(param("shape"), SHAPES, view.choice("shape", SHAPES)),
        segments(param("labels"), LABEL_CHOICES, labels),
    ]
    if names := {series.name: series.name for series in series_during(dates)}:
        names[NO_TREMOR] = "None"
        controls.append(
            field("Tremor", select(param("tremor"), names, view.choice("tremor", names)))
        )
    return html.Div(controls, className="toolbar activity-controls")


def _summary(view: View[Events], options: ActivityOptions, counts: Counts) -> str:
    total = counted(int(counts.corrected.sum()), "event")
    sentences = [f"{total}, {counts.unreviewed.sum():,} not reviewed."]
    if left_out := untimed(view.dataset):
        sentences.append(f"The counts leave out {counted(left_out, 'event')} with no time.")
    if options.drawn != options.asked:
        sentences.append(
            f"The plot counts by {options.drawn}. Choose fewer dates to see each {options.asked}."
        )
    return " ".join(sentences)


def _plot_with_tremor(view: View[Events], options: ActivityOptions) -> html.Section:
    series = chosen_series(view, options.dates)
    tremor = None if series is None else ready(tremor_of, series, options.dates)
    return _plot(view, options, tremor=tremor)


def _plot(
    view: View[Events], options: ActivityOptions, status: Any = None, tremor: Tremor | None = None
) -> html.Section:
    """The counts do not wait for the tremor. Its ``status`` shows above them."""
    counts = drawn_counts(view, options)
    cumulative = view.choice("shape", SHAPES) == "cumulative"
    figure = activity_figure(counts, options.zone_name, options.labels, cumulative, tremor)
    drawn = {
        "dataset": view.dataset.name,
        "params": _params(view),
        "edges": moments(counts.edges),
        "classes": [trace.get("meta", "") for trace in figure.to_dict()["data"]],
        "cumulative": cumulative,
    }
    summary = html.P(_summary(view, options, counts), id="activity-summary")
    parts = [
        html.Div([summary, _shortcuts(view, options.dates.zone)], className="activity-top"),
        status,
        graph(figure, "activity", "var(--plot-height)", id="activity-plot", config=TOOLS),
        dcc.Store(id="activity-drawn", data=drawn),
    ]
    return html.Section(parts, className="panel activity")


def layout(view: View[Events]) -> list[Any]:
    name = view.dataset.name
    if recorded_span(view.dataset) is None:
        advice = "Import a catalogue with a time for each event."
        return [empty("These events have no times", advice, heading=html.H1)]
    problem = None
    try:
        options = options_of(view)
    except InputError as error:
        problem = notice(f"{error} The page shows all dates.", "warning")
        kept = {key: value for key, value in view.params.items() if key not in ("from", "to")}
        view = View(view.dataset, kept | {"timezone": _usable_zone(view)})
        options = options_of(view)
    params = _params(view)
    table = button("Download table", **{"data-download": link("counts", name, **params)})
    address = link("api/bulletin", name, **params)
    bulletin = html.A("Bulletin", href=address, target="_blank", className="button primary")
    return [
        page_header("Activity", HOW_TO_READ, table, bulletin),
        problem,
        _controls(view, options),
        section(_plot_with_tremor, view, options, meanwhile=partial(_plot, view, options)),
    ]


def _usable_zone(view: View[Events]) -> str:
    try:
        time_zone(zone_name_of(view))
    except InputError:
        return "UTC"
    return zone_name_of(view)


def _moment(text: str) -> np.datetime64:
    return np.datetime64(text).astype("datetime64[s]")


def _open_events(click: dict[str, Any] | None, drawn: dict[str, Any]) -> None:
    if not click:
        return
    point, edges = click["points"][0], np.array(drawn["edges"], "datetime64[s]")
    # A cumulative point lies at the end of its period, and counts all the periods before it.
    end = int(np.clip(np.searchsorted(edges, _moment(point["x"])), 1, len(edges) - 1))
    span = edges[[0 if drawn["cumulative"] else end - 1, end]]
    first, last = (text.replace("T", " ").removesuffix(":00") for text in moments(span))
    filters = {"list": "all", "sort": "time", "from": first, "to": last}
    if label := drawn["classes"][point["curveNumber"]]:
        filters["label"] = label
    go_to(link("review", drawn["dataset"], **filters))


def _choose_dates(dragged: dict[str, Any] | None, drawn: dict[str, Any]) -> None:
    if not dragged or "x" not in dragged.get("range", {}):
        return
    zone = time_zone(drawn["params"].get("timezone"))
    start, end = sorted(map(_moment, dragged["range"]["x"]))
    first, last = day_of(start, zone), day_of(max(start, end - SECOND), zone)
    go_to(_with_dates(drawn["dataset"], drawn["params"], first, last))


def register(app: Dash) -> None:
    drawn = State("activity-drawn", "data")
    for gesture, callback in (("clickData", _open_events), ("selectedData", _choose_dates)):
        app.callback(Input("activity-plot", gesture), drawn, prevent_initial_call=True)(callback)


def _has_times(events: Events) -> bool:
    return recorded_span(events) is not None


PAGE = Page("activity", "Activity", "Events", 12, ("events",), layout, register, can_use=_has_times)
