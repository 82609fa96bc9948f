"""How many wrong labels are left, so that the analyst knows when to stop."""

from bisect import bisect_left
from dataclasses import dataclass

import numpy as np
import scipy  # scipy.stats is slow to load, and loads when it is first used
from numpy.typing import ArrayLike, NDArray

from tremorlens.analysis.errors import AnalysisError

# The usual level of an interval.
CONFIDENCE = 0.95


@dataclass(frozen=True)
class Estimate:
    expected: float  # NaN until a blind sample has been started
    low: int
    high: int


@dataclass(frozen=True)
class ErrorsLeft:
    unflagged: Estimate  # from the blind sample alone; no model is involved
    flagged: Estimate  # from the scores
    total: Estimate
    confidence: float


def blind_order(pool: ArrayLike, seed: int) -> NDArray[np.intp]:
    """The rows of ``pool`` in random order: however many are checked, they are a fair sample."""
    return np.random.default_rng(seed).permutation(np.sort(np.asarray(pool, np.intp)))


def errors_left(
    pool_size: int,
    checked: int,
    wrong: int,
    flagged_scores: ArrayLike = (),
    *,
    decided_otherwise: int = 0,
    wrong_otherwise: int = 0,
    unanswered: int = 0,
    confidence: float = CONFIDENCE,
) -> ErrorsLeft:
    """Estimate the errors among undecided events.

    The pool is the undecided, unflagged events at the moment the sample was drawn. ``checked`` of
    them were reviewed blind, in ``blind_order``, and ``wrong`` of those were changed. Others of the
    pool may have been ``decided_otherwise`` since, from the queue, and ``wrong_otherwise`` changed.
    ``flagged_scores`` are the scores of the undecided events outside the pool.

    ``unanswered`` events came up in the sample, and were skipped or left unsure. They may be the
    hard ones, so the interval holds whether all of them are right or all are wrong.

    >>> errors_left(1000, 100, 2).total
    Estimate(expected=18.0, low=1, high=65)
    """
    unseen = pool_size - checked - decided_otherwise
    parts = (wrong, checked), (wrong_otherwise, decided_otherwise), (unanswered, unseen)
    if not all(0 <= part <= whole for part, whole in parts):
        raise AnalysisError("The counts of the blind sample do not add up.")
    if not 0 < confidence < 1:
        raise AnalysisError("The confidence must lie between 0 and 1.")
    tail = (1 - confidence) / 2
    fewest, _ = _errors_in_pool(pool_size, checked + unanswered, wrong, tail)
    _, most = _errors_in_pool(pool_size, checked + unanswered, wrong + unanswered, tail)
    found = wrong + wrong_otherwise
    low, high = (min(max(errors - found, 0), unseen) for errors in (fewest, most))
    in_pool = pool_size * wrong / checked if checked else np.nan
    unflagged = Estimate(float(np.clip(in_pool - found, low, high)) if unseen else 0.0, low, high)

    # Flagged events tend to be right or wrong together, so their errors do not average out: the
    # bounds are those for events that all stand or fall with one draw.
    scores = np.asarray(flagged_scores, float)
    scores = scores[~np.isnan(scores)]
    expected = float(scores.sum())
    fewest = min(int((scores > 1 - tail).sum() * confidence), int(expected))
    flagged = Estimate(expected, fewest, max(int((scores > tail).sum()), int(np.ceil(expected))))
    total = Estimate(unflagged.expected + expected, low + flagged.low, high + flagged.high)
    return ErrorsLeft(unflagged, flagged, total, confidence)


def _errors_in_pool(size: int, checked: int, wrong: int, tail: float) -> tuple[int, int]:
    """Every count of errors under which the sample lies in neither hypergeometric tail."""
    if not checked:
        return 0, size

    def too_few(errors: int) -> bool:
        return scipy.stats.hypergeom.sf(wrong - 1, size, errors, checked) <= tail

    def too_many(errors: int) -> bool:
        return scipy.stats.hypergeom.cdf(wrong, size, errors, checked) <= tail

    possible = range(wrong, size - (checked - wrong) + 1)
    first = bisect_left(possible, True, key=lambda errors: not too_few(errors))
    past = bisect_left(possible, True, key=too_many)
    return possible[first], possible[past - 1]
