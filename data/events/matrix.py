"""A dissimilarity matrix that the user computed: a table, or a NumPy ``.npy`` file."""

import math
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from tremorlens.data.arrays import map_numbers
from tremorlens.data.errors import InputError
from tremorlens.data.report import ImportReport
from tremorlens.data.tables.layout import is_value
from tremorlens.data.tables.numbers import decimal_mark, parse_number
from tremorlens.data.tables.reading import iter_rows
from tremorlens.data.tables.table import Texts
from tremorlens.data.text import listing, shorten

MAX_EVENTS = 20_000
_BLOCK = 512

Matrix = NDArray[np.float32]
_Rows = Iterator[tuple[int, list[str]]]


def _rows(path: Path, report: ImportReport) -> _Rows:
    """Numbered rows, without titles, empty rows and empty cells at the end."""
    for line, row in enumerate(iter_rows(path, report), 1):
        while row and not row[-1].strip():
            row.pop()
        if len(row) > 1 and not row[0].startswith(("# ", "sep=")):
            yield line, row


def looks_like_matrix(path: Path) -> bool:
    """Whether a table starts as a square of numbers does: with zeros down its diagonal."""
    try:
        rows = [row for _, row in islice(_rows(path, ImportReport()), 4)]
    except InputError:
        return False

    def zero_diagonal(top: int, left: int) -> bool:
        cells = [row[left + i : left + i + 1] for i, row in enumerate(rows[top : top + 3])]
        return len(cells) == 3 and all(
            cell and 0 in (parse_number(cell[0].strip(), mark) for mark in ".,") for cell in cells
        )

    return any(zero_diagonal(top, left) for top in (0, 1) for left in (0, 1)) and all(
        map(is_value, filter(None, rows[-1][1:]))
    )


def read_matrix(path: Path, ids: Texts, report: ImportReport) -> Matrix:
    """The matrix in the order of ``ids``."""
    if len(ids) > MAX_EVENTS:
        raise InputError(
            f"A matrix can cover {MAX_EVENTS:,} events at most, and the catalogue has "
            f"{len(ids):,}. Import features or waveforms instead."
        )
    with np.errstate(over="ignore"):
        if path.suffix.lower() == ".npy":
            matrix, names = _read_array(path, len(ids)), None
        else:
            matrix, names = _read_cells(path, len(ids), report)
    order = _order(path.name, names, ids)
    if order is None:
        report.assumed.append(f"{path.name} names no events, so its order is the catalogue's.")
    else:
        matrix = matrix[np.ix_(order, order)]
    _make_symmetric(path.name, matrix, ids, report)
    report.note_file(path)
    report.read.append(f"{path.name}: dissimilarities between {len(ids):,} events.")
    return matrix


def _wrong_size(name: str, shape: str, size: int) -> InputError:
    return InputError(
        f"{name} has {shape}, but the catalogue has {size:,} events. "
        "The matrix needs one row and one column for each."
    )


def _read_array(path: Path, size: int) -> Matrix:
    from scipy.spatial.distance import squareform

    array = map_numbers(path)
    if array.shape == (math.comb(size, 2),):
        return squareform(np.array(array, dtype=np.float32), checks=False)
    if array.shape != (size, size):
        raise _wrong_size(path.name, f"the shape {array.shape}", size)
    return np.array(array, dtype=np.float32, order="C")


