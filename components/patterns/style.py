"""What the figures of patterns share."""

from itertools import cycle

import numpy as np

from tremorlens.analysis.patterns.shapes import sizeable
from tremorlens.analysis.series import Array
from tremorlens.components.figures import plain

# Clusters are ordered by level, so they take a ramp, from blue to red, and not class colours.
RAMP = ("#3a66b0", "#4fb0d4", "#9cc58f", "#edb93e", "#e2702f", "#b22a55")
# A cluster of a few outliers takes a colour that the ramp does not have.
OUTLIERS = ("#9b4fd8", "#7a5230", "#f59ad0", "#0b6e5a", "#777d88", "#6f7d00", "#e31fb4", "#b9aaf5")
DARKER = 0.72


def _ramp(count: int) -> list[str]:
    at = np.linspace(0, len(RAMP) - 1, count)
    if count <= len(RAMP):
        return [RAMP[int(place + 0.5)] for place in at]
    stops = np.array([list(bytes.fromhex(colour[1:])) for colour in RAMP])
    mixed = np.column_stack([np.interp(at, np.arange(len(RAMP)), part) for part in stops.T])
    mixed[::2] *= DARKER  # neighbours have similar hues, so they must differ in lightness
    return [f"#{bytes(colour).hex()}" for colour in mixed.round().astype(int).tolist()]


def cluster_colours(members: Array) -> list[str]:
    """A colour for each cluster. The sizeable ones spread over the whole ramp."""
    is_sizeable = sizeable(members)
    ramp, others = iter(_ramp(is_sizeable.sum())), cycle(OUTLIERS)
    return [next(ramp if large else others) for large in is_sizeable]


def title(name: str, unit: str = "") -> dict[str, str]:
    return {"text": plain(f"{name} ({unit})" if unit else name)}
