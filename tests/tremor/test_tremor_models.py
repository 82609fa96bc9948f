from functools import partial

import numpy as np
import pytest
import skfuzzy
from scipy.spatial.distance import cdist
from sklearn.cluster import KMeans
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.ensemble import AdaBoostClassifier
from sklearn.mixture import GaussianMixture
from sklearn.multiclass import OneVsOneClassifier
from sklearn.neighbors import KernelDensity, KNeighborsClassifier
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier

from tremorlens.analysis.classifiers.estimators import Training
from tremorlens.analysis.classifiers.evaluation import cross_validate
from tremorlens.analysis.classifiers.features import fit_projection
from tremorlens.analysis.classifiers.history_features import Scales, history_features
from tremorlens.analysis.classifiers.merging import merge
from tremorlens.analysis.classifiers.problem import match_classes
from tremorlens.analysis.classifiers.series_problem import SeriesProblem
from tremorlens.analysis.classifiers.settings import SUPERVISED, ClassifierSettings
from tremorlens.analysis.classifiers.supervised import fit_supervised, log_density
from tremorlens.analysis.classifiers.unsupervised import ClusterInput, fit_clusters
from tremorlens.analysis.errors import AnalysisError


def sample(size, seed=0, features=2):
    random = np.random.default_rng(seed)
    y = random.choice(3, size, p=[0.79, 0.19, 0.02])
    level = np.array([0, 0.7, 2.2])[y] + random.normal(0, 0.25, size)
    return np.exp(level[:, None] + random.normal(0, 0.12, (size, features))), y


def cloud(x):
    return ClusterInput(x, x.mean(axis=1), 3)


TREE = DecisionTreeClassifier(max_leaf_nodes=21, random_state=0)
LIBRARY = {
    "discriminant": LinearDiscriminantAnalysis(),
    "svm": OneVsOneClassifier(LinearSVC()),
    "boosting": AdaBoostClassifier(TREE, n_estimators=30, learning_rate=0.1, random_state=0),
    "neighbours": KNeighborsClassifier(10),
    "tree": TREE,
}


@pytest.mark.parametrize("model", LIBRARY)
def test_models_on_merged_rows_call_what_scikit_learn_calls_on_all(model):
    (x, y), (unseen, _) = sample(12_000), sample(3000, seed=1)
    scores = fit_supervised(model, Training(x, y), ClassifierSettings(), 3)(unseen)
    assert np.allclose(scores.sum(axis=1), 1)
    assert (scores.argmax(axis=1) == LIBRARY[model].fit(x, y).predict(unseen)).mean() > 0.98


def test_merging_keeps_every_sample_and_the_rare_class_exact():
    x, y = sample(60_000)
    rows = merge(x, y)
    assert len(rows.x) < 6000
    assert np.array_equal(np.bincount(rows.y, rows.weight), np.bincount(y))
    assert np.array_equal(rows.x[rows.y == 2], x[y == 2])
    assert np.allclose(np.average(rows.x, axis=0, weights=rows.weight), x.mean(axis=0))


def test_the_binned_density_is_the_exact_one_even_with_a_wild_outlier():
    values, at = np.r_[sample(3000)[0][:, 0], 1e9], np.linspace(0.6, 3, 50)
    exact = KernelDensity(bandwidth=0.05).fit(values[:, None]).score_samples(at[:, None])
    assert np.allclose(log_density(values, 0.05)(at), exact, atol=0.06)


@pytest.mark.parametrize("model", SUPERVISED)
def test_a_class_that_training_lacks_scores_nothing(model):
    x, y = sample(400)
    scores = fit_supervised(model, Training(x[y != 1], y[y != 1]), ClassifierSettings(), 3)(x)
    assert not scores[:, 1].any()
    assert (scores[y == 2].argmax(axis=1) == 2).mean() > 0.8


def test_kmeans_and_fuzzy_centres_equal_the_libraries():
    x, _ = sample(20_000)
    hard = KMeans(3, n_init=10, random_state=0, tol=1e-8).fit(x)
    soft = skfuzzy.cmeans(x.T, 3, 2, 1e-4, 1000, init=np.eye(3)[:, hard.labels_])[0]
    for model, centres in (("kmeans", hard.cluster_centers_), ("fcm", soft)):
        found, levels = fit_clusters(model, cloud(x), ClassifierSettings())
        assert np.allclose(found.centres, centres[np.argsort(centres[:, 0])], rtol=0.01)
        assert (np.diff(levels) > 0).all()


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [("shared-full", "tied"), ("separate-diagonal", "diag"), ("separate-full", "full")],
)
def test_mixtures_equal_scikit_learn(ours, theirs):
    x, _ = sample(5000)
    found, _ = fit_clusters("gmm", cloud(x), ClassifierSettings(covariance=ours))
    expected = GaussianMixture(3, covariance_type=theirs, random_state=0).fit(x)
    order = np.argsort(expected.means_[:, 0])
    assert np.allclose(found.centres, expected.means_[order], rtol=0.03)
    assert np.allclose(found.mixing, expected.weights_[order], atol=0.02)


