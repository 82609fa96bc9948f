"""The queue of suspect labels, and the suggestions for new events."""

from dataclasses import replace

import pandas as pd

from tremorlens.data.store.records import Operation
from tremorlens.workflows.events.dataset import THRESHOLD, EventsDataset
from tremorlens.workflows.events.state import CHECK


class EventRanking(EventsDataset):
    def prepare(self, method: str = "learning") -> None:
        """Measure, compare and rank the events now, if that is not cached. All after it is quick.

        Parameters
        ----------
        method
            As for ``queue``.
        """
        from tremorlens.workflows.events.reasons import measures_of  # slow to load

        super().prepare(method)
        measures_of(self)

    def queue(
        self, count: int | None = None, method: str = "learning", threshold: float = THRESHOLD
    ) -> pd.DataFrame:
        """Rank the undecided events, given every decision so far.

        Parameters
        ----------
        count
            How many events to return; by default all. Data problems are left out.
        method
            ``"learning"``, or ``"paper"`` to rank by the clusterings' votes alone.
        threshold
            From this score up, ``suggested`` is another class than ``label``.

        Returns
        -------
        DataFrame
            ``event_id``, ``label``, ``suggested``, ``score``, ``reason`` and ``confidence``, most
            suspect first. ``score`` is the probability that the label is wrong, and ``confidence``
            the probability that ``suggested`` is right. Events with no label, or with one that
            cannot be judged, come last and have no score.

        Examples
        --------
        >>> queue = demo.events().queue(10)
        >>> len(queue), queue.score.is_monotonic_decreasing
        (10, True)
        """
        from tremorlens.workflows.events.inbox import with_suggestions  # numba is slow to load
        from tremorlens.workflows.events.reasons import reasons  # slow to load

        ranked = self.ranking.current(method, threshold)
        if method == "learning":
            ranked = with_suggestions(self, ranked)
        state, rows = ranked.state, ranked.waiting[:count]
        return pd.DataFrame(
            {
                "event_id": self.stored.ids[rows],
                "label": state.classes.names_at(state.current[rows]),
                "suggested": state.classes.names_at(ranked.suggested[rows]),
                "score": ranked.score[rows],
                "reason": [str(reason) for reason in reasons(self, ranked, rows)],
                "confidence": ranked.confidence[rows],
            }
        )

    def suggestions(self) -> pd.DataFrame:
        """Suggest a class for each event that has no label and no decision. No label changes.

        Returns
        -------
        DataFrame
            ``event_id``, ``suggested`` and ``confidence``, surest first. ``confidence`` is the
            probability that the suggestion is right. Both are blank for an event with no usable
            data, and until two classes have labelled events.

        Examples
        --------
        >>> list(demo.events().suggestions().columns)
        ['event_id', 'suggested', 'confidence']
        """
        from tremorlens.workflows.events.suggestions import suggest  # numba is slow to load

        found = suggest(self)
        order = found.surest_first
        return pd.DataFrame(
            {
                "event_id": self.stored.ids[found.rows[order]],
                "suggested": found.state.classes.names_at(found.suggested[order]),
                "confidence": found.confidence[order],
            }
        )

    def _checked(self, operation: Operation) -> Operation:
        """A blind check gets the suggestion that its page was not told."""
        operation = super()._checked(operation)
        if operation.mode != CHECK or operation.action == "undo":
            return operation
        from tremorlens.workflows.events.inbox import suggested_code  # numba is slow to load

        return replace(operation, suggestion=suggested_code(self, self.row(operation.event_ids[0])))
