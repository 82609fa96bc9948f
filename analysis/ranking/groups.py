"""A scan for groups of look-alikes that share one wrong label.

A hypothesis says: among the events nearest to this centre, those of class a were labelled b. Each
one's odds are its prior times the likelihood ratios of its members' labels and decisions.
"""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from tremorlens.analysis.ranking.axes import TINY, Floats
from tremorlens.analysis.ranking.confusion import slip_shares
from tremorlens.analysis.ranking.observed import Observed, normalised, softmax

# These three bound the work of a re-rank: the centres, a group's events, and the pairs of classes.
CENTRES, LARGEST_GROUP, PAIRS = 800, 141, 6
# Each size of group that is tried is this share of the one before.
SIZE_STEP = 0.67
# The share of class a that is mislabelled within a group. The rest allows for a ragged edge.
GROUP_RATE = 0.9
# The groups in a catalogue, before looking.
EXPECTED_GROUPS = 2.0


class GroupScan:
    """Its arrays cover only ``places``, the events that lie in some possible group."""

    def __init__(self, surroundings: NDArray[np.integer], count: int) -> None:
        # A group is the smaller part of the catalogue, and has more than two events.
        largest = max(min(LARGEST_GROUP, count // 2), 1)
        sizes = np.unique((largest * SIZE_STEP ** np.arange(largest)).round().astype(int))
        sizes = sizes[(sizes > 2) | (sizes == largest)]
        centre, rank = np.nonzero(surroundings[:, :largest] >= 0)
        self.places, members = np.unique(surroundings[centre, rank], return_inverse=True)
        shells = np.searchsorted(sizes, rank, "right") * len(surroundings) + centre
        self._shape = (len(sizes), len(surroundings), -1)
        self._shells = sparse.csr_array(
            (np.ones(len(shells)), (shells, members)),
            (len(sizes) * len(surroundings), len(self.places)),
        )

    def applied(
        self, posterior: Floats, logits: Floats, likelihood: Floats, observed: Observed
    ) -> tuple[Floats, Floats]:
        """The ``posterior`` with groups allowed for; and for ``places``, the share of each class's
        chance of the label that is due to a group. ``logits`` are without the look-alikes.
        """
        alone = softmax(logits)
        known, alone, usual, own = (
            part.take(self.places, axis=1)
            for part in (observed.with_decisions(alone), alone, likelihood, posterior)
        )
        diverted, grouped = self.scan(known, usual, observed)
        scattered = usual * (1 - diverted) + TINY
        odds = normalised(own * (1 - diverted)) + alone * grouped / (alone * scattered).sum(axis=0)
        result = posterior.copy()
        result[:, self.places] = normalised(odds)
        return result, grouped / (grouped + scattered)

    def scan(self, prior: Floats, likelihood: Floats, observed: Observed) -> tuple[Floats, Floats]:
        """The chance that a group diverts each class, and that it gives the event its label.

        ``prior`` is P(class), and ``likelihood`` is P(label | class) outside any group.
        """
        given = observed.given.take(self.places, axis=1)
        classes = np.eye(len(given), dtype=np.float32)
        true, label = np.nonzero(1 - classes)
        confused = np.argsort(-(prior**2 @ given.T)[true, label], kind="stable")[:PAIRS]
        true, label = true[confused], label[confused]
        informs = given.sum(axis=0) * observed.weights[self.places]
        gain = prior[true] * (given[label] - likelihood[true]) / (prior * likelihood).sum(axis=0)
        expected = (
            EXPECTED_GROUPS * observed.shares[true] * slip_shares(observed.shares)[true, label]
        )
        rates = self._rates(1 + GROUP_RATE * gain * informs, expected)
        diverted = classes[:, true] @ rates * informs
        grouped = classes[:, true] @ (rates * given[label]) * informs
        return diverted.clip(max=1), grouped / diverted.clip(1)

    def _rates(self, ratios: Floats, expected: Floats) -> Floats:
        """(pairs, events): the chance that an event of class a here is labelled b."""
        logs = np.log(ratios.T, dtype=float, order="C")
        log_odds = self._by_group(logs)
        odds = np.exp(log_odds.clip(*np.log([TINY, 1 / TINY]))) * expected / log_odds[..., 0].size
        # Hypotheses that rest on the same events compete: only one of them can be the explanation.
        support = logs.clip(TINY)
        rivals = self._by_group(support * self._by_event(odds)) / self._by_group(support)
        inside = self._by_event(odds / (1 + np.maximum(rivals, odds))).T.astype(np.float32)
        # An event's own label is divided out, or the caller would count it again.
        outside, within = (1 - inside).clip(TINY), inside / ratios
        return GROUP_RATE * within / (within + outside)

    def _by_group(self, values: Floats) -> Floats:
        """(sizes, centres, pairs): the sum over each group's events."""
        return _running((self._shells @ values).reshape(self._shape))

    def _by_event(self, values: Floats) -> Floats:
        """(events, pairs): the sum over the groups that hold each event."""
        return self._shells.T @ _running(values[::-1])[::-1].reshape(-1, values.shape[2])


def _running(shells: Floats) -> Floats:
    """Cumulative sums over the shells; several times faster than ``cumsum`` on this layout."""
    sums = shells.copy()
    for shell in range(1, len(sums)):
        sums[shell] += sums[shell - 1]
    return sums
