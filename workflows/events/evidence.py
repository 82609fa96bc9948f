"""From stored events to all that is known about them without looking at a label.

The evidence is fitted to the data set as it was after one of its imports, which ``refits`` chooses.
Each later import adds a small result of its own.
"""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from tremorlens.analysis import ranking
from tremorlens.analysis.mislabels.traces import Traces
from tremorlens.analysis.ranking import Addition, Evidence, FittedKernel
from tremorlens.data.events.stored import StoredEvents
from tremorlens.data.text import counted
from tremorlens.workflows.core.cache import Cache
from tremorlens.workflows.core.classes import Classes
from tremorlens.workflows.core.progress import report_progress
from tremorlens.workflows.core.results import no_inputs, result
from tremorlens.workflows.events import refits
from tremorlens.workflows.events.state import NO_LABEL

NO_SIGNALS = "has no waveforms, features or dissimilarities to judge its labels by"
# With the rule for refits in the key, an addition is never used with another fit than its own.
VERSION = ranking.EVIDENCE_ALGORITHM_VERSION, refits.VERSION


def usable_events(stored: StoredEvents) -> np.ndarray:
    return (stored.problems == "") & ~stored.removed


def has_signals(stored: StoredEvents) -> bool:
    return bool(stored.evidence) and bool(usable_events(stored).any())


class EvidenceSource:
    """The evidence on one set of imports. It holds no data set, so it never keeps one alive."""

    def __init__(self, stored: StoredEvents, cache_root: Path) -> None:
        self.stored, self._cache_root = stored, cache_root
        self._caches: dict[int, Cache] = {}
        self._fit: Evidence | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        folders = [segment.folder for segment in self.stored.segments]
        return _reopened, (folders, self._cache_root)

    @cached_property
    def fits(self) -> list[int]:
        return refits.fitted_segments(self.stored)

    def cache_of(self, position: int) -> Cache:
        folder = self._cache_root / self.stored.segments[position].folder.name
        return self._caches.setdefault(position, Cache(folder))

    @property
    def _fitted(self) -> "_Step":
        return _Step(self, self.fits[-1])

    def fit(self) -> Evidence:
        if self._fit is None:
            self._fit = _fit(self._fitted)
        return self._fit

    def additions(self, stop: int) -> list[Addition]:
        """Those of the segments after the fit and before the position ``stop``."""
        found = [_addition(_Step(self, position)) for position in range(self.fits[-1] + 1, stop)]
        return [addition for addition in found if addition]

    def evidence(self) -> Evidence:
        fit, count = self.fit(), len(self.stored.segments)
        if self.fits[-1] == count - 1:
            return fit
        _addition(_Step(self, count - 1))  # it needs all before it, so one job makes them all
        return ranking.with_additions(fit, self.additions(count), usable_events(self.stored))

    def kernel(self, labels: np.ndarray) -> FittedKernel:
        """The kernel for these labels of the fitted events."""
        return _kernel(self._fitted, labels)

    @cached_property
    def _codes_at_fit(self) -> tuple[np.ndarray, np.ndarray]:
        codes = self.stored.labels.copy()
        for edit in reversed(self.stored.label_edits):
            if edit.segment > self.fits[-1]:
                codes[edit.row] = edit.earlier
        return pd.factorize(codes)

    def labels_at_fit(self, classes: Classes) -> np.ndarray:
        """The source's labels when the evidence was fitted, as positions in today's classes."""
        which, codes = self._codes_at_fit
        return np.array([classes.position.get(code, NO_LABEL) for code in codes], int)[which]


def _reopened(folders: Sequence[Path], cache_root: Path) -> EvidenceSource:
    return EvidenceSource(StoredEvents(folders), cache_root)


@dataclass(frozen=True)
class _Step:
    """The data set as it was after the segment at ``position``, under which results are kept."""

    source: EvidenceSource
    position: int

    @property
    def cache(self) -> Cache:
        return self.source.cache_of(self.position)

    def stored(self) -> StoredEvents:
        whole = self.source.stored
        is_last = self.position == len(whole.segments) - 1
        return whole if is_last else whole.up_to(self.position + 1)


def channel_code(channel: str) -> int:
    """The channel's number in the evidence. It does not depend on the other channels."""
    return zlib.crc32(channel.encode())


def traces_of(stored: StoredEvents) -> Traces:
    waveforms = stored.waveforms
    assert waveforms is not None
    which, channels = pd.factorize(waveforms.channels)
    codes = np.array([channel_code(channel) for channel in channels], np.int64)
    return Traces(
        waveforms.samples,
        waveforms.offsets,
        waveforms.rate_hz,
        waveforms.event,
        codes[which],
        waveforms.start_s,
        (waveforms.problems == "") & usable_events(stored)[waveforms.event],
        len(stored),
    )


@result(version=VERSION, inputs=no_inputs, slow=True, lasting=True)
def _fit(step: _Step) -> Evidence:
    # Fits are large. The one before this stays, for an open Review and for an undo.
    for position in step.source.fits[:-2]:
        outdated = _Step(step.source, position)
        _fit.entry(outdated).delete()
        _kernel.entry(outdated, np.empty(0)).delete()
    stored = step.stored()
    report_progress(f"Comparing {counted(len(stored), 'event')}")
    times, columns, usable = stored.times, stored.numeric_columns(), usable_events(stored)
    if stored.dissimilarities is not None:
        return ranking.from_dissimilarities(stored.dissimilarities, times, columns, usable)
    if stored.features is not None:
        return ranking.from_features(stored.features, times, columns, usable)
    return ranking.from_waveforms(traces_of(stored), times, columns, stored.embeddings)


@result(version=VERSION, inputs=no_inputs, slow=True, lasting=True)
def _addition(step: _Step) -> Addition | None:
    """None if the import brought no usable signal, and changed none."""
    fit, earlier = step.source.fit(), step.source.additions(step.position)
    stored = step.stored()
    rows = refits.rows_to_describe(stored, step.position)
    rows = rows[stored.problems[rows] == ""]
    if not len(rows):
        return None
    report_progress(f"Comparing {counted(len(rows), 'new event')}")
    times, columns = stored.times[rows], stored.numeric_columns(rows)
    if stored.features is not None:
        described = ranking.describe_features(fit, stored.features[rows], rows, times, columns)
    else:
        beside = None if stored.embeddings is None else stored.embeddings[rows]
        described = ranking.describe_waveforms(fit, traces_of(stored), rows, times, columns, beside)
    return ranking.place(fit, earlier, described) if described else None


@result(
    version=(VERSION, ranking.RANKING_ALGORITHM_VERSION),
    inputs=no_inputs,
    labels=lambda _, labels: labels,
    slow=True,
    lasting=True,
)
def _kernel(step: _Step, labels: np.ndarray) -> FittedKernel:
    fit = step.source.fit()
    report_progress("Weighing the evidence against the labels")
    return ranking.fit_kernel(fit, labels)
