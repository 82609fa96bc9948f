"""Patterns: a variable's days or episodes clustered by shape, and rules that explain them."""

from typing import Any

from dash import Dash, dcc, html

from tremorlens.components.widgets import page_header
from tremorlens.pages.page import Page, View
from tremorlens.pages.series.patterns import controls, pair, rules
from tremorlens.pages.series.patterns import shapes as clusters
from tremorlens.pages.waiting import ready, section
from tremorlens.workflows.api.series import Series
from tremorlens.workflows.patterns import Patterns, find_patterns


def _found(view: View[Series]) -> Patterns:
    return ready(find_patterns, view.dataset, **controls.chosen(view))


def _results(view: View[Series]) -> html.Div:
    found = _found(view)
    parts = [
        clusters.ask_for_unit(view, found),
        clusters.profiles(found),
        *rules.calendar_and_rules(view, found),
        clusters.tree_and_number(found),
        pair.comparison(view, found),
        clusters.disagreeing(found),
    ]
    return html.Div(parts, className="stack")


def layout(view: View[Series]) -> list[Any]:
    return [
        page_header(
            "Patterns",
            "Days or episodes with a similar shape form a cluster. Cluster 1 has the lowest level. "
            "Rules link the clusters to other variables.",
            *controls.main(view),
        ),
        controls.tucked_away(view),
        section(_results, view),
        dcc.Store(id=controls.PARAMS.component_id, data=dict(view.params)),
    ]


def register(app: Dash) -> None:
    rules.register(app)
    pair.register(app)


TABLES = {"windows": lambda view: _found(view).windows()}
PAGE = Page("patterns", "Patterns", "Series", 55, ("series",), layout, register, tables=TABLES)
