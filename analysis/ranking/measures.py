"""Quantities that an analyst can check, and how well each one tells two classes apart."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from math import floor, isfinite, log10

import numpy as np
from numpy.typing import NDArray

from tremorlens.analysis.ranking.axes import Floats, Places
from tremorlens.analysis.ranking.kernels import DAY_S

# A class's range comes from at most this many of its events, and needs at least that many.
MOST_MEMBERS, FEWEST_MEMBERS = 400, 4
# Classes are compared at the event's own channel if each has this many events there.
FEWEST_AT_CHANNEL = 8
EVERYWHERE = -1
# A value tells two classes apart from this log-likelihood ratio on.
TELLING = 0.4
QUARTILES = (0.25, 0.5, 0.75)
# A class's range counts as at least this share of the other's, and of the gap between them.
LEAST_WIDTH = 0.25
# Student's t has tails that allow for wrong labels: its exponent, and its scale per range.
TAIL_POWER, TAIL_SCALE = 5, 0.75
# Past so many decimals, or from this size on, a number is written with an exponent.
MOST_DECIMALS, LARGEST_PLAIN = 5, 1e7
# The times are summed up by this many steps. The first and the last may hold stray events.
TIME_STEPS = 20
HOUR_S, MONTH_S, YEAR_S = 3600, 30 * DAY_S, 365.2425 * DAY_S
REACHES = {1: "a day", 7: "a week", 30: "a month", 91: "3 months", 365: "a year"}


@dataclass(frozen=True)
class Measure:
    """One value per catalogue row.

    ``subject`` is the kind of evidence that the value is part of, and ``phrase`` goes before it,
    as in "it lasts". ``column`` is its place in the evidence's table, if it has one.
    """

    title: str
    values: Floats
    subject: str
    phrase: str
    unit: str = ""
    logarithmic: bool = False
    of_trace: bool = False  # it depends on the station
    only_at_channel: bool = False  # between stations it means nothing
    column: int | None = None
    decimals: int | None = None  # by default, as many as tell events apart
    is_lower_bound: NDArray[np.bool_] | None = None

    @cached_property
    def _decimals(self) -> int:
        """Enough to show a tenth of the spread between events."""
        if self.decimals is not None:
            return self.decimals
        sample = self.values[:: len(self.values) // MOST_MEMBERS + 1]
        sample = sample[np.isfinite(sample)]
        spread = len(sample) and (np.ptp(np.quantile(sample, QUARTILES[::2])) or np.ptp(sample))
        return 1 - floor(log10(spread)) if spread else 2

    def _number(self, value: float) -> str:
        decimals = 1 - floor(log10(value)) if self.logarithmic and value > 0 else self._decimals
        if decimals > MOST_DECIMALS or abs(value) >= LARGEST_PLAIN:
            return f"{value:z.3g}".replace("-", "−")
        return f"{value:z,.{max(decimals, 0)}f}".replace("-", "−")

    def text(self, value: float) -> str:
        return f"{self._number(value)} {self.unit}".rstrip() if isfinite(value) else "unknown"

    def text_of(self, row: int) -> str:
        is_bound = self.is_lower_bound is not None and self.is_lower_bound[row]
        return f"{'over ' if is_bound else ''}{self.text(float(self.values[row]))}"

    def range_text(self, low: float, high: float) -> str:
        if self._number(low) == self._number(high):
            return self.text(low)
        return f"{self._number(low)}{' to ' if low < 0 else '–'}{self.text(high)}"


@dataclass(frozen=True)
class Timing:
    """Events' times, compared by the share of each class within ``reach_s`` of one."""

    subject: str
    title: str
    reach_s: float
    reach: str
    cycle_s: float = np.inf


@dataclass(frozen=True, eq=False)
class Measures:
    """All that is measured. ``channel`` holds places in ``stations``, or -1 for none."""

    all: Sequence[Measure] = ()
    channel: Places | None = None
    stations: Sequence[str] = ()
    weak: NDArray[np.bool_] | None = None  # the signal is hardly above the noise

    def table(self, rows: Places) -> Floats:
        values = [measure.values[rows] for measure in self.all]
        return np.array(values, float).reshape(len(self.all), len(rows)).T


@dataclass(frozen=True)
class Comparison:
    """Some events beside two classes. Arrays end with an axis of measures."""

    values: Floats  # (events, measures)
    quartiles: Floats  # (2 classes, 3, measures)
    at_channel: NDArray[np.bool_]  # whether the quartiles are those of the events' own channel
    support: Floats  # (events, measures): log-likelihood ratio for the first class; 0 if unknown


def timings(seconds: Floats) -> list[Timing]:
    """Hour of day, date and season, as far as the catalogue is long enough for each."""
    known = seconds[np.isfinite(seconds)]
    steps = np.quantile(known if len(known) else 0, np.linspace(0, 1, TIME_STEPS + 1))
    span_s = float(steps[-2] - steps[1])
    found = [Timing("hour", "Hour of day", 2 * HOUR_S, "2 hours", DAY_S)] if span_s > DAY_S else []
    if span_s > DAY_S:
        # The ranking sees time as the catalogue's order, so a busy catalogue gets a short reach.
        usual_s = float(np.median(np.diff(steps)))
        days = min(REACHES, key=lambda days: abs(np.log(days * DAY_S / max(usual_s, 1))))
        found.append(Timing("date", "Date", days * DAY_S, REACHES[days]))
    if span_s > 2 * YEAR_S:
        found.append(Timing("season", "Season", MONTH_S, "a month", YEAR_S))
    return found


