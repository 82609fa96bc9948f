import numpy as np
import pytest
from scipy import signal
from scipy.spatial.distance import pdist, squareform
from sklearn.cluster import KMeans
from sklearn.covariance import ShrunkCovariance
from sklearn.datasets import make_blobs
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis, QuadraticDiscriminantAnalysis
from sklearn.neighbors import KNeighborsClassifier
from statsmodels.tsa.stattools import levinson_durbin

from support.signals import as_traces, tone
from tremorlens.analysis.errors import AnalysisError
from tremorlens.analysis.mislabels import classifiers, clusterings
from tremorlens.analysis.mislabels.dissimilarity import l1_matrix, l1_rows
from tremorlens.analysis.mislabels.experiment import experiment_on_spectra, run_experiment
from tremorlens.analysis.mislabels.projection import map_2d
from tremorlens.analysis.mislabels.spectra import choose_band, event_spectra


def peaks(spectra):
    return spectra.frequencies_hz[spectra.by_event.argmax(axis=1)]


def test_spectrum_matches_statsmodels_despite_a_dc_bias():
    values = (100 * tone(4, 50) + 60 * tone(11, 50, seed=1) + 5000).astype(np.float32)
    spectra = event_spectra(as_traces([values], 50))
    hz = spectra.frequencies_hz
    _, coefficients, *_ = levinson_durbin(values.astype(float), nlags=32)
    cells = np.add.outer(hz, (hz[1] - hz[0]) * np.linspace(-0.4, 0.4, 5))
    response = signal.freqz(1, np.r_[1, -coefficients], worN=cells.ravel(), fs=50)[1]
    power = (abs(response) ** 2).reshape(cells.shape).mean(axis=1)
    np.testing.assert_allclose(spectra.by_event[0], power / power.sum() / (hz[1] - hz[0]), 1e-5)


def test_a_sine_peaks_in_place_at_every_rate_and_slow_traces_keep_the_band_wide():
    rates = np.array([18.8, 100.16, 100, 100, 100, 200])
    traces = as_traces([tone(5, rate) for rate in rates], rates)
    spectra = event_spectra(traces)
    np.testing.assert_allclose(peaks(spectra), 5, atol=0.2)
    assert spectra.frequencies_hz[-1] == 40
    assert choose_band(rates, traces.usable).slow.tolist() == [True] + [False] * 5
    assert spectra.by_event[0, spectra.frequencies_hz > 9.4].max() < 0.01  # no mirror image


def test_gaps_are_bridged_and_flat_or_missing_events_have_no_spectrum():
    gappy = tone(5, 50) + 1000
    gappy[500:750] = np.nan
    spectra = event_spectra(as_traces([gappy, np.ones(900)], 50, n_events=3))
    assert peaks(spectra)[0] == pytest.approx(5, abs=0.1)
    assert np.isnan(spectra.by_event[1:]).all()
    with pytest.raises(AnalysisError, match="flat"):
        event_spectra(as_traces([np.ones(900)], 50))


def test_l1_matrix_matches_scipy():
    points = np.random.default_rng(0).random((300, 20))
    expected = squareform(pdist(points, "cityblock")) / 2
    np.testing.assert_allclose(l1_matrix(points, step=0.5), expected, 1e-6)


@pytest.mark.parametrize("count", [2, 40, 700])
def test_the_map_recovers_a_plane(count):
    distances = pdist(np.random.default_rng(0).normal(size=(count, 2)))
    np.testing.assert_allclose(pdist(map_2d(squareform(distances))), distances, atol=1e-6)


@pytest.fixture(scope="module")
def overlapping():
    points, labels = make_blobs([150, 90, 60], 4, cluster_std=6, random_state=0)
    return l1_matrix(points).astype(float), labels


def test_k_means_matches_scikit_learn(overlapping):
    matrix, first = overlapping[0], np.array([3, 50, 200])
    reference = KMeans(3, init=matrix[first], n_init=1, tol=0).fit(matrix)
    assert (clusterings.k_means(matrix, first) == reference.labels_).all()


