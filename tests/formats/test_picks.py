"""Picks, stations and the archive, from their files to what the viewer is sent."""

import os
import shutil
from pathlib import Path

import numpy as np
import obspy
import pandas as pd
import pytest
from obspy import UTCDateTime
from obspy.core import event as quake
from obspy.geodetics import degrees2kilometers, locations2degrees

from support import real_data
from tremorlens.data.errors import InputError
from tremorlens.data.events.picks import picked_in_text, picks_in_seisbench
from tremorlens.data.events.sources import read_format
from tremorlens.data.options import ReadOptions
from tremorlens.data.report import ImportReport
from tremorlens.workflows import Project
from tremorlens.workflows.core.access import Reach
from tremorlens.workflows.events.seismograms import NOT_ALLOWED, NOT_THERE, seismograms_of
from tremorlens.workflows.events.uploads import pending_files

OBSPY = Path(obspy.__file__).parent / "io"
START = UTCDateTime(2009, 8, 24)
TIMES = [START + 600, START + 1200]
CHANNEL = "BW.RJOB..EHZ"
EPICENTRE = (47.6, 12.7)


def first_trace(events, row=0, added_s=0, folders=()):
    return seismograms_of(events, row, added_s, Reach(folders)).traces[0]


def located(number, time):
    stream = quake.WaveformStreamID(seed_string=CHANNEL)
    picks = [
        quake.Pick(
            time=time + delay, waveform_id=stream, phase_hint=phase, evaluation_status=status
        )
        for delay, phase, status in [
            (1, "P", None),
            (2 + number, "P", None),
            (5, "S", None),
            (6, "IAML", None),
            (4, "Sg", "rejected"),
        ]
    ]
    origin = quake.Origin(
        time=time + 0.3, latitude=EPICENTRE[0], longitude=EPICENTRE[1], depth=2500
    )
    origin.arrivals = [quake.Arrival(pick_id=picks[1].resource_id, phase="P", distance=0.1)]
    return quake.Event(picks=picks, origins=[origin], event_type="earthquake")


@pytest.fixture
def files(tmp_path):
    """Half an hour of one channel, a table of two events, their QuakeML and StationXML."""
    folder = tmp_path / "files"
    (folder / "archive").mkdir(parents=True)
    samples = np.random.default_rng(0).integers(-500, 500, 36_000, dtype=np.int32)
    trace = obspy.Trace(samples, {"starttime": START, "sampling_rate": 20})
    trace.id = CHANNEL
    trace.write(folder / "archive" / "all.mseed", format="MSEED")
    table = {"event_id": ["a", "b"], "time": list(map(str, TIMES)), "label": ["VT", "LP"]}
    pd.DataFrame(table).to_csv(folder / "table.csv", index=False)
    catalog = quake.Catalog([located(number, time) for number, time in enumerate(TIMES)])
    catalog.write(folder / "picks.xml", format="QUAKEML")
    obspy.read_inventory().write(folder / "stations.xml", format="STATIONXML")
    return folder


def imported(files, *catalogs, **options):
    project = Project.open(files.parent / "project")
    return project.import_events(*catalogs, waveforms=files / "archive", **options)


def check_whole(events):
    assert events.outcomes().label.tolist() == ["VT", "LP"]
    trace, inventory = first_trace(events, 1), obspy.read_inventory()
    assert trace.picks == [("P", 3), ("S", 5)]
    sensitivity = inventory.get_response(CHANNEL, TIMES[1]).instrument_sensitivity.value
    assert (trace.unit, trace.gain) == ("µm/s", pytest.approx(1e6 / sensitivity))
    place = inventory.get_coordinates(CHANNEL, TIMES[1])
    degrees = locations2degrees(*EPICENTRE, place["latitude"], place["longitude"])
    assert trace.distance_km == pytest.approx(degrees2kilometers(degrees), rel=1e-4)
    assert events.stored.origins["depth"].tolist() == [2.5, 2.5]


def test_picks_and_stations_come_as_options(files):
    check_whole(
        imported(
            files, files / "table.csv", picks=files / "picks.xml", stations=files / "stations.xml"
        )
    )


def test_quakeml_beside_a_table_of_the_same_events_brings_only_its_picks(files):
    check_whole(imported(files, files / "table.csv", files / "picks.xml", files / "stations.xml"))


def test_an_upload_is_sorted_into_catalogue_picks_and_stations(files):
    project = Project.open(files.parent / "project")
    uploaded = [path for path in files.rglob("*") if path.is_file()]
    with pending_files(project, uploaded, None, ReadOptions()) as pending:
        pending.run()
    check_whole(project.events())


def test_they_attach_later_outlast_a_newer_copy_and_are_undone_with_their_import(files):
    project = Project.open(files.parent / "project")
    events = imported(files, files / "table.csv")
    assert first_trace(events).picks == [] and first_trace(events).unit == "counts"
    project.import_events(picks=files / "picks.xml", stations=files / "stations.xml")
    check_whole(project.events())
    table = pd.read_csv(files / "table.csv")
    table.loc[0, "time"] = str(TIMES[0] + 1)
    table.to_csv(files / "table.csv", index=False)
    assert first_trace(imported(files, files / "table.csv")).picks == [("P", 1), ("S", 4)]
    project.events().undo_import()
    project.events().undo_import()
    assert first_trace(project.events()).picks == []


