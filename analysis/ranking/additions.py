"""Events that come or change after a fit: described alone, and placed among the fitted ones."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tremorlens.analysis.mislabels.spectra import mean_by_event, on_grid, trace_spectra
from tremorlens.analysis.mislabels.traces import Traces
from tremorlens.analysis.ranking.axes import Floats, Places
from tremorlens.analysis.ranking.columns import Columns, numbered, standard_scores
from tremorlens.analysis.ranking.described import described_traces
from tremorlens.analysis.ranking.evidence import Basis, Evidence, Views
from tremorlens.analysis.ranking.kernels import KernelMap, time_views, waveform_views
from tremorlens.analysis.ranking.neighbours import (
    Found,
    Points,
    among_points,
    search_cells,
    split_into_cells,
)
from tremorlens.analysis.ranking.sources import (
    TIME_WEIGHT,
    Times,
    combined_points,
    epoch_seconds,
    unit_points,
)

# An event whose point shifts by less than this keeps its place in other events' lists.
SAME_POINT = 1e-2


@dataclass(frozen=True)
class Description:
    """A row for each of ``views.rows``. The last two fields are as in ``Evidence``."""

    views: Views
    seconds: Floats
    points: Floats
    spectra: Floats
    slow_traces: Places
    recordings: NDArray[np.integer]


@dataclass(frozen=True)
class NearestLists:
    """The nearest events to each of ``owners``, nearest first. All are catalogue rows."""

    owners: Places
    members: NDArray[np.int32]
    distances: Points


@dataclass(frozen=True)
class Pairs:
    """Events that may belong in the lists of others. Both are catalogue rows."""

    owners: NDArray[np.int32]
    members: NDArray[np.int32]
    distances: Points


@dataclass(frozen=True)
class Addition:
    """What one import adds to the evidence. Its size follows that of the import."""

    description: Description
    moved: NDArray[np.bool_]  # the event is new, or its point has changed
    stand_in: Places
    neighbours: NearestLists
    surroundings: NearestLists  # of those that are centres of possible groups
    near_centres: Pairs  # those that are close enough to an earlier centre

    @property
    def rows(self) -> Places:
        return self.description.views.rows


def describe_waveforms(
    fit: Evidence,
    traces: Traces,
    rows: Places,
    times: Times = None,
    columns: Columns | None = None,
    features: Floats | None = None,
) -> Description | None:
    """Describe the events ``rows`` on the fit's frequencies and axes; None if none has a signal.

    ``times``, ``columns`` and ``features`` have one item for each of ``rows``.
    """
    basis = _basis_of(fit)
    assert basis.landmark_traces is not None
    traces = replace(traces, usable=traces.usable & np.isin(traces.event, rows))
    band = on_grid(fit.frequencies_hz, traces.rate_hz, traces.usable)
    chosen, spectra = trace_spectra(traces, band)
    if not len(chosen):
        return None
    found, described = described_traces(traces, chosen, spectra, fit.frequencies_hz)
    axes, kept = basis.axes.for_later_events(), np.searchsorted(rows, found)
    seconds = epoch_seconds(times, len(rows))[kept]
    views = waveform_views(axes, basis.landmark_traces.followed_by(described))
    beside = {} if features is None else numbered(features)
    table = np.c_[
        standard_scores(beside, basis.feature_scales, len(rows)),
        standard_scores(columns or {}, basis.column_scales, len(rows)),
    ][kept]
    return Description(
        views=Views(found, _embedding(fit, views, seconds), table),
        seconds=seconds,
        points=unit_points(axes, combined_points(axes, described)),
        spectra=mean_by_event(spectra, described.event)[1],
        slow_traces=traces.event[band.slow].astype(np.intp),
        recordings=np.unique(np.c_[found[described.event], described.station], axis=0),
    )


def describe_features(
    fit: Evidence,
    table: NDArray[Any],
    rows: Places,
    times: Times = None,
    columns: Columns | None = None,
) -> Description | None:
    """Like ``describe_waveforms``. ``table`` holds the fit's columns for ``rows``."""
    basis, kept = _basis_of(fit), np.isfinite(table).any(axis=1)
    if not kept.any():
        return None
    seconds = epoch_seconds(times, len(rows))[kept]
    scores = standard_scores(numbered(table), basis.feature_scales, len(rows))[kept]
    others = standard_scores(columns or {}, basis.column_scales, len(rows))[kept]
    return Description(
        views=Views(rows[kept], _embedding(fit, [], seconds), np.c_[scores, others]),
        seconds=seconds,
        points=unit_points(basis.axes, np.nan_to_num(scores)),
        spectra=np.empty((len(scores), 0), np.float32),
        slow_traces=np.empty(0, np.intp),
        recordings=np.empty((0, 2), np.intp),
    )


def _basis_of(fit: Evidence) -> Basis:
    assert fit.basis is not None and fit.added is None, "not a fit to waveforms or features"
    return fit.basis


