"""250,000 simulated events of 30 s, one miniSEED file each, from import to key presses.

It needs 6 GB of disk for a while. Writing the files takes a minute or two, and is not timed.
"""

import statistics
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from review import key_latencies
from scale_data import Simulation
from scale_support import peak_gb
from timing import ROOT, best_of, print_row, run_command

from support.browser import Server, chromium, new_page
from support.review import on_screen
from tremorlens.data.simulated.events import CLASSES
from tremorlens.workflows import Project

COUNT, SMALL_COUNT = 250_000, 500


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
        "120 s, 4 GB",
    )
    events = Project.open(project).events()
    seconds, _ = best_of(1, lambda: events.queue(10))
    print_row("Its first queue after a restart", seconds, "")
    times = []
    for row in rows[:5]:
        events.decide(f"sim{row:06}", np.array(CLASSES)[simulation.truth[row]], "benchmark")
        times.append(best_of(1, lambda: events.queue(10))[0])
    print_row("Its re-rank after a decision", statistics.median(times), "")


def key_latency(project):
    with Server(project) as server, chromium() as browser:
        page = new_page(browser)
        page.goto(server.url)
        on_screen(page)
        laps = key_latencies(page)
    return statistics.median(laps), laps[-len(laps) // 20]


def main(folder):
    large, small = Simulation(COUNT), Simulation(SMALL_COUNT)
    large.write(folder / "large")
    measure(large, folder / "large", folder / "project")
    small.write(folder / "small")
    run_command("import events project catalog.csv --waveforms waveforms", folder / "small")
    ours, theirs = key_latency(folder / "project"), key_latency(folder / "small" / "project")
    for which, own, other in zip(("median", "95th percentile"), ours, theirs, strict=True):
        work = f"Its key press to next event drawn, {which}"
        print_row(work, own, "the same", f"{SMALL_COUNT} events", other)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
