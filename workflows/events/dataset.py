"""A data set of labelled events."""

from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from ...data.errors import InputError
from ...data.events.stored import StoredEvents
from ...data.records import Operation
from ..dataset import Dataset
from .state import NO_LABEL, LabelState, replay


class EventsDataset(Dataset):
    """The catalogue as imported, and the decisions made on it."""

    kind = "events"
    _state: LabelState | None = None

    @cached_property
    def stored(self) -> StoredEvents:
        return StoredEvents(self.folder)

    @cached_property
    def _row_of(self) -> dict[str, int]:
        return {event_id: row for row, event_id in enumerate(self.stored.ids)}

    @cached_property
    def _source_labels(self) -> tuple[np.ndarray, np.ndarray]:
        return pd.factorize(self.stored.labels)

    def __len__(self) -> int:
        return len(self.stored.ids)

    def __bool__(self) -> bool:
        return True

    def summary(self) -> str:
        times = self.stored.times[~np.isnat(self.stored.times)].astype("datetime64[D]")
        return f"{len(self):,} events" + (f", {times.min()} to {times.max()}" if len(times) else "")

    def row(self, event_id: str) -> int:
        """The event's position in the catalogue."""
        try:
            return self._row_of[event_id]
        except KeyError:
            raise InputError(f"“{self.name}” has no event “{event_id}”.") from None

    def state(self) -> LabelState:
        """Every event's label now."""
        log, state = self.decisions(), self._state
        classes, revision = self.classes(), log[-1].revision if log else 0
        if state is None or (state.revision, state.classes) != (revision, classes):
            which, codes = self._source_labels
            positions = np.array([classes.position.get(code, NO_LABEL) for code in codes])
            state = self._state = replay(log, positions[which], classes, self._row_of)
        return state

    def check_targets(self, operation: Operation) -> None:
        if not operation.event_ids or operation.spans_ns:
            raise InputError("A decision on events must name at least one event, and no span.")
        for event_id in operation.event_ids:
            self.row(event_id)

    def decide(self, event_id: str, label: str, reviewer: str, note: str = "") -> None:
        """Give an event a label. The label that it has already means "keep"."""
        self.decide_group([event_id], label, reviewer, note)

    def decide_group(self, event_ids: list[str], label: str, reviewer: str, note: str = "") -> None:
        """Give several events one label, as one step that one undo takes back."""
        ids = tuple(dict.fromkeys(map(str, event_ids)))
        for event_id in ids:
            self.row(event_id)  # before a new label becomes a class
        code, mode = self.code_for(str(label)), "group" if len(ids) > 1 else ""
        self.record_operations([Operation("label", reviewer, code, ids, note=note, mode=mode)])

    def mark_unsure(self, event_id: str, reviewer: str, note: str = "") -> None:
        """Leave the label as it is, and take the event out of the queue for a second look."""
        self.record_operations([Operation("unsure", reviewer, event_ids=(event_id,), note=note)])

    def outcomes(self) -> pd.DataFrame:
        """One row per event, in catalogue order: its label now, and who decided on it.

        ``label`` is a class name; ``changed`` says whether it differs from ``original_label``,
        the class as imported, by a decision or by a class's new name.
        """
        state = self.state()
        credits = np.full((len(self), 3), "", dtype=object)
        for row, decisions in state.history.items():
            last = decisions[-1]
            note = last.note if last.action == "label" else f"unsure: {last.note}".rstrip(": ")
            credits[row] = last.reviewer, last.decided_at, note
        labels = state.names(state.current)
        return pd.DataFrame(
            {
                "event_id": self.stored.ids,
                "label": labels,
                "original_label": self.stored.labels,
                "changed": labels != self.stored.labels,
                **dict(zip(("reviewer", "decided_at", "note"), credits.T, strict=True)),
            }
        )

    def export_formats(self) -> list[str]:
        from .exporting import formats_for

        return list(formats_for(self))

    def export_labels(self, path: Path, format: str | None, changed_only: bool) -> list[str]:
        from .exporting import export_events

        return export_events(self, path, format, changed_only)
