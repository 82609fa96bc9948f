"""The contract that every supervised model meets: scikit-learn's ``fit`` and ``predict``."""

from collections.abc import Callable
from functools import cached_property
from typing import Any, Protocol, runtime_checkable

import numpy as np

from tremorlens.analysis.classifiers.merging import Rows, weighted_rows
from tremorlens.analysis.errors import AnalysisError
from tremorlens.analysis.sampling import spread_evenly
from tremorlens.analysis.series import Array

Scorer = Callable[[Array], Array]
"""From samples to their scores: a column for each class, and rows that add up to 1."""

MARGIN_SAMPLES = 2000


@runtime_checkable
class Estimator(Protocol):
    """A scikit-learn classifier or pipeline, or any object with these two methods.

    Its scores come from ``predict_proba`` if it has that, else from ``decision_function``, else
    from ``predict``. It is given the classes as whole numbers from 0.
    """

    def fit(self, x: Any, y: Any, /) -> Any: ...

    def predict(self, x: Any, /) -> Any: ...


class TakesWeightedRows:
    """Marks an estimator that learns as well from a few weighted rows as from all the samples."""


class Training:
    """Labelled samples, with the classes that occur renumbered from 0 as ``y``."""

    def __init__(self, x: Array, labels: Array) -> None:
        self.x = x
        self.present = np.flatnonzero(np.bincount(labels))
        self.y = np.searchsorted(self.present, labels)

    @cached_property
    def rows(self) -> Rows:
        return weighted_rows(self.x, self.y)

    @cached_property
    def is_learnable(self) -> bool:
        x = np.asarray(self.x)
        return 1 < len(self.present) < len(x) and bool((x != x[0]).any())


def fit_estimator(estimator: Estimator, training: Training, classes: int) -> Scorer:
    """Fit a copy. Its scores have ``classes`` columns; a class that training lacked scores 0."""
    from sklearn.base import clone  # slow to load, so only when fitting

    if not training.is_learnable:
        sizes: Array = np.ones(classes)
        if len(training.y):
            sizes = np.bincount(training.present[training.y], minlength=classes)
        return lambda x: np.tile(sizes / sizes.sum(), (len(x), 1))
    fitted = clone(estimator, safe=False)
    if isinstance(estimator, TakesWeightedRows):
        fitted.fit(training.rows.x, training.rows.y, training.rows.weight)
    else:
        fitted.fit(training.x, training.y)
    scorer = _scorer(fitted, training)

    def scores(x: Array) -> Array:
        found = np.asarray(scorer(x), float)
        if found.shape != (len(x), len(training.present)) or not np.isfinite(found).all():
            raise AnalysisError("The estimator did not give a finite score for each class.")
        table = np.zeros((len(x), classes))
        table[:, training.present] = found
        return table

    return scores


def _scorer(fitted: Any, training: Training) -> Scorer:
    count = len(training.present)
    if hasattr(fitted, "predict_proba"):
        return fitted.predict_proba
    # One margin for each pair of classes says nothing about a single class.
    is_pairwise = count > 2 and "ovo" in _margin_shapes(fitted)
    if hasattr(fitted, "decision_function") and not is_pairwise:
        return _from_margins(fitted.decision_function, training.x)

    def votes(x: Array) -> Array:
        called = np.asarray(fitted.predict(x)).reshape(len(x), -1)
        if called.shape[1] != 1 or not np.isin(called, range(count)).all():
            raise AnalysisError("The estimator is not a classifier: it did not predict classes.")
        return called == np.arange(count)

    return votes


def _margin_shapes(fitted: Any) -> list[object]:
    parameters = fitted.get_params() if hasattr(fitted, "get_params") else {}
    return [value for name, value in parameters.items() if name.endswith("function_shape")]


def _from_margins(margins_of: Scorer, known: Array) -> Scorer:
    """A softmax of the margins, in units of their spread, so that large ones do not all give 1."""
    spread = np.std(margins_of(known.take(spread_evenly(len(known), MARGIN_SAMPLES), 0))) or 1.0

    def scores(x: Array) -> Array:
        margins = np.asarray(margins_of(x), float).reshape(len(x), -1) / spread
        if margins.shape[1] == 1:
            margins = np.column_stack([-margins, margins])
        weights = np.exp(margins - margins.max(axis=1, keepdims=True))
        return weights / weights.sum(axis=1, keepdims=True)

    return scores
