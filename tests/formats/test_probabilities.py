"""Tables of class probabilities, as other programs and people save them."""

import numpy as np
import pandas as pd
import pytest

from support.files import refusal, write
from support.kinds import import_kind, run, write_sources
from support.small import feature_table, small_events
from tremorlens import Project

EXPECTED = [[0.7, 0.2, 0.1], [0, 0.25, 0.75]]


@pytest.fixture
def project(tmp_path):
    return Project.open(small_events(tmp_path, feature_table(6)).root)


def imported(project, text, **options):
    """The probabilities of VT, LP and tremor, and the report."""
    path = write(project.path.parent / "net.csv", text)
    dataset = project.import_predictions(path, **options)
    table = dataset.predictions()["net"].for_classes(dataset.classes())
    return table, str(dataset.imports()[-1].report)


@pytest.mark.parametrize(
    "text",
    [
        "event_id,VT,LP,tremor\ne0,0.7,0.2,0.1\ne1,0,0.25,0.75\n",
        "tremor,lp,ID,vt\n0.75,0.25,e1,0\n0.1,0.2,e0,0.7\n",
        "event_id,p_VT,prob_class_LP,tremor probability\ne0,.7,.2,.1\ne1,0,.25,.75\n",
        "event_id,P(VT),probLP,score.tremor\ne0,7e-1,2e-1,1e-1\ne1,0,.25,.75\n",
        "My network\n\nevent_id;VT;LP;tremor\ne0;0,7;0,2;0,1\n\ne1;0;0,25;0,75\n",
        "event_id,VT,LP,tremor\ne0,70,20,10\ne1,0,25,75\n",
        "event_id,VT,LP,tremor\ne0,70%,20%,10%\ne1,0%,25%,75%\n",
        "event_id,VT (%),LP (%),tremor (%)\ne0,70,20,10\ne1,0,25,75\n",
        ",VT,LP,tremor\ne0,0.7,0.2,0.1\ne1,0,0.25,0.75\n",
        ",event_id,call,fold,top,VT,LP,tremor\n0,E0,VT,1,.7,.7,.2,.1\n1,E1,LP,2,.75,,.25,.75\n",
        "event_id,VT,LP\ne0,0.7,0.2\ne1,0,0.25\n",
        "event_id,VT,LP,tremor\ne0,0.35,0.1,0.05\ne1,0,0.3,0.9\n",
        "event_id,VT,LP,tremor,noise\ne0,0.35,0.1,0.05,0.5\ne1,0,0.25,0.75,0\n",
        "event_id,station,VT,LP,tremor\ne0,A,.8,.1,.1\ne0,B,.6,.3,.1\ne1,A,0,.25,.75\n",
    ],
)
def test_each_spelling_gives_the_same_probabilities(project, text):
    table, _ = imported(project, text)
    np.testing.assert_allclose(table[:2], EXPECTED, atol=1e-6)
    assert np.isnan(table[2:]).all()


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("event_id,VT,LP,tremor\ne0,2.3,-1,0.2\n", "line 2, column 'VT': '2.3' is not a prob"),
        ("event_id,predicted\ne0,VT\n", "no column of probabilities"),
        ("event_id,VT,LP\nx0,0.5,0.5\n", "No id in net.csv is in the catalogue"),
        ("row,VT,LP\n0,0.5,0.5\n", "no column that looks like the id"),
        ("event_id,VT\ne0,0.5\n", "for VT alone"),
        ("event_id,VT,p_VT,LP\ne0,0.5,0.4,0.5\n", "more than one column that could be the VT"),
        ("event_id,VT,LP,hum\ne0,0.5,0.2,0.3\n", "no column named after tremor"),
        ("event_id,VT,LP\ne0,0,0\nx,0.5,0.5\n", "has no probabilities for “small”"),
    ],
)
def test_a_table_that_cannot_be_read_names_its_cause(project, text, words):
    assert words in refusal(lambda: imported(project, text))
    assert len(project.events().imports()) == 1


