"""A plane of two quantities, as a grid of cells that a model's scores can fill."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np

from tremorlens.analysis.errors import AnalysisError
from tremorlens.analysis.series import Array
from tremorlens.analysis.series.log_scale import log_limits

RESOLUTION = 161
# Scores are first found at every so many cells, and at all of them only near a boundary.
COARSE_STEP = 4
NEARBY = 15


@dataclass(frozen=True)
class Region:
    """``scores[row, column]`` holds one share per class, or per cluster if it has ``centres``.

    ``x`` and ``y`` are the edges of the cells. Unless it ``is_trained`` on the plane, it is a map
    of the scores that a model gave the samples there.
    """

    scores: Array
    x: Array
    y: Array
    centres: Array | None = None
    levels: Array | None = None
    is_trained: bool = True


@dataclass(frozen=True)
class Plane:
    """``samples`` are the two values of the ``known`` rows, and ``edges`` those of the cells."""

    known: Array
    samples: Array
    edges: Array
    log: tuple[bool, bool]

    @classmethod
    def of(cls, values: Array, log: tuple[bool, bool], recorded: Array) -> Self:
        known = recorded & np.isfinite(values[:, 0] + values[:, 1])
        if not known.any():
            raise AnalysisError("Nothing has a value on both of these axes.")
        samples = values.compress(known, axis=0)
        if not all(side.max() > 0 for side, on in zip(samples.T, log, strict=True) if on):
            raise AnalysisError("Nothing has a positive value on both of these axes.")
        return cls(known, samples, np.column_stack(list(map(_edges, samples.T, log))), log)

    @property
    def middles(self) -> Array:
        return (self.edges[1:] + self.edges[:-1]) / 2

    def region(self, scores: Array, **details: Array | bool) -> Region:
        x, y = self.edges.T
        return Region(scores, x.copy(), y.copy(), **details)  # type: ignore[arg-type]


def _edges(values: Array, log: bool) -> Array:
    """Even steps from just below the least value to just above the greatest."""
    low, high = log_limits(values) if log else (values.min(), values.max())
    margin = 0.03 * (high - low) or 0.5
    steps = np.linspace(low - margin, high + margin, RESOLUTION + 1)
    return 10**steps if log else steps


def _cells(wanted: Array) -> Array:
    """The column and row of each wanted cell."""
    return np.argwhere(wanted)[:, ::-1]


def grid_scores(score: Callable[[Array], Array], ticks: Array, occupied: Array) -> Array:
    """Scores for each cell, given the two columns of ``ticks`` as its coordinates.

    They are exact in every coarse square whose corners differ in class, and interpolated in the
    others. ``occupied`` marks the cells that hold samples, where a model may have a small island.
    """

    def at(cells: Array) -> Array:
        return score(np.column_stack([ticks[cells[:, 0], 0], ticks[cells[:, 1], 1]]))

    nodes = np.arange(0, RESOLUTION, COARSE_STEP)
    coarse = at(nodes[_cells(np.ones((len(nodes),) * 2))]).reshape(len(nodes), len(nodes), -1)
    weights = (1 - np.abs(np.arange(RESOLUTION)[:, None] - nodes) / COARSE_STEP).clip(0)
    scores = np.dstack([weights @ own.copy() @ weights.T for own in coarse.transpose(2, 0, 1)])
    called, square = coarse.argmax(axis=2), np.arange(RESOLUTION) // COARSE_STEP
    corners = np.array([called[:-1, :-1], called[:-1, 1:], called[1:, :-1], called[1:, 1:]])
    is_mixed = (corners != corners[0]).any(axis=0)
    square = square.clip(max=len(is_mixed) - 1)
    exact = is_mixed[np.ix_(square, square)] | occupied
    scores[exact] = at(_cells(exact))
    return scores.astype(np.float32)


def occupied_cells(plane: Plane) -> Array:
    """By row and column, whether a cell holds a sample."""
    columns, rows = _cells_of_samples(plane).T
    occupied = np.zeros((RESOLUTION, RESOLUTION), bool)
    occupied[rows, columns] = True
    return occupied


def _cells_of_samples(plane: Plane) -> Array:
    """The column and row of the cell of each sample."""
    samples, ends = plane.samples.T.copy(), plane.edges[[0, -1]].T
    for side in np.flatnonzero(plane.log):
        samples[side], ends[side] = np.log(samples[side].clip(ends[side, 0])), np.log(ends[side])
    places = (samples - ends[:, :1]) * (RESOLUTION / np.diff(ends))
    return places.astype(int).clip(0, RESOLUTION - 1).T


def nearby_scores(plane: Plane, table: Array) -> Region | str:
    """At each cell, the mean of the scores in ``table`` of the samples that are drawn nearest."""
    from scipy.spatial import KDTree  # slow to load

    scores = table[plane.known]
    covered = ~np.isnan(scores[:, 0])
    if not covered.any():
        return "It has no predictions on these axes."
    # Samples in one cell count as one, or a few at random would stand for thousands.
    flat = _cells_of_samples(plane)[covered] @ (RESOLUTION, 1)
    used, cell, sizes = np.unique(flat, return_inverse=True, return_counts=True)
    means = np.column_stack([np.bincount(cell, own) / sizes for own in scores[covered].T])
    cells = np.column_stack(np.divmod(used, RESOLUTION))
    tree, count = KDTree(cells), min(NEARBY, len(cells))

    def mean_nearby(points: Array) -> Array:
        distances, nearest = tree.query(points, list(range(1, count + 1)))
        weights = 1 / (1 + distances)
        return np.einsum("pn,pnc->pc", weights / weights.sum(axis=1, keepdims=True), means[nearest])

    ticks = np.arange(RESOLUTION)[:, None].repeat(2, axis=1)
    return plane.region(grid_scores(mean_nearby, ticks, occupied_cells(plane)), is_trained=False)


def inside_polygon(points: Array, corners: Array) -> Array:
    """Whether a line from each point to the right crosses the outline an odd number of times."""
    (x, y), inside = points.T, np.zeros(len(points), bool)
    for (x0, y0), (x1, y1) in zip(corners, np.roll(corners, 1, axis=0), strict=True):
        if y0 != y1:
            inside ^= ((y0 > y) != (y1 > y)) & (x < x0 + (y - y0) * (x1 - x0) / (y1 - y0))
    return inside
