"""Simulated tremor records with station faults, as data sets."""

from tremorlens.analysis.series.episodes import runs
from tremorlens.data.report import ImportReport
from tremorlens.data.series.grid import SECOND_NS, TimeGrid
from tremorlens.data.series.intervals import Intervals
from tremorlens.data.series.stored import StoredSeries
from tremorlens.workflows.series.importing import publish_series

START_NS = 1_577_836_800 * SECOND_NS  # 2020


def add_record(project, record, name="record"):
    """The stations are S1, S2 and so on, and the classes "quiet" and "episode"."""
    grid = TimeGrid(START_NS, int(record.step_s * SECOND_NS), len(record.labels))
    spans = (START_NS + runs(record.labels == 1) * grid.step_ns).tolist()
    names = tuple(f"S{number + 1}" for number in range(record.values.shape[1]))
    listed = Intervals.of([(start, end, "episode", "") for start, end in spans])
    stored = StoredSeries(grid, names, ("counts",) * len(names), record.values, listed, "quiet")
    publish_series(project, name, stored, ImportReport(read=["Simulated."]), simulated=True)
    return project.series(name)
