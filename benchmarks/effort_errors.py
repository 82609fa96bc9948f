"""Wrong labels, planted as people make them.

Each kind takes a data set and a random generator. It gives the labels, and who gave each one.
"""

import numpy as np
from scipy.spatial.distance import cdist
from scipy.special import softmax
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

WRONG_SHARE = 0.15
GROUPS, ANALYSTS = 3, 4


def _some(rng, weights, share=WRONG_SHARE):
    return rng.choice(len(weights), round(share * len(weights)), False, weights / weights.sum())


def _nearest_class(data):
    classes = range(data.truth.max() + 1)
    centres = [data.features[data.truth == code].mean(axis=0) for code in classes]
    return cdist(centres, centres).argsort(axis=1)[:, 1]


def _confused(data, rng, weights, share=WRONG_SHARE):
    """Events drawn by ``weights`` get the class nearest their own. Some classes suffer more."""
    given, proneness = data.truth.copy(), rng.uniform(0.2, 1, data.truth.max() + 1)
    rows = _some(rng, weights * proneness[given], share)
    given[rows] = _nearest_class(data)[given[rows]]
    return given


def scattered(data, rng):
    """Slips: any event, and the label of any event of another class."""
    given = data.truth.copy()
    for row in _some(rng, np.ones(len(given))):
        given[row] = rng.choice(data.truth[data.truth != given[row]])
    return given, None


def grouped(data, rng):
    """Three groups of look-alikes, each with one wrong label. A group is at most half its class."""
    truth, given = data.truth, data.truth.copy()
    for centre in rng.permutation(len(truth))[:GROUPS]:
        order = cdist(data.features[[centre]], data.features)[0].argsort()
        order = order[(truth[order] == truth[centre]) & (given[order] == truth[centre])]
        size = min(round(WRONG_SHARE * len(truth) / GROUPS), len(order) // 2)
        given[order[:size]] = rng.choice(truth[truth != truth[centre]])
    return given, None


def boundary(data, rng):
    """An analyst who sees half the features errs where they are unclear, towards what they show."""
    truth, given = data.truth, data.truth.copy()
    seen = data.features[:, rng.permutation(data.features.shape[1])[::2]]
    analyst = LinearDiscriminantAnalysis(solver="lsqr", shrinkage=0.5).fit(seen, truth)
    logits = analyst.decision_function(seen)
    logits = np.c_[-logits, logits] / 2 if logits.ndim == 1 else logits
    others = softmax(2 * logits / logits.std(axis=1).mean(), axis=1) + 1e-9
    others[np.arange(len(truth)), truth] = 0
    for row in _some(rng, others.sum(axis=1)):
        given[row] = rng.choice(others.shape[1], p=others[row] / others[row].sum())
    return given, None


def neighbouring(data, rng):
    """A fifth of the events get the label of the class that is most like theirs."""
    return _confused(data, rng, np.ones(len(data.truth)), share=0.2), None


def habit(data, rng):
    """One class, of at most 40% of the events, usually gets the name of the class most like it."""
    given, sizes = data.truth.copy(), np.bincount(data.truth)
    code = rng.choice(len(sizes), p=(fit := sizes * (sizes <= 0.4 * len(given))) / fit.sum())
    given[_some(rng, 1.0 * (given == code), 0.7 * sizes[code] / len(given))] = _nearest_class(data)[
        code
    ]
    return given, None


def analyst(data, rng):
    """One of four analysts confuses neighbouring classes ten times as readily as the others."""
    analysts = rng.integers(ANALYSTS, size=len(data.truth))
    return _confused(data, rng, np.where(analysts == 0, 10.0, 1)), analysts


def period(data, rng):
    """The same, for a quarter of the catalogue's order of time."""
    place = data.evidence.seconds.argsort().argsort() / len(data.truth)
    start = rng.uniform(0, 0.75)
    return _confused(data, rng, np.where((place >= start) & (place < start + 0.25), 10.0, 1)), None


def real(data, _):
    """The set's own errors."""
    return data.given, None


def kinds_for(name, data):
    """Analysts and periods are planted in the waveforms and the simulated tables."""
    kinds = [scattered, grouped, boundary, neighbouring]
    if data.truth.max() > 1:  # with two classes, the only choice of label would give it away
        kinds.append(habit)
    if name.endswith(("waveforms", "overlapping", "drifting")):
        kinds += [analyst, period]
    return kinds if data.given is None else [real, *kinds]
