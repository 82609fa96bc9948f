"""Stretches in which a station does not measure the ground: glitches, dead and saturated ones.

Labels play no part. Every rule errs towards the volcano: a missed fault costs a model a little,
and a paroxysm that is taken for a fault is lost.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np

from tremorlens.analysis.series import DAY_S, Array, samples_in
from tremorlens.analysis.series.episodes import cover, runs
from tremorlens.analysis.series.log_scale import PROBE_SIZE, is_amplitude, typical_level

GLITCH, DEAD, SATURATED = KINDS = ("glitch", "dead", "saturated")
MARKED = "marked"
"""The kind of a fault that a person found."""

# How far a glitch rises: on its own, if other stations might have seen it too, and into a gap.
LONE_RISE, ANY_RISE, RISE_INTO_GAP = 50, 3000, 30_000
# How far a dead station falls below its median: on its own, and with the others.
LONE_FALL, ANY_FALL = 10, 20
ALIVE_FALL = 4
# An edge is abrupt if the value changes by this factor within two samples, or a few seconds.
JUMP, GREAT_JUMP, EDGE_S = 10, 100, 5
# Where one step in ten changes the value by more than ROUGH, no fall is a fault. In any channel, a
# glitch's edge exceeds this many such steps in a row.
ROUGH, ROUGH_STEPS = 4, 4
LONGEST_GLITCH_S = DAY_S
# Other stations have not seen a change if theirs is under this factor.
UNMOVED = 1.5
# In samples.
FEWEST_STUCK, FEWEST_CLIPPED, LONG_OUTAGE = 10, 3, 50
# Saturated values exceed this share of their ceiling. No others lie within this factor above it.
CEILING, CLEAR_ABOVE = 0.99, 1.5
FEWEST_MEASURED = 100
# Short falls that come more often than this, per sample, belong to the signal.
MOST_OUTAGES = 0.005


class Fault(NamedTuple):
    """Samples [first, stop) of one station. Models read a fault that is ``used``."""

    station: int
    first: int
    stop: int
    kind: str
    used: bool = False
    overruled: bool = False


def find_faults(values: Array, step_s: float) -> list[Fault]:
    """The faults of every channel that is an amplitude, in order of time."""
    from tremorlens.analysis.parallel import in_threads  # slow to load

    edge = max(2, samples_in(EDGE_S, step_s))
    stuck = in_threads(_stuck, values.T)
    live = {
        station: _without(values[:, station], spans)
        for station, spans in enumerate(stuck)
        if is_amplitude(values[:, station])
    }
    live = {s: own for s, own in live.items() if np.isfinite(own).sum() >= FEWEST_MEASURED}
    usual = {station: typical_level(own) for station, own in live.items()}
    found: dict[str, dict[int, Array]] = {}

    def others(station: int) -> list[tuple[Array, float]]:
        return [(live[other], usual[other]) for other in live if other != station]

    def take(kind: str, find: Callable[[int], Array]) -> None:
        found[kind] = dict(zip(live, in_threads(find, live), strict=True))
        live.update({station: _without(live[station], found[kind][station]) for station in live})

    longest = samples_in(LONGEST_GLITCH_S, step_s)
    take(DEAD, lambda s: _faint(live[s], usual[s], others(s), edge))
    take(GLITCH, lambda s: _glitches(live[s], usual[s], others(s), edge, longest))
    take(SATURATED, lambda s: _clipped(live[s], usual[s]))
    for station, own in live.items():
        # A value that sticks at the top of the range is saturation. Any other is a dead station.
        if not len(stuck[station]):
            continue
        level = values[stuck[station][:, 0], station]
        is_top = level >= max(np.nanquantile(own, 0.99), 2 * usual[station])
        for kind, spans in ((SATURATED, stuck[station][is_top]), (DEAD, stuck[station][~is_top])):
            if len(spans):
                found[kind][station] = runs(cover(np.r_[found[kind][station], spans], len(own)))

    def is_used(kind: str, first: int, stop: int) -> bool:
        """Saturation still says "at least this loud", so it stays where no station says more."""
        measured = np.isfinite([own[first:stop] for own in live.values()])
        return kind == SATURATED and not measured.any(axis=0).all()

    faults = [
        Fault(station, first, stop, kind, is_used(kind, first, stop))
        for kind, stations in found.items()
        for station, spans in stations.items()
        for first, stop in spans.tolist()
    ]
    return _in_order(faults)


def overruled(faults: Sequence[Fault], choice: Fault) -> list[Fault]:
    """The faults after a person has chosen to use a stretch, or to leave it out."""
    result, kind = [], MARKED
    for fault in faults:
        first, stop = max(fault.first, choice.first), min(fault.stop, choice.stop)
        if fault.station != choice.station or first >= stop:
            result.append(fault)
            continue
        result += [fault._replace(stop=first), fault._replace(first=stop)]
        if choice.used and fault.kind != MARKED:
            result.append(fault._replace(first=first, stop=stop, used=True, overruled=True))
        if (first, stop) == (choice.first, choice.stop):
            kind = fault.kind
    if not choice.used:
        result.append(choice._replace(kind=kind, overruled=True))
    return _in_order(fault for fault in result if fault.first < fault.stop)


def _in_order(faults: Iterable[Fault]) -> list[Fault]:
    return sorted(faults, key=lambda fault: (fault.first, fault.station))


def without_faults(values: Array, faults: Sequence[Fault]) -> Array:
    """The values, with gaps in place of the faults that are not used."""
    left_out = [fault for fault in faults if not fault.used]
    cleaned = np.array(values, order="F") if left_out else values
    for fault in left_out:
        cleaned[fault.first : fault.stop, fault.station] = np.nan
    return cleaned


def _without(station: Array, spans: Array) -> Array:
    return np.where(cover(spans, len(station)), np.nan, station) if len(spans) else station


def _spans(found: Sequence[tuple[int, int]]) -> Array:
    return np.array(found, np.int64).reshape(-1, 2)


def _stuck(station: Array) -> Array:
    """Runs of one value that are far too long for chance, given how often values repeat."""
    spans = runs(station[1:] == station[:-1]) + np.array([0, 1])
    lengths = np.diff(spans).ravel()
    # Whole counts on a quiet day repeat, and so does a slow channel on a fast grid.
    repeats = np.minimum(lengths - 1, FEWEST_STUCK).sum()
    changes = np.isfinite(station).sum() - (lengths - 1).sum()
    chance = (repeats + 1) / (repeats + changes + 2)
    shortest = FEWEST_STUCK * max(1, np.log(len(station) + 1) / -np.log(chance))
    is_zero = station[spans[:, 0]] == 0
    return spans[lengths >= np.where(is_zero, FEWEST_STUCK, shortest)]


def _large_step(station: Array) -> float:
    """The factor by which one sample in ten differs from the one before."""
    positive = station[station > 0]
    at = np.arange(1, len(positive), 1 + len(positive) // PROBE_SIZE)
    steps = np.abs(np.log(positive[at] / positive[at - 1]))
    return float(np.exp(np.quantile(steps, 0.9)))


def _change(
    others: Sequence[tuple[Array, float]], span: slice, before: slice | None
) -> list[float]:
    """For each station that records ``span``, its ratio to the time before or to its median."""
    ratios = []
    for station, usual in others:
        during = station[span][station[span] > 0]
        if 2 * len(during) >= span.stop - span.start:
            earlier = station[before][station[before] > 0] if before else np.empty(0)
            ratios.append(during.mean() / (np.median(earlier) if len(earlier) else usual))
    return ratios


def _faint(station: Array, usual: float, others: Sequence[tuple[Array, float]], edge: int) -> Array:
    """Stretches far below the station's usual level, which it enters and leaves abruptly."""
    if not (station < usual / LONE_FALL).any() or _large_step(station) > ROUGH:
        return _spans([])
    at = np.flatnonzero(np.isfinite(station))
    x = station[at]
    # A dead station still crackles now and then.
    faint = runs(cover(runs(x < usual / LONE_FALL, 2 * edge), len(x)) & (x < usual / ALIVE_FALL))
    found, abrupt = [], 0
    beside = np.concatenate([faint[:, :1] - 1 - np.arange(edge), faint[:, 1:] + np.arange(edge)], 1)
    for first, stop in faint[
        (x.take(beside, mode="clip") >= usual / ALIVE_FALL).any(axis=1)
    ].tolist():
        level = np.median(x[first:stop])
        sides = x[max(0, first - edge) : first], x[stop : stop + edge]
        jumps = [side.max(initial=0) >= max(JUMP * level, usual / ALIVE_FALL) for side in sides]
        if not (all(jumps) or (any(jumps) and stop - first >= LONG_OUTAGE)):
            continue
        abrupt += stop - first
        span = slice(int(at[first]), int(at[stop - 1]) + 1)
        seen = _change(others, span, None)
        if level < usual / ANY_FALL or (seen and np.median(seen) > 1 / UNMOVED):
            found.append((span.start, span.stop))
    if len(found) > MOST_OUTAGES * len(x):  # as calms are, in wind speed
        found = [(first, stop) for first, stop in found if stop - first >= LONG_OUTAGE]
    # A level to which the channel mostly sinks by degrees is one that the signal really takes.
    return _spans(found if 2 * abrupt > np.diff(faint).sum() else [])


