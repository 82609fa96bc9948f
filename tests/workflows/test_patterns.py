"""Patterns through the API and the command, on simulated and real series."""

import numpy as np
import pandas as pd
import pytest
from dtaidistance import dtw
from scipy.spatial.distance import squareform
from sklearn.metrics import adjusted_rand_score

from support import real_data
from tremorlens.cli import main
from tremorlens.data.simulated.air import simulate_air
from tremorlens.workflows import USER_ERRORS, Project
from tremorlens.workflows.demo import open_demo
from tremorlens.workflows.patterns import Patterns, disagreeing_windows
from tremorlens.workflows.patterns.demo import NAME, add_demo
from tremorlens.workflows.series import demo


@pytest.fixture(scope="module")
def air(tmp_path_factory):
    return add_demo(Project.open(tmp_path_factory.mktemp("air")))


def imported(folder, frame, step="1h", **options):
    times = pd.date_range("2021-03-01", periods=len(frame), freq=step)
    frame.assign(time=times).to_csv(folder / "series.csv", index=False)
    return Project.open(folder / "project").import_series(folder / "series.csv", **options)


def test_the_demos_planted_cause_is_found(air):
    found = air.patterns()
    assert (found.variable, found.count) == ("O3", 4)
    smoggy = simulate_air().smoggy[found.cutting.windows.spans[:, 0] // 24]
    assert adjusted_rand_score(smoggy, found.clusters().cluster == 4) > 0.95
    assert found.profiles().category.iloc[-1].startswith("Unhealthy")
    best = found.rules().query("consequent == 'the day is in cluster 4'").iloc[0]
    assert best.rule.startswith("When Temperature is high (") and ") and Wind is low (" in best.rule
    assert (best.verdict, best.later_lift > 4) == ("Confirmed", True)


def test_an_interrupted_demo_gains_the_air_quality(tmp_path):
    demo.add_demo(Project.open(tmp_path), samples=8000, stations=3, paroxysms=8)
    project = open_demo(tmp_path)
    assert project.series(NAME).simulated and len(project.records()) == 4


def test_the_command_writes_what_the_api_gives(air, tmp_path, capsys):
    with pytest.raises(SystemExit, match="0"):
        main(
            [
                *("patterns", str(air.root), "--variable", "o3", "--clusters", "5"),
                *("--bins", "wind=still, 1.3, windy", "--band-hours", "2", "--out", str(tmp_path)),
            ]
        )
    found = air.patterns("O3", clusters=5, bins={"Wind": "still, 1.3, windy"}, band_hours=2)
    clusters, rules = (pd.read_csv(tmp_path / f"{name}.csv") for name in ("clusters", "rules"))
    assert list(clusters) == ["start", "cluster"]
    assert clusters.start[1].endswith("T16:00:00Z")  # midnight in the data's own zone
    assert clusters.cluster.tolist() == found.clusters().cluster.tolist()
    pd.testing.assert_frame_equal(rules, found.rules())
    assert rules.rule.str.contains("Wind is still (under 1.3 m/s)", regex=False).any()
    said = capsys.readouterr().out
    assert said.startswith("Simulated data.")
    assert f"{365 - len(clusters)} dropped for gaps" in said


def test_rules_towards_a_level_count_the_days_that_they_light(air):
    found = air.patterns(
        towards="level", thresholds="clean, 60, smog", using=["Temperature", "Wind"]
    )
    rules, windows = found.rules(), found.windows()
    row = rules.index[rules.consequent == "O3 is smog (60 ppb or more)"][0]
    met, exceptions = found.explanation.cases(row)
    assert met.sum() == rules.cases[row] + rules.later_cases[row]
    assert (windows.level[met] < 60).tolist() == exceptions[met].tolist()
    assert not rules.rule.str.contains("NO|Pressure").any()


def test_the_papers_protocol_checks_nothing_and_says_so(air):
    found = air.patterns(protocol="paper")
    assert set(found.rules().verdict) == {"Not checked"}
    assert "may be due to chance" in found.explanation.summary


def test_another_number_of_clusters_compares_nothing_again(air, monkeypatch):
    air.patterns()
    monkeypatch.setattr(Patterns, "distances", None)
    reopened = Project.open(air.root).series(NAME)
    assert reopened.patterns(clusters=9).clusters().cluster.nunique() == 9


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"variable": "SO2"}, "It has .*O3"),
        ({"window": "fortnight"}, "not a window"),
        ({"window": "2h"}, "3 readings"),
        ({"window": "200d"}, "needs 4 windows"),
        ({"window": "episodes"}, "no labelled episodes"),
        ({"clusters": 0}, "1 to 40"),
        ({"clusters": 2.5}, "whole"),
        ({"min_support": float("nan")}, "min support"),
        ({"ozone": "DU"}, "ppb, ppm"),
        ({"timezone": "Mars"}, "Mars"),
        ({"distance": "euclidean", "band_hours": 2}, "DTW only"),
        ({"bins": {"O3": [5]}}, "thresholds, not bins"),
    ],
)
def test_bad_choices_are_explained(air, options, message):
    with pytest.raises(USER_ERRORS, match=message):
        air.patterns(**options).rules()


