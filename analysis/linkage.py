"""Linkage by the nearest-neighbour chain, inside the matrix that it is given.

SciPy gives the same trees, but works on a copy, which doubles the memory of a large catalogue.
"""

import numpy as np
import scipy
from numpy.typing import NDArray

from tremorlens.analysis.compiling import compiled

METHODS = ("single", "average", "complete", "weighted", "ward")
AVERAGE, COMPLETE, WEIGHTED = map(METHODS.index, ("average", "complete", "weighted"))


@compiled(inline="always")
def _place(one: int, other: int, count: int) -> int:
    low, high = min(one, other), max(one, other)
    return count * low - low * (low + 1) // 2 + high - low - 1


@compiled(inline="always")
def _to_union(
    method: int, to_x: float, to_y: float, between: float, x: float, y: float, own: float
) -> float:
    """Lance and Williams' update, for a cluster of size ``own`` and two of sizes x and y."""
    if method == COMPLETE:
        return max(to_x, to_y)
    if method == AVERAGE:
        return (x * to_x + y * to_y) / (x + y)
    if method == WEIGHTED:
        return (to_x + to_y) / 2
    # Ward's method.
    squares = (own + x) * to_x**2 + (own + y) * to_y**2 - own * between**2
    return np.sqrt(squares / (own + x + y))


@compiled()
def _merges(condensed: NDArray[np.float64], count: int, method: int) -> NDArray[np.float64]:
    """For each merge, in no order: an item of each cluster, and the height."""
    merges = np.zeros((count - 1, 4))
    sizes, active = np.ones(count), np.arange(count)
    chain, length = np.empty(count, np.intp), 0
    for step in range(count - 1):
        left = count - step
        if length == 0:
            chain[0], length = active[0], 1
        while True:
            x = chain[length - 1]
            # The chain's last link wins a tie, or the chain could go round for ever.
            y = chain[length - 2] if length > 1 else active[1 if active[0] == x else 0]
            height = condensed[_place(x, y, count)]
            for at in range(left):
                other = active[at]
                if other != x and condensed[_place(x, other, count)] < height:
                    y, height = other, condensed[_place(x, other, count)]
            if length > 1 and y == chain[length - 2]:
                break
            chain[length], length = y, length + 1
        length -= 2
        x, y = min(x, y), max(x, y)
        kept = 0
        for at in range(left):
            other = active[at]
            if other == x:
                continue
            active[kept], kept = other, kept + 1
            if other != y:
                to_x, place = condensed[_place(x, other, count)], _place(y, other, count)
                condensed[place] = _to_union(
                    method, to_x, condensed[place], height, sizes[x], sizes[y], sizes[other]
                )
        sizes[y] += sizes[x]
        merges[step, 0], merges[step, 1], merges[step, 2] = x, y, height
    return merges


def linkage_in_place(condensed: NDArray[np.float64], method: str) -> NDArray[np.float64]:
    """Return SciPy's linkage matrix. Every method but ``single`` overwrites the matrix."""
    if method == "single":  # SciPy needs no copy for this one
        return scipy.cluster.hierarchy.linkage(condensed, method)
    count = round((1 + np.sqrt(1 + 8 * len(condensed))) / 2)
    merges = _merges(condensed, count, METHODS.index(method))
    merges = merges[np.argsort(merges[:, 2], kind="stable")]
    clusters, node_of = scipy.cluster.hierarchy.DisjointSet(range(count)), list(range(count))
    for step, (x, y) in enumerate(merges[:, :2].astype(int).tolist()):
        merges[step, :2] = sorted((node_of[clusters[x]], node_of[clusters[y]]))
        clusters.merge(x, y)
        node_of[clusters[x]] = count + step
        merges[step, 3] = clusters.subset_size(x)
    return merges
