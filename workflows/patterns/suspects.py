"""Windows whose label disagrees with their cluster, as spans for Timeline."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from tremorlens.analysis.errors import AnalysisError
from tremorlens.analysis.series import DAY_S, UNLABELLED
from tremorlens.workflows.patterns.options import EPISODES
from tremorlens.workflows.patterns.result import Patterns, find_patterns

if TYPE_CHECKING:
    from tremorlens.workflows.series.dataset import SeriesDataset

# DTW's time grows with the square of all the points, and Timeline waits for it.
MANY_DAYS, POINTS_IF_MANY = 2000, 24


@dataclass(frozen=True)
class Disagreement:
    """Samples [start, stop) carry ``label``; ``agreement`` of their peers are ``suggested``."""

    start: int
    stop: int
    label: int
    suggested: int
    agreement: float
    reason: str


def disagreements(patterns: Patterns) -> list[Disagreement]:
    names, noun = patterns.dataset.classes().names, patterns.cutting.noun
    return [
        Disagreement(
            found.start,
            found.stop,
            found.label,
            found.suggested,
            found.agreeing / found.peers,
            f"This {noun} is {'unlabelled' if found.label == UNLABELLED else names[found.label]}, "
            f"but {found.agreeing:,} of the {found.peers:,} others with its pattern of "
            f"{patterns.variable} are {names[found.suggested]}.",
        )
        for found in patterns.label_outliers()
    ]


def disagreeing_windows(dataset: SeriesDataset) -> list[Disagreement]:
    """Find them among days and episodes under the default options. The clearest come first."""
    found: dict[tuple[int, int], Disagreement] = {}
    is_long = len(dataset.times) * dataset.step_s > MANY_DAYS * DAY_S
    options: dict[str, Any] = {"points": POINTS_IF_MANY} if is_long else {}
    for window in (None, EPISODES) if len(dataset.classes()) else ():
        with suppress(AnalysisError):  # too few windows, or too many: nothing to say
            for span in disagreements(find_patterns(dataset, window=window, **options)):
                found.setdefault((span.start, span.stop), span)
    return sorted(found.values(), key=lambda span: (-span.agreement, span.start))
