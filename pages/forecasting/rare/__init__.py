"""Rare events: could large earthquakes, or the start of a class, have been forecast?"""

from typing import Any

from dash import Dash, dcc, html

from tremorlens.components.widgets import page_header
from tremorlens.pages.forecasting.rare.downloads import DOWNLOADS
from tremorlens.pages.page import Page, View
from tremorlens.pages.waiting import section
from tremorlens.workflows.core.dataset import Dataset


def layout(view: View[Dataset]) -> list[Any]:
    from tremorlens.pages.forecasting.rare import question, results

    header = page_header(
        "Rare events",
        "A retrospective test: models learn from early data and forecast later data. "
        "This page issues no warnings.",
    )
    return [
        header,
        *question.layout(view),
        html.Div(section(results.layout, view), id="rare-results", className="stack"),
        dcc.Store(id="rare-view", data=dict(view.params)),
    ]


def register(app: Dash) -> None:
    from tremorlens.pages.forecasting.rare import builder, overview, question, tables

    for part in (question, overview, builder, tables):
        part.register(app)


PAGE = Page(
    "rare",
    "Rare events",
    "Forecasting",
    60,
    ("earthquakes", "series"),
    layout,
    register,
    prefers="earthquakes",
    tables=DOWNLOADS,
)
