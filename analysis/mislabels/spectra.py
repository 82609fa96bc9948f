"""Yule-Walker power spectra of unit area, on one frequency grid for all sampling rates."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import solve_toeplitz

from ..errors import AnalysisError
from ..parallel import blocks, in_threads
from .traces import Traces

GRID_POINTS = 128
# Each value is the mean of this many across its cell, or a sharp resonance could fall between two.
CELL_POINTS = 5
LOWEST_HZ = 0.5
HIGHEST_HZ = 40.0
# Anti-alias filters bend the spectrum above this share of the sampling rate.
PASSBAND = 0.4
# Up to this share of the traces may be too slow for the band without narrowing it.
SLOW_SHARE = 0.25
# The model spans a fixed time, so every rate resolves the same detail: order 32 at 50 Hz.
MEMORY_S = 0.64
ORDERS = (8, 320)


@dataclass(frozen=True)
class Band:
    frequencies_hz: NDArray[np.float64]
    slow: NDArray[np.bool_]  # per trace: usable, but sampled too slowly to cover the band


@dataclass(frozen=True)
class Spectra:
    frequencies_hz: NDArray[np.float64]
    traces: NDArray[np.intp]  # the traces that count, in order of event
    by_trace: NDArray[np.float32]  # one row for each of ``traces``
    by_event: NDArray[np.float32]  # one row per catalogue row; NaN without a usable trace


def choose_band(rate_hz: NDArray[np.floating], usable: NDArray[np.bool_]) -> Band:
    """The widest grid that at least three quarters of the usable traces cover."""
    if not usable.any():
        raise AnalysisError("No event has a usable waveform, so there is nothing to compare.")
    rate = float(np.quantile(rate_hz[usable], SLOW_SHARE, method="higher"))
    top = min(HIGHEST_HZ, PASSBAND * rate)
    grid = np.linspace(min(LOWEST_HZ, top / 10), top, GRID_POINTS)
    return Band(grid, usable & (rate_hz / 2 < 0.999 * top))


def yule_walker(centred: NDArray[np.float64], order: int) -> NDArray[np.float64]:
    """Coefficients a of x[t] = a[0] x[t-1] + ... + a[order-1] x[t-order] + noise."""
    lags = np.correlate(np.concatenate([centred, np.zeros(order)]), centred, "valid")
    lags[0] *= 1 + 1e-12  # keeps the system solvable for a pure tone
    return solve_toeplitz(lags[:-1], lags[1:], check_finite=False)


def unit_spectra(
    signals: list[NDArray[np.float64]], rate_hz: float, frequencies_hz: NDArray[np.float64]
) -> NDArray[np.float64]:
    """P(f) ∝ 1 / |1 - Σ a[k] exp(-2πi f k / rate)|², scaled to unit area; NaN for a flat signal.

    Above the Nyquist frequency nothing was recorded, and the spectrum keeps its lowest value.
    """
    order = int(np.clip(round(MEMORY_S * rate_hz), *ORDERS))
    coefficients = np.array(
        [yule_walker(x, order) if x.any() else np.full(order, np.nan) for x in signals]
    )
    step = frequencies_hz[1] - frequencies_hz[0]
    fine_hz = frequencies_hz[:, None] + step * ((np.arange(CELL_POINTS) + 0.5) / CELL_POINTS - 0.5)
    phase = 2 * np.pi * np.outer(np.arange(1, order + 1), fine_hz / rate_hz)
    power = 1 / ((1 - coefficients @ np.cos(phase)) ** 2 + (coefficients @ np.sin(phase)) ** 2)
    power = power.reshape(len(signals), -1, CELL_POINTS).mean(axis=2)
    recorded = frequencies_hz <= rate_hz / 2
    if not recorded.any():
        return np.full_like(power, np.nan)
    power[:, ~recorded] = power[:, recorded].min(axis=1, keepdims=True)
    return power / (power.sum(axis=1, keepdims=True) * step)


def mean_by_event(
    values: NDArray[np.floating], event: NDArray[np.integer]
) -> tuple[NDArray[np.integer], NDArray[np.float32]]:
    """The distinct events of a sorted ``event``, and the mean of each one's rows of ``values``."""
    rows, starts, counts = np.unique(event, return_index=True, return_counts=True)
    return rows, (np.add.reduceat(values, starts) / counts[:, None]).astype(np.float32)


def event_spectra(traces: Traces) -> Spectra:
    """Each event's spectrum: the mean over its traces. Slow ones count only if it has no other."""
    band = choose_band(traces.rate_hz, traces.usable)
    fast = traces.usable & ~band.slow
    chosen = np.flatnonzero(fast | (band.slow & ~np.isin(traces.event, traces.event[fast])))
    power = np.empty((len(chosen), GRID_POINTS), np.float32)

    def fill(block: tuple[int, int]) -> None:
        for start in range(*block, 256):
            places = np.arange(start, min(start + 256, block[1]))
            rates = traces.rate_hz[chosen[places]]
            for rate in np.unique(rates):
                alike = places[rates == rate]
                signals = [traces.centred(trace) for trace in chosen[alike]]
                power[alike] = unit_spectra(signals, float(rate), band.frequencies_hz)

    in_threads(fill, blocks(len(chosen), at_least=1000))
    finite = np.isfinite(power).all(axis=1)
    if not finite.any():
        raise AnalysisError("Every waveform is flat or empty, so there is nothing to compare.")
    by_event = np.full((traces.n_events, GRID_POINTS), np.nan, np.float32)
    rows, means = mean_by_event(power[finite], traces.event[chosen[finite]])
    by_event[rows] = means
    return Spectra(band.frequencies_hz, chosen[finite], power[finite], by_event)
