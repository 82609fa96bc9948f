"""The stations' faults, as found and as people have overruled them."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np
import pandas as pd

from tremorlens.analysis.series import Array
from tremorlens.analysis.series.faults import MARKED, Fault, find_faults, overruled, without_faults
from tremorlens.data.series.stored import StoredSeries
from tremorlens.data.store.changes import append_change, read_details
from tremorlens.data.store.database import Store
from tremorlens.data.store.records import Change, checked_text
from tremorlens.workflows.core.access import acting_name
from tremorlens.workflows.core.contents import DatasetContents
from tremorlens.workflows.core.results import result


class HasSamples(Protocol):
    store: Store
    overrules: list[Change]

    @property
    def stored(self) -> StoredSeries: ...


@result()
def _found(dataset: HasSamples) -> list[tuple[int, int, int, str, bool, bool]]:
    stored = dataset.stored
    return [(*fault,) for fault in find_faults(stored.values, stored.grid.step_ns / 1e9)]


@result(on_disk=False)
def station_faults(dataset: HasSamples) -> list[Fault]:
    """In order of time. An overrule names times and stations, so it outlives later imports."""
    faults, stored = [Fault(*fault) for fault in _found(dataset)], dataset.stored
    for change in dataset.overrules:
        choice, grid = read_details(dataset.store, change), stored.grid
        # The browser gives times in whole milliseconds.
        start, end = (round((edge - grid.start_ns) / grid.step_ns, 3) for edge in choice["span_ns"])
        first, stop = np.clip([np.floor(start), np.ceil(end)], 0, grid.length).astype(int).tolist()
        for station, name in enumerate(stored.channels):
            if name in choice["stations"]:
                faults = overruled(faults, Fault(station, first, stop, MARKED, choice["use"]))
    return faults


@result(on_disk=False)
def usable_values(dataset: HasSamples) -> Array:
    return without_faults(dataset.stored.values, station_faults(dataset))


def fault_table(dataset: HasSamples) -> pd.DataFrame:
    table, stored = pd.DataFrame(station_faults(dataset), columns=Fault._fields), dataset.stored
    start, end = (
        pd.to_datetime(stored.grid.start_ns + at.astype("int64") * stored.grid.step_ns, utc=True)
        for at in (table["first"], table["stop"])
    )
    table = table.assign(
        station=[stored.channels[at] for at in table.station], start=start, end=end
    )
    return table[["station", "start", "end", "kind", "used", "overruled"]]


def add_overrule(
    dataset: DatasetContents,
    stations: Sequence[str],
    span_ns: tuple[int, int],
    use: bool,
    reviewer: str,
) -> None:
    dataset.check_may_change()
    who = checked_text(acting_name(reviewer), "A reviewer")
    details = {"stations": list(stations), "span_ns": span_ns, "use": bool(use)}
    with dataset.store.writing() as db:
        append_change(db, dataset.record.id, "overrule", who, details=details)
    dataset.reload()


def undo_overrule(dataset: DatasetContents, reviewer: str) -> bool:
    dataset.check_may_change()
    who = acting_name(reviewer).strip()
    with dataset.store.writing() as db:
        if own := [change for change in dataset.changes().overrules if change.reviewer == who]:
            append_change(db, dataset.record.id, "undo", who, undoes=own[-1].number)
    dataset.reload()
    return bool(own)
