"""From a detector's probabilities to scores, suggestions and reasons for the whole catalogue."""

from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import replace
from functools import cached_property, partial
from threading import Lock

import numpy as np
from numpy.typing import NDArray

from tremorlens.analysis.errors import AnalysisError
from tremorlens.analysis.parallel import one_blas_thread
from tremorlens.analysis.ranking.contract import Labels
from tremorlens.analysis.ranking.evidence import Evidence
from tremorlens.analysis.ranking.learning import Learner
from tremorlens.analysis.ranking.measures import ClassRanges, Measures
from tremorlens.analysis.ranking.reasons import Explainer
from tremorlens.analysis.ranking.regression import KernelSource, fit_kernel
from tremorlens.analysis.ranking.scores import Scores
from tremorlens.analysis.ranking.votes import ClusterVotes
from tremorlens.analysis.ranking.workings import Workings

NO_MEASURES = Measures()
METHODS = ("learning", "paper")
# A ranking holds some 40 numbers for each event and class at once, so this many take 3 to 4 GB.
MAX_EVENTS_TIMES_CLASSES = 10_000_000
# Rankings of over this share of that take turns, even those of different data sets.
LARGE_SHARE = 0.2
_one_large_ranking = Lock()


def check_size(n_events: int, n_classes: int) -> None:
    """Refuse a ranking that could exhaust the memory."""
    if n_events * n_classes > MAX_EVENTS_TIMES_CLASSES:
        raise AnalysisError(
            f"{n_events:,} events can be ranked with at most "
            f"{MAX_EVENTS_TIMES_CLASSES // n_events:,} classes, and these have {n_classes:,}. "
            "Merge classes, or import fewer events under a new name."
        )


class Ranking(Scores):
    """Scores that can be explained."""

    @cached_property
    def _ranges(self) -> dict[Measures, ClassRanges]:
        return {}

    def explainer(self, measures: Measures = NO_MEASURES) -> Explainer:
        if measures not in self._ranges:
            usable = measures
            if self.workings:  # a column that copies the label is no evidence
                kept = {None, *self.workings.regression.kept_columns.tolist()}
                usable = replace(measures, all=[m for m in measures.all if m.column in kept])
            labels = np.where(self.places >= 0, self.labels.current, -1)
            self._ranges[measures] = ClassRanges(usable, labels, self.evidence.seconds)
        return Explainer(self, self._ranges[measures])

    def reason(self, row: int, class_names: Sequence[str]) -> str:
        rows = np.array([row])
        return str(next(self.explainer().reasons(rows, self.suggested[rows], class_names)))


class Ranker:
    def __init__(
        self,
        evidence: Evidence,
        method: str = "learning",
        kernel_for: KernelSource | None = None,
    ) -> None:
        if method not in METHODS:
            raise AnalysisError(f"Unknown ranking {method!r}. Choose from {', '.join(METHODS)}.")
        self.evidence, self.method = evidence, method
        self._voters = ClusterVotes(evidence)
        kernel_for = kernel_for or partial(fit_kernel, evidence)
        self._learner = None if method == "paper" else Learner(evidence, self._voters, kernel_for)
        self._lock = Lock()
        self._unreviewed: tuple[Labels, NDArray[np.float32]] | None = None

    def rank(self, labels: Labels) -> Ranking:
        count, rows = self.evidence.n_events, self.evidence.rows
        if not len(labels.original) == len(labels.current) == len(labels.reviewed) == count:
            raise AnalysisError(f"The evidence is for {count} events, but the labels are not.")
        check_size(count, labels.n_classes)
        # Copies, since reasons are made later and the caller's arrays may have changed by then.
        current = np.array(labels.current, np.intp)
        reviewed = np.array(labels.reviewed, bool) & (current >= 0)
        original = np.array(labels.original, np.intp)
        labels = replace(labels, original=original, current=current, reviewed=reviewed)

        probabilities = np.full((count, labels.n_classes), np.nan)
        sizes = np.bincount(current[rows] + 1, minlength=labels.n_classes + 1)[1:]
        workings = None
        if sizes.any():
            is_large = probabilities.size > LARGE_SHARE * MAX_EVENTS_TIMES_CLASSES
            with _one_large_ranking if is_large else nullcontext():
                probabilities[rows], workings = self._probabilities(labels, sizes > 0)
        predicted = probabilities.astype(np.float32)
        if not reviewed.any():
            self._unreviewed = labels, predicted
        # A class needs a second event to be compared with, and another class to be mistaken for.
        judged = (sizes >= 2) & (np.count_nonzero(sizes) >= 2)
        known = ~np.isnan(probabilities).all(axis=1)
        own = current[:, None] == np.arange(labels.n_classes)
        probabilities[known & reviewed] = own[known & reviewed]

        others = np.where(own | ~known[:, None], 0, probabilities)
        score = np.where(known & np.r_[judged, False][current], others.sum(axis=1), np.nan)
        alternative = np.c_[np.zeros(count), others].argmax(axis=1) - 1
        suggested = np.where((score >= 1 - score) | (current < 0), alternative, current)
        in_use = np.bincount(current + 1, minlength=labels.n_classes + 1)[1:] > 0
        return Ranking(
            score.clip(0, 1),
            np.where(known, suggested, -1),
            alternative,
            probabilities,
            tuple(np.flatnonzero(in_use & ~judged).tolist()),
            labels,
            self.evidence,
            self._voters,
            sizes > 0,
            workings,
            predicted,
            partial(self._before_review, labels),
        )

    def _before_review(self, labels: Labels) -> NDArray[np.float32]:
        """The probabilities had no event been reviewed. Decisions leave them as they are."""
        given = labels.given
        before = replace(labels, current=given, reviewed=np.zeros(len(given), bool))
        if self._unreviewed and _are_alike(self._unreviewed[0], before):
            return self._unreviewed[1]
        return self.rank(before).predicted

    def _probabilities(
        self, labels: Labels, used: NDArray[np.bool_]
    ) -> tuple[NDArray[np.float64], Workings | None]:
        """The detectors see only the classes in use, so an empty class changes nothing."""
        rows, workings = self.evidence.rows, None
        result = np.tile(used.astype(float), (len(rows), 1))
        if used.sum() > 1:
            code = np.r_[np.where(used, np.cumsum(used) - 1, -1), -1]
            at_fit = labels.given if labels.at_fit is None else labels.at_fit
            compact = Labels(
                original=code[labels.original[rows]],
                current=code[labels.current[rows]],
                reviewed=labels.reviewed[rows],
                n_classes=int(used.sum()),
                at_fit=code[at_fit[self.evidence.fitted.rows]],
                bulk=None if labels.bulk is None else labels.bulk[rows],
                analysts=None if labels.analysts is None else labels.analysts[rows],
                predictions={name: p[rows][:, used] for name, p in labels.predictions.items()},
            )
            # The products are too small to gain from BLAS threads, which would crowd the server.
            with self._lock, one_blas_thread():
                if self._learner:
                    result[:, used], workings = self._learner.probabilities(compact)
                else:
                    result[:, used] = self._voters.probabilities(compact)
        return result, workings


def _are_alike(first: Labels, second: Labels) -> bool:
    """Whether two sets of unreviewed labels give the same ranking."""
    fields = "n_classes", "current", "at_fit", "bulk"
    ours, theirs = first.predictions, second.predictions
    same_models = ours.keys() == theirs.keys() and all(ours[name] is theirs[name] for name in ours)
    return same_models and all(
        np.array_equal(getattr(first, f), getattr(second, f)) for f in fields
    )
