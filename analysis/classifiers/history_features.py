"""What the history model reads: levels, trends, roughness and contrasts over the recent past.

Every feature comes from its own time and earlier ones, so the same model could run live. Only
measured values are read, since filled values can depend on later samples.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.ndimage import maximum_filter1d

from tremorlens.analysis.classifiers.folds import episode_length
from tremorlens.analysis.parallel import in_threads
from tremorlens.analysis.series import Array, samples_in
from tremorlens.analysis.series.network import WINDOW_S, trailing_quartiles

# Each window as a multiple of an episode's length, and in ticks at the least.
SHORT_WINDOWS = ((1 / 4, 2), (1 / 2, 3), (1, 4), (2, 8))
LONG_WINDOWS = ((8, 32), (32, 128), (96, 512))
# A tick of several samples saves time and delays the calls, so it needs long episodes and records.
TICKS_PER_EPISODE, FEWEST_TICKS = 24, 50_000
# A station's median is taken from every so many ticks.
MEDIAN_EVERY = 12
# A running median is taken over this many evenly spaced values of its window.
MEDIAN_POINTS = 32
COMPARED_STATIONS = 4
FAINTEST, LOUDEST = 0.01, 400
LOUDNESS, LEVEL = 0, 3
"""The columns that hold the network's recent mean amplitude, and its level now."""


@dataclass(frozen=True)
class Scales:
    """A tick, the model's own step, is ``tick`` samples. An episode lasts ``episode`` ticks."""

    tick: int
    episode: int

    @classmethod
    def of(cls, labels: Array) -> "Scales":
        length = episode_length(labels)
        tick = max(1, int(min(length // TICKS_PER_EPISODE, len(labels) // FEWEST_TICKS)))
        return cls(tick, round(length / tick))

    def windows(self, multiples: Sequence[tuple[float, int]]) -> list[int]:
        return [max(fewest, round(multiple * self.episode)) for multiple, fewest in multiples]


def history_features(
    values: Array, stations: Sequence[int], step_s: float, scales: Scales
) -> Array:
    """One row for each tick. ``stations`` are the pair, and then others that are worth reading.

    They describe the network's median level, the pair's mean level, and how single stations depart
    from the network. The last tells sources apart by their place, and a fault from the volcano.
    """
    levels = np.array(in_threads(lambda station: _level(station, step_s, scales), values.T))
    ordered, count = np.sort(levels.T, axis=1), np.isfinite(levels).sum(axis=0)
    ticks = np.arange(len(count))
    network = (ordered[ticks, (count - 1) // 2] + ordered[ticks, count // 2]) / 2
    first, second = levels[stations[0]], levels[stations[:2][-1]]
    pair = (np.fmax(first, second) + np.fmin(first, second)) / 2
    groups = [
        _describe(network, scales),
        _describe(np.where(np.isnan(pair), network, pair), scales),
    ]
    groups += [_departure(levels[s] - network, scales) for s in stations[:COMPARED_STATIONS]]
    columns = in_threads(lambda group: [np.asarray(one, np.float32) for one in group], groups)
    return np.array([column for group in columns for column in group]).T


def _by_tick(station: Array, tick: int) -> Array:
    """The mean of the measurements since the tick before."""
    if tick == 1:
        return station
    starts = np.r_[0, np.arange(1, len(station) + 1, tick)]
    station = np.append(station, np.nan)
    measured = np.isfinite(station)
    with np.errstate(invalid="ignore"):
        means = np.add.reduceat(np.where(measured, station, 0), starts)
        return (means / np.add.reduceat(measured, starts))[:-1]


def _level(station: Array, step_s: float, scales: Scales) -> Array:
    """The log of a station's ratio to its trailing median; for signed data, a score like it."""
    station, every = _by_tick(station, scales.tick), MEDIAN_EVERY
    window = samples_in(WINDOW_S, step_s * scales.tick * every)
    quartiles = trailing_quartiles(np.append(station[::every], np.nan), window, 1, at_least=1)[1:]
    low, median, high = np.repeat(quartiles.T, every, axis=1)[:, : len(station)]
    with np.errstate(divide="ignore", invalid="ignore"):
        level = np.log(np.maximum(station / median, FAINTEST), dtype=np.float32)
    signed = np.flatnonzero(low <= 0)
    spread = high[signed] - low[signed]
    level[signed] = np.arcsinh((station[signed] - median[signed]) / np.where(spread > 0, spread, 1))
    return level


def _means(signal: Array, windows: Sequence[int]) -> list[Array]:
    """Trailing means, over all that there is where the record is younger than the window."""
    total, means = np.cumsum(signal, dtype=np.float64), []
    for window in windows:
        mean, young = np.zeros(len(total), np.float32), total[:window]
        np.subtract(total[window:], total[:-window], out=mean[window:], casting="same_kind")
        mean /= window
        mean[:window] = young / np.arange(1, len(young) + 1)
        means.append(mean)
    return means


def _highest(signal: Array, window: int) -> Array:
    return maximum_filter1d(signal, window, origin=(window - 1) // 2, mode="nearest")


def _median(signal: Array, window: int) -> Array:
    every = max(1, window // MEDIAN_POINTS)
    medians = pd.Series(signal[::every]).rolling(window // every, min_periods=1).median()
    return np.repeat(medians.to_numpy(np.float32), every)[: len(signal)]


def _describe(level: Array, scales: Scales) -> Iterator[Array]:
    now = pd.Series(level).ffill().fillna(0).to_numpy()
    short, long = scales.windows(SHORT_WINDOWS), scales.windows(LONG_WINDOWS)
    amplitude = np.exp(now.clip(np.log(FAINTEST), np.log(LOUDEST)))
    means, loudness = _means(now, short), np.log(_means(amplitude, short[:3]))
    yield from (*loudness, now, *means)
    yield from (now - means[1], means[0] - means[2], means[1] - means[3])
    for window in short:
        highest, lowest = _highest(now, window), -_highest(-now, window)
        yield from (highest - now, now - lowest)
        if window == short[1]:
            yield from (highest, lowest)
    yield highest
    yield from _means(np.abs(np.diff(now, 2, prepend=now[[0, 0]])), short[1::2])
    earlier_power = np.r_[np.ones(2 * short[-1], np.float32), amplitude**2][: len(now)]
    for window, power in zip(long, _means(earlier_power, long), strict=True):
        background = _median(now, window)
        yield from (now - background, means[1] - background, loudness[1] - np.log(power) / 2)


def _departure(difference: Array, scales: Scales) -> Iterator[Array]:
    difference = np.where(np.isfinite(difference), difference, 0)
    recent, usual = _means(difference, scales.windows([SHORT_WINDOWS[1], LONG_WINDOWS[0]]))
    yield from (difference - usual, recent - usual)
