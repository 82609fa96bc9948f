"""The part of the Classes page that says what each class means: in words, and by example."""

from collections.abc import Sequence
from typing import Any

import dash_bootstrap_components as dbc
from dash import ALL, State, dcc, html

from tremorlens.components.widgets import button, card, class_chip, toolbar
from tremorlens.data.store.records import ClassRecord, Pin
from tremorlens.pages.page import link
from tremorlens.workflows.core.class_edits import MAX_DEFINITION_LENGTH, ClassEdit
from tremorlens.workflows.core.dataset import Dataset
from tremorlens.workflows.events.dataset import EventsDataset
from tremorlens.workflows.events.references import Reference, references

FORM = (
    State({"class-definition": ALL}, "value"),
    State({"class-unpin": ALL}, "value"),
    State("class-definitions-drawn", "data"),
)
"""What ``definition_edits`` takes."""


def _definition(index: int, record: ClassRecord) -> html.Label:
    box = dbc.Textarea(
        id={"class-definition": index},
        value=record.definition,
        placeholder="How to recognise this class",
        size="sm",
        maxlength=MAX_DEFINITION_LENGTH,
    )
    return html.Label([html.Span(f"Definition of {record.code}", className="visually-hidden"), box])


def _reference(index: int, reference: Reference, dataset: EventsDataset) -> html.Li:
    event_id = reference.event_id
    name: Any = html.Span(event_id)
    problem = "Its import was undone."
    if reference.row is not None:
        name = html.A(event_id, href=link("review", dataset.name, event=event_id))
        problem = reference.problem(dataset.state())
    caption = ["Unpin", html.Span(f" {event_id}", className="visually-hidden")]
    unpin = html.Label([dbc.Checkbox(id={"class-unpin": index}, value=False), *caption])
    return html.Li([name, html.B(problem) if problem else None, unpin])


def definitions_card(dataset: Dataset, records: Sequence[ClassRecord]) -> html.Section:
    classes = dataset.classes()
    pins: list[tuple[str, Pin]] = []
    items: dict[str, list[html.Li]] = {record.code: [] for record in records}
    headings, hint = ["Class", "Definition"], "Write down what each class means."
    if isinstance(dataset, EventsDataset):
        headings.append("Reference events")
        hint = "In Review, D shows these, and P pins the event on screen to its class."
        for reference in references(dataset):
            if reference.code in items:
                items[reference.code].append(_reference(len(pins), reference, dataset))
                pins.append((reference.code, reference.pin))
    rows = []
    for index, record in enumerate(records):
        chip = class_chip(record.name, classes.colours[classes.position[record.code]])
        former = "" if record.code in classes.codes else f" first called {record.code}"
        pinned = html.Ul(items[record.code]) if items[record.code] else "None"
        cells = [[chip, html.Span(former, className="soft")], _definition(index, record), pinned]
        rows.append(html.Tr([html.Td(cell) for cell in cells[: len(headings)]]))
    head = html.Thead(html.Tr([html.Th(heading) for heading in headings]))
    drawn = {"definitions": [[r.code, r.definition] for r in records], "pins": pins}
    return card(
        "Definitions",
        html.Table([head, html.Tbody(rows)], className="class-table class-definitions"),
        toolbar(button("Save", primary=True, id="class-definitions-save")),
        dcc.Store(id="class-definitions-drawn", data=drawn),
        hint=hint,
    )


def definition_edits(
    typed: list[str | None], unpinned: list[bool], drawn: dict[str, list[Any]]
) -> list[ClassEdit]:
    """Only what was changed on this page, so that pins made in Review meanwhile stay."""
    edits = [
        ClassEdit(code, definition=text or "")
        for text, (code, before) in zip(typed, drawn["definitions"], strict=True)
        if (text or "") != before
    ]
    for is_unpinned, (code, pin) in zip(unpinned, drawn["pins"], strict=True):
        if is_unpinned:
            edits.append(ClassEdit(code, unpin=[Pin(*pin)]))
    return edits
