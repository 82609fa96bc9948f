"""Does a class start within the next hours?"""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from tremorlens.analysis.rare import onsets
from tremorlens.analysis.rare.cases import Flags, Floats
from tremorlens.data.errors import InputError
from tremorlens.data.text import counted, listing
from tremorlens.workflows.rare.question import Moment, Question, period_bounds
from tremorlens.workflows.rare.settings import require_between

if TYPE_CHECKING:
    from tremorlens.workflows.series.dataset import SeriesDataset

HORIZON_HOURS = 24.0
ENOUGH_ONSETS = 10


def suggested_label(series: SeriesDataset) -> str:
    """The rarest class that starts often enough to test; failing that, the one that starts most."""
    names, labels = series.classes().names, series.labels()
    candidates = [i for i in range(len(names)) if i != series.background() and (labels == i).any()]
    if not candidates:
        raise InputError(
            f"“{series.name}” has no labelled episodes. Label some on the Timeline page, or import "
            "a table of intervals."
        )

    def merit(position: int) -> tuple[int, int]:
        in_class = labels == position
        return min(len(onsets.onsets(in_class)), ENOUGH_ONSETS), -int(in_class.sum())

    return names[max(candidates, key=merit)]


def onset_question(
    series: SeriesDataset,
    label: str,
    horizon_hours: float = HORIZON_HOURS,
    channels: Sequence[str] = (),
    start: Moment = None,
    end: Moment = None,
) -> Question:
    """``channels`` defaults to all, as far as their gaps allow. Decided labels count."""
    position = series.class_position(label)
    name = series.classes().names[position]
    first, last = period_bounds(start, end)
    times = series.times.astype("datetime64[us]")
    span = slice(np.searchsorted(times, first), np.searchsorted(times, last, "right"))
    times, values, labels = times[span], series.usable_values()[span], series.labels()[span]
    if len(times) < 4:
        raise InputError(f"The period holds too little. “{series.name}” has {series.summary()}.")
    step_hours = series.step_s / 3600
    require_between("horizon in hours", horizon_hours, step_hours, len(times) * step_hours / 4)
    ahead = int(horizon_hours / step_hours + 1e-6)

    wanted = [channels] if isinstance(channels, str) else channels or series.channels
    rows, known = onsets.case_rows(len(times), ahead), labels >= 0
    features = {
        series.channels[column]: onsets.features(values[:, column], rows, ahead)
        for column in sorted(set(map(series.channel, wanted)))
    }
    used = features if channels else onsets.despite_gaps(features)
    cases = onsets.onset_cases(times, used, labels == position, known, ahead)
    alternatives = {
        other: onsets.labels(rows, labels == number, known, ahead)
        for number, other in enumerate(series.classes().names)
        if number == position or number != series.background()
    }
    notes = [f"“{name}” starts {counted(len(cases.targets), 'time')}."]
    if patchy := [channel for channel in features if channel not in used]:
        fate = "count only through the median of all" if onsets.POOLED in used else "are left out"
        notes.append(f"Channels with long gaps {fate}: {listing(patchy, 5)}.")
    if gaps := int((~np.isfinite(cases.features).all(axis=1)).sum()):
        notes.append(f"{gaps:,} of {len(rows):,} cases fall in gaps and are left out.")
    _require_negatives(series, cases.labels, known)
    hours = ahead * step_hours
    return Question(
        f"Does “{name}” start within the next {hours:g} hour{'' if hours == 1 else 's'}?",
        f"starts of “{name}”",
        "There was just one",
        cases,
        alternatives,
        tuple(notes),
    )


def _require_negatives(series: SeriesDataset, labels: Floats, known: Flags) -> None:
    if not known.all() and not (labels == 0).any():
        raise InputError(
            f"The time between the episodes of “{series.name}” is unlabelled, so nothing says "
            "when the class did not start. Label it, or import unlisted time as background."
        )
