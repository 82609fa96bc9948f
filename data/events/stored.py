"""An events data set on disk, composed from the segments that its imports wrote."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from tremorlens.data.arrays import load_array
from tremorlens.data.events.catalogue import Catalogue, Layout, combine, facts_of
from tremorlens.data.events.network import ORIGIN_ROLES, Network
from tremorlens.data.events.segment import EventSegment, Rows
from tremorlens.data.events.source_rows import Mask, SourceRows, joined
from tremorlens.data.events.waveforms import Samples, Waveforms
from tremorlens.data.plan import Plan
from tremorlens.data.tables import Table, numeric_columns
from tremorlens.data.tables.quantities import hypocentre_columns
from tremorlens.data.tables.table import Texts

NO_SEGMENT = -1


class LabelEdit(NamedTuple):
    """A newer copy of the catalogue changed a label. ``segment`` is a position in ``segments``."""

    row: int
    earlier: str
    label: str
    segment: int


def _standing(folders: Sequence[Path]) -> list[EventSegment]:
    """The last complete segment, and those after it."""
    segments = []
    for folder in reversed(folders):
        segments.append(EventSegment(folder))
        if segments[-1].is_complete:
            break
    return segments[::-1]


class StoredEvents:
    """One row for each event, in the order in which they were first imported.

    An event keeps its row when it is revised, and when the source deletes it. Each large part is
    read when it is first used.
    """

    def __init__(self, folders: Sequence[Path]) -> None:
        self.segments = _standing(folders)
        size = self.segments[-1].size
        self.ids: Texts = np.full(size, "", dtype=object)
        self.labels: Texts = np.full(size, "", dtype=object)
        """Class codes in the newest copy of the catalogue; "" for none."""
        self.problems: Texts = np.full(size, "", dtype=object)
        """Why an event cannot be judged; "" if it can."""
        self.times: NDArray[np.datetime64] = np.full(size, np.datetime64("NaT", "ns"))
        self.removed: Mask = np.zeros(size, dtype=bool)
        """The events that the source has deleted."""
        self.signal_segment: Rows = np.full(size, NO_SEGMENT)
        """The position in ``segments`` of the one that holds the event's traces or features."""
        self.moved_segment: Rows = np.zeros(size, dtype=np.intp)
        """The position of the one that added the event, or last changed where its signal is."""
        self.label_edits: list[LabelEdit] = []
        """Oldest first. Those made under store format 1 are in the first segment itself."""
        self.former_ids: dict[int, list[str]] = {}
        """By row, for the events whose id the source has revised. Newest first."""
        self._signal_times = self.times.copy()
        for position, segment in enumerate(self.segments):
            self._apply(position, segment)
        self.evidence = [kind for s in self.segments for kind in s.evidence][-1:]
        """``waveforms``, ``features`` or ``dissimilarities``, if there are any.

        When waveforms follow features, the features go on as ``embeddings``.
        """
        for position, segment in enumerate(self.segments):
            if segment.evidence and segment.evidence != self.evidence:
                self.signal_segment[self.signal_segment == position] = NO_SEGMENT
        self.feature_names = self.segments[-1].feature_names
        named = [segment.embedding_names for segment in self.segments if segment.embedding_names]
        self.embedding_names = named[-1] if named else []

    def _apply(self, position: int, segment: EventSegment) -> None:
        rows, known = segment.rows, self.segments[position - 1].size if position else 0
        edited = (rows < known) & (self.labels[rows] != segment.labels)
        for row, label in zip(rows[edited].tolist(), segment.labels[edited], strict=True):
            self.label_edits.append(LabelEdit(row, self.labels[row], label, position))
        for row in rows[(rows < known) & (self.ids[rows] != segment.ids)].tolist():
            self.former_ids.setdefault(row, []).insert(0, self.ids[row])
        self.ids[rows], self.labels[rows] = segment.ids, segment.labels
        self.problems[rows], self.times[rows] = segment.problems, segment.times
        self.removed[segment.removed], self.removed[segment.restored] = True, False
        self.moved_segment[known : segment.size] = self.moved_segment[segment.moved] = position
        self.signal_segment[segment.signal_rows] = position
        self._signal_times[segment.signal_rows] = self.times[segment.signal_rows]

    def __len__(self) -> int:
        return len(self.ids)

    def up_to(self, count: int) -> "StoredEvents":
        """The data set as it was with the first ``count`` of its ``segments``."""
        return StoredEvents([segment.folder for segment in self.segments[:count]])

    @cached_property
    def first_labels(self) -> Texts:
        """Each event's label when it was first imported."""
        first, labels = self.segments[0], self.labels.copy()
        for edit in reversed(self.label_edits):
            labels[edit.row] = edit.earlier
        if earlier := {c.event_id: c.earlier for c in reversed(first.source_changes)}:
            for row, event_id in enumerate(first.ids):
                labels[row] = earlier.get(event_id, labels[row])
        return labels

    @cached_property
    def features(self) -> NDArray[np.float64] | None:
        """Events by ``feature_names``; NaN where a cell was blank."""
        holders = [segment for segment in self.segments if "features" in segment.evidence]
        if "features" not in self.evidence:
            return None
        if len(holders) == 1 and len(holders[0].signal_rows) == len(self):
            return holders[0].features()
        values = np.full((len(self), len(self.feature_names)), np.nan)
        for segment in holders:
            values[segment.signal_rows] = segment.features()
        return values

    @cached_property
    def embeddings(self) -> NDArray[np.float32] | None:
        """Events by ``embedding_names``, beside their waveforms; NaN where an event has none.

        Embeddings with other columns take the place of all those before them.
        """
        if not (names := self.embedding_names):
            return None
        values = np.full((len(self), len(names)), np.nan, np.float32)
        for segment in self.segments:
            if segment.embedding_names == names:
                values[segment.array("embedded_rows")] = segment.array("embeddings")
            elif segment.embedding_names:
                values[:] = np.nan
        return values

    @cached_property
    def dissimilarities(self) -> NDArray[np.float32] | None:
        """Square and symmetric, with a zero diagonal."""
        holders = [segment for segment in self.segments if "dissimilarities" in segment.evidence]
        return load_array(holders[-1].folder / "dissimilarities.npy") if holders else None

    @cached_property
    def waveforms(self) -> Waveforms | None:
        holders = [
            at for at, segment in enumerate(self.segments) if "waveforms" in segment.evidence
        ]
        if not holders:
            return None
        traces = self._joined_traces(holders) if holders[1:] else self._traces_in(holders[0])
        moved_s = np.nan_to_num((self._signal_times - self.times) / np.timedelta64(1, "s"))
        return replace(traces, start_s=traces.start_s + moved_s[traces.event])

    def _traces_in(self, position: int) -> Waveforms:
        traces = self.segments[position].waveforms()
        assert traces is not None
        return traces

    def _joined_traces(self, holders: Sequence[int]) -> Waveforms:
        parts = []
        for position in holders:
            own = self._traces_in(position)
            stands = self.signal_segment[own.event] == position
            columns = own.event, own.offsets[:-1], np.diff(own.offsets), own.rate_hz, own.start_s
            parts.append([column[stands] for column in (*columns, own.channels, own.problems)])
        whole = [np.concatenate(column) for column in zip(*parts, strict=True)]
        order = np.argsort(whole[0], kind="stable")
        event, first, sizes, rate_hz, start_s, channels, problems = (c[order] for c in whole)
        offsets = np.concatenate([[0], sizes.cumsum()])
        files = [segment.folder / "samples.npy" for segment in self.segments]
        samples = Samples(files, offsets, self.signal_segment[event], first)
        return Waveforms(samples, offsets, rate_hz, event, channels, start_s, problems)

    @cached_property
    def source_rows(self) -> SourceRows:
        return SourceRows(self.segments)

    @cached_property
    def network(self) -> Network:
        return Network(self.segments, self.source_rows)

    @cached_property
    def origins(self) -> dict[str, NDArray[np.float64]]:
        """Latitude, longitude and depth (km) by row: the catalogue's, or else a file of picks'."""
        columns = self.numeric_columns() if "latitude" in self.roles else {}
        if "latitude" in self.roles and (features := self.features) is not None:
            placed = {self.roles.get(role) for role in ORIGIN_ROLES}
            named = zip(self.feature_names, features.T, strict=True)
            columns |= {name: np.array(own, float) for name, own in named if name in placed}
        blank = np.full(len(self), np.nan)
        found = {role: columns.get(self.roles.get(role, ""), blank).copy() for role in ORIGIN_ROLES}
        for row, origin in self.network.attached_origins().items():
            if np.isnan(found["latitude"][row]):
                for role, value in origin.items():
                    found[role][row] = value
        return found

    @cached_property
    def header(self) -> Catalogue:
        """The columns and the layout of ``catalogue``, without reading its rows."""
        return combine(self.source_rows.headers(~self.removed))

    @property
    def layout(self) -> Layout:
        return self.header.layout

    @property
    def roles(self) -> dict[str, str]:
        return self.layout.roles

    @cached_property
    def formats(self) -> list[str]:
        return self.source_rows.formats(~self.removed)

    def catalogue_of(self, *groups: Mask) -> tuple[Catalogue, Rows]:
        """The source rows of groups of events, without their origins, and each event's row."""
        facts = self.ids, self.times, self.labels
        parts = [part for events in groups for part in self.source_rows.parts(events, *facts)]
        rows = np.concatenate([rows for _, rows in parts])
        return joined([catalogue for catalogue, _ in parts]), pd.unique(rows)

    @cached_property
    def catalogue(self) -> Catalogue:
        """The source rows for an export: the events that the newest copy lacks, then that copy.

        Events that the source deleted are left out.
        """
        whole, source = self.catalogue_of(~self.removed)[0], self.source_rows
        ids, times, labels = (whole.facts[name].to_numpy() for name in ("id", "time", "label"))
        facts = facts_of(ids, times, labels, **source.origins_of(~self.removed))
        return replace(whole, facts=facts, envelopes=source.origins.envelopes)

    @cached_property
    def catalogue_rows(self) -> Rows:
        """The row of each event in ``catalogue``."""
        rows = pd.unique(self.source_rows.event[self.source_rows.places])
        return rows[~self.removed[rows]]

    @cached_property
    def table(self) -> pd.DataFrame:
        """Every source column as text. An event with several source rows shows its first."""
        catalogue, rows = self.catalogue_of(~self.removed, self.removed)
        first = catalogue.first_rows[np.argsort(rows)]
        return catalogue.cells[list(self.header.cells)].iloc[first].reset_index(drop=True)

    def numeric_columns(self, rows: Rows | None = None) -> dict[str, NDArray[np.float64]]:
        """The columns of numbers that are neither features nor the id, label, time or source."""
        named = [self.roles.get(role, "") for role in ("id", "label", "station", "analyst", "path")]
        skip = {*named, *self.layout.time_columns, *self.feature_names, *row_counters(self.layout)}
        skip |= set(self.embedding_names) - set(self.roles.values())
        plan = Plan(
            columns=self.roles, units=self.layout.units, decimal=self.layout.decimal or None
        )
        cells = self.table if rows is None else self.table.iloc[rows].reset_index(drop=True)
        table = Table("", cells, (), np.arange(len(cells)), plan)
        placed = {name: v for name, v in hypocentre_columns(table).items() if name not in skip}
        return numeric_columns(table, skip) | placed


def row_counters(layout: Layout) -> list[str]:
    """The unnamed columns in which pandas and R number the rows."""
    return [
        name
        for name, typed in layout.header.items()
        if not typed.strip() or name.casefold().startswith("unnamed:") or name.casefold() == "index"
    ]
