"""Nearest neighbours without a full matrix.

A search takes the places of queries and of targets, and a width. It gives each query's ``width``
nearest targets other than itself, nearest first, and how far they are.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from tremorlens.analysis.compiling import compiled
from tremorlens.analysis.parallel import in_threads, spread
from tremorlens.analysis.ranking.axes import BLOCK, Kernel, Places
from tremorlens.analysis.sampling import spread_evenly

# A search among points is exact while the queries or the targets are no more than this many.
EXACT_UP_TO = 10_000
# Past that, the targets are split into k-means cells, and a query looks in the nearest few.
CELL_SIZE, SMALLEST_CELL, PROBES = 200, 10, 16
# In cells of the usual size. A larger one is split.
LARGEST_CELL = 3
# The cells need only be rough, so k-means runs briefly, on a sample.
TRAINING_PER_CELL, TRAINING_ROUNDS = 40, 4
# Enough to outweigh the overhead of a task.
QUERIES_PER_TASK = 2048

Points = NDArray[np.float32]
Found = tuple[Places, Points]
Search = Callable[[Places, Places, int], Found]


@dataclass(frozen=True)
class Cells:
    """Cell ``i`` holds ``members[edges[i]:edges[i + 1]]``. A query looks in ``probes`` of them."""

    members: Places
    edges: Places
    centres: Points
    probes: int

    def without(self, places: Places) -> "Cells":
        kept = ~np.isin(self.members, places)
        return replace(self, members=self.members[kept], edges=np.r_[0, kept.cumsum()][self.edges])


def among_dissimilarities(between: Kernel) -> Search:
    """An exact search, a few rows of the matrix at a time."""

    def search(queries: Places, targets: Places, width: int) -> Found:
        def nearest(part: Places) -> Found:
            return _least(between(part, targets), width, part, targets)

        found = in_threads(nearest, np.array_split(queries, len(queries) // BLOCK + 1))
        places, distances = map(np.concatenate, zip(*found, strict=True))
        return places, distances

    return search


def among_points(points: Points, cells: Cells | None = None) -> Search:
    """A search by Euclidean distance. The points should be centred.

    ``cells`` of all the points spare a search among them all from making its own.
    """

    def search(queries: Places, targets: Places, width: int) -> Found:
        if min(len(queries), len(targets)) <= EXACT_UP_TO:
            index = split_into_cells(points, targets, exact=True)
        elif cells and len(targets) == len(points):
            index = cells
        else:
            index = split_into_cells(points, targets)
        return search_cells(points, index, points, queries, width)

    return search


def split_into_cells(points: Points, targets: Places | None = None, exact: bool = False) -> Cells:
    """Index the targets, which by default are all the points."""
    targets = np.arange(len(points)) if targets is None else targets
    exact = exact or len(targets) <= EXACT_UP_TO
    centres = points[:1] if exact else _k_means(points, targets)
    cell = _cells_of(points, targets, centres)
    # No cell is so large, as one of identical points might be, that the search turns quadratic.
    sizes = np.bincount(cell, minlength=len(centres))
    pieces = -(-sizes // (LARGEST_CELL * CELL_SIZE))
    piece_sizes = [
        np.diff(np.arange(n + 1) * size // max(n, 1)) for size, n in zip(sizes, pieces, strict=True)
    ]
    edges = np.r_[0, np.cumsum(np.concatenate(piece_sizes))]
    probes = len(edges) - 1 if exact else min(PROBES, len(edges) - 1)
    members = targets[np.argsort(cell, kind="stable")]
    return Cells(members, edges, centres.repeat(pieces, axis=0), probes)


def search_cells(
    points: Points, cells: Cells, query_points: Points, queries: Places, width: int
) -> Found:
    """The nearest ``points`` to each of ``query_points[queries]``.

    Where the cells hold too few, the last distances are infinite.
    """
    order = np.arange(len(queries))
    if cells.probes < len(cells.centres):
        # Like queries go together, since they look in the same cells.
        order = np.argsort(_cells_of(query_points, queries, cells.centres), kind="stable")
    parts = np.array_split(order, len(order) // QUERIES_PER_TASK + 1)
    selves = queries if query_points is points else np.full(len(queries), -1)
    index = cells.members, cells.edges, cells.centres, cells.probes
    tasks = ((points, query_points[queries[part]], selves[part], *index, width) for part in parts)
    places, distances = _nothing_yet(len(queries), width)
    for part, found in zip(parts, spread(_search_part, tasks), strict=True):
        places[part], distances[part] = found
    return places, distances


def _k_means(points: Points, targets: Places) -> Points:
    """Centres fitted to a sample. Each has enough members that the probes find a full list."""
    count = len(targets) // CELL_SIZE
    training = targets[spread_evenly(len(targets), count * TRAINING_PER_CELL)]
    centres = points[targets[spread_evenly(len(targets), count)]]
    for _ in range(TRAINING_ROUNDS):
        cell = _cells_of(points, training, centres)
        members = sparse.csr_array(
            (np.ones(len(cell), np.float32), (cell, training)), (len(centres), len(points))
        )
        sizes = members.sum(axis=1)
        centres = (members @ points)[sizes > 0] / sizes[sizes > 0, None]
    return centres[
        np.bincount(_cells_of(points, training, centres), minlength=len(centres)) >= SMALLEST_CELL
    ]


def _cells_of(points: Points, places: Places, centres: Points) -> Places:
    parts = np.array_split(places, len(places) // QUERIES_PER_TASK + 1)
    return np.concatenate(in_threads(lambda p: _remoteness(points[p], centres).argmin(1), parts))


def _remoteness(queries: Points, targets: Points) -> Points:
    """|t|²/2 - q·t, which orders one query's targets as their distances do."""
    products = queries @ targets.T
    return np.subtract(np.einsum("ij,ij->i", targets, targets) / 2, products, out=products)


