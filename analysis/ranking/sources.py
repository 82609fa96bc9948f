"""Evidence from waveforms, from a feature table or from a dissimilarity matrix."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tremorlens.analysis.errors import AnalysisError
from tremorlens.analysis.hierarchy import build_tree
from tremorlens.analysis.mislabels.clusterings import LINKAGES
from tremorlens.analysis.mislabels.dissimilarity import l1_matrix
from tremorlens.analysis.mislabels.spectra import event_spectra, mean_by_event
from tremorlens.analysis.mislabels.traces import Traces
from tremorlens.analysis.ranking.axes import NEGLIGIBLE, Axes, Floats, Kernel, Places
from tremorlens.analysis.ranking.columns import (
    Columns,
    fit_scales,
    numbered,
    standard_scores,
    without_ids,
)
from tremorlens.analysis.ranking.described import DescribedTraces, described_traces
from tremorlens.analysis.ranking.evidence import SAMPLE_SIZE, Basis, Evidence, FittedViews
from tremorlens.analysis.ranking.groups import CENTRES, LARGEST_GROUP
from tremorlens.analysis.ranking.kernels import (
    WEIGHTS,
    KernelMap,
    squared_distances,
    time_views,
    waveform_views,
)
from tremorlens.analysis.ranking.neighbours import (
    Points,
    Search,
    among_dissimilarities,
    among_points,
    split_into_cells,
)
from tremorlens.analysis.sampling import spread_evenly

# Kept for each event: twice what any score uses, so that lists stay full as events drop out.
NEIGHBOURS = 40
# Weights of the views before they are fitted to the labels. Features or a matrix count like the
# waveforms; time and the catalogue's columns are weaker signs of a class.
SIGNAL_WEIGHT = sum(WEIGHTS.values())
TIME_WEIGHT = 2.0
COLUMNS_WEIGHT = 3.0
# In the combined dissimilarity. An automatic onset can be wrong, so it counts less.
ONSET_SHARE = 0.4

Times = NDArray[Any] | None
Usable = NDArray[np.bool_] | bool


def from_waveforms(
    traces: Traces,
    times: Times = None,
    columns: Columns | None = None,
    features: Floats | None = None,
) -> Evidence:
    """The combined dissimilarity joins the log spectrum and the band envelopes.

    ``features`` or embeddings, with a row for each event, are further evidence for the kernel.
    """
    spectra = event_spectra(traces)
    rows, described = described_traces(
        traces, spectra.traces, spectra.by_trace, spectra.frequencies_hz
    )
    axes, seconds = Axes.for_catalogue(len(rows)), epoch_seconds(times, traces.n_events)[rows]
    views = waveform_views(axes, described) + time_views(axes, seconds, TIME_WEIGHT)
    points = unit_points(axes, combined_points(axes, described))
    landmark_traces = described.of_events(axes.landmarks)
    recordings = np.unique(np.c_[rows[described.event], described.station], axis=0)
    del described  # most of the memory that a large catalogue takes
    step = float(spectra.frequencies_hz[1] - spectra.frequencies_hz[0])
    paper = l1_matrix(spectra.by_event[rows[spread_evenly(len(rows), SAMPLE_SIZE)]], step)
    columns = without_ids(columns, rows)
    scales = fit_scales(columns, seconds)
    beside = {} if features is None else numbered(features[rows])
    feature_scales = fit_scales(beside, seconds)
    basis = Basis(axes, landmark_traces, feature_scales, scales, points, split_into_cells(points))
    table = np.c_[
        standard_scores(beside, feature_scales, len(rows)),
        standard_scores(columns, scales, len(rows)),
    ]
    fitted = _fitted_views(rows, views, table, COLUMNS_WEIGHT, list(scales))
    del views
    return replace(
        _from_points(fitted, basis, traces.n_events, seconds, paper),
        frequencies_hz=spectra.frequencies_hz,
        spectra=spectra.by_event,
        slow_traces=traces.event[spectra.slow].astype(np.intp),
        recordings=recordings,
    )


def combined_points(axes: Axes, traces: DescribedTraces) -> Floats:
    """One point per event, from one row per trace."""
    parts = {
        "mean spectrum": (traces.log_spectra, 1),
        "mean record": (traces.shapes.record, 1),
        "mean onset": (traces.shapes.onset, ONSET_SHARE),
    }
    return np.hstack(
        [
            axes.standardised(name, mean_by_event(part, traces.event)[1]) * weight
            for name, (part, weight) in parts.items()
        ]
    )


def unit_points(axes: Axes, points: Floats) -> Points:
    """Centred, in units of the root mean square distance between the fitted events."""
    scaled = np.ascontiguousarray(axes.standardised("points", points), np.float32)
    scaled /= np.sqrt(2)
    return scaled


def from_features(
    table: NDArray[Any], times: Times = None, columns: Columns | None = None, usable: Usable = True
) -> Evidence:
    """Features count as standard scores, and a blank as the mean. A row of blanks is not judged."""
    table, count = np.asarray(table, float), len(table)
    rows = np.flatnonzero(np.isfinite(table).any(axis=-1) & usable)
    if table.ndim != 2 or not len(rows):
        raise AnalysisError("The feature table holds no numbers.")
    axes, seconds = Axes.for_catalogue(len(rows)), epoch_seconds(times, count)[rows]
    features, columns = numbered(table[rows]), without_ids(columns, rows)
    feature_scales, column_scales = fit_scales(features, seconds), fit_scales(columns, seconds)
    if not feature_scales and len(rows) > 1:
        raise AnalysisError("Every feature is constant or an id, so events cannot be told apart.")
    scores = standard_scores(features, feature_scales, len(rows))
    filled = np.nan_to_num(scores)
    paper = l1_matrix(filled[spread_evenly(len(rows), SAMPLE_SIZE)], 1 / max(filled.shape[1], 1))
    points = unit_points(axes, filled)
    basis = Basis(axes, None, feature_scales, column_scales, points, split_into_cells(points))
    scores = np.c_[scores, standard_scores(columns, column_scales, len(rows))]
    views = time_views(axes, seconds, TIME_WEIGHT)
    fitted = _fitted_views(rows, views, scores, SIGNAL_WEIGHT, list(column_scales))
    return _from_points(fitted, basis, count, seconds, paper)


def from_dissimilarities(
    matrix: NDArray[Any], times: Times = None, columns: Columns | None = None, usable: Usable = True
) -> Evidence:
    """The two halves are averaged. An event without a known dissimilarity is not judged."""
    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1]:
        raise AnalysisError(f"A dissimilarity matrix is square, but this one is {matrix.shape}.")
    count = len(matrix)
    known = np.zeros(count, bool)
    for row, values in enumerate(matrix):
        partners = np.isfinite(values) & (np.arange(count) != row)
        known |= partners
        known[row] |= partners.any()
    rows = np.flatnonzero(known & usable)
    if not len(rows):
        raise AnalysisError("The matrix holds no dissimilarity between two events.")
    sample = spread_evenly(len(rows), SAMPLE_SIZE)
    corner = matrix[np.ix_(rows[sample], rows[sample])]
    corner = corner[np.isfinite(corner)]
    typical = float(corner.mean()) if corner.any() else 1.0
    if (corner < -(NEGLIGIBLE**2) * abs(typical)).any() or np.nan_to_num(
        matrix.diagonal()
    ).mean() > typical:
        raise AnalysisError(
            "The matrix seems to hold similarities. Dissimilarities are never negative, and are "
            "smallest on the diagonal; for correlations, give 1 minus each value."
        )

    def between(a: Places, b: Places) -> Floats:
        there, back = matrix[np.ix_(rows[a], rows[b])], matrix[np.ix_(rows[b], rows[a])].T
        both = (np.where(np.isnan(there), back, there) + np.where(np.isnan(back), there, back)) / 2
        both = np.where(np.isfinite(both), both, typical).clip(0)
        return np.where(a[:, None] == b, 0, both).astype(np.float32)

    axes, seconds = Axes.for_catalogue(len(rows)), epoch_seconds(times, count)[rows]
    kernels: dict[str, Kernel] = {
        "laplacian": lambda a, b: np.exp(-between(a, b) / typical),
        "gaussian": lambda a, b: np.exp(-((between(a, b) / typical) ** 2)),
    }
    views = [
        KernelMap(axes.embed(name, kernel, len(rows)), SIGNAL_WEIGHT / 2, "matrix")
        for name, kernel in kernels.items()
    ]
    views += time_views(axes, seconds, TIME_WEIGHT)
    columns = without_ids(columns, rows)
    scales = fit_scales(columns, seconds)
    table = standard_scores(columns, scales, len(rows))
    fitted = _fitted_views(rows, views, table, COLUMNS_WEIGHT, list(scales))
    square = between(sample, sample).astype(np.float32, copy=False)
    return _assemble(fitted, count, seconds, among_dissimilarities(between), square, square.copy())


def epoch_seconds(times: Times, count: int) -> Floats:
    if times is None:
        return np.full(count, np.nan)
    times = np.asarray(times)
    if times.dtype.kind == "M":
        return (times - np.datetime64(0, "s")) / np.timedelta64(1, "s")
    return times.astype(float)


def _fitted_views(
    rows: Places,
    views: list[KernelMap],
    table: Floats,
    table_weight: float,
    column_names: list[str],
) -> FittedViews:
    return FittedViews(
        rows=rows,
        embedding=np.hstack([view.coordinates for view in views]),
        table=table,
        widths=np.array([view.coordinates.shape[1] for view in views]),
        weights=np.array([view.weight for view in views], float),
        subjects=[view.subject for view in views],
        column_names=column_names,
        table_weight=table_weight,
    )


def _from_points(
    fitted: FittedViews, basis: Basis, n_events: int, seconds: Floats, paper_matrix: Points
) -> Evidence:
    # In single precision, identical events would come out about 0.001 apart.
    sample = basis.points[spread_evenly(len(basis.points), SAMPLE_SIZE)].astype(float)
    combined = np.sqrt(squared_distances(sample, sample), dtype=np.float32)
    search = among_points(basis.points, basis.cells)
    return replace(
        _assemble(fitted, n_events, seconds, search, paper_matrix, combined), basis=basis
    )


def _assemble(
    fitted: FittedViews,
    n_events: int,
    seconds: Floats,
    search: Search,
    paper_matrix: Points,
    combined_matrix: Points,
) -> Evidence:
    rows, count = fitted.rows, len(fitted.rows)
    sample, centres = spread_evenly(count, SAMPLE_SIZE), spread_evenly(count, CENTRES)
    everyone = np.arange(count)
    nearest, distances = search(everyone, everyone, min(NEIGHBOURS, count - 1))
    surrounding, surrounding_distances = search(centres, everyone, min(LARGEST_GROUP, count) - 1)
    stand_in = everyone.copy() if count == len(sample) else search(everyone, sample, 1)[0][:, 0]
    stand_in[sample] = sample
    np.fill_diagonal(combined_matrix, 0)

    def by_catalogue_row(values: NDArray[Any], missing: float, dtype: type) -> NDArray[Any]:
        result: NDArray[Any] = np.full((n_events, *values.shape[1:]), missing, dtype)
        result[rows] = values
        return result

    return Evidence(
        rows=rows,
        stand_in=np.searchsorted(sample, stand_in),
        frequencies_hz=np.empty(0),
        slow_traces=np.empty(0, np.intp),
        recordings=np.empty((0, 2), np.intp),
        seconds=by_catalogue_row(seconds, np.nan, np.float64),
        spectra=np.empty((n_events, 0), np.float32),
        neighbours=by_catalogue_row(rows[nearest], -1, np.int32),
        neighbour_dissimilarities=by_catalogue_row(distances, np.nan, np.float32),
        sample=rows[sample],
        paper_matrix=paper_matrix,
        combined_matrix=combined_matrix,
        linkages=np.array([build_tree(paper_matrix, method).linkage for method in LINKAGES]),
        surroundings=np.c_[centres, surrounding].astype(np.int32),
        surrounding_dissimilarities=surrounding_distances,
        fitted=fitted,
        added=None,
        basis=None,
    )
