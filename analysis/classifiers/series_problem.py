"""What there is to learn from a labelled series."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tremorlens.analysis.classifiers import folds
from tremorlens.analysis.classifiers.problem import Problem
from tremorlens.analysis.classifiers.settings import ClassifierSettings
from tremorlens.analysis.series import HOUR_S, UNLABELLED, Array, samples_in
from tremorlens.analysis.series.episodes import around_onsets, rare_classes

UNLABELLED_CLUSTERS = 3


@dataclass(frozen=True)
class SeriesProblem(Problem):
    """``amplitude`` is the network average, and NaN marks the gaps."""

    amplitude: Array
    step_s: float

    @cached_property
    def recorded(self) -> Array:
        return np.isfinite(self.amplitude)

    def class_levels(self) -> Array:
        """Each class's median amplitude; NaN for a class with no samples."""
        truth = self.truth
        members = (self.amplitude[truth == code] for code in range(self.classes))
        return np.array([np.median(own) if len(own) else np.nan for own in members])

    def cluster_count(self, settings: ClassifierSettings) -> int:
        classes = len(self.occurring)
        return settings.clusters or (classes if classes > 1 else UNLABELLED_CLUSTERS)

    def folds(self, settings: ClassifierSettings) -> Array:
        if settings.protocol == "shuffled":
            return folds.shuffled_folds(self.truth, settings.folds)
        # Gaps keep their labels here, so that an episode with a gap in it still stays whole.
        return folds.block_folds(self.labels, self.recorded, self.step_s, settings.folds)

    def subset(self, settings: ClassifierSettings) -> Array:
        reach = samples_in(settings.subset_hours * HOUR_S, self.step_s)
        return around_onsets(self.labels, rare_classes(self.truth), reach)

    def taught(self, settings: ClassifierSettings) -> Array:
        if settings.training == "subset":
            return np.where(self.subset(settings), self.truth, UNLABELLED)
        return self.truth

    def resampling_units(self, target: int | None, settings: ClassifierSettings) -> Array:
        if target is None:
            return folds.time_blocks(self.labels, self.step_s, settings.folds)
        return folds.resampling_units(self.labels, target, self.step_s, settings.folds)