def _search_part(
    points: Points,
    own: Points,
    queries: Places,
    members: Places,
    edges: Places,
    centres: Points,
    probes: int,
    width: int,
) -> Found:
    """``own`` are the queries' points, and ``queries`` their places in ``points``, or -1."""
    probed = np.zeros((len(centres), len(queries)), bool)
    nearest = np.argpartition(_remoteness(own, centres), probes - 1, axis=1)[:, :probes]
    probed[nearest.T, np.arange(len(queries))] = True
    places, distances = _nothing_yet(len(queries), width)
    askers = probed.sum(axis=1)
    # The most wanted cells first: what is found there spares the later ones most insertions.
    for cell in np.argsort(-askers, kind="stable")[: np.count_nonzero(askers)]:
        rows, targets = np.flatnonzero(probed[cell]), members[edges[cell] : edges[cell + 1]]
        block = _remoteness(own[rows], points[targets])
        _keep_least(block, rows, queries, targets, places, distances)
    # From products alone, identical events would come out about 0.001 apart.
    _measure(points, own, places, distances)
    order = np.argsort(distances, axis=1, kind="stable")
    return np.take_along_axis(places, order, 1), np.take_along_axis(distances, order, 1)


def _nothing_yet(count: int, width: int) -> Found:
    return np.zeros((count, width), np.intp), np.full((count, width), np.inf, np.float32)


def _least(block: NDArray[Any], width: int, queries: Places, targets: Places) -> Found:
    found = _nothing_yet(len(block), width)
    block = np.ascontiguousarray(block, np.float32)
    _keep_least(block, np.arange(len(block)), queries, targets, *found)
    return found


@compiled()
def _keep_least(
    block: Points, rows: Places, queries: Places, targets: Places, places: Places, least: Points
) -> None:
    """Merge each line of ``block`` into its row's sorted list. Of equals, the first seen stays."""
    last = least.shape[1] - 1
    for line in range(len(rows) if last >= 0 else 0):
        row = rows[line]
        worst = least[row, last]
        for column in range(len(targets)):
            value = block[line, column]
            if value < worst and targets[column] != queries[row]:
                at = last
                while at and least[row, at - 1] > value:
                    least[row, at], places[row, at] = least[row, at - 1], places[row, at - 1]
                    at -= 1
                least[row, at], places[row, at] = value, targets[column]
                worst = least[row, last]


@compiled(fastmath={"reassoc", "contract"})
def _measure(points: Points, own: Points, places: Places, distances: Points) -> None:
    for row in range(len(places)):
        for rank in range(places.shape[1]):
            if distances[row, rank] == np.inf:
                break
            target, total = places[row, rank], np.float32(0)
            for k in range(points.shape[1]):
                difference = own[row, k] - points[target, k]
                total += difference * difference
            distances[row, rank] = np.sqrt(total)
