"""The model for events unlike the labelled ones.

Far from every label, a kernel falls back on the class that has been commonest. Trees still go by
the single descriptors that told the classes apart, and the latest labels show what is common now.
"""

import numpy as np

from tremorlens.analysis.ranking.axes import Floats, Places
from tremorlens.analysis.sampling import spread_evenly
from tremorlens.analysis.suggestions.lessons import Lessons

TREES = 150
# The trees learn from this many of the latest labels, and as many from the whole catalogue.
TREE_LABELS = 300
# Trees need this many labels per class, on average.
FEWEST_PER_CLASS = 2
# The weight of a label in the class shares falls by 1/e over this share of the catalogue.
MEMORY = 0.1
# A class's share changes only as far as its labels outweigh this many, so chance moves it little.
SHARE_FIRMNESS = 2.0
TIME_STEPS = 100


def tree_labels(lessons: Lessons) -> Places:
    """Positions in ``lessons.labelled``: a sample with every class in it."""
    count = len(lessons.labels)
    size = max(TREE_LABELS, FEWEST_PER_CLASS * lessons.n_classes)
    first_of_class = np.unique(lessons.labels, return_index=True)[1]
    latest = np.arange(count)[-size:]
    return np.unique(np.r_[first_of_class, latest, spread_evenly(count, size)])


def tree_probabilities(
    known: Floats, labels: Places, weights: Floats, asked: Floats, shares: Floats
) -> Floats:
    """(classes, events): the trees' votes on ``asked``, if the classes now have these shares."""
    from sklearn.tree import ExtraTreeClassifier

    learned = np.bincount(labels, weights)[:, None] / weights.sum()
    votes, events = np.tile(learned, len(asked)), np.arange(len(asked))
    known, random = np.asfortranarray(known), np.random.RandomState(0)
    # One by one: a whole forest takes gigabytes when there are hundreds of classes.
    for _ in range(TREES):
        tree = ExtraTreeClassifier(random_state=random)
        tree.fit(known, labels, weights, check_input=False)
        class_of_leaf = tree.tree_.value[:, 0].argmax(axis=1)
        votes[class_of_leaf[tree.apply(asked, check_input=False)], events] += 1
    votes *= shares / learned
    return votes / votes.sum(axis=0)


def shares_around(lessons: Lessons, weights: Floats, places: Places) -> Floats:
    """(classes, events): the class shares among the labels near each event in time."""
    step = (lessons.when * TIME_STEPS).astype(int)
    counts = np.zeros((lessons.n_classes, TIME_STEPS))
    np.add.at(counts, (lessons.labels, step[lessons.labelled]), weights)
    steps = np.arange(TIME_STEPS)
    nearness = np.exp(-abs(steps[:, None] - steps) / (MEMORY * TIME_STEPS))
    totals = counts.sum(axis=0)
    # Scaled so that a step's weights add up to the number of labels that they are worth.
    near = counts @ nearness * (totals @ nearness) / (totals @ nearness**2)
    overall = counts.sum(axis=1, keepdims=True) / totals.sum()
    shares = overall * (near + SHARE_FIRMNESS) / (overall * near.sum(axis=0) + SHARE_FIRMNESS)
    return (shares / shares.sum(axis=0))[:, step[places]]
