"""Tables of how the classifiers do. Pages, the command and the API all read these."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import pandas as pd

from tremorlens.analysis.classifiers.settings import CLUSTERING, ClassifierSettings
from tremorlens.analysis.errors import AnalysisError
from tremorlens.analysis.metrics import (
    Confusion,
    Curve,
    resampled_average_precision,
    resampled_mean_average_precision,
)
from tremorlens.analysis.parallel import in_threads
from tremorlens.analysis.series import UNLABELLED, Array
from tremorlens.workflows.classifiers.added import added_remarks
from tremorlens.workflows.classifiers.study import VERSION, Run, Study, runs_together, study_labels
from tremorlens.workflows.core.results import result

CLASSIFY_COLUMNS = [
    "model",
    "features",
    "class",
    "precision",
    "recall",
    "f1",
    "auc",
    "average_precision",
]
RATES = ("true_negative_rate", "false_positive_rate", "false_negative_rate", "support")
OVERALL = ("accuracy", "kappa", "mcc", "macro_f1")


def confusion(study: Study, run: Run, against: Run | None = None) -> Confusion:
    """A model's calls against the labels, or against another model's calls."""
    target = study.problem.truth if against is None else against.calls
    return Confusion.of(target, run.calls, len(study.names))


def curve(study: Study, run: Run, target: int) -> Curve:
    judged = study.judged(run)
    return Curve.of(study.problem.truth[judged] == target, run.scores[:, target][judged])


def confusion_cell(study: Study, run: Run, against: Run | None, target: int, call: int) -> Array:
    """The samples that one cell of ``confusion`` counts."""
    targets = study.problem.truth if against is None else against.calls
    return np.flatnonzero((targets == target) & (run.calls == call))


def threshold_cell(
    study: Study, run: Run, target: int, threshold: float, is_target: bool, is_called: bool
) -> Array:
    """The samples that one cell of the two-class matrix at a threshold counts."""
    scores, own = run.scores[:, target], study.problem.truth == target
    called = scores >= scores.dtype.type(threshold)
    return np.flatnonzero(study.judged(run) & (own == is_target) & (called == is_called))


def _scored_classes(study: Study) -> list[int]:
    if study.labelled:
        return study.problem.occurring.tolist()
    return list(range(len(study.state.classes), len(study.names)))


@result(version=VERSION, inputs=lambda study, runs: (study.names, runs), labels=study_labels)
def all_scores(study: Study, runs: list[Run]) -> pd.DataFrame:
    """One row per run and class, with every per-class score and the run's overall ones."""
    classes = _scored_classes(study)

    def rows(run: Run) -> list[dict[str, object]]:
        heads: list[dict[str, object]] = [
            {"model": run.model, "features": run.features, "class": study.names[c]} for c in classes
        ]
        if not study.labelled:
            return heads
        matrix, curves = confusion(study, run), [curve(study, run, c) for c in classes]
        return [
            head
            | {name: getattr(matrix, name)[c] for name in ("recall", "f1", *RATES)}
            # A class that is never called has precision 0, as in scikit-learn.
            | {"precision": np.nan_to_num(matrix.precision[c])}
            | {"auc": own.auc, "average_precision": own.average_precision}
            | {name: getattr(matrix, name) for name in OVERALL}
            for head, c, own in zip(heads, classes, curves, strict=True)
        ]

    found = pd.DataFrame([row for part in in_threads(rows, runs) for row in part])
    return found.reindex(columns=[*CLASSIFY_COLUMNS, *RATES, *OVERALL])


def ranked_scores(study: Study, runs: list[Run], target: int | None) -> pd.DataFrame:
    """One row per run, best first: for one class, or the mean over all."""
    scores = all_scores(study, runs)
    if target is not None:
        scores = scores[scores["class"] == study.names[target]]
    means = scores.drop(columns="class").groupby(["model", "features"], sort=False).mean()
    return means.reset_index().sort_values("average_precision", ascending=False, kind="stable")


def class_scores(
    study: Study, models: Iterable[str] | None = None, features: Iterable[str] | None = None
) -> pd.DataFrame:
    """The table that ``tremorlens classify`` writes. With no labels its scores are blank."""
    if not (keys := study.keys(models, features)):
        needs = "k-means enough features" if "kmeans" in study.built_in else "waveforms or features"
        raise AnalysisError(
            f"None of these models can run. Supervised ones need labelled {study.noun}s of two "
            f"classes, and {needs}."
        )
    return all_scores(study, study.runs(keys))[CLASSIFY_COLUMNS].copy()


