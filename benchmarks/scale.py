"""Spectra, distances, the paper's method, neighbours and ranking, each beside its peer.

The events are simulated. Name some of the parts on the command line to run only those.
"""

import sys
import tempfile
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
from scale_data import SAMPLES, Simulation
from scale_support import in_process
from sklearn.datasets import make_classification
from timing import ROOT, best_of, print_row

from tremorlens import Project
from tremorlens.analysis.mislabels.dissimilarity import l1_matrix
from tremorlens.analysis.mislabels.spectra import event_spectra
from tremorlens.analysis.ranking import Labels, Ranker, from_features
from tremorlens.analysis.ranking.axes import Axes
from tremorlens.analysis.ranking.described import described_traces
from tremorlens.analysis.ranking.neighbours import among_points
from tremorlens.analysis.ranking.sources import combined_points

SMALL, LARGE = 10_000, 100_000


@cache
def catalogue(count):
    simulation = Simulation(count)
    traces = simulation.traces()
    return simulation, traces, event_spectra(traces)


def spectra():
    _, traces, _ = catalogue(SMALL)
    seconds, ours = best_of(5, lambda: event_spectra(traces))
    peer = in_process(
        "spectra", samples=traces.samples.reshape(-1, SAMPLES), hz=ours.frequencies_hz
    )
    np.testing.assert_allclose(ours.by_event, peer["answer"], 1e-3)
    work = f"Spectra, {SMALL:,} events × {SAMPLES:,} samples"
    print_row(work, seconds, "10×", "statsmodels and `freqz` loop", peer["seconds"])
    print_row("The same", seconds, "", "statsmodels' fits alone", peer["fits_alone"])


def l1():
    points, rows = catalogue(SMALL)[2].by_event, np.arange(0, SMALL, 97)
    seconds, ours = best_of(7, lambda: l1_matrix(points))
    peer = in_process("l1", points=points, rows=rows)
    peers = (("SciPy `pdist`", "10×"), ("faiss", "2×"))
    for (name, target), theirs, answer in zip(peers, peer["seconds"], peer["answers"], strict=True):
        np.testing.assert_allclose(ours[rows], answer, 1e-5)
        print_row(f"L1 matrix, {SMALL:,} × {points.shape[1]}", seconds, target, name, theirs)


def paper():
    simulation, traces, found = catalogue(SMALL)
    given = {"samples": traces.samples.reshape(-1, SAMPLES), "labels": simulation.labels}
    ours = in_process("paper", [sys.executable, ROOT / "benchmarks" / "scale_paper.py"], **given)
    peer = in_process("paper", hz=found.frequencies_hz, **given)
    for table in ("mismatches", "errors"):
        np.testing.assert_allclose(ours[table], peer[table], atol=0.01)
    print_row(
        f"The paper's whole method on all of {SMALL:,} events ({ours['peak_gb']:.2f} GB)",
        ours["seconds"],
        "5×, in half the memory",
        f"statsmodels, SciPy and scikit-learn ({peer['peak_gb']:.2f} GB)",
        peer["seconds"],
    )


def neighbours():
    _, traces, found = catalogue(LARGE)
    _, described = described_traces(traces, found.traces, found.by_trace, found.frequencies_hz)
    everyone = np.arange(LARGE)
    points, checked = combined_points(Axes.for_catalogue(LARGE), described), everyone[::50]
    seconds, (ours, _) = best_of(2, lambda: among_points(points)(everyone, everyone, 10))
    peer = in_process("neighbours", points=points, checked=checked)
    recall = (ours[checked, :, None] == peer["exact"][:, None]).any(axis=2).mean()
    print_row(
        f"10 nearest of each of {LARGE:,} events × {points.shape[1]} (recall {recall:.3f})",
        seconds,
        "2×, recall 0.99",
        f"faiss HNSW (recall {peer['recall']:.3f})",
        peer["seconds"],
    )


def queue():
    simulation, _, found = catalogue(LARGE)
    features, given = np.log(found.by_event), simulation.labels
    labels, wrong = Labels(given, given, np.zeros(LARGE, bool), 4), given != simulation.truth
    seconds, ours = best_of(2, lambda: Ranker(from_features(features)).rank(labels).order)
    peer = in_process("datalab", features=features, labels=given)
    found, theirs = (wrong[order[: wrong.sum()]].mean() for order in (ours, peer["order"]))
    print_row(
        f"Features to ranked queue, {LARGE:,} × {features.shape[1]} (R-precision {found:.2f})",
        seconds,
        "2×",
        f"cleanlab Datalab, label errors only ({theirs:.2f})",
        peer["seconds"],
    )


def table():
    features, truth = make_classification(LARGE, 32, n_informative=16, n_classes=5, random_state=1)
    random = np.random.default_rng(1)
    wrong = random.random(LARGE) < 0.1
    given = np.where(wrong, (truth + random.integers(1, 5, LARGE)) % 5, truth)
    rows = pd.DataFrame(features).add_prefix("feature_").assign(label=np.array([*"ABCDE"])[given])

    def rank():
        with tempfile.TemporaryDirectory() as project:
            return Project.open(project).import_events(path, features=True).queue().event_id

    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "table.csv")
        rows.to_csv(path, index_label="event_id", float_format="%.6g")
        seconds, ours = best_of(2, rank)
        peer = in_process("table", path=str(path))
    orders = ours.astype(int).to_numpy(), peer["order"]
    found, theirs = (wrong[order[: wrong.sum()]].mean() for order in orders)
    print_row(
        f"A CSV file to a queue with reasons, {LARGE:,} × 32 (R-precision {found:.2f})",
        seconds,
        "3×",
        f"pandas, scikit-learn's neighbours and cleanlab's scores ({theirs:.2f})",
        peer["seconds"],
    )


if __name__ == "__main__":
    for part in (spectra, l1, paper, neighbours, queue, table):
        if part.__name__ in sys.argv or len(sys.argv) == 1:
            part()
