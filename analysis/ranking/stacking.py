"""How much each predictor counts: the weights under which the labels are most probable.

    P(class) = softmax(Σ weight × predictor + offset of the class)

No predictor has seen an event's own label, so this is a held-out likelihood. Predictors are
(predictors, classes, events) arrays.
"""

from dataclasses import dataclass, replace

import numpy as np

from tremorlens.analysis.ranking.axes import Floats
from tremorlens.analysis.ranking.observed import Observed, normalised, softmax

# A priori, a weight varies by this share of its first value, and a class's offset by as much.
WEIGHT_SPREAD = 0.4


@dataclass(frozen=True)
class Stack:
    first: Floats  # the weights a priori
    weights: Floats
    offsets: Floats

    @classmethod
    def of(cls, weights: list[float], n_classes: int) -> "Stack":
        first = np.array(weights, np.float32)
        return cls(first, first, np.zeros(n_classes, np.float32))

    def logits(self, predictors: Floats) -> Floats:
        return np.tensordot(self.weights, predictors, 1) + self.offsets[:, None]

    def improved(self, predictors: Floats, likelihood: Floats, observed: Observed) -> "Stack":
        """After one Newton step, whose curvature is the sum of the events' squared slopes."""
        prior = softmax(self.logits(predictors))
        surprise = observed.with_decisions(normalised(prior * likelihood)) - prior
        slopes = np.concatenate([(predictors * surprise).sum(axis=1), surprise])
        slopes[:, observed.bulk] = 0  # such a label agrees with the model whatever its skill
        precision = (WEIGHT_SPREAD * np.r_[self.first, np.ones(len(self.offsets))]) ** -2
        slope = slopes.sum(axis=1) - precision * np.r_[self.weights - self.first, self.offsets]
        step = np.linalg.solve(slopes @ slopes.T + np.diag(precision), slope).astype(np.float32)
        weights, offsets = np.split(step, [len(self.weights)])
        return replace(
            self, weights=(self.weights + weights).clip(0), offsets=self.offsets + offsets
        )
