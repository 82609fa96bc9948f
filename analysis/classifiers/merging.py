"""Merge near-identical samples into weighted rows.

Years of tremor are mostly the same quiet sample again and again. A few thousand weighted rows
train the same model in a fraction of the time, if rare and loud samples are not merged.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from tremorlens.analysis.sampling import spread_evenly
from tremorlens.analysis.series import Array

MOST_CELLS = 2500
# Below this many samples nothing is merged, and a class below RARE_CLASS never is.
SMALL_TABLE = 8000
RARE_CLASS = 2000
# Above this many samples to score, near-identical ones share a score.
LARGE_TABLE, FINE_CELLS = 60_000, 12_000
# A cell this sparse stays exact if a rare sample is in it: the boundary runs through it.
SPARSE_CELL = 12
# A grid is of no use with more features than this.
MOST_FEATURES = 3


@dataclass(frozen=True)
class Rows:
    """Row i stands for ``weight[i]`` samples of class ``y[i]`` near ``x[i]``."""

    x: Array
    y: Array
    weight: Array


def grid_cells(x: Array, most: int = MOST_CELLS) -> Array:
    """Number each sample's cell, in the finest grid with about ``most`` occupied cells or fewer.

    Cells are even near the median and widen in the tails, as amplitudes do.
    """
    probe = slice(None, None, max(1, len(x) // 20_000))
    low, median, high = np.percentile(x[probe], [25, 50, 75], axis=0)
    # Column by column, since NumPy is slow along rows of two or three.
    positions = []
    for column, centre, spread in zip(x.T, median, high - low, strict=True):
        position = np.arcsinh((column - centre) / (spread or column.std() or 1))
        positions.append(position - position.min())

    def keys(rows: slice, width: float) -> Array:
        steps = [(own[rows] / width).astype(np.int64) << 20 * n for n, own in enumerate(positions)]
        return np.bitwise_or.reduce(steps)

    width = 0.004
    while len(pd.unique(keys(probe, width))) > most * 0.6:
        width *= 1.3
    return pd.factorize(keys(slice(None), width), sort=True)[0]


def merge(x: Array, y: Array) -> Rows:
    """Weighted rows for samples of up to three features."""
    if len(x) <= SMALL_TABLE:
        return Rows(x, y, np.ones(len(x)))
    cell = grid_cells(x)
    class_sizes = np.bincount(y)
    rare = class_sizes[y] < RARE_CLASS
    contested = (np.bincount(cell, rare) > 0) & (np.bincount(cell, ~rare) <= SPARSE_CELL)
    exact = rare | contested[cell]
    cell, merged = cell[~exact], x.compress(~exact, axis=0)
    # The classes of a cell share one centre, or a tree would split between their centres.
    sizes = np.maximum(np.bincount(cell), 1)
    centres = np.column_stack([np.bincount(cell, column) / sizes for column in merged.T])
    weight = np.bincount(cell * len(class_sizes) + y[~exact])
    cells, classes = np.divmod(np.flatnonzero(weight), len(class_sizes))
    return Rows(
        np.concatenate([centres[cells], x[exact]]),
        np.concatenate([classes, y[exact]]),
        np.concatenate([weight[weight > 0], np.ones(exact.sum())]),
    )


def representatives(x: Array) -> tuple[Array, Array] | None:
    """For a very large table: one sample from each cell of a fine grid, and each sample's cell."""
    if len(x) <= LARGE_TABLE or x.shape[1] > MOST_FEATURES:
        return None
    cell = grid_cells(x, FINE_CELLS)
    chosen = np.empty(cell.max() + 1, int)
    chosen[cell] = np.arange(len(x))
    return chosen, cell


def weighted_rows(x: Array, y: Array) -> Rows:
    """Merged rows, or with many features a random part of each large class."""
    if len(x) <= SMALL_TABLE or x.shape[1] <= MOST_FEATURES:
        return merge(x, y)
    members = [np.flatnonzero(y == code) for code in range(y.max() + 1)]
    kept = np.concatenate([own[spread_evenly(len(own), RARE_CLASS)] for own in members])
    return Rows(x[kept], y[kept], (np.bincount(y) / np.bincount(y[kept]))[y[kept]])
