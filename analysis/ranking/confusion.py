"""P(label | class): how often each class gets each label, from each analyst and in each period."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from tremorlens.analysis.ranking.axes import Floats
from tremorlens.analysis.ranking.observed import SLIP_RATE, Observed, normalised

# The share of wrong labels that is expected before any is seen.
ERROR_RATE = 0.1
# The rate of a class, an analyst or a period takes over from the common one after so many errors.
FIRMNESS = 10
# An event's period reaches this share of the catalogue to each side.
PERIOD_REACH = 0.1


def slip_shares(shares: Floats) -> Floats:
    """[a, b]: the share of class a's errors that land on b, if common labels are common slips."""
    return normalised(shares[:, None] * (1 - np.eye(len(shares), dtype=np.float32))).T


@dataclass(frozen=True)
class Confusion:
    table: Floats  # [a, b]: the chance that class a is labelled b
    factors: dict[str, Floats]  # by cause, a factor on each event's chance of a wrong label

    def likelihood(self, observed: Observed) -> Floats:
        """P(the event's label | class). A missing label is equally likely in every class."""
        result = np.insert(self.table, len(self.table), 1, axis=1).take(observed.codes, axis=1)
        if self.factors:
            factor = np.where(observed.codes < 0, 1, np.prod(list(self.factors.values()), axis=0))
            right = (1 - factor * (1 - result)).clip(SLIP_RATE)
            result = np.where(observed.given > 0, right, (factor * result).clip(max=1))
        result[:, observed.bulk] **= observed.weights[observed.bulk]
        return result


def error_table(beliefs: Floats, observed: Observed) -> Floats:
    """The expected counts of each class and label, drawn towards one common rate of errors."""
    counts = (beliefs * observed.weights) @ observed.given.T
    rate = (counts.sum() - counts.trace() + ERROR_RATE * FIRMNESS) / (counts.sum() + FIRMNESS)
    right = np.eye(len(counts), dtype=np.float32)
    common = rate * slip_shares(observed.shares) + (1 - rate) * right
    return normalised((counts + FIRMNESS / rate * common).T).T


def usual_errors(beliefs: Floats, observed: Observed) -> Confusion:
    """A first guess, in which the undecided events are wrong at the usual rate."""
    doubted = (1 - ERROR_RATE) * beliefs + ERROR_RATE * slip_shares(observed.shares).T @ beliefs
    doubted[:, observed.reviewed] = observed.decided
    return Confusion(error_table(doubted, observed), {})


class Circumstances:
    """When each event was labelled, and by whom."""

    def __init__(self, seconds: Floats) -> None:
        self._timed = np.argsort(seconds, kind="stable")[: np.isfinite(seconds).sum()]
        # Events at one time have one period, since their order in a file may follow the labels.
        times, reach = seconds[self._timed], int(PERIOD_REACH * len(self._timed))
        self._starts = (np.searchsorted(times, times) - reach).clip(0)
        self._stops = (np.searchsorted(times, times, "right") + reach).clip(max=len(times))

    def confusion(
        self, beliefs: Floats, observed: Observed, analysts: NDArray[np.integer] | None
    ) -> Confusion:
        """Each factor is the errors found over those expected, among the cause's other events."""
        table, weights = error_table(beliefs, observed), observed.weights * (observed.codes >= 0)
        found = (beliefs * (1 - observed.given)).sum(axis=0) * weights
        expected = (1 - table.diagonal()) @ beliefs * weights
        sums = {}
        if len(self._timed):
            sums["period"] = self._in_period(found), self._in_period(expected)
        if analysts is not None:
            sums["analyst"] = _of_analyst(found, analysts), _of_analyst(expected, analysts)
        factors: dict[str, Floats] = {
            name: (own + FIRMNESS) / (usual + FIRMNESS) for name, (own, usual) in sums.items()
        }
        return Confusion(table, factors)

    def _in_period(self, values: Floats) -> Floats:
        own, result = values[self._timed], np.zeros_like(values)
        running = np.r_[0, own.cumsum(dtype=float)]
        result[self._timed] = running[self._stops] - running[self._starts] - own
        return result


def _of_analyst(values: Floats, analysts: NDArray[np.integer]) -> Floats:
    totals = np.bincount(analysts + 1, values).astype(values.dtype)
    return np.where(analysts < 0, 0, totals[analysts + 1] - values)
