"""Kernel ridge regression that predicts each event's class from the other events, in closed form.

Targets are (classes, events) arrays. With H the hat matrix and r = targets - H targets, leaving
out event i predicts targets[i] - r[i] / (1 - H[i, i]); no model is ever refitted.
"""

import numpy as np
from scipy.linalg import cho_solve, solve_triangular

from tremorlens.analysis.compiling import compiled
from tremorlens.analysis.ranking.axes import NEGLIGIBLE, Floats, Places

# The variance of a label's noise, where the kernel's is 1.
RIDGE = 0.5


class Smoother:
    """Ridge regression on the events ``fitted``, which count by their ``weights``."""

    def __init__(self, coordinates: Floats, fitted: Places, weights: Floats | None = None) -> None:
        self.fitted = fitted
        self._own = slice(None) if len(fitted) == len(coordinates) else fitted  # spares copies
        own, self._roots = coordinates[self._own], np.ones(len(fitted), np.float32)
        if weights is not None and (weights != 1).any():
            self._roots = np.sqrt(weights)
            own = own * self._roots[:, None]
        gram = (own.T @ own).astype(float)
        # The second term outweighs the rounding of a single-precision product.
        gram[np.diag_indices_from(gram)] += RIDGE + NEGLIGIBLE**2 * gram.diagonal()
        root = np.linalg.cholesky(gram).astype(np.float32)
        # With equal weights, H = whitened whitenedᵀ.
        self.whitened = solve_triangular(root, own.T, lower=True, check_finite=False).T
        self._coordinates, self._root = coordinates, root
        self.leverage = np.einsum("ij,ij->i", self.whitened, self.whitened).clip(max=1 - NEGLIGIBLE)

    def weights(self, targets: Floats) -> Floats:
        """(coordinates, classes): the fit to all of ``fitted``."""
        projected = (targets[:, self._own] * self._roots).astype(np.float32) @ self.whitened
        return solve_triangular(self._root, projected.T, trans=1, lower=True, check_finite=False)

    def influence(self, coordinates: Floats) -> Floats:
        """For events with these coordinates, how the weights move per unit of weighted target."""
        return cho_solve((self._root, True), coordinates.T, check_finite=False).T

    def predict(self, targets: Floats) -> tuple[Floats, Floats]:
        """Predictions for all events, each made without its own target; and the residuals r."""
        own, weights = targets[:, self._own], self.weights(targets)
        predicted = np.ascontiguousarray((self._coordinates @ weights).T)
        residuals = np.zeros_like(predicted)
        residuals[:, self._own] = own - predicted[:, self._own]
        predicted[:, self._own] = own - residuals[:, self._own] / (1 - self.leverage)
        return predicted, residuals

    def variances(self, coordinates: Floats) -> Floats:
        """Of the predictions for events that were not fitted, in units of the labels' noise."""
        whitened = solve_triangular(self._root, coordinates.T, lower=True, check_finite=False)
        return np.einsum("ij,ij->j", whitened, whitened)

    def shares(self, events: Places, others: Places) -> Floats:
        """The weight of each of a row of ``others`` in the prediction for that row's event.

        It is 0 unless both were fitted.
        """
        place = np.full(len(self._coordinates), -1)
        place[self.fitted] = np.arange(len(self.fitted))
        own, theirs = place[events], place[others]
        hat = _products(np.ascontiguousarray(self.whitened), own, theirs) * self._roots[theirs]
        return hat / (self._roots * (1 - self.leverage))[own, None]


@compiled(fastmath={"reassoc", "contract"})
def _products(rows: Floats, own: Places, others: Places) -> Floats:
    products = np.zeros(others.shape, np.float32)
    for line in range(len(own)):
        for rank in range(others.shape[1]):
            first, second, total = own[line], others[line, rank], np.float32(0)
            if first >= 0 and second >= 0:
                for k in range(rows.shape[1]):
                    total += rows[first, k] * rows[second, k]
            products[line, rank] = total
    return products
