"""What review has shown that the model did not foresee, carried over to similar events.

It is a logistic regression on the reviewed events alone. Its offset is the model's own log odds,
and its predictors are the event's label and the kernel's leading coordinates. A priori, a label
and a place in the kernel each add log odds with a spread of 1.
"""

import numpy as np

from tremorlens.analysis.ranking.axes import Floats
from tremorlens.analysis.ranking.blend import FEWEST_COORDINATES
from tremorlens.analysis.ranking.observed import Observed, normalised
from tremorlens.analysis.ranking.smoother import RIDGE, Smoother

# The most that the log likelihood of one decision can curve. Steps that assume it never overshoot.
CURVATURE, STEPS = 0.25, 3


class Correction:
    def __init__(self, coordinates: Floats, observed: Observed) -> None:
        reviewed, self._observed = observed.reviewed, observed
        self._coordinates = coordinates[:, 1:FEWEST_COORDINATES]
        self._scale = float(np.sqrt(RIDGE * CURVATURE))  # gives the smoother's prior a spread of 1
        parts = [observed.given[:, reviewed].T, self._coordinates[reviewed]]
        self._design = np.hstack(parts) * self._scale
        self._smoother = Smoother(self._design, np.arange(len(reviewed)))

    def applied(self, chances: Floats) -> tuple[Floats, Floats]:
        """The corrected chances, and (coordinates, classes) weights of the log odds added."""
        observed = self._observed
        if not len(observed.reviewed):
            return chances, np.zeros((0, len(chances)), np.float32)
        own = chances[:, observed.reviewed]
        added = np.zeros_like(own)
        for _ in range(STEPS):
            expected = normalised(own * np.exp(added))
            surprise = observed.decisions_given(expected) - expected
            weights = self._smoother.weights(added + surprise / CURVATURE)
            added = (self._design @ weights).T
        of_label, of_place = np.split(weights * self._scale, [len(chances)])
        added = of_label.T @ observed.given + (self._coordinates @ of_place).T
        return normalised(chances * np.exp(added - added.max(axis=0))), of_place
