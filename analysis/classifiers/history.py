"""A model that reads the recent past: rolling levels, trend, roughness, level against background.

Every feature of a sample is computed from that sample and earlier ones, so the same model could
run live. It reads measured values only, since filled values can depend on later samples.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from sklearn.ensemble import ExtraTreesClassifier

from tremorlens.analysis.classifiers.folds import commonest
from tremorlens.analysis.classifiers.problem import Scores
from tremorlens.analysis.classifiers.series_problem import SeriesProblem
from tremorlens.analysis.classifiers.settings import ClassifierSettings
from tremorlens.analysis.parallel import in_threads, spread
from tremorlens.analysis.series import UNLABELLED, Array, samples_in
from tremorlens.analysis.series.episodes import cover, runs
from tremorlens.analysis.series.network import WINDOW_S, trailing_quartiles

# Windows count ticks: ten minutes, or one sample where sampling is slower than that.
TICK_S = 600
HOUR, DAY = 6, 144
EDGE_TICKS = 3 * HOUR
TREES = 100
SMALLEST_LEAF = 10
# A larger class trains on its loudest samples and a weighted random part of the others.
MOST_PER_CLASS = 5000
FAINTEST = 0.01
# The column of the features that holds the last hour's mean amplitude across the network.
HOURLY_LOUDNESS = 6


def _level(station: Array, step_s: float) -> Array:
    """The log of a station's ratio to its trailing median; for signed data, a score like it."""
    stride = 3 * HOUR * samples_in(TICK_S, step_s)
    quartiles = trailing_quartiles(station, samples_in(WINDOW_S, step_s), stride, at_least=1)
    low, median, high = np.repeat(quartiles, stride, axis=0)[: len(station)].T
    with np.errstate(divide="ignore", invalid="ignore"):
        signed = np.arcsinh((station - median) / np.where(high > low, high - low, 1))
        return np.where(low > 0, np.log(np.maximum(station / median, FAINTEST)), signed)


def _describe(signal: pd.Series, tick: int) -> list[pd.Series]:
    def recent(series: pd.Series, ticks: int) -> "pd.api.typing.Rolling":
        return series.rolling(ticks * tick, min_periods=1)

    now, amplitude = recent(signal, 1).mean(), np.exp(signal.clip(upper=10))
    levels = [recent(signal, ticks).mean() for ticks in (3, HOUR, 3 * HOUR, 12 * HOUR)]
    loudness = [np.log(recent(amplitude, ticks).mean()) for ticks in (3, HOUR, 3 * HOUR)]
    jolts = now.diff(tick).diff(tick).abs()
    earlier_power = (amplitude**2).shift(6 * HOUR * tick)
    features = [now, *levels, *loudness, levels[0] - levels[2]]
    features += [recent(signal, HOUR).max(), recent(signal, HOUR).min()]
    features += [recent(jolts, ticks).mean() for ticks in (HOUR, 3 * HOUR)]
    for days in (1, 3, 7):
        features.append(levels[1] - recent(signal, days * DAY).median())
        features.append(loudness[1] - np.log(recent(earlier_power, days * DAY).mean()) / 2)
    return features


def history_features(values: Array, pair: Sequence[int], step_s: float) -> Array:
    """Features of the network's median level and of the chosen stations' mean level."""
    levels = pd.DataFrame(np.array(in_threads(lambda v: _level(v, step_s), values.T)).T)
    ordered, count = np.sort(levels.to_numpy(), axis=1), levels.count(axis=1).to_numpy()
    middle = np.column_stack([(count - 1) // 2, count // 2])
    network = pd.Series(np.take_along_axis(ordered, middle, axis=1).mean(axis=1))
    signals = [network, levels[list(pair)].mean(axis=1).fillna(network)]
    described = in_threads(lambda signal: _describe(signal, samples_in(TICK_S, step_s)), signals)
    columns = [feature.to_numpy(np.float32) for features in described for feature in features]
    return np.nan_to_num(np.column_stack(columns), posinf=0, neginf=0)


def _clear_of_edges(labels: Array, background: int, tick: int) -> Array:
    """Remove the labels of background next to an episode, as reported onsets and ends are rough."""
    episodes = runs((labels != background) & (labels != UNLABELLED))
    reach = EDGE_TICKS * tick
    doubtful = cover(episodes + np.array([-reach, reach]), len(labels)) & (labels == background)
    if 2 * doubtful.sum() > (labels == background).sum():
        return labels
    return np.where(doubtful, UNLABELLED, labels)


def _thinned(labels: Array, loudness: Array) -> tuple[Array, Array]:
    """Which samples to train on, and how many each stands for."""
    random = np.random.default_rng(0)
    rows, weights = [], []
    for code in np.unique(labels[labels != UNLABELLED]):
        own = np.flatnonzero(labels == code)
        if len(own) > MOST_PER_CLASS:
            quiet, own = np.split(own[np.argsort(loudness[own])], [-MOST_PER_CLASS // 2])
            rows.append(random.choice(quiet, MOST_PER_CLASS // 2, replace=False))
            weights.append(np.full(len(rows[-1]), len(quiet) / len(rows[-1])))
        rows.append(own)
        weights.append(np.ones(len(own)))
    return np.concatenate(rows), np.concatenate(weights)


def cross_validate_history(
    features: Array, problem: SeriesProblem, settings: ClassifierSettings
) -> Scores:
    """Held-out scores of extremely randomised trees on ``history_features``."""
    fold, recorded, truth = problem.folds(settings), problem.recorded, problem.truth
    table = np.full((len(truth), problem.classes), np.nan, np.float32)
    table[recorded] = 0
    background, tick = commonest(truth), samples_in(TICK_S, problem.step_s)

    tests = {k: np.flatnonzero(recorded & (fold == k)) for k in np.unique(fold[recorded])}

    def task(number: int) -> tuple[Array, ...]:
        known = _clear_of_edges(np.where(fold == number, UNLABELLED, truth), background, tick)
        rows, weights = _thinned(known, features[:, HOURLY_LOUDNESS])
        return features[rows], truth[rows], weights, features[tests[number]]

    found = spread(_hold_out, map(task, tests))
    for test, (classes, scores) in zip(tests.values(), found, strict=True):
        table[np.ix_(test, classes)] = scores
    return Scores(table)


def _hold_out(known: Array, labels: Array, weights: Array, unseen: Array) -> tuple[Array, Array]:
    model = ExtraTreesClassifier(TREES, min_samples_leaf=SMALLEST_LEAF, random_state=0)
    model.fit(known, labels, weights)
    return model.classes_, model.predict_proba(unseen)
