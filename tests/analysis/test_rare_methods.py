"""Each method written here is tested for the property that defines it."""

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.datasets import make_classification
from sklearn.decomposition import PCA
from sklearn.metrics import balanced_accuracy_score, recall_score
from sklearn.model_selection import train_test_split
from sklearn.neighbors import KNeighborsClassifier, NearestNeighbors
from sklearn.preprocessing import scale

from support import real_data
from tremorlens.analysis.rare.cases import DAY, Cases
from tremorlens.analysis.rare.grid import train_grid
from tremorlens.analysis.rare.methods import boosting, undersampling
from tremorlens.analysis.rare.methods.bagging import SMOTEBagging, UnderOverBagging
from tremorlens.analysis.rare.methods.c45 import C45, LEAF, pessimistic_errors
from tremorlens.analysis.rare.methods.registry import CLASSIFIERS, RESAMPLERS

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")

X, y = make_classification(
    600, 4, n_informative=3, n_redundant=0, weights=[0.88], flip_y=0.04, random_state=3
)
RARE, COMMON = X[y == 1], X[y == 0]


def resample(name, features=X, labels=y):
    return RESAMPLERS[name](random_state=0).fit_resample(features, labels)


def fit(name, features=X, labels=y):
    return CLASSIFIERS[name](random_state=0).fit(features, labels)


def rows(array):
    return set(map(tuple, np.round(array, 9)))


def on_a_line(common, rare):
    return np.array([*common, *rare], float)[:, None], np.repeat([0, 1], [len(common), len(rare)])


def test_no_method_is_an_alias_of_another():
    samples = {np.sort(resample(name)[0], axis=0).tobytes() for name in RESAMPLERS}
    probes = np.random.default_rng(0).normal(scale=2, size=(3000, 4))
    answers = {fit(name).predict(probes).tobytes() for name in CLASSIFIERS}
    assert (len(samples), len(answers)) == (19, 17)


def test_methods_clone_repeat_themselves_and_take_any_two_labels():
    words = np.where(y == 1, "alarm", "quiet")
    for name in ("ADOMS", "AHC", "Safe-Level-SMOTE", "SPIDER", "SPIDER2", "CNN", "CNNTL", "CPM"):
        again, labels = clone(RESAMPLERS[name](random_state=0)).fit_resample(X, words)
        assert np.array_equal(again, resample(name)[0])
        assert np.array_equal(labels == "alarm", resample(name)[1])
    for name in ("AdaBoostM1", "AdaBoostM2", "BalanceCascade", "DataBoost-IM", "SMOTEBagging"):
        again = clone(CLASSIFIERS[name](random_state=0)).fit(X, words)
        assert np.array_equal(again.predict(X) == "alarm", fit(name).predict(X))


@pytest.mark.parametrize("data", ["yeast3", "ecoli1"])
def test_every_method_learns_the_keel_data_sets(data):
    table = pd.read_csv(real_data(f"imbalanced/{data}.dat"), header=None, skipinitialspace=True)
    labels = (table.iloc[:, -1].str.strip() == "positive").to_numpy(int)
    train, test, known, truth = train_test_split(
        scale(table.iloc[:, :-1]), labels, test_size=0.4, stratify=labels, random_state=0
    )
    models = {name: fit(name, train, known) for name in CLASSIFIERS}
    models |= {name: C45().fit(*resample(name, train, known)) for name in RESAMPLERS}
    auc = {name: balanced_accuracy_score(truth, m.predict(test)) for name, m in models.items()}
    assert {name: value for name, value in auc.items() if value < 0.75} == {}


def test_adoms_steps_along_the_local_principal_axis():
    grown, labels = resample("ADOMS")
    local = NearestNeighbors(n_neighbors=6).fit(RARE).kneighbors(RARE)[1]
    axes = np.array([PCA(1).fit(RARE[near]).components_[0] for near in local])
    steps = grown[len(X) :, None] - RARE
    cosines = np.abs((steps * axes).sum(axis=2)) / np.linalg.norm(steps, axis=2)
    assert cosines.max(axis=1) == pytest.approx(1)
    assert labels.mean() == 0.5


def test_safe_level_smote_breeds_nothing_near_a_rare_case_that_is_noise():
    data = on_a_line(np.linspace(8, 12, 200), [0, 0.1, 0.2, 0.3, 0.4, 0.5, 10.001])
    assert resample("Safe-Level-SMOTE", *data)[0][207:].max() <= 0.5
    assert resample("SMOTE", *data)[0][207:].max() > 5