@result(
    version=VERSION,
    inputs=lambda study, run, target: (run, target, study.settings.protocol, study.settings.folds),
    labels=study_labels,
)
def precision_draws(study: Study, run: Run, target: int | None) -> Array:
    """Average precision over resampled episodes or blocks: of one class, or the mean of all.

    Draws of runs that are judged on the same samples pair up.
    """
    judged = study.judged(run)
    truth, scores = study.problem.truth[judged], run.scores[judged]
    units = study.problem.resampling_units(target, study.settings)[judged]
    if target is None:
        return resampled_mean_average_precision(truth, scores, units)
    return resampled_average_precision(truth == target, scores[:, target], units)


def fewest_units(study: Study, target: int | None) -> int:
    """In how many of the resampled units the class lies; of all classes, the one in fewest."""
    problem = study.problem
    units = problem.resampling_units(target, study.settings)
    classes = problem.occurring if target is None else [target]
    return min(len(pd.unique(units[problem.truth == code])) for code in classes)


def interval(draws: Array) -> tuple[float, float]:
    """The middle 95% of the draws."""
    low, high = np.nanpercentile(draws, [2.5, 97.5])
    return float(low), float(high)


def training_runs(study: Study, features: str) -> dict[str, list[Run]]:
    """The supervised models under each value of the setting ``training``."""
    keys = study.keys([m for m in study.plane_models if m not in CLUSTERING], [features])
    variants = [study.under(training=training) for training in study.trainings]
    runs = iter(runs_together([(variant, key) for variant in variants for key in keys]))
    return {training: [next(runs) for _ in keys] for training in study.trainings}


def training_comparison(study: Study, features: str, among: Array | None = None) -> pd.DataFrame:
    """F1 for each model and class, with a column for each way of training.

    All are judged on today's labels: of every sample, or of those ``among``.
    """
    truth = study.problem.truth
    truth = truth if among is None else np.where(among, truth, UNLABELLED)
    classes = np.unique(truth[truth != UNLABELLED])
    parts = {
        training: {
            (run.model, study.names[code]): f1
            for run in runs
            for code, f1 in zip(
                classes, Confusion.of(truth, run.calls, len(study.names)).f1[classes], strict=True
            )
        }
        for training, runs in training_runs(study, features).items()
    }
    return pd.DataFrame(parts).reset_index(names=["model", "class"])


def unlearned_samples(study: Study, model: str) -> Array:
    """The samples whose class this model had no example of when it was tested on them."""
    if model in CLUSTERING or model in study.added or not study.labelled:
        return np.zeros(len(study.state.current), bool)
    # The history model always trains on the full record.
    settings = replace(study.settings, training="full") if model == "history" else study.settings
    return _unlearned(study, settings)


@result(labels=study_labels, on_disk=False)
def _unlearned(study: Study, settings: ClassifierSettings) -> Array:
    return study.problem.unlearned(settings)


def unlearned_warning(study: Study, runs: Iterable[Run]) -> str:
    """Name the classes that some of these runs could not learn. Empty if there are none."""
    names = dict.fromkeys(
        study.names[code]
        for model in dict.fromkeys(run.model for run in runs)
        for code in np.unique(study.problem.truth[unlearned_samples(study, model)])
    )
    if not names:
        return ""
    advice = "Label more of it at another time"
    if study.settings.training == "subset":
        advice += ", or train on the full record"
    return " ".join(
        f"The class “{name}” could not be learned. Its examples are all in one fold, so the "
        "supervised models had none to train on when they were tested there. Do not judge them "
        f"by their scores for this class. {advice}."
        for name in names
    )


def remarks(study: Study, runs: list[Run]) -> list[str]:
    """What the reader must know before trusting these runs' scores."""
    if not study.labelled:
        return []
    found = [unlearned_warning(study, runs)]
    if study.settings.protocol == "shuffled":
        found.append(
            f"Shuffled folds test on neighbours of the training {study.noun}s, "
            "so the scores are too high."
        )
    return [*filter(None, found), *study.remarks(), *added_remarks(study, runs)]


def predictions(study: Study, runs: list[Run]) -> pd.DataFrame:
    """Each sample's label, the class that each run calls it, and each run's scores."""
    names = np.array([*study.names, ""], dtype=object)
    table = study.index() | {"label": names[study.state.current]}
    for run in runs:
        table[f"{run.model}_{run.features}"] = names[run.calls]
    for run in runs:
        for code in _scored_classes(study):
            column = f"{run.model}_{run.features}_{study.names[code]}"
            table[column] = as_decimals(run.scores[:, code])
    return pd.DataFrame(table)[study.listed()].reset_index(drop=True)


def as_decimals(scores: Array) -> Array:
    """Widen float32 through its shortest text, so that a score of 0.7 is not 0.69999999."""
    distinct, position = np.unique(scores, return_inverse=True)
    return distinct.astype(str).astype(float)[position]
