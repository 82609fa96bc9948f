"""The data sets of the effort benchmark. None has more than 600 events."""

import tempfile
from collections import defaultdict
from dataclasses import dataclass, replace
from functools import cache, partial

import numpy as np
import pandas as pd
from scipy import signal, stats
from scipy.spatial.distance import cdist
from sklearn import datasets
from sklearn.preprocessing import scale
from timing import SHARED  # also puts the tests' helpers on the path

from support.drift import drifting_table  # isort: skip
from support.signals import simulated_traces  # isort: skip
from tremorlens import Project
from tremorlens.analysis import ranking
from tremorlens.analysis.mislabels.spectra import event_spectra
from tremorlens.data.simulated.events import CLASSES, simulate_events
from tremorlens.workflows.events.evidence import traces_of

MOST_EVENTS = 600
BAND_EDGES_HZ = (0.5, 2, 4, 8, 18)


@dataclass(frozen=True)
class DataSet:
    evidence: ranking.Evidence
    truth: np.ndarray
    features: np.ndarray  # standard scores, for the peers and for planting errors
    spectra: np.ndarray  # what the paper's method clusters
    given: np.ndarray | None = None  # labels with errors of the set's own


def _of_trace(values, rate_hz):
    """Log energy by band and slice of the record; and measurements like an observatory's."""
    values = signal.detrend(np.nan_to_num(values - np.nanmean(values)))
    bands = np.minimum(np.c_[BAND_EDGES_HZ[:-1], BAND_EDGES_HZ[1:]], 0.45 * rate_hz)
    filters = [signal.butter(3, band, "band", fs=rate_hz, output="sos") for band in bands]
    power = np.array([signal.sosfilt(sos, values) ** 2 for sos in filters])
    slices = np.array([part.mean(axis=1) for part in np.array_split(power, 32, axis=1)])
    energy = power.cumsum(axis=1) / power.sum(axis=1, keepdims=True)
    start, middle, end = ((energy < share).sum(axis=1) / rate_hz for share in (0.1, 0.5, 0.9))
    measured = [
        slices.sum(axis=0) / slices.sum(),
        slices.max(axis=0) / slices.min(axis=0),
        middle - start,
        end - start,
        power.argmax(axis=1) / rate_hz - start,
        stats.kurtosis(np.sqrt(power), axis=1),
        stats.skew(slices, axis=0),
    ]
    return np.log(slices / slices.sum() + 1e-6).ravel(), np.concatenate(measured)


