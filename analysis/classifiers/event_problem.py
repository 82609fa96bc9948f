"""What there is to learn from labelled events, and their folds."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from tremorlens.analysis.classifiers.folds import BLOCKS_PER_FOLD, deal_blocks, shuffled_folds
from tremorlens.analysis.classifiers.problem import Problem
from tremorlens.analysis.classifiers.settings import ClassifierSettings
from tremorlens.analysis.series import UNLABELLED, Array

# A cut may move this share of a block either way, to reach the longest pause between events.
CUT_REACH = 0.4
# Events that are dealt at random are resampled in up to this many groups, to bound the memory.
MOST_UNITS = 2000


@dataclass(frozen=True)
class EventProblem(Problem):
    """One sample per catalogue row. ``seconds`` is NaN for an event with no time."""

    usable: Array
    before_review: Array
    seconds: Array
    first_copy: Array
    """For each row, the first of the rows that hold the same event."""

    @property
    def recorded(self) -> Array:
        return self.usable

    def taught(self, settings: ClassifierSettings) -> Array:
        if settings.training == "before-review":
            return np.where(self.recorded, self.before_review, UNLABELLED)
        return self.truth

    def blocks(self, settings: ClassifierSettings) -> Array:
        """Each event's block of time, or -1 if it is dealt at random.

        That is so for an event with no time, and for all if most labelled events have none.
        """
        seconds, labelled = np.full(len(self.labels), np.nan), self.truth != UNLABELLED
        np.fmin.at(seconds, self.first_copy, self.seconds)
        seconds = seconds[self.first_copy]
        known = np.sort(seconds[labelled & np.isfinite(seconds)])
        cuts = _cuts(known, settings.folds * BLOCKS_PER_FOLD)
        if settings.protocol == "shuffled" or 2 * len(known) < labelled.sum() or not len(cuts):
            return np.full(len(seconds), -1)
        return np.where(np.isnan(seconds), -1, np.searchsorted(cuts, seconds))

    def folds(self, settings: ClassifierSettings) -> Array:
        first, copy_of = np.unique(self.first_copy, return_inverse=True)
        labels = np.full(len(first), UNLABELLED)
        np.maximum.at(labels, copy_of, self.truth)
        fold, block = shuffled_folds(labels, settings.folds)[copy_of], self.blocks(settings)
        if (timed := block >= 0).any():
            truth = self.truth[timed]
            fold[timed] = deal_blocks(block[timed], truth, truth != UNLABELLED, settings.folds)
        return fold

    def resampling_units(self, target: int | None, settings: ClassifierSettings) -> Array:
        block = self.blocks(settings)
        return np.where(block >= 0, block, -1 - self.first_copy % MOST_UNITS)


def _cuts(seconds: Array, count: int) -> Array:
    """Times that part sorted events into about ``count`` blocks of like size, at long pauses."""
    count, pauses, cuts = min(count, len(seconds)), np.diff(seconds), []
    for number in range(1, count):
        first, last = (
            round((number + side) * len(seconds) / count) - 1 for side in (-CUT_REACH, CUT_REACH)
        )
        longest = first + pauses[first : last + 1].argmax()
        if pauses[longest] > 0:
            cuts.append(seconds[longest] + pauses[longest] / 2)
    return np.unique(cuts)


def first_copies(pairs: Array, count: int) -> Array:
    """For each of ``count`` rows, the first row that a chain of duplicate ``pairs`` joins it to."""
    links = coo_array((np.ones(len(pairs)), tuple(pairs.T)), shape=(count, count))
    group = connected_components(links, directed=False)[1]
    return np.unique(group, return_index=True)[1][group]
