"""Models that people add: their own estimators, and predictions that were made elsewhere.

Only held-out scores and decision regions are kept, never an estimator or its code.
"""

from collections.abc import Iterable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from tremorlens.analysis.errors import AnalysisError
from tremorlens.analysis.series import UNLABELLED, Array
from tremorlens.data.errors import InputError
from tremorlens.data.report import ImportReport
from tremorlens.data.store.records import checked_text
from tremorlens.data.text import counted, listing
from tremorlens.workflows.classifiers.axes import Axis
from tremorlens.workflows.classifiers.planes import fit_regions, kept_form
from tremorlens.workflows.classifiers.study import BUILT_IN_NAMES, Run, Study, kept_models
from tremorlens.workflows.core.predictions import Predictions

if TYPE_CHECKING:
    from tremorlens.analysis.classifiers.estimators import Estimator


def check_estimator(estimator: object) -> None:
    from tremorlens.analysis.classifiers.estimators import Estimator  # slow to load

    if isinstance(estimator, type) or not isinstance(estimator, Estimator):
        raise InputError(
            "An estimator is an object with the methods fit and predict, "
            "such as LogisticRegression()."
        )


def add_model(
    study: Study,
    name: str,
    estimator: "Estimator",
    features: str | None,
    axes: Sequence[tuple[str, str]],
    raw: bool,
) -> str:
    """Cross-validate an estimator on the study's folds, keep its results, and return its name."""
    from tremorlens.analysis.classifiers.evaluation import cross_validate  # slow to load

    study.dataset.check_may_change()
    if not isinstance(name, str):
        raise InputError("Give the model's name first, and then the estimator.")
    if (name := checked_text(name, "A model")).casefold() in BUILT_IN_NAMES:
        raise InputError(f"“{name}” is a built-in model. Choose another name.")
    check_estimator(estimator)
    if not study.labelled:
        raise AnalysisError(f"A model needs labelled {study.noun}s of two classes or more.")
    if not study.feature_sets:
        raise AnalysisError(f"“{study.dataset.name}” has no waveforms or features to learn from.")
    features = features or study.feature_sets[0]
    study.keys([], [features])
    planes = _planes(study, axes)
    project = study.projection(features)
    if raw:
        project = partial(_as_table, study.column_names(features))
    samples, settings = study.samples(features), study.settings
    [scores] = cross_validate([estimator], samples, project, study.problem, settings)
    drawn, arrays = kept_form(
        (x, y, fit_regions(study, x, y, {name: estimator}, raw)[name]) for x, y in planes
    )
    trained = {"features": features, "labels": study.stamp, "regions": drawn}
    described = " ".join(repr(estimator).split())
    study.dataset.keep_predictions(
        name,
        scores.table,
        study.state.classes.codes,
        trained=trained | {"folds": _fold_settings(study)},
        arrays=arrays,
        report=ImportReport([f"The held-out scores of “{name}” on “{features}”: {described}"]),
    )
    return name


def _planes(study: Study, axes: Sequence[tuple[str, str]]) -> list[tuple[Axis, Axis]]:
    """The usual pair of axes and those asked for, on each scale that the page can show."""
    if any(isinstance(pair, str) or len(pair) != 2 for pair in axes):
        raise InputError("Give the axes as a list of pairs, such as [('PC1', 'PC2')].")
    planes = {}
    for pair in [study.usual_axes(), *axes]:
        for log in (True, False):
            x, y = (study.axis(name, log) for name in pair)
            planes[x.name, x.log, y.name, y.log] = x, y
    return list(planes.values())


def _as_table(names: list[str], _training: Array) -> Any:
    """A projection that only names the columns."""
    return partial(pd.DataFrame, columns=names)


def _fold_settings(study: Study) -> dict[str, Any]:
    settings = study.settings
    subset = {"subset_hours": settings.subset_hours} if settings.training == "subset" else {}
    return {name: getattr(settings, name) for name in ("protocol", "folds", "training")} | subset


def _remarks_on(study: Study, model: Predictions) -> Iterable[str]:
    judged, noun = study.problem.truth != UNLABELLED, study.noun
    if model.trained is None:
        yield f"was made elsewhere. If it was trained on these {noun}s, its scores are too high."
    else:
        if model.trained["labels"] != study.stamp:
            yield "was trained on earlier labels. Add it again to train it on today's."
        if (folds := model.trained["folds"]) != _fold_settings(study):
            used = ", ".join(f"{name} = {value}" for name, value in folds.items())
            yield f"was tested with other settings than the built-in models ({used})."
    if (covered := int(model.covered[judged].sum())) < judged.sum():
        yield (
            f"has predictions for {covered:,} of {counted(judged.sum(), f'labelled {noun}')}, "
            "and is scored only on those."
        )
    known = model.knows(study.state.classes)
    if lacking := [study.names[code] for code in study.problem.occurring if not known[code]]:
        yield f"never predicts {listing(lacking)}."


def added_remarks(study: Study, runs: Iterable[Run]) -> list[str]:
    """For each added model among the runs, why it may not compare fairly with the others."""
    remarks = []
    for name in (run.model for run in runs if run.model in study.added):
        if found := list(_remarks_on(study, study.added[name])):
            remarks.append(f"“{name}” " + " It ".join(found))
    return remarks


def unscored_remark(study: Study) -> str:
    """Name the models that the project keeps and the leaderboard cannot show."""
    if not (names := [name for name in kept_models(study.dataset) if name not in study.added]):
        return ""
    return f"Not scored, for lack of predictions on two labelled classes: {listing(names)}."


def judged_alike(study: Study, runs: Sequence[Run]) -> bool:
    """Whether these runs are scored on the same samples."""
    first, *others = (study.judged(run) for run in runs)
    return all(np.array_equal(first, other) for other in others)
