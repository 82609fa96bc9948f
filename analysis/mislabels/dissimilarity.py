"""The paper's dissimilarity: the area between two spectra."""

from collections.abc import Iterator
from functools import partial
from itertools import combinations_with_replacement

import numpy as np
from numpy.typing import NDArray

from tremorlens.analysis.compiling import compiled
from tremorlens.analysis.parallel import in_threads, spread

# Events along one side of a task's tile, and of the strips in it that stay in the fastest cache.
TILE, STRIP = 1024, 256
# Coordinates summed in registers between two visits to memory.
RUN = 8

Points = NDArray[np.float32]


def l1_matrix(points: NDArray[np.floating], step: float = 1.0, out: Points | None = None) -> Points:
    """D[i, j] = Σ |points[i] - points[j]| × step, in single precision.

    For spectra of unit area and their grid's step, 0 means identical and 2 means no overlap.
    """
    count, padded = len(points), _padded(points)
    sides = [slice(start, start + TILE) for start in range(0, count, TILE)]
    pairs = list(combinations_with_replacement(sides, 2))
    tiles = spread(_tile, ((padded[rows], padded[columns], step) for rows, columns in pairs))
    matrix = np.empty((count, count), np.float32) if out is None else out
    for (rows, columns), strips in zip(pairs, tiles, strict=True):
        _place(strips, matrix, rows.start, columns.start)
    return matrix


def l1_rows(points: NDArray[np.floating], step: float = 1.0) -> Iterator[Points]:
    """Each row of ``l1_matrix`` from just right of the diagonal, with only a few held at once."""
    padded = _padded(points)
    for top in range(0, len(points), STRIP):
        rest = padded[top:]
        columns = np.split(rest, range(TILE, len(rest), TILE))
        tiles = in_threads(partial(_tile, rest[:STRIP], step=step), columns)
        band = np.hstack([strip for strips in tiles for strip in strips])
        yield from (row[place + 1 : len(rest)] for place, row in enumerate(band))


def l1_between(rows: NDArray[np.floating], columns: NDArray[np.floating]) -> Points:
    """D[i, j] = Σ |rows[i] - columns[j]|, for blocks of a few hundred points."""
    return np.hstack(list(_tile(_padded(rows), _padded(columns), 1)))[:, : len(columns)]


def _padded(points: NDArray[np.floating]) -> Points:
    return np.pad(points.astype(np.float32, order="C"), ((0, 0), (0, -points.shape[1] % RUN)))


def _tile(rows: Points, columns: Points, step: float) -> Points:
    """The distances as (strip, row, column within the strip)."""
    even = np.pad(rows, ((0, len(rows) % 2), (0, 0)))
    filled = np.pad(columns, ((0, -len(columns) % STRIP), (0, 0)))
    strips = filled.reshape(len(filled) // STRIP, STRIP, filled.shape[1])
    sums = np.zeros((len(strips), len(even), STRIP), np.float32)
    for strip, total in zip(strips, sums, strict=True):
        _add_differences(even, strip.T.flatten(), total.ravel())
        total *= np.float32(step)
    return sums[:, : len(rows)]


@compiled()
def _add_differences(rows: Points, strip: Points, sums: Points) -> None:
    """Flat arrays with constant strides, which let the compiler take many columns at once."""
    for first in range(0, rows.shape[1], RUN):
        run = strip[first * STRIP :]
        for row in range(0, len(rows), 2):
            x, y, out = rows[row, first:], rows[row + 1, first:], sums[row * STRIP :]
            for column in range(STRIP):
                to_x, to_y = out[column], out[column + STRIP]
                for k in range(RUN):
                    to_x += abs(x[k] - run[k * STRIP + column])
                    to_y += abs(y[k] - run[k * STRIP + column])
                out[column], out[column + STRIP] = to_x, to_y


def _place(strips: Points, matrix: Points, top: int, left: int) -> None:
    for strip in strips:
        strip = strip[:, : len(matrix) - left]
        rows, columns = slice(top, top + len(strip)), slice(left, left + STRIP)
        matrix[rows, columns], matrix[columns, rows] = strip, strip.T
        left += STRIP