def _read_cells(path: Path, size: int, report: ImportReport) -> tuple[Matrix, list[str] | None]:
    rows = _rows(path, report)
    top = list(islice(rows, 10))
    widest = max((len(row) for _, row in top), default=0)
    top = [(line, row) for line, row in top if len(row) >= min(widest - 1, size)]
    margin = 0
    while top and not any(row[margin].strip() for _, row in top):
        margin += 1
    named_rows = widest - margin - size
    if named_rows not in (0, 1):
        raise _wrong_size(path.name, f"{widest - margin:,} columns", size)
    mark = decimal_mark(cell for _, row in top[1:] for cell in row[1:50]) or "."
    # A header of numbers looks like data, so only the count of rows tells whether there is one.
    first = [cell.strip() for cell in top[0][1][-size:]]
    matrix, names = np.empty((size + 1, size), dtype=np.float32), []
    count = 0
    for count, (line, row) in enumerate(chain(top, rows), 1):
        if count > size + 1:
            raise _wrong_size(path.name, f"more than {size:,} rows", size)
        names.append(row[margin].strip() if margin < len(row) else "")
        if count > 1:
            matrix[count - 1] = _numbers(path.name, line, row[margin + named_rows :], size, mark)
    if count == size:
        matrix[0] = _numbers(path.name, top[0][0], top[0][1][margin + named_rows :], size, mark)
        return matrix[:size], names if named_rows else None
    if count < size:
        raise _wrong_size(path.name, f"{count:,} rows", size)
    if named_rows and first != names[1:] and sorted(first) == sorted(names[1:]):
        place = {name: column for column, name in enumerate(first)}
        return matrix[1:, [place[name] for name in names[1:]]], names[1:]
    return matrix[1:], names[1:] if named_rows else first


def _numbers(name: str, line: int, cells: list[str], size: int, mark: str) -> NDArray[np.float64]:
    if len(cells) != size:
        raise InputError(f"{name}, line {line} has {len(cells):,} values instead of {size:,}.")
    try:
        return np.array(cells if mark == "." else [c.replace(",", ".") for c in cells], dtype=float)
    except ValueError:
        values = [parse_number(cell.strip(), mark) for cell in cells]
    if None in values:
        raise InputError(
            f"{name}, line {line}: '{shorten(cells[values.index(None)])}' is not a number."
        )
    return np.array(values)


def _order(name: str, names: list[str] | None, ids: Texts) -> list[int] | None:
    """Where each event is in the matrix, or None if its rows are only counted."""
    if names is None:
        return None
    place = {event_id: row for row, event_id in enumerate(names)}
    if not (absent := [event_id for event_id in ids if event_id not in place]):
        return [place[event_id] for event_id in ids]
    counts = [text.lstrip("VX") for text in names]
    if any(counts == [str(start + i) for i in range(len(ids))] for start in (0, 1)):
        return None
    raise InputError(f"{name} has no row for {listing(absent, 3)}. It names {listing(names, 3)}.")


def _make_symmetric(name: str, matrix: Matrix, ids: Texts, report: ImportReport) -> None:
    for start in range(0, len(ids), _BLOCK):
        block = matrix[start : start + _BLOCK]
        if len(bad := np.argwhere(~np.isfinite(block) | (block < -1e-5))):
            row, column = bad[0]
            raise InputError(
                f"{name} has {block[row, column]:g} between {ids[start + row]} and {ids[column]}. "
                "Every dissimilarity must be a number, zero or more."
            )
    noise = 1e-3 * float(matrix.max())
    if (diagonal := np.diagonal(matrix)).max() > noise:
        raise InputError(
            f"{name} puts {ids[diagonal.argmax()]} at {diagonal.max():g} from itself. If it holds "
            "similarities, such as correlations, import 1 minus each value."
        )
    for start in range(0, len(ids), _BLOCK):
        rows = slice(start, start + _BLOCK)
        upper, lower = matrix[rows, start:], matrix[start:, rows].T
        if np.abs(upper - lower).max() > noise:
            report.assumed.append(
                f"{name} is not symmetric. Each pair takes the mean of its two values, or the one "
                "that is not zero."
            )
        both = np.where((upper > 0) & (lower > 0), upper / 2 + lower / 2, np.maximum(upper, lower))
        matrix[rows, start:] = np.maximum(both, 0)
        matrix[start:, rows] = matrix[rows, start:].T.copy()
    np.fill_diagonal(matrix, 0)
