"""One file of an upload: its first rows as they will be understood, and its plan."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from dash import html

from tremorlens.components.widgets import field, notice, segments, select, toolbar
from tremorlens.data.errors import InputError
from tremorlens.data.options import EVERY_FILE
from tremorlens.data.tables.understood import ShownColumn
from tremorlens.data.text import counted, shorten
from tremorlens.pages.page import param
from tremorlens.pages.project.data.form import Form
from tremorlens.pages.project.data.imports import report_lines
from tremorlens.pages.project.data.plan_controls import PlanControls
from tremorlens.workflows.core.file_preview import FilePreview

MAX_COLUMNS = 60
NOTES = "Notes"
SCOPES = {"": "This file", EVERY_FILE: "Every file"}


def rows_table(file: FilePreview) -> html.Div:
    """The role of each column stands over its name in the file. Those with none are grey."""
    shown = file.rows[:MAX_COLUMNS]

    def title(column: ShownColumn) -> html.Th:
        role = file.title_of(column.role)
        words = [html.Strong(role or "No role"), html.Span(shorten(column.source, 60))]
        return html.Th(words, className="" if role else "unused")

    def cell(column: ShownColumn, row: int) -> html.Td:
        unused = not column.role or column.cells[row] == "missing"
        style = "unread" if row in column.unread else "unused" if unused else ""
        return html.Td(shorten(column.cells[row], 60), className=style)

    head = list(map(title, shown))
    if more := len(file.rows) - len(shown):
        head.append(html.Th(f"and {more:,} more", className="unused"))
    body = [html.Tr([cell(column, row) for column in shown]) for row in range(len(shown[0].cells))]
    table = html.Table([html.Thead(html.Tr(head)), html.Tbody(body)])
    return html.Div(table, className="first-rows", tabIndex=0)


def question(error: InputError, controls: Sequence[Any]) -> html.Div:
    """A problem, with the controls that settle it."""
    controls = [control for control in controls if control is not None]
    words = html.Div([html.P(str(error)), toolbar(*controls)], className="question")
    return notice(words, "warning" if controls else "error")


def file_view(
    form: Form, path: Path, shown: FilePreview, problem: InputError | None, several: bool
) -> list[Any]:
    """``several`` says whether the upload has other files with a plan."""
    controls = PlanControls(form, form.scope(path), shown)
    asked = question(problem, controls.answers(problem.choices)) if problem else None
    groups = controls.groups()
    notes = sum(map(len, shown.report.sections().values()))
    tabs = {title: title for title in groups} | ({NOTES: f"{NOTES} ({notes})"} if notes else {})
    tab = form.view.choice("part", tabs)
    if tab == NOTES:
        body = report_lines(shown.report)
    else:
        body = toolbar(*map(controls.control, groups.get(tab, ())))
    rows = "" if shown.row_count is None else counted(shown.row_count, "row")
    scope = select(param("scope"), SCOPES, form.view.text("scope"))
    bar = [
        segments(param("part"), tabs, tab) if tabs else None,
        field("Changes apply to", scope) if several and groups else None,
    ]
    return [
        html.Div([html.H3(path.name), html.Span(rows, className="soft")], className="file-title"),
        asked,
        rows_table(shown) if shown.rows and shown.rows[0].cells else None,
        html.Div(bar, className="plan-bar") if tabs else None,
        html.Div(body, className="plan-part") if tabs else None,
    ]
