"""The paper's dissimilarity: the area between two spectra."""

from itertools import combinations_with_replacement

import numpy as np
from numba import njit
from numpy.typing import NDArray

from ..parallel import spread

# Events along one side of a task's tile, and of the strips in it that stay in the fastest cache.
TILE, STRIP = 1024, 64
# Coordinates summed in registers between two visits to memory.
RUN = 16

Points = NDArray[np.float32]


def l1_matrix(points: NDArray[np.floating], step: float = 1.0) -> Points:
    """D[i, j] = Σ |points[i] - points[j]| × step, in single precision.

    For spectra of unit area and their grid's step, 0 means identical and 2 means no overlap.
    """
    count, width = points.shape
    padded = np.zeros((count, width + -width % RUN), np.float32)
    padded[:, :width] = points
    sides = [slice(start, start + TILE) for start in range(0, count, TILE)]
    pairs = list(combinations_with_replacement(sides, 2))
    tiles = spread(_tile, ((padded[rows], padded[columns], step) for rows, columns in pairs))
    matrix = np.empty((count, count), np.float32)
    for (rows, columns), strips in zip(pairs, tiles, strict=True):
        _place(strips, matrix, rows.start, columns.start)
    return matrix


def _tile(rows: Points, columns: Points, step: float) -> Points:
    """The distances as (strip, row, column within the strip)."""
    filled = np.pad(columns, ((0, -len(columns) % STRIP), (0, 0)))
    strips = filled.reshape(len(filled) // STRIP, STRIP, -1).transpose(0, 2, 1).copy()
    sums = np.zeros((len(strips), len(rows), STRIP), np.float32)
    _add_differences(np.array(rows), strips, sums)
    sums *= np.float32(step)
    return sums


@njit(nogil=True, cache=True)
def _add_differences(rows: Points, strips: Points, sums: Points) -> None:
    for strip in range(len(strips)):
        for row in range(len(rows)):
            for run in range(rows.shape[1] // RUN):
                for column in range(strips.shape[2]):
                    total = np.float32(0)
                    for k in range(RUN):
                        total += abs(
                            rows[row, run * RUN + k] - strips[strip, run * RUN + k, column]
                        )
                    sums[strip, row, column] += total


def _place(strips: Points, matrix: Points, top: int, left: int) -> None:
    for strip in strips:
        strip = strip[:, : len(matrix) - left]
        rows, columns = slice(top, top + len(strip)), slice(left, left + STRIP)
        matrix[rows, columns], matrix[columns, rows] = strip, strip.T
        left += STRIP
