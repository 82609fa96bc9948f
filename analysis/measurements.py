"""What an analyst measures on a trace: its onset, duration, size and frequency content."""

from dataclasses import dataclass, fields

import numpy as np
import scipy
from numpy.typing import NDArray

from tremorlens.analysis.band_power import (
    SAMPLES_PER_BATCH,
    Floats,
    Steps,
    band_power,
    pick,
    step_means,
    step_starts,
    without_baseline,
)
from tremorlens.analysis.mislabels.excerpts import batches, excerpt
from tremorlens.analysis.mislabels.traces import Traces
from tremorlens.analysis.parallel import spread

VERSION = 1
# Ocean microseisms lie below this, and would outweigh a small event on a broadband sensor.
HIGH_PASS_HZ = 0.7
PICKING_BANDS, PICKING_TOP_HZ = 3, 20.0
LOW_BAND_HZ, HIGH_BAND_HZ = (1.0, 2.0), (10.0, 20.0)
SPECTRUM_SMOOTHING_HZ = 0.15
# An event ends where its amplitude stays under this many times the noise,
END_OVER_NOISE = 2.0
# or under this share of its largest, on a record with hardly any noise.
END_OF_PEAK = 0.01
# In steps: the envelope's window, the quiet that ends an event, and the noise before an onset.
ENVELOPE, QUIET, NOISE, SHORTEST_NOISE = 10, 30, 100, 10
TAPER_S = 0.5
# Shorter records are padded to this, so that frequencies are 0.05 Hz apart at most.
SHORTEST_SPECTRUM_S = 20
# Under this signal-to-noise ratio, the other measurements describe mostly noise.
WEAK_SNR = 2.0


@dataclass(frozen=True)
class TraceMeasurements:
    """One value per trace; NaN where it cannot be measured."""

    onset_s: Floats  # after the first sample
    duration_s: Floats
    peak_amplitude: Floats
    dominant_hz: Floats
    frequency_index: Floats
    rise_time_s: Floats
    snr: Floats
    ends_early: Floats  # 1 where the record ends before the event does


def measure(traces: Traces) -> TraceMeasurements:
    """Measure every usable trace that is at least a second long."""
    lengths = np.diff(traces.offsets)
    whole = {field.name: np.full(len(lengths), np.nan) for field in fields(TraceMeasurements)}
    chosen = np.flatnonzero(traces.usable & (lengths >= np.maximum(traces.rate_hz, 8)))
    if len(chosen):
        parts = batches(traces.rate_hz[chosen], lengths[chosen], SAMPLES_PER_BATCH)
        groups = [chosen[part] for part in parts]
        tasks = (
            (
                excerpt(traces.samples, traces.offsets[group].astype(np.intp), lengths[group]),
                lengths[group],
                float(traces.rate_hz[group[0]]),
                traces.start_s[group].astype(float),
            )
            for group in groups
        )
        for group, part in zip(groups, spread(_measure_batch, tasks), strict=True):
            for name, values in vars(part).items():
                whole[name][group] = values
    return TraceMeasurements(**whole)


def _measure_batch(
    rows: NDArray[np.float32], lengths: Steps, rate_hz: float, start_s: Floats
) -> TraceMeasurements:
    padded, known = without_baseline(rows, lengths, rate_hz)
    corner_hz = min(HIGH_PASS_HZ, rate_hz / 20)
    edges = np.geomspace(corner_hz, min(PICKING_TOP_HZ, 0.45 * rate_hz), PICKING_BANDS + 1)
    band_powers, recorded = band_power(padded, known, rows.shape[1], rate_hz, edges)
    picked = pick(band_powers, recorded, start_s)
    onset = np.minimum(picked.onset, picked.length - 1)

    # Forwards and backwards, which keeps the shape of a wave and rings only briefly.
    high_pass = scipy.signal.butter(2, corner_hz, "highpass", fs=rate_hz, output="sos")
    forwards = scipy.signal.sosfilt(high_pass, padded)
    filtered = scipy.signal.sosfilt(high_pass, forwards[:, ::-1])[:, ::-1]
    filtered = (filtered * known)[:, : rows.shape[1]]
    starts = step_starts(rows.shape[1], rate_hz)
    envelope = _envelope(step_means(filtered**2, starts), recorded)
    noise = _noise(envelope, onset)
    end, loudest = _end(envelope, noise, onset, picked.peak, picked.length)

    bounds = np.r_[starts, rows.shape[1]]
    first, last = bounds[onset], np.minimum(bounds[end], lengths[:, None])
    sample = np.arange(rows.shape[1])
    during = abs(filtered) * ((sample >= first) & (sample < last))
    dominant_hz, frequency_index = _frequencies(filtered, first, last, rate_hz, corner_hz)
    return TraceMeasurements(
        onset_s=first[:, 0] / rate_hz,
        duration_s=(last - first)[:, 0] / rate_hz,
        peak_amplitude=during.max(axis=1),
        dominant_hz=dominant_hz,
        frequency_index=frequency_index,
        rise_time_s=(during.argmax(axis=1) - first[:, 0]).clip(1) / rate_hz,
        snr=np.sqrt(loudest / np.maximum(noise, loudest * 1e-12 + 1e-300))[:, 0],
        ends_early=(end >= picked.length)[:, 0].astype(float),
    )


