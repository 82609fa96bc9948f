import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

from support import real_data
from tremorlens.analysis.classifiers.settings import MODELS
from tremorlens.cli.classify import command as classify
from tremorlens.data.simulated.tremor import simulate_tremor
from tremorlens.data.store.records import Operation
from tremorlens.workflows import InputError, Project
from tremorlens.workflows.classifiers import scoring, series_scores
from tremorlens.workflows.classifiers.timeline import window
from tremorlens.workflows.classifiers.unsupervised import cluster_table
from tremorlens.workflows.core.cache import NotReady, without_waiting
from tremorlens.workflows.patterns import Disagreement
from tremorlens.workflows.series.demo import add_demo


@pytest.fixture
def series(tmp_path):
    return add_demo(Project.open(tmp_path / "p"), samples=7000, stations=4, paroxysms=8, unlisted=1)


def unlabelled(tmp_path, values):
    times = pd.date_range("2020-01-01", periods=len(values), freq="10min")
    pd.DataFrame({"time": times, "A": values}).to_csv(tmp_path / "a.csv", index=False)
    return Project.open(tmp_path / "p").import_series(tmp_path / "a.csv")


def test_a_later_span_overrides_an_earlier_one_and_one_undo_restores_it(tmp_path):
    series = unlabelled(tmp_path, np.arange(200.0) % 9)
    at = series.times
    series.decide(at[0], at[100], "S", "ana")
    series.decide(at[70], at[120], "P", "ana", note="=1+1")
    assert series.episodes()[["first", "stop", "label"]].values.tolist()[-1] == [70, 120, "P"]
    series.export(tmp_path / "out.csv")
    exported = pd.read_csv(tmp_path / "out.csv")
    assert ",".join(exported) == "start,end,label,original_label,reviewer,decided_at,note"
    assert exported[["start", "end", "label", "reviewer"]].values.tolist() == [
        ["2020-01-01T00:00:00Z", "2020-01-01T11:40:00Z", "S", "ana"],
        ["2020-01-01T11:40:00Z", "2020-01-01T20:00:00Z", "P", "ana"],
    ]
    assert exported.note[1] == "'=1+1"
    assert series.undo("ana")
    assert series.labels().tolist() == [0] * 100 + [-1] * 100
    assert series.log().action.tolist() == ["label", "label", "undo"]
    with pytest.raises(InputError, match="came from"):
        series.export(tmp_path / "a.csv")


def test_exported_labels_import_as_the_same_labels(series, tmp_path):
    onset = series.episodes("P").start[0]
    series.decide(onset, onset + pd.Timedelta("20min"), "Q", "ana")
    series.export(tmp_path / "labels.xlsx")
    series.export(tmp_path / "changed.csv", changed_only=True)
    assert pd.read_csv(tmp_path / "changed.csv").original_label.tolist() == ["P"]
    series.frame().to_csv(tmp_path / "tremor.csv")
    again = Project.open(tmp_path / "q").import_series(
        tmp_path / "tremor.csv", labels=tmp_path / "labels.xlsx"
    )
    assert np.array_equal(
        again.state().classes.names_at(again.labels()),
        series.state().classes.names_at(series.labels()),
    )


@pytest.mark.parametrize(
    "span", [("2011-01-05", "2011-01-04"), ("1999-01-01", "1999-01-02"), ("soon", "later")]
)
def test_a_bad_span_changes_nothing(series, span):
    with pytest.raises(InputError):
        series.decide(*span, "lahar", "ana")
    assert (series.revision(), len(series.classes())) == (0, 3)


def test_two_tabs_deciding_one_span_is_a_conflict(series):
    start, hour = series.stored.grid.start_ns, 3600 * 10**9
    for tab, (label, first) in enumerate([("S", start), ("P", start + hour)]):
        spans = ((first, first + 2 * hour),)
        series.record_operations(
            [Operation("label", f"tab {tab}", label, spans_ns=spans, seen=0, origin=str(tab))]
        )
    [conflict] = series.conflicts().itertuples()
    assert (conflict.start.value, conflict.end.value) == (start + hour, start + 2 * hour)
    assert (conflict.label, conflict.other, len(series.standing())) == ("P", "S", 2)


def test_the_command_writes_what_the_api_gives(series, tmp_path):
    out, calls = tmp_path / "scores.csv", tmp_path / "calls.csv"
    options = ["--out", out, "--features", "pca", "--set", "neighbours=5", "--predictions", calls]
    result = CliRunner().invoke(classify, [*map(str, [series.root, *options])])
    assert result.exit_code == 0, result.output
    written = pd.read_csv(out)
    assert ",".join(written) == "model,features,class,precision,recall,f1,auc,average_precision"
    assert tuple(written.model.unique()) == MODELS
    expected = series.classify(features=["pca"], neighbours=5)
    pd.testing.assert_frame_equal(written, expected, check_dtype=False)
    samples = pd.read_csv(calls)
    recall = (samples.tree_pca[samples.label == "P"] == "P").mean()
    assert written.set_index(["model", "class"]).recall["tree", "P"] == pytest.approx(recall)


