"""Events as rows of numbers, and the scaling of those, which is fitted on training events alone."""

from dataclasses import dataclass, replace

import numpy as np

from tremorlens.analysis.ranking.columns import ColumnScale, fit_scales, numbered, standard_scores
from tremorlens.analysis.series import Array

# The same thirds of an octave for every data set, so that a model can move from one to another.
BAND_EDGES_HZ = 2 ** (np.arange(-2, 16) / 3)
SMALLEST_SHARE = 1e-12
# A positive column is heavy-tailed if its top tenth is this many times further from the median
# than its bottom tenth is.
HEAVY_TAIL = 2.0


def band_shares(spectra: Array, frequencies_hz: Array) -> dict[tuple[float, float], Array]:
    """By each band's edges, the share of each spectrum that lies in it, in decibels."""
    edges = BAND_EDGES_HZ[np.clip(BAND_EDGES_HZ, *frequencies_hz[[0, -1]]) == BAND_EDGES_HZ]
    step = frequencies_hz[1] - frequencies_hz[0]
    below = ((edges[:, None] - frequencies_hz) / step + 0.5).clip(0, 1)
    shares = np.diff(below, axis=0) @ spectra.T / spectra.sum(axis=1)
    bands = zip(edges[:-1].tolist(), edges[1:].tolist(), strict=True)
    return dict(zip(bands, 10 * np.log10(shares.clip(SMALLEST_SHARE)), strict=True))


def is_heavy_tailed(values: Array) -> bool:
    """Whether a column is positive and has a long upper tail, so that its logarithm suits it."""
    known = values[np.isfinite(values)]
    if not len(known) or known.min() < 0:
        return False
    low, median, high = np.quantile(known, [0.1, 0.5, 0.9])
    return bool(low > 0 and high - median > HEAVY_TAIL * (median - low))


@dataclass(frozen=True)
class Standardiser:
    """Standard scores, with wild values pulled in. A blank, a constant or a row counter gives 0."""

    floors: dict[int, float]
    """For each column whose logarithm is taken, its least positive value."""
    scales: dict[str, ColumnScale]
    components: Array | None = None

    def logged(self, samples: Array) -> Array:
        values = np.array(samples, float)
        for column, floor in self.floors.items():
            values[:, column] = np.log(values[:, column].clip(floor))
        return values

    def __call__(self, samples: Array) -> Array:
        scores = np.zeros(samples.shape)
        varying = standard_scores(numbered(self.logged(samples)), self.scales, len(samples))
        scores[:, list(map(int, self.scales))] = np.nan_to_num(varying)
        return scores if self.components is None else scores @ self.components


def standardise(
    samples: Array, components: int | None = None, log: tuple[bool, ...] | None = None
) -> Standardiser:
    """Fit the scores, or their first principal ``components``.

    ``log`` marks the columns whose logarithm is taken: by default the heavy-tailed ones.
    """
    marks = map(is_heavy_tailed, samples.T) if log is None else log
    floors = {
        column: float(samples[samples[:, column] > 0, column].min())
        for column, is_log in enumerate(marks)
        if is_log and (samples[:, column] > 0).any()
    }
    fitted = Standardiser(floors, {})
    scales = fit_scales(numbered(fitted.logged(samples)), np.zeros(len(samples)))
    fitted = replace(fitted, scales=scales)
    if components is None:
        return fitted
    scores = fitted(samples)
    axes = np.linalg.eigh(scores.T @ scores)[1][:, ::-1][:, :components]
    largest = axes[np.abs(axes).argmax(axis=0), np.arange(axes.shape[1])]
    return replace(fitted, components=axes * np.sign(largest))
