"""Finding the events that the rows of a table are about, such as predictions or embeddings."""

import re
from collections import Counter
from collections.abc import Callable, Sequence

import numpy as np

from tremorlens.data.errors import InputError
from tremorlens.data.report import ImportReport
from tremorlens.data.tables import USUAL_NAMES, Table, find_columns
from tremorlens.data.tables.bad_rows import set_aside
from tremorlens.data.tables.columns import missing_column, which_column
from tremorlens.data.tables.numbers import mostly_numbers
from tremorlens.data.tables.table import Texts
from tremorlens.data.tables.writing import as_typed
from tremorlens.data.text import counted, listing

_WHOLE_NUMBER = re.compile(r"0*(\d+)([.,]0+)?")


def _loosely(event_id: str) -> str:
    """A spreadsheet drops the zeros of 007, and pandas writes 7.0 in a column that has gaps."""
    number = _WHOLE_NUMBER.fullmatch(event_id)
    return number[1] if number else event_id.casefold()


def id_column(table: Table, known: Sequence[str]) -> str:
    """The column with a usual name for an id, or else the only one that holds ``known`` ids."""
    if found := find_columns(table, {"id": USUAL_NAMES["id"]}, table.plan):
        return found["id"]
    ids = set(known)
    # A column of numbers may only count the rows, and still look like ids.
    holders = [
        column
        for column in table.columns
        if not mostly_numbers(table, column) and not ids.isdisjoint(table.text(column))
    ]
    if len(holders) != 1 or "id" in table.plan.columns:
        raise missing_column(table, "id")
    return holders[0]


def read_ids(
    table: Table,
    column: str,
    known: Sequence[str],
    revised: Callable[[str], str | None],
    report: ImportReport,
) -> tuple[Table, Texts]:
    """The rows that have an id, and each id as the catalogue spells it now, if it has the event.

    ``revised`` gives the present id for a former one.
    """
    typed = np.array([as_typed(cell) for cell in table.text(column)], dtype=object)
    has_id = set_aside(
        np.flatnonzero(typed == ""),
        table.lines,
        lambda row: f"{table.where(row)}: '{column}' has no id.",
        report,
    )
    table, typed, exact = table.take(has_id), typed[has_id], set(known)
    present = {one: revised(one) for one in dict.fromkeys(typed) if one not in exact}
    if others := [one for one, found in present.items() if found is None]:
        loose = list(map(_loosely, known))
        counts, spelled = Counter(loose), dict(zip(loose, known, strict=True))
        respelled = {one: spelled[_loosely(one)] for one in others if counts[_loosely(one)] == 1}
        for one in list(respelled)[:1]:
            report.assumed.append(
                f"{table.name} spells {counted(len(respelled), 'id')} another way than the "
                f"catalogue: {one} is the event {respelled[one]}."
            )
        present |= respelled
    ids = np.array([present.get(one) or one for one in typed], dtype=object)
    if exact.isdisjoint(ids):
        raise InputError(
            f"No id in {table.name} is in the catalogue. Its column '{column}' holds "
            f"{listing(ids, 3)}, and the catalogue has {listing(known, 3)}.",
            which_column(table, "id"),
        )
    return table, ids
