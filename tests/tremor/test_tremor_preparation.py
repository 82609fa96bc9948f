import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import linregress
from sklearn.decomposition import PCA
from sklearn.preprocessing import scale

from tremorlens.analysis.classifiers.features import principal_components
from tremorlens.analysis.classifiers.folds import block_folds, shuffled_folds
from tremorlens.analysis.errors import AnalysisError
from tremorlens.analysis.series.envelope import class_strip, envelope, strip_precedence, strip_ranks
from tremorlens.analysis.series.episodes import around_onsets, detect, runs
from tremorlens.analysis.series.network import combine_stations, regress, trailing_quartiles
from tremorlens.data.simulated.tremor import simulate_tremor

DAY = 86_400


@pytest.fixture(scope="module")
def etna():
    return simulate_tremor()


def test_the_simulation_has_the_published_outline(etna):
    assert etna.values.shape == (262_944, 17)
    assert (etna.labels == 2).sum() == 706
    assert np.allclose(np.bincount(etna.labels) / 262_944, [0.81, 0.187, 0.0027], atol=0.002)
    paroxysms = runs(etna.labels == 2)
    assert len(paroxysms) == 48
    assert (etna.labels[paroxysms - [1, 0]] == 1).all()
    missing = np.isnan(etna.values).mean(axis=0)
    assert ((missing >= 0.19) & (missing <= 0.38)).all()
    quiet, strombolian = (etna.values[etna.labels == code, 0] for code in (0, 1))
    assert np.nanquantile(strombolian, 0.25) < np.nanquantile(quiet, 0.9)


def test_trailing_quartiles_equal_pandas():
    random = np.random.default_rng(0)
    values = random.lognormal(size=3000).round(1)
    values[random.random(3000) < 0.3] = values[1000:1500] = np.nan
    earlier = pd.Series(values).rolling(400, min_periods=20)
    expected = np.column_stack([earlier.quantile(q).shift(1) for q in (0.25, 0.5, 0.75)])
    np.testing.assert_allclose(trailing_quartiles(values, 400, 7, 20), expected[::7])


def test_the_average_is_equation_2_over_the_two_years_before():
    values = np.random.default_rng(1).lognormal(size=(1200, 3)) * [1, 10, 100]
    values[900:950, 0] = np.nan
    earlier = pd.DataFrame(values).shift(1).rolling(730, min_periods=30)
    median, spread = earlier.median(), earlier.quantile(0.75) - earlier.quantile(0.25)
    expected = ((values - median.bfill()) / spread.bfill()).mean(axis=1)
    np.testing.assert_allclose(combine_stations(values, DAY).average, expected)


def test_gaps_are_filled_in_each_stations_own_units():
    source = np.random.default_rng(2).lognormal(size=4000)
    truth = source[:, None] * [1, 50, 3] + [0, 7, 1]
    values = truth.copy()
    values[2000:2100, 1] = values[3000:3010] = np.nan
    network = combine_stations(values, 600)
    np.testing.assert_allclose(network.filled[2000:2100, 1], truth[2000:2100, 1], rtol=0.06)
    assert np.isnan(network.filled[3000:3010]).all()
    assert np.array_equal(network.filled[np.isfinite(values)], values[np.isfinite(values)])


def test_regression_and_components_equal_the_libraries(etna):
    x, y = etna.values[:, :2].T.astype(float)
    both = np.isfinite(x + y)
    line = linregress(x[both], y[both])
    assert regress(x, y) == pytest.approx((line.rvalue, line.slope, line.intercept))
    samples = np.nan_to_num(etna.values[::50].astype(float))
    ours, theirs = principal_components(samples), PCA().fit(scale(samples))
    assert np.allclose(ours.explained, theirs.explained_variance_ratio_)
    assert np.allclose(np.abs(ours(samples)), np.abs(theirs.transform(scale(samples))[:, :3]))


def test_block_folds_keep_episodes_whole_and_share_the_rare_class(etna):
    fold = block_folds(etna.labels, np.ones(len(etna.labels), bool), 600, 5)
    assert all(len(set(fold[start:stop])) == 1 for start, stop in runs(etna.labels > 0))
    assert np.ptp(np.bincount(fold[etna.labels == 2])) < 30
    assert np.count_nonzero(np.diff(fold)) < 262
    assert np.ptp(np.bincount(shuffled_folds(etna.labels, 5)[etna.labels == 2])) <= 1


def test_one_episode_in_unknown_time_cannot_be_held_out():
    labels = np.repeat([-1, 0, 1, -1], [500, 2, 2, 500])
    with pytest.raises(AnalysisError, match="one block of time"):
        block_folds(labels, np.ones(len(labels), bool), 600, 5)


def test_the_subset_is_centred_on_onsets_and_keeps_every_rare_sample():
    labels = np.repeat([0, 1, 0, 1, 0], [10, 2, 10, 6, 2])
    assert runs(around_onsets(labels, 1, 3)).tolist() == [[7, 13], [19, 28]]


def test_episodes_are_caught_missed_or_unrecorded():
    labels, called = np.zeros((2, 4383), int)  # a month of ten-minute samples
    labels[100:110] = labels[200:210] = labels[300:310] = 1
    called[98:105] = called[500:502] = called[504:506] = called[900] = 1
    called[300:310] = -1
    found = detect(labels, called, 1, 600)
    assert found.caught.tolist() == [True, False, False]
    assert found.recorded.tolist() == [True, True, False]
    assert (found.onset_error_s[0], found.end_error_s[0], found.overlap[0]) == (
        -1200,
        -3000,
        5 / 12,
    )
    assert found.false_alarms.tolist() == [[500, 506], [900, 901]]
    assert found.false_alarms_per_month == pytest.approx(2, rel=0.01)


def test_an_alarm_that_covers_two_episodes_is_neither_early_nor_late_between_them():
    labels, called = np.zeros((2, 300), int)
    labels[100:110] = labels[150:160] = labels[200:210] = 1
    called[95:163] = called[199:210] = 1
    found = detect(labels, called, 1, 600)
    np.testing.assert_array_equal(found.onset_error_s / 600, [-5, np.nan, -1])
    np.testing.assert_array_equal(found.end_error_s / 600, [np.nan, 3, 0])
    assert found.overlap.tolist() == [10 / 55, 10 / 13, 10 / 11]


@pytest.mark.parametrize(
    ("sizes", "levels", "order"),
    [
        ([970, 10, 20], [0, 1, 4], [0, 1, 2]),  # the louder of two rare classes
        ([700, 290, 10], [0, 4, 1], [0, 1, 2]),  # a rare class over a common, louder one
        ([700, 200, 100], [0, 4, -1], [0, 2, 1]),  # anything over the background
    ],
)
def test_which_class_a_shared_cell_shows(sizes, levels, order):
    assert strip_precedence(np.array(sizes), np.array(levels), 1000).tolist() == order


@given(st.integers(0, 4999), st.integers(1, 700))
def test_no_reduction_loses_a_peak_a_gap_or_a_short_episode(at, size):
    values, codes = np.r_[np.ones(5000), np.full(1400, np.nan)], np.zeros(5000, np.int16)
    values[at], codes[at] = 99, 1
    reduced = envelope(values, size)
    assert np.nanargmax(reduced) // 2 == at // size
    assert np.nanmax(reduced) == 99
    assert np.isnan(reduced[-1])
    order = np.array([0, 1])
    assert np.flatnonzero(class_strip(strip_ranks(codes, order), order, size)).tolist() == [
        at // size
    ]
