"""A table's first rows as its plan reads them."""

from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from tremorlens.data.errors import InputError
from tremorlens.data.report import ImportReport
from tremorlens.data.tables.markers import given_markers
from tremorlens.data.tables.numbers import Numbers, parse_numbers
from tremorlens.data.tables.quantities import HYPOCENTRE, parse_quantity
from tremorlens.data.tables.table import Table
from tremorlens.data.tables.time_roles import TIME_ROLES
from tremorlens.data.tables.times import format_times, parse_times

FIRST_ROWS = 5
_UNITS = {"latitude": "°N", "longitude": "°E", "depth": "km", "duration": "s"}


@dataclass(frozen=True)
class ShownColumn:
    """``source`` names the file's columns. ``role`` is empty for one that plays none.

    ``unread`` marks the cells that are shown as typed, because they could not be read.
    """

    role: str
    source: str
    cells: list[str]
    unread: Collection[int] = ()


def _time_groups(columns: Mapping[str, str]) -> dict[str, dict[str, str]]:
    """The columns of the time, or of the start and the end, by their role in a time."""
    groups = {}
    for edge in ("start", "end"):
        names = {role: edge if role == "time" else f"{edge}_{role}" for role in TIME_ROLES}
        groups[edge] = {role: columns[name] for role, name in names.items() if name in columns}
    if not groups["start"]:
        groups = {"time": {role: columns[role] for role in TIME_ROLES if role in columns}} | groups
    return {name: roles for name, roles in groups.items() if roles}


def _times(table: Table, name: str, roles: Mapping[str, str]) -> ShownColumn:
    source = " + ".join(roles.values())
    try:
        parsed = parse_times(table, table.plan, ImportReport(), roles)
    except InputError:
        typed = [" ".join(row) for row in zip(*map(table.text, roles.values()), strict=True)]
        return ShownColumn(name, source, typed, range(len(table)))
    cells = [text.replace("T", " ").removesuffix("Z") for text in format_times(parsed.times)]
    unread = parsed.unreadable.tolist()
    for row in unread:
        cells[row] = parsed.texts[row]
    if name == "end":  # far in the future means that the interval is still open
        cells = ["open" if late else cell for cell, late in zip(cells, parsed.late, strict=True)]
        unread = [row for row in unread if not parsed.late[row]]
    return ShownColumn(f"{name} (UTC)", source, cells, unread)


def _numbers(role: str, numbers: Numbers) -> ShownColumn:
    absent = np.isnan(numbers.values) | np.isin(
        numbers.values, [*given_markers(numbers.table.plan)]
    )
    cells = [
        "missing" if gap else f"{v:.7g}" for v, gap in zip(numbers.values, absent, strict=True)
    ]
    for row in numbers.bad:
        cells[row] = numbers.table.cells(numbers.column)[row]
    return ShownColumn(role, numbers.column, cells, numbers.bad.tolist())


def first_rows(table: Table, measured: Mapping[str, str]) -> list[ShownColumn]:
    """The columns that have a role, and then the others.

    ``measured`` gives the role of each column that is read as plain numbers, such as ``channel``.
    """
    head = table.take(np.arange(min(len(table), FIRST_ROWS)))
    columns = {r: c for r, c in table.plan.columns.items() if c in table.columns}
    groups = _time_groups(columns)
    shown = [_times(head, name, roles) for name, roles in groups.items()]
    used = {column for roles in groups.values() for column in roles.values()}
    role_of = {column: role for role, column in columns.items()} | dict(measured)
    for column in sorted(table.columns, key=lambda c: (c not in role_of, c != columns.get("id"))):
        if column in used:
            continue
        role = role_of.get(column, "")
        found = ShownColumn(role, column, head.text(column).tolist())
        with suppress(InputError):  # the reader has asked about it
            if role in (*HYPOCENTRE, "duration"):
                title = f"{role} ({_UNITS[role]})" if role in _UNITS else role
                found = _numbers(title, parse_quantity(head, role, column))
            elif column in measured:
                found = _numbers(role, parse_numbers(head, column))
        shown.append(found)
    return shown
