"""Classes: add, rename, recolour, define, merge and remove them."""

from collections.abc import Sequence
from typing import Any

import dash_bootstrap_components as dbc
from dash import ALL, Dash, Input, Output, State, dcc, html

from tremorlens.components.widgets import (
    button,
    card,
    field,
    notice,
    page_header,
    select,
    toolbar,
)
from tremorlens.data.store.records import MAX_NAME_LENGTH, ClassRecord
from tremorlens.pages.page import DATASET, Page, View, param, redraw, tell
from tremorlens.pages.project import class_codes, class_definitions
from tremorlens.pages.project.class_codes import CodeColumns, code_edits
from tremorlens.pages.project.class_definitions import definition_edits, definitions_card
from tremorlens.workflows import InputError
from tremorlens.workflows.context import current_project
from tremorlens.workflows.core.class_edits import ClassEdit, edited
from tremorlens.workflows.core.classes import Classes
from tremorlens.workflows.core.dataset import Dataset

KEYS = 9
PER_PAGE = 15
"""More would slow the page, and tags of earthquake families have hundreds."""
HEADINGS = ("Key", "Colour", "Name")


def _labelled(caption: str, control: Any, hidden: bool = False) -> html.Label:
    return html.Label([html.Span(caption, className="visually-hidden"), control], hidden=hidden)


def _row(
    index: int, record: ClassRecord, classes: Classes, in_use: bool, codes: CodeColumns
) -> html.Tr:
    position = classes.position[record.code]
    name = dbc.Input(
        id={"class-name": index},
        value=record.name,
        size="sm",
        maxlength=MAX_NAME_LENGTH,
        html_size=str(max(len(record.name), 16)),
    )
    colour = dbc.Input(id={"class-colour": index}, type="color", value=record.colour, size="sm")
    remove = dbc.Checkbox(id={"class-remove": index}, value=False, disabled=in_use)
    is_merged = classes.codes[position] != record.code
    cells = [
        html.Kbd(position + 1) if position < KEYS else "",
        [
            _labelled(f"Colour of {record.code}", colour, is_merged),
            html.Span("Merged", className="soft") if is_merged else None,
        ],
        [
            _labelled(f"Name of {record.code}", name),
            html.Small(f"First called {record.code}") if record.name != record.code else None,
        ],
        *codes.cells(record),
        [
            _labelled(f"Remove {record.code}", remove, hidden=in_use),
            html.Span("In use", className="soft") if in_use else None,
        ],
    ]
    return html.Tr([html.Td(cell) for cell in cells])


def _one_page(view: View[Dataset]) -> tuple[Sequence[ClassRecord], html.Label | None]:
    """The classes to show, and the control that chooses them if they are not all."""
    records = view.dataset.class_records()
    if len(records) <= PER_PAGE:
        return records, None
    pages = {at: records[at : at + PER_PAGE] for at in range(0, len(records), PER_PAGE)}
    captions = {at: f"{page[0].name} to {page[-1].name}" for at, page in pages.items()}
    first = view.choice("from", pages)
    return pages[first], field(f"{len(records):,} classes", select(param("from"), captions, first))


def layout(view: View[Dataset]) -> list[Any]:
    dataset = view.dataset
    classes, in_use = dataset.classes(), dataset.codes_in_use()
    records, pages = _one_page(view)
    codes = CodeColumns(view)
    rows = [
        _row(at, record, classes, record.code in in_use, codes) for at, record in enumerate(records)
    ]
    head = html.Tr([html.Th(heading) for heading in (*HEADINGS, *codes.headings(), "Remove")])
    actions = toolbar(
        field("Add a class", dbc.Input(id="class-new", size="sm", maxlength=MAX_NAME_LENGTH)),
        button("Save", primary=True, id="class-save"),
        button("Undo the last change", id="class-undo", disabled=not dataset.last_class_edit()),
    )
    return [
        page_header(
            "Classes",
            "Names and colours apply on every page. To merge two classes, give them one name. "
            "To separate them again, give them different names.",
            pages,
        ),
        card(
            "Classes of this data set",
            html.Table([html.Thead(head), html.Tbody(rows)], className="class-table class-list"),
            html.Div(id="class-effects", role="status"),
            actions,
            dcc.Store(id="class-drawn", data=[[r.code, r.name, r.colour] for r in records]),
            codes.store(),
            hint=codes.hint(),
        ),
        definitions_card(dataset, records),
    ]


