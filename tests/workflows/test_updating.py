"""An update reads the remembered sources again, adds what is new, and guesses nothing."""

import os
import shutil
import time

import numpy as np
import obspy
import pandas as pd
import pytest
from playwright.sync_api import expect

from support.kinds import run
from support.small import feature_table
from tremorlens import Project
from tremorlens.workflows.core.access import Reach
from tremorlens.workflows.updating import rounds

TABLE = feature_table(90)


def write(path, content, age_s=600):
    path.parent.mkdir(exist_ok=True)
    path.write_text(content if isinstance(content, str) else content.to_csv(index=False))
    os.utime(path, (time.time() - age_s,) * 2)
    return path


def states(project):
    return [update.state for update in project.update()]


@pytest.fixture
def folder(tmp_path):
    return write(tmp_path / "daily" / "day-1.csv", TABLE[:60]).parent


@pytest.fixture
def project(tmp_path, folder):
    project = Project.open(tmp_path / "project")
    project.import_events(folder, features=True, name="site")
    return project


def test_a_new_file_is_added_once_and_an_undone_update_stays_undone(project, folder):
    events = project.events()
    assert states(project) == ["unchanged"]
    write(folder / "day-2.csv", TABLE[60:70].assign(label=""))
    [update] = project.update()
    assert (update.state, len(events)) == ("added", 70) and "10 new" in str(update)
    write(folder / "day-2.csv", TABLE[60:70].assign(label=""), age_s=300)  # only touched
    assert states(project) == ["unchanged"] and len(events.imports()) == 2
    write(folder / "day-3.csv", TABLE[70:80])
    project.update()
    events.undo_import()
    assert states(project) == ["unchanged"] and len(events) == 70


def test_a_half_written_file_waits_for_the_next_round(project, folder):
    text = TABLE[60:70].to_csv(index=False)
    write(folder / "day-2.csv", text[:-3], age_s=5)
    assert states(project) == ["waiting"] and len(project.events()) == 60
    write(folder / "day-2.csv", text, age_s=5)
    assert states(project) == ["added"]
    assert project.events().stored.features[-1, -1] == TABLE.d[69]


def test_a_question_waits_for_a_person_and_a_yes_is_not_repeated(project, folder):
    shifted = pd.to_datetime(TABLE.time[:60]) + pd.Timedelta(hours=4)
    write(folder / "day-1.csv", TABLE[:60].assign(time=shifted))
    assert states(project) == states(project) == ["question"]
    assert len(project.events().imports()) == 1


def test_an_old_copy_that_is_touched_takes_nothing_back(project, folder, tmp_path):
    newer = write(tmp_path / "newer.csv", TABLE[:60].assign(label=["LP", *TABLE.label[1:60]]))
    project.import_events(newer, features=True, name="site")
    write(folder / "day-1.csv", TABLE[:60], age_s=200)
    assert states(project) == ["unchanged", "unchanged"]
    assert project.events().outcomes().label[0] == "LP"
    newer.unlink()
    assert states(project) == ["unchanged", "skipped"]


def test_waveforms_that_come_later_are_attached(tmp_path):
    def record(row):
        samples = np.random.default_rng(row).normal(size=3000).astype(np.float32)
        header = {"station": "ONE", "channel": "EHZ", "sampling_rate": 50}
        trace = obspy.Trace(samples, header | {"starttime": obspy.UTCDateTime(TABLE.time[row])})
        trace.write(tmp_path / "waveforms" / f"e{row}.mseed")

    (tmp_path / "waveforms").mkdir()
    record(0)
    catalogue = write(tmp_path / "site.csv", TABLE.loc[:1, :"label"])
    project = Project.open(tmp_path / "project")
    events = project.import_events(catalogue, waveforms=tmp_path / "waveforms")
    record(50)  # of no event in the catalogue
    assert states(project) == ["unchanged"] and len(events.imports()) == 1
    record(1)
    assert states(project) == ["added"] and list(events.stored.problems) == ["", ""]


def test_a_series_grows_in_its_own_zone_and_new_time_is_unknown(tmp_path):
    times = pd.date_range("2020-01-01", periods=96, freq="h")
    table = pd.DataFrame({"time": times, "A": np.arange(1.0, 97)})
    labels = write(
        tmp_path / "labels.csv", "start,end,label\n2020-01-01 03:00,2020-01-01 05:00,P\n"
    )
    project = Project.open(tmp_path / "project")
    options = {"labels": labels, "timezone": "UTC-4", "unlisted": "background"}
    series = project.import_series(write(tmp_path / "rsam.csv", table[:48]), **options)
    write(tmp_path / "rsam.csv", table)
    assert states(project) == ["added"]
    assert series.values[:, 0].tolist() == table.A.tolist()
    assert str(series.times[0]).startswith("2020-01-01T04") and (series.labels()[48:] == -1).all()


def test_data_from_memory_are_not_remembered(tmp_path):
    project = Project.open(tmp_path)
    project.import_events(TABLE, features=True)
    assert project.update() == []


def test_a_forgotten_source_is_not_read_until_it_is_imported_again(project, folder):
    assert "not a remembered source" in run("update", project.path, "--forget", "nowhere").output
    assert "no longer reads" in run("update", project.path, "--forget", f"{folder}/").output
    write(folder / "day-2.csv", TABLE[60:70])
    shutil.rmtree(project.path / "cache", ignore_errors=True)
    assert project.update() == [] and len(project.events()) == 60
    project.import_events(folder, features=True, name="site")
    assert states(project) == ["unchanged"]


def test_a_browser_reads_only_what_it_may(project, folder, tmp_path):
    def for_a_browser(*allowed):
        return [u.state for u in rounds.Round(project, Reach(allowed)).run(project.datasets())]

    (folder / "day-2.csv").symlink_to(write(tmp_path / "private.csv", TABLE[60:70]))
    assert for_a_browser() == for_a_browser(folder) == ["skipped"]
    assert for_a_browser(tmp_path) == ["added"]


def test_the_page_updates_and_says_what_waits(page, serve, project, folder):
    page.goto(serve(project.path).url + "data")
    expect(page.locator("#page")).to_contain_text("--allow-path or --update-every")
    expect(page.locator("#update-start")).to_have_count(0)

    page.goto(serve(project.path, "--allow-path", folder).url + "data")
    write(folder / "day-2.csv", TABLE[60:70])
    page.click("#update-start")
    expect(page.locator(".source-table")).to_contain_text("10 new")
    write(folder / "day-3.csv", TABLE[70:].assign(time="03/04/2020 10:00"))
    page.click("#update-start")
    expect(page.locator(".notice-warning")).to_contain_text("waits for a person")
    page.get_by_role("link", name="Forget").click()
    page.get_by_role("button", name="Forget the source").click()
    expect(page.locator(".source-table")).to_have_count(0)
    assert project.update() == []


def test_a_server_updates_at_intervals(serve, project, folder):
    serve(project.path, "--update-every", "0.005")
    write(folder / "day-2.csv", TABLE[60:70])
    deadline = time.monotonic() + 120
    while len(project.events()) == 60 and time.monotonic() < deadline:
        time.sleep(0.2)
    assert len(project.events()) == 70
