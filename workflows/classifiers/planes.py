"""Samples on a plane of two axes, and the models' decision regions there."""

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from tremorlens.analysis.classifiers.plane import Plane, Region, inside_polygon, nearby_scores
from tremorlens.analysis.classifiers.problem import sample_by_class
from tremorlens.analysis.series import Array
from tremorlens.analysis.series.log_scale import log_limits
from tremorlens.workflows.classifiers.axes import Axis
from tremorlens.workflows.classifiers.study import VERSION, Study, study_labels
from tremorlens.workflows.core.predictions import Predictions
from tremorlens.workflows.core.progress import report_progress
from tremorlens.workflows.core.results import result

if TYPE_CHECKING:
    from tremorlens.analysis.classifiers.supervised import Model

Regions = dict[str, Region | str]
"""By model: its region, or why it has none."""

# Up to this many samples, training on a plane takes less time than starting a job.
QUICK_SIZE = 400_000


def on_plane(x: Axis, y: Axis) -> Array:
    """The samples that have a place on both axes."""
    usable = np.ones(len(x.values), bool)
    for side in (x, y):
        usable &= (
            side.values >= 0.999 * 10 ** log_limits(side.values)[0]
            if side.log
            else np.isfinite(side.values)
        )
    return usable


def shown_samples(study: Study, x: Axis, y: Axis, most: int) -> Array:
    """The samples to draw on a plane: up to ``most`` of each class."""
    return sample_by_class(study.state.current, on_plane(x, y), study.prominence(), most)


def enclosed(x: Axis, y: Axis, corners_x: Sequence[float], corners_y: Sequence[float]) -> Array:
    """Which samples lie inside an outline whose sides are straight as the axes are drawn."""
    rows = np.flatnonzero(on_plane(x, y))
    points, corners = (
        np.column_stack([np.log(a) if x.log else a, np.log(b) if y.log else b])
        for a, b in ((x.values[rows], y.values[rows]), (corners_x, corners_y))
    )
    return rows[inside_polygon(points, corners)]


def _plane(study: Study, x: Axis, y: Axis) -> Plane:
    values = np.column_stack([x.values, y.values])
    return Plane.of(values, (x.log, y.log), study.problem.recorded)


def fit_regions(
    study: Study, x: Axis, y: Axis, models: Mapping[str, "Model"], raw: bool = False
) -> Regions:
    """Train models on all the samples, with these two axes as their only features."""
    from tremorlens.analysis.classifiers.regions import decision_regions  # slow to load

    project = None if raw else study.plane_projection(x, y)
    return decision_regions(models, _plane(study, x, y), project, study.problem, study.settings)


@result(
    version=VERSION,
    inputs=lambda study, x, y, models: (x.name, y.name, x.log, y.log, models, study.settings),
    labels=study_labels,
    slow=lambda study, x, y, models: len(x.values) > QUICK_SIZE,
)
def _built_in_regions(study: Study, x: Axis, y: Axis, models: list[str]) -> Regions:
    report_progress("Training the models on this plane")
    return fit_regions(study, x, y, {model: model for model in models})


def regions(study: Study, x: Axis, y: Axis, models: Sequence[str]) -> Regions:
    """The decision regions of built-in and added models."""
    built_in = [model for model in models if model not in study.added]
    found = _built_in_regions(study, x, y, built_in) if built_in else {}
    return {model: found.get(model) or _added_region(study, x, y, model) for model in models}


def _place(x: Axis, y: Axis) -> list[Any]:
    return [x.name, x.log, y.name, y.log]


def kept_form(
    found: Iterable[tuple[Axis, Axis, Region | str]],
) -> tuple[list[list[Any]], dict[str, Array]]:
    """An estimator's regions as they are stored: a list of their planes, and arrays by name."""
    places: list[list[Any]] = []
    arrays = {}
    for x, y, region in found:
        if isinstance(region, Region):
            arrays[f"region-{len(places)}"] = region.scores.astype(np.float16)
            arrays[f"edges-{len(places)}"] = np.array([region.x, region.y])
            places.append(_place(x, y))
    return places, arrays


def _kept_region(model: Predictions, x: Axis, y: Axis) -> Region | None:
    """Its columns are the classes that the model was trained on."""
    places = model.trained["regions"] if model.trained else []
    for place, is_turned in ((_place(x, y), False), (_place(y, x), True)):
        if place in places:
            number = places.index(place)
            scores, edges = model.array(f"region-{number}"), model.array(f"edges-{number}")
            if is_turned:
                scores, edges = scores.swapaxes(0, 1), edges[::-1]
            return Region(scores.astype(np.float32), edges[0], edges[1])
    return None


def _added_region(study: Study, x: Axis, y: Axis, name: str) -> Region | str:
    """The region that was kept for this plane, or else a map of the model's own scores."""
    model, classes = study.added[name], study.state.classes
    if kept := _kept_region(model, x, y):
        to_class = np.array([classes.position.get(code, -1) for code in model.codes])
        merging = to_class[:, None] == np.arange(len(classes))
        return Region(kept.scores @ merging.astype(np.float32), kept.x, kept.y)
    return nearby_scores(_plane(study, x, y), model.for_classes(classes))
