"""A data set of labelled events."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, Self

import numpy as np
import pandas as pd

from tremorlens.data.errors import InputError
from tremorlens.data.events.segment import EventSegment
from tremorlens.data.events.stored import StoredEvents
from tremorlens.data.store.changes import read_details, read_report
from tremorlens.data.store.records import Change, Decision, Operation, Vote
from tremorlens.data.text import counted
from tremorlens.workflows.core.contents import per_import
from tremorlens.workflows.core.dataset import Dataset
from tremorlens.workflows.core.history import Changes, History
from tremorlens.workflows.core.predictions import NO_ROW, Keys
from tremorlens.workflows.core.results import no_inputs, result
from tremorlens.workflows.events.assignments import Assignments
from tremorlens.workflows.events.disputes import Disputes, find_disputes
from tremorlens.workflows.events.outcomes import outcome_table
from tremorlens.workflows.events.revised_ids import RevisedIds, leading_to
from tremorlens.workflows.events.state import (
    BULK,
    MODES,
    NO_LABEL,
    LabelState,
    SourceEdit,
    SourceLabels,
    replay,
)

if TYPE_CHECKING:
    from tremorlens.workflows.events.ranking import LiveRanking, Rankings

THRESHOLD = 0.5
"""An event is flagged when its label is at least this likely to be wrong."""

Votes = dict[int, list[Vote]]


class EventsDataset(Dataset):
    """The catalogue as imported, and the decisions made on it."""

    kind = "events"
    row_noun = "event"

    @per_import
    def stored(self) -> StoredEvents:
        return StoredEvents(self.folders)

    @per_import
    def assignments(self) -> Assignments:
        return Assignments()

    @per_import
    def _row_of(self) -> dict[str, int]:
        return {event_id: row for row, event_id in enumerate(self.stored.ids)}

    @per_import
    def _source(self) -> SourceLabels:
        stored, edits = self.stored, defaultdict(list)
        imports = self.segments[-len(stored.segments) :]
        for row, edit in _format_1_edits(stored.segments[0], imports[0], self.decisions):
            edits[row].append(edit)
        for row, earlier, label, position in stored.label_edits:
            change = imports[position]
            edits[row].append(SourceEdit(change.after_revision, earlier, label, change.made_at))
        return SourceLabels(stored.labels, dict(edits), stored.removed)

    @per_import
    def _renamings(self) -> dict[int, dict[str, str]]:
        return {}

    def _renamed_by(self, change: Change) -> dict[str, str]:
        if change.number not in self._renamings:
            self._renamings[change.number] = read_report(self.store, change).renamed
        return self._renamings[change.number]

    def revised_ids(self) -> RevisedIds:
        return _revised_ids(self, self.changes())

    def __len__(self) -> int:
        """How many events the source has. Those that it deleted keep their rows in ``stored``."""
        return int(np.count_nonzero(~self.stored.removed))

    def __bool__(self) -> bool:
        return True

    def summary(self) -> str:
        times = self.stored.times[~self.stored.removed]
        days = times[~np.isnat(times)].astype("datetime64[D]")
        return counted(len(self), "event") + (
            f", {days.min()} to {days.max()}" if len(days) else ""
        )

    def row(self, event_id: str) -> int:
        """The event's position in the catalogue. An id that was revised since still finds it."""
        if event_id in self._row_of:
            return self._row_of[event_id]
        for row in self.rows([event_id]):
            return row
        raise InputError(f"“{self.name}” has no event “{event_id}”.")

    def rows(self, event_ids: Iterable[str]) -> list[int]:
        """The positions of those events that are in the catalogue."""
        row_of, revised = self._row_of, self.revised_ids()
        rows = (revised.find(event_id, row_of) for event_id in event_ids)
        return [row for row in rows if row is not None]

    def present_ids(self) -> Callable[[str], str | None]:
        """Gives the id that an event has now, for any that it has had; None for no such event."""
        row_of, revised, ids = self._row_of, self.revised_ids(), self.stored.ids
        return lambda known: None if (row := revised.find(known, row_of)) is None else ids[row]

    def row_keys(self) -> Keys:
        return np.array([event_id.encode() for event_id in self.stored.ids], dtype=np.bytes_)

    def rows_of_keys(self, keys: Keys, change: Change) -> np.ndarray:
        row_of, revised = self._row_of, self.revised_ids()
        ids = (revised.since_change(key.decode(), change) for key in keys.tolist())
        rows = (revised.find(event_id, row_of) for event_id in ids)
        return np.array([NO_ROW if row is None else row for row in rows], dtype=np.intp)

    def row_finder(self) -> Callable[[Decision], int | None]:
        """Gives the row of a decision's event, whatever id that has by now."""
        row_of, revised = self._row_of, self.revised_ids()

        def find(decision: Decision) -> int | None:
            event_id = revised.since_decision(decision.event_id or "", decision.revision)
            return revised.find(event_id, row_of)

        return find

    def state(self) -> LabelState:
        """Every event's label now."""
        earlier = _state.newest(self)  # before the history, so that it is never the newer one
        return _state(self, self.history(), earlier)

    @per_import
    def _rankings(self) -> "Rankings":
        from tremorlens.workflows.events.ranking import Rankings  # numba is slow to load

        return Rankings(self.stored, self.cache.folder.parent)

    @property
    def ranking(self) -> "LiveRanking":
        from tremorlens.workflows.events.ranking import LiveRanking

        return LiveRanking(self._rankings, self.state, self.predictions)

    def prepare(self, method: str = "learning") -> None:
        """Compare and rank the events now, if that is not cached. Everything after it is quick."""
        self.ranking.current(method, THRESHOLD)

    @per_import
    def search_text(self) -> np.ndarray:
        """Each event's id and time as one casefolded string."""
        times = np.strings.replace(np.datetime_as_string(self.stored.times, "s"), "T", " ")
        pairs = zip(self.stored.ids, times.tolist(), strict=True)
        return np.array([f"{id.casefold()} {time}" for id, time in pairs], np.dtypes.StringDType())

    def _opinions_in(self, imports: list[Change]) -> list[Vote]:
        revised = self.revised_ids()
        return [
            Vote(revised.since_change(name, change), reviewer, tuple(codes), change.after_revision)
            for change in imports
            for name, reviewer, codes in read_details(self.store, change)
        ]

    def votes(self) -> Votes:
        """Imported opinions by catalogue row: each reviewer's latest."""
        return _votes(self, self.changes().standing("opinions"))

    def source_codes(self) -> set[str]:
        opinions = self._opinions_in(self.changes().standing("opinions"))
        codes = {code for vote in opinions for code in vote.labels}
        if self.segments:
            codes.update(self._source.distinct[1])
            codes.update(edit.earlier for edits in self._source.edits.values() for edit in edits)
        return codes

    def disputes(self, state: LabelState | None = None) -> Disputes:
        """The events that wait for someone to settle them."""
        return _disputes(self, state or self.state())

    def check_targets(self, operation: Operation) -> None:
        if not operation.event_ids or operation.spans_ns:
            raise InputError("A decision on events must name at least one event, and no span.")
        if operation.mode not in MODES:
            raise InputError(f"A decision cannot have the mode “{operation.mode}”.")
        for event_id in operation.event_ids:
            self.row(event_id)
        if operation.mode == BULK:
            labelled = self.state().original[self.rows(operation.event_ids)] != NO_LABEL
            if labelled.any():
                raise InputError(
                    f"The source has labelled {counted(labelled.sum(), 'event')} of these "
                    "meanwhile. Look at the Inbox again."
                )

    def keeping_own_codes(self, operation: Operation) -> list[Operation]:
        state, by_code = self.state(), defaultdict(list)
        for event_id in operation.event_ids:
            row = self.row(event_id)
            candidates = (state.code(row), state.source.codes[row], operation.label)
            code = next(c for c in candidates if state.classes.together(c, operation.label))
            by_code[code].append(event_id)
        return [
            replace(operation, label=code, event_ids=tuple(ids)) for code, ids in by_code.items()
        ]

    def outcomes(self) -> pd.DataFrame:
        """Return each event's label as it stands, and who decided on it.

        Returns
        -------
        DataFrame
            One row per event, in the order of import, without those that the source has deleted.
            ``label`` is the class's name and ``code`` its code.
            ``changed`` says whether a reviewer corrected the label, and ``original_label``
            is the source's code before that. ``adopted`` says whether the source has made the same
            correction since. Then come ``reviewer``, ``decided_at`` and ``note``.
            ``changed`` is also true for an event that had no label and has one now, and ``bulk``
            says whether that label was accepted in bulk and not reviewed since.
            Last come ``second_class``, the marks ``noise``, ``several_events`` and ``badly_cut``,
            and ``unsure``.
        """
        return self.outcomes_by_row()[~self.stored.removed].reset_index(drop=True)

    def outcomes_by_row(self) -> pd.DataFrame:
        """Like ``outcomes``, with the events that the source has deleted in their rows."""
        state = self.state()
        return outcome_table(self.stored.ids, state, self.disputes(state))

    def corrections(self) -> pd.DataFrame:
        outcomes = self.outcomes()
        columns = ["event_id", "original_label", "label", "reviewer", "decided_at", "note"]
        return outcomes.loc[outcomes.changed, columns]

    def differences_to(self, later: Self) -> pd.DataFrame:
        sides = {"before": self.outcomes(), "after": later.outcomes()}
        revised, end = later.revised_ids(), self.changes().all[-1]
        sides["before"]["event_id"] = [
            revised.since_change(event_id, end) for event_id in sides["before"].event_id
        ]
        labels = {name: side.set_index("event_id").label for name, side in sides.items()}
        both = pd.concat(labels, axis=1, sort=False).fillna("")
        return both[both.before != both.after].reset_index(names="event_id")


