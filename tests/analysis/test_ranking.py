import tracemalloc

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.datasets import make_blobs
from sklearn.linear_model import Ridge
from sklearn.metrics import roc_auc_score

from support.signals import as_traces, simulated_traces, tone
from tremorlens.analysis.errors import AnalysisError
from tremorlens.analysis.ranking import (
    METHODS,
    SAMPLE_SIZE,
    Labels,
    Ranker,
    from_dissimilarities,
    from_features,
    from_waveforms,
    neighbours,
    smoother,
)
from tremorlens.analysis.ranking.envelopes import describe
from tremorlens.data.results import load_result, save_result
from tremorlens.data.simulated.events import CLASSES, simulate_events

NAMES = ["VT", "LP", "ice", "new"]


def labels(given, truth=None, reviewed=(), n_classes=None):
    given = np.asarray(given)
    mask = np.isin(np.arange(len(given)), reviewed)
    current = given if truth is None else np.where(mask, truth, given)
    return Labels(given, current, mask, n_classes or int(max(given.max(), current.max())) + 1)


def blobs(count=300, spread=1.5, seed=0):
    centres = 4 * np.eye(3, 5)
    return make_blobs(count, centers=centres, cluster_std=spread, random_state=seed)


def slipped(truth, share=0.1, seed=0):
    rng = np.random.default_rng(seed)
    return (truth + (rng.random(len(truth)) < share) * rng.integers(1, 3, len(truth))) % 3


def separation(evidence, given, truth, method="learning"):
    return roc_auc_score(given != truth, Ranker(evidence, method).rank(labels(given)).score)


@pytest.mark.parametrize(("method", "least"), [("learning", 0.97), ("paper", 0.75)])
def test_wrong_labels_of_simulated_waveforms_come_first(method, least, tmp_path):
    events = simulate_events(2, 300)
    given = np.array([CLASSES.index(name) if name else -1 for name in events.given_labels])
    built = from_waveforms(simulated_traces(events), events.times)
    save_result(built, tmp_path)
    stored = load_result(tmp_path)
    ranking = Ranker(stored, method).rank(labels(given))

    wrong = events.given_labels != events.true_labels
    assert roc_auc_score(wrong[ranking.order], ranking.score[ranking.order]) > least
    (problem,) = events.problems
    assert problem not in ranking.order and ranking.suggested[problem] == -1
    assert "no usable data" in ranking.reason(problem, CLASSES)
    assert np.isnan(ranking.score[-1]) and ranking.suggested[-1] >= 0  # unlabelled


def test_onsets_are_found_wherever_a_record_starts_and_in_any_unit():
    rng, seconds = np.random.default_rng(0), np.arange(20_000) / 50
    signals = [
        unit * rng.normal(size=20_000) * (1 + 30 * (seconds > at) * np.exp(-abs(seconds - at) / 4))
        for at, unit in ((100, 1), (207, 1e-12))
    ]
    signals[0][3000:3400] = np.nan
    shapes = describe(
        as_traces(signals, 50, start_s=[-95, -195]), np.arange(2), np.array([0.5, 20])
    )
    np.testing.assert_allclose(np.expm1(shapes.delay[:, 0]), [5, 12], atol=0.3)


def test_mixed_rates_lengths_and_many_channels_are_compared():
    rng = np.random.default_rng(0)
    event = np.r_[np.zeros(40, int), 1:30]
    rates = rng.choice([18.8, 50, 100.16], len(event))
    signals = [
        tone(2 + 4 * (row % 2), rate, rng.uniform(3, 60), seed)
        for seed, (row, rate) in enumerate(zip(event, rates, strict=True))
    ]
    given = np.r_[np.arange(29) % 2, 0]
    evidence = from_waveforms(as_traces(signals, rates, event, np.arange(len(event))))
    assert Ranker(evidence).rank(labels(given)).order[0] == 29


