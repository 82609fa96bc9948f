"""Parts of a series as a screen shows them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from tremorlens.analysis.series import Array
from tremorlens.analysis.series.faults import KINDS, MARKED

FAULT_CELLS = (
    None,
    *((kind, True) for kind in KINDS),
    *((kind, False) for kind in (*KINDS, MARKED)),
)
"""No fault, or a kind of fault and whether the models use it."""


@dataclass(frozen=True)
class Line:
    """``filled`` holds the estimates for a station's gaps, and is NaN where it measured.

    A station with faults in view has ``faults``: for each cell of the strips, a position in
    ``FAULT_CELLS``. Its ``left_out`` values are not among the ``measured`` ones.
    """

    name: str
    unit: str
    measured: Array
    filled: Array | None
    log: bool
    left_out: Array | None = None
    faults: Array | None = None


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