@pytest.mark.parametrize("attached_later", [False, True])
def test_an_update_reads_the_files_of_picks_and_stations_again(files, attached_later):
    project = Project.open(files.parent / "project")
    places = {name: files / f"{name}.xml" for name in ("picks", "stations")}
    whole = {path: path.read_bytes() for path in places.values()}
    quake.Catalog([located(0, TIMES[0])]).write(places["picks"], format="QUAKEML")
    obspy.read_inventory().select(station="FUR").write(places["stations"], format="STATIONXML")
    imported(files, files / "table.csv", **({} if attached_later else places))
    if attached_later:
        project.import_events(**places)
    for path, content in whole.items():
        path.write_bytes(content)
        os.utime(path, (0, 0))
        assert project.update()[-1].message == "New picks or stations."
    check_whole(project.events())
    assert {update.state for update in project.update()} == {"unchanged"}


def test_a_quakeml_catalogue_has_its_own_picks_and_distances(files):
    trace = first_trace(imported(files, files / "picks.xml"))
    assert trace.picks == [("P", pytest.approx(1.7)), ("S", pytest.approx(4.7))]
    assert trace.distance_km == pytest.approx(11.12, abs=0.01)


def test_quakeml_of_other_events_is_still_part_of_the_catalogue(files):
    quake.Catalog([located(0, START + 900)]).write(files / "more.xml", format="QUAKEML")
    assert len(imported(files, files / "table.csv", files / "more.xml")) == 3
    with pytest.raises(InputError, match="No event in the files of picks"):
        imported(files, files / "table.csv", picks=files / "more.xml", name="other")
    with pytest.raises(InputError, match="is not StationXML"):
        imported(files, files / "table.csv", stations=files / "more.xml", name="other")


def test_more_time_is_read_only_where_a_browser_may_read(files):
    events = imported(files, files / "table.csv")
    stored = first_trace(events).record
    assert stored.span_s == (-10, 60)
    refused = seismograms_of(events, 0, 30, Reach([files.parent / "project"]))
    assert refused.traces[0].record.span_s == (-10, 60) and refused.remark == NOT_ALLOWED
    longer = first_trace(events, added_s=30, folders=[files]).record
    assert longer.span_s == (-40, 90)
    np.testing.assert_array_equal(longer.samples[600:-600], stored.samples)
    assert first_trace(events, added_s=1e9, folders=[files]).record.span_s == (-310, 360)

    file, outside = files / "archive" / "all.mseed", files.parent / "outside.mseed"
    shutil.move(file, outside)
    assert seismograms_of(events, 0, 30, Reach([files])).remark == NOT_THERE
    file.symlink_to(outside)
    assert seismograms_of(events, 0, 30, Reach([files])).remark == NOT_ALLOWED


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    ("format", "name"),
    [
        ("nordic", "01-0411-15L.S201309"),
        ("nordic", "03-0345-23L.S202101"),
        ("nordic", "sfile_over_day"),
        ("nordic", "sfile_long_phase"),
        ("nordic", "sfile_high_precision_picks"),
        ("seiscomp", "westaus_events.xml"),
    ],
)
def test_picks_are_those_that_obspy_reads(format, name):
    path = OBSPY / format / "tests" / "data" / name
    catalogue = read_format(format, [path], ImportReport())[0]
    found = picked_in_text(format, catalogue.facts["text"][0], int(catalogue.times[0].astype(int)))
    expected = {
        (pick.waveform_id.station_code, pick.phase_hint, round(pick.time.timestamp, 3))
        for pick in obspy.read_events(path)[0].picks
        if pick.phase_hint[:1] in "PSps"
    }
    assert expected
    assert {(p.station, p.phase, round(p.time_ns / 1e9, 3)) for p in found.picks} == expected


def test_seisbench_picks_count_samples_from_the_start_of_their_trace(tmp_path):
    import h5py

    row = {
        "trace_name": "one",
        "source_id": "a",
        "source_origin_time": "2020-01-01T00:00:10Z",
        "source_type": "VT",
        "trace_start_time": "2020-01-01T00:00:00Z",
        "trace_p_arrival_sample": 600.0,
        "trace_S_arrival_sample": 725,
        "trace_Pn_arrival_sample": np.nan,
        "station_network_code": "XX",
        "station_code": "ONE",
        "station_latitude_deg": 1,
        "station_longitude_deg": 0,
        "source_latitude_deg": 0,
        "source_longitude_deg": 0,
    }
    pd.DataFrame([row]).to_csv(tmp_path / "metadata.csv", index=False)
    with h5py.File(tmp_path / "waveforms.hdf5", "w") as file:
        file["data/one"] = np.random.default_rng(0).normal(size=(3, 2000))
        file["data_format/sampling_rate"], file["data_format/component_order"] = 50, "ZNE"
    trace = first_trace(Project.open(tmp_path / "project").import_events(tmp_path / "metadata.csv"))
    assert trace.picks == [("P", 2), ("S", 4.5)]
    assert trace.distance_km == pytest.approx(111.2, abs=0.1)
    assert list(picks_in_seisbench({"trace_p_arrival_sample": "5"}, {}, 0)) == []


def test_bakers_quakeml_gives_its_picks_to_the_table(tmp_path):
    baker, network = real_data("events/baker"), real_data("formats/baker_network")
    events = Project.open(tmp_path).import_events(
        baker / "catalog.csv",
        network / "quakeml.zip",
        waveforms=baker / "waveforms",
        stations=network,
    )
    assert events.outcomes().label.tolist() == pd.read_csv(baker / "catalog.csv").label.tolist()
    traces = [t for row in range(445) for t in seismograms_of(events, row, 0, Reach()).traces]
    inside = [t.record.span_s[0] < t.picks[0][1] < t.record.span_s[1] for t in traces if t.picks]
    assert len(inside) > len(traces) / 2 and np.mean(inside) > 0.95
