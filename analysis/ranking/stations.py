"""Do the clusters follow the classes, or merely the stations that recorded each event?"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import entr

from tremorlens.analysis.mislabels.clusterings import Codes, cross_table
from tremorlens.analysis.ranking.axes import NEGLIGIBLE
from tremorlens.analysis.ranking.evidence import Evidence

# Enough shuffles to reach this level; and fewer, which give a mean by chance.
SHUFFLES, SIGNIFICANCE, MEAN_SHUFFLES = 199, 0.01, 20
# A rarer combination of stations is counted under the busiest of them.
FEWEST_EVENTS = 5
# From here on, the station alone gives much of the class away.
CONFOUNDED_SHARE = 0.3


@dataclass(frozen=True)
class StationEffect:
    """Each share is the part of one thing's entropy that another explains, beyond chance."""

    clusters_by_station: float
    clusters_by_class: float
    classes_by_station: float
    p_value: float  # that, within each class, clusters have nothing to do with stations

    @property
    def follows_station(self) -> bool:
        """The clusters say more about where an event was recorded than about its class."""
        return self.p_value <= SIGNIFICANCE and self.clusters_by_station > self.clusters_by_class

    @property
    def confounded(self) -> bool:
        """Classes were recorded at different stations, so site effects can pass for class."""
        return self.classes_by_station >= CONFOUNDED_SHARE


def station_effect(
    evidence: Evidence, current: Codes, clusters: Codes | None = None
) -> StationEffect | None:
    """Test ``clusters`` of ``evidence.sample``: by default k-means, with a cluster for each class.

    None without waveforms, with one class, or where every event has the same stations.
    """
    labelled = current[evidence.sample] >= 0
    rows = evidence.sample[labelled]
    classes, labels = np.unique(current[rows], return_inverse=True)
    if not len(evidence.recordings) or len(classes) < 2:
        return None
    stations = _station_groups(np.asarray(evidence.recordings), rows)
    if not stations.any():
        return None
    if clusters is None:
        clusters = evidence.clusterings().clusters("k-means", len(classes))
    clusters, rng = clusters[labelled], np.random.default_rng(0)

    def share(outcome: Codes, cause: Codes) -> float:
        chance = np.mean(
            [_entropy_left(outcome, rng.permutation(cause)) for _ in range(MEAN_SHUFFLES)]
        )
        return (
            float(max(0, 1 - _entropy_left(outcome, cause) / chance))
            if chance > NEGLIGIBLE**2
            else 0.0
        )

    by_class = np.argsort(labels, kind="stable")

    def left_within_classes(order: NDArray[np.intp]) -> float:
        return _entropy_left(clusters[by_class], stations[order] * len(classes) + labels[by_class])

    shuffled = np.array(
        [left_within_classes(np.argsort(labels + rng.random(len(rows)))) for _ in range(SHUFFLES)]
    )
    as_strong = int((shuffled <= left_within_classes(by_class) + NEGLIGIBLE**2).sum())
    return StationEffect(
        share(clusters, stations),
        share(clusters, labels),
        share(labels, stations),
        (1 + as_strong) / (1 + SHUFFLES),
    )


def _station_groups(recordings: NDArray[np.intp], rows: NDArray[np.intp]) -> Codes:
    """A code for the combination of stations that recorded each of ``rows``."""
    recordings = recordings[np.isin(recordings[:, 0], rows)]
    station = np.unique(recordings[:, 1], return_inverse=True)[1]
    heard = np.zeros((len(rows), station.max() + 1), bool)
    heard[np.searchsorted(rows, recordings[:, 0]), station] = True
    _, combination, counts = np.unique(heard, axis=0, return_inverse=True, return_counts=True)
    busiest = (heard * heard.sum(axis=0)).argmax(axis=1)
    group = np.where(counts[combination] >= FEWEST_EVENTS, combination, -1 - busiest)
    return np.unique(group, return_inverse=True)[1]


def _entropy_left(outcome: Codes, cause: Codes) -> float:
    """H(outcome | cause)."""
    joint = cross_table(cause, outcome, (int(cause.max()) + 1, int(outcome.max()) + 1)) / len(cause)
    return float(entr(joint).sum() - entr(joint.sum(axis=1)).sum())
