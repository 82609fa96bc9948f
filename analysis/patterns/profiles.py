"""What the windows of a cluster look like, in numbers and in a sentence."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..tremor import DAY_S, HOUR_S, Array
from .levels import figure

# A change smaller than this part of the profile's range is not worth a verb.
STEADY = 0.1


@dataclass(frozen=True)
class Interval:
    """A third of a profile: for days, one of the paper's three 8-hour intervals."""

    since: str
    until: str
    start: float
    peak: float
    peak_at: str
    end: float


@dataclass(frozen=True)
class Profile:
    """``quantiles`` are the 10th, 50th and 90th percentile of the members at each point."""

    quantiles: Array
    medoid: Array
    intervals: tuple[Interval, ...]
    sentence: str


def moments(length_s: int, size: int) -> list[str]:
    """A name for each point of a window: its time of day, its delay, or its part of an episode."""
    if not length_s:
        return [f"{point / (size - 1):.0%}" for point in range(size)]
    delays = np.arange(size) * length_s / size
    if length_s == DAY_S:
        return [f"{int(s // HOUR_S):02}:{int(s % HOUR_S // 60):02}" for s in delays]
    unit_s, unit = time_unit(length_s)
    return [f"+{figure(delay / unit_s)} {unit}" for delay in delays]


def time_unit(length_s: float) -> tuple[int, str]:
    if length_s > 3 * DAY_S:
        return DAY_S, "d"
    return (HOUR_S, "h") if length_s > 2 * HOUR_S else (60, "min")


def profile(members: Array, medoid: Array, names: Sequence[str], unit: str) -> Profile:
    """``members`` has a row for each window, and ``names`` a name for each of its columns."""
    quantiles = np.quantile(members, [0.1, 0.5, 0.9], axis=0)
    median, intervals = quantiles[1], []
    for third in np.array_split(np.arange(len(median)), 3):
        first, top, last = third[0], third[median[third].argmax()], third[-1]
        start, peak, end = median[[first, top, last]].tolist()
        intervals.append(Interval(names[first], names[last], start, peak, names[top], end))
    return Profile(quantiles, medoid, tuple(intervals), describe(intervals, np.ptp(median), unit))


def describe(intervals: Sequence[Interval], extent: float, unit: str) -> str:
    """One clause an interval, such as "peaks at 113 at 14:00 and eases to 89 by 15:00"."""
    unit = f" {unit}".rstrip()
    if extent == 0:
        return f"Stays at {figure(intervals[0].start)}{unit} throughout."
    highest = max(intervals, key=lambda interval: interval.peak)
    clauses, before, slack = [], intervals[0].start, STEADY * extent
    for part in intervals:
        peak, end = f"{figure(part.peak)} at {part.peak_at}", f"{figure(part.end)} by {part.until}"
        if part is highest and part.peak_at == part.until:
            clauses.append(f"rises to its peak of {peak}")
        elif part is highest and part.peak_at != intervals[0].since:
            clauses.append(f"peaks at {peak}, easing to {end}")
        elif part.peak - max(before, part.end) > slack:
            clauses.append(f"reaches {peak}, then {end}")
        elif abs(part.end - before) > slack:
            clauses.append(f"{'rises' if part.end > before else 'falls'} to {end}")
        else:
            clauses.append(f"holds near {figure(part.end)} to {part.until}")
        before = part.end
    at_peak = "its peak of " * (highest.peak_at == intervals[0].since)
    return f"Starts at {at_peak}{figure(intervals[0].start)}{unit} and {'; '.join(clauses)}."