@result(
    inputs=no_inputs,
    labels=lambda _, history, earlier: (history.revision, history.changes.classes),
    on_disk=False,
)
def _state(dataset: EventsDataset, history: History, earlier: LabelState | None) -> LabelState:
    classes = history.changes.classes
    return replay(history.decisions, dataset._source, classes, dataset.row_finder(), earlier)


@result(inputs=no_inputs, labels=lambda _, imports: [i.number for i in imports], on_disk=False)
def _votes(dataset: EventsDataset, imports: list[Change]) -> Votes:
    latest = {(vote.event_id, vote.reviewer): vote for vote in dataset._opinions_in(imports)}
    votes = defaultdict(list)
    for vote in latest.values():
        for row in dataset.rows([vote.event_id]):
            votes[row].append(vote)
    return dict(votes)


@result(
    inputs=no_inputs,
    labels=lambda dataset, state: (state.revision, state.classes, dataset.changes().last_number),
    on_disk=False,
)
def _disputes(dataset: EventsDataset, state: LabelState) -> Disputes:
    return find_disputes(state, dataset.votes())


@result(inputs=no_inputs, labels=lambda _, changes: changes.last_number, on_disk=False)
def _revised_ids(dataset: EventsDataset, changes: Changes) -> RevisedIds:
    return RevisedIds(leading_to(dataset.segments, changes), dataset._renamed_by)


def _format_1_edits(
    segment: EventSegment, change: Change, log: Callable[[], list[Decision]]
) -> Iterator[tuple[int, SourceEdit]]:
    """Store format 1 recorded only the time of each edit, so the clock has to place it."""
    if not segment.source_changes:
        return
    row_of = {event_id: row for row, event_id in enumerate(segment.ids)}
    decisions = [decision for decision in log() if decision.revision <= change.after_revision]
    revisions = {
        time: max((d.revision for d in decisions if d.decided_at < time), default=0)
        for time in {edit.imported_at for edit in segment.source_changes}
    }
    for event_id, earlier, label, imported_at in segment.source_changes:
        yield row_of[event_id], SourceEdit(revisions[imported_at], earlier, label, imported_at)