def test_held_out_predictions_match_refitted_ridge_regression():
    rng = np.random.default_rng(0)
    points, targets = rng.normal(size=(40, 8)).astype(np.float32), rng.random((2, 40))
    weights = rng.choice([0.25, 1], 36).astype(np.float32)
    model = smoother.Smoother(points, np.arange(36), weights)
    alone = model.predict(targets)[0]
    shares = model.shares(np.arange(36), np.tile(np.arange(40), (36, 1))) * (1 - np.eye(36, 40))
    np.testing.assert_allclose(targets @ shares.T, alone[:, :36], atol=1e-3)
    for row in range(40):
        kept = np.setdiff1d(np.arange(36), row)
        ridge = Ridge(smoother.RIDGE, fit_intercept=False)
        ridge.fit(points[kept], targets.T[kept], weights[kept])
        np.testing.assert_allclose(alone[:, row], ridge.predict(points[[row]])[0], atol=1e-3)


def test_a_few_decisions_expose_a_group_that_agrees_with_itself():
    points, truth = blobs()
    group = np.arange(300, 330)
    points = np.r_[points, np.random.default_rng(0).normal([2, 2, 0, 7, 0], 0.7, (30, 5))]
    truth, given = np.r_[truth, [0] * 30], np.r_[truth, [1] * 30]
    ranker = Ranker(from_features(points))
    assert np.median(ranker.rank(labels(given)).score[group]) < 0.5
    after = ranker.rank(labels(given, truth, group[:5]))
    assert np.isin(after.order[:25], group).sum() >= 20
    assert np.median(after.score[group[5:]]) > 0.5
    assert (after.score[group[:5]] == 0).all()
    reason = after.reason(group[9], NAMES)
    assert reason.startswith("You changed 5 of its 40 nearest from LP to VT.")


def test_scores_are_calibrated():
    scores, wrong = [], []
    for seed in range(5):
        points, truth = blobs(500, 2.0, seed)
        given = slipped(truth, 0.12, seed)
        scores.append(Ranker(from_features(points)).rank(labels(given)).score)
        wrong.append(given != truth)
    scores, wrong = np.concatenate(scores), np.concatenate(wrong)
    for low, high in (0, 0.1), (0.1, 0.5), (0.5, 1):
        within = (scores > low) & (scores <= high)
        assert wrong[within].mean() == pytest.approx(scores[within].mean(), abs=0.1)


@pytest.mark.parametrize("method", METHODS)
def test_a_ranking_depends_on_the_labels_alone(method):
    points, truth = blobs()
    given, evidence = slipped(truth), from_features(points)
    given[:9] = -1
    used = Ranker(evidence, method)
    history = [
        labels(given, truth, range(30)),
        labels(given, np.full(300, 3), [40, 41]),  # a class is added
        labels(given.clip(max=1)),  # two are merged
        labels(given, truth, range(5)),  # most is undone
        labels(given),
    ]
    for state in history:
        fresh = Ranker(evidence, method).rank(state)
        np.testing.assert_array_equal(used.rank(state).probabilities, fresh.probabilities)
    np.testing.assert_array_equal(used.rank(labels(given, n_classes=5)).score, fresh.score)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(
    ("given", "unjudged"),
    [([0], (0,)), ([0, 0, 0], (0,)), ([0, 0, 1], (1,)), ([0, 1, 2], (0, 1, 2)), ([-1, -1], ())],
)
def test_tiny_catalogues_say_what_cannot_be_judged(method, given, unjudged):
    signals = [tone(3, 50) for _ in given]  # identical, too
    ranking = Ranker(from_waveforms(as_traces(signals, 50)), method).rank(
        labels(given, n_classes=3)
    )
    assert ranking.unjudged_classes == unjudged
    assert (np.isnan(ranking.score) == np.isin(given, [*unjudged, -1])).all()
    assert all(ranking.reason(row, NAMES).endswith(".") for row in range(len(given)))


def test_an_unlabelled_catalogue_learns_from_its_first_labels():
    points, truth = blobs(spread=1)
    ranking = Ranker(from_features(points)).rank(labels(np.full(300, -1), truth, range(12)))
    assert (ranking.suggested == truth).mean() > 0.95


