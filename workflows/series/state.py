"""Where the labels of a series stand after the decisions so far."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from tremorlens.analysis.series import UNLABELLED, Array
from tremorlens.analysis.series.episodes import segments
from tremorlens.data.series.intervals import NOWHERE, Intervals, edges_of
from tremorlens.data.series.stored import StoredSeries
from tremorlens.data.store.records import Decision
from tremorlens.workflows.core.classes import Classes

CLUSTERS = "clusters"
"""The mode of decisions that accept a clustering."""
CALLS = "calls"
"""The mode of decisions that accept a model's calls."""

Spans = tuple[tuple[int, int], ...]


def _times(nanoseconds: Array) -> pd.DatetimeIndex:
    return pd.to_datetime(np.asarray(nanoseconds, np.int64), utc=True)


@dataclass(frozen=True)
class SeriesState:
    """Labels are positions in ``classes``, one per sample; UNLABELLED where there is none."""

    stored: StoredSeries
    classes: Classes
    revision: int
    decisions: Sequence[Decision]
    """The standing decisions, oldest first."""

    @cached_property
    def _labelling(self) -> list[Decision]:
        return [decision for decision in self.decisions if decision.action == "label"]

    @cached_property
    def _relabelled(self) -> Intervals:
        return _spans(self._labelling)

    def _positions(self, intervals: Intervals, otherwise: str = "") -> Array:
        """The class of each interval, with ``otherwise`` last, where NOWHERE finds it."""
        codes = [*intervals.code, otherwise]
        return np.array([self.classes.position.get(code, UNLABELLED) for code in codes], np.int16)

    @cached_property
    def original(self) -> Array:
        source = self.stored.intervals
        return self._positions(source, self.stored.unlisted)[source.on_grid(self.stored.grid)]

    @cached_property
    def current(self) -> Array:
        holding = self._relabelled.on_grid(self.stored.grid)
        decided = self._positions(self._relabelled)[holding]
        return np.where(holding == NOWHERE, self.original, decided)

    @cached_property
    def opened(self) -> Array:
        """The samples on which a reviewer has decided, or said that they are unsure."""
        return _spans(self.decisions).on_grid(self.stored.grid) != NOWHERE

    def accepted(self, mode: str) -> Array:
        """The samples whose label was accepted from a clustering, or from a model's calls."""
        is_accepted = np.array([d.mode == mode for d in self._labelling] + [False])
        return is_accepted[self._relabelled.on_grid(self.stored.grid)]

    def _accepted_share(self, mode: str) -> float:
        return float(self.accepted(mode).sum() / max((self.current != UNLABELLED).sum(), 1))

    @cached_property
    def clustered_share(self) -> float:
        """The share of the labelled samples whose label is an accepted cluster."""
        return self._accepted_share(CLUSTERS)

    @cached_property
    def called_share(self) -> float:
        """The share of the labelled samples whose label is a model's accepted call."""
        return self._accepted_share(CALLS)

    def _codes_between(self, edges: Array) -> tuple[Array, Array]:
        """The source's code between each edge and the next, and the code that stands there."""
        source, decided = self.stored.intervals, self._relabelled
        imported = np.append(source.code, self.stored.unlisted)[source.holding(edges)]
        latest = decided.holding(edges)
        return imported, np.where(latest == NOWHERE, imported, np.append(decided.code, "")[latest])

    def _imported_when_decided(self, edges: Array, imported: Array) -> Array:
        """Where the source changed after the decision that stands, the code that it had before."""
        revisions = np.array([d.revision for d in self._labelling] + [np.inf])
        decided_at = revisions[self._relabelled.holding(edges)]
        for change in reversed(self.stored.changes):
            edited = change.spans.holding(edges)
            later = (edited != NOWHERE) & (decided_at <= change.after_revision)
            imported = np.where(later, np.append(change.spans.code, "")[edited], imported)
        return imported

    def spans_by_own_code(self, spans_ns: Spans, code: str) -> dict[str, Spans]:
        """Divide spans that are given the class ``code`` among the codes merged into that class."""
        chosen = Intervals.of([(start, end, code, "") for start, end in spans_ns])
        edges = edges_of(self.stored.intervals, self._relabelled, chosen)
        members = [other for other in self.classes.position if self.classes.together(code, other)]
        which = np.full(len(edges) - 1, members.index(code))
        for codes in self._codes_between(edges):  # the code that stands wins over the source's
            for number, member in enumerate(members):
                which[codes == member] = number
        by_code = defaultdict(list)
        for first, stop, number in segments(np.where(chosen.holding(edges) < 0, NOWHERE, which)):
            if number != NOWHERE:
                by_code[members[number]].append((int(edges[first]), int(edges[stop])))
        return {member: tuple(spans) for member, spans in by_code.items()}

    def spans(self) -> pd.DataFrame:
        """Every listed or decided span, to the exact times given, none overlapping another.

        ``changed`` says whether a reviewer gave the span another class than the source did then.
        """
        source, decided = self.stored.intervals, self._relabelled
        edges = edges_of(source, decided, *(change.spans for change in self.stored.changes))
        listed, latest = source.holding(edges), decided.holding(edges)
        imported, standing = self._codes_between(edges)
        imported = self._imported_when_decided(edges, imported)
        # A later decision with no note does not drop an earlier one's.
        with_note = _spans([decision for decision in self.decisions if decision.note])
        noted = with_note.holding(edges)
        noted[latest == NOWHERE] = NOWHERE
        layers = np.column_stack([listed, latest, noted, pd.factorize(imported)[0]])
        first, stop, _ = segments(np.unique(layers, axis=0, return_inverse=True)[1].ravel()).T
        keep = (listed[first] != NOWHERE) | (latest[first] != NOWHERE)
        first, stop = first[keep], stop[keep]
        imported, standing = imported[first], standing[first]
        listed, latest, noted, _ = layers[first].T
        credits = [(d.reviewer, d.decided_at) for d in self._labelling] + [("", "")]
        reviewer, decided_at = np.array(credits, dtype=object)[latest].T
        note = np.append(with_note.note, "")[noted]
        return pd.DataFrame(
            {
                "start": _times(edges[first]),
                "end": _times(edges[stop]),
                "label": np.array(list(map(self.classes.name_of, standing)), dtype=object),
                "original_label": imported,
                "reviewer": reviewer,
                "decided_at": decided_at,
                "note": np.where(note != "", note, np.append(source.note, "")[listed]),
                "changed": standing != imported,
            }
        )

    @cached_property
    def conflicts(self) -> pd.DataFrame:
        """Spans whose decision stands against something that its reviewer had not seen."""
        rows = [*self._against_source(), *self._against_reviewers()]
        table = pd.DataFrame(rows, columns=["start", "end", "label", "other", "reason"])
        return table.assign(start=_times(table.start), end=_times(table.end))

    def _against_source(self) -> Iterator[tuple[int, int, str, str, str]]:
        source, decided = self.stored.intervals, self._relabelled
        revisions = np.array([d.revision for d in self._labelling] + [np.inf])
        for change in self.stored.changes:
            edges = edges_of(source, decided, change.spans)
            latest, changed = decided.holding(edges), change.spans.holding(edges)
            ours = self._positions(decided)[latest]
            now = self._positions(source, self.stored.unlisted)[source.holding(edges)]
            was = self._positions(change.spans)[changed]
            clash = (changed != NOWHERE) & (revisions[latest] <= change.after_revision)
            clash &= (now != ours) & (now != was)
            for first, stop, key in segments(np.where(clash, latest * 1000 + now + 1, NOWHERE)):
                if key != NOWHERE:
                    label, other, old = self.classes.names_at(
                        np.array([ours[first], now[first], was[first]])
                    )
                    reason = (
                        f"The source changed from {old or 'unknown'} to {other or 'unknown'} "
                        f"after this was decided as {label}."
                    )
                    yield edges[first], edges[stop], label, other, reason

    def _against_reviewers(self) -> Iterator[tuple[int, int, str, str, str]]:
        decided, name = self._relabelled, self.classes.name_of
        revisions = np.array([d.revision for d in self._labelling])
        for number, last in enumerate(self._labelling):
            if last.seen is None:
                continue
            for other in range(np.searchsorted(revisions, last.seen, side="right"), number):
                earlier = self._labelling[other]
                start, end = (
                    decided.start_ns[[other, number]].max(),
                    decided.end_ns[[other, number]].min(),
                )
                if start >= end or earlier.origin == last.origin:
                    continue
                later = slice(number + 1, None)
                settled = (decided.start_ns[later] <= start) & (decided.end_ns[later] >= end)
                if name(earlier.label) != name(last.label) and not settled.any():
                    reason = (
                        f"{last.reviewer} chose {name(last.label)} without seeing that "
                        f"{earlier.reviewer} had chosen {name(earlier.label)}."
                    )
                    yield start, end, name(last.label), name(earlier.label), reason


def _spans(decisions: Sequence[Decision]) -> Intervals:
    return Intervals.of([(d.start_ns or 0, d.end_ns or 0, d.label, d.note) for d in decisions])
