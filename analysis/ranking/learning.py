"""The default detector, which learns from each decision."""

import numpy as np
from numpy.typing import NDArray

from .contract import Labels
from .evidence import Evidence
from .smoother import blend_views
from .votes import ClusterVotes


class Learner:
    def __init__(self, evidence: Evidence, votes: ClusterVotes) -> None:
        self._embedding = blend_views(evidence, np.full(len(evidence.rows), -1)).astype(float)
        self._votes = votes

    def probabilities(self, labels: Labels) -> NDArray[np.floating]:
        ballot = np.eye(labels.n_classes + 1)[:, :-1][labels.current]
        weights = np.where(labels.reviewed, 3.0, 1.0) * (labels.current >= 0)
        weighted = self._embedding * weights[:, None]
        inverse = np.linalg.inv(weighted.T @ self._embedding + np.eye(weighted.shape[1]))
        spread = self._embedding @ inverse
        leverage = (spread * weighted).sum(axis=1, keepdims=True)
        held_out = (spread @ (weighted.T @ ballot) - leverage * ballot) / (1 - leverage)
        held_out = 0.9 * held_out + 0.1 * self._votes.probabilities(labels)
        odds = np.exp(5 * held_out + 2 * ballot)
        return odds / odds.sum(axis=1, keepdims=True)
