"""Scores of a classification: confusion matrices, ROC and precision-recall curves.

A score whose denominator is empty is NaN, so that "cannot be judged" never reads as zero.
"""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse


def ratio(top: ArrayLike, bottom: ArrayLike) -> NDArray[np.float64]:
    """``top / bottom``, and NaN where both are zero."""
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.true_divide(top, bottom, dtype=np.float64)


@dataclass(frozen=True)
class Confusion:
    """``counts[i, j]`` samples of class i were called class j. Rates come one per class.

    >>> Confusion.of([0, 0, 1, 1], [0, 1, 1, 1], classes=2).recall.tolist()
    [0.5, 1.0]
    """

    counts: NDArray[np.int64]

    @classmethod
    def of(cls, truth: ArrayLike, predicted: ArrayLike, classes: int) -> Self:
        """Count pairs of class codes. A negative code on either side leaves the pair out."""
        truth, predicted = np.asarray(truth, np.int64), np.asarray(predicted, np.int64)
        cells = (truth * classes + predicted)[(truth >= 0) & (predicted >= 0)]
        return cls(np.bincount(cells, minlength=classes**2).reshape(classes, classes))

    @property
    def total(self) -> int:
        return int(self.counts.sum())

    @property
    def hits(self) -> NDArray[np.int64]:
        return np.diag(self.counts)

    @property
    def support(self) -> NDArray[np.int64]:
        return self.counts.sum(axis=1)

    @property
    def called(self) -> NDArray[np.int64]:
        return self.counts.sum(axis=0)

    @property
    def accuracy(self) -> float:
        return float(ratio(self.hits.sum(), self.total))

    @property
    def kappa(self) -> float:
        """Cohen's kappa: agreement beyond what the margins give by chance."""
        chance = ratio(self.support.astype(float) @ self.called, float(self.total) ** 2)
        return float(ratio(self.accuracy - chance, 1 - chance))

    @property
    def mcc(self) -> float:
        """The Matthews correlation of all classes. It is 0 if either side has only one."""
        support, called = self.support.astype(float), self.called.astype(float)
        squared = float(self.total) ** 2
        spread = np.sqrt((squared - support @ support) * (squared - called @ called))
        return float((self.hits.sum() * float(self.total) - support @ called) / (spread or np.inf))

    @property
    def precision(self) -> NDArray[np.float64]:
        return ratio(self.hits, self.called)

    @property
    def recall(self) -> NDArray[np.float64]:
        """The true positive rate."""
        return ratio(self.hits, self.support)

    @property
    def f1(self) -> NDArray[np.float64]:
        return ratio(2 * self.hits, self.support + self.called)

    @property
    def macro_f1(self) -> float:
        """The mean F1 of the classes that occur on either side."""
        return float(ratio(np.nansum(self.f1), np.isfinite(self.f1).sum()))

    @property
    def false_negative_rate(self) -> NDArray[np.float64]:
        return 1 - self.recall

    @property
    def false_positive_rate(self) -> NDArray[np.float64]:
        return ratio(self.called - self.hits, self.total - self.support)

    @property
    def true_negative_rate(self) -> NDArray[np.float64]:
        return 1 - self.false_positive_rate


