"""The peers' side of the scale benchmarks. It runs in their own environment (see peers.txt).

    python scale_peers.py TASK FOLDER

A task reads its arguments from FOLDER/in.npz, and leaves its times and answers in FOLDER/out.npz.
"""

import sys
from pathlib import Path

import numpy as np
from timing import best_of

RATE_HZ, ORDER, RUNS = 100, 64, 10


def statsmodels_spectra(samples, hz):
    from scipy.signal import freqz
    from statsmodels.regression.linear_model import yule_walker

    cells = np.add.outer(hz, (hz[1] - hz[0]) * np.linspace(-0.4, 0.4, 5))
    result = np.empty((len(samples), len(hz)))
    for row, trace in enumerate(samples):
        coefficients = yule_walker(trace.astype(float), ORDER, "mle", result_object=False)[0]
        response = freqz(1, np.r_[1, -coefficients], worN=cells.ravel(), fs=RATE_HZ)[1]
        result[row] = (abs(response) ** 2).reshape(cells.shape).mean(axis=1)
    return result / result.sum(axis=1, keepdims=True) / (hz[1] - hz[0])


def spectra(samples, hz):
    from statsmodels.regression.linear_model import yule_walker

    statsmodels_spectra(samples[:1], hz)
    fits, _ = best_of(
        1,
        lambda: [yule_walker(x.astype(float), ORDER, "mle", result_object=False) for x in samples],
    )
    seconds, answer = best_of(1, lambda: statsmodels_spectra(samples, hz))
    return {"seconds": seconds, "fits_alone": fits, "answer": answer}


def l1(points, rows):
    import faiss
    from scipy.spatial.distance import pdist, squareform

    scipy_s, condensed = best_of(2, lambda: pdist(points, "cityblock"))
    faiss_s, matrix = best_of(3, lambda: faiss.pairwise_distances(points, points, faiss.METRIC_L1))
    answers = [squareform(condensed)[rows], matrix[rows]]
    return {"seconds": [scipy_s, faiss_s], "answers": answers}


def k_centres(matrix, centres):
    for _ in range(100):
        clusters = matrix[centres].argmin(axis=0)
        groups = [np.flatnonzero(clusters == cluster) for cluster in range(len(centres))]
        moved = [group[matrix[np.ix_(group, group)].max(axis=1).argmin()] for group in groups]
        if np.array_equal(moved, centres):
            break
        centres = moved
    return clusters


