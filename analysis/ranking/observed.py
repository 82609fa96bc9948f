"""The labels and decisions of one re-rank, as (classes, events) arrays."""

import numpy as np

from tremorlens.analysis.ranking.axes import TINY, Floats
from tremorlens.analysis.ranking.contract import Labels

# A label that was accepted in bulk mostly repeats what a model said, so it counts for this much.
BULK_WEIGHT = 0.25
# Reviewers press a wrong key, and models are wrong when sure, about this often.
SLIP_RATE = 0.03


def normalised(weights: Floats) -> Floats:
    weights = weights + TINY
    return weights / weights.sum(axis=0)


def softmax(logits: Floats) -> Floats:
    return normalised(np.exp(logits - logits.max(axis=0)))


class Observed:
    """An event with no label has zeros in ``given`` and ``current``, and a weight of 0."""

    def __init__(self, labels: Labels) -> None:
        classes = np.arange(labels.n_classes)[:, None]
        self.codes, self.reviewed = labels.given, np.flatnonzero(labels.reviewed)
        self.given = (self.codes == classes).astype(np.float32)
        self.current = (labels.current == classes).astype(np.float32)
        self.decided = self.current[:, self.reviewed]
        self._said = self.decided + SLIP_RATE * self.given[:, self.reviewed]
        self.sizes = self.given.sum(axis=1)
        self.shares = normalised(self.sizes + 1)
        self.weights = (labels.current >= 0).astype(np.float32)
        self.bulk = np.flatnonzero(False if labels.bulk is None else labels.bulk & ~labels.reviewed)
        self.weights[self.bulk] *= BULK_WEIGHT
        # [a, b]: the events labelled b that review found to be of class a.
        self.outcomes = self.decided @ self.given[:, self.reviewed].T

    def decisions_given(self, chances: Floats) -> Floats:
        """The reviewed events' classes, from their decisions and these ``chances`` for them.

        A change that nothing else supports may be a slip, and counts half. So one decision cannot
        overturn a class, and a few that agree can.
        """
        return normalised((chances + SLIP_RATE) * self._said)

    def with_decisions(self, chances: Floats) -> Floats:
        """A copy of all events' chances that takes in each one's own decision."""
        result = chances.copy()
        result[:, self.reviewed] = self.decisions_given(chances[:, self.reviewed])
        return result

    def first_beliefs(self) -> Floats:
        """The labels, each doubted by the share of its uses that review has changed."""
        changes = self.outcomes * (1 - np.eye(len(self.sizes), dtype=np.float32))
        changed = (changes / self.sizes.clip(1)) @ self.given
        beliefs = self.current * (1 - changed.sum(axis=0)) + changed
        beliefs[:, self.reviewed] = self.decided
        return beliefs
