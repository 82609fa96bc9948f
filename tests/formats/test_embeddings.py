"""Embeddings or features beside the waveforms, whichever arrives first."""

import os
import pickle

import numpy as np
import pandas as pd
import pytest

from support.files import refusal
from support.kinds import import_kind, largest_array, run, truncate, write_sources
from support.small import feature_table
from support.uploads import uploaded
from tremorlens import Project
from tremorlens.workflows.import_request import import_upload

TABLE = feature_table(12)
NAMES = list("abcd")
VALUES = TABLE[NAMES].to_numpy(np.float32)
ALONE = TABLE[["event_id", *NAMES]]


@pytest.fixture
def folder(tmp_path):
    write_sources(tmp_path / "in")
    TABLE.to_csv(tmp_path / "in" / "whole.csv", index=False)
    ALONE[::-1].to_csv(tmp_path / "in" / "embeddings.csv", sep=";", decimal=",")
    np.save(tmp_path / "in" / "array.npy", VALUES)
    return tmp_path / "in"


@pytest.fixture
def project(tmp_path):
    return Project.open(tmp_path / "project")


def assert_has_both(events, values=VALUES):
    stored = Project.open(events.root).events().stored
    assert stored.evidence == ["waveforms"] and stored.features is None
    assert len(stored.waveforms.event) == len(values) and not stored.problems.any()
    assert not stored.numeric_columns() and not stored.removed.any()
    np.testing.assert_array_equal(stored.embeddings, values)


@pytest.mark.parametrize(
    "imports",
    [
        ["whole.csv --features --waveforms waves"],
        ["events.csv --waveforms waves --embeddings embeddings.csv"],
        ["events.csv --waveforms waves", "--embeddings array.npy"],
        ["events.csv --waveforms waves", "embeddings.csv --features"],
        ["events.csv --waveforms waves", "whole.csv --features"],
        ["events.csv --embeddings whole.csv", "--waveforms waves"],
        ["whole.csv --features", "--waveforms waves"],
        ["whole.csv --features", "whole.csv --waveforms waves"],
    ],
    ids=" then ".join,
)
def test_every_order_of_arrival_gives_the_same_data_set(project, folder, imports, monkeypatch):
    monkeypatch.chdir(folder)
    for words in imports:
        done = run("import", "events", project.path, *words.split(), "--name", "site")
        assert done.exit_code == 0, done.output
    assert_has_both(project.events())
    assert project.events().stored.labels.tolist() == TABLE.label.tolist()
    assert {update.state for update in project.update()} == {"unchanged"}


def test_waveforms_that_follow_features_are_ranked_and_can_be_undone(project, folder):
    events = project.import_events(folder / "whole.csv", features=True)
    by_features = events.queue()
    (folder / "waves" / "e11.mseed").unlink()
    project.import_events(waveforms=folder / "waves")
    assert len(events.queue()) == 11 and events.stored.problems[11] == "No waveform was found"
    events.undo_import()
    assert events.stored.embeddings is None
    pd.testing.assert_frame_equal(events.queue(), by_features)


def test_later_ones_add_change_or_replace_and_each_is_undone(project, folder):
    events = import_kind(project, "events", folder)
    project.import_events(embeddings=ALONE[:8])
    events.save_version("first")
    later = ALONE[6:].assign(a=[9, *ALONE.a[7:]])[["event_id", *"dcba"]]
    counts = project.dry_run.import_events(embeddings=later).counts["Embeddings"]
    assert str(counts) == "4 new, 2 matched, 1 changed, 0 removed"
    project.import_events(embeddings=later)
    expected = VALUES.copy()
    expected[6, 0] = 9
    assert_has_both(events, expected)
    assert len(events.stored.segments[-1].array("embeddings")) == 5
    project.import_events(embeddings=np.ones((12, 2)))
    assert_has_both(events, np.ones((12, 2)))
    events.undo_import()
    assert_has_both(events, expected)
    assert np.isnan(events.at("first").stored.embeddings[:, 0]).tolist() == [0] * 8 + [1] * 4


