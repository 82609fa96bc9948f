"""Scaling and principal components, fitted on training samples and applied to any."""

from dataclasses import dataclass, replace

import numpy as np

from tremorlens.analysis.errors import AnalysisError
from tremorlens.analysis.series import Array
from tremorlens.analysis.series.log_scale import to_log

COMPONENTS = 3


@dataclass(frozen=True)
class Projection:
    """Features are ``to_log(samples, knees) @ matrix + offset``.

    ``explained`` holds shares of variance.
    """

    matrix: Array
    offset: Array
    explained: Array
    knees: Array | None = None

    def __call__(self, samples: Array) -> Array:
        return to_log(samples, self.knees) @ self.matrix + self.offset


def _spread(samples: Array) -> Array:
    spread = np.array([column.std(dtype=np.float64) for column in samples.T])
    return np.where(spread > 0, spread, 1.0)


def scaling(samples: Array) -> Projection:
    """Unit variance. The origin stays, so that the cosine distance compares station ratios."""
    return Projection(np.diag(1 / _spread(samples)), np.zeros(samples.shape[1]), np.empty(0))


def principal_components(samples: Array) -> Projection:
    """The first three components of the standardised stations, each rising with amplitude."""
    from sklearn.decomposition import PCA  # slow to load, so only when fitting

    if (samples == samples[0]).all():
        raise AnalysisError("Every channel is constant, so there are no principal components.")
    spread = _spread(samples)
    pca = PCA(svd_solver="covariance_eigh").fit(samples / spread)
    axes = pca.components_[:COMPONENTS]
    axes = axes * np.where(axes.sum(axis=1, keepdims=True) < 0, -1, 1)
    return Projection((axes / spread).T, -axes @ pca.mean_, pca.explained_variance_ratio_)


def fit_projection(features: str, samples: Array, knees: Array | None = None) -> Projection:
    """With ``knees``, on log amplitudes."""
    fit = principal_components if features == "pca" else scaling
    return replace(fit(to_log(samples, knees)), knees=knees)
