"""Review: one event at a time, decided in one key press.

This lays the page out. The scripts in ``assets/js/pages/review`` hold the cursor and fill the
empty boxes, with data from ``queue`` and ``cards``.
"""

import json
from math import isfinite
from typing import Any
from uuid import uuid4

import dash_bootstrap_components as dbc
from dash import html

from tremorlens.components.figures import save_buttons
from tremorlens.components.widgets import button, field, notice, number, select, settings
from tremorlens.pages.events.review.options import query_of, ranked_labels_of, without_stalling
from tremorlens.pages.page import Page, View, link, param
from tremorlens.pages.waiting import ready
from tremorlens.workflows.api.events import Events
from tremorlens.workflows.events.display import BANDS
from tremorlens.workflows.events.lists import LISTS, Query
from tremorlens.workflows.events.measurements import MEASUREMENTS, PEAK_VELOCITY

METHODS = {"learning": "Learns from decisions", "paper": "The paper's clusterings alone"}
TIP = (
    "Click a waveform to see its spectrum and spectrogram. "
    "Hold Shift and turn the wheel to move a zoomed view."
)
SIDE_PARTS = ("spectrum", "measures", "map")
KEYS = {
    "1 – 9": "Give the event that class",
    "Enter": "Take the suggestion",
    "K": "Keep the label",
    "U": "Unsure: leave it for someone to settle",
    "Z": "Undo your last decision",
    "↑ ↓ ← →": "Previous or next event",
    "N": "Write a note, saved with the next decision",
    "S, then 1 – 9": "A second class, saved with the next decision. S again removes it",
    "X, M, B": "Mark as noise, several events or badly cut, saved with the next decision",
    "D, R": "Definitions of the classes; show the next reference event beside this one",
    "P": "Pin the event as a reference of its class, or unpin it",
    "G": "Review the look-alikes of your last change as a group",
    "F": "Next filter band",
    "0": "Zoom out; drag over the waveforms to zoom in",
    "C, Esc": "Show the next of the nearest events beside this one; close it",
    "PgUp, PgDn": "Scroll through the channels",
    "H": "The event's history",
    "?": "This list",
}


def ranking_settings(query: Query, redraw: bool) -> html.Details:
    # The threshold always draws the page again, so that a value out of range is explained.
    threshold = number(param("threshold"), query.threshold)
    return settings(
        field("Rank by", select(param("method", redraw), METHODS, query.method)),
        field("Flag from this chance of being wrong", threshold),
        title="Ranking",
    )


def _time_box(name: str, value: str) -> dbc.Input:
    return dbc.Input(
        id=param(name, False), value=value, placeholder="YYYY-MM-DD", size="sm", debounce=True
    )


def _measure_filter(query: Query, has_stations: bool) -> html.Div:
    titles = {"": "None"}
    for name, (title, unit) in MEASUREMENTS.items():
        if has_stations or name != PEAK_VELOCITY:
            titles[name] = f"{title} ({unit})" if unit else title
    least, most = (limit if isfinite(limit) else None for limit in query.limits)
    controls = [
        field("Measurement", select(param("measure", False), titles, query.measure)),
        field("At least", number(param("least", False), least)),
        field("At most", number(param("most", False), most)),
    ]
    return html.Div(controls, className="queue-measure")


def _queue(view: View[Events], query: Query) -> html.Section:
    classes = {"": "Any"} | {name: name for name in view.dataset.classes().names}
    titles = {name: entry.title for name, entry in LISTS.items()}
    find = dbc.Input(id=param("find", False), value=query.text, size="sm", debounce=True)
    filters: list[Any] = [
        field("List", select(param("list", False), titles, query.list)),
        field("Id or date", find),
        field("Label", select(param("label", False), classes, query.label)),
        field("Suggested", select(param("suggested", False), classes, query.suggested)),
        field("From (UTC)", _time_box("from", query.times.first)),
        field("To (UTC)", _time_box("to", query.times.last)),
    ]
    if view.dataset.stored.waveforms is not None:
        filters.append(_measure_filter(query, bool(view.dataset.stored.network.stations)))
    return html.Section(
        [
            html.Div(filters, className="queue-filters"),
            html.Div(id="queue-head"),
            html.Div(id="queue-rows", tabIndex="0", **{"aria-label": "Events"}),
            html.Div(id="queue-foot"),
        ],
        className="panel queue",
    )


def _viewer() -> html.Div:
    tools = [html.Div(id="viewer-caption"), html.Div(id="viewer-settings"), save_buttons("event")]
    parts = [
        html.Div(tools, id="viewer-tools"),
        html.Div(id="viewer-other"),
        html.Div(id="event-plots"),
    ]
    return html.Div(parts, id="viewer")


def _help() -> html.Dialog:
    rows = [html.Tr([html.Td(html.Kbd(key)), html.Td(what)]) for key, what in KEYS.items()]
    tip = html.P(TIP, className="soft")
    return html.Dialog([html.H2("Keys"), html.Table(html.Tbody(rows)), tip], id="review-help")


def layout(view: View[Events]) -> list[Any]:
    view = without_stalling(view)
    dataset, query = view.dataset, query_of(view)
    ready(dataset.prepare, query.method)
    remarks = ranked_labels_of(view, query).remarks()
    has_waveforms = dataset.stored.waveforms is not None
    bands = {"data-bands": json.dumps(list(BANDS))}
    header = [
        html.H1("Review"),
        html.Div(id="review-progress"),
        html.Div(id="viewer-bands", **bands) if has_waveforms else None,
        ranking_settings(query, redraw=False),
        html.A("Classes", href=link("classes", dataset.name), className="button quiet"),
        button(html.Kbd("?"), title="Keys", **{"data-key": "?"}),
    ]
    event = [
        html.Div(id="event-facts"),
        _viewer(),
        html.Div(id="event-neighbours"),
        html.Div([html.Div(id=f"event-{part}") for part in SIDE_PARTS], id="event-side"),
        html.Div(id="event-veil", role="status"),
        html.Div(id="event-actions"),
    ]
    parts = [
        html.Header(header),
        notice(" ".join(remarks), "warning") if remarks else None,
        html.Div([_queue(view, query), html.Section(event, className="panel event")], id="desk"),
        _help(),
        html.Dialog(id="review-history"),
        html.Dialog(id="review-measures"),
    ]
    # A new key makes React rebuild the boxes, so that the script starts afresh.
    data = {"data-dataset": dataset.name}
    return [html.Div(parts, id="review", key=uuid4().hex, **data)]


PAGE = Page("review", "Review", "Events", 10, ("events",), layout, in_report=False)
