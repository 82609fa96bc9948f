"""The history model: extremely randomised trees on ``history_features``."""

import numpy as np
from sklearn.ensemble import ExtraTreesClassifier

from tremorlens.analysis.classifiers.folds import commonest
from tremorlens.analysis.classifiers.history_features import LEVEL, LOUDNESS, Scales
from tremorlens.analysis.classifiers.problem import Scores
from tremorlens.analysis.classifiers.series_problem import SeriesProblem
from tremorlens.analysis.classifiers.settings import ClassifierSettings
from tremorlens.analysis.parallel import spread
from tremorlens.analysis.series import UNLABELLED, Array
from tremorlens.analysis.series.episodes import cover, runs

TREES, FEATURES_PER_SPLIT = 48, 5
# A leaf holds as many ticks as an episode does, within these limits.
LEAF_LIMITS = (4, 6)
# In episode lengths.
MARGIN = 1.5
# Background in the margin is certain if it is quieter than all but this share of the episodes.
QUIETEST = 0.02
# A larger class trains on its loudest ticks and a weighted random part of the others.
MOST_PER_CLASS = 3000
# Most of a record is plainly one class. Where the first trees agree on that, the others are spared.
FIRST_TREES, CERTAIN = 8, 0.99
BATCH = 16_384


def cross_validate_history(
    features: Array, scales: Scales, problem: SeriesProblem, settings: ClassifierSettings
) -> Scores:
    """Held-out scores. Each sample has those of the latest tick."""
    fold, truth = problem.folds(settings)[:: scales.tick], problem.truth[:: scales.tick]
    tests = [np.flatnonzero(fold == number) for number in np.unique(fold)]
    background = commonest(truth)

    def task(test: Array) -> tuple[Array, Array, Array, Scales, int, Array]:
        known = truth.copy()
        known[test] = UNLABELLED
        rows, weights = training_rows(features, known, background, scales)
        return features[rows], truth[rows], weights, scales, problem.classes, features.T[:, test].T

    table = np.empty((len(truth), problem.classes), np.float32)
    for test, scores in zip(tests, spread(fit_and_score, map(task, tests)), strict=True):
        table[test] = scores
    table = np.repeat(table, scales.tick, axis=0)[: len(problem.truth)]
    table[~problem.recorded] = np.nan
    return Scores(table)


def apply_history(
    known: Array, labels: Array, unseen: Array, scales: Scales, classes: int
) -> Array:
    """Train on one record's features and ``labels``, and score each tick of ``unseen``."""
    labels = labels[:: scales.tick]
    rows, weights = training_rows(known, labels, commonest(labels), scales)
    return fit_and_score(known[rows], labels[rows], weights, scales, classes, unseen)


def training_rows(
    features: Array, labels: Array, background: int, scales: Scales
) -> tuple[Array, Array]:
    """Which ticks to train on, and their weights. ``labels`` has one for each tick."""
    labels = _clear_of_edges(labels, features[:, LEVEL], background, int(MARGIN * scales.episode))
    random, rows, weights = np.random.default_rng(0), [np.empty(0, int)], [np.empty(0)]
    for code in np.flatnonzero(np.bincount(labels - UNLABELLED)[1:]):
        own = np.flatnonzero(labels == code)
        if len(own) > MOST_PER_CLASS:
            half = MOST_PER_CLASS // 2
            quiet, own = np.split(own[np.argpartition(features[own, LOUDNESS], -half)], [-half])
            rows.append(random.choice(quiet, half, replace=False))
            weights.append(np.full(half, len(quiet) / half))
        rows.append(own)
        weights.append(np.ones(len(own)))
    return np.concatenate(rows), np.concatenate(weights)


def _clear_of_edges(labels: Array, level: Array, background: int, reach: int) -> Array:
    """Remove the labels of loud background next to an episode: reported edges are rough."""
    is_episode = (labels != background) & (labels != UNLABELLED)
    if not is_episode.any():
        return labels
    doubtful = cover(runs(is_episode) + np.array([-reach, reach]), len(labels))
    doubtful &= (labels == background) & (level > np.quantile(level[is_episode], QUIETEST))
    if 2 * doubtful.sum() > (labels == background).sum():
        return labels
    return np.where(doubtful, UNLABELLED, labels)


def fit_and_score(
    known: Array, labels: Array, weights: Array, scales: Scales, classes: int, unseen: Array
) -> Array:
    """Train on the rows of ``training_rows``, and score each row of ``unseen``."""
    if not len(known):
        return np.full((len(unseen), classes), 1 / classes)
    model = ExtraTreesClassifier(
        TREES,
        min_samples_leaf=int(np.clip(scales.episode, *LEAF_LIMITS)),
        max_features=FEATURES_PER_SPLIT,
        random_state=0,
    ).fit(np.asfortranarray(known), labels, weights)
    trees = [estimator.tree_ for estimator in model.estimators_]

    def total(some: slice, x: Array) -> Array:
        return sum((tree.predict(x) for tree in trees[some]), np.zeros(1))

    table = np.zeros((len(unseen), classes), np.float32)
    for first in range(0, len(unseen), BATCH):
        x = np.ascontiguousarray(unseen[first : first + BATCH], np.float32)
        scores = total(slice(FIRST_TREES), x) / FIRST_TREES
        unsure = np.flatnonzero(scores.max(axis=1) < CERTAIN)
        others = total(slice(FIRST_TREES, None), x[unsure])
        scores[unsure] = (FIRST_TREES * scores[unsure] + others) / TREES
        table[first : first + BATCH, model.classes_] = scores
    return table
