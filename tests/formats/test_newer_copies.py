"""The source moves on: revised ids and times, deleted events, and copies that raise a question."""

import numpy as np
import pandas as pd
import pytest

from support import real_data
from support.files import START, catalogue, refusal, s_file, write
from support.small import feature_table, small_events
from tremorlens import Project
from tremorlens.data.options import ReadOptions
from tremorlens.workflows.events.blind_sample import draw_sample, sample_order
from tremorlens.workflows.events.lists import Query, listed
from tremorlens.workflows.events.quality import errors_found
from tremorlens.workflows.events.uploads import pending_files

EVENTS = [(f"e{n}", 1000 * n + 7 * n * n, "VT" if n % 3 else "LP") for n in range(40)]


def labels_of(events):
    return events.outcomes().set_index("event_id").label.to_dict()


def deleted(events):
    return events.stored.ids[events.stored.removed].tolist()


def without_ids(path, events, shift_s=0):
    rows = [f"{(START + at + shift_s).isoformat()},{label}\n" for _, at, label in events]
    return write(path, "time,label\n" + "".join(rows))


@pytest.fixture
def add(project, tmp_path):
    def add(*events, **options):
        return project.import_events(catalogue(tmp_path / "c.csv", *events), name="c", **options)

    return add


def test_an_s_file_whose_id_was_revised_keeps_its_decision(project, tmp_path):
    texts = [s_file("12.0", "vt", f"{n}.mseed", minute=n) for n in range(3)]
    events = project.import_events(write(tmp_path / "before.out", "".join(texts)))
    events.decide("20200301100000", "lp", "first")
    texts[0] = s_file("10.4", "vt", "0.mseed").replace("ID:20200301100000", "ID:20200301100010")
    for files in (texts, texts[:1]):  # the whole catalogue, and that event alone
        project.import_events(write(tmp_path / "after.out", "".join(files)))
        assert (len(events), labels_of(events)["20200301100010"]) == (3, "lp")
        assert "matched, 1 changed, 0 removed" in str(events.report)
        assert "20200301100000 is now 20200301100010" in str(events.report)
        events.undo_import()


def test_decisions_opinions_and_samples_follow_a_revised_id_and_its_undoing(tmp_path):
    table = feature_table()
    events = small_events(tmp_path, table)
    draw_sample(events, events.ranking.current("learning", 0.5))
    order = sample_order(events).tolist()
    events.decide("e0", "LP", "first")
    events.import_opinions(write(tmp_path / "votes.csv", "event_id,one\ne1,VT\n"))
    events.save_version("before")
    events = small_events(tmp_path, table.replace({"e0": "x0", "e1": "x1", "e2": "x2"}))
    assert (len(events), labels_of(events)["x0"], list(events.votes())) == (60, "LP", [1])
    assert sample_order(events).tolist() == order and 2 in order
    events.decide("x2", "VT", "first")
    events.decide("e1", "tremor", "first")  # from a page that was open before the import
    assert labels_of(events)["x1"] == "tremor"
    events.undo_import()
    for seen in (events, Project.open(events.root).events()):
        assert [labels_of(seen)[name] for name in ("e0", "e1", "e2")] == ["LP", "tremor", "VT"]
    assert labels_of(events.at("before"))["e2"] == "tremor"


def test_a_decision_finds_its_event_under_a_revised_id_after_every_import_is_undone(add):
    revised = [EVENTS[0], ("x1", *EVENTS[1][1:]), *EVENTS[2:5]]
    add(*EVENTS[:5]).decide("e1", "ice", "first")
    events = add(*revised)
    events.undo_import()
    events.undo_import()
    assert labels_of(add(*revised))["x1"] == "ice"


def test_an_id_that_passes_to_another_event_takes_no_decision_along(add):
    add(*EVENTS[:5]).decide("e1", "ice", "first")
    revised = [EVENTS[0], ("x1", *EVENTS[1][1:]), *EVENTS[2:5]]
    add(*revised)
    events = add(*revised, ("e1", 90_000, "VT"))
    assert (labels_of(events)["x1"], labels_of(events)["e1"]) == ("ice", "VT")
    events.decide("e1", "LP", "first")
    events.undo_import()
    assert labels_of(events)["x1"] == "ice"
    events.undo_import()
    assert labels_of(events)["e1"] == "ice"


