"""Each new event's probabilities: the kernel's where it is familiar, and the trees' where not."""

from dataclasses import dataclass

import numpy as np

from tremorlens.analysis.parallel import one_blas_thread
from tremorlens.analysis.ranking.axes import Floats, Places
from tremorlens.analysis.ranking.evidence import Evidence
from tremorlens.analysis.ranking.observed import BULK_WEIGHT
from tremorlens.analysis.suggestions import unfamiliar
from tremorlens.analysis.suggestions.familiar import KernelModel
from tremorlens.analysis.suggestions.lessons import Lessons, shares_before
from tremorlens.analysis.suggestions.novelty import Mask, far_from_labels, new_stations

# From this unfamiliarity on, a person should look at the event.
UNLIKE = 0.5
# Nothing tests the trees where there are no labels, so this share of their answer is a guess.
UNFAMILIAR_DOUBT = 0.2
# If n labels were all predicted right, about 3 in n could still be wrong (the rule of three).
UNSEEN_ERRORS = 3
# A matrix has no descriptors, so the trees use this many of the kernel's coordinates.
TREE_COORDINATES = 32


@dataclass(frozen=True)
class Prediction:
    """The first two have an item for each row that was asked for."""

    probabilities: Floats  # (rows, classes); NaN for an event without usable data
    unlike: Mask
    new_stations: Places  # as in ``Evidence.recordings``, busiest first


def predict(
    evidence: Evidence,
    coordinates: Floats,
    labels: Places,
    bulk: Mask,
    rows: Places,
    n_classes: int,
) -> Prediction:
    """Predict the catalogue ``rows``. Usable events must have labels of two classes.

    ``coordinates`` are the kernel's, for ``evidence.rows``. ``labels`` (-1 for none) and ``bulk``
    have an item for each catalogue row.
    """
    probabilities, unlike = np.full((len(rows), n_classes), np.nan), np.zeros(len(rows), bool)
    places = evidence.places()[rows]
    usable = places >= 0
    if not usable.any():
        return Prediction(probabilities, unlike, rows[:0])
    when = shares_before(evidence.seconds[evidence.rows])
    labelled = np.flatnonzero(labels[evidence.rows] >= 0)
    labelled = labelled[np.argsort(when[labelled], kind="stable")]
    labelled_rows = evidence.rows[labelled]
    classes, codes = np.unique(labels[labelled_rows], return_inverse=True)
    lessons = Lessons(labelled, codes, bulk[labelled_rows], places[usable], when)

    with one_blas_thread():
        kernel = KernelModel(coordinates, lessons)
        found, unfamiliarity = kernel.probabilities(), kernel.unfamiliarity()
    stations, only_there = new_stations(evidence, labelled_rows, rows[usable])
    is_far = far_from_labels(evidence, labelled_rows, rows[usable])
    unfamiliarity = np.maximum(unfamiliarity, UNLIKE * (only_there | is_far))
    unlike[usable] = unfamiliarity >= UNLIKE
    # The trees take most of the time, and would change little while no event is unlike the others.
    if unlike.any() and len(codes) >= unfamiliar.FEWEST_PER_CLASS * len(classes):
        asked = np.flatnonzero(unfamiliarity)
        trees = _by_trees(evidence, coordinates, lessons, lessons.new[asked])
        found[:, asked] += unfamiliarity[asked] * (trees - found[:, asked])

    trust = _trust(lessons) * (1 - UNFAMILIAR_DOUBT * unfamiliarity**2)
    probabilities[usable] = 0
    probabilities[np.ix_(usable, classes)] = (trust * found + (1 - trust) / len(classes)).T
    return Prediction(probabilities, unlike, stations)


def _trust(lessons: Lessons) -> float:
    """The share of an answer that is no guess. The only label of a class cannot be tested."""
    untested = np.count_nonzero(np.bincount(lessons.labels) == 1)
    count = max(np.count_nonzero(~lessons.bulk), untested)
    return float((count + 1 - untested) / (count + 1 + UNSEEN_ERRORS))


def _by_trees(evidence: Evidence, coordinates: Floats, lessons: Lessons, asked: Places) -> Floats:
    def described(places: Places) -> Floats:
        points = evidence.points(evidence.rows[places])
        if not points.shape[1]:
            points = coordinates[places, :TREE_COORDINATES]
        return np.ascontiguousarray(points, np.float32)

    weights, sample = np.where(lessons.bulk, BULK_WEIGHT, 1), unfamiliar.tree_labels(lessons)
    return unfamiliar.tree_probabilities(
        described(lessons.labelled[sample]),
        lessons.labels[sample],
        weights[sample],
        described(asked),
        unfamiliar.shares_around(lessons, weights, asked),
    )
