"""What models would call every point of a plane."""

from collections.abc import Mapping

import numpy as np
from sklearn import config_context

from tremorlens.analysis.classifiers.estimators import Training
from tremorlens.analysis.classifiers.plane import Plane, Region, grid_scores, occupied_cells
from tremorlens.analysis.classifiers.problem import FitProjection, Problem
from tremorlens.analysis.classifiers.series_problem import SeriesProblem
from tremorlens.analysis.classifiers.settings import CLUSTERING, ClassifierSettings
from tremorlens.analysis.classifiers.supervised import FOREST_LEAF, Forest, Model, fit_supervised
from tremorlens.analysis.classifiers.unsupervised import ClusterInput, fit_clusters
from tremorlens.analysis.errors import AnalysisError
from tremorlens.analysis.parallel import in_threads
from tremorlens.analysis.series import UNLABELLED

# Two axes need fewer trees than all the features do.
PLANE_FOREST = Forest(40, min_samples_leaf=FOREST_LEAF, random_state=0)


def decision_regions(
    models: Mapping[str, Model],
    plane: Plane,
    project: FitProjection | None,
    problem: Problem,
    settings: ClassifierSettings,
) -> dict[str, Region | str]:
    """Each model's region, or why it has none. ``project`` must scale each axis on its own."""
    projection = project(plane.samples) if project else np.asarray
    scaled, ticks = projection(plane.samples), projection(plane.middles)
    taught, occupied = problem.taught(settings)[plane.known], occupied_cells(plane)
    is_taught = taught != UNLABELLED
    training = Training(scaled.compress(is_taught, axis=0), taught[is_taught])
    if isinstance(problem, SeriesProblem):
        amplitude, count = problem.amplitude[plane.known], problem.cluster_count(settings)
        inputs = ClusterInput(scaled, amplitude, count)

    def fit(model: Model) -> Region:
        if isinstance(model, str) and model in CLUSTERING:
            found, levels = fit_clusters(model, inputs, settings)
            sides = zip(found.centres.T, ticks.T, plane.middles.T, strict=True)
            centres = np.column_stack([np.interp(*side) for side in sides])
            scores = grid_scores(found.membership, ticks, occupied)
            return plane.region(scores, centres=centres, levels=levels)
        if len(training.present) < 2:
            raise AnalysisError("Needs labels of two classes or more.")
        model = PLANE_FOREST if model == "forest" else model
        scorer = fit_supervised(model, training, settings, problem.classes)
        return plane.region(grid_scores(scorer, ticks, occupied))

    def region(model: Model) -> Region | str:
        try:
            with config_context(
                assume_finite=True, skip_parameter_validation=isinstance(model, str)
            ):
                return fit(model)
        except AnalysisError as error:
            return str(error)
        except Exception:
            # Someone's estimator may be built for all their features, or for named ones.
            if isinstance(model, str):
                raise
            return "It cannot learn from two columns."

    # Boosting takes as long as all the others, so it starts first.
    order = sorted(models, key=lambda name: name != "boosting")
    return dict(zip(order, in_threads(region, map(models.__getitem__, order)), strict=True))
