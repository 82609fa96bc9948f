"""Takes one kind of evidence away from one event, and ranks the whole catalogue again."""

from dataclasses import replace
from unittest.mock import patch

import numpy as np

from tremorlens.analysis.parallel import one_blas_thread
from tremorlens.analysis.ranking import FittedKernel, Ranker, fit_kernel
from tremorlens.analysis.ranking.confusion import Circumstances
from tremorlens.analysis.ranking.groups import GroupScan
from tremorlens.analysis.ranking.regression import teaching_sample
from tremorlens.analysis.ranking.votes import ClusterVotes


class Ablation:
    """For a catalogue with one import. A view is removed by giving the event the average's."""

    def __init__(self, ranking):
        self.evidence, self.labels = ranking.evidence, ranking.labels
        self.causes = list(ranking.workings.accounts[0].factors)
        self.fitted = self.evidence.fitted
        self.at_fit = teaching_sample(self.labels.given[self.fitted.rows])
        self.kernel = fit_kernel(self.evidence, self.at_fit)
        self.whole = Ranker(self.evidence, kernel_for=lambda _: self.kernel)

    def _with_coordinates(self, place, values):
        coordinates = self.kernel.coordinates.copy()
        coordinates[place, 1:] = values
        kernel = FittedKernel(self.kernel.blend, coordinates)
        return Ranker(self.evidence, kernel_for=lambda _: kernel).rank(self.labels)

    def _without_group(self, place):
        def scan(own, *arguments, whole=GroupScan.scan):
            return [part * (own.places != place) for part in whole(own, *arguments)]

        with patch.object(GroupScan, "scan", scan):
            return self.whole.rank(self.labels)

    def _without_cause(self, place, cause):
        def confusion(*arguments, whole=Circumstances.confusion):
            found = whole(*arguments)
            found.factors[cause][place] = 1
            return found

        with patch.object(Circumstances, "confusion", confusion):
            return self.whole.rank(self.labels)

    def _without_votes(self, place):
        def probabilities(*arguments, whole=ClusterVotes.probabilities):
            found = whole(*arguments)
            found[place] = 1 / found.shape[1]
            return found

        with patch.object(ClusterVotes, "probabilities", probabilities):
            return self.whole.rank(self.labels)

    def loss_without_label(self, ranking, row):
        label, given = self.labels.current[row], self.labels.current.copy()
        given[row] = -1
        without = self.whole.rank(replace(self.labels, current=given))
        return ranking.probabilities[row, label] - without.probabilities[row, label]

    def rankings(self, row):
        """By kind of evidence, the ranking in which this event lacks it."""
        place, labels = self.evidence.places()[row], self.labels
        embedding, subjects = self.fitted.embedding[place], self.fitted.subjects
        matrix = self.kernel.blend.matrix[: len(embedding)]
        found = {"group": self._without_group(place), "votes": self._without_votes(place)}
        for subject in set(subjects):
            own = embedding * (np.repeat(subjects, self.fitted.widths) == subject)
            rest = self.kernel.coordinates[place, 1:] - own @ matrix
            found[subject] = self._with_coordinates(place, rest)
        if len(self.kernel.blend.columns.kept):
            subject = "features" if self.evidence.basis.feature_scales else "columns"
            found[subject] = self._with_coordinates(place, embedding @ matrix)
        for cause in self.causes:
            found[cause] = self._without_cause(place, cause)
        if labels.reviewed.any():
            unreviewed = replace(labels, current=labels.given, reviewed=labels.reviewed & False)
            found["decisions"] = self.whole.rank(unreviewed)
        return found


def losses(ablation, ranked, row):
    """How far each removal moves the score away from the suggestion."""
    sign = 1 if ranked.flagged[row] else -1
    with one_blas_thread():
        rankings = ablation.rankings(row).items()
    return {name: sign * (ranked.score[row] - other.score[row]) for name, other in rankings}