def _embedding(fit: Evidence, signal_views: list[KernelMap], seconds: Floats) -> Floats:
    """``signal_views`` cover the landmarks and then the later events."""
    axes = _basis_of(fit).axes
    seconds = np.r_[fit.seconds[fit.rows[axes.landmarks]], seconds]
    views = signal_views + time_views(axes.for_later_events(), seconds, TIME_WEIGHT)
    return np.hstack([view.coordinates[len(axes.landmarks) :] for view in views])


def latest_rows(parts: Sequence[Places]) -> tuple[Places, Places]:
    """The distinct rows of all parts, and where each last occurs in their concatenation."""
    joined = np.concatenate([np.empty(0, np.intp), *parts])
    rows, from_end = np.unique(joined[::-1], return_index=True)
    return rows, len(joined) - 1 - from_end


class _Positions:
    """The point of every event: the fit's, unless one of the descriptions has a newer one."""

    def __init__(self, fit: Evidence, descriptions: Sequence[Description]) -> None:
        self._fit, self._basis = fit, _basis_of(fit)
        self._rows, last = latest_rows([d.views.rows for d in descriptions])
        parts = [self._basis.points[:0], *(d.points for d in descriptions)]
        self._points = np.concatenate(parts, dtype=np.float32)[last]

    def of(self, rows: Places) -> Points:
        """NaN for an event that has not been described."""
        found = np.full((len(rows), self._points.shape[1]), np.nan, np.float32)
        for known, points in ((self._fit.rows, self._basis.points), (self._rows, self._points)):
            there = np.isin(rows, known)
            found[there] = points[np.searchsorted(known, rows[there])]
        return found

    def nearest(self, rows: Places, width: int) -> NearestLists:
        """Search all events, for ``rows`` of the descriptions."""
        if not len(rows):
            return NearestLists(rows, np.empty((0, width), np.int32), np.empty((0, width), "f4"))
        fit, basis, queries = self._fit, self._basis, np.searchsorted(self._rows, rows)
        cells = basis.cells.without(np.flatnonzero(np.isin(fit.rows, self._rows)))
        fitted = search_cells(basis.points, cells, self._points, queries, width)
        later = among_points(self._points)(queries, np.arange(len(self._rows)), width)
        members = np.hstack([fit.rows[fitted[0]], self._rows[later[0]]]).astype(np.int32)
        distances = np.hstack([fitted[1], later[1]])
        order = np.argsort(distances, axis=1, kind="stable")[:, :width]
        return NearestLists(
            rows, np.take_along_axis(members, order, 1), np.take_along_axis(distances, order, 1)
        )


def _search_all(points: Points, queries: Points, width: int) -> Found:
    cells = split_into_cells(points, exact=True)
    return search_cells(points, cells, queries, np.arange(len(queries)), width)


def fitted_surroundings(fit: Evidence) -> NearestLists:
    rows = fit.rows[fit.surroundings]
    return NearestLists(rows[:, 0], rows[:, 1:].astype(np.int32), fit.surrounding_dissimilarities)


def place(fit: Evidence, earlier: Sequence[Addition], new: Description) -> Addition:
    """Find the new events' neighbours among the fit, the earlier additions and each other."""
    rows, points = new.views.rows, np.ascontiguousarray(new.points, np.float32)
    descriptions = [addition.description for addition in earlier]
    shifts = np.linalg.norm(_Positions(fit, descriptions).of(rows) - points, axis=1)
    positions = _Positions(fit, [*descriptions, new])

    lists = [fitted_surroundings(fit), *(addition.surroundings for addition in earlier)]
    centres, last = latest_rows([part.owners for part in lists])
    reach = np.concatenate([part.distances.max(axis=1, initial=0) for part in lists])[last]
    width = fit.surroundings.shape[1] - 1
    near, distances = _search_all(points, positions.of(centres), min(width, len(rows)))
    inside = distances < reach[:, None]

    # New events are centres as often as fitted ones, so that a new family can be found as a group.
    share = len(fit.surroundings) / len(fit.rows)
    drawn = np.isnan(shifts) & (np.floor((rows + 1) * share) > np.floor(rows * share))
    sample_points = _basis_of(fit).points[np.searchsorted(fit.rows, fit.sample)]
    # Half precision is ample for coordinates, and nearly halves what an import writes.
    views = replace(new.views, embedding=new.views.embedding.astype(np.float16))
    return Addition(
        description=replace(new, views=views, points=points.astype(np.float16)),
        moved=~(shifts < SAME_POINT),
        stand_in=_search_all(sample_points, points, 1)[0][:, 0],
        neighbours=positions.nearest(rows, fit.neighbours.shape[1]),
        surroundings=positions.nearest(rows[drawn | np.isin(rows, centres)], width),
        near_centres=Pairs(
            centres[np.nonzero(inside)[0]].astype(np.int32),
            rows[near[inside]].astype(np.int32),
            distances[inside],
        ),
    )
