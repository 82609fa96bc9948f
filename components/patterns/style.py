"""What the figures of patterns share."""

import numpy as np

from ..figures import plain

# Clusters are ordered by level, so they take a ramp, from blue to red, and not class colours.
RAMP = ("#3a66b0", "#4fb0d4", "#9cc58f", "#edb93e", "#e2702f", "#b22a55")


def cluster_colours(count: int) -> list[str]:
    stops = np.array([list(bytes.fromhex(colour[1:])) for colour in RAMP])
    at = np.linspace(0, len(RAMP) - 1, count)
    mixed = np.column_stack([np.interp(at, np.arange(len(RAMP)), part) for part in stops.T])
    return [f"#{bytes(colour).hex()}" for colour in mixed.round().astype(int).tolist()]


def title(name: str, unit: str = "") -> dict[str, str]:
    return {"text": plain(f"{name} ({unit})" if unit else name)}


def scale(log: bool) -> dict[str, str]:
    return {"type": "log", "minorloglabels": "complete"} if log else {"type": "linear"}
