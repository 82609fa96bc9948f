"""Lists beside the queue: look-alikes of a change, events like no class, and duplicates."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tremorlens.analysis.ranking.axes import NEGLIGIBLE
from tremorlens.analysis.ranking.evidence import Evidence
from tremorlens.analysis.ranking.measures import QUARTILES
from tremorlens.analysis.ranking.ranker import Ranking

# As many look-alikes as a reviewer takes in at once.
MOST_LOOK_ALIKES = 60
# An event's distance from a class is the mean over this many of the class's nearest events.
NEAREST_MEMBERS = 3
# A smaller class has no usual distance.
SMALLEST_CLASS = 10
# Tukey's fence for far outliers, in interquartile ranges; and the least such range, as a share.
FENCE, LEAST_SPREAD = 3.0, 0.1
# Two entries of one event lie this close in time.
SAME_MOMENT_S = 5.0
MINUTE_S = 60

Rows = NDArray[np.intp]


@dataclass(frozen=True)
class LookAlikes:
    """Undecided events, likeliest first, that carry ``from_class`` and may be ``to_class``."""

    from_class: int
    to_class: int
    rows: Rows


def look_alikes(ranking: Ranking, changed: ArrayLike, limit: int = MOST_LOOK_ALIKES) -> LookAlikes:
    """Events that resemble the rows just ``changed`` (oldest first) and may share their error.

    The change meant is that of the last row whose label really changed; rows changed in another
    way are ignored. ``ranking`` must already include these decisions.
    """
    labels, neighbours = ranking.labels, np.asarray(ranking.evidence.neighbours)
    rows = np.asarray(changed, np.intp)
    rows = rows[labels.reviewed[rows] & (labels.current[rows] != labels.original[rows])]
    if not len(rows):
        return LookAlikes(-1, -1, rows)
    before, after = int(labels.original[rows[-1]]), int(labels.current[rows[-1]])
    seeds = rows[(labels.original[rows] == before) & (labels.current[rows] == after)]
    chance = ranking.probabilities[:, after]
    candidates = np.flatnonzero(
        ~labels.reviewed & (labels.current == before) & (chance >= 1 - chance)
    )
    near = np.isin(candidates, neighbours[seeds]) & np.isin(neighbours[candidates], seeds).any(1)
    found = candidates[near][np.argsort(-chance[candidates[near]], kind="stable")][:limit]
    return LookAlikes(before, after, found)


def like_no_class(evidence: Evidence, current: NDArray[np.integer]) -> Rows:
    """Events farther from every class than its members are from each other, strangest first."""
    rows = np.asarray(evidence.rows)
    own, around = current[rows], current[evidence.neighbours[rows]]
    distances = np.asarray(evidence.neighbour_dissimilarities[rows])
    excess = np.full(len(rows), np.inf)
    for label in np.flatnonzero(np.bincount(own + 1)[1:] >= SMALLEST_CLASS):
        # Members beyond the list of neighbours are at least as far as its last.
        to_class = np.sort(np.where(around == label, distances, distances[:, -1:]), axis=1)
        reach = to_class[:, :NEAREST_MEMBERS].mean(axis=1)
        lower, upper = np.quantile(reach[own == label], QUARTILES[::2])
        if upper > 0:
            excess = np.minimum(
                excess, reach / (upper + FENCE * max(upper - lower, LEAST_SPREAD * upper))
            )
    strange = np.flatnonzero(np.isfinite(excess) & (excess > 1))
    return rows[strange[np.argsort(-excess[strange], kind="stable")]]


def duplicates(evidence: Evidence) -> Rows:
    """Pairs, earlier row first, with the same data or each other's closest match within seconds."""
    rows, seconds = np.asarray(evidence.rows), np.asarray(evidence.seconds)
    nearest = np.asarray(evidence.neighbours[:, :1]).ravel()
    if not len(nearest):
        return np.empty((0, 2), np.intp)
    partner, distance = nearest[rows], evidence.neighbour_dissimilarities[rows, 0]
    apart = abs(seconds[rows] - seconds[partner])
    # Times that are rounded to the minute, or to the day, coincide without meaning anything.
    precise = np.median(seconds[rows] % MINUTE_S != 0) > 0
    together = precise & (apart <= SAME_MOMENT_S) & (nearest[partner] == rows)
    found = np.flatnonzero((distance < NEGLIGIBLE) | together)
    return np.unique(np.sort(np.c_[rows, partner][found]), axis=0)