def _recorded(traces, times, truth, given):
    """One set of waveforms in three forms: as it is, as a table and as a matrix."""
    found = defaultdict(list)
    for trace in np.flatnonzero(traces.usable & (traces.rate_hz >= 20)):
        values = traces.samples[traces.offsets[trace] : traces.offsets[trace + 1]]
        found[traces.event[trace]].append(_of_trace(values.astype(float), traces.rate_hz[trace]))
    envelopes, measured = (
        np.array([np.mean([parts[at] for parts in found[row]], 0) for row in range(len(truth))])
        for at in (0, 1)
    )
    spectra = event_spectra(traces).by_event
    spectra = spectra[:, :: max(spectra.shape[1] // 128, 1)].astype(float)
    features = scale(np.c_[np.log(spectra), envelopes])
    whole = DataSet(ranking.from_waveforms(traces, times), truth, features, spectra, given)
    matrix = ranking.from_dissimilarities(cdist(features, features), times)
    return {
        "waveforms": whole,
        "measurements": replace(_table(measured, truth, times), given=given),
        "wide table": replace(whole, evidence=ranking.from_features(features, times)),
        "matrix": replace(whole, evidence=matrix),
    }


@cache
def _real(name):
    folder = SHARED / "events" / name
    with tempfile.TemporaryDirectory() as scratch:
        project = Project.open(scratch)
        stored = project.import_events(
            folder / "catalog.csv", waveforms=folder / "waveforms"
        ).stored
        classes, given = np.unique(stored.labels, return_inverse=True)
        if not (folder / "revised.csv").exists():
            return _recorded(traces_of(stored), stored.times, given, None)
        revised = pd.read_csv(folder / "revised.csv", index_col="event_id").label[stored.ids]
        return _recorded(traces_of(stored), stored.times, classes.searchsorted(revised), given)


@cache
def _simulated():
    events = simulate_events(77, 240)  # too few to be given data problems
    truth = np.array([CLASSES.index(name) for name in events.true_labels])
    return _recorded(simulated_traces(events), events.times, truth, None)


def _table(table, classes, times=None):
    rows = np.sort(np.random.default_rng(0).permutation(len(table))[:MOST_EVENTS])
    table, truth = np.asarray(table, float)[rows], np.unique(classes, return_inverse=True)[1][rows]
    evidence = ranking.from_features(table, None if times is None else times[rows])
    return DataSet(evidence, truth, scale(table), scale(table))


def _keel(name):
    table = pd.read_csv(SHARED / "imbalanced" / f"{name}.dat", header=None)
    return _table(table.iloc[:, :-1], table.iloc[:, -1])


def _bundled(name):
    return _table(*getattr(datasets, f"load_{name}")(return_X_y=True))


def _diabetes():
    """The lowest and the highest third of the disease's progress."""
    table, progress = datasets.load_diabetes(return_X_y=True)
    third = np.digitize(progress, np.quantile(progress, [1 / 3, 2 / 3]))
    return _table(table[third != 1], third[third != 1])


def _continuum(seed, shares, apart, count=500):
    """Simulated classes that grade into each other, seen through skewed, correlated features."""
    rng = np.random.default_rng(seed)
    truth = rng.choice(len(shares), count, p=shares)
    steps = rng.normal(size=(len(shares), 4))
    centres = apart * np.cumsum(steps / np.linalg.norm(steps, axis=1, keepdims=True), axis=0)
    spreads = rng.lognormal(0, 0.25, centres.shape)
    causes = np.c_[
        centres[truth] + spreads[truth] * rng.normal(size=(count, 4)), rng.normal(size=(count, 6))
    ]
    mixing = rng.normal(size=(10, 30)) * (rng.random((10, 30)) < 0.25)
    table = scale(scale(causes) @ mixing + 0.3 * rng.normal(size=(count, 30)))
    table[:, ::2] = np.exp(table[:, ::2])
    return _table(table, truth, np.sort(rng.uniform(1e9, 1.1e9, count)))


def _form(source, form):
    return lambda: source()[form]


_baker, _pnw = partial(_real, "baker"), partial(_real, "pnw")
# The part of a name before the comma is the family. Sets of one family are left out together.
SETS = {
    "Baker, waveforms": _form(_baker, "waveforms"),
    "Baker, measurements": _form(_baker, "measurements"),
    "Baker, matrix": _form(_baker, "matrix"),
    "PNW, waveforms": _form(_pnw, "waveforms"),
    "PNW, wide table": _form(_pnw, "wide table"),
    "PNW, matrix": _form(_pnw, "matrix"),
    "KEEL, yeast3": partial(_keel, "yeast3"),
    "KEEL, ecoli1": partial(_keel, "ecoli1"),
    "scikit-learn, iris": partial(_bundled, "iris"),
    "scikit-learn, wine": partial(_bundled, "wine"),
    "scikit-learn, breast cancer": partial(_bundled, "breast_cancer"),
    "scikit-learn, digits": partial(_bundled, "digits"),
    "Simulated, waveforms": _form(_simulated, "waveforms"),
    "Simulated, overlapping": partial(_continuum, 1, (0.25, 0.15, 0.2, 0.2, 0.2), apart=2.8),
    "Simulated, rare": partial(_continuum, 2, (0.62, 0.28, 0.06, 0.04), apart=3.5),
    "Simulated, drifting": lambda: _table(*drifting_table(3, 500)),
    # These two had no part in choosing the model or its settings.
    "Unseen, diabetes": _diabetes,
    "Unseen, simulated": partial(_continuum, 11, (0.3, 0.25, 0.2, 0.15, 0.1), apart=2.5),
}
