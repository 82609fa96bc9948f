"""250,000 simulated events of 30 s, one miniSEED file each, from import to ranked queue.

It needs 6 GB of disk for a while. Writing the files takes a minute or two, and is not timed.
"""

import statistics
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from scale_data import Simulation
from scale_support import peak_gb
from timing import ROOT, best_of, print_row

from tremorlens.data.simulate_events import CLASSES
from tremorlens.workflows import Project

COUNT = 250_000


def measure(simulation, folder, project):
    steps = {
        "import": ["import", "events", project, folder / "catalog.csv"],
        "flag": ["flag", project, "--out", folder / "queue.csv"],
    }
    steps["import"] += ["--waveforms", folder / "waveforms"]
    taken = {
        name: best_of(1, lambda step=step: peak_gb(sys.executable, ROOT / "app.py", *step))
        for name, step in steps.items()
    }
    rows = pd.read_csv(folder / "queue.csv").event_id.str[3:].astype(int).to_numpy()
    wrong = simulation.labels != simulation.truth
    parts = "; ".join(f"`{name}` {s:.0f} s, {gb:.1f} GB" for name, (s, gb) in taken.items())
    print_row(
        f"{COUNT:,} events, import to queue ({parts}; "
        f"R-precision {wrong[rows[: wrong.sum()]].mean():.2f})",
        sum(seconds for seconds, _ in taken.values()),
        "300 s, 4 GB",
    )
    events = Project.open(project).events()
    seconds, _ = best_of(1, lambda: events.queue(10))
    print_row("Its first queue after a restart", seconds, "")
    times = []
    for row in rows[:5]:
        events.decide(f"sim{row:06}", np.array(CLASSES)[simulation.truth[row]], "benchmark")
        times.append(best_of(1, lambda: events.queue(10))[0])
    print_row("Its re-rank after a decision", statistics.median(times), "")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        folder, simulation = Path(scratch), Simulation(COUNT)
        simulation.write_catalogue(folder / "catalog.csv")
        write = delayed(simulation.write_waveforms)
        Parallel(n_jobs=-1)(write(folder / "waveforms", rows) for rows in simulation.batches)
        measure(simulation, folder, folder / "project")
