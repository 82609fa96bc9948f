"""The slow parts of the learning ranking, which no decision on a labelled event changes."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from tremorlens.analysis.mislabels.clusterings import Codes
from tremorlens.analysis.parallel import one_blas_thread
from tremorlens.analysis.ranking.axes import LANDMARKS, Floats, Places
from tremorlens.analysis.ranking.blend import Blend, blend_views
from tremorlens.analysis.ranking.evidence import Evidence
from tremorlens.analysis.ranking.smoother import Smoother

# The nearest events that may share an event's error.
LOOK_ALIKES = 20
# The other events keep at least this share of a prediction when the look-alikes are left out.
LEAST_REST = 0.25


@dataclass(frozen=True)
class FittedKernel:
    """It depends only on the fitted events and their labels, so later events leave it as it is."""

    blend: Blend
    coordinates: Floats


KernelSource = Callable[[Places], FittedKernel]
"""Returns the kernel for the labels of the fitted events, perhaps from a cache."""


def fit_kernel(evidence: Evidence, labels: Places) -> FittedKernel:
    """``labels`` are those of ``evidence.fitted.rows``."""
    with one_blas_thread():  # as in a ranking, so that any process gives the same numbers
        return FittedKernel(*blend_views(evidence.fitted, labels))


def teaching_sample(labels: Codes) -> Places:
    """The labels that the kernel is fitted to: a fixed sample of each class, and -1 for the rest.

    So in a large catalogue, taking one label away seldom calls for a new kernel. The classes are
    numbered afresh, so that one which the fitted events lack changes nothing.
    """
    order, sample = np.random.default_rng(0).permutation(len(labels)), np.full(len(labels), -1)
    shuffled = labels[order]
    for code, label in enumerate(np.flatnonzero(np.bincount(labels + 1)[1:])):
        sample[order[shuffled == label][:LANDMARKS]] = code
    return sample


class Regression:
    """The kernel's coordinates for each of ``evidence.rows``, and the regressions on them.

    ``labels`` are those of ``evidence.fitted.rows``, which the kernel is fitted to.
    """

    def __init__(self, evidence: Evidence, labels: Places, kernel: FittedKernel) -> None:
        self.labels, self._evidence, self._kernel = labels, evidence, kernel
        self._smoother: tuple[Floats, Smoother] | None = None
        self._look_alikes: tuple[Codes, sparse.csr_array] | None = None
        self.coordinates = self._kernel.coordinates
        fitted, added = evidence.fitted, evidence.added
        if added or len(fitted.rows) != len(evidence.rows):
            # Rows that are not among the fitted ones are all overwritten below.
            among_fitted = np.searchsorted(fitted.rows, evidence.rows)
            self.coordinates = self.coordinates.take(among_fitted, axis=0, mode="clip")
        if added:
            places = evidence.places()[added.rows]
            self.coordinates[places] = self._kernel.blend.coordinates_of(added, fitted)

    @property
    def kept_columns(self) -> Places:
        """The columns of the evidence's table that the kernel uses."""
        return self._kernel.blend.columns.kept

    def by_subject(self, places: Places) -> dict[str, Floats]:
        """These events' coordinates after the constant, as a sum with a part for each subject."""
        evidence, matrix = self._evidence, self._kernel.blend.matrix
        fitted, added, rows = evidence.fitted, evidence.added, evidence.rows[places]
        embedding = fitted.embedding.take(np.searchsorted(fitted.rows, rows), axis=0, mode="clip")
        if added:
            at = np.searchsorted(added.rows, rows).clip(max=len(added.rows) - 1)
            is_added = added.rows[at] == rows
            embedding[is_added] = added.embedding[at[is_added]]
        parts: dict[str, Floats] = {}
        stops = np.cumsum(fitted.widths)
        for subject, start, stop in zip(fitted.subjects, stops - fitted.widths, stops, strict=True):
            part = embedding[:, start:stop] @ matrix[start:stop]
            parts[subject] = parts[subject] + part if subject in parts else part
        if len(self.kept_columns):
            has_features = fitted.table.shape[1] > len(fitted.column_names)
            rest = self.coordinates[places, 1:] - sum(parts.values())
            parts["features" if has_features else "columns"] = rest
        return parts

    def on(self, weights: Floats) -> Smoother:
        """The regression on the events that have a weight."""
        if self._smoother is None or not np.array_equal(weights, self._smoother[0]):
            fitted, self._look_alikes = np.flatnonzero(weights), None
            self._smoother = weights, Smoother(self.coordinates, fitted, weights[fitted])
        return self._smoother[1]

    def look_alikes(self, places: Codes, given: Codes) -> sparse.csr_array:
        """For the latest regression, a matrix with a row for each of ``places``.

        It turns the events' residuals into the part of each prediction that is due to the nearest
        events with the same ``given`` label: the change if the others took their place.
        """
        assert self._smoother is not None
        if self._look_alikes is None or not np.array_equal(given, self._look_alikes[0]):
            evidence = self._evidence
            nearest = evidence.places()[evidence.neighbours[evidence.rows[places], :LOOK_ALIKES]]
            alike = (given[nearest] == given[places, None]) & (given[nearest] >= 0)
            alike[:, 1:] &= nearest[:, 1:] != nearest[:, :-1]  # a short list repeats its last event
            shares = self._smoother[1].shares(places.astype(np.intp), nearest) * alike
            shares /= (1 - shares.sum(axis=1, keepdims=True)).clip(LEAST_REST)
            starts = np.arange(len(places) + 1) * nearest.shape[1]
            shape = len(places), len(given)
            self._look_alikes = (
                given,
                sparse.csr_array((shares.ravel(), nearest.ravel(), starts), shape),
            )
        return self._look_alikes[1]