def _envelope(power: Floats, recorded: NDArray[np.bool_]) -> Floats:
    """The mean power of the second that starts at each step. In a gap it is infinite."""
    steps = np.arange(power.shape[1])
    ahead = np.minimum(steps + ENVELOPE, len(steps))

    def in_window(values: Floats) -> Floats:
        sums = np.pad(values.cumsum(axis=1), ((0, 0), (1, 0)))
        return sums[:, ahead] - sums[:, :-1]

    counts = in_window(recorded.astype(float))
    return np.where(counts > 0, in_window(power * recorded).clip(0) / counts.clip(1), np.inf)


def _noise(envelope: Floats, onset: Steps) -> Floats:
    """The median power before the onset or, if too little was recorded, of the quieter seconds."""
    steps, recorded = np.arange(envelope.shape[1]), np.isfinite(envelope)
    before = recorded & (steps >= onset - NOISE) & (steps < onset - ENVELOPE)
    enough = before.sum(axis=1, keepdims=True) >= SHORTEST_NOISE
    used = np.where(enough, before, recorded)
    rank = (np.where(enough, 0.5, 0.15) * used.sum(axis=1, keepdims=True)).astype(int)
    return np.take_along_axis(np.sort(np.where(used, envelope, np.inf), axis=1), rank, axis=1)


def _end(
    envelope: Floats, noise: Floats, onset: Steps, peak: Steps, length: Steps
) -> tuple[Steps, Floats]:
    """The step at which the event ends, and the power of its loudest second."""
    steps = np.arange(envelope.shape[1])
    heard = np.where(np.isfinite(envelope), envelope, 0)
    around_peak = heard * ((steps >= onset) & (steps <= np.maximum(peak, onset) + QUIET))
    loudest = around_peak.max(axis=1, keepdims=True)
    # A weak event never reaches twice the noise, so it ends halfway down to the noise.
    level = np.minimum(END_OVER_NOISE**2 * noise, np.sqrt(noise * loudest))
    level = np.maximum(level, END_OF_PEAK**2 * loudest)
    inside = steps < length
    ahead = scipy.ndimage.maximum_filter1d(
        np.where(inside, envelope, 0), QUIET, axis=1, origin=-(QUIET // 2)
    )
    ended = (ahead <= level) & inside & (steps > around_peak.argmax(axis=1)[:, None])
    end = np.where(ended.any(axis=1), ended.argmax(axis=1), length[:, 0])[:, None]
    during = heard * ((steps >= onset) & (steps < end))
    return end, during.max(axis=1, keepdims=True)


def _frequencies(
    filtered: Floats, first: Steps, last: Steps, rate_hz: float, lowest_hz: float
) -> tuple[Floats, Floats]:
    """The dominant frequency and the frequency index, from the onset to the end."""
    sample, taper = np.arange(filtered.shape[1], dtype=np.float32), max(TAPER_S * rate_hz, 1)
    from_ends = np.minimum(sample - first.astype(np.float32), last.astype(np.float32) - sample)
    ramp = (from_ends / taper + 1).clip(0, 1)
    windowed = filtered * (ramp * ramp * (3 - 2 * ramp))
    windowed /= abs(windowed).max(axis=1, keepdims=True).clip(1e-100)
    size = scipy.fft.next_fast_len(max(len(sample), int(SHORTEST_SPECTRUM_S * rate_hz)), True)
    amplitude = abs(scipy.fft.rfft(windowed.astype(np.float32), size))
    hz = scipy.fft.rfftfreq(size, 1 / rate_hz)
    width = SPECTRUM_SMOOTHING_HZ * lowest_hz / HIGH_PASS_HZ / hz[1]
    smoothed = scipy.ndimage.gaussian_filter1d(amplitude**2, width, axis=1, truncate=3)
    dominant_hz = hz[smoothed.argmax(axis=1)]
    if rate_hz / 2 < HIGH_BAND_HZ[1]:
        return dominant_hz, np.full(len(filtered), np.nan)
    amplitude[:, 1:] *= 1 + (lowest_hz / hz[1:]) ** 4  # undoes the high-pass filter
    low, high = (
        amplitude[:, (hz >= band[0]) & (hz <= band[1])].mean(axis=1).clip(1e-20)
        for band in (LOW_BAND_HZ, HIGH_BAND_HZ)
    )
    return dominant_hz, np.log10(high / low)
