"""A data set's history. The present state, every version and every count come from it."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from tremorlens.data.store.changes import end_of_history, read_changes
from tremorlens.data.store.database import Store
from tremorlens.data.store.decisions import read_decisions
from tremorlens.data.store.records import Change, ChangeKind, ClassRecord, Decision
from tremorlens.data.store.versions import Version
from tremorlens.workflows.core.classes import Classes

CONTENT_KINDS: tuple[ChangeKind, ...] = ("migrated", "import")
"""The changes that bring events, samples or earthquakes."""
IMPORT_KINDS: tuple[ChangeKind, ...] = (*CONTENT_KINDS, "opinions", "predictions")


def standing(log: Sequence[Decision]) -> list[Decision]:
    """The decisions that have not been undone."""
    undone = {decision.undoes for decision in log if decision.action == "undo"}
    return [d for d in log if d.action != "undo" and d.operation not in undone]


@dataclass(frozen=True)
class Changes:
    """Everything but the decisions, oldest first."""

    all: Sequence[Change] = ()

    @property
    def last_number(self) -> int:
        return self.all[-1].number if self.all else 0

    @cached_property
    def undone(self) -> frozenset[int]:
        return frozenset(change.undoes for change in self.all if change.undoes)

    def standing(self, *kinds: ChangeKind) -> list[Change]:
        """The changes of these kinds that have not been undone."""
        return [c for c in self.all if c.kind in kinds and c.number not in self.undone]

    @cached_property
    def segments(self) -> list[Change]:
        """The imports that make up the data set's contents."""
        return self.standing(*CONTENT_KINDS)

    @cached_property
    def overrules(self) -> list[Change]:
        """The choices about which samples the analyses may read."""
        return self.standing("overrule")

    @property
    def imports(self) -> list[Change]:
        """Every import, of opinions and predictions too, whether it stands or not."""
        return [change for change in self.all if change.kind in IMPORT_KINDS]

    def class_records(self, before: Change | None = None) -> Sequence[ClassRecord]:
        """The classes now, or just before a change."""
        for change in reversed(self.all):
            if change.classes is not None and (before is None or change.number < before.number):
                return change.classes
        return ()

    @cached_property
    def classes(self) -> Classes:
        return Classes.of(self.class_records())


@dataclass(frozen=True)
class History:
    """The history at one moment. It never changes, so threads can share it."""

    decisions: list[Decision]
    changes: Changes

    @property
    def revision(self) -> int:
        """Rises with every decision and undo."""
        return self.decisions[-1].revision if self.decisions else 0

    @cached_property
    def standing(self) -> list[Decision]:
        return standing(self.decisions)

    @property
    def codes_decided(self) -> set[str]:
        """The codes that standing decisions give, as a first or a second class."""
        return {code for decision in self.standing for code in (decision.label, decision.second)}


class HistoryReader:
    """Follows one data set's history as any thread or process adds to it, or stops at a version."""

    def __init__(self, store: Store, dataset: int, version: Version | None = None) -> None:
        self._store, self._dataset, self._version = store, dataset, version
        self._known = History([], Changes())
        self._lock = threading.Lock()

    def _end(self) -> tuple[int, int]:
        if self._version:
            return self._version.revision, self._version.last_change
        with self._store.reading() as db:
            return end_of_history(db, self._dataset)

    def _changes_until(self, number: int) -> Changes:
        known = self._known.changes
        if fresh := read_changes(self._store, self._dataset, known.last_number, number):
            return Changes([*known.all, *fresh])
        return known

    def changes(self) -> Changes:
        """The changes alone, without waiting for a long log of decisions to be read."""
        return self._keep([], self._changes_until(self._end()[1])).changes

    def history(self) -> History:
        revision, number = self._end()
        fresh = read_decisions(self._store, self._dataset, self._known.revision, revision)
        return self._keep(fresh, self._changes_until(number))

    def _keep(self, decisions: list[Decision], changes: Changes) -> History:
        # The store is read outside the lock, since a writer holds the store while it reads here.
        with self._lock:
            known = self._known
            fresh = [decision for decision in decisions if decision.revision > known.revision]
            if changes.last_number <= known.changes.last_number:
                changes = known.changes
            if fresh or changes is not known.changes:
                self._known = History(
                    known.decisions + fresh if fresh else known.decisions, changes
                )
            return self._known
