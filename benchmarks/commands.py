"""Every command, and the API's everyday calls, on a small project and one ten times as large."""

import statistics
import tempfile
from pathlib import Path

from inputs import SCALES, write_inputs
from timing import best_of, duration, print_table, run_command

from tremorlens.workflows import Project

COMMANDS = (
    "version save project first --dataset events",
    "flag project --out queue.csv",
    "flag project --out again.csv",
    "export project --out corrected.csv --dataset events",
    "export project --out corrected.xlsx --dataset events",
    "export project --out corrected.xml --dataset events",
    "version compare project first --out changed.csv --dataset events",
    "classify project --out scores.csv --dataset tremor",
    "patterns project --variable O3 --out patterns --dataset air",
    "forecast project --magnitude 5 --out forecast --dataset earthquakes",
    "report project --out report.html",
    "backup project --out backup.zip",
    "reviewer add project simulated",
)


def api_calls(project):
    events, tremor, air = project.events(), project.series("tremor"), project.series("air")
    waiting, start = iter(events.queue(20).itertuples()), str(tremor.times[500])

    def decide():
        row = next(waiting)
        events.decide(row.event_id, row.suggested, "simulated")

    return {
        "events.decide": decide,
        "events.decide, then queue(10)": lambda: (decide(), events.queue(10)),
        "events.undo, then outcomes": lambda: (events.undo("simulated"), events.outcomes()),
        "events.agreement": events.agreement,
        "events.log": events.log,
        "tremor.suspects": tremor.suspects,
        "tremor.decide, then episodes": lambda: (
            tremor.decide(start, str(tremor.times[510]), "P", "simulated"),
            tremor.episodes(),
        ),
        "air.patterns": lambda: air.patterns("O3", clusters=4),
        "earthquakes.forecast": lambda: project.catalog().forecast(5),
    }


def measure(folder, scale):
    commands = [*write_inputs(folder, scale), *COMMANDS]
    times = {command: run_command(command, folder) for command in commands}
    for name, call in api_calls(Project.open(folder / "project")).items():
        times[name] = statistics.median(best_of(1, call)[0] for _ in range(3))
    return {f"`{name}`": [duration(seconds)] for name, seconds in times.items()}


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        results = [measure(Path(scratch, str(scale)), scale) for scale in SCALES]
    print_table(["Command or call", "Small", "Ten times"], results)
