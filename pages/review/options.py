"""What the URL says about the list and about the way of looking."""

from contextlib import suppress
from math import isfinite

from ...analysis.ranking import METHODS
from ...workflows.events.dataset import THRESHOLD
from ...workflows.events.exhibits import BANDS, Lens
from ...workflows.events.judging import Verdicts
from ...workflows.events.lists import LISTS, SORTS, Query
from ..page import View


def query_of(view: View, reviewer: str = "") -> Query:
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
    )


def lens_of(view: View) -> Lens:
    window_s = None
    with suppress(TypeError, ValueError):
        start, end = map(float, view.several("zoom"))
        window_s = (start, end) if isfinite(end - start) and start < end else None
    return Lens(BANDS[view.choice("band", BANDS)], window_s, view.text("channel"))


def verdicts_of(view: View, query: Query) -> Verdicts:
    return view.dataset.judge.verdicts(query.method, query.threshold)
