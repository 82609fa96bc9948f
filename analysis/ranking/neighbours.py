"""Nearest neighbours without a full matrix."""

import numpy as np
from numpy.typing import NDArray

from ..parallel import in_threads
from .views import BLOCK, Kernel, Places, spread_evenly

# The search is exact up to this many events. Past it, each event is compared with about this many,
# from the cells around its own.
CANDIDATES = 6000
CELL_SIZE = 150


def nearest_of(between: Kernel, count: int, targets: Places) -> Places:
    """For every event, the index into ``targets`` of the nearest."""
    parts = np.array_split(np.arange(count), count // BLOCK + 1)
    return np.concatenate(in_threads(lambda part: between(part, targets).argmin(axis=1), parts))


def nearest_neighbours(
    between: Kernel, count: int, width: int
) -> tuple[NDArray[np.int32], NDArray[np.float32]]:
    """The ``width`` nearest other events of each event, nearest first, and how far they are."""
    centres = spread_evenly(count, count // CELL_SIZE + 1)
    cell = nearest_of(between, count, centres)
    sizes = np.bincount(cell, minlength=len(centres))
    members = np.split(np.argsort(cell, kind="stable"), np.cumsum(sizes)[:-1])
    neighbours, distances = np.empty((count, width), np.int32), np.empty((count, width), np.float32)

    def search(own: int) -> None:
        around = np.argsort(between(centres[[own]], centres)[0], kind="stable")
        around = around[: np.searchsorted(np.cumsum(sizes[around]), CANDIDATES) + 1]
        pool = np.sort(np.concatenate([members[other] for other in around])[: 2 * CANDIDATES])
        for part in np.array_split(members[own], sizes[own] // BLOCK + 1):
            block = between(part, pool)
            block[part[:, None] == pool] = np.inf
            best = np.sort(np.argpartition(block, width - 1, axis=1)[:, :width], axis=1)
            found = np.take_along_axis(block, best, axis=1)
            order = np.argsort(found, axis=1, kind="stable")
            neighbours[part] = pool[np.take_along_axis(best, order, axis=1)]
            distances[part] = np.take_along_axis(found, order, axis=1)

    if width:
        in_threads(search, np.flatnonzero(sizes).tolist())
    return neighbours, distances
