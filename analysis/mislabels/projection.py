"""Coordinates whose distances resemble a dissimilarity matrix."""

import numpy as np
from numpy.typing import NDArray

from tremorlens.analysis.sampling import spread_evenly

PIVOTS = 300


def map_2d(dissimilarities: NDArray[np.floating]) -> NDArray[np.float64]:
    """An (n, 2) map, in the units of the matrix."""
    return scaled_coordinates(dissimilarities, 2, np.arange(len(dissimilarities)))


def scaled_coordinates(
    dissimilarities: NDArray[np.floating], count: int, rows: NDArray[np.intp]
) -> NDArray[np.float64]:
    """``count`` coordinates for each of ``rows``, by classical scaling.

    Past ``PIVOTS`` items the axes come from that many, and the others are placed by their
    dissimilarities to them (landmark scaling), so the cost grows in step with n.
    """
    pivots = spread_evenly(len(rows), PIVOTS)
    squared = np.asarray(dissimilarities[np.ix_(rows, rows[pivots])], np.float64) ** 2
    inner = squared[pivots].mean(axis=0) - squared
    inner = (inner - inner.mean(axis=1, keepdims=True)) / 2
    values, vectors = np.linalg.eigh(inner[pivots])
    points = np.zeros((len(rows), count))
    largest = zip(values[::-1][:count], vectors.T[::-1], strict=False)
    for axis, (value, vector) in enumerate(largest):
        if value > 1e-9 * values[-1] > 0:
            points[:, axis] = inner @ vector * np.sign(vector[abs(vector).argmax()]) / value**0.5
    return points
