"""How results are named, kept, bounded and computed in jobs."""

import os
import pickle
import time
from functools import partial

import numpy as np
import pytest

from support.endless import long_import
from support.small import feature_table, small_events
from tremorlens.data.store.accounts import Account
from tremorlens.workflows import InputError, Project
from tremorlens.workflows.core import cache, jobs, memory
from tremorlens.workflows.core.access import browser_id, signed_in
from tremorlens.workflows.core.cache import Entry, NotReady, Task, without_waiting
from tremorlens.workflows.core.keys import digest
from tremorlens.workflows.core.results import result

computed = []


@result(labels=lambda events, _: events.state().current, slow=True)
def label_of(events, row):
    computed.append(row)
    return int(events.state().current[row])


@result()
def megabyte(events, number):
    computed.append(number)
    return np.full(125_000, float(number))


@pytest.fixture
def events(tmp_path):
    computed.clear()
    return small_events(tmp_path)


def test_keys_hold_all_of_an_array_and_refuse_what_they_cannot_see_into():
    changed = np.zeros(5000)
    changed[2500] = 1
    assert digest([np.zeros(5000)]) == digest([np.zeros(5000)]) != digest([changed])
    with pytest.raises(TypeError):
        digest(object())


def test_results_are_never_gathered_for_a_mixture_of_labels(events):
    both = [(events, 0), (events, 1)]
    assert label_of(events, 0) == 0
    events.decide("e0", "tremor", "ana")
    with pytest.raises(NotReady) as missing, without_waiting():
        label_of.gather(both, allow_stale=True)
    assert len(missing.value.task.entries) == 2
    assert label_of.gather(both, allow_stale=True).values == [2, 1]

    events.decide("e1", "VT", "ana")
    kept = label_of.gather(both, allow_stale=True)
    assert (kept.values, kept.stale) == ([2, 1], True)
    assert label_of(events, 1) == 0
    assert label_of.gather(both, allow_stale=True).values == [2, 1]
    events.undo("ana")
    with without_waiting():
        assert not label_of.gather(both).stale


def test_a_result_is_not_kept_if_the_labels_changed_under_it(events):
    @result(labels=lambda events: events.state().current)
    def interrupted(events):
        events.decide("e0", "LP", "ana")
        return int(events.state().current[0])

    assert interrupted(events) == 1
    events.undo("ana")
    assert not interrupted.entry(events).is_kept()


def test_results_outlive_later_imports_and_jobs_open_the_import_that_was_asked(events, tmp_path):
    megabyte(events, 1)
    sent = pickle.dumps(events)
    grown = small_events(tmp_path, feature_table(70))
    assert (len(grown), len(grown.as_of(1)), len(pickle.loads(sent))) == (70, 60, 60)
    assert not megabyte.entry(grown, 1).is_kept()
    assert megabyte.entry(grown.as_of(1), 1).is_kept()
    grown.undo_import()
    assert megabyte.entry(grown, 1).is_kept()
    megabyte.entry(grown, 1).delete()
    assert not megabyte.entry(grown, 1).is_kept()


def test_the_disk_holds_the_results_used_last_whatever_their_import(events, tmp_path, monkeypatch):
    monkeypatch.setenv(cache.LIMIT_VARIABLE, "0.0045")
    monkeypatch.setattr(cache, "IN_USE_S", 0)
    for number in range(4):
        megabyte(events, number)
        os.utime(megabyte.entry(events, number).path, (number, number))
    grown = small_events(tmp_path, feature_table(70))
    megabyte(grown.as_of(1), 0)
    for number in range(3):
        megabyte(grown, number)
    assert sum(f.stat().st_size for f in events.root.glob("cache/**/*.npy")) < 4.5e6
    assert [n for n in range(4) if megabyte.entry(grown.as_of(1), n).is_kept()] == [0]
    assert all(megabyte.entry(grown, number).path.exists() for number in range(3))


def test_memory_is_bounded_by_size_across_data_sets(events, tmp_path, monkeypatch):
    monkeypatch.setattr(memory, "MOST_BYTES", 3.5e6)
    monkeypatch.setattr(memory, "IN_USE_S", 0)
    other = small_events(tmp_path, name="other")
    places = [Entry(d.cache, f"r{n}", on_disk=False) for d in (events, other) for n in range(3)]
    for place in places:
        place.write({"nested": [np.ones(125_000)]})
    assert [place.is_kept() for place in places] == [False] * 3 + [True] * 3


@pytest.fixture
def server(events, monkeypatch, start_method):
    monkeypatch.setattr(jobs, "MOST_AT_ONCE", 2)
    running = jobs.Jobs(Project.open(events.root))
    yield running
    running.stop_all()
    browser_id.set("")


def endless(events, name, lasting=False):
    return Task("endless", [Entry(events.cache, name)], partial(time.sleep, 600), lasting)


def until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def test_fifteen_settings_leave_only_the_work_that_is_wanted(events, server, monkeypatch):
    grid = server.compute(endless(events, "grid", lasting=True))
    action = server.start(long_import, None, {})
    tried = [server.compute(endless(events, f"setting-{number}")) for number in range(15)]
    assert sum(job.has_begun and job.state == "running" for job in tried) <= 2
    # On a slow machine it is given up as it starts, and its process is gone at once.
    until(lambda: tried[0].worker.process or tried[0].state == "cancelled")
    monkeypatch.setattr(jobs, "SHORTEST_SILENCE_S", 3)
    until(lambda: tried[-1].status() and server.running() == [grid, action, tried[-1]])
    until(lambda: tried[-1].status() and tried[-1].has_begun)
    until(lambda: server.running() == [grid, action])
    until(lambda: not any(job.worker.process for job in tried))
    assert server.compute(endless(events, "setting-0")).state == "running"


def test_only_its_owner_lets_a_long_job_go(events, server, monkeypatch):
    monkeypatch.setattr(jobs, "SHORTEST_SILENCE_S", 0.1)
    browser_id.set("first")
    grid = server.compute(endless(events, "grid", lasting=True))
    browser_id.set("second")
    assert server.compute(endless(events, "grid", lasting=True)) is grid
    server.leave(grid.id)
    server.forget(grid.id)
    guest = signed_in.set(Account("guest", True, "", None))
    with pytest.raises(InputError, match="read-only"):
        server.cancel(grid.id)
    signed_in.reset(guest)
    assert grid.lasting and server.running() == [grid]
    browser_id.set("first")
    server.leave(grid.id)
    until(lambda: not server.running())
