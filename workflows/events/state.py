"""Where each event stands after the imports and the decisions so far."""

from bisect import bisect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import takewhile
from typing import NamedTuple

import numpy as np
import pandas as pd

from tremorlens.data.store.marks import split_marks
from tremorlens.data.store.records import Decision
from tremorlens.workflows.core.classes import Classes
from tremorlens.workflows.core.history import standing

NO_LABEL = -1

# How a reviewer came to a decision; the plain case has no mode.
GROUP = "group"
AUDIT = "audit"  # blind, on an unflagged event drawn at random
SECOND = "second"  # a blind second opinion, which never changes the label
SETTLE = "settle"  # the last word on a dispute
TABLE = "table"  # made elsewhere, and imported
# A suggestion that was accepted along with many others. With the action "unsure", one that was
# unticked: the event stays new, and goes to one-key review.
BULK = "bulk"
CHECK = "check"  # blind, on a new event drawn at random from the sure suggestions
MODES = ("", GROUP, TABLE, AUDIT, SECOND, SETTLE, BULK, CHECK)


class SourceEdit(NamedTuple):
    """An import that came after the decision ``after_revision`` changed an event's label."""

    after_revision: int
    earlier: str
    label: str
    imported_at: str


@dataclass(frozen=True)
class SourceLabels:
    """The class code of each row in the newest import, and the edits that led there."""

    codes: np.ndarray
    edits: Mapping[int, Sequence[SourceEdit]]
    removed: np.ndarray
    """The rows that the source has deleted."""

    @cached_property
    def distinct(self) -> tuple[np.ndarray, np.ndarray]:
        return pd.factorize(self.codes)

    def positions(self, classes: Classes) -> np.ndarray:
        which, codes = self.distinct
        positions = np.array([classes.position.get(code, NO_LABEL) for code in codes], int)[which]
        return np.where(self.removed, NO_LABEL, positions)

    def code_at(self, row: int, revision: int) -> str:
        """What the source said when the decision with this revision was made."""
        later = (edit for edit in self.edits.get(row, ()) if edit.after_revision >= revision)
        return next((edit.earlier for edit in later), self.codes[row])


def _labels(decisions: Sequence[Decision]) -> list[Decision]:
    """The decisions that give a label. A second opinion gives none."""
    return [d for d in decisions if d.action == "label" and d.mode != SECOND]


def labelling(decisions: Sequence[Decision]) -> list[Decision]:
    """The decisions that set the label; the last one stands.

    A bulk label never replaces one that a person chose, even if it came later from an old page.
    """
    labels = _labels(decisions)
    return [d for d in labels if d.mode != BULK] or labels


def _authority(decision: Decision) -> int:
    if decision.mode == BULK:
        return 2 if decision.action == "label" else 1
    return 0 if decision.mode == SECOND else 3


class Teaching(NamedTuple):
    """What a model may learn from: labels before and after review, and which a person decided."""

    given: np.ndarray
    current: np.ndarray
    decided: np.ndarray


@dataclass(frozen=True)
class LabelState:
    """Labels are positions in ``classes``, one per catalogue row.

    An event that the source has deleted keeps its ``history``. It has no label and is undecided
    here, which takes it out of every count.
    """

    revision: int
    classes: Classes
    source: SourceLabels
    original: np.ndarray
    """The label before review."""
    current: np.ndarray
    changed: np.ndarray
    """A reviewer gave the event another class than the source gave it then.

    Renaming or merging classes does not alter this, and neither does a later import.
    """
    decided: np.ndarray
    """The latest word on the event gave it a label. A bulk label does not count."""
    accepted: np.ndarray
    """The label that was accepted in bulk, even if a reviewer has changed it since."""
    unticked: np.ndarray
    """A reviewer left the event out when accepting its suggested class."""
    unsure: np.ndarray
    second: np.ndarray
    """The second class of the decision that set the label, unless the two classes are merged."""
    marked: np.ndarray
    """The latest word on the event has a mark, such as "noise"."""
    disputed: np.ndarray
    """Reviewers disagree, or one decided without seeing a different decision just before."""
    history: Mapping[int, Sequence[Decision]]
    """The standing decisions of each row that has any, oldest first."""

    @property
    def opened(self) -> np.ndarray:
        return self.decided | self.unsure

    @property
    def removed(self) -> np.ndarray:
        return self.source.removed

    @property
    def unlabelled(self) -> np.ndarray:
        return (self.current == NO_LABEL) & ~self.removed

    @property
    def new(self) -> np.ndarray:
        """No label and no decision: what the inbox holds."""
        return self.unlabelled & ~self.opened

    @property
    def bulk(self) -> np.ndarray:
        """The label was accepted in bulk, and nobody has judged the event on its own since."""
        return (self.accepted != NO_LABEL) & ~self.decided

    @property
    def given(self) -> np.ndarray:
        """The label that a reviewer finds: the source's, or else the one accepted in bulk."""
        return np.where(self.original == NO_LABEL, self.accepted, self.original)

    @property
    def corrected(self) -> np.ndarray:
        """The wrong labels found. A first label for a new event is ``changed``, but is not one."""
        overruled = (self.accepted != NO_LABEL) & (self.accepted != self.current)
        return self.changed & (self.original != NO_LABEL) | overruled

    @cached_property
    def teaching(self) -> Teaching:
        """A marked event teaches nothing. A model gives less weight to the ``bulk`` labels."""
        given, current = (
            np.where(self.marked, NO_LABEL, own) for own in (self.given, self.current)
        )
        return Teaching(given, current, self.decided & ~self.marked)

    def marks(self, row: int) -> list[str]:
        return split_marks(self.last_word(row).marks) if self.marked[row] else []

    def code(self, row: int) -> str:
        """The class code that stands for the event. Merged classes keep their codes apart."""
        decisions = labelling(self.history.get(row, ()))
        return decisions[-1].label if decisions else self.source.codes[row]

    def last_label(self, row: int) -> int:
        """Like ``current``, but a deleted event shows the label that it would have."""
        return self.classes.position.get(self.code(row), NO_LABEL)

    def original_code(self, row: int) -> str:
        """The source's code that a reviewer corrected; for any other event, the one that stands."""
        code = self.code(row)
        for decision in labelling(self.history.get(row, ())):
            then = self.source.code_at(row, decision.revision)
            if decision.label == code != then:
                return then
        return code

    @cached_property
    def adopted(self) -> np.ndarray:
        """The corrections that the source has made too, in a later import."""
        adopted = np.zeros_like(self.changed)
        for row in self.source.edits:
            agrees = self.classes.together(self.code(row), self.source.codes[row])
            adopted[row] = self.changed[row] and agrees
        return adopted

    def status(self, row: int) -> str:
        if self.removed[row]:
            return "deleted"
        if self.disputed[row]:
            return "disputed"
        if self.decided[row]:
            if self.original[row] == NO_LABEL:
                return "labelled"
            return "changed" if self.changed[row] else "kept"
        if self.unsure[row]:
            return "unsure"
        return "" if self.accepted[row] == NO_LABEL else "bulk"

    def last_word(self, row: int) -> Decision:
        """The decision that the event's status rests on."""
        return max(reversed(self.history[row]), key=_authority)