SPIDERS_WEB = on_a_line([*range(10), 20.15], [4.4, 20, 20.1, 20.2, 20.3])


def test_spider_removes_noisy_common_cases_and_copies_noisy_rare_ones():
    features, labels = resample("SPIDER", *SPIDERS_WEB)
    assert features[labels == 0, 0].tolist() == list(range(10))
    assert sorted(features[labels == 1, 0]) == [4.4] * 4 + [20, 20.1, 20.2, 20.3]


def test_spider2_relabels_and_then_amplifies_strongly():
    features, labels = resample("SPIDER2", *SPIDERS_WEB)
    assert sorted(features[labels == 1, 0]) == [4.4] * 7 + [20, 20.1, 20.15, 20.2, 20.3]


def test_ahc_adds_the_centroids_of_both_trees():
    features, _ = resample("AHC", *on_a_line(range(50, 60), [0, 2, 5, 9]))
    # Single linkage chains 0, 2, 5; complete linkage pairs 5 with 9.
    assert sorted(features[14:, 0]) == pytest.approx([1, 7 / 3, 4, 7])


@pytest.mark.parametrize("batch", [50, 2000])
def test_cnn_keeps_a_small_consistent_subset(monkeypatch, batch):
    monkeypatch.setattr(undersampling, "BATCH", batch)
    kept, labels = resample("CNN")
    assert (KNeighborsClassifier(1).fit(kept, labels).predict(X) == y).all()
    assert rows(kept[labels == 1]) == rows(RARE)
    assert len(kept) < len(X) / 2


def test_cnntl_drops_the_common_half_of_cnns_tomek_links():
    kept, labels = resample("CNN")
    nearest = NearestNeighbors(n_neighbors=1).fit(kept).kneighbors()[1][:, 0]
    linked = (nearest[nearest] == np.arange(len(kept))) & (labels[nearest] > labels)
    assert linked.any()
    assert rows(resample("CNNTL")[0]) == rows(kept[~linked])


def test_cpm_shrinks_a_pure_region_to_its_centre_and_keeps_the_mixed_one():
    features, labels = resample("CPM", *on_a_line(range(101), [500, 501]))
    assert features[:, 0].tolist() == [50, 500, 501]
    features, labels = resample("CPM", *on_a_line([*range(101), 500.5], [500, 501]))
    assert 500.5 in features[labels == 0]


def test_c45_has_quinlans_pessimistic_error_rates():
    totals = np.array([6.0, 9.0, 1.0])
    rates = pessimistic_errors(np.zeros(3), totals, 0.25) / totals
    assert rates == pytest.approx([0.206, 0.143, 0.750], abs=5e-4)


def test_c45_splits_by_gain_ratio_and_not_by_gain():
    labels = np.repeat([0, 1], 500)
    even = np.repeat([0, 1, 0, 1], [390, 110, 110, 390])  # gain 0.24 bits, ratio 0.24
    lopsided = np.repeat([0, 0, 1], [500, 320, 180])  # gain 0.21 bits, ratio 0.31
    weak = np.repeat([0, 1, 0, 1], [280, 220, 220, 280])
    assert C45().fit(np.column_stack([even, lopsided, weak]), labels).feature_[0] == 1


def test_c45_prunes_a_split_that_changes_no_answer():
    features = np.repeat([0.0, 1.0], 200)[:, None]
    labels = np.repeat([0, 1, 0, 1], [195, 5, 140, 60])
    assert C45(confidence=None).fit(features, labels).feature_[0] == 0
    assert C45().fit(features, labels).feature_[0] == LEAF
    assert fit("C45CS", features, labels).predict([[0.0], [1.0]]).tolist() == [0, 1]


def test_m1_weighs_whole_votes_by_error_and_m2_plausibilities_by_pseudo_loss():
    m1, m2 = fit("AdaBoostM1"), fit("AdaBoostM2")
    wrong = m1.estimators_[0].predict(X) != y
    assert m1.estimator_weights_[0] == pytest.approx(np.log(1 / wrong.mean() - 1))
    # Reweighting leaves half of the weight on the first tree's mistakes.
    weights = np.where(wrong, 0.5 / wrong.sum(), 0.5 / (~wrong).sum())
    error = weights @ (m1.estimators_[1].predict(X) != y)
    assert m1.estimator_weights_[1] == pytest.approx(np.log(1 / error - 1))
    loss = 1 - m2.estimators_[0].predict_proba(X)[np.arange(len(y)), y].mean()
    assert m2.estimator_weights_[0] == pytest.approx(np.log(1 / loss - 1))