def test_the_reason_counts_neighbours_and_clusterings():
    points, given = blobs(spread=0.3)
    row = np.flatnonzero(given == 1)[0]
    given[row] = 0
    ranking = Ranker(from_features(points[:, :3])).rank(labels(given))
    assert (ranking.order[0], ranking.suggested[row]) == (row, 1)
    votes = len(ranking.votes)
    assert votes >= 3
    assert ranking.reason(row, NAMES) == (
        "Its features are more like LP than VT. Its 10 nearest are all LP. "
        f"{votes} of {votes} clusterings put it with LP."
    )


def test_columns_help_but_ids_and_copies_of_the_label_do_not_count():
    points, truth = blobs(spread=4)
    given, rng = slipped(truth), np.random.default_rng(0)
    matrix = cdist(points, points)

    def with_columns(**columns):
        return separation(from_dissimilarities(matrix, None, columns), given, truth)

    leaks = {
        "code": given * 10.0,
        "depth": np.where(given == 2, 0, rng.random(300)),
        "serial": np.argsort(np.argsort(given)) + 5000.0,
        "orid": given * 1000.0 + rng.integers(0, 99, 300),
    }
    assert with_columns(**leaks) == pytest.approx(with_columns())
    assert with_columns(depth=truth + rng.normal(0, 0.25, 300)) > with_columns() + 0.1


def test_blanks_sentinels_and_noise_in_features_do_little_harm():
    points, truth = blobs()
    given, rng = slipped(truth), np.random.default_rng(0)
    messy = np.c_[points, rng.normal(size=(300, 40)), np.ones(300)]
    messy[rng.random(messy.shape) < 0.02] = np.nan
    messy[:3, :3] = -999
    assert separation(from_features(messy), given, truth) > 0.95


def test_half_a_matrix_is_enough_and_similarities_are_refused():
    points, truth = blobs()
    matrix = cdist(points, points)
    half = np.where(np.tri(300) > 0, matrix, np.nan)
    np.testing.assert_allclose(from_dissimilarities(half).paper_matrix, matrix, 1e-6)
    assert separation(from_dissimilarities(half), slipped(truth), truth) > 0.97
    with pytest.raises(AnalysisError, match="similarities"):
        from_dissimilarities(np.exp(-matrix))


@pytest.mark.parametrize(("exact_up_to", "recall"), [(2000, 1), (0, 0.95)])
def test_neighbours_match_a_full_search(monkeypatch, exact_up_to, recall):
    monkeypatch.setattr(neighbours, "EXACT_UP_TO", exact_up_to)
    monkeypatch.setattr(neighbours, "CELL_SIZE", 40)
    points, everyone = blobs(2000)[0].astype(np.float32), np.arange(2000)
    found, _ = neighbours.among_points(points)(everyone, everyone, 5)
    exact = cdist(points, points).argsort(axis=1)[:, 1:6]
    assert (found[:, :, None] == exact[:, None]).any(axis=2).mean() >= recall


def test_copies_of_a_few_points_are_each_other_s_neighbours(monkeypatch):
    monkeypatch.setattr(neighbours, "EXACT_UP_TO", 0)
    points, everyone = np.eye(3, dtype=np.float32).repeat(1000, axis=0), np.arange(3000)
    found, distances = neighbours.among_points(points)(everyone, everyone, 40)
    assert not distances.any() and (found != everyone[:, None]).all()
    assert (np.diff(np.sort(found), axis=1) > 0).all()


def test_a_large_catalogue_allocates_no_full_matrix():
    count = 20_000
    points, truth = blobs(count)
    given = slipped(truth)
    tracemalloc.start()
    evidence = from_features(points)
    found = separation(evidence, given, truth)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert evidence.paper_matrix.shape == (SAMPLE_SIZE, SAMPLE_SIZE)
    assert found > 0.97
    assert peak < count**2 * 4 / 2
