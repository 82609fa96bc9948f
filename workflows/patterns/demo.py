"""The demo's simulated year of air quality."""

from ...data import simulate_air as simulator
from ...data.report import ImportReport
from ...data.series.grid import SECOND_NS, Grid
from ...data.series.stored import StoredSeries
from ..project import Project
from ..series.dataset import SeriesDataset
from ..series.importing import publish_series

NAME = "Simulated air quality"


def add_demo(project: Project) -> SeriesDataset:
    air = simulator.simulate_air()
    series = StoredSeries(
        Grid(int(simulator.START.astype(int)), simulator.STEP_S * SECOND_NS, len(air.values)),
        tuple(simulator.UNITS),
        tuple(simulator.UNITS.values()),
        air.values,
        timezone=simulator.TIMEZONE,
    )
    report = ImportReport(
        read=[
            "Simulated, not measured: a year of hourly ozone, its precursors and the weather.",
            "Ozone was made to build up on hot, still days, for Patterns to find.",
        ]
    )
    return publish_series(project, NAME, series, report, simulated=True)
