import pickle
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import average_precision_score, roc_auc_score

from support import real_data
from support.records import add_record
from tremorlens.analysis.classifiers.settings import SUPERVISED
from tremorlens.analysis.series.faults import KINDS, Fault, find_faults, overruled
from tremorlens.data.simulated.records import simulate_record
from tremorlens.workflows import InputError, Project
from tremorlens.workflows.classifiers.unsupervised import cluster_table


def steady(stations=2, samples=3000):
    return np.random.default_rng(0).lognormal(4, 0.2, (samples, stations))


@pytest.fixture
def series(tmp_path):
    """S1 has a glitch from 01:40 to 01:45 on 1 January 2020."""
    record = simulate_record(samples=3000, episodes=8, faults=False)
    record.values[100:105, 0] *= 1e5
    return add_record(Project.open(tmp_path), record)


@pytest.mark.parametrize(
    ("step_s", "episode_s", "stations"), [(1, 120, 3), (60, 600, 2), (600, 600, 1)]
)
@pytest.mark.parametrize("shape", ["explosion", "paroxysm"])
def test_simulated_faults_are_found_and_episodes_are_not(step_s, episode_s, stations, shape):
    outline = step_s, episode_s, stations, shape
    assert find_faults(simulate_record(*outline, faults=False, seed=7).values, step_s) == []
    record = simulate_record(*outline, seed=7)
    found = {kind: np.zeros(record.values.shape, bool) for kind in KINDS}
    for station, first, stop, kind, *_ in find_faults(record.values, step_s):
        found[kind][first:stop, station] = True
    assert found["dead"][record.dead].mean() > 0.95
    assert found["glitch"][record.glitch].mean() > 0.5
    faulty = record.glitch | record.dead | record.saturated | np.isnan(record.values)
    assert (found["glitch"] & ~faulty).sum() < 5  # an episode can start at a glitch's end


@pytest.mark.parametrize("stations", [1, 3])
def test_no_paroxysm_is_a_glitch_however_loud(stations):
    values = steady(stations)
    values[500:560] *= 1000  # even with no build-up and no coda
    values[1000:1030] *= np.geomspace(1e5, 1, 30)[:, None]
    values[2000:2030] *= np.geomspace(1, 1e5, 30)[:, None]
    values[2030:] = np.nan  # it destroys the stations
    assert find_faults(values, 60) == []


def test_saturation_is_left_out_only_where_another_station_says_more():
    values = steady()
    values[100:120] = values[900:920] = np.geomspace(900, 2000, 20)[:, None]
    values[:, 0], values[900:920, 1] = values[:, 0].clip(max=800), np.nan
    assert find_faults(values, 60) == [
        Fault(0, 100, 120, "saturated", used=False),
        Fault(0, 900, 920, "saturated", used=True),
    ]


def test_rain_signed_constant_and_empty_channels_have_no_faults():
    values = steady(5)
    values[:, 0] *= values[:, 0] > 75
    values[:, 1:] = (values[:, 1:] - 55) * [1, 0, np.nan, 0] + [0, 0, 0, 3]
    assert find_faults(values, 3600) == []


@pytest.mark.parametrize("spread", [1, 3])
def test_a_rough_channel_has_no_faults(spread):
    assert find_faults(np.random.default_rng(0).lognormal(0, spread, (20_000, 2)), 60) == []


def test_montserrat_keeps_every_collapse(tmp_path):
    folder, project = real_data("tremor/montserrat_1996"), Project.open(tmp_path)
    year = project.import_series(folder / "rsam.csv", labels=folder / "labels.csv", name="1996")
    assert set(year.faults().kind) == {"dead"}
    assert np.nanmedian(year.values[np.isnan(year.usable_values())]) <= 2
    week = project.import_series(real_data("tremor/montserrat_2003"), name="2003")
    assert week.faults().end.max() < pd.Timestamp("2003-07-12", tz="UTC")  # the collapse's day
    assert set(zip(week.faults().station, week.faults().kind, strict=True)) == {
        ("MBWH", "dead"),
        ("MBLG", "glitch"),
    }


def test_an_overrule_can_cover_part_of_a_fault():
    faults = overruled(
        [Fault(0, 10, 20, "dead"), Fault(1, 10, 20, "dead")], Fault(0, 15, 30, "", True)
    )
    assert faults == [
        Fault(0, 10, 15, "dead"),
        Fault(1, 10, 20, "dead"),
        Fault(0, 15, 20, "dead", True, True),
    ]


def test_an_overrule_reaches_models_jobs_and_versions_and_is_undone(series):
    def loudest(dataset):
        return np.nanmax(dataset.network().average)

    before, scores = loudest(series), series.study().run("tree").table
    series.save_version("before")
    series.overrule("2020-01-01T01:00", "2020-01-01T02:00", use=True, reviewer="one", stations="s1")
    series.overrule("2020-01-02T00:00", "2020-01-02T00:10", use=False, reviewer="two")
    assert series.faults().drop(columns=["start", "end"]).values.tolist() == [
        ["S1", "glitch", True, True],
        ["S1", "marked", False, True],
        ["S2", "marked", False, True],
    ]
    assert np.isnan(series.study().run("tree").table[1440:1450]).all()
    job = pickle.dumps(series)
    assert loudest(Project.open(series.root).series()) == loudest(series) > 100 * before
    assert loudest(series.at("before")) == before
    with pytest.raises(InputError, match="saved version"):
        series.at("before").undo_overrule("one")
    assert [series.undo_overrule(name) for name in ("one", "one", "two")] == [True, False, True]
    np.testing.assert_array_equal(series.study().run("tree").table, scores)
    assert len(pickle.loads(job).faults()) == 3
    assert not series.standing()


def test_an_overrule_outlives_an_import_of_earlier_time(series, tmp_path):
    series.overrule("2020-01-01T01:40", "2020-01-01T01:45", use=True, reviewer="one")
    times = pd.date_range(end="2019-12-31T23:59Z", periods=50, freq="min", name="time")
    earlier = pd.DataFrame(series.values[200:250], times, series.channels).reset_index()
    grown = Project.open(tmp_path).import_series(earlier, name=series.name)
    assert len(grown.times) == 3050
    assert grown.faults().used.tolist() == [True]


def test_logs_are_used_where_tails_are_heavy_and_centres_stay_amplitudes(series, tmp_path):
    light = replace(simulate_record(samples=3000, faults=False), values=steady())
    assert not add_record(Project.open(tmp_path), light, "light").study().uses_logs
    series.overrule(series.times[0], series.times[-1], use=True, reviewer="one")
    assert series.study().uses_logs
    assert not series.study(amplitudes="linear").uses_logs
    quiet = cluster_table(series.study(), "kmeans", "pair")["Centre, S1"][0]
    assert quiet == pytest.approx(np.median(series.values[:, 0]), rel=0.2)


def test_models_survive_glitches_and_history_leads(tmp_path):
    series = add_record(Project.open(tmp_path), simulate_record(samples=7500, seed=7))
    study, precision = series.study(), {}
    judged = study.problem.truth >= 0
    for run in study.runs(study.keys([*SUPERVISED, "history"], ["pair"])):
        pair = study.problem.truth[judged] == 1, run.scores[judged, 1]
        assert roc_auc_score(*pair) > 0.75, run.model
        precision[run.model] = average_precision_score(*pair)
    assert precision.pop("history") > 1.3 * max(precision.values())