def classifier_errors(matrix, labels, run):
    from sklearn.covariance import ShrunkCovariance
    from sklearn.discriminant_analysis import (
        LinearDiscriminantAnalysis,
        QuadraticDiscriminantAnalysis,
    )
    from sklearn.neighbors import KNeighborsClassifier

    random = np.random.default_rng(run)
    classes = [random.permutation(np.flatnonzero(labels == c)) for c in np.unique(labels)]
    drawn = [members[: min(60, (len(members) + 1) // 2)] for members in classes]
    train, prototypes = np.concatenate(drawn), np.concatenate([own[:10] for own in drawn])
    test = np.setdiff1d(np.arange(len(labels)), train)
    shrunk = {"covariance_estimator": ShrunkCovariance(shrinkage=0.01)}
    return [
        1
        - model.fit(matrix[np.ix_(train, columns)], labels[train]).score(
            matrix[np.ix_(test, columns)], labels[test]
        )
        for model, columns in (
            (LinearDiscriminantAnalysis(solver="lsqr", **shrunk), prototypes),
            (KNeighborsClassifier(1, metric="precomputed"), train),
            (QuadraticDiscriminantAnalysis(solver="eigen", **shrunk), prototypes),
        )
    ]


def paper(samples, hz, labels):
    """The same steps, starts and splits as the product's, k-means on 500 prototypes included."""
    import sklearn.neighbors  # noqa: F401  imports are not timed
    from scipy.cluster.hierarchy import fcluster, linkage
    from scipy.optimize import linear_sum_assignment
    from scipy.spatial.distance import pdist, squareform
    from sklearn.cluster import KMeans
    from sklearn.metrics import confusion_matrix

    k, sizes = labels.max() + 1, np.bincount(labels)

    def matched(clusters):
        return linear_sum_assignment(confusion_matrix(clusters, labels), True)[1][clusters]

    def method():
        condensed = pdist(statsmodels_spectra(samples, hz), "cityblock") * (hz[1] - hz[0])
        matrix = squareform(condensed)
        found = [
            [matched(fcluster(linkage(condensed, name), k, "maxclust") - 1)] * RUNS
            for name in ("single", "average", "complete")
        ] + [[], []]
        for run in range(RUNS):
            shuffled = np.random.default_rng(run).permutation(len(matrix))
            points = matrix[:, shuffled[:500]]
            model = KMeans(k, init=points[shuffled[:k]], n_init=1, max_iter=100, tol=0)
            found[3].append(matched(model.fit_predict(points)))
            found[4].append(matched(k_centres(matrix, shuffled[:k])))
        errors = []
        for runs in [[labels] * RUNS, *found]:
            sound = [(np.bincount(own, minlength=k) >= 0.2 * sizes).all() for own in runs]
            if sum(sound) >= RUNS / 2:
                table = [classifier_errors(matrix, runs[i], i) for i in np.flatnonzero(sound)]
                errors += np.mean(table, axis=0).tolist()
        return (np.array(found) != labels).mean(axis=(1, 2)), errors

    statsmodels_spectra(samples[:1], hz)
    seconds, (mismatches, errors) = best_of(1, method)
    return {"seconds": seconds, "mismatches": mismatches, "errors": errors}


def neighbours(points, checked):
    """HNSW with the shortest search that reaches a recall of 0.99, and the exact answer."""
    import faiss

    def others(found, queries):
        return np.array([row[row != own][:10] for row, own in zip(found, queries, strict=True)])

    exact = others(faiss.knn(points[checked], points, 11)[1], checked)
    index = faiss.IndexHNSWFlat(points.shape[1], 32)
    building, _ = best_of(1, lambda: index.add(points))
    for index.hnsw.efSearch in (16, 24, 32, 48, 64, 96, 128, 192, 256):
        found = others(index.search(points[checked], 11)[1], checked)
        if (recall := (found[:, :, None] == exact[:, None]).any(axis=2).mean()) >= 0.99:
            break
    searching, _ = best_of(1, lambda: index.search(points, 11))
    return {"seconds": building + searching, "recall": recall, "exact": exact}


def datalab(features, labels):
    """Only the search for label errors, which is the least that Datalab can be asked for."""
    from cleanlab import Datalab

    def rank():
        lab = Datalab({"label": labels}, label_name="label", verbosity=0)
        lab.find_issues(features=features, issue_types={"label": {}})
        return np.argsort(lab.get_issues("label").label_score.to_numpy(), kind="stable")

    seconds, order = best_of(1, rank)
    return {"seconds": seconds, "order": order}


def table(path):
    """From a CSV file to an order: the neighbours' class shares, scored by cleanlab."""
    import pandas as pd
    from cleanlab.rank import get_label_quality_scores
    from sklearn.neighbors import NearestNeighbors
    from sklearn.preprocessing import scale

    def rank():
        rows = pd.read_csv(str(path), index_col="event_id")
        labels, names = pd.factorize(rows.pop("label"))
        near = NearestNeighbors(n_neighbors=10).fit(scale(rows)).kneighbors(return_distance=False)
        shares = np.eye(len(names))[labels[near]].mean(axis=1)
        return np.argsort(get_label_quality_scores(labels, shares), kind="stable")

    seconds, order = best_of(2, rank)
    return {"seconds": seconds, "order": order}


def resampler(times, values, port):
    """Serves one row per column of ``values``, until it is stopped."""
    import logging

    from dash import Dash, dcc
    from plotly.subplots import make_subplots
    from plotly_resampler import FigureResampler

    figure = FigureResampler(make_subplots(rows=values.shape[1], shared_xaxes=True))
    for row, line in enumerate(values.T, 1):
        figure.add_trace({"type": "scatter"}, hf_x=times, hf_y=line.copy(), row=row, col=1)
    app = Dash()
    app.layout = dcc.Graph("plot", figure=figure, style={"width": 900, "height": 520})
    figure.register_update_graph_callback(app, "plot")
    logging.getLogger("werkzeug").setLevel(logging.ERROR)
    app.run("127.0.0.1", int(port))


if __name__ == "__main__":
    task, folder = globals()[sys.argv[1]], Path(sys.argv[2])
    np.savez(folder / "out.npz", **task(**np.load(folder / "in.npz")))
