"""Parts of a series as a screen shows them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from tremorlens.analysis.series import Array


@dataclass(frozen=True)
class Line:
    """``filled`` holds the estimates for a station's gaps, and is NaN where it measured."""

    name: str
    unit: str
    measured: Array
    filled: Array | None
    log: bool


@dataclass(frozen=True)
class SeriesExcerpt:
    """Lines hold ``single`` samples, or else an envelope. Strips hold one class a cell."""

    span_ns: tuple[int, int]
    first_ns: int
    spacing_ns: float
    single: bool
    lines: Sequence[Line]
    first_cell_ns: int
    cell_ns: int
    strips: Mapping[str, Array]