def _before_review(source: SourceLabels, classes: Classes) -> LabelState:
    positions = source.positions(classes)
    nothing = np.zeros(len(positions), dtype=bool)
    return LabelState(
        revision=0,
        classes=classes,
        source=source,
        original=positions,
        current=positions,
        changed=nothing,
        decided=nothing,
        accepted=np.full(len(positions), NO_LABEL),
        unticked=nothing,
        unsure=nothing,
        second=np.full(len(positions), NO_LABEL),
        marked=nothing,
        disputed=nothing,
        history={},
    )


def replay(
    log: Sequence[Decision],
    source: SourceLabels,
    classes: Classes,
    row_of: Callable[[Decision], int | None],
    earlier: LabelState | None = None,
) -> LabelState:
    """The state after ``log``. Given an earlier one, only the events touched since are redone."""
    start = bisect(log, earlier.revision if earlier else 0, key=lambda d: d.revision)
    has_undo = any(decision.action == "undo" for decision in log[start:])
    if earlier is None or earlier.classes != classes or has_undo:
        start, earlier = 0, _before_review(source, classes)
    history, touched = dict(earlier.history), set()
    for decision in standing(log[start:]):
        # An event whose import was undone has no row. Its decisions wait in the log.
        if (row := row_of(decision)) is not None:
            history[row] = [*history.get(row, ()), decision]
            if not source.removed[row]:
                touched.add(row)
    state = replace(
        earlier,
        revision=log[-1].revision if log else 0,
        original=earlier.original.copy(),
        current=earlier.current.copy(),
        changed=earlier.changed.copy(),
        decided=earlier.decided.copy(),
        accepted=earlier.accepted.copy(),
        unticked=earlier.unticked.copy(),
        unsure=earlier.unsure.copy(),
        second=earlier.second.copy(),
        marked=earlier.marked.copy(),
        disputed=earlier.disputed.copy(),
        history=history,
    )
    for row in touched:
        code, original, last = state.code(row), state.original_code(row), state.last_word(row)
        state.current[row] = classes.position.get(code, NO_LABEL)
        state.original[row] = classes.position.get(original, NO_LABEL)
        state.changed[row] = code != original
        is_judged = last.mode not in (SECOND, BULK)
        state.decided[row] = is_judged and last.action == "label"
        state.unsure[row] = is_judged and last.action == "unsure"
        state.second[row] = _second_class(history[row], classes)
        state.marked[row] = is_judged and bool(last.marks)
        state.accepted[row] = classes.position.get(_accepted_code(history[row]), NO_LABEL)
        state.unticked[row] = last.mode == BULK and last.action == "unsure"
        state.disputed[row] = len(history[row]) > 1 and bool(dissent(history[row], classes))
    return state


def _second_class(decisions: Sequence[Decision], classes: Classes) -> int:
    labels = labelling(decisions)
    if not labels or classes.together(labels[-1].label, labels[-1].second):
        return NO_LABEL
    return classes.position.get(labels[-1].second, NO_LABEL)


def _accepted_code(decisions: Sequence[Decision]) -> str:
    """The last bulk label before any that a person chose, or ""."""
    accepted = list(takewhile(lambda decision: decision.mode == BULK, _labels(decisions)))
    return accepted[-1].label if accepted else ""


def dissent(decisions: Sequence[Decision], classes: Classes) -> list[Decision]:
    """The opinions on one event that are at odds, or nothing if they agree or are settled.

    A decision replaces its reviewer's earlier ones, and a settlement replaces everyone's, but only
    those that were on screen when it was made. A bulk label is nobody's opinion.
    """
    live: list[Decision] = []
    for new in decisions:
        if new.action == "label" and new.mode != BULK:
            live = [old for old in live if not _replaces(new, old)] + [new]
    return live if len({classes.name_of(opinion.label) for opinion in live}) > 1 else []


def _replaces(new: Decision, old: Decision) -> bool:
    had_seen = new.seen is None or old.revision <= new.seen or old.origin == new.origin
    return had_seen and (new.mode == SETTLE or new.reviewer == old.reviewer)