@dataclass
class ClassRanges:
    """The classes' usual values under one set of labels. Each is computed when first needed."""

    measures: Measures
    labels: NDArray[np.integer]  # -1 for events that are not to count
    seconds: Floats
    _members: dict[tuple[int, int], Places] = field(default_factory=dict)
    _quartiles: dict[tuple[int, int], Floats] = field(default_factory=dict)

    @cached_property
    def timings(self) -> list[Timing]:
        return timings(self.seconds)

    def members(self, label: int, channel: int = EVERYWHERE) -> Places:
        if (label, channel) not in self._members:
            belongs = self.labels == label
            if channel != EVERYWHERE:
                belongs &= self.measures.channel == channel
            rows = np.flatnonzero(belongs)
            places = np.linspace(0, len(rows) - 1, min(len(rows), MOST_MEMBERS)).round()
            self._members[label, channel] = rows[places.astype(int)]
        return self._members[label, channel]

    def quartiles(self, label: int, channel: int = EVERYWHERE) -> Floats:
        """(3, measures); NaN where the class has too few values."""
        if (label, channel) not in self._quartiles:
            table = self.measures.table(self.members(label, channel))
            counts = np.isfinite(table).sum(axis=0)
            # Blanks sort last, so each column's quartiles come from its own count.
            table = np.sort(np.vstack([table, np.full(table.shape[1], np.nan)]), axis=0)
            places = np.outer(QUARTILES, counts - 1).round().astype(int)
            found = np.take_along_axis(table, places, axis=0)
            self._quartiles[label, channel] = np.where(counts >= FEWEST_MEMBERS, found, np.nan)
        return self._quartiles[label, channel]

    def compare(self, rows: Places, classes: tuple[int, int], channel: int) -> Comparison:
        """``rows`` were all measured on ``channel``."""
        measures, values = self.measures.all, self.measures.table(rows)
        is_local = channel != EVERYWHERE and all(
            len(self.members(label, channel)) >= FEWEST_AT_CHANNEL for label in classes
        )
        at_channel = np.array([measure.of_trace and is_local for measure in measures], bool)
        quartiles = np.array([self.quartiles(label) for label in classes])
        if is_local:
            local = np.array([self.quartiles(label, channel) for label in classes])
            quartiles = np.where(at_channel, local, quartiles)
        else:
            quartiles[:, :, np.array([m.only_at_channel for m in measures], bool)] = np.nan
        logarithmic = np.array([measure.logarithmic for measure in measures], bool)

        def on_scale(given: Floats) -> Floats:
            return np.where(logarithmic, np.log(given.clip(np.finfo(float).tiny)), given)

        support = _log_ratio(on_scale(values), on_scale(quartiles))
        if self.measures.weak is not None:
            unreliable = np.array([m.of_trace and m.subject != "clarity" for m in measures], bool)
            support[np.outer(self.measures.weak[rows], unreliable)] = 0
        return Comparison(values, quartiles, at_channel, support)

    def shares_near(self, rows: Places, label: int, timing: Timing) -> tuple[Floats, int]:
        """The share of the class within reach of each event, itself aside; and the class's size."""
        members, cycle_s = self.members(label), timing.cycle_s
        members = members[np.isfinite(self.seconds[members])]
        theirs, own = self.seconds[members], self.seconds[rows]
        if np.isfinite(cycle_s):
            theirs, own = np.add.outer([-cycle_s, 0, cycle_s], theirs % cycle_s), own % cycle_s
        theirs = np.sort(theirs, axis=None)
        near = np.searchsorted(theirs, own + timing.reach_s, "right")
        near -= np.searchsorted(theirs, own - timing.reach_s)
        itself = np.isin(rows, members)
        return (near - itself) / (len(members) - itself).clip(1), len(members)

    def compare_times(
        self, rows: Places, classes: tuple[int, int], timing: Timing
    ) -> tuple[Floats, Floats]:
        """Each class's share near each event, and the log-likelihood ratio for the first class."""
        shares, sizes = zip(*(self.shares_near(rows, c, timing) for c in classes), strict=True)
        # Two events of doubt, so that a small class with none nearby proves little.
        doubt = 2 / max(min(sizes), 1)
        support = np.log((shares[0] + doubt) / (shares[1] + doubt))
        return np.array(shares), support * (min(sizes) >= FEWEST_MEMBERS)


def _log_ratio(values: Floats, quartiles: Floats) -> Floats:
    """Between two Student's t distributions with these quartiles.

    It is 0 unless a reader who sees the two ranges would agree: the value is nearer the median of
    the class that it favours, and is not outside two ranges that are much the same.
    """
    medians, widths = quartiles[:, 1], quartiles[:, 2] - quartiles[:, 0]
    apart = abs(medians[0] - medians[1])
    widths = np.maximum(widths, LEAST_WIDTH * np.maximum(widths.max(axis=0), apart)).clip(
        np.sqrt(np.finfo(float).tiny)
    )
    distances = abs(values[:, None] - medians)
    densities = -np.log(widths) - TAIL_POWER * np.log(np.hypot(1, TAIL_SCALE * distances / widths))
    ratio = np.nan_to_num(densities[:, 0] - densities[:, 1])
    is_plain = (distances <= widths / 2).any(axis=1) | (apart > widths.mean(axis=0) / 2)
    return np.where(is_plain & (ratio * (distances[:, 1] - distances[:, 0]) > 0), ratio, 0)
