"""The new events, parted into sure ones to accept in bulk, blind checks, and doubtful ones."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from tremorlens.analysis.ranking.teaching import teaching_order
from tremorlens.workflows.events.dataset import THRESHOLD, EventsDataset
from tremorlens.workflows.events.ranked import ForNewEvents, RankedLabels
from tremorlens.workflows.events.spot_checks import checks_made
from tremorlens.workflows.events.state import NO_LABEL
from tremorlens.workflows.events.suggestions import Suggestions, suggestions_for

SURE = 0.9
"""By default a suggestion is sure from this confidence up."""
# A class must have this many labels, bulk ones aside, before its suggestions can be accepted.
FEWEST_TEACHERS = 5
# One sure event in this many is served blind,
CHECK_ONE_IN = 20
# and at first more: until there are this many checks, but at most this share of the sure events.
FEWEST_CHECKS, LARGEST_CHECKED_SHARE = 5, 0.25


def _suggestions(dataset: EventsDataset, ranked: RankedLabels) -> Suggestions:
    """An outdated ranking is there to spare a reviewer a wait, so old suggestions do as well."""
    last = suggestions_for.newest(dataset) if ranked.outdated else None
    state = ranked.state
    if last and last.state.classes == state.classes and last.state.new[state.new].all():
        return last
    return suggestions_for(dataset, state)


def with_suggestions(
    dataset: EventsDataset, ranked: RankedLabels, shown: Sequence[int] | None = None
) -> RankedLabels:
    """The ranked labels, with the suggestions that the Inbox shows for the new events.

    They can take seconds, so they are left out if none of the ``shown`` rows is new.
    """
    is_new = ranked.state.new if shown is None else ranked.state.new[list(shown)]
    if ranked.for_new or ranked.ranking is None or not is_new.any():
        return ranked
    return _with(ranked, _suggestions(dataset, ranked))


def _with(ranked: RankedLabels, found: Suggestions) -> RankedLabels:
    return replace(ranked, for_new=ForNewEvents(found.rows, found.suggested, found.confidence))


def suggested_code(dataset: EventsDataset, row: int) -> str:
    """The code of the class that is suggested for a new event now; "" for any other event."""
    ranked = with_suggestions(dataset, dataset.ranking.current("learning", THRESHOLD))
    if not ranked.state.new[row] or ranked.suggested[row] == NO_LABEL:
        return ""
    return ranked.state.classes.codes[ranked.suggested[row]]


def _lots(rows: np.ndarray) -> np.ndarray:
    """A fixed random draw: each run of ``CHECK_ONE_IN`` catalogue rows has one lot below 1.

    It ignores the signal and the confidence, so the lowest lots of any set are a fair sample. And
    neither a decision nor an import changes it, so a check has not been seen in a gallery before.
    """
    runs, which = np.unique(rows // CHECK_ONE_IN, return_inverse=True)
    draws = np.array([zlib.crc32(str(run).encode()) for run in runs], np.int64)[which]
    return (rows + draws) % CHECK_ONE_IN + draws / 2**32


@dataclass(frozen=True)
class Inbox:
    """Each new event is in one of ``to_accept``, ``to_check`` and ``doubtful``, as its row."""

    ranked: RankedLabels
    unlike: np.ndarray
    """For each catalogue row: it is new, and unlike the labelled events."""
    notice: str
    level: float
    """The confidence from which a suggestion is sure."""

    @cached_property
    def _teachers(self) -> np.ndarray:
        return (self.ranked.state.teaching.current != NO_LABEL) & ~self.ranked.state.bulk

    @cached_property
    def taught_classes(self) -> np.ndarray:
        labels = self.ranked.state.current[self._teachers]
        return np.flatnonzero(np.bincount(labels) >= FEWEST_TEACHERS)

    @cached_property
    def _suggested(self) -> np.ndarray:
        """The new events whose suggestion nothing speaks against, surest first."""
        state, confidence = self.ranked.state, self.ranked.confidence
        is_taught = np.isin(self.ranked.suggested, self.taught_classes)
        rows = np.flatnonzero(state.new & is_taught & ~self.unlike & ~state.unticked)
        return rows[np.argsort(-confidence[rows], kind="stable")]

    @cached_property
    def _sure(self) -> np.ndarray:
        return self._suggested[self.ranked.confidence[self._suggested] >= self.level]

    @cached_property
    def to_check(self) -> np.ndarray:
        state, lots = self.ranked.state, _lots(self._sure)
        made = len(checks_made(state))
        ever_sure = len(self._sure) + made + np.count_nonzero(state.bulk)
        fewest = min(FEWEST_CHECKS, int(LARGEST_CHECKED_SHARE * ever_sure)) - made
        return self._sure[np.argsort(lots)][: max(np.count_nonzero(lots < 1), fewest)]

    @cached_property
    def to_accept(self) -> np.ndarray:
        """Surest first."""
        return self._sure[~np.isin(self._sure, self.to_check)]

    @cached_property
    def doubtful(self) -> np.ndarray:
        """In the order that teaches the most."""
        state, ranking = self.ranked.state, self.ranked.ranking
        rows = np.setdiff1d(np.flatnonzero(state.new), self._sure)
        if ranking is None:
            return rows
        # The confidence says little about an event that is in no gallery.
        doubt = np.where(np.isin(rows, self._suggested), 1 - self.ranked.confidence[rows], np.nan)
        return teaching_order(ranking.evidence, rows, doubt, self._teachers)

    def gallery(self, position: int) -> np.ndarray:
        """The events suggested for one class, surest first: the sure ones, then the less sure."""
        rows = self._suggested[self.ranked.suggested[self._suggested] == position]
        # A less sure event may yet become a blind check, so it must not be seen here either.
        is_shown = np.isin(rows, self.to_accept) | ~np.isin(rows, self._sure) & (_lots(rows) >= 1)
        return rows[is_shown]


def inbox_of(dataset: EventsDataset, ranked: RankedLabels, level: float = SURE) -> Inbox:
    unlike, notice = np.zeros(len(ranked.state.new), bool), ""
    if ranked.ranking and ranked.state.new.any():
        found = _suggestions(dataset, ranked)
        unlike[found.rows], notice = found.unlike, found.notice
        ranked = _with(ranked, found)
    return Inbox(ranked, unlike & ranked.state.new, notice, level)
