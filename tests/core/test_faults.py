"""Each fault gives a clear message or heals, and loses no acknowledged decision."""

import os
import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from support.small import small_events
from tremorlens.analysis.signals import Spectrogram
from tremorlens.data.store import database as store
from tremorlens.workflows import Project, StoreError
from tremorlens.workflows.core.cache import Cache, Entry
from tremorlens.workflows.core.jobs import Jobs

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX limits and users")

OPEN = """
import os, resource, signal, sys
from tremorlens.workflows import Project, StoreError
events = Project.open(sys.argv[1]).events()
events.queue(1), events.outcomes()
Project.open(events.root).import_events(sys.argv[2], features=True)
events = Project.open(sys.argv[1]).events()
"""


@pytest.fixture
def events(tmp_path):
    events = small_events(tmp_path)
    events.decide("e0", "LP", "first")
    return events


def run(events, script):
    arguments = [events.root, events.root.parent / "table.csv"]
    command = [sys.executable, "-c", OPEN + script, *arguments]
    return subprocess.run(
        command, check=True, stdout=subprocess.PIPE, text=True
    ).stdout.splitlines()


@posix_only
def test_a_full_disk(events):
    lines = run(
        events,
        """
signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))
for attempt in (
    lambda: events.decide("e1", "VT", "first"),
    lambda: Project.open(events.root).import_events(sys.argv[2], features=True, name="other"),
):
    try:
        attempt()
    except StoreError as error:
        print(error)
print(len(events.queue()))
""",
    )
    assert "disk" in lines[0] and "othing was changed" in lines[1] and lines[2] == "59"
    project = Project.open(events.root)
    assert [d.event_id for d in project.events().decisions()] == ["e0"]
    assert len(list(events.root.glob("datasets/*"))) == len(project.events().imports()) == 2


@posix_only
def test_a_read_only_folder_can_be_read_and_refuses_changes(events):
    for folder in list(events.root.parents)[:4]:
        if folder.stat().st_uid == os.getuid():
            folder.chmod(folder.stat().st_mode | 0o011)
    lines = run(
        events,
        """
os.system(f"chmod -R a-w '{sys.argv[1]}'")
if os.geteuid() == 0:  # root ignores permissions
    os.seteuid(65534)
try:
    events.decide("e1", "VT", "first")
except StoreError as error:
    print(error)
print(len(events.queue()))
""",
    )
    subprocess.run(["chmod", "-R", "u+w", events.root], check=True)
    assert "read-only" in lines[0] and lines[1] == "59"


def test_a_locked_database_says_so_and_works_again(events, monkeypatch):
    monkeypatch.setattr(store, "LOCK_WAIT_S", 0.05)
    with closing(sqlite3.connect(events.store.path)) as other:
        other.execute("BEGIN EXCLUSIVE")
        with pytest.raises(StoreError, match="another program"):
            events.decide("e1", "VT", "first")
    events.decide("e1", "VT", "first")
    assert len(events.decisions()) == 2


@pytest.mark.parametrize("damage", [lambda b: b[: len(b) // 2], lambda b: b[:-9] + b"\xff" * 9])
def test_a_damaged_cache_heals(events, damage):
    expected = events.queue()
    for path in events.root.glob("cache/**/*.npy"):
        path.write_bytes(damage(path.read_bytes()))
    pd.testing.assert_frame_equal(Project.open(events.root).events().queue(), expected)


def test_results_come_back_from_disk_as_they_went_in(tmp_path):
    picture = Spectrogram(np.arange(3.0), np.empty(0), np.eye(2, dtype=np.uint8).T)
    frame = pd.DataFrame({"name": ["a", "NA"], "at": pd.to_datetime(["2020", "2021"]), 1: [0.5, 2]})
    Entry(Cache(tmp_path), "step").write({("a", 1): [picture, frame, np.float32(2), None]})
    [loaded, table, number, nothing] = Entry(Cache(tmp_path), "step").read()["a", 1]
    assert repr(loaded) == repr(replace(picture)) and (number, nothing) == (2, None)
    pd.testing.assert_frame_equal(table, frame)


def test_a_killed_job_says_so_and_can_be_run_again(events, start_method):
    def ended(job):
        deadline = time.monotonic() + 120
        while job.state == "running" and time.monotonic() < deadline:
            time.sleep(0.02)
        return job.state

    jobs = Jobs(Project.open(events.root))
    job = jobs.start(type(events).prepare, events, {})
    while not job.worker.process:
        time.sleep(0.001)
    job.worker.process.kill()
    assert ended(job) == "failed" and "stopped" in job.message
    jobs.forget(job.id)
    assert ended(jobs.start(type(events).prepare, events, {})) == "done"
    assert list(events.root.glob("cache/*/fit-*/any"))


def test_jobs_still_run_once_the_temporary_folder_is_cleared(events):
    script = """
import shutil, sys, tempfile
from tremorlens.workflows import Project
from tremorlens.workflows.core.jobs import Jobs
events = Project.open(sys.argv[1]).events()
for count in (1, 2):
    job = Jobs(Project.open(events.root)).start(type(events).queue, events, {"count": count})
    print(job.wait())
    shutil.rmtree(tempfile.gettempdir(), ignore_errors=True)
"""
    with tempfile.TemporaryDirectory() as cleared:
        command, environment = [sys.executable, "-c", script, events.root], {"TMPDIR": cleared}
        ended = subprocess.run(command, env=os.environ | environment, capture_output=True)
    assert ended.stdout.split() == [b"done", b"done"], ended.stderr