def test_results_go_stale_only_when_labels_change(series):
    before = series.study().run("tree")
    first = series.episodes("P").iloc[0]
    series.decide(first.start, first.end, "P", "ana")
    with without_waiting():
        assert not series.study().run("tree").stale
        series.decide(first.start, first.end, "lahar", "ana")
        kept = series.study(allow_stale=True).run("tree")
        assert kept.stale
        assert np.array_equal(kept.calls, before.calls)
        with pytest.raises(NotReady):
            series.study().run("tree")
    assert not series.study().run("tree").stale


def test_the_user_can_remap_clusters_and_distances_need_enough_features(series):
    usual = series.study().run("kmeans")
    edited = series.study(mappings={"kmeans": ["Q", "P", "P"]})
    assert np.array_equal(edited.run("kmeans").calls == 2, usual.calls > 0)
    assert cluster_table(edited, "kmeans", "pair").Class.tolist() == ["Q", "P", "P"]
    assert series.study(distance="correlation").keys(["kmeans"]) == [("kmeans", "pca")]


def test_the_subset_is_more_balanced_and_trains_other_models(series):
    study = series.study(subset_hours=4)
    shares = series_scores.class_shares(study).set_index("class")
    assert shares.subset["P"] == shares.full["P"]
    assert shares.subset_share["P"] > 5 * shares.full_share["P"]
    comparison = scoring.training_comparison(study, "average")
    assert len(comparison) == 18
    assert (comparison.full != comparison.subset).any()


def test_a_clustering_becomes_a_first_labelling_in_one_undoable_step(tmp_path):
    levels = np.tile(np.repeat([1.0, 10, 1, 40], [50, 20, 25, 5]), 6)
    values = levels + np.random.default_rng(0).random(600)
    values[10:20] = np.nan
    series = unlabelled(tmp_path, values)
    assert set(series.classify().model) == {"kmeans", "fcm", "gmm"}
    series.accept_clusters(["quiet", "unrest", "eruption"], "ana")
    expected = np.where(np.isnan(values), -1, np.searchsorted([1, 10, 40], levels))
    assert np.array_equal(series.labels(), expected)
    assert series.state().clustered_share == 1
    series.undo("ana")
    assert (series.labels() == -1).all()


def test_suspects_hold_a_loud_unlisted_paroxysm_and_what_patterns_dispute(tmp_path, monkeypatch):
    size = {"samples": 7000, "stations": 4, "paroxysms": 8, "unlisted": 1, "seed": 1}
    series = add_demo(Project.open(tmp_path), **size)
    window = Disagreement(10, 30, 0, 1, 0.9, "Unlike its cluster.")
    monkeypatch.setattr("tremorlens.workflows.patterns.disagreeing_windows", lambda _: [window])
    [(start, stop)] = simulate_tremor(**size).unlisted
    top = series.suspects(5)
    middle = pd.Timestamp(series.times[(start + stop) // 2], tz="UTC")
    assert "P" in set(top[(top.start <= middle) & (top.end > middle)].suggested)
    assert top.reason[4] == "Unlike its cluster."
    series.decide(top.start[4], top.end[4], top.label[4], "ana")
    assert "Unlike its cluster." not in set(series.suspects().reason)


def test_a_single_spike_is_visible_at_every_zoom(tmp_path):
    values = np.random.default_rng(0).random(262_944).round(2)
    values[200_001] = 5000
    series = unlabelled(tmp_path, values)
    series.save_version("before")
    grid, with_glitch = series.stored.grid, series.at("before").study()
    series.overrule(series.times[0], series.times[-1], use=True, reviewer="ana")
    overruled = series.study()
    for reach in (2, 50, 3001, 60_000, 400_000):
        span = tuple(grid.start_ns + (200_001 + side * reach) * grid.step_ns for side in (-1, 1))
        lines = (window(study, span, [0], {}).lines[1] for study in (with_glitch, overruled))
        assert np.nanmax(next(lines).left_out) == 5000
        drawn = next(lines).measured
        assert drawn.max() == 5000
        assert len(drawn) < 2000


def test_montserrat_1996(tmp_path):
    folder = real_data("tremor/montserrat_1996")
    series = Project.open(tmp_path).import_series(folder / "rsam.csv", labels=folder / "labels.csv")
    scores = series.classify(features=["pair"])
    assert (
        scores[scores["class"] == "collapse"].set_index("model").average_precision.idxmax()
        == "history"
    )
    top = series.suspects(10)
    banded = top[
        (top.start >= "1996-07-30") & (top.end <= "1996-08-09") & (top.label == "background")
    ]
    assert (banded.end - banded.start).max() > pd.Timedelta(days=4)
    series.decide("1996-07-30", "1996-08-09", "background", "ana")
    left = series.suspects(allow_stale=True)
    assert not ((left.end > "1996-07-30") & (left.start < "1996-08-09")).any()
