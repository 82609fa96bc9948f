"""Score every sample with a model that never saw its fold."""

from collections.abc import Callable, Sequence
from itertools import starmap
from typing import Any, NamedTuple

import numpy as np

from tremorlens.analysis.classifiers.estimators import Training
from tremorlens.analysis.classifiers.features import Projection
from tremorlens.analysis.classifiers.merging import representatives
from tremorlens.analysis.classifiers.problem import FitProjection, Problem, Scores
from tremorlens.analysis.classifiers.series_problem import SeriesProblem
from tremorlens.analysis.classifiers.settings import CLUSTERING, ClassifierSettings
from tremorlens.analysis.classifiers.supervised import Model, fit_supervised
from tremorlens.analysis.classifiers.unsupervised import ClusterInput, Clusters, fit_clusters
from tremorlens.analysis.parallel import spread
from tremorlens.analysis.series import UNLABELLED, Array


class _FoldTraining(NamedTuple):
    """What one fold's training samples teach. Only a series has the last two, for clusterings."""

    labels: Array
    classes: int
    amplitude: Array | None = None
    clusters: int = 0


def cross_validate(
    models: Sequence[Model],
    samples: Array,
    project: FitProjection,
    problem: Problem,
    settings: ClassifierSettings,
) -> list[Scores]:
    """Each model's held-out scores. Scaling and components are fitted inside each fold.

    With fewer than two classes there is nothing to score, and clusterings see every sample.
    """
    recorded, taught = problem.recorded, problem.truth
    if len(problem.occurring) > 1:
        fold, taught = problem.folds(settings), problem.taught(settings)
        splits = [
            (np.flatnonzero(recorded & (fold != k)), np.flatnonzero(recorded & (fold == k)))
            for k in np.unique(fold[recorded])
        ]
    else:
        splits = [(np.flatnonzero(recorded),) * 2]

    def task(train: Array, test: Array) -> tuple[Any, ...]:
        lesson = _FoldTraining(taught[train], problem.classes)
        if isinstance(problem, SeriesProblem):
            # The balanced subset may lie wholly in the fold that is tested.
            labels = lesson.labels if (lesson.labels != UNLABELLED).any() else problem.truth[train]
            amplitude, clusters = problem.amplitude[train], problem.cluster_count(settings)
            lesson = _FoldTraining(labels, problem.classes, amplitude, clusters)
        return models, samples, train, test, project, lesson, settings

    def joined(parts: Sequence[Scores]) -> Scores:
        table = np.full((len(samples), parts[0].table.shape[1]), np.nan, np.float32)
        for (_, test), part in zip(splits, parts, strict=True):
            table[test] = part.table
        levels = [part.levels for part in parts if part.levels is not None]
        return Scores(table, np.median(levels, axis=0) if levels else None)

    by_fold = spread(_hold_out, starmap(task, splits))
    return [joined(parts) for parts in zip(*by_fold, strict=True)]


def _hold_out(
    models: Sequence[Model],
    samples: Array,
    train: Array,
    test: Array,
    project: FitProjection,
    lesson: _FoldTraining,
    settings: ClassifierSettings,
) -> list[Scores]:
    known, used = samples[train], lesson.labels != UNLABELLED
    projection = project(known)
    x, unseen = projection(known), projection(samples[test])
    training, shared = Training(x[used], lesson.labels[used]), None
    is_built_in = all(isinstance(model, str) for model in models)
    if lesson.amplitude is not None and is_built_in and (shared := representatives(unseen)):
        unseen = unseen[shared[0]]
    if lesson.amplitude is not None:
        inputs = ClusterInput(x, lesson.amplitude, lesson.clusters)

    def score(model: Model) -> Scores:
        if isinstance(model, str) and model in CLUSTERING:
            found, levels = fit_clusters(model, inputs, settings)
            return Scores(found.membership(unseen).astype(np.float32), levels)
        scorer = fit_supervised(model, training, settings, lesson.classes)
        return Scores(scorer(unseen).astype(np.float32))

    found = [score(model) for model in models]
    return [Scores(one.table.take(shared[1], 0), one.levels) for one in found] if shared else found


def cluster_everything(
    model: str,
    samples: Array,
    project: Callable[[Array], Projection],
    problem: SeriesProblem,
    settings: ClassifierSettings,
) -> tuple[Projection, Clusters, Array, Array]:
    """One clustering of the whole record, as the paper fits it, with its levels and memberships."""
    samples = samples[problem.recorded]
    projection = project(samples)
    amplitude, count = problem.amplitude[problem.recorded], problem.cluster_count(settings)
    inputs = ClusterInput(projection(samples), amplitude, count)
    found, levels = fit_clusters(model, inputs, settings)
    return projection, found, levels, found.membership(inputs.x)
