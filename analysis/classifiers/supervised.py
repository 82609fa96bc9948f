"""The built-in supervised models, as scikit-learn estimators. Six of them are the paper's."""

from itertools import combinations
from typing import Self

import numpy as np
from scipy.spatial import KDTree
from scipy.special import expit, softmax
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.neighbors import NearestNeighbors
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier

from tremorlens.analysis.classifiers.estimators import (
    Estimator,
    Scorer,
    TakesWeightedRows,
    Training,
    fit_estimator,
)
from tremorlens.analysis.classifiers.settings import ClassifierSettings
from tremorlens.analysis.series import Array

Model = str | Estimator
"""The name of a built-in model, or any estimator."""

# The kernel density is binned at a quarter of its bandwidth, and summed out to five bandwidths.
BINS_PER_BANDWIDTH = 4
KERNEL_REACH = 5 * BINS_PER_BANDWIDTH
# With more features, a k-d tree is slower than comparing every pair.
KD_TREE_FEATURES = 8
TIE_BREAK = 1e-9
# A leaf's parent counts as this many samples.
INHERITED = 10
FOREST_TREES, FOREST_LEAF = 100, 2


def fit_supervised(
    model: Model, training: Training, settings: ClassifierSettings, classes: int
) -> Scorer:
    """Scores sum to 1 over ``classes`` columns; a class that training lacked scores 0."""
    estimator = built_in(settings)[model] if isinstance(model, str) else model
    return fit_estimator(estimator, training, classes)


def built_in(settings: ClassifierSettings) -> dict[str, Estimator]:
    return {
        "discriminant": Discriminant(settings.shrinkage),
        "svm": PairwiseSVM(settings.cost),
        "boosting": BoostedTrees(settings.splits, settings.rounds, settings.learning_rate),
        "neighbours": Neighbours(settings.neighbours),
        "bayes": KernelBayes(settings.bandwidth),
        "tree": Tree(max_leaf_nodes=settings.splits + 1, random_state=0),
        "forest": Forest(FOREST_TREES, min_samples_leaf=FOREST_LEAF, random_state=0),
    }


class _Classifier(ClassifierMixin, BaseEstimator):
    def predict(self, x: Array) -> Array:
        return self.predict_proba(x).argmax(axis=1)


class Tree(TakesWeightedRows, DecisionTreeClassifier):
    """One decision tree. A class that a leaf lacks gets a little of the parent's share.

    Otherwise a small leaf among paroxysms would rank below the large leaf of quiet time.
    """

    def predict_proba(self, x: Array, check_input: bool = True) -> Array:
        tree = self.tree_
        shares = tree.value[:, 0].copy()
        for parent, children in enumerate(
            zip(tree.children_left, tree.children_right, strict=True)
        ):
            for child in children if children[0] > 0 else ():  # a parent comes before its children
                size = tree.weighted_n_node_samples[child]
                inherited = shares[parent] * min(
                    INHERITED / (size + INHERITED), shares[child].max() / 2
                )
                shares[child] = np.where(shares[child] > 0, shares[child], inherited)
        shares /= shares.sum(axis=1, keepdims=True)
        return shares.take(self.apply(x, check_input), axis=0)


class Forest(TakesWeightedRows, ExtraTreesClassifier):
    """Extremely randomised trees."""


class Discriminant(_Classifier):
    def __init__(self, shrinkage: float) -> None:
        self.shrinkage = shrinkage

    def fit(self, x: Array, y: Array) -> Self:
        sizes = np.bincount(y)
        self.model_ = LinearDiscriminantAnalysis("lsqr", self.shrinkage, priors=sizes / sizes.sum())
        # A class of one sample goes in twice, since scikit-learn wants two for a covariance.
        copies = np.where(sizes == 1, 2, 1)[y]
        self.model_.fit(x.repeat(copies, axis=0), y.repeat(copies))
        return self

    def predict_proba(self, x: Array) -> Array:
        return self.model_.predict_proba(x)


class PairwiseSVM(TakesWeightedRows, _Classifier):
    """One linear SVM per pair of classes. A class scores by its smallest margin over another."""

    def __init__(self, cost: float) -> None:
        self.cost = cost

    def fit(self, x: Array, y: Array, sample_weight: Array | None = None) -> Self:
        weight = np.ones(len(x)) if sample_weight is None else sample_weight
        self.count_, self.centre_ = y.max() + 1, np.average(x, axis=0, weights=weight)
        self.pairs_ = {}
        for first, second in combinations(range(self.count_), 2):
            both = (y == first) | (y == second)
            self.pairs_[first, second] = LinearSVC(C=self.cost, dual=False).fit(
                x[both] - self.centre_, y[both] == second, weight[both]
            )
        return self

    def predict_proba(self, x: Array) -> Array:
        smallest, centred = np.full((self.count_, len(x)), np.inf), x - self.centre_
        for (first, second), svm in self.pairs_.items():
            margin = centred @ svm.coef_[0] + svm.intercept_[0]
            smallest[first] = np.minimum(smallest[first], -margin)
            smallest[second] = np.minimum(smallest[second], margin)
        support = expit(2 * smallest) + np.finfo(float).tiny
        return (support / support.sum(axis=0)).T


