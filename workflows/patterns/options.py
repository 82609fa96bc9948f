"""The choices behind a set of patterns, as the page, the command and the API all take them."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from tremorlens.analysis.linkage import METHODS
from tremorlens.analysis.patterns.shapes import DISTANCES, MOST_CLUSTERS
from tremorlens.analysis.patterns.windows import FEWEST_POINTS, SHAPES
from tremorlens.data.errors import InputError

Thresholds = str | Sequence[float | str]

EPISODES = "episodes"
CHOICES = {
    "shape": SHAPES,
    "distance": tuple(DISTANCES),
    "linkage": METHODS,
    "statistic": ("mean", "max", "min"),
    "towards": ("cluster", "level"),
    "protocol": ("held-out", "paper"),
}
LIMITS = {
    "points": (FEWEST_POINTS, 1500),
    "band_hours": (0, 100_000),
    "power": (1, 20),
    "clusters": (1, MOST_CLUSTERS),
    "min_support": (0, 1),
    "min_confidence": (0, 1),
    "conditions": (1, 5),
    "later_share": (0.1, 0.9),
}
WHOLE = ("points", "clusters", "conditions")
_UNITS_S = {"m|mins?|minutes?": 60, "h|hrs?|hours?": 3600, "d|days?": 86_400, "w|weeks?": 604_800}
_LONGEST_S = 3660 * 86_400


@dataclass(frozen=True)
class PatternOptions:
    """docs/patterns.md describes each. Where one is None, the data decide."""

    window: str | None = None
    label: str | None = None
    timezone: str | None = None
    points: int = 96
    shape: str = "auto"
    distance: str = "dtw"
    band_hours: float | None = None
    power: float = 3.0
    linkage: str = "complete"
    clusters: int | None = None
    statistic: str = "mean"
    ozone: str | None = None
    thresholds: Thresholds | None = None
    towards: str = "cluster"
    using: Sequence[str] | None = None
    bins: Mapping[str, Thresholds] = field(default_factory=dict)
    min_support: float = 0.01
    min_confidence: float = 0.5
    conditions: int = 3
    later_share: float = 1 / 3
    protocol: str = "held-out"

    def __post_init__(self) -> None:
        for name, choices in CHOICES.items():
            if (value := getattr(self, name)) not in choices:
                raise InputError(f"{name} must be one of {', '.join(choices)}, not “{value}”.")
        for name, (low, high) in LIMITS.items():
            if (value := getattr(self, name)) is None:
                continue
            whole = name in WHOLE
            if not low <= value <= high or (whole and not hasattr(value, "__index__")):
                kind = "whole number" if whole else "number"
                raise InputError(
                    f"{name.replace('_', ' ')} must be a {kind} from {low:,} to {high:,}, "
                    f"not {value}."
                )
        if self.label is not None and window_seconds(self.window or "1d"):
            raise InputError("A class can be chosen only where the window is “episodes”.")
        if self.band_hours is not None and self.distance != "dtw":
            raise InputError("A band applies to DTW only.")


def window_seconds(window: str) -> int:
    """The length of ``day``, ``6h``, ``90 min`` or ``2 weeks``; 0 for ``episodes``."""
    text = str(window).strip().lower()
    if text in (EPISODES, "episode"):
        return 0
    for spelling, seconds in _UNITS_S.items():
        if found := re.fullmatch(rf"(\d{{1,9}}(?:[.,]\d+)?)? ?(?:{spelling})", text):
            length = round(float((found[1] or "1").replace(",", ".")) * seconds)
            if 0 < length <= _LONGEST_S:
                return length
    raise InputError(
        f"“{window}” is not a window. Give “episodes”, or a length of up to ten years such as "
        "30min, 6h, 1d or 2w."
    )