def test_ids_that_are_made_from_times_follow_a_revised_time(project, tmp_path):
    events = project.import_events(without_ids(tmp_path / "c.csv", EVENTS))
    events.decide(events.stored.ids[0], "ice", "first")
    project.import_events(without_ids(tmp_path / "c.csv", [("", -1.6, "LP"), *EVENTS[1:]]))
    assert (len(events), labels_of(events)["20200301T095958.400"]) == (40, "ice")


def test_an_event_between_two_missing_ones_is_not_taken_for_either(add):
    add(*EVENTS, ("a", 5500, "VT"), ("b", 5506, "VT"))
    events = add(*EVENTS, ("c", 5503, "VT"))
    assert deleted(events) == ["a", "b"] and len(events) == 41


def test_a_deleted_event_is_shown_and_leaves_the_queue_the_counts_and_the_export(tmp_path):
    table = feature_table()
    events = small_events(tmp_path, table)
    events.decide("e3", "LP", "first")
    events.import_opinions(write(tmp_path / "votes.csv", "event_id,one\ne4,VT\n"))
    events = small_events(tmp_path, table.drop([3, 4]))
    assert not events.disputes().unsettled.any()
    ranked = events.ranking.current("learning", 0.5)
    assert "deleted 2 events: e3, e4" in str(events.report)
    assert listed(events, ranked, Query("deleted")).tolist() == [3, 4]
    for name in ("queue", "unlabelled", "changed", "decided", "second", "settle", "all"):
        assert not {3, 4} & set(listed(events, ranked, Query(name)).tolist()), name
    assert len(events) == len(events.outcomes()) == 58 and errors_found(ranked.state)[-1] == 0
    assert events.counts().iloc[:, 1:].to_numpy().sum() == 58
    for name in ("out.csv", "out.xml"):
        events.export(tmp_path / name)
        assert len(Project.open(tmp_path / f"{name}-p").import_events(tmp_path / name)) == 58
    events = small_events(tmp_path, table)
    assert (deleted(events), labels_of(events)["e3"]) == ([], "LP")


def test_a_part_of_the_catalogue_deletes_nothing(add):
    events = add(*EVENTS)
    parts = {
        "new days": [("new", 900_000, "VT")],
        "the last days": EVENTS[30:],
        "one class": [event for event in EVENTS if event[2] == "VT"],
        "a selection": EVENTS[::2],
    }
    for name, part in parts.items():
        assert deleted(add(*part)) == [], name
    assert len(events) == 41


def test_a_missing_month_or_an_unreadable_row_deletes_nothing(project, add, tmp_path):
    days = [(f"e{n}", 30_000 * n + n * n, "VT") for n in range(100)]
    add(*days)
    assert deleted(add(*days[:40], *days[52:])) == []
    text = catalogue(tmp_path / "c.csv", *days).read_text().replace(str(START + 30_001), "noon")
    assert deleted(project.import_events(write(tmp_path / "c.csv", text))) == []


def test_an_export_of_the_changes_only_deletes_nothing(project, add, tmp_path):
    events = add(*EVENTS[:5])
    events.decide_group(["e0", "e1", "e3", "e4"], "ice", "first")
    events.export(tmp_path / "changes.csv", changed_only=True)
    for _ in range(2):
        project.import_events(tmp_path / "changes.csv", name="c")
        assert len(events) == 5 and events.outcomes().adopted.sum() == 4


def test_the_report_tells_adopted_corrections_from_conflicts(add):
    events = add(*EVENTS[:6])
    events.decide_group(["e1", "e2"], "LP", "first")
    events.decide("e4", "VT", "first")
    add(*[(name, at, "LP") for name, at, _ in EVENTS[:6]])
    report = str(events.report)
    assert "adopted 2 corrections" in report and "1 conflict," in report
    assert "1 label that nobody has reviewed: e5" in report


def test_the_observatory_adopts_three_corrections_of_real_s_files(project, tmp_path):
    events = project.import_events(real_data("formats/nordic"), name="real")
    chosen = events.outcomes().query("label != ''").event_id[:3].tolist()
    count = len(events)
    events.decide_group(chosen, "ice", "first")
    events.export(tmp_path / "REA", format="nordic")
    project.import_events(tmp_path / "REA")
    assert "adopted 3 corrections" in str(events.report) and "no conflict" in str(events.report)
    assert (len(events), errors_found(events.state())[-1]) == (count, 3)
    assert events.outcomes().adopted.sum() == 3 and not events.disputes().unsettled.any()