class BoostedTrees(TakesWeightedRows, _Classifier):
    """AdaBoost (SAMME). A class scores its share of the trees' weighted vote.

    scikit-learn's loop spends half of its time checking the same input again in each round, and
    fails where the first tree is no better than chance.
    """

    def __init__(self, splits: int, rounds: int, learning_rate: float) -> None:
        self.splits, self.rounds, self.learning_rate = splits, rounds, learning_rate

    def fit(self, x: Array, y: Array, sample_weight: Array | None = None) -> Self:
        x, count, random = (
            np.ascontiguousarray(x, np.float32),
            y.max() + 1,
            np.random.RandomState(0),
        )
        weight = np.ones(len(x)) if sample_weight is None else sample_weight
        self.trees_: list[tuple[DecisionTreeClassifier, Array]] = []
        for _ in range(self.rounds):
            weight = (weight / weight.sum()).clip(np.finfo(float).eps)
            tree = DecisionTreeClassifier(
                max_leaf_nodes=self.splits + 1, random_state=random.randint(2**31 - 1)
            ).fit(x, y, weight, check_input=False)
            called = tree.tree_.value[:, 0].argmax(axis=1)
            is_wrong = called[tree.tree_.apply(x)] != y
            error = weight[is_wrong].sum()
            if not 0 < error < 1 - 1 / count:
                if error == 0 or not self.trees_:
                    self.trees_.append((tree, np.eye(count)[called]))
                break
            say = self.learning_rate * np.log((1 - error) / error * (count - 1))
            # Among samples with no vote for a class, its share of their leaves sets the order.
            ballots = np.maximum(np.eye(count)[called], TIE_BREAK * tree.tree_.value[:, 0])
            self.trees_.append((tree, say * ballots))
            weight = weight * np.exp(say * is_wrong)
        return self

    def predict_proba(self, x: Array) -> Array:
        x = np.ascontiguousarray(x, np.float32)
        votes = np.zeros((len(x), self.trees_[0][0].n_classes_))
        for tree, ballots in self.trees_:
            votes += ballots.take(tree.tree_.apply(x), axis=0)
        return votes / votes.sum(axis=1, keepdims=True)


class Neighbours(_Classifier):
    """A class with no vote scores almost 0, and least where the neighbours are closest."""

    def __init__(self, count: int) -> None:
        self.count = count

    def fit(self, x: Array, y: Array) -> Self:
        self.y_ = y
        if x.shape[1] <= KD_TREE_FEATURES:
            self.search_ = KDTree(x, balanced_tree=False, compact_nodes=False).query
        else:
            self.search_ = NearestNeighbors(algorithm="brute").fit(x).kneighbors
        return self

    def predict_proba(self, x: Array) -> Array:
        count = min(self.count, len(self.y_))
        distances, rows = (found.reshape(len(x), count) for found in self.search_(x, count))
        near, reach = self.y_[rows], distances[:, -1:]
        votes = np.column_stack([(near == c).mean(axis=1) for c in range(self.y_.max() + 1)])
        return np.maximum(votes, TIE_BREAK * reach / (1 + reach))


class KernelBayes(_Classifier):
    """Naive Bayes with a kernel density for each class and feature."""

    def __init__(self, bandwidth: float) -> None:
        self.bandwidth = bandwidth

    def fit(self, x: Array, y: Array) -> Self:
        self.sizes_, spreads = np.bincount(y), [column.std() or 1.0 for column in x.T]
        self.densities_ = [
            [
                log_density(column, self.bandwidth * normal_bandwidth(column, spread))
                for column, spread in zip(x[y == code].T, spreads, strict=True)
            ]
            for code in range(len(self.sizes_))
        ]
        return self

    def predict_proba(self, x: Array) -> Array:
        evidence = [
            np.log(size) + sum(density(x[:, i]) for i, density in enumerate(per_feature))
            for size, per_feature in zip(self.sizes_, self.densities_, strict=True)
        ]
        return softmax(evidence, axis=0).T


def normal_bandwidth(values: Array, fallback_spread: float) -> float:
    """The bandwidth that suits a normal density, from the median absolute deviation."""
    spread = np.median(np.abs(values - np.median(values))) / 0.6745
    return float((spread or values.std() or fallback_spread) * (4 / (3 * len(values))) ** 0.2)


def log_density(values: Array, bandwidth: float) -> Scorer:
    """A Gaussian kernel density, binned only where there are samples, so outliers cost nothing."""
    width = bandwidth / BINS_PER_BANDWIDTH
    bins, counts = np.unique(np.rint(values / width), return_counts=True)
    offsets = np.arange(-KERNEL_REACH, KERNEL_REACH + 1)
    nodes, node = np.unique(bins[:, None] + offsets, return_inverse=True)
    kernel = np.exp(-0.5 * (offsets / BINS_PER_BANDWIDTH) ** 2)
    heights = np.log(np.bincount(node.ravel(), np.outer(counts, kernel).ravel()))
    scale = np.log(len(values) * bandwidth * np.sqrt(2 * np.pi))

    def evaluate(x: Array) -> Array:
        at = x / width
        after = np.searchsorted(bins, at).clip(max=len(bins) - 1)
        nearest = np.minimum(np.abs(bins[after] - at), np.abs(bins[after - 1] - at))
        # Beyond the kernel's reach the nearest sample decides, as it does in the exact sum.
        tail = -0.5 * (nearest / BINS_PER_BANDWIDTH) ** 2
        return np.where(nearest < KERNEL_REACH, np.interp(at, nodes, heights), tail) - scale

    return evaluate
