"""A data set of channels on a time grid, with labels over spans of time."""

from __future__ import annotations

import datetime as dt
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Self

import numpy as np
import pandas as pd

from tremorlens.analysis.classifiers.folds import commonest
from tremorlens.analysis.series import UNLABELLED, Array
from tremorlens.analysis.series.episodes import segments
from tremorlens.data.errors import InputError
from tremorlens.data.series.grid import JITTER, SECOND_NS, describe_step, stamp
from tremorlens.data.series.stored import StoredSeries, load_series
from tremorlens.data.store.records import Change, Operation
from tremorlens.data.tables import format_times, table_bytes
from tremorlens.data.tables.columns import bare_key, name_key
from tremorlens.data.tables.times import time_zone
from tremorlens.data.text import counted, listing
from tremorlens.workflows.core.contents import per_import
from tremorlens.workflows.core.dataset import Dataset
from tremorlens.workflows.core.history import History
from tremorlens.workflows.core.output import write_output
from tremorlens.workflows.core.predictions import NO_ROW, Keys
from tremorlens.workflows.core.progress import report_progress
from tremorlens.workflows.core.results import no_inputs, result
from tremorlens.workflows.series import faults
from tremorlens.workflows.series.state import SeriesState

if TYPE_CHECKING:
    from tremorlens.analysis.series.network import Network

Moment = str | dt.datetime | np.datetime64
QUICK_VALUES = 1_000_000  # up to this many, the network average is not worth a job


def to_nanoseconds(moment: Moment) -> int:
    """A time with no zone is in UTC."""
    try:
        found = pd.to_datetime(moment, format="ISO8601", utc=True).as_unit("ns")
    except (ValueError, TypeError, AttributeError, OverflowError):
        found = pd.NaT
    if pd.isna(found):
        raise InputError(f"“{moment}” is not a time. Write it like 2017-05-08T08:11:00Z.")
    return found.value


