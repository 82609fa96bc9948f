"""The columns of the Classes page that hold each class's code or type in the export formats."""

from typing import Any

import dash_bootstrap_components as dbc
from dash import ALL, State, dcc, html

from tremorlens.components.widgets import select
from tremorlens.data.events.class_mapping import RULES, default_codes
from tremorlens.data.store.records import MAX_NAME_LENGTH, ClassRecord
from tremorlens.pages.page import View
from tremorlens.workflows.core.class_edits import ClassEdit
from tremorlens.workflows.core.dataset import Dataset
from tremorlens.workflows.events.dataset import EventsDataset

FORM = (State({"class-code": ALL}, "value"), State("class-codes-drawn", "data"))
"""What ``code_edits`` takes."""


class CodeColumns:
    """A column for each format that the data set can be exported in."""

    def __init__(self, view: View[Dataset]) -> None:
        dataset = view.dataset
        self._formats: list[str] = []
        self._sources: list[str] = []
        if isinstance(dataset, EventsDataset) and dataset.segments:
            self._formats = [format for format in dataset.export_formats() if format in RULES]
            self._sources = dataset.stored.formats
        self._shown = set(dataset.classes().codes)
        self._drawn: list[tuple[str, str, str]] = []

    def headings(self) -> list[str]:
        return [RULES[format].title for format in self._formats]

    def _control(self, record: ClassRecord, format: str, default: str) -> html.Label:
        rule, chosen = RULES[format], record.format_codes.get(format, "")
        id = {"class-code": len(self._drawn)}
        self._drawn.append((record.code, format, chosen))
        if types := sorted(rule.types()):
            control = select(id, {"": default} | {kind: kind for kind in types}, chosen)
        else:
            control = dbc.Input(
                id=id,
                value=chosen,
                placeholder=default or "none fits",
                size="sm",
                maxlength=MAX_NAME_LENGTH,
                html_size=str(max(len(chosen or default), 8)),
            )
        caption = html.Span(f"{rule.title} of {record.code}", className="visually-hidden")
        return html.Label([caption, control], className="class-code")

    def cells(self, record: ClassRecord) -> list[Any]:
        """A merged class has none, since it is exported as the class that it joined."""
        if record.code not in self._shown or not self._formats:
            return [""] * len(self._formats)
        defaults = default_codes(record.code, record.name, self._sources)
        return [self._control(record, format, defaults[format]) for format in self._formats]

    def store(self) -> dcc.Store:
        return dcc.Store(id="class-codes-drawn", data=self._drawn)

    def hint(self) -> str:
        if not self._formats:
            return ""
        return "Exports write each class with these codes and types. Grey ones are defaults."


def code_edits(typed: list[str | None], drawn: list[list[str]]) -> list[ClassEdit]:
    """Only the codes that were changed on this page. An empty one means the default."""
    return [
        ClassEdit(code, format_codes={format: (value or "").strip()})
        for value, (code, format, before) in zip(typed, drawn, strict=True)
        if (value or "") != before
    ]