def test_numbered_columns_are_asked_about_and_the_answer_is_remembered(project):
    text = "event_id,0,1,2\ne0,0.2,0.7,0.1\ne1,0.25,0,0.75\n"
    path = write(project.path.parent / "net.csv", text)
    assert "--map VT=0 or --map VT=1" in run("import", "predictions", project.path, path).output
    assert "not a role" in refusal(lambda: imported(project, text, columns={"hybrid": "0"}))
    imported(project, text, columns={"VT": "1", "lp": "0", "tremor": "2"})
    project.events().change_class("VT", name="Volcano-tectonic")
    np.testing.assert_allclose(imported(project, text)[0][:2], EXPECTED, atol=1e-6)


def test_a_few_bad_rows_are_listed_and_the_rest_read(project):
    rows = "e0,0.7,0.2,0.1\ne1,0,0.25,0.75\ne2,oops,0.5,0.5\ne3,0.5,,0.1\ne4,,,\nx9,1,0,0\n"
    table, report = imported(project, f"event_id,VT,LP,tremor\n{rows}")
    assert np.isnan(table[:, 0]).tolist() == [False, False, True, True, True, True]
    assert all(words in report for words in ("'oops' is not a number", "line 5", "x9"))


def test_a_data_set_with_no_classes_gets_those_of_the_model(tmp_path):
    project = Project.open(small_events(tmp_path, feature_table(6).drop(columns="label")).root)
    assert "do not add to 1" in refusal(lambda: imported(project, "id,snr,rms\ne0,0.3,0.2\n"))
    text = "id,fold,score,p_VT,p_LP,p_tremor\ne0,1,.7,.7,.2,.1\ne1,2,.75,0,.25,.75\n"
    np.testing.assert_allclose(imported(project, text)[0][:2], EXPECTED, atol=1e-6)
    assert project.events().predict().accept("me", 0.7) == 2
    assert project.events().outcomes().label[:3].tolist() == ["VT", "tremor", ""]


def test_new_classes_lose_only_a_word_that_all_columns_have(tmp_path):
    project = Project.open(small_events(tmp_path, feature_table(6).drop(columns="label")).root)
    imported(project, "id,P,PX,EQ\ne0,0.3,0.2,0.5\n")
    assert project.events().classes().names == ("P", "PX", "EQ")


def test_ids_that_a_spreadsheet_took_for_numbers_are_found(tmp_path):
    table = feature_table(6).assign(event_id=[f"00{n}" for n in range(1, 7)])
    project = Project.open(small_events(tmp_path, table).root)
    found, _ = imported(project, "event_id,VT,LP,tremor\n1.0,0.7,0.2,0.1\n2,0,0.25,0.75\n")
    np.testing.assert_allclose(found[:2], EXPECTED, atol=1e-6)


@pytest.mark.parametrize(
    ("step", "expected"),
    [
        ("1h", [0, 0.1, 0.2, 0.3]),
        ("2h", [0, 0, 0.1, 0.1, 0.2, 0.2, 0.3, 0.3]),
        ("30min", [0.05, 0.25]),
    ],
)
def test_a_series_takes_predictions_by_time_at_any_step(project, tmp_path, step, expected):
    write_sources(tmp_path / "in")
    series = import_kind(project, "series", tmp_path / "in")
    times = pd.date_range("2020-01-01 07:00", periods=4, freq=step)
    table = pd.DataFrame({"time": times, "p_loud": [0, 0.1, 0.2, 0.3]})
    assert project.import_predictions(table, "net", timezone="UTC+2").name == "series"
    loud = series.predictions()["net"].for_classes(series.classes())[
        :, series.class_position("loud")
    ]
    np.testing.assert_allclose(loud[5 : 5 + len(expected)], expected, atol=1e-6)
    assert np.isfinite(loud).sum() == len(expected)
