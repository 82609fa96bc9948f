"""How well the tremor models find episodes: on simulated records with faults, and on Montserrat.

    python tremor_skill.py [FIRST_SEED]

The defaults were chosen on other seeds. "As published" is the best of the paper's six on linear
amplitudes with every fault left in. Average precisions are on each setting's own usable samples.
"""

import sys
import tempfile

import numpy as np
from sklearn.metrics import average_precision_score, roc_auc_score
from timing import SHARED, print_table

from support.records import add_record
from tremorlens import Project
from tremorlens.analysis.classifiers.settings import CLUSTERING, SUPERVISED
from tremorlens.data.simulated.records import simulate_record
from tremorlens.workflows.series.demo import add_demo

FRESH_SEED = 2000
# Seconds a sample, seconds an episode, stations, shape and samples.
RECORDS = {
    "1 s, 2 min": (1, 120, 3, "explosion", 40_000),
    "10 s, 30 min": (10, 1800, 2, "paroxysm", 40_000),
    "1 min, 10 min": (60, 600, 2, "explosion", 20_000),
    "1 min, 2 h": (60, 7200, 5, "paroxysm", 30_000),
    "10 min, 10 min": (600, 600, 2, "explosion", 20_000),
    "10 min, 30 min": (600, 1800, 1, "explosion", 20_000),
    "10 min, 2.5 h": (600, 9000, 4, "paroxysm", 20_000),
    "1 h, 1 day": (3600, 86_400, 3, "paroxysm", 10_000),
    "10 s, 20 min": (10, 1200, 3, "plateau", 30_000),
    "5 min, 1 h": (300, 3600, 2, "plateau", 20_000),
}


def skill(series, label, models, features=("pair",), **settings):
    """By model and feature set: the average precision and the area under the ROC curve."""
    study, target = series.study(**settings), series.class_position(label)
    judged = study.problem.truth >= 0
    actual = study.problem.truth[judged] == target
    return {
        (run.model, run.features): [
            measure(actual, run.scores[judged, target])
            for measure in (average_precision_score, roc_auc_score)
        ]
        for run in study.runs(study.keys(models, features))
    }


def compare(series, label):
    [(history, _)] = skill(series, label, ["history"]).values()
    others = skill(series, label, SUPERVISED + CLUSTERING, ("pair", "pca", "average"))
    lowest = min(auc for (model, _), (_, auc) in others.items() if model in SUPERVISED)
    series.overrule(series.times[0], series.times[-1], use=True, reviewer="benchmark")
    published = np.array(list(skill(series, label, SUPERVISED, amplitudes="linear").values()))
    series.undo_overrule("benchmark")
    best = max(precision for precision, _ in others.values())
    figures = history, best, published[:, 0].max(), lowest, published[:, 1].min()
    return [f"{figure:.2f}" for figure in figures]


def faults_found(series, record):
    """The share of the faulty samples that is left out, and how many sound ones are."""
    left_out = np.isnan(series.usable_values()) & np.isfinite(record.values)
    faulty = record.glitch | record.dead
    wrongly = left_out & ~faulty & ~record.saturated
    return [
        f"{left_out[faulty].mean():.0%}",
        f"{wrongly.sum()}, {wrongly[record.labels == 1].sum()}",
    ]


def main(project, first_seed):
    rows = {}
    for seed, (name, outline) in enumerate(RECORDS.items(), first_seed):
        record = simulate_record(*outline, seed=seed)
        series = add_record(project, record, name)
        rows[f"{name}, {outline[3]}s, {outline[2]}"] = compare(series, "episode") + faults_found(
            series, record
        )
    etna = project.series(add_demo(project, seed=first_seed).name)
    rows["The demo's kind of record, 17"] = [*compare(etna, "P"), "", ""]
    if (folder := SHARED / "tremor" / "montserrat_1996").exists():
        series = project.import_series(
            folder / "rsam.csv", labels=folder / "labels.csv", name="mvo"
        )
        rows["Montserrat 1996"] = [*compare(series, "collapse"), "", ""]
    headings = [
        "Sample, episode, kind, stations",
        "History",
        "Best other",
        "As published",
        "Lowest AUC",
    ]
    headings += ["As published", "Faults left out", "Sound ones, and those in episodes"]
    print_table(headings, [rows])


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Project.open(scratch), int(sys.argv[1]) if sys.argv[1:] else FRESH_SEED)