def test_databoost_breeds_from_hard_cases_and_evens_the_weights():
    weights = np.ones(len(y))
    weights[[*np.flatnonzero(y == 0)[:2], *np.flatnonzero(y == 1)[:4]]] = 9
    rng = np.random.default_rng(0)
    grown, rare, weights = boosting.DataBoostIM.augment(X, y == 1, weights, 0.01, rng)
    assert ((~rare).sum(), rare.sum()) == (3 * len(COMMON), 5 * len(RARE))
    assert weights[rare].sum() == pytest.approx(weights[~rare].sum())
    assert grown[rare].mean(axis=0) == pytest.approx(RARE.mean(axis=0), abs=0.25)


def test_the_cascade_sheds_the_easiest_common_cases_until_the_classes_are_even():
    model = fit("BalanceCascade")
    sizes = [len(pool) for pool in model.pools_]
    assert sizes == pytest.approx(np.geomspace(len(COMMON), len(RARE), 4), abs=1)
    first, (before, after) = model.estimators_[0][0], model.pools_[:2]
    dropped = np.setdiff1d(before, after)
    assert first.decision_function(X[dropped]).max() <= first.decision_function(X[after]).min()


def test_bags_grow_from_under_to_oversampling_and_from_smote_to_copies():
    sizes = [tree.mass_[0] for tree in fit("UnderOverBagging").estimators_]
    assert np.ravel(sizes) == pytest.approx(
        np.repeat(np.arange(1, 11), 2) * len(COMMON) / 10, abs=1
    )
    rng = np.random.default_rng(0)
    assert rows(UnderOverBagging.bag(COMMON, RARE, 1, rng)[1]) <= rows(RARE)
    for rate in (0.1, 0.6, 1):
        common, rare = SMOTEBagging.bag(COMMON, RARE, rate, rng)
        assert len(common) == len(rare) == len(COMMON)
        assert np.isin(rare[:, 0], RARE[:, 0]).mean() == pytest.approx(rate, abs=0.01)


@pytest.mark.parametrize(
    ("name", "size", "every_rare_case"),
    [
        ("UnderBagging", len(RARE), True),
        ("UnderBagging2", len(RARE), False),
        ("OverBagging", len(COMMON), True),
    ],
)
def test_composed_bags_are_balanced_as_their_names_say(name, size, every_rare_case):
    for bag in fit(name).estimators_:
        assert bag[-1].mass_[0].tolist() == [size, size]
        assert (len(set(bag[0].sample_indices_)) >= 2 * len(RARE)) == every_rare_case


def test_nncs_moves_its_threshold_to_the_share_of_rare_cases():
    model = fit("NNCS")
    chance = model.network_.predict_proba(X)[:, 1]
    assert np.array_equal(model.predict(X), chance > y.mean())
    assert recall_score(y, model.predict(X)) > recall_score(y, model.network_.predict(X))


def grid_of(features, labels, *names):
    times = np.datetime64("2000", "us") + np.arange(len(labels)) * DAY
    cases = Cases(times, features, tuple("abcd"), labels * 1.0, labels == 2, times[:0], DAY)
    return train_grid(cases, slice(0, 300), *names)


def test_the_grid_learns_nothing_from_later_periods():
    names = ["SMOTE", "CNN"], ["NNCS", "RUSBoost"]
    other = np.vstack([X[:450], 100 * X[450:]]), np.concatenate([y[:300], 1 - y[300:]])
    alarms = grid_of(X, y, *names).alarms[:, 300:450]
    assert alarms.any(axis=1).all()
    assert np.array_equal(alarms, grid_of(*other, *names).alarms[:, 300:450])


def test_pairings_that_cannot_run_give_their_reason():
    few = (np.arange(600) % 100 == 0).astype(int)
    found = grid_of(X, few, ["None", "SMOTE", "ADOMS"], ["C45CS", "SMOTEBagging"])
    assert found.reasons[:3] == [
        "",
        "SMOTEBagging: needs 6 cases of the rarer class, and the data has 3",
        "SMOTE: needs 6 cases of the rarer class, and the data has 3",
    ]
    assert found.reasons[4] == "ADOMS: needs more than 5 rare cases, and the data has 3"
