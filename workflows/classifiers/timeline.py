"""A stretch of the record, reduced to what a screen can show."""

from collections.abc import Mapping, Sequence

import numpy as np

from tremorlens.analysis.series import UNLABELLED, Array
from tremorlens.analysis.series.envelope import class_strip, envelope, strip_precedence
from tremorlens.workflows.classifiers.axes import suits_log
from tremorlens.workflows.classifiers.series_study import AVERAGE, AVERAGE_UNIT, SeriesStudy
from tremorlens.workflows.classifiers.study import VERSION, Run, study_labels
from tremorlens.workflows.core.results import result
from tremorlens.workflows.series.dataset import SeriesDataset
from tremorlens.workflows.series.display import Line, SeriesExcerpt

# At this many pixels a sample, each is drawn as a point of its own.
PIXELS_PER_POINT = 5
PIXELS_PER_STRIP_CELL = 2
# A column that spans several blocks is drawn from their extremes, which are found only once.
BLOCK, FEWEST_BLOCKS = 16, 6


@result(version=VERSION)
def amplitudes(study: SeriesStudy) -> list[bool]:
    """Which channels can go on a log axis."""
    return [bool(suits_log(values)) for values in study.dataset.values.T]


def _trace(dataset: SeriesDataset, station: int | None, gaps: bool, samples: slice) -> Array:
    """The network average, what a station measured, or the estimates for its ``gaps``."""
    if station is None:
        return dataset.network().average[samples]
    measured = dataset.values[samples, station]
    if gaps:
        return np.where(np.isnan(measured), dataset.network().filled[samples, station], np.nan)
    return measured


@result(on_disk=False)
def _blocks(dataset: SeriesDataset, station: int | None, gaps: bool) -> Array:
    return envelope(_trace(dataset, station, gaps, slice(None)), BLOCK)


@result(inputs=lambda study: len(study.names), labels=study_labels, on_disk=False)
def _precedence(study: SeriesStudy) -> Array:
    labels, count = study.state.current, len(study.names)
    sizes = np.bincount(labels[labels != UNLABELLED], minlength=count)
    levels = np.full(count, np.nan)
    levels[: study.problem.classes] = study.problem.class_levels()
    return strip_precedence(sizes, levels, len(labels))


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
    coarse = size >= FEWEST_BLOCKS * BLOCK
    size += -size % BLOCK * coarse
    cell = max(1, -(-(stop - first) * PIXELS_PER_STRIP_CELL // pixels))
    single = (stop - first) * PIXELS_PER_POINT <= pixels
    # Columns start on whole multiples, so that a peak does not shimmer as the view moves.
    first = int(np.clip(first, 0, grid.length - 1))
    part, strip_part = (slice(first - first % n, max(stop + 2, first + 1)) for n in (size, cell))

    def reduced(station: int | None, gaps: bool = False) -> Array:
        if not coarse:
            values = _trace(dataset, station, gaps, part)
            return values if single else envelope(values, size)
        own = _blocks(dataset, station, gaps)[2 * part.start // BLOCK : 2 * -(-part.stop // BLOCK)]
        return envelope(own, 2 * size // BLOCK)

    def line(station: int) -> Line:
        return Line(
            dataset.channels[station],
            dataset.units[station],
            reduced(station),
            reduced(station, gaps=True),
            log and amplitudes(study)[station],
        )

    lines = [Line(AVERAGE, AVERAGE_UNIT, reduced(None), None, False), *map(line, stations)]
    precedence = _precedence(study)
    strips = {"Labels": study.state.current[strip_part]}
    strips |= {title: run.calls[strip_part] for title, run in runs.items()}
    return SeriesExcerpt(
        span_ns=span_ns,
        first_ns=grid.start_ns + part.start * grid.step_ns,
        spacing_ns=grid.step_ns if single else grid.step_ns * size / 2,
        single=single,
        lines=lines,
        first_cell_ns=grid.start_ns + strip_part.start * grid.step_ns,
        cell_ns=grid.step_ns * cell,
        strips={title: class_strip(codes, precedence, cell) for title, codes in strips.items()},
    )