class SeriesDataset(Dataset):
    """Sample i stands for the ``step_s`` seconds from ``times[i]``."""

    kind = "series"
    row_noun = "sample"

    @per_import
    def stored(self) -> StoredSeries:
        revisions = [segment.after_revision for segment in self.segments]
        return load_series(list(zip(self.folders, revisions, strict=True)))

    @per_import
    def times(self) -> Array:
        """``datetime64[ns]`` in UTC, evenly spaced."""
        return self.stored.grid.times_ns().view("datetime64[ns]")

    @property
    def step_s(self) -> float:
        return self.stored.grid.step_ns / SECOND_NS

    @property
    def channels(self) -> tuple[str, ...]:
        return self.stored.channels

    @property
    def units(self) -> tuple[str, ...]:
        """One per channel; "" where the files named none."""
        return self.stored.units

    @property
    def values(self) -> Array:
        """``values[sample, channel]`` as measured, with NaN in gaps. Not to be changed."""
        return self.stored.values

    @property
    def timezone(self) -> str:
        """The data's local time as the import gave it, such as ``Europe/Rome`` or ``UTC+08:00``."""
        return self.stored.timezone

    @property
    def zone(self) -> dt.tzinfo:
        return time_zone(self.timezone)

    def summary(self) -> str:
        grid = self.stored.grid
        return (
            f"{counted(len(self.channels), 'channel')}, every {describe_step(grid.step_ns)}, "
            f"{stamp(grid.start_ns)[:10]} to {stamp(grid.end_ns - grid.step_ns)[:10]}"
        )

    def channel(self, name: str) -> int:
        """A channel's column in ``values``, from its name in any case."""
        for key in (str, name_key, bare_key):
            found = [i for i, known in enumerate(self.channels) if key(known) == key(name)]
            if len(found) == 1:
                return found[0]
        raise InputError(
            f"“{self.name}” has no channel “{name}”. It has {listing(self.channels, 30)}."
        )

    def row_keys(self) -> Keys:
        return self.times.view(np.int64)

    def grid_places(self, times_ns: Array) -> Array:
        """The sample that holds each time, were the grid endless. A clock may be a little early."""
        grid = self.stored.grid
        return (times_ns - grid.start_ns + int(JITTER * grid.step_ns)) // grid.step_ns

    def rows_of_keys(self, keys: Keys, change: Change) -> Array:
        samples = self.grid_places(keys)
        return np.where((samples >= 0) & (samples < self.stored.grid.length), samples, NO_ROW)

    def frame(self) -> pd.DataFrame:
        """Return a copy of the measurements.

        Returns
        -------
        DataFrame
            One column per channel, indexed by time in UTC, with NaN in gaps.
        """
        index = pd.DatetimeIndex(self.times, tz="UTC", name="time")
        return pd.DataFrame(self.values, index, list(self.channels), copy=True)

    def usable_values(self) -> Array:
        """``values`` as the models read them: with gaps in place of the stations' faults."""
        return faults.usable_values(self)

    def faults(self) -> pd.DataFrame:
        """List the stretches in which a station does not measure the ground.

        Returns
        -------
        DataFrame
            ``station``, ``start``, ``end`` and ``kind``: ``glitch``, ``dead``, ``saturated``, or
            ``marked`` by a person. ``used`` says whether the models read the stretch, and
            ``overruled`` whether a person chose that.
        """
        return faults.fault_table(self)

    def overrule(
        self, start: Moment, end: Moment, *, use: bool, reviewer: str, stations: Sequence[str] = ()
    ) -> None:
        """Let the models read a span although it looks like a fault, or keep it from them.

        Parameters
        ----------
        start, end
            The span holds ``start`` but not ``end``. A time with no zone is in UTC.
        use
            Whether the models read it.
        reviewer
            Who decides.
        stations
            By default, all.
        """
        span_ns = to_nanoseconds(start), to_nanoseconds(end)
        self.check_targets(Operation("unsure", reviewer, spans_ns=(span_ns,)))
        named = [stations] if isinstance(stations, str) else stations or self.channels
        names = [self.channels[self.channel(name)] for name in named]
        faults.add_overrule(self, names, span_ns, use, reviewer)

    def undo_overrule(self, reviewer: str) -> bool:
        """Take back a reviewer's latest ``overrule``.

        Parameters
        ----------
        reviewer
            Whose choice to take back. Nobody can undo another's.

        Returns
        -------
        bool
            False if the reviewer has none left.
        """
        return faults.undo_overrule(self, reviewer)

    def network(self) -> Network:
        """The network average, and every channel with its gaps filled from it."""
        return _network(self)

    def state(self) -> SeriesState:
        """Every sample's label, now and as imported."""
        return _state(self, self.history())

    def labels(self) -> Array:
        """Return each sample's label after all decisions.

        Returns
        -------
        ndarray
            Positions in ``classes().names``; -1 where there is no label.
        """
        return self.state().current

    def background(self) -> int:
        """The position of the class that fills the time between episodes, or -1 if none does."""
        state = self.state()
        unlisted = state.classes.position.get(self.stored.unlisted)
        return commonest(state.current) if unlisted is None else unlisted

    def episodes(self, label: str | None = None) -> pd.DataFrame:
        """List the unbroken runs of a class, in time order.

        Parameters
        ----------
        label
            The class's name. By default, every class but the background.

        Returns
        -------
        DataFrame
            ``start``, ``end`` and ``label``; and ``first`` and ``stop``, the same span in samples.
        """
        state, grid = self.state(), self.stored.grid
        spans = segments(state.current)
        if label is None:
            spans = spans[~np.isin(spans[:, 2], [UNLABELLED, self.background()])]
        else:
            spans = spans[spans[:, 2] == self.class_position(label)]
        first, stop, position = spans.T
        start, end = (
            pd.to_datetime(grid.start_ns + at * grid.step_ns, utc=True) for at in (first, stop)
        )
        return pd.DataFrame(
            {
                "start": start,
                "end": end,
                "label": state.classes.names_at(position),
                "first": first,
                "stop": stop,
            }
        )

    def class_position(self, label: str) -> int:
        classes = self.classes()
        if (code := classes.find(label)) is None:
            known = listing(classes.names) or "none"
            raise InputError(f"“{self.name}” has no class “{label}”. It has {known}.")
        return classes.position[code]

    def check_targets(self, operation: Operation) -> None:
        if not operation.spans_ns or operation.event_ids:
            raise InputError("A decision on a series must name at least one span, and no event.")
        grid = self.stored.grid
        for start, end in operation.spans_ns:
            if start >= end:
                raise InputError("A span must end after it starts.")
            # The browser gives times in whole milliseconds.
            if max(grid.start_ns - start, end - grid.end_ns) >= 10**6:
                raise InputError(
                    f"The span reaches outside “{self.name}”, which runs from "
                    f"{stamp(grid.start_ns)} to {stamp(grid.end_ns)}."
                )

    def keeping_own_codes(self, operation: Operation) -> list[Operation]:
        by_code = self.state().spans_by_own_code(operation.spans_ns, operation.label)
        return [replace(operation, label=code, spans_ns=spans) for code, spans in by_code.items()]

    def source_codes(self) -> set[str]:
        return {*self.stored.intervals.code, self.stored.unlisted} if self.segments else set()

    def decide(self, start: Moment, end: Moment, label: str, reviewer: str, note: str = "") -> None:
        """Give a span of time a label. It is on disk when this returns.

        Parameters
        ----------
        start, end
            The span holds ``start`` but not ``end``. A time with no zone is in UTC.
        label
            A class's name. The label that the span has already means "keep". A new name becomes a
            class.
        reviewer
            Who decides.
        note
            Kept in the log and the export.
        """
        spans = ((to_nanoseconds(start), to_nanoseconds(end)),)
        operation = Operation("label", reviewer, class_name=str(label), spans_ns=spans, note=note)
        self.record_operations([operation])

    def corrections(self) -> pd.DataFrame:
        spans = self.state().spans()
        return spans[spans.changed].drop(columns="changed")

    def differences_to(self, later: Self) -> pd.DataFrame:
        sides = {"before": self, "after": later}
        labels = {
            name: pd.Series(side.state().classes.names_at(side.labels()), index=side.times)
            for name, side in sides.items()
        }
        both = pd.concat(labels, axis=1, sort=True).fillna("")
        starts = np.flatnonzero((both != both.shift()).any(axis=1))
        edges = np.r_[both.index.to_numpy(), both.index[-1] + pd.Timedelta(seconds=later.step_s)]
        edges = format_times(edges.astype("datetime64[ns]")[np.r_[starts, len(both)]])
        runs = both.iloc[starts].reset_index(drop=True).assign(start=edges[:-1], end=edges[1:])
        return runs.loc[runs.before != runs.after, ["start", "end", "before", "after"]]

    def conflicts(self) -> pd.DataFrame:
        """List the decided spans that the source or another reviewer has labelled otherwise.

        Returns
        -------
        DataFrame
            ``start``, ``end``, the ``label`` that stands, the ``other`` one, and the ``reason``.
        """
        return self.state().conflicts.copy()

    def export_formats(self) -> list[str]:
        return ["csv", "xlsx"]

    def export_labels(self, path: Path, format: str | None, changed_only: bool) -> list[str]:
        if format not in (None, *self.export_formats()):
            raise InputError(f"A series exports as csv, xlsx or log, not as {format}.")
        spans = self.corrections() if changed_only else self.state().spans().drop(columns="changed")
        write_output(self.store, {path: table_bytes(spans, format) if format else spans})
        return []


@result(version=2, slow=lambda dataset: dataset.values.size > QUICK_VALUES, lasting=True)
def _network(dataset: SeriesDataset) -> Network:
    from tremorlens.analysis.series.network import combine_stations

    report_progress("Combining the stations")
    return combine_stations(dataset.usable_values(), dataset.step_s)


@result(
    inputs=no_inputs,
    labels=lambda _, history: (history.revision, history.changes.classes),
    on_disk=False,
)
def _state(dataset: SeriesDataset, history: History) -> SeriesState:
    return SeriesState(dataset.stored, history.changes.classes, history.revision, history.standing)
