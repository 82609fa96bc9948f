"""Import and export."""

from typing import Any

from ...components.widgets import page_header
from ..page import Page, View
from ..waiting import section
from . import importing, listing


def layout(view: View) -> list[Any]:
    how_to_read = "Bring files in as they are, and take the corrected labels out again."
    return [
        page_header("Data", how_to_read),
        section(importing.layout, view),
        *listing.layout(view),
    ]


PAGE = Page("data", "Data", "Project", 90, (), layout, importing.register)
