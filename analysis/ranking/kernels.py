"""Ways of being alike, each turned into coordinates whose dot products are its similarities."""

from dataclasses import dataclass
from math import log

import numpy as np
from scipy import sparse

from tremorlens.analysis.ranking.axes import BLOCK, TINY, Axes, Floats, Kernel, Places
from tremorlens.analysis.ranking.described import DescribedTraces

# Comparing two events costs the product of their traces, so only the clearest are compared.
TRACES_PER_EVENT = 6
# Of the views before they are fitted. Equal weights cost a seventh more effort on waveforms.
WEIGHTS = {
    "record": 3,
    "onset": 1,
    "decay and peak": 2,
    "spectrum": 1,
    "clarity": 1,
    "like for like": 5,
}
# A catalogue has about this many periods with their own mix of classes. Few landmarks cover that.
PERIODS, TIME_LANDMARKS = 5, 200
# The waves over the day: enough for a working shift.
HARMONICS = 3
DAY_S = 86_400


@dataclass(frozen=True)
class KernelMap:
    coordinates: Floats  # centred, with a total variance of 1, or without columns if constant
    weight: float  # its share before it is fitted to the labels
    subject: str = ""  # the kind of evidence that a reason names it by


def squared_distances(first: Floats, second: Floats) -> Floats:
    result = first @ (-2 * second.T)
    result += (first**2).sum(axis=1)[:, None]
    result += (second**2).sum(axis=1)
    return np.maximum(result, 0, out=result)


def gaussian(points: Floats) -> Kernel:
    """exp(-d² / mean d²), of standardised points."""
    # With two more columns, one product gives the whole exponent: x·y - |x|²/2 - |y|²/2.
    points = np.c_[points, (points**2).sum(axis=1) / -2, np.ones(len(points), np.float32)]
    swapped = np.r_[: points.shape[1] - 2, -1, -2]

    def kernel(a: Places, b: Places) -> Floats:
        exponent = points[a] @ points[b][:, swapped].T
        return np.exp(exponent.clip(log(TINY), 0, out=exponent), out=exponent)

    return kernel


def waveform_views(axes: Axes, traces: DescribedTraces) -> list[KernelMap]:
    """Events compared trace by trace: every pair of traces, and pairs from one station."""
    shapes, event, station, count = traces.shapes, traces.event, traces.station, traces.n_events
    clarity = np.logaddexp.reduce(shapes.clarity, axis=1).clip(1)
    rank_in_event = np.arange(len(event)) - np.searchsorted(event, event)
    kept = np.sort(np.lexsort((-clarity, event))[rank_in_event < TRACES_PER_EVENT])

    def pooled(between_traces: Kernel, weights: Floats) -> Kernel:
        """The weighted mean over pairs of traces, scaled so that an event's own is about 1."""
        members = sparse.csr_array((weights[kept].astype(np.float32), (event[kept], kept)))

        def raw(a: Places, b: Places) -> Floats:
            left, right = members[a], members[b]
            pairs = between_traces(left.indices, right.indices)
            return left[:, left.indices] @ (right[:, right.indices] @ pairs.T).T

        parts = np.array_split(np.arange(count), len(kept) // BLOCK + 1)
        norms = np.sqrt(np.concatenate([raw(part, part).diagonal() for part in parts]))
        return lambda a, b: raw(a, b) / norms[a, None] / norms[b]

    def at_any_station(name: str, points: Floats, subject: str) -> KernelMap:
        kernel = pooled(gaussian(axes.standardised(name, points)), clarity)
        return KernelMap(axes.embed(name, kernel, count), WEIGHTS[name], subject)

    decay = np.c_[axes.standardised("decay", shapes.decay), axes.standardised("peak", shapes.peak)]
    views = [
        at_any_station("record", shapes.record, "envelope"),
        at_any_station("onset", shapes.onset, "envelope"),
        at_any_station("decay and peak", decay, "envelope"),
        at_any_station("spectrum", traces.log_spectra, "spectrum"),
        at_any_station("clarity", shapes.clarity, "clarity"),
    ]
    local = [
        gaussian(axes.standardised(name, getattr(shapes, name)))
        for name in ("record", "onset", "colour", "size", "delay")
    ]

    def like_for_like(a: Places, b: Places) -> Floats:
        result = np.zeros((len(a), len(b)), np.float32)
        for shared in np.intersect1d(station[a], station[b]):
            i, j = np.flatnonzero(station[a] == shared), np.flatnonzero(station[b] == shared)
            result[np.ix_(i, j)] = sum(kernel(a[i], b[j]) for kernel in local)
        return result

    kernel = pooled(like_for_like, np.ones(len(event)))
    name = "like for like"
    return [*views, KernelMap(axes.embed(name, kernel, count), WEIGHTS[name], "station")]


def time_views(axes: Axes, seconds: Floats, weight: float) -> list[KernelMap]:
    """Events near each other in the catalogue's order of time, and at like hours of the day."""
    known = np.isfinite(seconds)
    if "time" in axes.knots:
        middle = float(np.median(axes.knots["time"][0]))
    else:
        middle = float(np.median(seconds[known])) if known.any() else 0.0
    seconds = np.where(known, seconds, middle)
    place = axes.ranked("time", seconds, lambda s: np.searchsorted(np.sort(s), s) / len(s))
    period = axes.embed(
        "time",
        lambda a, b: np.exp(-PERIODS * abs(place[a, None] - place[b])),
        len(place),
        TIME_LANDMARKS,
    )
    waves = np.arange(HARMONICS) + 1
    angle = np.outer(seconds % DAY_S / DAY_S * 2 * np.pi, waves)
    hour = np.c_[np.cos(angle), np.sin(angle)] * np.tile(waves[::-1], 2) * known[:, None]
    return [
        KernelMap(period, weight, "date"),
        KernelMap(axes.standardised("hour", hour), weight / 2, "hour"),
    ]
