"""The measure of review effort, and the methods that the ranking is compared with."""

import tempfile
import warnings
from functools import partial
from pathlib import Path

import numpy as np
from cleanlab.rank import get_label_quality_scores
from joblib import Memory
from scipy.cluster.hierarchy import cut_tree, linkage
from scipy.spatial.distance import cdist
from sklearn.decomposition import PCA
from sklearn.ensemble import ExtraTreesClassifier, HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import KFold, cross_val_predict

from tremorlens.analysis.mislabels.clusterings import match_clusters

BATCH, FOUND_SHARE = 10, 0.8
kept = Memory(Path(tempfile.gettempdir(), "tremorlens-effort"), verbose=0).cache


def opened_in_vain(scores_for, given, truth, batch=BATCH, give_up=np.inf):
    """The correct labels that are opened before 80% of the wrong ones are found.

    ``scores_for(labels, reviewed)`` is asked again after each batch. The reviewer is always right.
    """
    wrong, opened = given != truth, np.empty(0, int)
    ties = np.random.default_rng(0).permutation(len(given))
    needed = np.ceil(FOUND_SHARE * wrong.sum())
    while wrong[opened].sum() < needed:
        if (~wrong[opened]).sum() > give_up:
            return np.inf
        reviewed = np.isin(np.arange(len(given)), opened)
        scores, waiting = (
            scores_for(np.where(reviewed, truth, given), reviewed),
            ties[~reviewed[ties]],
        )
        opened = np.r_[opened, waiting[np.argsort(-scores[waiting], kind="stable")[:batch]]]
    return int(np.searchsorted(wrong[opened].cumsum(), needed) + 1 - needed)


def _cleanlab(predict):
    def scores_for(labels, _):
        codes = np.unique(labels, return_inverse=True)[1]
        return -get_label_quality_scores(codes, predict(codes))

    return scores_for


def _held_out(model, table, folds, codes):
    folds = KFold(folds, shuffle=True, random_state=0)
    return cross_val_predict(model, table, codes, cv=folds, method="predict_proba")


def _peers(features, spectra, given):
    """By name: the scores, and the answers between refits. The quickest come first."""
    nearest = cdist(features, features).argsort(axis=1)[:, 1:11]
    tree, rng = linkage(spectra, "complete", "cityblock"), np.random.default_rng(0)
    clusters = cut_tree(tree, given.max() + 1).ravel()
    forest = ExtraTreesClassifier(
        100, min_samples_leaf=2, bootstrap=True, oob_score=True, random_state=0
    )
    boosting = HistGradientBoostingClassifier(max_iter=30, max_depth=4, max_bins=32)
    few = features if features.shape[1] <= 32 else PCA(32, random_state=0).fit_transform(features)

    def by_class(labels, reviewed):
        wrong, right = (
            np.bincount(given, reviewed & outcome) for outcome in (labels != given, labels == given)
        )
        return rng.beta(1 + wrong[given], 1 + right[given])

    def by_neighbours(codes):
        return np.eye(codes.max() + 1)[codes[nearest]].mean(axis=1)

    def by_forest(codes):
        return forest.fit(features, codes).oob_decision_function_

    logistic = partial(_held_out, LogisticRegression(C=0.1), features, 5)
    return {
        "neighbours": (_cleanlab(by_neighbours), BATCH),
        "class rate": (by_class, BATCH),
        "paper": (lambda labels, _: 1.0 * (match_clusters(clusters, labels) != labels), BATCH),
        "logistic": (_cleanlab(logistic), BATCH),
        "extra trees": (_cleanlab(by_forest), 2 * BATCH),
        "boosting": (_cleanlab(partial(_held_out, boosting, few, 3)), 4 * BATCH),
    }


@kept
def best_peer(features, spectra, plantings, truth):
    """Its name and mean effort. A peer is stopped once it can no longer be the best."""
    warnings.filterwarnings("ignore", module="sklearn")
    peers, best, least = [_peers(features, spectra, given) for given in plantings], "", np.inf
    for name in peers[0]:
        total = 0
        for given, own in zip(plantings, peers, strict=True):
            if total < least:
                scores_for, batch = own[name]
                total += opened_in_vain(scores_for, given, truth, batch, give_up=least - total)
        if total < least:
            best, least = name, total
    return best, least / len(plantings)
