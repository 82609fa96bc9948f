"""Agglomerative clustering of a dissimilarity matrix, kept as a tree so that changing k is free."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import scipy
from numpy.typing import NDArray

from tremorlens.analysis.errors import AnalysisError
from tremorlens.analysis.linkage import METHODS, linkage_in_place


@dataclass(frozen=True)
class Dendrogram:
    """One ∩-shaped line per merge, highest first. Leaf ``order[i]`` stands at ``x = i``."""

    nodes: NDArray[np.intp]
    x: NDArray[np.float64]  # (merges, 4)
    height: NDArray[np.float64]  # (merges, 4)


@dataclass(frozen=True)
class Tree:
    """A SciPy linkage matrix. Nodes below ``size`` are items; merge ``i`` is node ``size + i``."""

    linkage: NDArray[np.float64]

    @property
    def size(self) -> int:
        return len(self.linkage) + 1

    @cached_property
    def order(self) -> NDArray[np.intp]:
        """The items from left to right."""
        if self.size == 1:
            return np.zeros(1, np.intp)
        return scipy.cluster.hierarchy.leaves_list(self.linkage).astype(np.intp)

    @cached_property
    def _layout(self) -> tuple[list[int], list[int], list[float]]:
        """Per node: where its items start in ``order``, how many they are, and its x."""
        starts = np.argsort(self.order).tolist()
        counts, x = [1] * self.size, [float(start) for start in starts]
        for left, right in self.linkage[:, :2].astype(int).tolist():
            starts.append(starts[left])
            counts.append(counts[left] + counts[right])
            x.append((x[left] + x[right]) / 2)
        return starts, counts, x

    def members(self, node: int) -> NDArray[np.intp]:
        """The items under a node, from left to right."""
        starts, counts, _ = self._layout
        if not 0 <= node < len(starts):
            raise AnalysisError(f"The tree has no branch {node}.")
        return self.order[starts[node] : starts[node] + counts[node]]

    def cut(self, k: int) -> NDArray[np.intp]:
        """Each item's cluster, numbered from the left: exactly ``k``, even where heights tie."""
        if not 1 <= k <= self.size:
            raise AnalysisError(f"{self.size} items cannot be split into {k} clusters.")
        starts = self._layout[0]
        opens_cluster = np.zeros(self.size, np.intp)
        opens_cluster[[starts[int(right)] for right in self.linkage[self.size - k :, 1]]] = 1
        clusters = np.empty(self.size, np.intp)
        clusters[self.order] = np.cumsum(opens_cluster)
        return clusters

    def dendrogram(self, top: int = 60) -> Dendrogram:
        """Line coordinates of the ``top`` highest merges."""
        merges = np.arange(len(self.linkage))[::-1][:top]
        left, right = self.linkage[merges, :2].astype(np.intp).T
        nodes = merges + self.size
        x, height = np.array(self._layout[2]), np.r_[np.zeros(self.size), self.linkage[:, 2]]
        return Dendrogram(
            nodes, x[np.c_[left, left, right, right]], height[np.c_[left, nodes, nodes, right]]
        )


def condense(pieces: Iterable[NDArray[np.floating]], out: NDArray[np.float64]) -> None:
    """Lay the pieces of a condensed matrix end to end in ``out``."""
    filled = 0
    for piece in pieces:
        if not np.isfinite(piece).all():
            raise AnalysisError("Clustering needs a finite dissimilarity for every pair.")
        out[filled : (filled := filled + len(piece))] = piece


def tree_in_place(condensed: NDArray[np.float64], method: str) -> Tree:
    """Every method but ``single`` overwrites the matrix."""
    if method not in METHODS:
        raise AnalysisError(f"Unknown linkage {method!r}. Choose from {', '.join(METHODS)}.")
    if not len(condensed):
        return Tree(np.empty((0, 4)))
    return Tree(linkage_in_place(condensed, method))


def build_tree(dissimilarities: NDArray[np.floating], method: str = "average") -> Tree:
    """Cluster a square or condensed matrix.

    >>> build_tree(np.array([[0, 1, 5], [1, 0, 4], [5, 4, 0.0]])).cut(2)
    array([1, 1, 0])
    """
    if dissimilarities.shape == (0, 0):
        raise AnalysisError("There is nothing to cluster.")
    square = dissimilarities.ndim == 2
    rows = [row[i + 1 :] for i, row in enumerate(dissimilarities)] if square else [dissimilarities]
    condense(rows, condensed := np.empty(sum(map(len, rows))))
    return tree_in_place(condensed, method)
