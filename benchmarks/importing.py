"""Importing a large catalogue, a wide table, continuous data and many waveform files."""

import itertools
import tempfile
from pathlib import Path

import numpy as np
import obspy
import pandas as pd
from obspy.clients.filesystem.sds import Client
from timing import best_of, print_row

from tremorlens.data.options import ReadOptions
from tremorlens.data.report import ImportReport
from tremorlens.data.rsam import read_tremor
from tremorlens.data.tables import numeric_columns, read_table, read_times
from tremorlens.workflows import Project

ROWS, FILES, SAMPLES, RATE_HZ = 100_000, 10_000, 6000, 100
random = np.random.default_rng(0)


def catalogue(size):
    seconds = np.cumsum(random.uniform(100, 900, size)).round(2)
    times = pd.Timestamp("2015-01-01") + pd.to_timedelta(seconds, unit="s")
    numbers = {name: random.normal(size=size).round(3) for name in ("lat", "lon", "depth", "mag")}
    return pd.DataFrame(
        {
            "event_id": [f"ev{number:06}" for number in range(size)],
            "time": times.strftime("%Y-%m-%dT%H:%M:%S.%fZ"),
            "label": random.choice(["VT", "LP", "hybrid", "rockfall"], size),
            **numbers,
            "analyst": random.choice(["a", "b", "c"], size),
        }
    )


def write_waveforms(events, folder):
    """A minute of Steim-2 miniSEED for each event."""
    folder.mkdir()
    for event in events.itertuples():
        start = obspy.UTCDateTime(event.time) - 10
        header = {"station": "ONE", "channel": "EHZ", "sampling_rate": RATE_HZ, "starttime": start}
        trace = obspy.Trace(random.normal(0, 300, SAMPLES).astype(np.int32), header)
        trace.write(str(folder / f"{event.event_id}.mseed"), format="MSEED", encoding="STEIM2")


def read_series(path):
    table = read_table(path, ImportReport())
    return read_times(table, ReadOptions(), ImportReport()), numeric_columns(table, ["time"])


def write_archive(root, start, days):
    for day in (start + 86_400 * number for number in range(days)):
        header = {"network": "XX", "station": "ONE", "channel": "EHZ", "starttime": day}
        samples = random.normal(0, 300, 86_400 * RATE_HZ).astype(np.int32)
        path = root / f"{day.year}/XX/ONE/EHZ.D/XX.ONE..EHZ.D.{day.year}.{day.julday:03}"
        path.parent.mkdir(parents=True, exist_ok=True)
        obspy.Trace(samples, header | {"sampling_rate": RATE_HZ}).write(str(path), format="MSEED")


def rms_with_obspy(path):
    trace = obspy.read(str(path))[0].detrend("demean").filter("bandpass", freqmin=0.5, freqmax=5.5)
    return np.sqrt(np.mean(trace.data.reshape(-1, 600 * RATE_HZ) ** 2, axis=1))


def compare_rms(files):
    seconds, ([ours], _) = best_of(5, lambda: read_tremor(files, ReadOptions(), ImportReport()))
    peer, theirs = best_of(5, lambda: np.array(list(map(rms_with_obspy, files))))
    # ObsPy's filter starts again with each file.
    np.testing.assert_allclose(ours.values.reshape(theirs.shape)[:, 1:], theirs[:, 1:], rtol=1e-6)
    print_row("RMS of four days at 100 Hz", seconds, "3×", "ObsPy read and filter", peer)


def continuous(scratch, importing):
    root, events = scratch / "sds", catalogue(500)
    write_archive(root, obspy.UTCDateTime("2015-01-01"), days=4)
    events.to_csv(scratch / "cuts.csv", index=False)
    seconds, _ = importing(scratch / "cuts.csv", waveforms=root)
    get, times = Client(str(root)).get_waveforms, [obspy.UTCDateTime(t) for t in events.time]
    peer, _ = best_of(2, lambda: [get("XX", "ONE", "", "EHZ", t - 10, t + 60) for t in times])
    print_row("Cut 500 events from an SDS archive", seconds, "", "ObsPy's SDS client", peer)
    files = sorted(root.rglob("XX.*"))
    compare_rms(files)


def main(scratch):
    projects = (Project.open(scratch / f"project{number}") for number in itertools.count())

    def importing(path, repeats=3, **options):
        return best_of(repeats, lambda: next(projects).import_events(path, **options))

    catalogue(ROWS).to_csv(scratch / "large.csv", index=False)
    seconds, events = importing(scratch / "large.csv")
    print_row(f"Import {len(events):,} catalogue rows", seconds, "under 5 s")
    for name in ("csv", "xlsx"):
        seconds, _ = best_of(1, lambda name=name: events.export(scratch / f"out.{name}"))
        print_row(f"Export them as {name}", seconds, "")

    series = pd.DataFrame(random.lognormal(size=(262_944, 17)).round(3)).add_prefix("station")
    series.insert(0, "time", pd.date_range("2011", periods=len(series), freq="10min", tz="UTC"))
    series.to_csv(scratch / "series.csv", index=False)
    seconds, _ = best_of(2, lambda: read_series(scratch / "series.csv"))
    print_row("Read a table of 262,944 × 18 cells into times and numbers", seconds, "")

    continuous(scratch, importing)

    events = catalogue(FILES)
    write_waveforms(events, scratch / "waveforms")
    events.to_csv(scratch / "by id.csv", index=False)
    events.drop(columns="event_id").to_csv(scratch / "by time.csv", index=False)
    files = sorted((scratch / "waveforms").iterdir())
    rounds = {"peer": [], "by id": [], "by time": []}
    for _ in range(3):  # in turns, so that a busy machine slows each alike
        rounds["peer"].append(best_of(1, lambda: sum(len(obspy.read(str(f))) for f in files))[0])
        for way in ("by id", "by time"):
            seconds, dataset = importing(scratch / f"{way}.csv", 1, waveforms=scratch / "waveforms")
            assert len(dataset.stored.waveforms) == FILES
            rounds[way].append(seconds)
    peer = min(rounds.pop("peer"))
    for way, times in rounds.items():
        work = f"Import, check and store {FILES:,} waveform files, matched {way}"
        print_row(work, min(times), "2× or more", "`obspy.read` loop", peer)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
