"""Simulated tremor records with the faults of real ones. Nothing here was measured.

Episodes share each record with what can be mistaken for them: earthquakes, storms and spells of
unrest. The sampling step, the episodes' length and the number of stations are free.
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from tremorlens.data.simulated.tremor import drift

Floats = NDArray[np.float64]
Shape = Literal["explosion", "paroxysm", "plateau"]
HOUR_S, DAY_S = 3600, 86_400


@dataclass(frozen=True)
class SimulatedRecord:
    """``labels`` are 1 in episodes. Each fault's mask has the shape of ``values``."""

    step_s: float
    values: Floats
    labels: NDArray[np.int16]
    glitch: NDArray[np.bool_]
    dead: NDArray[np.bool_]
    saturated: NDArray[np.bool_]


def simulate_record(
    step_s: float = 60,
    episode_s: float = 600,
    stations: int = 2,
    shape: Shape = "explosion",
    samples: int = 20_000,
    episodes: int = 20,
    faults: bool = True,
    seed: int = 0,
) -> SimulatedRecord:
    """Amplitudes with labelled episodes. A seed gives the same signal with and without faults.

    An explosion starts at once and decays. A paroxysm builds up, and ends quickly. A plateau is
    steady and loud, with exact labels, so that simple models find it too.
    """
    random = np.random.default_rng(seed)
    usual = episode_s / step_s
    labels, eruption = _episodes(random, samples, episodes, usual, shape)
    unrest = np.exp(0.3 * drift(random, samples, 100 * usual))
    unrest += _swells(random, samples, episodes // 4, 12 * usual)
    storms = _swells(random, samples, episodes // 4, max(6 * HOUR_S / step_s, 3))
    earthquakes = _earthquakes(random, samples, 6 * episodes, step_s)
    # The mean of a short window holds few cycles, so it scatters more.
    scatter = 0.06 + 0.3 / np.sqrt(step_s)
    values = np.empty((samples, stations), order="F")
    for station in values.T:
        nearness, exposure = random.lognormal(0, 0.4, 2)
        site = np.exp(0.25 * drift(random, samples, min(DAY_S / step_s, samples / 10)))
        parts = [site, unrest, nearness * eruption, exposure * storms, earthquakes]
        station[:] = random.lognormal(4, 1) * np.sqrt(sum(part**2 for part in parts))
        station *= random.lognormal(0, scatter, samples)
    masks = np.zeros((3, samples, stations), bool)
    if faults:
        _add_faults(random, values, labels, step_s, masks)
    return SimulatedRecord(step_s, values, labels, *masks)


def _episodes(
    random: np.random.Generator, samples: int, count: int, usual: float, shape: Shape
) -> tuple[NDArray[np.int16], Floats]:
    labels, amplitude = np.zeros(samples, np.int16), np.zeros(samples)
    slots = np.arange(6 * usual, samples - 6 * usual, 6 * usual).astype(int)
    for onset in random.choice(slots, count, replace=False):
        length = max(1, round(usual * np.clip(random.lognormal(0, 0.4), 0.4, 2.5)))
        near = np.arange(max(0, onset - 3 * length), min(samples, onset + 5 * length))
        phase = (near - onset + 0.5) / length
        if shape == "plateau":
            envelope = random.lognormal(3.2, 0.3) * ((phase > 0) & (phase < 1))
        elif shape == "explosion":
            envelope = random.lognormal(3.2, 0.9) * np.exp(-2.5 * phase.clip(0)) * (phase > 0)
        else:
            height = np.interp(phase, [-3, -0.5, 0, 0.7, 1, 1.2, 2], [0, 0.3, 0.7, 1, 0.7, 0.2, 0])
            envelope = np.expm1(height * random.normal(2.4, 0.4))
        amplitude[near] += envelope * random.lognormal(0, 0.2, len(near))
        # Reported onsets and ends are rough.
        early, late = np.rint(
            random.normal(0, [0.05, 0.15]) * length * (shape != "plateau")
        ).astype(int)
        labels[onset + early : max(onset + early + 1, onset + length + late)] = 1
    return labels, amplitude


def _swells(random: np.random.Generator, samples: int, count: int, usual: float) -> Floats:
    """Slow rises to several times the background, which are no episodes."""
    amplitude, time = np.zeros(samples), np.arange(samples)
    for centre in random.integers(0, samples, count):
        width = min(usual, samples / 40) * random.lognormal(-0.7, 0.4)
        amplitude += random.lognormal(1.4, 0.5) * np.exp(-(((time - centre) / width) ** 2))
    return amplitude


def _earthquakes(random: np.random.Generator, samples: int, count: int, step_s: float) -> Floats:
    """Each decays in 20 seconds, and a longer sample holds only its share of that."""
    amplitude = np.zeros(samples)
    amplitude[random.integers(0, samples, count)] = 8 * (1 + random.pareto(1.2, count)).clip(max=40)
    coda = np.exp(-np.arange(0, 200, step_s) / 20) * min(1, np.sqrt(20 / step_s))
    return np.convolve(amplitude, coda)[:samples]


def _add_faults(
    random: np.random.Generator,
    values: Floats,
    labels: NDArray[np.int16],
    step_s: float,
    masks: NDArray[np.bool_],
) -> None:
    glitch, dead, saturated = masks
    (samples, stations), usual = values.shape, np.median(values, axis=0)
    ceiling = np.quantile(values[labels == 1, -1], 0.8)
    saturated[:, -1] = values[:, -1] > ceiling
    values[saturated] = ceiling * random.uniform(0.997, 1, saturated.sum())
    for number in range(3):
        station, first = random.integers(stations), random.integers(1, samples - samples // 40)
        span = slice(first, first + random.integers(samples // 200, samples // 40))
        hiss = usual[station] / 300 * random.lognormal(0, 0.1, span.stop - first)
        values[span, station] = (0, values[first - 1, station], hiss)[number]
        dead[span, station] = True
    for number, first in enumerate(random.integers(0, samples, 30)):
        span = slice(first, first + max(1, round(random.uniform(120, 480) / step_s)))
        # The stations share a radio link, so every third glitch is on all of them.
        hit = np.arange(stations) if number % 3 == 0 else random.integers(stations, size=1)
        ragged = random.lognormal(0, 0.5, values[span, hit].shape)
        values[span, hit] = usual[hit] * 10 ** random.uniform(2.5, 5) * ragged
        glitch[span, hit] = True
    for first in random.integers(0, samples, 2 * stations):
        values[first : first + samples // 100, random.integers(stations)] = np.nan
    dead &= ~glitch
    saturated &= ~glitch & ~dead
    masks &= np.isfinite(values)
