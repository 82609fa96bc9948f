"""The nine models on two stations, against a plain scikit-learn and scikit-fuzzy script.

Both get the demo's record, the same five folds and the paper's settings. The mixture has a shared
full covariance on both sides, since scikit-learn lacks the paper's shared diagonal one.
"""

import sys
import time
from collections import defaultdict

import numpy as np
import skfuzzy
from scipy.ndimage import gaussian_filter1d
from sklearn.cluster import KMeans
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.ensemble import AdaBoostClassifier
from sklearn.metrics import f1_score
from sklearn.mixture import GaussianMixture
from sklearn.multiclass import OneVsOneClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier
from timing import best_of, print_row

from tremorlens.analysis.classifiers.evaluation import cross_validate
from tremorlens.analysis.classifiers.features import scaling
from tremorlens.analysis.classifiers.problem import calls
from tremorlens.analysis.classifiers.series_problem import SeriesProblem
from tremorlens.analysis.classifiers.settings import PAPER_MODELS, ClassifierSettings
from tremorlens.analysis.series.network import combine_stations, typical_stations
from tremorlens.data.simulated.tremor import STEP_S, simulate_tremor

BINS = 2**14


def binned_bayes(x, y, unseen, _):
    evidence = []
    for code in range(3):
        own = x[y == code]
        total = np.log(len(own))
        for feature, values in enumerate(own.T):
            spread = np.median(np.abs(values - np.median(values))) / 0.6745
            bandwidth = spread * (4 / (3 * len(values))) ** 0.2
            limits = x[:, feature].min() - 5, x[:, feature].max() + 5
            density, edges = np.histogram(values, BINS, limits, density=True)
            density = gaussian_filter1d(density, bandwidth / (edges[1] - edges[0]), truncate=30)
            middles = (edges[1:] + edges[:-1]) / 2
            total = total + np.log(np.interp(unseen[:, feature], middles, density) + 1e-300)
        evidence.append(total)
    return np.argmax(evidence, axis=0)


def supervised(make):
    return lambda x, y, unseen, _: make().fit(x, y).predict(unseen)


def by_amplitude(member, amplitude, unseen_member):
    medians = [np.median(amplitude[member == cluster]) for cluster in range(3)]
    return np.argsort(np.argsort(medians))[unseen_member]


def clustering(make):
    def run(x, _, unseen, amplitude):
        model = make().fit(x)
        return by_amplitude(model.predict(x), amplitude, model.predict(unseen))

    return run


def fuzzy(x, _, unseen, amplitude):
    # From its default random start, one fold in five settles in a much worse optimum.
    start = np.eye(3)[:, KMeans(3, n_init=3, random_state=0).fit_predict(x)]
    centres, shares, *_ = skfuzzy.cmeans(x.T, 3, 2, error=0.005, maxiter=1000, init=start)
    nearest = np.linalg.norm(unseen[:, None] - centres, axis=2).argmin(axis=1)
    return by_amplitude(shares.argmax(axis=0), amplitude, nearest)


def tree():
    return DecisionTreeClassifier(max_leaf_nodes=21, random_state=0)


PLAIN = {
    "discriminant": supervised(LinearDiscriminantAnalysis),
    "svm": supervised(lambda: OneVsOneClassifier(LinearSVC())),
    "boosting": supervised(
        lambda: AdaBoostClassifier(tree(), n_estimators=30, learning_rate=0.1, random_state=0)
    ),
    "neighbours": supervised(lambda: KNeighborsClassifier(10)),
    "bayes": binned_bayes,
    "tree": supervised(tree),
    "kmeans": clustering(lambda: KMeans(3, n_init=3, random_state=0)),
    "fcm": fuzzy,
    "gmm": clustering(lambda: GaussianMixture(3, covariance_type="tied", random_state=0)),
}


def plain_script(x, y, amplitude, fold):
    predicted, seconds = {model: np.empty_like(y) for model in PLAIN}, defaultdict(float)
    for number in range(5):
        train, test = fold != number, fold == number
        scaler = StandardScaler().fit(x[train])
        known, unseen = scaler.transform(x[train]), scaler.transform(x[test])
        for model, run in PLAIN.items():
            start = time.perf_counter()
            predicted[model][test] = run(known, y[train], unseen, amplitude[train])
            seconds[model] += time.perf_counter() - start
    return predicted, seconds


def main():
    tremor = simulate_tremor()
    values, y = tremor.values.astype(float), tremor.labels
    network = combine_stations(values, STEP_S)
    x = network.filled[:, typical_stations(values, network.average)[:2]]
    problem, settings = (
        SeriesProblem(y, 3, network.average, STEP_S),
        ClassifierSettings(covariance="shared-full"),
    )
    ours, found = best_of(2, lambda: cross_validate(PAPER_MODELS, x, scaling, problem, settings))
    scores = dict(zip(PAPER_MODELS, found, strict=True))
    fold = problem.folds(settings)
    theirs, (predicted, seconds) = best_of(1, lambda: plain_script(x, y, network.average, fold))
    gaps = {
        model: np.abs(
            f1_score(y, calls(scores[model].table), average=None)
            - f1_score(y, predicted[model], average=None)
        ).max()
        for model in PAPER_MODELS
    }
    gap = max(gaps.values())
    work = f"Nine tremor models, 5 folds, {len(y):,} samples (largest F1 difference {gap:.4f})"
    print_row(work, ours, "5×, F1 within 0.01", "plain script", theirs)
    for model, gap in gaps.items():
        print(f"{model}: plain {seconds[model]:.1f} s, F1 difference {gap:.4f}", file=sys.stderr)


if __name__ == "__main__":
    main()
