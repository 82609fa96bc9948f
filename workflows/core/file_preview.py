"""One uploaded file, as an import would read it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd

from tremorlens.data.errors import InputError
from tremorlens.data.options import ReadOptions
from tremorlens.data.plan import Plan
from tremorlens.data.report import ImportReport
from tremorlens.data.tables import Table, read_table
from tremorlens.data.tables.understood import FIRST_ROWS, ShownColumn, first_rows
from tremorlens.data.tables.workbooks import sheet_titles

TEXT_PARTS = ("encoding", "separator", "header_row", "decimal", "missing")
WORKBOOK_PARTS = ("sheets", "header_row", "decimal", "missing")
TIME_PARTS = ("time_format", "day_first", "timezone")


@dataclass(frozen=True)
class FilePreview:
    """A file's first rows, and its plan as far as that could be made.

    Attributes
    ----------
    rows
        The first rows as they are understood, by column.
    parts, roles
        What the user can change in the plan.
    columns, sheets, channels
        What there is to choose from, and the columns that can be given a unit.
    problem
        What stops the file from being read, with the choices that would settle it.
    classes
        Those of the roles that are the names of classes.
    """

    rows: Sequence[ShownColumn] = ()
    plan: Plan = field(default_factory=Plan)
    report: ImportReport = field(default_factory=ImportReport)
    parts: Sequence[str] = ()
    roles: Sequence[str] = ()
    columns: Sequence[str] = ()
    sheets: Sequence[str] = ()
    channels: Sequence[str] = ()
    row_count: int | None = None
    problem: InputError | None = None
    classes: Sequence[str] = ()

    def title_of(self, role: str) -> str:
        return role if role in self.classes else role[:1].upper() + role[1:].replace("_", " ")


def preview_table(
    path: Path,
    options: ReadOptions,
    roles: Sequence[str],
    read: Callable[[Table, ImportReport], Mapping[str, str]],
) -> FilePreview:
    """``read`` reads the table as its import does, and names the role of each measured column."""
    report, sheets = ImportReport(), sheet_titles(path)
    parts = WORKBOOK_PARTS if sheets else TEXT_PARTS
    try:
        table = read_table(path, report, options)
    except InputError as error:
        return FilePreview(plan=options.for_file(path), parts=parts, sheets=sheets, problem=error)
    measured: Mapping[str, str] = {}
    problem = None
    try:
        measured = read(table, report)
    except InputError as error:
        problem = error
    if table.name in report.plans:
        table = table.with_plan(Plan.from_json(report.plans[table.name]))
    return FilePreview(
        rows=first_rows(table, measured),
        plan=table.plan,
        report=report,
        parts=(*parts, *TIME_PARTS),
        roles=roles,
        columns=table.columns,
        sheets=sheets,
        channels=[column for column, role in measured.items() if role == "channel"],
        row_count=len(table),
        problem=problem,
    )


def frame_rows(frame: pd.DataFrame) -> list[ShownColumn]:
    """The first rows of a format whose columns are fixed, and named by their role."""
    head = frame.head(FIRST_ROWS)
    return [ShownColumn(str(name), "", list(map(str, head[name]))) for name in head]
