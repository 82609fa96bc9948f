"""What the ranking shows besides its queue: strange events, look-alikes and site effects."""

import numpy as np

from tremorlens.analysis import ranking
from tremorlens.analysis.ranking import LookAlikes
from tremorlens.workflows.events.ranked import RankedLabels
from tremorlens.workflows.events.state import NO_LABEL


def like_no_class(ranked: RankedLabels) -> np.ndarray:
    """Rows, strangest first."""
    if ranked.ranking is None:
        return np.empty(0, int)
    return ranking.like_no_class(ranked.ranking.evidence, ranked.state.teaching.current)


def follow_up(ranked: RankedLabels, reviewer: str = "") -> LookAlikes:
    """The look-alikes of the latest change, by this reviewer or by anyone."""
    if ranked.ranking is None:
        return LookAlikes(NO_LABEL, NO_LABEL, np.empty(0, int))
    state = ranked.state
    # A correction between two classes that are merged now has no look-alikes to move.
    moved = np.flatnonzero(state.current != state.original).tolist()
    changes = [(state.last_word(row), row) for row in moved]
    own = sorted((last.revision, row) for last, row in changes if reviewer in ("", last.reviewer))
    return ranking.look_alikes(ranked.ranking, [row for _, row in own])


def station_warning(
    evidence: ranking.Evidence, labels: np.ndarray, clusters: np.ndarray | None = None
) -> str:
    """Say if site effects may be taken for classes. By default the clusters are k-means'."""
    effect = ranking.station_effect(evidence, labels, clusters)
    if effect and effect.follows_station:
        return (
            "The clusters follow the station, not the class. The stations explain "
            f"{effect.clusters_by_station:.0%} of the variation in cluster, and the classes "
            f"{effect.clusters_by_class:.0%}. A label that disagrees with its cluster may be right."
        )
    if effect and effect.confounded:
        return (
            "Different stations recorded different classes: the stations alone explain "
            f"{effect.classes_by_station:.0%} of the variation in class. A site effect can "
            "therefore look like a class."
        )
    return ""
