"""One kernel from all the views, with weights that are fitted to the labels."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from tremorlens.analysis.ranking.axes import LANDMARKS, NEGLIGIBLE, Axes, Floats
from tremorlens.analysis.ranking.columns import ColumnChoice, choose_columns, column_views
from tremorlens.analysis.ranking.evidence import FittedViews, Views
from tremorlens.analysis.ranking.kernels import KernelMap
from tremorlens.analysis.sampling import spread_evenly

# The blend keeps as many coordinates as fit this many numbers, which bounds a re-rank.
NUMBERS = 2_000_000
FEWEST_COORDINATES = 128
# Fixed-point steps for the views' weights, which have all but settled by then.
WEIGHT_ROUNDS = 5
# The weights are held firmly to their defaults: a view that fits best may be fitting a habit.
WEIGHT_FIRMNESS = 30.0


@dataclass(frozen=True)
class Blend:
    """How the views' coordinates map to the kernel's: a constant, then the rest by variance."""

    columns: ColumnChoice
    column_axes: Axes
    matrix: Floats  # a row for each coordinate of the embedding, then of the columns' views

    def coordinates_of(self, later: Views, fitted: FittedViews) -> Floats:
        """Coordinates of events that the blend was not fitted to."""
        landmarks, axes = self.column_axes.landmarks, self.column_axes.for_later_events()
        table = np.concatenate([fitted.table[landmarks], later.table])
        views = column_views(axes, table, self.columns, fitted.table_weight)
        parts = [view.coordinates[len(landmarks) :] for view in views]
        blended = np.hstack([later.embedding, *parts], dtype=np.float32) @ self.matrix
        return np.c_[np.ones(len(blended), np.float32), blended]


def blend_views(fitted: FittedViews, labels: NDArray[np.integer]) -> tuple[Blend, Floats]:
    """The blend for these labels, and the fitted events' coordinates."""
    count, edges = len(labels), np.r_[0, np.cumsum(fitted.widths)]
    views = [
        KernelMap(fitted.embedding[:, start:stop], weight)
        for start, stop, weight in zip(edges[:-1], edges[1:], fitted.weights, strict=True)
    ]
    columns, column_axes = choose_columns(fitted.table, labels), Axes.for_catalogue(count)
    views += column_views(column_axes, fitted.table, columns, fitted.table_weight)
    views = [view for view in views if view.coordinates.size]
    if not views:
        constant = np.tile(np.array([1, 0], np.float32), (count, 1))
        return Blend(columns, column_axes, np.empty((0, 1), np.float32)), constant
    scales = np.sqrt(view_weights(views, labels)).tolist()
    landmarks = spread_evenly(count, 2 * LANDMARKS)
    parts = [view.coordinates[landmarks] * s for view, s in zip(views, scales, strict=True)]
    values, vectors = np.linalg.eigh(np.array(sum(part @ part.T for part in parts), float))
    rank = min(max(NUMBERS // count, FEWEST_COORDINATES), (values > NEGLIGIBLE).sum())
    axes = (vectors[:, ::-1][:, :rank] / np.sqrt(values[::-1][:rank])).astype(np.float32)
    matrices = [part.T @ axes * scale for part, scale in zip(parts, scales, strict=True)]
    blended = np.ones((count, 1 + rank), np.float32)
    blended[:, 1:] = sum(
        view.coordinates @ matrix for view, matrix in zip(views, matrices, strict=True)
    )
    return Blend(columns, column_axes, np.concatenate(matrices)), blended


def view_weights(views: list[KernelMap], labels: NDArray[np.integer]) -> Floats:
    """Weights that raise the Gaussian marginal likelihood of the labels. They add up to 1."""
    default = np.array([view.weight for view in views])
    default /= default.sum()
    labelled = np.flatnonzero(labels >= 0)
    chosen = labelled[spread_evenly(len(labelled), LANDMARKS)]
    targets = (labels[chosen, None] == np.unique(labels[chosen])).astype(float)
    if targets.shape[1] < 2:
        return default
    targets -= targets.mean(axis=0)
    variances = targets.var(axis=0)
    outputs = min(variances.sum() ** 2 / (variances**2).sum(), targets.shape[1] - 1)
    targets *= np.sqrt(outputs / variances.sum())
    kernels = np.array([(v.coordinates[chosen] @ v.coordinates[chosen].T).ravel() for v in views])
    weights, noise, unit = default / 2, 1 / 2, np.eye(len(chosen))
    for _ in range(WEIGHT_ROUNDS):
        kernel = (weights.astype(np.float32) @ kernels).reshape(unit.shape)
        inverse = np.linalg.inv(kernel + noise * unit)
        dual = inverse @ targets
        explained = weights * (kernels @ (dual @ dual.T).astype(np.float32).ravel())
        expected = weights * (kernels @ inverse.astype(np.float32).ravel()) * outputs
        pull = WEIGHT_FIRMNESS * weights / (default * weights.sum())
        weights *= (explained + WEIGHT_FIRMNESS) / (expected + pull)
        noise = max(noise * (dual**2).sum() / (outputs * np.trace(inverse)), NEGLIGIBLE)
    return weights / weights.sum()