def test_a_newer_copy_keeps_its_features_beside_the_waveforms_unasked(project, folder):
    project.import_events(TABLE[:9], features=True, waveforms=folder / "waves")
    assert_has_both(project.import_events(TABLE, waveforms=folder / "waves"))


def test_an_update_reads_their_file_again(project, folder):
    path = folder / "embeddings.csv"
    project.import_events(folder / "events.csv", waveforms=folder / "waves", embeddings=path)
    ALONE.assign(a=1).to_csv(path, index=False)
    os.utime(path, (0, 0))
    assert "Embeddings: 0 new, 12 matched, 12 changed" in str(project.update()[0])
    assert (project.events().stored.embeddings[:, 0] == 1).all()


@pytest.mark.parametrize(
    ("later", "of_new_events"), [(ALONE[:9].assign(a=1), VALUES[9:]), (np.ones((9, 4)), np.nan)]
)
def test_an_update_does_not_take_back_later_ones(project, folder, later, of_new_events):
    catalogue = folder / "events.csv"
    whole = catalogue.read_text()
    TABLE[["event_id", "time", "label"]][:9].to_csv(catalogue, index=False)
    files = {"waveforms": folder / "waves", "embeddings": folder / "embeddings.csv"}
    project.import_events(catalogue, **files)
    expected = np.r_[project.import_events(embeddings=later).stored.embeddings, VALUES[9:]]
    expected[9:] = of_new_events
    catalogue.write_text(whole)
    os.utime(catalogue, (0, 0))
    assert project.update()[0].state == "added"
    assert_has_both(project.events(), expected)


def test_damaged_ones_are_repaired_by_their_file(project, folder):
    import_kind(project, "events", folder)
    truncate(largest_array(project.import_events(embeddings=ALONE), segment=1))
    assert Project.open(project.path).events().damage()
    assert_has_both(Project.open(project.path).import_events(embeddings=ALONE))


def test_an_upload_takes_them_with_the_waveforms_or_later(project, folder):
    files = folder / "events.csv", folder / "embeddings.csv", *(folder / "waves").iterdir()
    request = uploaded(project, "events", *files)
    checked = request.check(project)
    path = next(path for path in request.files(project) if path.name == "embeddings.csv")
    roles = [column.role for column in request.preview_file(project, path, checked).rows]
    assert roles.count("embedding") == 4
    assert_has_both(import_upload(project, request))
    np.save(folder / "net.npy", 2 * VALUES)
    request = uploaded(project, "events", folder / "net.npy", typed={"embeddings": "net.npy"})
    assert_has_both(import_upload(project, request), 2 * VALUES)


def test_what_cannot_be_used_is_refused_and_nothing_is_unpickled(project, folder):
    class Trap:
        def __reduce__(self):
            return os.mkdir, (str(folder / "unpickled"),)

    import_kind(project, "events", folder)
    np.save(folder / "objects.npy", np.array([Trap()] * 12))
    for name in ("model.pkl", "disguised.csv"):
        (folder / name).write_bytes(pickle.dumps(Trap()))
    for given, words in [
        (folder / "objects.npy", "not a NumPy array of numbers"),
        (folder / "model.pkl", "can hold code"),
        (folder / "disguised.csv", "disguised.csv"),
        (VALUES[:5], "the shape (5, 4), and the catalogue has 12 events"),
        (np.ones((12, 5000)), "4,096"),
        (ALONE.assign(event_id=list("ABCDEFGHIJKL")), "No id in"),
    ]:
        assert words in refusal(lambda given=given: project.import_events(embeddings=given))
    assert not (folder / "unpickled").exists() and len(project.events().imports()) == 1
    both = {"features": True, "embeddings": VALUES, "name": "other"}
    assert "beside waveforms" in refusal(lambda: project.import_events(TABLE, **both))
