"""What a copy of a catalogue changes in the events that were imported before."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from tremorlens.data.errors import Choice, InputError
from tremorlens.data.events.catalogue import Catalogue, combine
from tremorlens.data.events.identity import NEW, Matches, deleted_rows
from tremorlens.data.events.matrix import Matrix
from tremorlens.data.events.segment import Rows
from tremorlens.data.events.source_rows import Listing, Mask, header_of
from tremorlens.data.events.stored import StoredEvents
from tremorlens.data.tables.table import Texts
from tremorlens.data.text import listing

NO_ROWS: Rows = np.zeros(0, dtype=np.intp)


class _Comparison(NamedTuple):
    """``places`` has, for each source row of the copy, its equal in the pool or ``NEW``.

    The masks have an entry for each event of the copy.
    """

    places: Rows
    differs: Mask
    cells_differ: Mask
    """In other columns than the id and the label."""
    files_differ: Mask


@dataclass(frozen=True)
class Update:
    """``rows`` has the data set's row for each event of ``copy``. New events get the next rows.

    With no ``earlier`` events it is a first import, and with no ``copy`` evidence is attached.
    """

    earlier: StoredEvents | None
    copy: Catalogue | None
    rows: Rows
    removed: Rows

    @classmethod
    def first(cls, copy: Catalogue) -> "Update":
        return cls(None, copy, np.arange(len(copy)), NO_ROWS)

    @classmethod
    def attaching(cls, earlier: StoredEvents) -> "Update":
        return cls(earlier, None, NO_ROWS, NO_ROWS)

    @classmethod
    def adding(
        cls,
        earlier: StoredEvents,
        copy: Catalogue,
        matches: Matches,
        corrected: Mask,
        *,
        is_whole: bool,
    ) -> "Update":
        """``corrected`` marks the events that reviewers changed. A copy that holds no others is an
        export of the changes only, and deletes nothing. Nor does one that was not read whole.
        """
        known, copy = matches.rows != NEW, _with_features_of(earlier, copy)
        if "label" not in copy.layout.roles:
            labels = np.where(known, earlier.labels[matches.rows], "")
            copy = copy.with_labels(labels[copy.event_of_row])
        is_change = corrected[matches.rows] | (earlier.labels[matches.rows] != copy.labels)
        changes_only = (known & is_change).all()
        removed = (
            deleted_rows(earlier, copy, matches.rows) if is_whole and not changes_only else NO_ROWS
        )
        rows = np.where(known, matches.rows, len(earlier) + np.cumsum(~known) - 1)
        update = cls(earlier, copy, rows, removed)
        update._check_columns(earlier, copy)
        return update

    def _check_columns(self, earlier: StoredEvents, copy: Catalogue) -> None:
        """Refuse now what could not be put together when the data set is opened."""
        header = header_of(copy.layout, list(copy.cells), copy.facts["file"].iat[0])
        staying = [*earlier.source_rows.headers(self.unlisted), header]
        combine([*staying, *earlier.source_rows.headers(~self.alive[: self.known])])

    @property
    def known(self) -> int:
        """How many rows the data set had."""
        return 0 if self.earlier is None else len(self.earlier)

    @property
    def features_given(self) -> bool:
        """Whether the data set or the copy has features."""
        had = self.earlier is not None and "features" in self.earlier.evidence
        return had or (self.copy is not None and self.copy.features is not None)

    @cached_property
    def is_new(self) -> Mask:
        """For each event of the copy."""
        return self.rows >= self.known

    @cached_property
    def size(self) -> int:
        return self.known + int(self.is_new.sum())

    def _updated(self, name: str, blank: NDArray[np.generic]) -> NDArray[np.generic]:
        values = blank.repeat(self.size)
        if self.earlier is not None:
            values[: self.known] = getattr(self.earlier, name)
        if self.copy is not None:
            values[self.rows] = getattr(self.copy, name)
        return values

    @cached_property
    def ids(self) -> Texts:
        return np.asarray(self._updated("ids", np.array([""], dtype=object)), dtype=object)

    @cached_property
    def labels(self) -> Texts:
        return np.asarray(self._updated("labels", np.array([""], dtype=object)), dtype=object)

    @cached_property
    def times(self) -> NDArray[np.datetime64]:
        times = self._updated("times", np.array(["NaT"], dtype="datetime64[ns]"))
        return np.asarray(times, dtype="datetime64[ns]")

    @cached_property
    def alive(self) -> Mask:
        """The rows that the source has not deleted, after this import."""
        alive = np.ones(self.size, dtype=bool)
        if self.earlier is not None:
            alive[: self.known] = ~self.earlier.removed
        alive[self.rows], alive[self.removed] = True, False
        return alive

    @cached_property
    def unlisted(self) -> Mask:
        """The earlier rows that stay although the copy lacks them."""
        unlisted = self.alive.copy()
        unlisted[self.rows] = False
        return unlisted[: self.known]

    def _rows_with_another(self, name: str) -> Rows:
        if self.earlier is None:
            return NO_ROWS
        rows = np.sort(self.rows[~self.is_new])
        before, after = getattr(self.earlier, name)[rows], getattr(self, name)[rows]
        return rows[(before != after) & ~(pd.isna(before) & pd.isna(after))]

    @cached_property
    def renamed(self) -> Rows:
        return self._rows_with_another("ids")

    @cached_property
    def relabelled(self) -> Rows:
        return self._rows_with_another("labels")

    @cached_property
    def retimed(self) -> Rows:
        return self._rows_with_another("times")

    @cached_property
    def restored(self) -> Rows:
        if self.earlier is None:
            return NO_ROWS
        return np.flatnonzero(self.earlier.removed & self.alive[: self.known])

    @cached_property
    def changed(self) -> Rows:
        """The earlier rows that the copy changes in any way."""
        differing = self.rows[self._comparison.differs]
        return union(self.renamed, self.relabelled, self.retimed, self.restored, differing)

    @cached_property
    def revised(self) -> Rows:
        """The earlier rows with another time, or other cells than the id and the label."""
        return union(self.retimed, self.rows[self._comparison.cells_differ])

    @cached_property
    def moved(self) -> Rows:
        """The earlier rows whose signal may be somewhere else now."""
        named = self.rows[self._comparison.files_differ]
        return union(self.renamed, self.retimed, self.restored, named)

    @cached_property
    def _comparison(self) -> _Comparison:
        earlier, copy = self.earlier, self.copy
        if earlier is None or copy is None or self.is_new.all():
            nothing = np.zeros(len(self.rows), dtype=bool)
            places = np.full(0 if copy is None else len(copy.facts), NEW)
            return _Comparison(places, nothing, nothing, nothing)
        return _compare(earlier, copy, self.rows)

    @cached_property
    def listing(self) -> tuple[Listing, Mask]:
        """The copy as places in the pool, and which of its source rows have to be added to that."""
        assert self.earlier is not None and self.copy is not None
        source, places, facts = self.earlier.source_rows, self._comparison.places, self.copy.facts
        is_added = places == NEW
        files, shifts = np.full(len(places), "", dtype=object), np.zeros_like(places)
        if not is_added.all():
            origins = source.origins.facts
            moved = ~is_added & (facts["file"].to_numpy() != origins["file"][places])
            files = np.where(moved, facts["file"].to_numpy(), "")
            shifts = np.where(is_added, 0, facts["line"].to_numpy() - origins["line"][places])
        places = np.where(is_added, len(source.event) + is_added.cumsum() - 1, places)
        return Listing(places, shifts, files), is_added

    @cached_property
    def catalogue(self) -> tuple[Catalogue, Rows]:
        """Every event that the source has after this import, and the row of each."""
        parts = [] if self.copy is None else [(self.copy, self.rows)]
        if self.earlier is not None and self.unlisted.any():
            parts.insert(0, self.earlier.catalogue_of(self.unlisted))
        plain = [Catalogue(part.cells, part.facts, part.layout) for part, _ in parts]
        return combine(plain), np.concatenate([rows for _, rows in parts])


def _with_features_of(earlier: StoredEvents, copy: Catalogue) -> Catalogue:
    """A column that is blank throughout one file is not read as a feature there."""
    if not (names := earlier.feature_names):
        return copy
    if copy.features is not None:
        lacking, added = set(names) - set(copy.features), set(copy.features) - set(names)
        blank = {n for n in lacking if n in copy.cells and not "".join(copy.cells[n]).strip()}
        if lacking == blank and added <= set(earlier.header.cells):
            return replace(copy, features=copy.features.reindex(columns=names))
    raise InputError(
        f"The data set's features are {listing(names)}, and the table has others.", Choice("name")
    )


def in_row_order(update: Update, matrix: Matrix) -> Matrix:
    """A matrix of the events of ``update.catalogue``. Deleted events are like no other."""
    rows = update.catalogue[1]
    if np.array_equal(rows, np.arange(update.size)):
        return matrix
    whole = np.full((update.size, update.size), np.nanmax(matrix), dtype=np.float32)
    whole[np.ix_(rows, rows)] = matrix
    np.fill_diagonal(whole, 0)
    return whole


def union(*groups: Rows) -> Rows:
    return np.unique(np.concatenate(groups))


def _counterparts(earlier: StoredEvents, events: Rows) -> Rows:
    """For the nth source row of an event, the place of the nth that it had; or else ``NEW``."""
    source, size = earlier.source_rows, max(len(earlier), events.max() + 1)
    had = source.event[source.places]
    counts = np.bincount(had, minlength=size)
    by_event = source.places[np.argsort(had, kind="stable")]
    nth = pd.Series(events).groupby(events).cumcount().to_numpy()
    same_count = (counts == np.bincount(events, minlength=size))[events]
    positions = np.where(same_count, (counts.cumsum() - counts)[events] + nth, 0)
    return np.where(same_count, by_event[positions], NEW)


def _compare(earlier: StoredEvents, copy: Catalogue, rows: Rows) -> _Comparison:
    source, events = earlier.source_rows, rows[copy.event_of_row]
    places = _counterparts(earlier, events)
    holder = source.starts.searchsorted(places, "right") - 1

    def where_holder(fits: list[bool]) -> Mask:
        return np.array(fits)[holder]

    def by_event(found: Mask) -> Mask:
        return (np.bincount(copy.event_of_row[found], minlength=len(copy)) > 0) & (
            rows < len(earlier)
        )

    roles = copy.layout.roles
    differs, cells_differ, files_differ = (places == NEW for _ in range(3))
    # Where an event has a text of its own, we wrote the cell of its time, with as many decimals as
    # the other events needed.
    has_text = copy.facts["text"].to_numpy() != ""
    for name, cells in copy.cells.items():
        had_column = where_holder([name in segment.columns for segment in source.segments])
        if had_column.any():
            other = had_column & (cells.to_numpy() != source.cells[str(name)][places])
            if name in copy.layout.time_columns:
                other &= ~has_text
            differs |= other
            if name not in (roles.get("id"), roles.get("label")):
                cells_differ |= other
        else:
            other = ~had_column
        if name in (roles.get("path"), roles.get("station"), "trace_name"):
            files_differ |= other | ~had_column
    for name in ("format", "text"):
        differs |= copy.facts[name].to_numpy() != source.origins.facts[name][places]
    same_columns = where_holder([set(s.columns) == set(copy.cells) for s in source.segments])
    places = np.where(same_columns & ~differs, places, NEW)
    return _Comparison(places, by_event(differs), by_event(cells_differ), by_event(files_differ))
