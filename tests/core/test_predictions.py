"""Imported predictions follow everything that can happen to their data set."""

import shutil
import zipfile

import numpy as np
import pandas as pd
import pytest

from support.files import refusal
from support.kinds import overwrite, run, truncate
from support.small import CLASSES, feature_table, small_events
from tremorlens import Project, StoreError


def probabilities(count=12, seed=0):
    values = np.random.default_rng(seed).dirichlet(np.ones(3), count)
    return pd.DataFrame(values, columns=CLASSES).assign(event_id=[f"e{n}" for n in range(count)])


def shown(events, model="net"):
    """As the pages get them: by event id and class name."""
    table = events.predictions()[model].for_classes(events.classes())
    return pd.DataFrame(table, events.stored.ids, events.classes().names).dropna()


def assert_shows(events, table):
    expected = table.set_index("event_id").rename_axis(None)
    pd.testing.assert_frame_equal(
        shown(events), expected, check_dtype=False, check_like=True, check_index_type=False
    )


@pytest.fixture
def project(tmp_path):
    project = Project.open(small_events(tmp_path, feature_table(12)).root)
    project.import_predictions(probabilities(), "net")
    return project


def test_the_command_previews_imports_and_undoes(project, tmp_path):
    probabilities(10, seed=1).to_csv(tmp_path / "newer.csv", index=False)
    command = "import", "predictions", project.path, tmp_path / "newer.csv", "--name", "NET"
    assert "0 new, 10 matched, 10 changed, 2 removed" in run(*command, "--dry-run").output
    assert_shows(project.events(), probabilities())
    assert run(*command).exit_code == 0
    assert list(project.events().predictions()) == ["NET"]
    assert len(shown(project.events(), "NET")) == 10
    assert "predictions" in run("undo-import", project.path).output
    assert_shows(project.events(), probabilities())
    project.undo_import()
    assert not project.events().predictions() and len(project.events()) == 12
    assert len(list(project.path.glob("datasets/*"))) == 1
    assert not project.events().outcomes().changed.any()


def test_merging_keeps_what_the_newer_table_leaves_out(project):
    newer = probabilities(3, seed=1)[["event_id", "tremor", "LP", "VT"]]
    project.import_predictions(newer, "net", merge=True)
    assert_shows(project.events(), pd.concat([newer, probabilities()[3:]]))


def test_they_follow_renamed_merged_parted_and_removed_classes(project):
    events, table = project.events(), probabilities()
    events.change_class("VT", name="A")
    table = table.rename(columns={"VT": "A"})
    assert_shows(events, table)
    events.change_class("LP", name="A")
    merged = table.assign(A=table.A + table.LP).drop(columns="LP")
    assert_shows(events, merged)
    project.import_predictions(probabilities(), "net")  # under the classes' first names
    assert_shows(events, merged)
    events.undo_class_edit()
    assert_shows(events, table)
    events.add_class("noise")
    assert events.predictions()["net"].knows(events.classes()).tolist() == [True] * 3 + [False]
    halves = table.set_index("event_id") / 2
    project.import_predictions(halves.assign(noise=0.5), "net")
    events.remove_class("noise")
    assert_shows(events, table)


def test_they_follow_revised_ids_and_wait_for_later_events(project):
    events, table = project.events(), probabilities(14)
    project.import_predictions(table, "net")
    newer = feature_table(14).replace({"e3": "final-3"})
    project.import_events(newer, features=True, name="small")
    revised = table.replace({"e3": "final-3"})
    assert_shows(events, revised)
    project.import_predictions(table, "net")  # with the former id
    assert_shows(events, revised)
    events.undo_import(events.imports()[-2].number)
    assert_shows(events, table[:12])


def test_a_saved_version_keeps_its_predictions_and_takes_no_others(project):
    events = project.events()
    events.save_version("paper")
    events.undo_import()
    project.import_predictions(probabilities(seed=1), "net")
    assert_shows(Project.open(project.path).events("small@paper"), probabilities())
    again = lambda: project.import_predictions(probabilities(), "net", dataset="small@paper")  # noqa: E731
    assert "never changes" in refusal(again)


def test_a_backup_holds_them(project, tmp_path):
    project.backup(tmp_path / "backup.zip")
    zipfile.ZipFile(tmp_path / "backup.zip").extractall(tmp_path / "restored")
    assert_shows(Project.open(tmp_path / "restored").events(), probabilities())


@pytest.mark.parametrize("harm", [truncate, overwrite, lambda path: shutil.rmtree(path.parent)])
@pytest.mark.parametrize("seed", [0, 1])
def test_damage_is_named_and_any_import_of_the_model_repairs_it(project, tmp_path, harm, seed):
    harm(project.events().predictions()["net"].folder / "probabilities.npy")
    project = Project.open(project.path)
    with pytest.raises(StoreError):
        project.backup(tmp_path / "backup.zip")
    assert "the model “net”" in project.events().damage()
    project.import_predictions(probabilities(seed=seed), "net")
    assert not project.events().damage()
    assert_shows(project.events(), probabilities(seed=seed))
    project.backup(tmp_path / "backup.zip")


def test_a_table_that_fits_two_data_sets_is_asked_about(project):
    project.import_events(feature_table(12), features=True, name="twin")
    assert "“small”, “twin”" in refusal(lambda: project.import_predictions(probabilities(), "b"))
    project.import_predictions(probabilities(), "b", dataset="twin")
    assert [list(dataset.predictions()) for dataset in project.datasets()] == [["net"], ["b"]]