def test_one_constant_channel_gives_one_cluster_and_no_rules(tmp_path):
    found = imported(tmp_path, pd.DataFrame({"gas": [4.0] * 240})).patterns()
    assert found.profiles().description.tolist() == ["Stays near 4.00 throughout."]
    assert len(found.export(tmp_path / "out")) == 7
    assert found.rules().empty
    assert "another variable" in found.explanation.summary


def test_daily_readings_are_cut_into_weeks(tmp_path):
    values = np.random.default_rng(0).random(140)
    found = imported(tmp_path, pd.DataFrame({"O3 (ppb)": values}), "1D").patterns()
    assert found.cutting.summary() == "20 of 20 weeks kept; 0 dropped for gaps"
    assert found.categories is None  # daily values hold no 8-hour mean


def test_a_day_like_the_eruptions_joins_the_suspect_spans(tmp_path, monkeypatch):
    random = np.random.default_rng(0)
    tremor, labels = random.uniform(1, 2, (90, 24)), np.full((90, 24), "quiet", object)
    for day in range(5, 90, 8):
        hours = slice(start := random.integers(2, 18), start + 4)
        tremor[day, hours] *= 30
        labels[day, hours] = "quiet" if day == 45 else "eruption"
    series = imported(tmp_path, pd.DataFrame({"tremor": tremor.ravel(), "label": labels.ravel()}))
    [span] = disagreeing_windows(series)
    assert list(range(span.start, span.stop)) == (45 * 24 + np.flatnonzero(tremor[45] > 2)).tolist()
    assert series.classes().names[span.suggested] == "eruption"
    assert span.reason in " ".join(series.suspects().reason)

    series.decide("2021-04-15", "2021-04-16", "quiet", reviewer="ana")
    monkeypatch.setattr(Patterns, "distances", None)  # a decision repeats no comparison
    assert span.reason not in " ".join(series.suspects().reason)


def test_beijing(tmp_path):
    path = real_data("air/PRSA_Data_Dongsi_20130301-20170228.csv")
    series = Project.open(tmp_path).import_series(path, timezone="Asia/Shanghai")
    assert series.patterns("O3").categories is None  # the file names no unit
    found = series.patterns("O3", ozone="ug/m3")
    days = pd.read_csv(path).O3.to_numpy().reshape(-1, 24)[found.cutting.windows.spans[:, 0] // 24]
    highest = pd.DataFrame(days.T).rolling(8, min_periods=6).mean()[7:].max()
    np.testing.assert_allclose(found.levels, highest)
    whole = np.flatnonzero(np.isfinite(days).all(axis=1))[:200]
    ours = squareform(squareform(found.distances())[np.ix_(whole, whole)]) * 24**0.5
    expected = dtw.distance_matrix_fast(days[whole], compact=True)
    np.testing.assert_allclose(ours, expected, rtol=0, atol=1e-9)
    assert (found.profiles().windows > 200).sum() >= 3
    assert found.rules().iloc[0].rule.startswith("When TEMP is high")


def test_no_sentinel_of_the_italian_file_reaches_an_analysis(tmp_path):
    series = Project.open(tmp_path).import_series(real_data("air/AirQualityUCI.csv"))
    found = series.patterns("PT08.S5(O3)")
    assert found.categories is None
    assert found.cutting.windows.points.min() > 200
    assert len(found.cutting.windows.gappy) > 15
    assert all(min(variable.scale.edges) > 0 for variable in found.explanation.variables)
    assert "Confirmed" in set(found.rules().verdict)


def test_montserrats_days_and_episodes(tmp_path):
    folder = real_data("tremor/montserrat_1996")
    series = Project.open(tmp_path).import_series(
        folder / "rsam.csv", labels=folder / "labels.csv", unlisted="unknown"
    )
    days = series.patterns("MGHZ")
    assert (days.shape, len(days.members) > 340) == ("log", True)
    episodes = series.patterns("MGHZ", window="episodes", shape="raw")
    assert len(episodes.members) + len(episodes.cutting.dropped_ns) == 22
    assert len({len(episode) for episode in episodes.shown}) > 5
    assert set(episodes.windows().label) == {"collapse", "rockfall"}
    rockfalls = series.patterns("MGHZ", window="episodes", label="rockfall")
    assert set(rockfalls.windows().label) == {"rockfall"}