@dataclass(frozen=True)
class Curve:
    """Hits and false alarms when a score at or above each threshold, highest first, says yes."""

    thresholds: NDArray[np.floating]
    hits: NDArray[np.int64]
    false_alarms: NDArray[np.int64]

    @classmethod
    def of(cls, positive: ArrayLike, score: ArrayLike) -> Self:
        positive, score = np.asarray(positive, bool), np.asarray(score)
        levels, counts = np.unique(score, return_counts=True)
        hits = positive.sum() - np.searchsorted(np.sort(score[positive]), levels)[::-1]
        called = np.cumsum(counts[::-1])
        thresholds = np.r_[np.inf, levels[::-1]].astype(np.result_type(levels, np.float32))
        return cls(thresholds, np.r_[0, hits], np.r_[0, called - hits])

    @property
    def recall(self) -> NDArray[np.float64]:
        return ratio(self.hits, self.hits[-1])

    @property
    def false_positive_rate(self) -> NDArray[np.float64]:
        return ratio(self.false_alarms, self.false_alarms[-1])

    @property
    def precision(self) -> NDArray[np.float64]:
        return ratio(self.hits, self.hits + self.false_alarms)

    @property
    def auc(self) -> float:
        """The area under the ROC curve."""
        if not (self.hits[-1] and self.false_alarms[-1]):
            return np.nan
        return float(np.trapezoid(self.recall, self.false_positive_rate))

    @property
    def average_precision(self) -> float:
        """Precision averaged over the positives, with no interpolation."""
        return float(np.diff(self.recall) @ self.precision[1:]) if self.hits[-1] else np.nan

    def outline(self, between: int) -> Self:
        """Only the points around each new hit and ``between`` others, with the same areas."""
        kept, rises = np.zeros(len(self.hits), bool), np.flatnonzero(np.diff(self.hits))
        kept[rises] = kept[rises + 1] = kept[:: len(kept) // between + 1] = kept[-1] = True
        return type(self)(self.thresholds[kept], self.hits[kept], self.false_alarms[kept])

    def index(self, threshold: float) -> int:
        """The point of the curve that a threshold selects."""
        # Compare at the scores' own precision: in float32, a score of 0.7 is 0.69999999.
        rounded = self.thresholds.dtype.type(threshold)
        return int(np.searchsorted(-self.thresholds, -rounded, side="right")) - 1

    def shortest_threshold(self, threshold: float) -> float:
        """The threshold with the fewest digits that selects the same point."""
        shorter = (float(f"{threshold:.{digits}g}") for digits in range(1, 18))
        return next(value for value in shorter if self.index(value) == self.index(threshold))

    def at(self, threshold: float) -> Confusion:
        """The two-class matrix at a threshold, with the positive class first."""
        hits, alarms = self.hits[self.index(threshold)], self.false_alarms[self.index(threshold)]
        misses, quiet = self.hits[-1] - hits, self.false_alarms[-1] - alarms
        return Confusion(np.array([[hits, misses], [alarms, quiet]]))


def resampled_average_precision(
    positive: NDArray[np.bool_], score: NDArray[Any], unit: NDArray[Any], draws: int = 500
) -> NDArray[np.float64]:
    """Average precision when whole units, such as episodes, are drawn with replacement.

    Positives and negatives are drawn apart, so no draw lacks either. The draws depend on ``unit``
    and ``positive`` alone, so the results of two models pair up draw by draw.
    """
    random, sides = np.random.default_rng(0), []
    for side in (positive, ~positive):
        names, member = np.unique(unit[side], return_inverse=True)
        counts = _counts_by_threshold(score[positive], score[side], member, len(names))
        sides.append((counts, _copies(random, len(names), draws)))
    return np.array(
        [
            _average_precision(*(counts @ copies[n] for counts, copies in sides))
            for n in range(draws)
        ]
    )


def resampled_mean_average_precision(
    truth: NDArray[np.integer], scores: NDArray[Any], unit: NDArray[Any], draws: int = 500
) -> NDArray[np.float64]:
    """The classes' mean average precision when whole units are drawn with replacement.

    A draw that lacks a class takes that class's score on all the samples.
    """
    names, member = np.unique(unit, return_inverse=True)
    copies, by_class = _copies(np.random.default_rng(0), len(names), draws), []
    for code in np.unique(truth):
        positive, score = truth == code, scores[:, code]
        hits, alarms = (
            _counts_by_threshold(score[positive], score[side], member[side], len(names))
            for side in (positive, ~positive)
        )
        found = [_average_precision(hits @ drawn, alarms @ drawn) for drawn in copies]
        by_class.append(np.nan_to_num(found, nan=Curve.of(positive, score).average_precision))
    return np.mean(by_class, axis=0)


def _copies(random: np.random.Generator, units: int, draws: int) -> NDArray[np.int64]:
    """How often each draw takes each unit."""
    return random.multinomial(units, np.full(units, 1 / units), size=draws)


def _counts_by_threshold(
    thresholds: NDArray[Any], score: NDArray[Any], unit: NDArray[Any], units: int
) -> sparse.csr_array:
    """Samples by the first threshold, from the top, at which they are called positive, and unit."""
    levels = np.unique(thresholds)
    step = len(levels) - np.searchsorted(levels, score, side="right")
    return sparse.csr_array((np.ones(len(unit)), (step, unit)), shape=(len(levels) + 1, units))


def _average_precision(hits: NDArray[Any], alarms: NDArray[Any]) -> float:
    precision = ratio(hits.cumsum(), (hits + alarms).cumsum())
    return float(ratio(np.nansum(hits * precision), hits.sum()))
