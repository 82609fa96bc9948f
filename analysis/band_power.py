"""How the power of traces runs in frequency bands, and where their onsets and peaks are."""

from dataclasses import dataclass

import numpy as np
import scipy
from numpy.typing import NDArray

STEP_S = 0.1
# Seconds from the event's time, within which its peak may be.
PEAK_S = (-3, 60)
SAMPLES_PER_BATCH = 200_000

Floats = NDArray[np.floating]
Steps = NDArray[np.intp]


@dataclass(frozen=True)
class Picked:
    """One row per trace. The last three are columns of steps."""

    power: Floats  # (trace, band, step), with the noise in the gaps
    noise: Floats  # (trace, band, 1)
    onset: Steps
    peak: Steps
    length: Steps


def without_baseline(
    rows: NDArray[np.float32], lengths: Steps, rate_hz: float
) -> tuple[Floats, NDArray[np.bool_]]:
    """The first ``lengths`` samples of the rows, ready to filter, and which were recorded.

    Steps at a gap or at either end would ring in the filters like an onset.
    """
    longest = int(lengths.max())
    sample = np.arange(longest)
    inside = sample < lengths[:, None]
    padded = np.zeros((len(rows), scipy.fft.next_fast_len(longest + int(4 * rate_hz), True)))
    known = np.zeros(padded.shape, bool)
    known[:, :longest] = np.isfinite(rows[:, :longest]) & inside
    values = padded[:, :longest]
    np.copyto(values, rows[:, :longest], where=known[:, :longest])
    counts = known.sum(axis=1)
    for row in np.flatnonzero((counts > 0) & (counts < lengths)):
        recorded = np.flatnonzero(known[row])
        values[row] = np.interp(sample, recorded, values[row, recorded])
    end = np.arange(min(int(rate_hz / 4) + 1, lengths.min()))
    head = values[:, end].mean(axis=1, keepdims=True)
    tail = np.take_along_axis(values, lengths[:, None] - 1 - end, 1).mean(axis=1, keepdims=True)
    values -= head
    values -= sample * ((tail - head) / (lengths[:, None] - 1).clip(1))
    values *= inside
    return padded, known


def step_starts(samples: int, rate_hz: float) -> Steps:
    steps = np.arange(max(2, int(samples / rate_hz / STEP_S)))
    return (steps * STEP_S * rate_hz + 1e-6).astype(int).clip(max=samples - 1)


def step_means(values: Floats, starts: Steps) -> Floats:
    """The mean in each step, along the last axis."""
    sums = np.add.reduceat(values, starts, axis=-1)
    return sums / np.diff(starts, append=values.shape[-1]).clip(1)


def band_power(
    padded: Floats, known: NDArray[np.bool_], longest: int, rate_hz: float, edges: Floats
) -> tuple[Floats, NDArray[np.bool_]]:
    """Power as (trace, band, step), and which steps were recorded."""
    scale = abs(padded).max(axis=1, keepdims=True).clip(1e-100)  # single precision would underflow

    # Third-order Butterworth band-passes; being causal, they keep onsets sharp.
    s = 1j * scipy.fft.rfftfreq(padded.shape[1], 1 / rate_hz).clip(1e-6)
    low, high = edges[:-1, None], edges[1:, None]
    p = (s * s + low * high) / (s * (high - low))
    response = (1 / ((p + 1) * (p * p + p + 1))).astype(np.complex64)
    spectrum = scipy.fft.rfft((padded / scale).astype(np.float32))
    passed = scipy.fft.irfft(spectrum[:, None] * response, padded.shape[1], overwrite_x=True)
    starts = step_starts(longest, rate_hz)
    power = step_means(np.square(passed, out=passed)[:, :, :longest], starts)
    power += power.mean(axis=(1, 2), keepdims=True) * 1e-9 + 1e-30
    recorded = known[:, starts]
    recorded[~recorded.any(axis=1), 0] = True
    return power * scale[:, :, None] ** 2, recorded


def running_sum(values: Floats) -> Floats:
    return np.pad(values.cumsum(axis=2), ((0, 0), (0, 0), (1, 0)))


def window_means(sums: Floats, edges: Steps, length: Steps) -> Floats:
    """Mean power between neighbouring edges. Windows outside a record take its end."""
    start = edges[:, :-1].clip(0, length - 1)
    stop = edges[:, 1:].clip(start + 1, length)
    ends = [np.take_along_axis(sums, at[:, None], axis=2) for at in (start, stop)]
    return np.maximum((ends[1] - ends[0]) / (stop - start)[:, None], sums[:, :, -1:] * 1e-14)


def pick(power: Floats, recorded: NDArray[np.bool_], start_s: Floats) -> Picked:
    count, steps = len(power), np.arange(power.shape[2])
    length = (recorded * steps).max(axis=1, keepdims=True) + 1

    # The noise is the level of the quieter 2 s windows; it also stands in for gaps.
    windows = np.arange(0, len(steps) + 20, 20)[None].repeat(count, axis=0)
    weight = window_means(running_sum(recorded[:, None].astype(float)), windows, length)
    levels = window_means(running_sum(power * recorded[:, None]), windows, length) / weight
    heard = (weight >= weight.max(axis=2, keepdims=True) / 2) & (
        windows[:, None, :-1] < length[:, None]
    )
    rank = (0.15 * heard.sum(axis=2, keepdims=True)).astype(int)
    noise = np.take_along_axis(np.sort(np.where(heard, levels, np.inf), axis=2), rank, axis=2)
    power = np.where(recorded[:, None], power, noise)

    loudness = (power / noise).mean(axis=1)
    seconds = start_s[:, None] + steps * STEP_S
    plausible = recorded & ~((seconds < PEAK_S[0]) | (seconds > PEAK_S[1]))
    total = running_sum(loudness[:, None])[:, 0]
    smooth = total[:, (steps + 10).clip(max=len(steps))] - total[:, (steps - 10).clip(0)]
    peak = (smooth * np.where(plausible, 1, 1e-9 * recorded)).argmax(axis=1)[:, None]
    return Picked(power, noise, _onset(loudness, peak, length), peak, length)


def _onset(loudness: Floats, peak: Steps, length: Steps) -> Steps:
    """The step in the 30 s before the peak that best splits quiet from loud (Akaike's criterion).

    Loudness is capped, so that a small P wave counts as much as the large S wave after it.
    """
    first = (peak - 300).clip(0)
    size = np.minimum(peak + 5, length) - first
    before = np.arange(1, 306)
    window = np.take_along_axis(loudness, np.minimum(first + before - 1, length - 1), axis=1)
    window = np.minimum(window, 12 * np.median(window[:, :30], axis=1, keepdims=True))
    sums = np.cumsum(window * (before <= size), axis=1)
    after = (size - before).clip(1)
    cost = before * np.log(sums / before) + after * np.log((sums[:, -1:] - sums) / after + 1e-300)
    return first + np.where(before < size, cost, np.inf).argmin(axis=1)[:, None] + 1
