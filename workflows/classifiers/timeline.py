"""A stretch of the record, reduced to what a screen can show."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Literal

import numpy as np

from tremorlens.analysis.series import UNLABELLED, Array
from tremorlens.analysis.series.envelope import class_strip, envelope, strip_precedence, strip_ranks
from tremorlens.analysis.series.episodes import cover
from tremorlens.workflows.classifiers.axes import suits_log
from tremorlens.workflows.classifiers.series_study import AVERAGE, AVERAGE_UNIT, SeriesStudy
from tremorlens.workflows.classifiers.study import VERSION, Run, study_labels
from tremorlens.workflows.core.results import result
from tremorlens.workflows.series.dataset import SeriesDataset
from tremorlens.workflows.series.display import FAULT_CELLS, Line, SeriesExcerpt
from tremorlens.workflows.series.faults import station_faults

# At this many pixels a sample, each is drawn as a point of its own.
PIXELS_PER_POINT = 5
PIXELS_PER_STRIP_CELL = 2
# A column that spans several blocks is drawn from their extremes, which are found only once.
BLOCKS, FEWEST_BLOCKS = (16, 256), 6

Part = Literal["measured", "filled", "left out"]


@result(version=VERSION)
def amplitudes(study: SeriesStudy) -> list[bool]:
    """Which channels can go on a log axis."""
    return [bool(suits_log(values)) for values in study.dataset.values.T]


def _trace(dataset: SeriesDataset, station: int | None, part: Part, samples: slice) -> Array:
    """The network average, or one part of a station with NaN elsewhere."""
    if station is None:
        return dataset.network().average[samples]
    usable = dataset.usable_values()[samples, station]
    if part == "measured":
        return usable
    others = dataset.network().filled if part == "filled" else dataset.values
    return np.where(np.isnan(usable), others[samples, station], np.nan)


@result(on_disk=False)
def _blocks(dataset: SeriesDataset, station: int | None, part: Part, block: int) -> Array:
    if block == BLOCKS[0]:
        return envelope(_trace(dataset, station, part, slice(None)), block)
    return envelope(_blocks(dataset, station, part, BLOCKS[0]), 2 * block // BLOCKS[0])


@result(on_disk=False)
def _fault_spans(dataset: SeriesDataset, station: int) -> Array:
    """The first sample, the stop and the position in ``FAULT_CELLS`` of each fault."""
    own = [fault for fault in station_faults(dataset) if fault.station == station]
    rows = [(f.first, f.stop, FAULT_CELLS.index((f.kind, f.used))) for f in own]
    return np.array(rows, np.int64).reshape(-1, 3)


def _fault_cells(spans: Array, first: int, size: int, count: int) -> Array:
    cells = np.zeros(count, np.uint8)
    for code in np.unique(spans[:, 2]):
        edges = spans[spans[:, 2] == code, :2] - first + np.array([0, size - 1])
        cells[cover(edges // size, count)] = code
    return cells


@result(inputs=lambda study: len(study.names), labels=study_labels, on_disk=False)
def _precedence(study: SeriesStudy) -> Array:
    labels, count = study.state.current, len(study.names)
    sizes = np.bincount(labels[labels != UNLABELLED], minlength=count)
    levels = np.full(count, np.nan)
    levels[: study.problem.classes] = study.problem.class_levels()
    return strip_precedence(sizes, levels, len(labels))


@result(
    inputs=lambda study, run: (run and run.key, len(study.names)),
    labels=study_labels,
    on_disk=False,
)
def _ranks(study: SeriesStudy, run: Run | None) -> Array:
    """Of a run's calls, or of the labels."""
    return strip_ranks(run.calls if run else study.state.current, _precedence(study))


def window(
    study: SeriesStudy,
    span_ns: tuple[int, int],
    stations: Sequence[int],
    runs: Mapping[str, Run],
    pixels: int = 900,
    log: bool = False,
) -> SeriesExcerpt:
    """The network average and some stations, under the labels and the calls of ``runs``."""
    dataset, grid = study.dataset, study.dataset.stored.grid
    first, stop = ((edge - grid.start_ns) // grid.step_ns for edge in span_ns)
    size = max(1, -(-(stop - first) // pixels))
    block = max((block for block in BLOCKS if size >= FEWEST_BLOCKS * block), default=1)
    size += -size % block
    cell = max(1, -(-(stop - first) * PIXELS_PER_STRIP_CELL // pixels))
    single = (stop - first) * PIXELS_PER_POINT <= pixels
    # Columns start on whole multiples, so that a peak does not shimmer as the view moves.
    first = int(np.clip(first, 0, grid.length - 1))
    part, strip_part = (slice(first - first % n, max(stop + 2, first + 1)) for n in (size, cell))

    precedence = _precedence(study)
    strips = {
        title: class_strip(_ranks(study, run)[strip_part], precedence, cell)
        for title, run in [("Labels", None), *runs.items()]
    }

    def reduced(station: int | None, which: Part = "measured") -> Array:
        if block == 1:
            values = _trace(dataset, station, which, part)
            return values if single else envelope(values, size)
        extremes = _blocks(dataset, station, which, block)
        return envelope(
            extremes[2 * part.start // block : 2 * -(-part.stop // block)], 2 * size // block
        )

    def line(station: int) -> Line:
        name, unit = dataset.channels[station], dataset.units[station]
        is_log = log and amplitudes(study)[station]
        plain = Line(name, unit, reduced(station), reduced(station, "filled"), is_log)
        spans = _fault_spans(dataset, station)
        if not len(spans := spans[(spans[:, 0] < part.stop) & (spans[:, 1] > part.start)]):
            return plain
        cells = _fault_cells(spans, strip_part.start, cell, len(strips["Labels"]))
        return replace(plain, left_out=reduced(station, "left out"), faults=cells)

    lines = [Line(AVERAGE, AVERAGE_UNIT, reduced(None), None, False), *map(line, stations)]
    return SeriesExcerpt(
        span_ns=span_ns,
        first_ns=grid.start_ns + part.start * grid.step_ns,
        spacing_ns=grid.step_ns if single else grid.step_ns * size / 2,
        single=single,
        lines=lines,
        first_cell_ns=grid.start_ns + strip_part.start * grid.step_ns,
        cell_ns=grid.step_ns * cell,
        strips=strips,
    )
