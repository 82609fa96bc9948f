"""The paper's detector: each sound clustering votes for the class that its cluster stands for."""

import numpy as np
from numpy.typing import NDArray

from ..mislabels.clusterings import METHODS, is_degenerate, match_clusters
from .contract import Labels
from .evidence import Evidence

# The nearest neighbours that share one vote, and that a reason counts.
VOTING_NEIGHBOURS = 10


class ClusterVotes:
    """Degenerate clusterings abstain. The neighbours' shared vote orders events that tie."""

    def __init__(self, evidence: Evidence) -> None:
        self._clusterings = evidence.clusterings()
        self._stand_in = np.asarray(evidence.stand_in)
        self._neighbours = evidence.nearest(VOTING_NEIGHBOURS)

    def votes(self, current: NDArray[np.integer]) -> dict[str, NDArray[np.integer]]:
        """For each sound clustering, the class that it gives each event."""
        k = min(int(np.count_nonzero(np.bincount(current + 1)[1:])), len(self._clusterings.matrix))
        if k < 2:
            return {}
        matched = {
            method: match_clusters(self._clusterings.clusters(method, k)[self._stand_in], current)
            for method in METHODS
        }
        return {name: vote for name, vote in matched.items() if not is_degenerate(vote, current)}

    def probabilities(self, labels: Labels) -> NDArray[np.floating]:
        ballot = np.eye(labels.n_classes + 1)[:, :-1]  # -1 picks the row of zeros
        tally = ballot[labels.current[self._neighbours]].mean(axis=1) + 1e-9
        tally += ballot[labels.current] / 2  # the analyst's own label breaks an even split
        for vote in self.votes(labels.current).values():
            tally += ballot[vote]
        return tally / tally.sum(axis=1, keepdims=True)
