"""The paper's dissimilarity: the area between two spectra."""

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.distance import cdist

from ..parallel import blocks, in_threads


def l1_matrix(points: NDArray[np.floating], step: float = 1.0) -> NDArray[np.float32]:
    """D[i, j] = Σ |points[i] - points[j]| × step.

    For spectra of unit area and their grid's step, 0 means identical and 2 means no overlap.
    """
    points = np.asarray(points, np.float64)
    matrix = np.empty((len(points), len(points)), np.float32)

    def fill(block: tuple[int, int]) -> None:
        start, stop = block
        strip = cdist(points[start:stop], points[start:], "cityblock") * step
        matrix[start:stop, start:] = strip
        matrix[start:, start:stop] = strip.T

    in_threads(fill, blocks(len(points), at_least=128))
    return matrix
