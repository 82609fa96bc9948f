"""What models would call every point of a plane."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from tremorlens.analysis.classifiers.estimators import Training
from tremorlens.analysis.classifiers.problem import FitProjection, Problem
from tremorlens.analysis.classifiers.series_problem import SeriesProblem
from tremorlens.analysis.classifiers.settings import CLUSTERING, ClassifierSettings
from tremorlens.analysis.classifiers.supervised import Model, fit_supervised
from tremorlens.analysis.classifiers.unsupervised import ClusterInput, fit_clusters
from tremorlens.analysis.errors import AnalysisError
from tremorlens.analysis.parallel import in_threads
from tremorlens.analysis.series import UNLABELLED, Array
from tremorlens.analysis.series.log_scale import log_limits

RESOLUTION = 160


@dataclass(frozen=True)
class Region:
    """``scores[row, column]`` holds one share per class, or per cluster if it has ``centres``."""

    scores: Array
    centres: Array | None = None
    levels: Array | None = None


@dataclass(frozen=True)
class Regions:
    """``x`` and ``y`` are the edges of the cells. ``refused`` says why a model has no map."""

    x: Array
    y: Array
    maps: dict[str, Region]
    refused: dict[str, str]


def axis_points(values: Array, log: bool) -> Array:
    """Even steps from just below the least value to just above the greatest."""
    low, high = log_limits(values) if log else (values.min(), values.max())
    margin = 0.03 * (high - low) or 0.5
    steps = np.linspace(low - margin, high + margin, RESOLUTION + 1)
    return 10**steps if log else steps


def decision_regions(
    models: Mapping[str, Model],
    plane: Array,
    log: tuple[bool, bool],
    project: FitProjection,
    problem: Problem,
    settings: ClassifierSettings,
) -> Regions:
    """Fit on the samples of ``plane`` (two columns). ``project`` must scale each on its own."""
    known = problem.recorded & np.isfinite(plane).all(axis=1)
    if not known.any():
        raise AnalysisError("Nothing has a value on both of these axes.")
    samples, taught = plane[known], problem.taught(settings)[known]
    projection = project(samples)
    x, y = (axis_points(values, on) for values, on in zip(samples.T, log, strict=True))
    middles = np.column_stack([(edges[1:] + edges[:-1]) / 2 for edges in (x, y)])
    mesh = projection(np.column_stack([part.ravel() for part in np.meshgrid(*middles.T)]))
    scaled, used = projection(samples), taught != UNLABELLED
    training = Training(scaled[used], taught[used])
    if isinstance(problem, SeriesProblem):
        inputs = ClusterInput(scaled, problem.amplitude[known], problem.cluster_count(settings))
    maps, refused = {}, {}

    def region(model: Model) -> Region:
        shape = (RESOLUTION, RESOLUTION, -1)
        if isinstance(model, str) and model in CLUSTERING:
            found, levels = fit_clusters(model, inputs, settings)
            sides = zip(found.centres.T, projection(middles).T, middles.T, strict=True)
            centres = np.column_stack([np.interp(*side) for side in sides])
            return Region(found.membership(mesh).reshape(shape), centres, levels)
        if len(training.present) < 2:
            raise AnalysisError("Needs labels of two classes or more.")
        scorer = fit_supervised(model, training, settings, problem.classes)
        return Region(scorer(mesh).reshape(shape).astype(np.float32))

    def draw(name: str) -> None:
        try:
            maps[name] = region(models[name])
        except AnalysisError as error:
            refused[name] = str(error)

    in_threads(draw, models)
    return Regions(x, y, maps, refused)
