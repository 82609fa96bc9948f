"""k-means, fuzzy c-means and Gaussian mixtures, with clusters numbered from quiet to loud."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.spatial.distance import cdist
from scipy.special import softmax
from skfuzzy.cluster import cmeans
from sklearn.cluster import KMeans, kmeans_plusplus
from sklearn.metrics import silhouette_score

from tremorlens.analysis.classifiers.merging import Rows, merge
from tremorlens.analysis.classifiers.settings import DISTANCES, ClassifierSettings
from tremorlens.analysis.errors import AnalysisError
from tremorlens.analysis.series import Array

STARTS = 10
MOST_STEPS = 300
# Fuzzy c-means starts on the full table from good centres, so a few passes are enough.
FULL_PASSES = 2
# With more samples than this, the merged rows alone give the centres.
MOST_FOR_FULL_PASSES = 250_000
SILHOUETTE_SAMPLES = 3000


@dataclass(frozen=True)
class Clusters:
    """``membership`` gives each sample a share per cluster. Optional fields are for mixtures."""

    centres: Array
    membership: Callable[[Array], Array]
    mixing: Array | None = None
    covariances: Array | None = None


class ClusterInput:
    """Samples to cluster, and the amplitude by which their clusters are put in order."""

    def __init__(self, x: Array, amplitude: Array, count: int) -> None:
        self.x, self.amplitude, self.count = x, amplitude, count

    @cached_property
    def rows(self) -> Rows:
        rows = merge(self.x, np.zeros(len(self.x), int))
        if len(np.unique(rows.x, axis=0)) < self.count:
            raise AnalysisError(f"There are too few different samples for {self.count} clusters.")
        return rows

    @cached_property
    def centres(self) -> Array:
        """Euclidean k-means: the best of several starts on merged rows, finished on all."""
        rough = KMeans(self.count, n_init=STARTS, random_state=0, tol=1e-7)
        rough.fit(self.rows.x, sample_weight=self.rows.weight)
        if len(self.x) > MOST_FOR_FULL_PASSES:
            return rough.cluster_centers_
        return KMeans(self.count, init=rough.cluster_centers_).fit(self.x).cluster_centers_


def fit_clusters(
    model: str, inputs: ClusterInput, settings: ClassifierSettings
) -> tuple[Clusters, Array]:
    """The clusters, and the median amplitude of each, in rising order."""
    found = {"kmeans": _kmeans, "fcm": _fuzzy, "gmm": _mixture}[model](inputs, settings)
    probe = slice(None, None, max(1, len(inputs.x) // 50_000))
    member, amplitude = found.membership(inputs.x[probe]).argmax(axis=1), inputs.amplitude[probe]
    medians = np.array(
        [
            np.median(amplitude[member == cluster])
            if (member == cluster).any()
            else inputs.amplitude[cdist(inputs.x, [centre]).argmin()]
            for cluster, centre in enumerate(found.centres)
        ]
    )
    order = np.argsort(medians, kind="stable")
    ordered = Clusters(found.centres[order], lambda x: found.membership(x)[:, order])
    if found.mixing is not None and found.covariances is not None:
        ordered = replace(ordered, mixing=found.mixing[order], covariances=found.covariances[order])
    return ordered, medians[order]


def _shares(distances: Array, power: float) -> Array:
    """Memberships that fall as distance ** -power, as in fuzzy c-means. A row is a cluster."""
    distances = np.fmax(np.nan_to_num(distances, nan=1.0), np.finfo(float).eps)
    closeness = (distances.min(axis=0) / distances) ** power
    return closeness / closeness.sum(axis=0)


def _kmeans(inputs: ClusterInput, settings: ClassifierSettings) -> Clusters:
    distance, features = settings.distance, inputs.x.shape[1]
    if features < DISTANCES[distance]:
        raise AnalysisError(
            f"The {distance} distance needs {DISTANCES[distance]} features or more, not {features}."
        )
    if distance == "euclidean":
        centres = inputs.centres
    else:
        starts = (_lloyd(inputs.rows, inputs.count, distance, seed) for seed in range(STARTS))
        centres = min(starts, key=lambda start: start[1])[0]
    # k-means has no memberships of its own; these rank samples for the curves and shade the map.
    return Clusters(centres, lambda x: _shares(cdist(centres, x, distance), 2).T)


def _lloyd(rows: Rows, count: int, distance: str, seed: int) -> tuple[Array, float]:
    """k-means under another distance: its centres and its total distance."""
    x = rows.x - rows.x.mean(axis=1, keepdims=True) if distance == "correlation" else rows.x
    if distance != "cityblock":
        x = x / np.fmax(np.linalg.norm(x, axis=1, keepdims=True), np.finfo(float).tiny)
    centres = kmeans_plusplus(x, count, sample_weight=rows.weight, random_state=seed)[0]
    member = np.full(len(x), -1)
    for _ in range(MOST_STEPS):
        distances = np.nan_to_num(cdist(centres, x, distance), nan=1.0)
        member, before = distances.argmin(axis=0), member
        if (member == before).all():
            break
        for cluster in np.unique(member):
            own, weight = x[member == cluster], rows.weight[member == cluster]
            centres[cluster] = (
                np.quantile(own, 0.5, axis=0, weights=weight, method="inverted_cdf")
                if distance == "cityblock"
                else np.average(own, axis=0, weights=weight)
            )
    return centres, float(distances.min(axis=0) @ rows.weight)


def _fuzzy(inputs: ClusterInput, settings: ClassifierSettings) -> Clusters:
    """Start on the merged rows, since scikit-fuzzy takes no weights, and finish on all."""
    rows, centres, power = inputs.rows, inputs.centres, 2 / (settings.fuzziness - 1)
    for _ in range(MOST_STEPS):
        pull = _shares(cdist(centres, rows.x), power) ** settings.fuzziness * rows.weight
        centres, before = pull @ rows.x / pull.sum(axis=1, keepdims=True), centres
        if np.abs(centres - before).max() < 1e-5:
            break
    if len(inputs.x) <= MOST_FOR_FULL_PASSES:
        start, m = _shares(cdist(centres, inputs.x), power), settings.fuzziness
        centres = cmeans(inputs.x.T, inputs.count, m, 1e-3, FULL_PASSES, init=start)[0]
    return Clusters(centres, lambda x: _shares(cdist(centres, x), power).T)


def _mixture(inputs: ClusterInput, settings: ClassifierSettings) -> Clusters:
    """Expectation-maximisation from k-means, with scikit-learn's ridge and stopping rule.

    scikit-learn has neither weighted rows nor the paper's shared diagonal covariance.
    """
    x, weight = inputs.rows.x, inputs.rows.weight / inputs.rows.weight.sum()
    identity = np.eye(x.shape[1])
    shares = np.eye(inputs.count)[:, cdist(inputs.centres, x).argmin(axis=0)]

    def maximise(shares: Array) -> tuple[Array, Array, Array]:
        mass = shares * weight + np.finfo(float).tiny
        mixing = mass.sum(axis=1)
        means = mass @ x / mixing[:, None]
        scatter = np.array([(x - m).T * w @ (x - m) for m, w in zip(means, mass, strict=True)])
        if settings.covariance.startswith("shared"):
            covariances = np.repeat(scatter.sum(axis=0, keepdims=True), inputs.count, axis=0)
        else:
            covariances = scatter / mixing[:, None, None]
        if settings.covariance.endswith("diagonal"):
            covariances = covariances * identity
        return mixing, means, covariances + 1e-6 * identity

    mixing, means, covariances = maximise(shares)
    likelihood = -np.inf
    for _ in range(MOST_STEPS):
        joint = _log_joint(x, mixing, means, covariances)
        total = np.logaddexp.reduce(joint, axis=0)
        mixing, means, covariances = maximise(np.exp(joint - total))
        likelihood, previous = float(total @ weight), likelihood
        if abs(likelihood - previous) < 1e-3:
            break

    def membership(samples: Array) -> Array:
        return softmax(_log_joint(samples, mixing, means, covariances), axis=0).T

    return Clusters(means, membership, mixing, covariances)


def _log_joint(x: Array, mixing: Array, means: Array, covariances: Array) -> Array:
    joint = np.empty((len(means), len(x)))
    for cluster, root in enumerate(np.linalg.cholesky(covariances)):
        whitened = np.linalg.inv(root) @ (x - means[cluster]).T
        joint[cluster] = np.log(mixing[cluster] / np.diag(root).prod()) - (whitened**2).sum(0) / 2
    return joint


def silhouettes(x: Array, counts: range) -> list[float]:
    """The mean silhouette of k-means for each number of clusters, on a fixed sample."""
    rows = merge(x, np.zeros(len(x), int))
    sample = x[np.random.default_rng(0).permutation(len(x))[:SILHOUETTE_SAMPLES]]
    distances, distinct = cdist(sample, sample), len(np.unique(rows.x, axis=0))

    def silhouette(count: int) -> float:
        if count >= distinct:
            return np.nan
        model = KMeans(count, n_init=3, random_state=0).fit(rows.x, sample_weight=rows.weight)
        member = model.predict(sample)
        if len(set(member)) < 2:
            return np.nan
        return float(silhouette_score(distances, member, metric="precomputed"))

    return [silhouette(count) for count in counts]
