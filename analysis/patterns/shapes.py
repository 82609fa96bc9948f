"""Cluster windows once, and keep the sums that score and describe any number of clusters."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
import scipy

from tremorlens.analysis.compiling import compiled
from tremorlens.analysis.errors import AnalysisError
from tremorlens.analysis.hierarchy import Tree, build_tree
from tremorlens.analysis.patterns.warping import dtw_matrix
from tremorlens.analysis.series import Array

DISTANCES = {"dtw": "DTW", "euclidean": "Euclidean", "minkowski": "Minkowski"}
COMPARED = range(3, 16)
SIZEABLE = 0.03
MOST_CLUSTERS = 40
FEWEST_WINDOWS = 4
MOST_WINDOWS = 20_000
MOST_CELLS = 3e12


def on_one_grid(series: Sequence[Array]) -> Array:
    """A row for each series, stretched to the longest one's length."""
    size = max(map(len, series))
    if min(map(len, series)) == size:
        return np.array(series)
    grid = np.linspace(0, 1, size)
    return np.array([np.interp(grid, np.linspace(0, 1, len(one)), one) for one in series])


def window_distances(
    series: Sequence[Array],
    distance: str = "dtw",
    band: int | None = None,
    power: float = 3.0,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> Array:
    """Condensed distances per point, so that they are in the variable's unit.

    DTW is divided by the root of the longer window's length: otherwise long episodes would be far
    from everything. For windows of one length that is a constant, which changes no cluster.
    """
    count, lengths = len(series), np.array([len(one) for one in series])
    if count > MOST_WINDOWS or float(lengths.sum()) ** 2 / 2 > MOST_CELLS:
        raise AnalysisError(
            f"{count:,} windows of up to {lengths.max():,} points are too many to compare. Use "
            f"longer windows (the limit is {MOST_WINDOWS:,} of them), or fewer points to a window."
        )
    if distance != "dtw":
        power = 2 if distance == "euclidean" else power
        rows = on_one_grid(series)
        scale = np.abs(rows).max() or 1.0  # high powers of large values would overflow
        distances = scipy.spatial.distance.pdist(rows / scale, "minkowski", p=power)
        distances *= scale / lengths.max() ** (1 / power)
        return distances
    distances, roots, done = dtw_matrix(series, band, progress), np.sqrt(lengths), 0
    for first in range(count - 1):
        distances[done : (done := done + count - first - 1)] /= np.maximum(
            roots[first], roots[first + 1 :]
        )
    return distances


@dataclass(frozen=True)
class ShapeClustering:
    """A tree, and its distances summed by subcluster, the clusters of its finest cut.

    Every coarser cluster is a union of subclusters. Medoids, spreads and silhouettes for any
    number of clusters therefore follow from these sums, and the matrix need not be kept.
    """

    tree: Tree
    subclusters: Array
    sums: Array  # window × subcluster
    squares: Array  # subcluster × subcluster

    @property
    def most_clusters(self) -> int:
        """The largest number of clusters that keeps identical windows together."""
        return min(len(self.squares), int((self.tree.linkage[:, 2] > 0).sum()) + 1)

    def cut(self, k: int, levels: Array) -> Array:
        """Each window's cluster, from 0 for the one whose median level is lowest."""
        if not 1 <= k <= self.most_clusters:
            raise AnalysisError(
                f"Choose 1 to {self.most_clusters} clusters for these windows, not {k}."
            )
        clusters = self.tree.cut(k)
        medians = [np.median(levels[clusters == cluster]) for cluster in range(k)]
        return np.argsort(np.argsort(medians, kind="stable"))[clusters]

    def _membership(self, clusters: Array) -> Array:
        membership = np.zeros((len(self.squares), clusters.max() + 1))
        membership[self.subclusters, clusters] = 1
        return membership

    def medoids(self, clusters: Array) -> Array:
        """For each cluster, the member with the least distance to the others."""
        sums = self.sums @ self._membership(clusters)
        return np.where(clusters[:, None] == np.arange(sums.shape[1]), sums, np.inf).argmin(axis=0)

    def silhouettes(self, clusters: Array) -> Array:
        """Rousseeuw's (b - a) / max(a, b) for each window; 0 for one that is alone."""
        sizes, own = np.bincount(clusters), (np.arange(len(clusters)), clusters)
        sums = self.sums @ self._membership(clusters)
        others = sums / sizes
        others[own] = np.inf
        with np.errstate(invalid="ignore", divide="ignore"):
            inside, nearest = sums[own] / (sizes[clusters] - 1), others.min(axis=1)
            scores = (nearest - inside) / np.maximum(inside, nearest)
        return np.where(sizes[clusters] > 1, np.nan_to_num(scores), 0.0)

    def spread(self, clusters: Array) -> tuple[float, float]:
        """The RMS distance of pairs in one cluster, and of pairs in different clusters."""
        membership, sizes = self._membership(clusters), np.bincount(clusters)
        squares = membership.T @ self.squares @ membership
        within, between = np.trace(squares), 2 * np.triu(squares, 1).sum()
        return (
            float(np.sqrt(within / max(sizes @ (sizes - 1), 1))),
            float(np.sqrt(between / max(len(clusters) ** 2 - sizes @ sizes, 1))),
        )

    def validity(self) -> pd.DataFrame:
        """Spread and silhouette for 3 to 15 clusters, or as many as the windows allow."""
        most = min(self.most_clusters, self.tree.size - 1)
        rows = []
        for k in [k for k in COMPARED if k <= most] or [most]:
            clusters = self.tree.cut(k)
            silhouette = self.silhouettes(clusters).mean()
            rows.append((k, *self.spread(clusters), silhouette, sizeable(clusters).sum()))
        return pd.DataFrame(
            rows, columns=["clusters", "within", "between", "silhouette", "sizeable"]
        )


def sizeable(clusters: Array) -> Array:
    """Whether each cluster is a pattern, and not a few outliers."""
    return np.bincount(clusters) >= max(2, SIZEABLE * len(clusters))


def eligible(validity: pd.DataFrame) -> pd.Series:
    """The numbers that give three sizeable clusters, or as many as any number gives.

    Splitting off two faulty days gives a near-perfect silhouette, and no patterns.
    """
    return validity.sizeable >= min(COMPARED[0], validity.sizeable.max())


def suggest(validity: pd.DataFrame, by_spread: bool = False) -> int:
    """The number with the best silhouette or, as in the paper, the lowest within/between ratio."""
    score = (
        validity.between / validity.within if by_spread else validity.silhouette[eligible(validity)]
    )
    return int(validity.clusters[score.fillna(0).idxmax()])


def cluster(distances: Array, linkage: str = "complete") -> ShapeClustering:
    tree = build_tree(distances, linkage)
    subclusters = tree.cut(min(MOST_CLUSTERS, tree.size))
    return ShapeClustering(
        tree, subclusters, *_sums_by_subcluster(distances, subclusters, subclusters.max() + 1)
    )


@compiled()
def _sums_by_subcluster(distances: Array, subclusters: Array, count: int) -> tuple[Array, Array]:
    sums, squares = np.zeros((len(subclusters), count)), np.zeros((count, count))
    at = 0
    for a in range(len(subclusters)):
        for b in range(a + 1, len(subclusters)):
            sums[a, subclusters[b]] += distances[at]
            sums[b, subclusters[a]] += distances[at]
            squares[subclusters[a], subclusters[b]] += distances[at] ** 2
            at += 1
    return sums, squares + squares.T
