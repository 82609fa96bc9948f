"""Score every sample with a model that never saw its fold."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from ..parallel import in_threads
from . import HOUR_S, UNLABELLED, Array, samples_in
from .clustering import Cloud, fit_clusters
from .episodes import around_onsets, rarest_class
from .features import Projection
from .folds import block_folds, shuffled_folds
from .settings import CLUSTERING, Settings
from .supervised import Training, fit_supervised

UNLABELLED_CLUSTERS = 3


@dataclass(frozen=True)
class Problem:
    """What is to be learnt. ``amplitude`` is the network average, and NaN marks the gaps."""

    labels: Array
    classes: int
    amplitude: Array
    step_s: float

    @property
    def recorded(self) -> Array:
        return np.isfinite(self.amplitude)

    @property
    def truth(self) -> Array:
        """The labels of the samples that can be judged."""
        return np.where(self.recorded, self.labels, UNLABELLED)

    def class_levels(self) -> Array:
        """Each class's median amplitude; NaN for a class with no samples."""
        truth = self.truth
        members = (self.amplitude[truth == code] for code in range(self.classes))
        return np.array([np.median(own) if len(own) else np.nan for own in members])

    def occurring(self) -> Array:
        return np.flatnonzero(np.bincount(self.truth - UNLABELLED)[1:])

    def cluster_count(self, settings: Settings) -> int:
        classes = len(self.occurring())
        return settings.clusters or (classes if classes > 1 else UNLABELLED_CLUSTERS)

    def folds(self, settings: Settings) -> Array:
        if settings.protocol == "shuffled":
            return shuffled_folds(self.truth, settings.folds)
        # Gaps keep their labels here, so that an episode with a gap in it still stays whole.
        return block_folds(self.labels, self.recorded, self.step_s, settings.folds)

    def subset(self, settings: Settings) -> Array:
        reach = samples_in(settings.subset_hours * HOUR_S, self.step_s)
        return around_onsets(self.labels, rarest_class(self.truth), reach)

    def teaching(self, settings: Settings) -> Array:
        """The samples from which the paper's supervised models may learn."""
        labelled = self.truth != UNLABELLED
        return labelled & self.subset(settings) if settings.training == "subset" else labelled


@dataclass(frozen=True)
class Scores:
    """One row per sample, NaN in gaps, and one column per class.

    For a clustering the columns are its clusters, and ``levels`` their median amplitudes.
    """

    table: Array
    levels: Array | None = None


def cross_validate(
    models: Sequence[str],
    samples: Array,
    project: Callable[[Array], Projection],
    problem: Problem,
    settings: Settings,
) -> dict[str, Scores]:
    """Held-out scores of the paper's models. ``project`` is fitted inside each fold."""
    fold, recorded, teaching = problem.folds(settings), problem.recorded, problem.teaching(settings)
    clusters = problem.cluster_count(settings)
    tables = {
        model: np.full(
            (len(samples), clusters if model in CLUSTERING else problem.classes), np.nan, np.float32
        )
        for model in models
    }
    levels: dict[str, list[Array]] = {model: [] for model in models if model in CLUSTERING}

    def hold_out(number: int) -> None:
        train, test = recorded & (fold != number), recorded & (fold == number)
        known = samples[train]
        projection = project(known)
        x, unseen = projection(known), projection(samples[test])
        taught = teaching[train] if teaching[train].any() else problem.labels[train] != UNLABELLED
        training = Training(x[taught], problem.labels[train][taught])
        cloud = Cloud(x, problem.amplitude[train], clusters)
        for model in models:
            if model in CLUSTERING:
                found, medians = fit_clusters(model, cloud, settings)
                tables[model][test] = found.membership(unseen)
                levels[model].append(medians)
            else:
                tables[model][test] = fit_supervised(model, training, settings, problem.classes)(
                    unseen
                )

    in_threads(hold_out, np.unique(fold[recorded]))
    return {
        model: Scores(table, np.median(levels[model], axis=0) if model in levels else None)
        for model, table in tables.items()
    }


def calls(table: Array) -> Array:
    """The column that scores highest in each row, and UNLABELLED in gaps."""
    return np.where(np.isnan(table[:, 0]), UNLABELLED, table.argmax(axis=1)).astype(np.int16)


def as_classes(memberships: Array, mapping: Array, classes: int) -> tuple[Array, Array]:
    """A clustering's class scores and calls, given the class of each cluster."""
    scores = memberships @ np.eye(classes, dtype=memberships.dtype)[mapping]
    return scores, np.append(mapping, UNLABELLED).astype(np.int16)[calls(memberships)]
