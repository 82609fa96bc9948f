"""What the URL says about the list and about the way of looking."""

from contextlib import suppress
from dataclasses import replace
from math import inf, isfinite

import dash_bootstrap_components as dbc

from tremorlens.analysis.ranking import METHODS
from tremorlens.analysis.signals import RAW, Band
from tremorlens.components.widgets import segments
from tremorlens.pages.page import View, param
from tremorlens.workflows.api.events import Events
from tremorlens.workflows.context import current_handover
from tremorlens.workflows.events.dataset import THRESHOLD
from tremorlens.workflows.events.display import BANDS, DisplayOptions, band_of
from tremorlens.workflows.events.inbox import SURE, with_suggestions
from tremorlens.workflows.events.lists import LISTS, SORTS, Query
from tremorlens.workflows.events.measurements import MEASUREMENTS
from tremorlens.workflows.events.periods import TimeRange
from tremorlens.workflows.events.ranked import RankedLabels


def query_of(view: View[Events], reviewer: str = "") -> Query:
    names = ["", *view.dataset.classes().names]
    return Query(
        view.choice("list", LISTS),
        view.choice("label", names),
        view.choice("suggested", names),
        view.text("find"),
        view.choice("sort", SORTS),
        view.text("down") == "1",
        view.choice("method", METHODS),
        view.number("threshold", THRESHOLD, 0, 1),
        reviewer,
        view.number("sure", 100 * SURE, 0, 100, caption="Sure from confidence") / 100,
        TimeRange(view.text("from").strip(), view.text("to").strip()),
        view.choice("measure", ["", *MEASUREMENTS]) if view.dataset.stored.waveforms else "",
        (
            view.number("least", -inf, caption="At least"),
            view.number("most", inf, caption="At most"),
        ),
    )


def display_options_of(view: View[Events]) -> DisplayOptions:
    window_s = None
    with suppress(TypeError, ValueError):
        start, end = map(float, view.several("zoom"))
        window_s = (start, end) if isfinite(end - start) and start < end else None
    return DisplayOptions(band_of(view.text("band")), window_s, view.text("channel"))


def band_choice(view: View[Events]) -> dbc.RadioItems:
    """The usual bands, and the reviewer's own if the URL has one."""
    chosen = view.text("band") if band_of(view.text("band")) else "none"
    captions = {text: _band_name(band_of(text) or RAW) for text in [*BANDS, chosen]}
    return segments(param("band"), captions, chosen)


def _band_name(band: Band) -> str:
    low, high = band
    if low and high:
        return f"{low:g}–{high:g} Hz"
    if low:
        return f"> {low:g} Hz"
    return f"< {high:g} Hz" if high else "Raw"


def without_stalling(view: View[Events]) -> View[Events]:
    """The view, on the imports before the newest while those are still being ranked."""
    if (handover := current_handover()) is None:
        return view
    return replace(view, dataset=handover.for_review(view.dataset, view.choice("method", METHODS)))


def ranked_labels_of(view: View[Events], query: Query) -> RankedLabels:
    return view.dataset.ranking.current(query.method, query.threshold)


def recent_labels_of(view: View[Events], query: Query, row: int | None = None) -> RankedLabels:
    """For Review, which must not wait: ``LiveRanking.recent``, with the suggestions it needs."""
    ranked = view.dataset.ranking.recent(query.method, query.threshold, row)
    if query.uses_suggestions:
        return with_suggestions(view.dataset, ranked)
    return with_suggestions(view.dataset, ranked, [] if row is None else [row])