def test_k_centres_ends_on_the_minimax_members(overlapping):
    matrix = overlapping[0]
    clusters = clusterings.k_centres(matrix, np.array([3, 50, 200]))
    groups = [np.flatnonzero(clusters == cluster) for cluster in range(3)]
    centres = [min(group, key=lambda i: matrix[i, group].max()) for group in groups]
    assert (matrix[centres].argmin(axis=0) == clusters).all()


def test_clusters_pair_off_with_classes_one_to_one():
    clusters = np.array([0, 0, 0, 0, 0, 1, 1, 1, 1])
    labels = np.array([5, 5, 5, 2, 2, 5, 5, 5, -1])
    assert clusterings.match_clusters(clusters, labels).tolist() == [2] * 5 + [5] * 4


def test_classifiers_match_scikit_learn(overlapping):
    matrix, labels = overlapping
    train, test, known = matrix[:200, :15], matrix[200:, :15], labels[:200]
    shrunk = ShrunkCovariance(shrinkage=classifiers.REGULARISATION)
    linear = LinearDiscriminantAnalysis(solver="lsqr", covariance_estimator=shrunk)
    quadratic = QuadraticDiscriminantAnalysis(solver="eigen", covariance_estimator=shrunk)
    for ours, theirs in (
        (classifiers.bayes_linear, linear),
        (classifiers.bayes_quadratic, quadratic),
    ):
        assert (ours(train, known, test) == theirs.fit(train, known).predict(test)).all()
    nearest = KNeighborsClassifier(1, metric="precomputed").fit(matrix[:200, :200], known)
    to_train = matrix[200:, :200]
    assert (classifiers.nearest_neighbour(to_train, known) == nearest.predict(to_train)).all()


def test_the_experiment_counts_flipped_labels_and_drops_degenerate_clusterings():
    centres = [[0, 0], [9, 0], [0, 9]]
    points, labels = make_blobs([150, 150, 41], centers=centres, shuffle=False, random_state=0)
    points[0] = (-10, 0)  # single linkage spends a cluster on this outlier
    labels[1:21] = 1
    result = run_experiment(l1_matrix(points), labels)
    rows = {row.method: row for row in result.mismatches}
    assert rows["single"].degenerate and rows["single"].spread == 0
    assert (rows["complete"].mean, rows["complete"].degenerate) == (20, False)
    assert result.training_sizes == (60, 60, 21)
    errors = {(row.labels, row.classifier): row.mean for row in result.errors}
    assert ("single", "BayesNL") not in errors
    assert errors["complete", "BayesNL"] < 0.01 < 0.04 < errors["original", "BayesNL"]

    subset = run_experiment(l1_matrix(points), labels, classes=[0, 2])
    assert (subset.classes, subset.n_events) == ((0, 2), 171)
    with pytest.raises(AnalysisError, match="two classes"):
        run_experiment(l1_matrix(points), labels, classes=[1])


def test_rows_one_by_one_are_scipys_condensed_matrix():
    points = np.random.default_rng(3).random((1300, 11))
    condensed = np.concatenate(list(l1_rows(points, step=0.5)))
    np.testing.assert_allclose(condensed, pdist(points, "cityblock") / 2, 1e-5)


def test_the_experiment_is_the_same_with_trees_grown_before_the_matrix():
    random = np.random.default_rng(4)
    labels = random.integers(-1, 3, 400)
    points = random.normal(labels[:, None], 1.5, (400, 9))
    for classes in (None, [0, 2]):
        on_matrix = run_experiment(l1_matrix(points, 0.3), labels, classes)
        assert experiment_on_spectra(points, 0.3, labels, classes) == on_matrix


def test_the_experiment_survives_three_events():
    result = run_experiment(l1_matrix(np.array([[0.0], [1], [9]])), np.array([0, 0, 1]))
    assert [row.mean for row in result.mismatches[:3]] == [0, 0, 0]
