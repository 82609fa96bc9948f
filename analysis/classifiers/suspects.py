"""Spans where the models, none of which saw the span, disagree with its label."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tremorlens.analysis.classifiers.folds import commonest, episode_length
from tremorlens.analysis.classifiers.series_problem import SeriesProblem
from tremorlens.analysis.metrics import Confusion
from tremorlens.analysis.series import HOUR_S, UNLABELLED, Array
from tremorlens.analysis.series.episodes import ALARM_GAP_S, runs

# Disagreements this close together are one span, so that banded tremor is listed once.
# Where episodes are short, that is this many of their lengths.
BRIDGE_S, BRIDGE_EPISODES = 6 * HOUR_S, 4
# A class counts as at least this large, so that a tiny class does not fill the list.
SMALLEST_CLASS = 30
MOST_SUSPECTS = 500


@dataclass(frozen=True)
class Suspect:
    """``disputed`` samples in [start, stop) have ``label``, but models call them ``suggested``.

    ``agreement`` is the share of models that dispute those samples. ``score`` is the share of the
    smaller of the two classes that the span would change, times the agreement, times the F1 with
    which the models recognise that class.
    """

    start: int
    stop: int
    label: int
    suggested: int
    score: float
    agreement: float
    disputed: int
    parts: Array
    """The (start, stop) of each run of disputed samples, short lulls included."""


def confident_calls(scores: Array, labels: Array) -> Array:
    """The class that a sample resembles at least as much as that class's own samples do on average.

    A rare class seldom has the highest score, so taking the highest would dispute all its samples.
    For every class except the commonest, a score of 0.5 is also enough.
    """
    best, called = np.zeros(len(labels)), np.full(len(labels), UNLABELLED, np.int16)
    background = commonest(labels)
    for code, score in enumerate(scores.T):
        own = score[(labels == code) & np.isfinite(score)]
        if len(own):
            enough = own.mean() if code == background else min(own.mean(), 0.5)
            wins = (score >= enough) & (score > best)
            best[wins], called[wins] = score[wins], code
    return called


def _resembles_class(labels: Array, suggested: Array, amplitude: Array) -> Array:
    """Whether each sample is nearer in level to its suggested class than to unlabelled time.

    Where no quiet time is labelled, models must call quiet time one of the loud classes.
    """

    def level(code: int) -> float:
        own = amplitude[(labels == code) & np.isfinite(amplitude)]
        return float(np.median(own)) if len(own) else np.nan

    # The last entry is the level of UNLABELLED, which is index -1.
    levels = np.array([level(code) for code in (*range(suggested.max() + 1), UNLABELLED)])
    return np.abs(amplitude - levels[suggested]) < np.abs(amplitude - levels[UNLABELLED])


def suspect_spans(
    problem: SeriesProblem, model_scores: Sequence[Array], settled: Array, unlearned: Array
) -> list[Suspect]:
    """The most suspect spans first.

    A sample is disputed when half the models or more confidently call it the same other class.
    Unlabelled time is listed where they call it anything but what they call most of it, and its
    level fits that class. Samples that a reviewer has ``settled`` are left alone, and so are the
    ``unlearned`` ones, whose class the models that test them never saw.
    """
    labels, step_s, classes = problem.labels, problem.step_s, model_scores[0].shape[1]
    testable = np.where(unlearned, UNLABELLED, labels)
    votes = np.zeros((classes + 1, len(labels)), np.int8)
    everywhere = np.arange(len(labels))
    for scores in model_scores:
        votes[confident_calls(scores, testable), everywhere] += 1
    votes = votes[:classes]
    suggested, support = votes.argmax(axis=0), votes.max(axis=0) / len(model_scores)
    suggested[support < 0.5] = UNLABELLED
    ranked = Confusion.of(testable, np.where(support < 0.5, classes, suggested), classes + 1)
    sizes, skill = np.maximum(ranked.support, SMALLEST_CLASS), np.nan_to_num(ranked.f1)
    expected, unknown = labels.copy(), labels == UNLABELLED
    expected[unknown] = votes[:, unknown].sum(axis=1).argmax()
    disputed = (suggested != UNLABELLED) & (suggested != expected) & ~settled & ~unlearned
    if unknown.any():
        disputed &= ~unknown | _resembles_class(labels, suggested, problem.amplitude)
    # A span never reaches across another label or a decision, so accepting it undoes neither.
    stretch = np.cumsum((np.diff(labels, prepend=0) != 0) | np.diff(settled, prepend=False))
    found, length = [], episode_length(labels)
    bridge = min(BRIDGE_S / step_s, BRIDGE_EPISODES * length)
    lull = int(min(ALARM_GAP_S / step_s, length))
    disputed = np.flatnonzero(disputed)
    pairs = labels[disputed].astype(int) * classes + suggested[disputed]
    for pair in np.unique(pairs).tolist():
        (label, other), at = divmod(pair, classes), disputed[pairs == pair]
        breaks = (np.diff(at) > bridge + 1) | (np.diff(stretch[at]) != 0)
        firsts = np.flatnonzero(np.r_[True, breaks])
        weight, count = np.add.reduceat(support[at], firsts), np.diff(firsts, append=len(at))
        smaller = other if label == UNLABELLED or sizes[other] < sizes[label] else label
        score = weight / sizes[smaller] * skill[smaller]
        for i in np.argsort(-score)[:MOST_SUSPECTS]:
            own = at[firsts[i] : firsts[i] + count[i]]
            found.append((float(score[i]), own, label, other, float(weight[i] / count[i])))
    found.sort(key=lambda span: (-span[0], span[1][0]))
    return [_suspect(*span, lull) for span in found[:MOST_SUSPECTS]]


def _suspect(
    score: float, samples: Array, label: int, other: int, agreement: float, lull: int
) -> Suspect:
    start, stop = int(samples[0]), int(samples[-1]) + 1
    parts = start + runs(np.bincount(samples - start) > 0, bridge=lull)
    return Suspect(start, stop, label, other, score, agreement, len(samples), parts)