def test_the_papers_mixture_recovers_one_shared_diagonal_covariance():
    random = np.random.default_rng(0)
    x = np.repeat([[0, 0], [8, 8], [20, 20]], 2000, axis=0) + random.normal(0, [1, 2], (6000, 2))
    found, _ = fit_clusters("gmm", cloud(x), ClassifierSettings())
    assert np.allclose(found.covariances, np.diag([1, 4]), rtol=0.06)


@pytest.mark.parametrize("distance", ["cosine", "correlation"])
def test_angular_distances_group_by_shape_not_size(distance):
    random = np.random.default_rng(0)
    kind = random.integers(0, 3, 600)
    x = (np.eye(3)[kind] + random.random((600, 3)) * 0.2) * random.lognormal(size=(600, 1))
    member = fit_clusters("kmeans", cloud(x), ClassifierSettings(distance=distance))[0].membership(
        x
    )
    assert len(set(zip(kind, member.argmax(axis=1), strict=True))) == 3
    with pytest.raises(AnalysisError, match="features or more"):
        fit_clusters("kmeans", cloud(x[:, :1]), ClassifierSettings(distance=distance))


def test_cityblock_centres_are_medians():
    x, _ = sample(3000)
    centres = fit_clusters("kmeans", cloud(x), ClassifierSettings(distance="cityblock"))[0].centres
    member = cdist(x, centres, "cityblock").argmin(axis=1)
    assert np.allclose(centres, [np.median(x[member == c], axis=0) for c in range(3)], rtol=0.02)


def test_clusters_take_classes_in_order_of_amplitude():
    assert match_classes(np.array([0, 1, 2]), np.array([5, np.nan, -1, 3])).tolist() == [2, 3, 0]
    assert match_classes(np.array([0, 1, 9]), np.array([0, 10])).tolist() == [0, 0, 1]


@pytest.mark.parametrize("features", ["pair", "pca"])
def test_a_held_out_sample_affects_neither_scaling_nor_components(features):
    x, y = sample(3000, features=3)
    problem, models = SeriesProblem(y, 3, x.mean(axis=1), 600), ["neighbours", "kmeans"]
    fold = problem.folds(ClassifierSettings())
    wild, *others = np.flatnonzero(fold == 0)
    changed = x.copy()
    changed[wild, 0] = 1e6
    before, after = (
        cross_validate(models, v, partial(fit_projection, features), problem, ClassifierSettings())
        for v in (x, changed)
    )
    for first, second in zip(before, after, strict=True):
        assert np.allclose(first.table[others], second.table[others])


@pytest.mark.parametrize("scales", [Scales(1, 2), Scales(7, 12)])
def test_history_never_reads_the_future(scales):
    values = sample(4000, features=3)[0] - [0, 0, 1.5]  # one channel is not an amplitude
    values[500:700, 0] = values[1200:1210] = np.nan
    whole = history_features(values, [0, 1, 2], 600, scales)
    assert np.isfinite(whole).all()
    for now in (1, 8, 10, 650, 2501):
        so_far = history_features(values[:now], [0, 1, 2], 600, scales)
        np.testing.assert_allclose(so_far, whole[: -(-now // scales.tick)], atol=1e-5)


def test_history_takes_its_scales_from_the_shortest_episodes():
    labels = np.zeros(600_000, int)
    labels[1000:9000], labels[[*range(20_000, 20_240), *range(50_000, 50_240)]] = 1, 2
    assert Scales.of(labels) == Scales(tick=10, episode=24)
    assert Scales.of(labels[::80]) == Scales(tick=1, episode=3)
    assert Scales.of(labels[:100_000]) == Scales(tick=2, episode=120)


@pytest.mark.parametrize(
    "bad", [{"folds": 1}, {"neighbours": 2.5}, {"distance": "far"}, {"cost": "x"}]
)
def test_a_bad_setting_is_named(bad):
    with pytest.raises(AnalysisError, match=next(iter(bad))):
        ClassifierSettings(**bad)
