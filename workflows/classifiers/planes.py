"""Samples on a plane of two axes, and the models' decision regions there."""

from typing import TYPE_CHECKING

import numpy as np

from tremorlens.analysis.classifiers.problem import sample_by_class
from tremorlens.analysis.series import Array
from tremorlens.analysis.series.log_scale import log_limits
from tremorlens.workflows.classifiers.axes import Axis
from tremorlens.workflows.classifiers.study import VERSION, Study, study_labels
from tremorlens.workflows.core.progress import report_progress
from tremorlens.workflows.core.results import result

if TYPE_CHECKING:
    from tremorlens.analysis.classifiers.regions import Regions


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


@result(
    version=VERSION,
    inputs=lambda study, x, y: (x.name, y.name, x.log, y.log, study.settings),
    labels=study_labels,
    slow=True,
)
def regions(study: Study, x: Axis, y: Axis) -> "Regions":
    """The built-in models' decision regions, trained on all the samples."""
    from tremorlens.analysis.classifiers.regions import decision_regions

    report_progress("Training the models on this plane")
    return decision_regions(
        {model: model for model in study.plane_models},
        np.column_stack([x.values, y.values]),
        (x.log, y.log),
        study.plane_projection(x, y),
        study.problem,
        study.settings,
    )
