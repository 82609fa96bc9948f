"""Following an event through the imports that gave it another id, and through their undoing."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import takewhile

from tremorlens.data.store.records import Change
from tremorlens.workflows.core.history import Changes

NOT_IMPORTED = " (not imported)"


def leading_to(segments: Sequence[Change], changes: Changes) -> list[Change]:
    """The changes before any import or undo that a data set of these segments has not taken up."""
    own = {segment.number for segment in segments}
    others = {segment.number for segment in changes.segments} - own
    return list(takewhile(lambda c: c.number not in others and c.undoes not in own, changes.all))


class RevisedIds:
    """Decisions, opinions and samples name an event by the id that it had at the time."""

    def __init__(
        self, changes: Sequence[Change], renamed_by: Callable[[Change], Mapping[str, str]]
    ) -> None:
        self._moves: dict[str, list[tuple[int, str]]] = defaultdict(list)
        renamings = {c.number: renamed_by(c) for c in changes if c.kind == "import"}
        for step, change in enumerate(changes):
            for old, new in renamings.get(change.number, {}).items():
                self._moves[old].append((step, new))
            for old, new in renamings.get(change.undoes or 0, {}).items():
                self._moves[new].append((step, old))
        self._revisions = [change.after_revision for change in changes]
        self._numbers = [change.number for change in changes]

    def _follow(self, event_id: str, step: int) -> str:
        while move := next((m for m in self._moves.get(event_id, ()) if m[0] >= step), None):
            step, event_id = move[0] + 1, move[1]
        return event_id

    def since_decision(self, event_id: str, revision: int) -> str:
        """The id now, of the event that had this one when a decision was made."""
        if event_id not in self._moves:
            return event_id
        return self._follow(event_id, bisect_left(self._revisions, revision))

    def since_change(self, event_id: str, change: Change) -> str:
        """The id now, of the event that had this one just after a change."""
        if event_id not in self._moves:
            return event_id
        return self._follow(event_id, bisect_right(self._numbers, change.number))

    def possibly_once(self, event_id: str) -> set[str]:
        """Includes every id that the event ever had, so that a long log is searched quickly."""
        return {event_id, *self._moves}

    def find(self, event_id: str, row_of: Mapping[str, int]) -> int | None:
        """The row of the event that has this id, or else of the last one that gave it up.

        An open page may still use a former id. And once every import is undone, the next one may
        bring an event under any id that it ever had.
        """
        tried = set()
        while event_id not in row_of:
            if event_id in tried or event_id not in self._moves or event_id.endswith(NOT_IMPORTED):
                return None
            tried.add(event_id)
            event_id = self._moves[event_id][-1][1]
        return row_of[event_id]

    def taken_over(self, new_ids: Iterable[str]) -> dict[str, str]:
        """Renamings for the new events that take an id which another event gave up.

        Undoing their import then takes the id away, so their decisions cannot pass to that event.
        """
        return {new + NOT_IMPORTED: new for new in new_ids if new in self._moves}
