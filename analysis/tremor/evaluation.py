"""Score every sample with a model that never saw its fold."""

from collections.abc import Sequence

import numpy as np

from ..parallel import in_threads
from . import UNLABELLED, Array
from .clustering import Cloud, Clusters, fit_clusters
from .features import Projection, fit_projection
from .problem import Problem, Scores
from .settings import CLUSTERING, Settings
from .supervised import Training, fit_supervised


def cross_validate(
    models: Sequence[str], samples: Array, features: str, problem: Problem, settings: Settings
) -> dict[str, Scores]:
    """Held-out scores of the paper's models. Scaling and PCA are fitted inside each fold.

    With fewer than two classes there is nothing to score, and clusterings see every sample.
    """
    recorded, clusters = problem.recorded, problem.cluster_count(settings)
    widths = {model: clusters if model in CLUSTERING else problem.classes for model in models}
    tables = {m: np.full((len(samples), width), np.nan, np.float32) for m, width in widths.items()}
    levels: dict[str, list[Array]] = {model: [] for model in models if model in CLUSTERING}
    if len(problem.occurring) > 1:
        fold, teaching = problem.folds(settings), problem.teaching(settings)
        splits = [
            (np.flatnonzero(recorded & (fold != k)), np.flatnonzero(recorded & (fold == k)))
            for k in np.unique(fold[recorded])
        ]
    else:
        splits = [(np.flatnonzero(recorded),) * 2]

    def hold_out(split: tuple[Array, ...]) -> None:
        train, test = split
        known = samples[train]
        projection = fit_projection(features, known)
        x, unseen = projection(known), projection(samples[test])
        cloud = Cloud(x, problem.amplitude[train], clusters)
        for model in levels:
            found, medians = fit_clusters(model, cloud, settings)
            tables[model][test] = found.membership(unseen)
            levels[model].append(medians)
        if supervised := [model for model in models if model not in CLUSTERING]:
            labels = problem.labels[train]
            taught = teaching[train] if teaching[train].any() else labels != UNLABELLED
            training = Training(x[taught], labels[taught])
            for model in supervised:
                scorer = fit_supervised(model, training, settings, problem.classes)
                tables[model][test] = scorer(unseen)

    in_threads(hold_out, splits)
    return {
        model: Scores(table, np.median(levels[model], axis=0) if model in levels else None)
        for model, table in tables.items()
    }


def cluster_everything(
    model: str, samples: Array, features: str, problem: Problem, settings: Settings
) -> tuple[Projection, Clusters, Array, Array]:
    """One clustering of the whole record, as the paper fits it, with its levels and memberships."""
    samples = samples[problem.recorded]
    projection = fit_projection(features, samples)
    amplitude, count = problem.amplitude[problem.recorded], problem.cluster_count(settings)
    cloud = Cloud(projection(samples), amplitude, count)
    found, levels = fit_clusters(model, cloud, settings)
    return projection, found, levels, found.membership(cloud.x)
