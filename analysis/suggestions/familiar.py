"""The model for events like the labelled ones: Gaussian process regression on the kernel."""

import numpy as np
from scipy.special import softmax

from tremorlens.analysis.ranking.axes import Floats, Places
from tremorlens.analysis.ranking.observed import BULK_WEIGHT
from tremorlens.analysis.ranking.smoother import Smoother
from tremorlens.analysis.suggestions.calibration import best_factor, calibrate
from tremorlens.analysis.suggestions.lessons import Lessons

# Confidence is calibrated on the latest labels, at most this many times classes.
CALIBRATION_NUMBERS = 60_000
# A held-out period has this many labels, and at most this share of them. The latest are used.
SHORTEST_PERIOD, LONGEST_PERIOD, PERIOD_SHARE, MOST_PERIODS = 8, 200, 1 / 8, 40
# Unfamiliarity starts at the variance of this quantile of the labelled events,
USUAL_QUANTILE = 0.9
# and is complete at this many times that variance.
UNFAMILIAR_RATIO = 3.0


class KernelModel:
    """Scores are (classes, events), for the labelled events and then the new ones."""

    def __init__(self, coordinates: Floats, lessons: Lessons) -> None:
        self._lessons, count = lessons, len(lessons.labelled)
        # Weighted least squares is plain least squares on rows scaled by the weights' roots.
        self._roots = np.sqrt(np.where(lessons.bulk, BULK_WEIGHT, 1))
        scaled = coordinates[np.r_[lessons.labelled, lessons.new]]
        scaled[:count] *= self._roots[:, None]
        self._smoother = Smoother(scaled, np.arange(count))
        targets = np.zeros((lessons.n_classes, len(scaled)), np.float32)
        targets[lessons.labels, np.arange(count)] = self._roots
        scores, self._residuals = self._smoother.predict(targets)
        self._held_out, self._new = scores[:, :count] / self._roots, scores[:, count:]
        # Variances are in units of the labels' noise. A labelled event's is without its label.
        leverage = self._smoother.leverage
        self._own_variance = leverage / (1 - leverage) / self._roots**2
        self._new_variance = self._smoother.variances(scaled[count:])
        self._typical_variance = np.median(self._own_variance)

    def unfamiliarity(self) -> Floats:
        """For each new event: 0 if labels surround it as they do each other, 1 if none is near."""
        usual = np.quantile(self._own_variance, USUAL_QUANTILE)
        excess = 1 - usual / np.maximum(self._new_variance, usual)
        return (excess / (1 - 1 / UNFAMILIAR_RATIO)).clip(0, 1)

    def probabilities(self) -> Floats:
        lessons = self._lessons
        # A bulk label would agree with the model, and the only label of a class never could.
        can_test = ~lessons.bulk & (np.bincount(lessons.labels)[lessons.labels] > 1)
        tests = np.flatnonzero(can_test)[-(CALIBRATION_NUMBERS // lessons.n_classes + 1) :]
        held_out = self._damped(self._held_out[:, tests], self._own_variance[tests])
        calibration = calibrate(held_out, lessons.labels[tests])
        factor = calibration.caution

        # One left-out event still has labels from its own days. A run of new events has none.
        length = min(lessons.run_length(), int(PERIOD_SHARE * len(tests)), LONGEST_PERIOD)
        if length >= SHORTEST_PERIOD:
            tests = tests[-MOST_PERIODS * length :]
            periods = np.array_split(tests, -(-len(tests) // length))
            held_out = np.hstack([self._without(period) for period in periods])
            factor *= best_factor(calibration.logits(held_out), lessons.labels[tests])
        logits = calibration.logits(self._damped(self._new, self._new_variance))
        return softmax(factor * logits, axis=0)

    def _damped(self, scores: Floats, variance: Floats) -> Floats:
        """Scores count for less where the regression has little to go by."""
        return scores * np.sqrt((1 + self._typical_variance) / (1 + variance))

    def _without(self, period: Places) -> Floats:
        """The scores of these labelled events if none of them had a label."""
        rows = self._smoother.whitened[period].astype(float)
        inverse = np.linalg.inv((1 + 1e-4) * np.eye(len(period)) - rows @ rows.T)
        own = self._lessons.labels[period] == np.arange(self._lessons.n_classes)[:, None]
        scores = own - self._residuals[:, period] @ inverse
        return self._damped(scores, inverse.diagonal() - 1)