def test_the_preview_counts_and_changes_nothing(project, add, tmp_path):
    events = add(*EVENTS[:10])
    newer = [*EVENTS[:4], ("e5", EVENTS[5][1], "ice"), *EVENTS[6:12]]
    path = catalogue(tmp_path / "c.csv", *newer)
    with pending_files(project, [path], None, ReadOptions()) as pending:
        assert pending.preview.sentences() == [
            "The files go to the data set “c”.",
            "Events: 2 new, 9 matched, 1 changed, 1 removed.",
        ]
    assert len(events.imports()) == len(list(project.path.glob("datasets/*"))) == 1


@pytest.mark.parametrize(
    ("shift_s", "question"), [(0, "under other ids"), (-8 * 3600, "8 h earlier")]
)
def test_it_asks_before_doubling_events(project, add, tmp_path, shift_s, question):
    events = add(*EVENTS)
    events.decide("e0", "ice", "first")
    path = without_ids(tmp_path / "newer.csv", EVENTS, shift_s)
    asked = refusal(lambda: project.import_events(path, name="c"))
    assert question in asked and "merge=" in asked and len(events.imports()) == 1
    project.import_events(path, name="c", merge=True)
    assert (len(events), events.outcomes().label[0]) == (40, "ice")


def test_it_asks_about_the_zone_where_the_ids_are_the_same(add):
    events = add(*EVENTS)
    later = [(name, at + 19_800, label) for name, at, label in EVENTS]
    assert "5.5 h later" in refusal(lambda: add(*later))
    add(*later, merge=True)
    assert len(events) == 40 and events.stored.times[0] == np.datetime64("2020-03-01T15:30")


@pytest.mark.parametrize(
    ("change", "sign"),
    [
        ({"time": lambda t: pd.to_datetime(t.time) - pd.Timedelta("9999min")}, "in its period"),
        ({"label": ["quake", "blast"] * 20}, "classes are others"),
        ({"latitude": 46.2}, "another region"),
        ({"station": "SEP"}, "stations are others"),
    ],
)
def test_it_asks_before_mixing_catalogues_but_not_for_new_days(project, tmp_path, change, sign):
    def add(table, **options):
        table.to_csv(tmp_path / "c.csv", index=False)
        return project.import_events(tmp_path / "c.csv", name="c", **options)

    table = feature_table(90).assign(latitude=48.8, longitude=-121.8, station="MBW")
    add(table[:40])
    add(table[40:50])
    other = table[50:].assign(**change)
    assert sign in refusal(lambda: add(other))
    assert len(add(other, merge=True)) == 90


def test_the_next_event_of_a_swarm_is_a_new_event(add):
    add(*EVENTS)
    events = add(("next", EVENTS[-1][1] + 3, "VT"))
    assert len(events) == 41 and not events.report.renamed


@pytest.mark.parametrize("format", ["csv", "xlsx", "quakeml", "seiscomp", "swarm"])
def test_no_format_brings_a_deleted_event_back(add, tmp_path, format):
    suffix = {"xlsx": ".xlsx", "quakeml": ".xml", "seiscomp": ".xml"}.get(format, ".csv")
    add(*EVENTS[:12]).export(tmp_path / f"first{suffix}", format)
    add(*EVENTS[:6], *EVENTS[7:14]).export(tmp_path / f"whole{suffix}", format)
    later = Project.open(tmp_path / "later").import_events(
        catalogue(tmp_path / "source.csv", *EVENTS[4:6], *EVENTS[7:14])
    )
    later.export(tmp_path / f"later{suffix}", format)
    project = Project.open(tmp_path / "other")
    for name in ("first", "later"):
        events = project.import_events(tmp_path / f"{name}{suffix}", name="all")
    assert events.stored.removed.tolist() == [n == 6 for n in range(14)]
    events.export(tmp_path / f"out{suffix}", format)
    for name in ("whole", "out"):
        again = Project.open(tmp_path / name).import_events(tmp_path / f"{name}{suffix}")
        assert sorted(again.stored.times) == list(np.delete(events.stored.times, 6))
