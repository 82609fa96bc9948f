"""The paper's detector: each sound clustering votes for the class that its cluster stands for."""

import numpy as np
from numpy.typing import NDArray

from tremorlens.analysis.mislabels.clusterings import METHODS, Codes, is_degenerate, match_clusters
from tremorlens.analysis.ranking.axes import TINY
from tremorlens.analysis.ranking.contract import Labels
from tremorlens.analysis.ranking.evidence import Evidence

# The nearest neighbours that share one vote, and that a reason counts.
VOTING_NEIGHBOURS = 10


class ClusterVotes:
    """Degenerate clusterings abstain. The neighbours' shared vote orders events that tie."""

    def __init__(self, evidence: Evidence) -> None:
        self._clusterings = evidence.clusterings()
        self._stand_in = np.asarray(evidence.stand_in)
        self._neighbours = evidence.nearest(VOTING_NEIGHBOURS).T.copy()
        self._last: tuple[Codes, dict[str, Codes]] = np.empty(0, int), {}

    def votes(self, current: Codes) -> dict[str, Codes]:
        """For each sound clustering, the class that it gives each event."""
        k = min(int(np.count_nonzero(np.bincount(current + 1)[1:])), len(self._clusterings.matrix))
        if k < 2:
            return {}
        last, found = self._last  # the reasons ask again for what the ranking has just asked
        if np.array_equal(last, current):
            return found
        matched = {
            method: match_clusters(self._clusterings.clusters(method, k)[self._stand_in], current)
            for method in METHODS
        }
        found = {name: vote for name, vote in matched.items() if not is_degenerate(vote, current)}
        self._last = current.copy(), found
        return found

    def probabilities(self, labels: Labels) -> NDArray[np.floating]:
        classes = np.arange(labels.n_classes, dtype=np.int16)[:, None]
        tally, current = np.full((len(classes), len(labels.current)), TINY), labels.current
        around = current.astype(np.int16)[self._neighbours]
        tally += sum((near == classes).view(np.uint8) for near in around) / np.float64(len(around))
        tally += (current == classes) / 2  # the analyst's own label breaks an even split
        for vote in self.votes(current).values():
            tally += vote == classes
        return (tally / tally.sum(axis=0)).T
