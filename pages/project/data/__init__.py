"""Import and export."""

from typing import Any

from dash import Dash

from tremorlens.components.widgets import page_header
from tremorlens.pages.page import Page, View
from tremorlens.pages.project import managing
from tremorlens.pages.project.data import importing, listing, updating
from tremorlens.pages.waiting import section
from tremorlens.workflows.core.dataset import Dataset


def layout(view: View[Dataset]) -> list[Any]:
    how_to_read = "Bring files in as they are, and take the corrected labels out again."
    parts = [*listing.layout(view), updating.layout(view)]
    return [
        page_header("Data", how_to_read),
        # A question about a data set must be in view, so the import form gives way to it.
        None if view.text("ask") else section(importing.layout, view),
        *(parts[::-1] if view.text("ask") == "forget-source" else parts),
    ]


def register(app: Dash) -> None:
    importing.register(app)
    managing.register(app)
    updating.register(app)


PAGE = Page("data", "Data", "Project", 90, (), layout, register)
