"""Embeddings or features that sit beside the waveforms: a table, or a NumPy ``.npy`` file."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from tremorlens.data.arrays import map_numbers
from tremorlens.data.errors import InputError
from tremorlens.data.events.catalogue import Layout
from tremorlens.data.events.id_column import id_column, read_ids
from tremorlens.data.events.segment import Rows
from tremorlens.data.events.tabular import feature_columns, find_roles
from tremorlens.data.events.updating import Update
from tremorlens.data.options import ReadOptions
from tremorlens.data.report import ImportReport
from tremorlens.data.tables import Table, read_table, record_plan, time_columns
from tremorlens.data.tables.columns import has_column
from tremorlens.data.tables.quantities import HYPOCENTRE
from tremorlens.data.text import counted, listing

MAX_COLUMNS = 4096
_PICKLES = (".pkl", ".pickle", ".joblib", ".pt", ".pth", ".ckpt", ".npz")


@dataclass(frozen=True)
class Embeddings:
    """``values`` has a row for each of the data set's ``rows``, and a column for each name."""

    names: list[str]
    rows: Rows
    values: NDArray[np.float32]

    @classmethod
    def of(cls, names: Sequence[str], rows: Rows, values: NDArray[np.number]) -> "Embeddings":
        if len(names) > MAX_COLUMNS:
            raise InputError(
                f"An event can have {MAX_COLUMNS:,} embedding values at most, not {len(names):,}."
            )
        order = np.argsort(rows)
        with np.errstate(over="ignore"):
            single = values[order].astype(np.float32)
        single[np.isinf(single)] = np.nan
        return cls(list(names), rows[order], single)

    def from_row(self, first: int) -> "Embeddings":
        later = self.rows >= first
        return Embeddings(self.names, self.rows[later], self.values[later])

    def changes_to(self, names: Sequence[str], had: NDArray[np.float32] | None) -> "Embeddings":
        """The part that differs from what a data set has, in the order of its columns."""
        if had is None or set(names) != set(self.names):
            return self
        place = {name: column for column, name in enumerate(self.names)}
        values = self.values[:, [place[name] for name in names]]
        before = had[self.rows.clip(max=len(had) - 1)]
        same = ((before == values) | (np.isnan(before) & np.isnan(values))).all(axis=1)
        fresh = (self.rows >= len(had)) | ~same
        return Embeddings(list(names), self.rows[fresh], values[fresh])


def is_array(path: Path) -> bool:
    return path.suffix.lower() == ".npy"


def _read_array(path: Path, update: Update, report: ImportReport) -> Embeddings:
    array = map_numbers(path)
    rows = update.catalogue[1]
    if update.copy is not None and array.shape[:1] == update.rows.shape:
        rows = update.rows
    if array.ndim != 2 or len(array) != len(rows) or not array.size:
        raise InputError(
            f"{path.name} has the shape {array.shape}, and the catalogue has {len(rows):,} events. "
            "An array needs one row for each. For only some events, give a table with event_id."
        )
    report.note_file(path)
    report.assumed.append(f"{path.name} names no events, so its order is the catalogue's.")
    return Embeddings.of([f"embedding {n + 1}" for n in range(array.shape[1])], rows, array)


def embedding_columns(table: Table, id_column: str, report: ImportReport) -> pd.DataFrame:
    """A table's columns of numbers. The label is never one, since it would give the answer away."""
    table = table.with_plan(table.plan.with_columns({"id": id_column}))
    roles = find_roles(table, table.plan) | {"id": id_column}
    times = _time_columns(table)
    header = dict(zip(table.columns, table.header, strict=False))
    if len(table.columns) > MAX_COLUMNS + len(roles) + len(times) + 1:
        raise InputError(f"{table.name} has over {MAX_COLUMNS:,} columns of embeddings.")
    record_plan(table, report)
    return feature_columns(table, Layout(roles, list(times), header), report)


def _time_columns(table: Table) -> Sequence[str]:
    """Rows are matched by their ids, so it is not worth asking which of several is the time."""
    try:
        return time_columns(table, table.plan)
    except InputError:
        return ()


def read_embeddings(
    path: Path,
    update: Update,
    revised: Callable[[str], str | None],
    options: ReadOptions,
    report: ImportReport,
) -> Embeddings:
    """For the events that a data set has after ``update``. ``revised`` is as for ``read_ids``."""
    if path.suffix.lower() in _PICKLES:
        raise InputError(
            f"{path.name} is not opened, because such a file can hold code. Save the embeddings "
            "as a table with event_id, or with numpy.save."
        )
    if is_array(path):
        return _read_array(path, update, report)
    table, known = read_table(path, report, options), update.ids.tolist()
    # The columns that were named for the catalogue need not be in this table.
    own = {role: name for role, name in table.plan.columns.items() if has_column(table, name)}
    table = table.with_plan(replace(table.plan, columns=own))
    column = id_column(table, known)
    table, ids = read_ids(table, column, known, revised, report)
    values = embedding_columns(table, column, report)
    rows = pd.Index(known).get_indexer(pd.Index(ids))
    if len(strangers := pd.unique(ids[rows < 0])):
        report.set_aside.append(
            f"The embeddings of {counted(len(strangers), 'event')} that the catalogue does not "
            f"list: {listing(strangers, 3)}."
        )
    means = values[rows >= 0].groupby(rows[rows >= 0]).mean()
    if len(means) < np.count_nonzero(rows >= 0):
        report.assumed.append(f"{table.name}: several rows for one event were averaged.")
    return Embeddings.of(list(means), means.index.to_numpy(), means.to_numpy())


def features_as_embeddings(update: Update) -> Embeddings | None:
    """The features that a data set with waveforms keeps beside them, from its catalogue."""
    earlier, copy = update.earlier, update.copy
    parts = []
    if earlier is not None and earlier.features is not None:
        parts.append(pd.DataFrame(earlier.features, columns=earlier.feature_names))
    if copy is not None and copy.features is not None:
        parts.append(copy.features.iloc[copy.first_rows].set_axis(update.rows))
    if not parts:
        return None
    table = pd.concat(parts)
    table = table[~table.index.duplicated(keep="last")]
    # The place and the size of an event are evidence already, as columns of the catalogue.
    roles = update.catalogue[0].layout.roles
    table = table.drop(columns=[roles.get(role) for role in HYPOCENTRE], errors="ignore")
    if table.columns.empty:
        return None
    return Embeddings.of(list(table), table.index.to_numpy(), table.to_numpy())
