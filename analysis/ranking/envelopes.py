"""What an analyst reads off a trace: how its energy runs in each band, from the onset on."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from tremorlens.analysis.band_power import (
    SAMPLES_PER_BATCH,
    STEP_S,
    Floats,
    Steps,
    band_power,
    pick,
    running_sum,
    window_means,
    without_baseline,
)
from tremorlens.analysis.mislabels.excerpts import batches, excerpt
from tremorlens.analysis.mislabels.traces import Traces
from tremorlens.analysis.parallel import spread

# Bands of under an octave, from this many times the spectra's lowest frequency, which is noisy.
BANDS, LOWEST_EDGE = 7, 1.4
# About one slice for each few seconds of a usual record.
RECORD_SLICES = 32
# The signal runs for at least so many steps after the peak, and after the onset.
SIGNAL_STEPS = (30, 50)
# A band's power, less the noise, is at least this share of the noise, which is known no better.
LEAST_NET = 0.3
# Smaller shares of the power are all alike: silence.
FLOOR = 1e-6
# Windows after the onset, and around the peak, in steps. They widen as a coda loses detail.
AFTER_ONSET = np.array([0, 3, 7, 12, 20, 30, 45, 65, 90, 125, 170, 230, 300, 400])
AROUND_PEAK = np.array([-200, -120, -70, -40, -20, -10, 0, 10, 20, 40, 70, 120, 200])
# Seconds from the event's time: the part of a long record that is read.
READ_S = (-60, 240)


@dataclass(frozen=True)
class Envelopes:
    """One row per trace, all logarithms of power."""

    record: Floats  # band by slice of the record, as shares of the whole
    onset: Floats  # band by window after the onset, as shares of the whole
    decay: Floats  # the same, each band against its own signal level: P-to-coda ratios
    peak: Floats  # band by window around the peak
    colour: Floats  # each band's share of the signal, less the noise
    clarity: Floats  # each band's signal-to-noise ratio
    size: Floats  # the signal's power, in the station's own units
    delay: Floats  # from the event's time to the onset and to the peak


def describe(traces: Traces, chosen: Steps, frequencies_hz: Floats) -> Envelopes:
    """Describe the ``chosen`` traces in bands that span the spectra's grid."""
    edges = np.geomspace(LOWEST_EDGE * frequencies_hz[0], frequencies_hz[-1], BANDS + 1)
    rates, start_s = traces.rate_hz[chosen], traces.start_s[chosen].astype(float)
    lengths = np.diff(traces.offsets)[chosen]
    long = np.isfinite(start_s) & (lengths / rates > READ_S[1] - READ_S[0])
    kept = np.where(long, (READ_S[1] - READ_S[0]) * rates, lengths).astype(np.intp)
    skipped = np.where(long, (READ_S[0] - start_s) * rates, 0).clip(0, lengths - kept).astype(int)
    first, start_s = traces.offsets[chosen] + skipped, start_s + skipped / rates

    groups = batches(rates, kept, SAMPLES_PER_BATCH)
    tasks = (
        (excerpt(traces.samples, first[g], kept[g]), kept[g], float(rates[g[0]]), edges, start_s[g])
        for g in groups
    )
    whole: dict[str, Floats] = {}
    for group, part in zip(groups, spread(_describe_batch, tasks), strict=True):
        for name, values in vars(part).items():
            if name not in whole:
                whole[name] = np.empty((len(chosen), values.shape[1]), np.float32)
            whole[name][group] = values
    return Envelopes(**whole)


def _describe_batch(
    rows: NDArray[np.float32], lengths: Steps, rate_hz: float, edges: Floats, start_s: Floats
) -> Envelopes:
    padded, known = without_baseline(rows, lengths, rate_hz)
    picked = pick(*band_power(padded, known, int(lengths.max()), rate_hz, edges), start_s)
    count, sums, noise = len(rows), running_sum(picked.power), picked.noise
    onset, peak, length = picked.onset, picked.peak, picked.length

    def means(edges: Steps) -> Floats:
        return window_means(sums, edges, length)

    record = means(length * np.arange(RECORD_SLICES + 1) // RECORD_SLICES)
    after = means(onset + AFTER_ONSET)
    signal = means(np.c_[onset, (np.c_[peak, onset] + SIGNAL_STEPS).max(axis=1)])
    net = np.maximum(signal - noise, LEAST_NET * noise)

    def logs(values: Floats) -> Floats:
        return np.log(values).reshape(count, -1).astype(np.float32)

    def shares(values: Floats) -> Floats:
        return logs(values / values.sum(axis=(1, 2), keepdims=True) + FLOOR)

    delay_s = np.nan_to_num(start_s)[:, None] + np.c_[onset, peak] * STEP_S
    return Envelopes(
        record=shares(record),
        onset=shares(after),
        decay=logs(after / signal + FLOOR),
        peak=logs(means(peak + AROUND_PEAK) / signal + FLOOR),
        colour=shares(net),
        clarity=logs(signal / noise),
        size=logs(signal.sum(axis=1)),
        delay=logs(delay_s.clip(0) + 1),
    )
