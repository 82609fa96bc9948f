"""From scores to probabilities, fitted to held-out predictions. Arrays are (classes, events)."""

from dataclasses import dataclass

import numpy as np
import scipy

from tremorlens.analysis.ranking.axes import Floats, Places

# Before any label is seen: the factor on the scores, and how far it and the offsets may lie.
SHARPNESS, SHARPNESS_SPREAD, OFFSET_SPREAD = 5.0, 5.0, 2.0
# The flattest curve allowed. It still tells which class is likeliest.
LEAST_SHARPNESS = 0.1
# The factors that a test on held-out periods can put on the logits.
FACTORS = np.linspace(0.1, 1, 19)


@dataclass(frozen=True)
class Calibration:
    sharpness: float
    offsets: Floats
    caution: float
    """Lowers the sharpness by its standard error, so that few labels give less confidence."""

    def logits(self, scores: Floats) -> Floats:
        return self.sharpness * scores + self.offsets[:, None]


def calibrate(scores: Floats, labels: Places) -> Calibration:
    """The softmax(sharpness * scores + offsets) under which the labels are most probable."""
    own = labels == np.arange(len(scores))[:, None]
    mean = np.r_[SHARPNESS, np.zeros(len(scores))]
    precision = np.r_[SHARPNESS_SPREAD, np.full(len(scores), OFFSET_SPREAD)] ** -2

    def log_probabilities(values: Floats) -> Floats:
        return scipy.special.log_softmax(values[0] * scores + values[1:, None], axis=0)

    def loss(values: Floats) -> tuple[float, Floats]:
        logs, pull = log_probabilities(values), (values - mean) * precision
        errors = np.exp(logs) - own
        slope = np.r_[(errors * scores).sum(), errors.sum(axis=1)] + pull
        return pull @ (values - mean) / 2 - logs[own].sum(), slope

    bounds = [(LEAST_SHARPNESS, None)] + [(None, None)] * len(scores)
    best = scipy.optimize.minimize(loss, mean, jac=True, bounds=bounds, options={"maxiter": 40}).x
    fitted = np.exp(log_probabilities(best))
    centred = scores - (fitted * scores).sum(axis=0)
    standard_error = ((fitted * centred**2).sum() + precision[0]) ** -0.5
    return Calibration(best[0], best[1:], best[0] / (best[0] + standard_error))


def best_factor(logits: Floats, labels: Places) -> float:
    """The factor on the logits, 1 at most, under which the labels are most probable."""
    events = np.arange(len(labels))
    fits = [
        scipy.special.log_softmax(factor * logits, axis=0)[labels, events].sum()
        for factor in FACTORS
    ]
    return float(FACTORS[np.argmax(fits)])
