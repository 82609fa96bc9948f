"""A model that is trained once predicts new events or time, and its calls become labels."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score, f1_score

from support.files import refusal
from support.kinds import run
from support.small import feature_table, small_events
from tremorlens import AnalysisError, Project

TABLE = feature_table(90)
NEW = TABLE[60:]


@pytest.fixture
def events(tmp_path):
    """The last 30 events have no label."""
    return small_events(tmp_path, TABLE.assign(label=TABLE.label.where(TABLE.index < 60, "")))


@pytest.fixture
def project(events):
    return Project.open(events.root)


def tremor(start="2020-01-01", seed=0, step="10min", stations="AB", gain=1):
    """Simulated: an episode of 12 samples in every 150."""
    loud, rng = np.arange(3000) % 150 >= 138, np.random.default_rng(seed)
    table = {name: gain * rng.lognormal(2 * loud, 0.3) for name in stations}
    times = pd.date_range(start, periods=len(loud), freq=step, tz="UTC")
    return pd.DataFrame({"time": times, **table, "label": np.where(loud, "loud", "quiet")})


def test_only_events_with_no_label_are_predicted_and_no_label_changes(events):
    table = events.predict().table()
    assert table.event_id.tolist() == NEW.event_id.tolist()
    assert table.call.tolist() == NEW.label.tolist()
    scores = table[["p_VT", "p_LP", "p_tremor"]]
    np.testing.assert_allclose([scores.sum(axis=1), scores.max(axis=1) / table.score], 1, 1e-5)
    assert events.log().empty


def test_an_estimator_scores_as_if_it_were_fitted_by_hand_on_the_labelled_events(events):
    study = events.study()
    scaled = study.projection("all")(study.samples("all")[:60])(study.samples("all"))
    fitted = LogisticRegression().fit(scaled[:60], TABLE.label[:60])
    table = events.predict(LogisticRegression()).table()
    found = table[[f"p_{name}" for name in fitted.classes_]]
    np.testing.assert_allclose(found, fitted.predict_proba(scaled[60:]), atol=1e-4)


def test_later_labels_are_not_trained_on_and_check_the_calls(tmp_path):
    table = TABLE.assign(label=[*TABLE.label[:75], *np.roll(TABLE.label[75:], 1)])
    events = small_events(tmp_path, table)
    calls = events.predict("discriminant", after=TABLE.time[60])
    found, summary = calls.table(), calls.summary().set_index("class")
    assert found.call.tolist() == NEW.label.tolist() and not summary.to_accept.any()
    for name in summary.index:
        own = found.label == name
        assert summary.f1[name] == pytest.approx(f1_score(own, found.call == name))
        expected = average_precision_score(own, found[f"p_{name}"])
        assert summary.average_precision[name] == pytest.approx(expected)
    events.decide_group(NEW.event_id, "VT", "me")
    again = events.predict("discriminant", after=TABLE.time[60]).table()
    pd.testing.assert_frame_equal(again.drop(columns="label"), found.drop(columns="label"))
    with pytest.raises(AnalysisError, match="fewer before 2019"):
        events.predict(after="2019-01-01")


def test_accepting_is_one_step_that_replaces_no_word_of_a_reviewer(events):
    events.mark_unsure("e61", "other")
    calls = events.predict("discriminant")
    events.decide("e60", "LP", "other")
    events.change_class("VT", name="A")
    assert calls.accept("me", 0, classes=["VT", "lp"]) == 18
    outcomes = events.outcomes().set_index("event_id")
    assert outcomes.label[["e60", "e61", "e62", "e63", "e64"]].tolist() == ["LP", "", "", "A", "LP"]
    assert outcomes.bulk.sum() == 18 and "discriminant" in outcomes.note["e63"]
    assert events.classes().names == ("A", "LP", "tremor")
    assert events.undo("me") and not events.undo("me")
    assert (events.outcomes().label == "").sum() == 29


def test_calls_are_not_accepted_after_an_import_or_into_a_saved_version(project):
    events = project.events()
    calls, saved = events.predict(), project.events(events.save_version("paper"))
    assert "never changes" in refusal(lambda: saved.predict().accept("me"))
    project.import_events(feature_table(95)[90:], features=True, name="small")
    assert "Predict it again" in refusal(lambda: calls.accept("me"))
    assert len(saved.predict(on=events)) == 95


def test_another_data_set_is_matched_by_the_names_of_columns_and_classes(project):
    table = feature_table(30, seed=1)[["event_id", "c", "b", "a", "label"]]
    labels = table.label.where(table.index < 2, "").str.lower()
    other = project.import_events(table.assign(label=labels), features=True, name="other")
    project.events("small").change_class("LP", name="Long-period")
    calls = project.events("small").predict("discriminant", on=other)
    assert "lack them: d" in calls.remarks[0] and "has no class tremor" in calls.remarks[1]
    assert calls.accept("me", 0) == 28
    assert other.outcomes().label.tolist() == table.label.str.lower().tolist()
    assert len(set(other.classes().colours)) == 3
    assert project.events("small").predict(on=other).checked == 2  # not the accepted ones
    shifted = project.import_events(table.assign(a=table.a + 50), features=True, name="shifted")
    assert "outside the range of the training in a." in str(other.predict(on=shifted).remarks)


def test_imported_predictions_are_accepted_and_stay_with_their_data_set(project):
    table = pd.DataFrame(
        {"event_id": ["e0", "e60", "e61"], "LP": [1, 0.9, 0.3], "VT": [0, 0.1, 0.7]}
    )
    events = project.import_predictions(table, "net")
    other = project.import_events(feature_table(9, seed=1), features=True, name="other")
    assert "not the model" in refusal(lambda: events.predict("net", on=other))
    assert events.predict("net").accept("me") == 1
    assert events.outcomes().query("changed")[["event_id", "label"]].values.tolist() == [
        ["e60", "LP"]
    ]


@pytest.mark.parametrize(("model", "features"), [(None, None), ("svm", "pca"), ("tree", "pair")])
def test_a_series_predicts_its_new_time(tmp_path, model, features):
    project, table = Project.open(tmp_path), tremor()
    series = project.import_series(table[:2100], name="site")
    project.import_series(table[2100:].drop(columns="label"), name="site")
    calls = series.predict(model, features=features)
    found = calls.table()
    assert found.time.tolist() == table.time[2100:].tolist()
    assert (found.call == table.label[2100:].to_numpy()).mean() > 0.95
    spans = calls.spans()
    run_of = found.groupby((found.call != found.call.shift()).cumsum())
    assert spans.start.tolist() == run_of.time.min().tolist()
    assert spans.end.tolist() == (run_of.time.max() + pd.Timedelta("10min")).tolist()
    assert spans.score.tolist() == run_of.score.max().tolist()
    series.decide(table.time[2100], table.time[2110], "loud", "other")
    assert calls.accept("me", 0) == 890
    labels = series.classes().names_at(series.labels())
    assert labels[2100:].tolist() == ["loud"] * 10 + found.call[10:].tolist()
    assert "a model's calls" in series.study().remarks()[0]
    series.undo("me")
    assert (series.labels() < 0).sum() == 890


def test_a_series_predicts_another_network_only_with_models_that_can(tmp_path):
    project = Project.open(tmp_path)
    series = project.import_series(tremor(), name="site")
    table = tremor("2021-01-01", seed=1, stations="XYZ", gain=1000)
    other = project.import_series(table, name="other")
    for options in ({}, {"model": "tree", "features": "average"}):
        summary = series.predict(on=other, **options).summary().set_index("class")
        assert summary.average_precision["loud"] > 0.9
    assert "has no data from" in refusal(lambda: series.predict("tree", on=other))
    finer = table.loc[table.index.repeat(5)].assign(
        time=pd.date_range("2022", periods=15_000, freq="2min")
    )
    coarser = table[::3].assign(time=table.time + pd.Timedelta(days=99))
    for name, resampled in {"finer": finer, "coarser": coarser}.items():
        calls = series.predict(on=project.import_series(resampled, name=name))
        assert calls.summary().set_index("class").average_precision["loud"] > 0.8
    daily = project.import_series(tremor("2030-01-01", step="1D")[:200], name="daily")
    assert "longer than an episode" in refusal(lambda: series.predict(on=daily))
    swapped = tremor("2023-01-01", seed=2).assign(B=tremor().B[::-1].to_numpy())
    first, second = (
        project.import_series(swapped[["time", *order]], name=order) for order in ("AB", "BA")
    )
    tables = [series.predict("tree", on=one).table() for one in (first, second)]
    pd.testing.assert_frame_equal(*tables)


def test_the_command_writes_accepts_and_undoes_and_its_table_imports(project, tmp_path):
    events, out = project.events(), tmp_path / "calls.csv"
    command = "predict", project.path, "--out", out, "--model", "tree", "--set", "splits=5"
    assert "Wrote 30 calls" in run(*command).output and events.log().empty
    expected = events.predict("tree", splits=5).table()
    pd.testing.assert_frame_equal(
        pd.read_csv(out, keep_default_na=False), expected, check_dtype=False
    )
    kept = project.import_predictions(out).predictions()["calls"].table[60:]
    np.testing.assert_allclose(kept, expected.filter(like="p_"), atol=1e-6)
    command = *command[:3], tmp_path / "again.csv", *command[4:]
    assert "Labelled 30 events" in run(*command, "--accept", "me", "--min-score", 0).output
    assert "Every event of “small” has a label" in run(*command).output
    assert "on 30 events" in run("undo", project.path, "--reviewer", "me").output
    assert run("undo", project.path, "--reviewer", "me").exit_code == 1
    assert not events.outcomes().changed.any()
