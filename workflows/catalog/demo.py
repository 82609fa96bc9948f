"""The demo's earthquake catalogue."""

import numpy as np

from ...data.earthquakes.storage import save_catalogue
from ...data.report import ImportReport
from ...data.simulate_earthquakes import simulate_earthquakes
from ..project import Project
from .dataset import CatalogDataset

NAME = "Simulated earthquakes"
# Puts an aftershock sequence in each period, so that the page has ensembles to show.
SEED = 2


def add_demo(project: Project) -> CatalogDataset:
    events = simulate_earthquakes(seed=SEED)
    events = events.assign(time=events.time.dt.tz_convert(None), updated=np.datetime64("NaT", "us"))
    report = ImportReport(
        read=[f"{len(events):,} simulated earthquakes: a steady background, and its aftershocks."]
    )
    with project.staging() as folder:
        save_catalogue(events, folder)
        return project.publish(folder, "catalog", NAME, report, simulated=True)
