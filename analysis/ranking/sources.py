"""Evidence from waveforms, from a feature table or from a dissimilarity matrix."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.distance import cdist

from ..errors import AnalysisError
from ..hierarchy import build_tree
from ..mislabels.clusterings import LINKAGES
from ..mislabels.dissimilarity import l1_matrix
from ..mislabels.spectra import event_spectra
from ..mislabels.traces import Traces
from .evidence import SAMPLE_SIZE, Evidence

NEIGHBOURS = 40
LANDMARKS = 300

Times = NDArray[Any] | None
Columns = Mapping[str, NDArray[Any]] | None
Places = NDArray[np.intp]


def from_waveforms(traces: Traces, times: Times = None, columns: Columns = None) -> Evidence:
    spectra = event_spectra(traces)
    rows = np.flatnonzero(np.isfinite(spectra.by_event[:, 0]))
    power, step = spectra.by_event[rows], float(np.diff(spectra.frequencies_hz)[0])
    logs = np.log(power)
    return _assemble(
        rows,
        traces.n_events,
        lambda a, b: cdist(logs[a], logs[b]),
        lambda sample: l1_matrix(power[sample], step),
        frequencies_hz=spectra.frequencies_hz,
        spectra=spectra.by_event,
    )


def from_features(table: NDArray[Any], times: Times = None, columns: Columns = None) -> Evidence:
    rows = np.flatnonzero(np.isfinite(table).any(axis=1))
    if not len(rows):
        raise AnalysisError("The feature table holds no numbers.")
    values = table[rows]
    points = np.nan_to_num((values - np.nanmean(values, 0)) / (np.nanstd(values, 0) + 1e-12))
    return _assemble(
        rows,
        len(table),
        lambda a, b: cdist(points[a], points[b]),
        lambda sample: l1_matrix(points[sample]),
    )


def from_dissimilarities(
    matrix: NDArray[Any], times: Times = None, columns: Columns = None
) -> Evidence:
    return _assemble(
        np.arange(len(matrix)),
        len(matrix),
        lambda a, b: matrix[np.ix_(a, b)],
        lambda sample: matrix[np.ix_(sample, sample)].astype(np.float32),
    )


def _assemble(
    rows: Places,
    n_events: int,
    between: Callable[[Places, Places], NDArray[Any]],
    paper: Callable[[Places], NDArray[np.float32]],
    **spectral: NDArray[Any],
) -> Evidence:
    everyone = np.arange(len(rows))
    shuffled = np.random.default_rng(0).permutation(len(rows))
    sample, landmarks = np.sort(shuffled[:SAMPLE_SIZE]), shuffled[:LANDMARKS]
    width = min(NEIGHBOURS, len(sample) - 1)
    neighbours = np.full((n_events, width), -1, np.int32)
    distances = np.full((n_events, width), np.nan, np.float32)
    stand_in = np.empty(len(rows), np.intp)
    for part in np.array_split(everyone, len(rows) // 1000 + 1):
        block = between(part, sample).astype(np.float32)
        stand_in[part] = block.argmin(axis=1)
        block[part[:, None] == sample] = np.inf
        nearest = block.argsort(axis=1)[:, :width]
        neighbours[rows[part]] = rows[sample[nearest]]
        distances[rows[part]] = np.take_along_axis(block, nearest, axis=1)
    stand_in[sample] = np.arange(len(sample))
    to_landmarks = between(everyone, landmarks)
    kernel = np.exp(-to_landmarks / (to_landmarks.mean() or 1))
    values, vectors = np.linalg.eigh(kernel[landmarks])
    kept = values > 1e-6
    matrix = paper(sample)
    return Evidence(
        rows=rows,
        frequencies_hz=spectral.get("frequencies_hz", np.empty(0)),
        slow_traces=np.empty(0, np.intp),
        spectra=spectral.get("spectra", np.empty((n_events, 0), np.float32)),
        neighbours=neighbours,
        neighbour_dissimilarities=distances,
        sample=rows[sample],
        paper_matrix=matrix,
        combined_matrix=between(sample, sample).astype(np.float32),
        linkages=np.array([build_tree(matrix, method).linkage for method in LINKAGES]),
        stand_in=stand_in,
        embedding=(kernel @ vectors[:, kept] / values[kept] ** 0.5).astype(np.float32),
    )