def _edits(
    names: list[str | None], colours: list[str], removals: list[bool], drawn: list[list[str]]
) -> list[ClassEdit]:
    """Only what was changed on this page, so that another tab's changes stay."""
    edits = []
    for typed, picked, remove, (code, name, colour) in zip(
        names, colours, removals, drawn, strict=True
    ):
        new_name = None if typed == name else typed or ""
        new_colour = None if picked.lower() == colour.lower() else picked
        if remove or new_name is not None or new_colour is not None:
            edits.append(ClassEdit(code, new_name, new_colour, remove=remove))
    return edits


def _effects(before: Classes, after: Classes) -> list[str]:
    """The merges and the changes of keys that an edit makes."""
    sentences = []
    for position, name in enumerate(after.names):
        own = [code for code, place in after.position.items() if place == position]
        former = list(
            dict.fromkeys(before.name_of(code) for code in own if code in before.position)
        )
        if len(former) > 1:
            sentences.append(f"{' and '.join(former)} become one class, {name}.")
    moved = [
        f"{position + 1} {name}"
        for position, (code, name) in enumerate(zip(after.codes[:KEYS], after.names, strict=False))
        if before.position.get(code, position) != position
    ]
    if moved:
        sentences.append(f"These classes get new keys: {', '.join(moved)}.")
    return sentences


def _preview(*form: Any) -> Any:
    *fields, name = form
    dataset = current_project().dataset(name)
    try:
        records = edited(dataset.class_records(), _edits(*fields), in_use=())
    except InputError as error:
        return notice(str(error), "error")
    sentences = _effects(dataset.classes(), Classes.of(records))
    return notice(" ".join(sentences), "warning") if sentences else None


def _announce(done: str, dataset: Dataset, before: Classes) -> None:
    tell(" ".join([done, *_effects(before, dataset.classes())]), "good")
    redraw()


def _save(_: int, __: int, ___: int, *form: Any) -> None:
    *fields, codes, codes_drawn, definitions, unpinned, definitions_drawn, new, name = form
    dataset = current_project().dataset(name)
    before = dataset.classes()
    added: Sequence[str] = [new] if new else []
    edits = definition_edits(definitions, unpinned, definitions_drawn)
    dataset.edit_classes(edits + code_edits(codes, codes_drawn) + _edits(*fields), added)
    _announce("Classes saved.", dataset, before)


def _undo(_: int, name: str) -> None:
    dataset = current_project().dataset(name)
    before = dataset.classes()
    undone = dataset.undo_class_edit()
    _announce("The change was undone." if undone else "Nothing is left to undo.", dataset, before)


def register(app: Dash) -> None:
    fields = [{"class-name": ALL}, {"class-colour": ALL}, {"class-remove": ALL}]
    drawn = State("class-drawn", "data")
    app.callback(
        Output("class-effects", "children"),
        *(Input(id, "value") for id in fields),
        drawn,
        DATASET,
        prevent_initial_call=True,
    )(_preview)
    app.callback(
        Input("class-save", "n_clicks"),
        Input("class-definitions-save", "n_clicks"),
        Input("class-new", "n_submit"),
        *(State(id, "value") for id in fields),
        drawn,
        *class_codes.FORM,
        *class_definitions.FORM,
        State("class-new", "value"),
        DATASET,
        prevent_initial_call=True,
    )(_save)
    app.callback(Input("class-undo", "n_clicks"), DATASET, prevent_initial_call=True)(_undo)


PAGE = Page(
    "classes", "Classes", "Project", 91, ("events", "series"), layout, register, in_report=False
)