def _glitches(
    station: Array, usual: float, others: Sequence[tuple[Array, float]], edge: int, longest: int
) -> Array:
    """Stretches far above their surroundings, with no build-up and no coda."""
    if not (station >= LONE_RISE * usual).any():
        return _spans([])
    at = np.flatnonzero(np.isfinite(station))
    x = np.maximum(station[at], usual)
    earlier = np.r_[usual, x[:-1]]
    found, stop, jump = [], 0, max(JUMP, _large_step(station) ** ROUGH_STEPS)
    for first in np.flatnonzero(x >= jump * earlier).tolist():
        base = earlier[first]
        if first < stop or x[first : first + edge].max() < LONE_RISE * base / 2:
            continue
        quiet = np.flatnonzero(x[first : first + longest + 1] < JUMP * base)
        if not len(quiet) and first + longest < len(x):
            continue
        end = first + quiet[0] if len(quiet) else len(x)
        after = x[end] if len(quiet) else usual
        rise = x[first:end].max() / base
        onset, drop = x[first:end][:edge].max() / base, x[first:end][-edge:].max() / after
        span = slice(int(at[first]), int(at[end - 1]) + 1)
        seen = _change(others, span, slice(max(0, span.start - 5 * edge), span.start))
        is_lone = bool(seen) and max(seen) < UNMOVED and rise >= LONE_RISE and drop >= JUMP
        # A paroxysm can destroy the station, and then its end is not recorded.
        ends_in_gap = end == len(x) or at[end] > span.stop + edge
        is_too_loud = rise >= (RISE_INTO_GAP if ends_in_gap else ANY_RISE)
        if is_lone or (is_too_loud and min(onset, drop) >= GREAT_JUMP):
            found.append((span.start, span.stop))
            stop = end
    return _spans(found)


def _clipped(station: Array, usual: float) -> Array:
    """Runs at a ceiling: a value at which samples pile up, with none just above it."""
    loud = np.sort(station[station > 2 * usual])
    tops = loud[np.append(loud[1:], np.inf) > CLEAR_ABOVE * loud]
    edges = np.searchsorted(loud, np.outer([CEILING**4, CEILING, 1], tops), "right")
    below, pile = np.diff(edges, axis=0)
    ceilings = tops[(pile >= FEWEST_STUCK) & (pile > 2 * below)]
    if not len(ceilings):
        return _spans([])
    spans = runs((station > CEILING * ceilings[0]) & (station <= ceilings[0]))
    return spans[np.diff(spans).ravel() >= FEWEST_CLIPPED]
