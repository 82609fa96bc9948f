"""One event's measures beside those of two classes, the most telling first."""

from dataclasses import dataclass, field
from datetime import UTC, datetime

import numpy as np

from tremorlens.analysis.ranking.measures import (
    EVERYWHERE,
    TELLING,
    ClassRanges,
    Comparison,
    Measure,
    Timing,
)
from tremorlens.workflows.events.dataset import EventsDataset
from tremorlens.workflows.events.measurements import MEASUREMENTS
from tremorlens.workflows.events.ranked import RankedLabels
from tremorlens.workflows.events.reasons import PEAKS, measures_of
from tremorlens.workflows.events.state import NO_LABEL

MOST_COLUMNS = 12
TIME_FORMATS = {"hour": "%H:%M UTC", "date": "%Y-%m-%d", "season": "%d %B"}


@dataclass(frozen=True)
class ClassBar:
    """A class's middle half, or its share near the event. The ends lie between 0 and 1."""

    label: int
    text: str
    start: float
    end: float


@dataclass(frozen=True)
class MeasureLine:
    """``place`` is the event's on the axis of the bars, and ``scope`` says what the bars cover."""

    title: str
    value: str
    bars: list[ClassBar] = field(default_factory=list)
    place: float | None = None
    scope: str = ""
    favours: int = NO_LABEL
    strength: float = 0


@dataclass(frozen=True)
class MeasuredEvent:
    channel: str
    lines: list[MeasureLine]


def measurement_text(dataset: EventsDataset, name: str, row: int) -> str:
    return measures_of(dataset).all[list(MEASUREMENTS).index(name)].text_of(row)


def measured_event(
    dataset: EventsDataset, ranked: RankedLabels, row: int, blind: bool
) -> MeasuredEvent:
    """A ``blind`` event has its own measurements alone, in their usual order."""
    measures, ranking = measures_of(dataset), ranked.ranking
    channel = EVERYWHERE if measures.channel is None else int(measures.channel[row])
    station = measures.stations[channel] if channel != EVERYWHERE else ""
    rows, suggested = np.array([row]), int(ranked.suggested[row])
    if ranking and not blind and suggested != NO_LABEL:
        explainer = ranking.explainer(measures)
        if (rival := int(explainer.rivals(rows, np.array([suggested]))[0])) != NO_LABEL:
            lines = _compared(explainer.ranges, row, (suggested, rival), channel, station)
            return MeasuredEvent(station, _with_one_peak(lines))
    own = [m for m in measures.all if m.of_trace and np.isfinite(m.values[row])]
    lines = [MeasureLine(m.title, m.text_of(row)) for m in own]
    return MeasuredEvent(station, _with_one_peak(lines))


def _with_one_peak(lines: list[MeasureLine]) -> list[MeasureLine]:
    """The peak in counts says nothing more where the ground's velocity is known."""
    velocity, counts = (MEASUREMENTS[name][0] for name in PEAKS)
    has_velocity = any(line.title == velocity for line in lines)
    return [line for line in lines if not (has_velocity and line.title == counts)]


def _compared(
    ranges: ClassRanges, row: int, classes: tuple[int, int], channel: int, station: str
) -> list[MeasureLine]:
    measures, comparison = ranges.measures.all, ranges.compare(np.array([row]), classes, channel)
    order = np.argsort(-abs(comparison.support[0]), kind="stable")
    known = order[np.isfinite(comparison.values[0, order])].tolist()
    chosen = [at for at in known if measures[at].of_trace]
    chosen += [at for at in known if not measures[at].of_trace][:MOST_COLUMNS]
    lines = [_line(measures[at], row, comparison, at, classes, station) for at in chosen]
    if np.isfinite(ranges.seconds[row]):
        lines += [_time_line(ranges, timing, row, classes) for timing in ranges.timings]
    return sorted(lines, key=lambda line: -line.strength)


def _favoured(support: float, classes: tuple[int, int]) -> int:
    return classes[support < 0] if abs(support) >= TELLING else NO_LABEL


def _line(
    measure: Measure,
    row: int,
    comparison: Comparison,
    at: int,
    classes: tuple[int, int],
    station: str,
) -> MeasureLine:
    ends, support = comparison.quartiles[:, ::2, at], float(comparison.support[0, at])
    points = np.r_[ends.ravel(), comparison.values[0, at]]
    points = np.log(points.clip(1e-300)) if measure.logarithmic else points
    low, high = np.nanmin(points), np.nanmax(points)
    places = ((points - low) / (high - low) if high > low else np.full(5, 0.5)).tolist()
    bars = [
        ClassBar(label, measure.range_text(*ends[side]), *places[2 * side : 2 * side + 2])
        for side, label in enumerate(classes)
        if np.isfinite(ends[side, 0])
    ]
    return MeasureLine(
        measure.title,
        measure.text_of(row),
        bars,
        places[-1],
        f"at {station}" if comparison.at_channel[at] else "",
        _favoured(support, classes),
        abs(support),
    )


def _time_line(
    ranges: ClassRanges, timing: Timing, row: int, classes: tuple[int, int]
) -> MeasureLine:
    shares, supports = ranges.compare_times(np.array([row]), classes, timing)
    time, support = datetime.fromtimestamp(ranges.seconds[row], UTC), float(supports[0])
    bars = [
        ClassBar(label, f"{share:.0%}", 0, share)
        for label, share in zip(classes, shares[:, 0].tolist(), strict=True)
    ]
    return MeasureLine(
        timing.title,
        time.strftime(TIME_FORMATS[timing.subject]),
        bars,
        scope=f"within {timing.reach}",
        favours=_favoured(support, classes),
        strength=abs(support),
    )
