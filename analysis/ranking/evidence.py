"""Everything that is known about the events without looking at a label."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from tremorlens.analysis.hierarchy import Tree
from tremorlens.analysis.mislabels.clusterings import LINKAGES, Clusterings
from tremorlens.analysis.ranking.axes import Axes, Floats, Places
from tremorlens.analysis.ranking.columns import ColumnScale
from tremorlens.analysis.ranking.described import DescribedTraces
from tremorlens.analysis.ranking.neighbours import Cells, Points

# Full matrices and trees cover at most this many events.
SAMPLE_SIZE = 3000


@dataclass(frozen=True)
class Views:
    """What the kernel is computed from, with one row for each of ``rows``."""

    rows: Places  # catalogue rows, ascending
    embedding: Floats  # the coordinates of the views, side by side
    table: Floats  # standard scores of the features and the catalogue's columns


@dataclass(frozen=True)
class FittedViews(Views):
    """The views of the events that the axes were fitted to."""

    widths: Places
    weights: Floats
    subjects: list[str]
    column_names: list[str]  # of the catalogue's columns, which come last in ``table``
    table_weight: float


@dataclass(frozen=True)
class Basis:
    """What it takes to describe later events as the fitted ones were, and to search those."""

    axes: Axes
    landmark_traces: DescribedTraces | None
    feature_scales: dict[str, ColumnScale]
    column_scales: dict[str, ColumnScale]
    points: Points  # their distance is the combined dissimilarity
    cells: Cells


@dataclass(frozen=True)
class Evidence:
    """Dataclasses of arrays and plain values, so that it can be stored without pickle."""

    rows: Places  # catalogue rows that can be judged, ascending
    stand_in: Places  # for each, its own place in the sample or that of its nearest
    frequencies_hz: NDArray[np.float64]
    slow_traces: Places  # the catalogue row of each
    recordings: NDArray[np.integer]  # (catalogue row, station) pairs

    # One row per catalogue row.
    seconds: NDArray[np.float64]  # since 1970; NaN if unknown
    spectra: NDArray[np.float32]
    neighbours: NDArray[np.int32]
    neighbour_dissimilarities: NDArray[np.float32]

    # Over the sample, which is drawn from the fitted events.
    sample: Places  # catalogue rows, ascending
    paper_matrix: NDArray[np.float32]
    combined_matrix: NDArray[np.float32]
    linkages: NDArray[np.float64]  # of the paper's matrix, one for each of LINKAGES

    # Possible groups: a place in ``rows``, then those nearest it, or -1; and how far those are.
    surroundings: NDArray[np.int32]
    surrounding_dissimilarities: NDArray[np.float32]

    fitted: FittedViews
    added: Views | None  # the events that came or changed after the fit
    basis: Basis | None  # a matrix has none
    added_points: Floats | None = None  # like ``basis.points``, for ``added.rows``

    @property
    def n_events(self) -> int:
        return len(self.neighbours)

    def places(self) -> Places:
        """For each catalogue row, its place in ``rows``; -1 if it cannot be judged."""
        place = np.full(self.n_events, -1)
        place[self.rows] = np.arange(len(self.rows))
        return place

    def nearest(self, count: int) -> Places:
        """For each of ``rows``, the places in ``rows`` of its nearest events."""
        return self.places()[self.neighbours[self.rows, :count]]

    def points(self, rows: Places) -> Floats:
        """The descriptors of these catalogue rows, as in ``Basis``. A matrix has no columns."""
        if self.basis is None:
            return np.empty((len(rows), 0), np.float32)
        points = self.basis.points.take(np.searchsorted(self.fitted.rows, rows), 0, mode="clip")
        if self.added and self.added_points is not None:
            later = np.isin(rows, self.added.rows)
            points[later] = self.added_points[np.searchsorted(self.added.rows, rows[later])]
        return points

    def clusterings(self) -> Clusterings:
        """The paper's five clusterings of the sample, with their trees ready."""
        trees = {name: Tree(np.array(self.linkages[i])) for i, name in enumerate(LINKAGES)}
        return Clusterings(self.paper_matrix, trees)
