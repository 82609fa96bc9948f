"""Decisions on events, and the reference events of each class."""

from collections.abc import Iterable

import pandas as pd

from tremorlens.data.store.marks import joined_marks
from tremorlens.data.store.records import Operation
from tremorlens.workflows.events import references
from tremorlens.workflows.events.dataset import EventsDataset
from tremorlens.workflows.events.state import GROUP


class EventDeciding(EventsDataset):
    def decide(
        self,
        event_id: str,
        label: str,
        reviewer: str,
        note: str = "",
        *,
        second: str | None = None,
        marks: Iterable[str] = (),
    ) -> None:
        """Give an event a label. It is on disk when this returns.

        Parameters
        ----------
        event_id
            As in the catalogue.
        label
            A class's name. The label that the event has already means "keep". A new name becomes a
            class.
        reviewer
            Who decides.
        note
            Kept in the log and the export.
        second
            Another class that the event may belong to. A new name becomes a class.
        marks
            Any of ``"noise"``, ``"several events"`` and ``"badly cut"``. A marked event does not
            teach the ranking. Each decision replaces the event's second class and marks.

        Examples
        --------
        >>> events = demo.events()
        >>> event = events.outcomes().iloc[0]
        >>> events.decide(event.event_id, event.label, "me", marks=["badly cut"])
        >>> int(events.outcomes().badly_cut.sum()), events.undo("me")
        (1, True)
        """
        self.decide_group([event_id], label, reviewer, note, second=second, marks=marks)

    def decide_group(
        self,
        event_ids: Iterable[str],
        label: str,
        reviewer: str,
        note: str = "",
        *,
        second: str | None = None,
        marks: Iterable[str] = (),
    ) -> None:
        """Give several events one label, as one step that one undo takes back.

        Parameters
        ----------
        event_ids
            As in the catalogue. If one is unknown, nothing is recorded.
        label, reviewer, note, second, marks
            As for ``decide``.
        """
        ids = tuple(dict.fromkeys(map(str, event_ids)))
        mode = GROUP if len(ids) > 1 else ""
        operation = Operation(
            "label",
            reviewer,
            class_name=str(label),
            event_ids=ids,
            note=note,
            mode=mode,
            second_name="" if second is None else str(second),
            marks=joined_marks(marks),
        )
        self.record_operations([operation])

    def mark_unsure(
        self, event_id: str, reviewer: str, note: str = "", *, marks: Iterable[str] = ()
    ) -> None:
        """Leave the label as it is, and move the event from the queue to the list to settle.

        Parameters
        ----------
        event_id, reviewer, note, marks
            As for ``decide``.
        """
        operation = Operation(
            "unsure", reviewer, event_ids=(event_id,), note=note, marks=joined_marks(marks)
        )
        self.record_operations([operation])

    def pin_reference(self, event_id: str) -> None:
        """Make an event a reference event of its class. ``undo_class_edit`` takes this back.

        Parameters
        ----------
        event_id
            An event that has a label. A class can have 12 reference events.
        """
        references.pin_reference(self, event_id)

    def unpin_reference(self, event_id: str) -> None:
        """Take an event out of the reference events. Its label stays.

        Parameters
        ----------
        event_id
            As in the catalogue.
        """
        references.unpin_reference(self, event_id)

    def references(self) -> pd.DataFrame:
        """List the reference events of every class.

        Returns
        -------
        DataFrame
            ``label``, ``event_id`` and ``problem``. That is blank unless the event has another
            label by now, or has left the catalogue.
        """
        state = self.state()
        rows = [
            (state.classes.name_of(found.code), found.event_id, found.problem(state))
            for found in references.references(self)
        ]
        return pd.DataFrame(rows, columns=["label", "event_id", "problem"])
