"""Applying a model: choosing it, and putting its scores in the classes of what it predicts."""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from tremorlens.analysis.classifiers.problem import as_classes
from tremorlens.analysis.classifiers.settings import CLUSTERING
from tremorlens.analysis.errors import AnalysisError
from tremorlens.analysis.series import UNLABELLED, Array
from tremorlens.data.errors import Choice, InputError
from tremorlens.data.series.grid import stamp
from tremorlens.data.text import counted, listing
from tremorlens.workflows.classifiers.added import check_estimator
from tremorlens.workflows.classifiers.calls import CalledClass, Calls
from tremorlens.workflows.classifiers.study import Labelled, Study, kept_models
from tremorlens.workflows.classifiers.training import (
    NewScores,
    Split,
    new_scores,
    times_of,
    train_and_score,
)
from tremorlens.workflows.core.classes import Classes, colour_besides
from tremorlens.workflows.core.predictions import Predictions
from tremorlens.workflows.series.dataset import SeriesDataset

if TYPE_CHECKING:
    from tremorlens.analysis.classifiers.estimators import Estimator

USUAL_MODELS = {"events": "forest", "series": "history"}


def applicable_models(study: Study) -> list[str]:
    """The usual one first. A clustering has no classes of its own; Classifiers accepts those."""
    trainable = [model for model in study.built_in if model not in CLUSTERING]
    trainable.sort(key=lambda model: model != USUAL_MODELS[study.dataset.kind])
    can_train = study.labelled and study.feature_sets
    return [*(trainable if can_train else []), *kept_models(study.dataset)]


def _checked_model(study: Study, model: str | None) -> str:
    if not (known := applicable_models(study)):
        needs = "waveforms or features" if study.labelled else "labels of two classes or more"
        raise AnalysisError(
            f"No model can learn from “{study.dataset.name}”: it needs {needs}. To predict it, "
            "train on another data set, or import a model's predictions."
        )
    if model is not None and model not in known:
        raise InputError(
            f"“{model}” is not a model that can predict. They are: {listing(known, 20)}.",
            Choice("model", known),
        )
    return model or known[0]


def _checked_features(study: Study, model: object, features: str | None) -> str:
    if model == "history":
        return "history"
    if not study.feature_sets:
        raise AnalysisError(f"“{study.dataset.name}” has no waveforms or features to learn from.")
    study.keys([], [features] if features else [])
    return features or study.feature_sets[0]


def _kept_scores(split: Split, name: str, model: Predictions) -> NewScores:
    if not split.is_own:
        raise InputError(
            f"The project holds only the scores of “{name}” for “{split.study.dataset.name}”, and "
            "not the model. Run the model on the other data, and import its predictions there."
        )
    table = model.for_classes(split.study.state.classes)
    table[~(split.wanted() & split.study.listed())] = np.nan
    return NewScores(table, model.knows(split.study.state.classes).astype(int), [])


def _in_target_classes(
    own: Classes, found: NewScores, theirs: Classes
) -> tuple[list[CalledClass], Array]:
    """Classes are matched by name, or else by the name that they were imported with."""
    places: dict[CalledClass, int] = {}
    known, mapping = np.flatnonzero(found.trained_on).tolist(), []
    for position in known:
        former = [code for code, at in own.position.items() if at == position]
        code = next(filter(None, map(theirs.find, [own.names[position], *former])), None)
        if code is None:
            called = CalledClass(own.names[position], own.colours[position], UNLABELLED, position)
        else:
            there = theirs.position[code]
            called = CalledClass(theirs.names[there], theirs.colours[there], there, position)
        mapping.append(places.setdefault(called, len(places)))
    table = as_classes(found.table[:, known], np.array(mapping, int), len(places))
    return _in_their_own_colours(list(places), theirs), table


def _in_their_own_colours(classes: list[CalledClass], theirs: Classes) -> list[CalledClass]:
    """A new class keeps its colour unless the data set uses that for another."""
    taken, recoloured = set(theirs.colours), []
    for one in classes:
        if one.position == UNLABELLED and one.colour in taken:
            one = replace(one, colour=colour_besides(taken | {other.colour for other in classes}))
        taken.add(one.colour)
        recoloured.append(one)
    return recoloured


def _trained_on_too(split: Split, predicted: Array) -> int:
    """How many predicted rows are at the very times of training samples, as in a copy."""
    if split.is_own:
        return 0
    trained = times_of(split.study.dataset)[split.labels() != UNLABELLED]
    return int(np.isin(times_of(split.target)[predicted], trained[~np.isnat(trained)]).sum())


def _remarks(split: Split, classes: list[CalledClass], table: Array) -> list[str]:
    target, remarks = split.target, []
    if repeated := _trained_on_too(split, ~np.isnan(table[:, 0])):
        remarks.append(
            f"The model trained on the same times as {counted(repeated, split.study.noun)} here. "
            "If that is the same activity, it agrees with the labels too well."
        )
    known = {one.position for one in classes}
    if lacking := [name for at, name in enumerate(target.classes().names) if at not in known]:
        remarks.append(f"The model never calls {listing(lacking)}, since it had no example.")
    new = [one.name for one in classes if one.position == UNLABELLED]
    if new and target.classes().names:
        advice = (
            " If it has the class under another name, rename one of the two." if lacking else ""
        )
        remarks.append(f"“{target.name}” has no class {listing(new)}. Accepting adds it.{advice}")
    if split.study.dataset.simulated and not target.simulated:
        remarks.append("The model was trained on simulated data.")
    if target.simulated and not split.study.dataset.simulated:
        remarks.append(f"“{target.name}” holds simulated data.")
    return remarks


def _described(split: Split, model: str, features: str) -> str:
    before = "" if split.after_ns is None else f" before {stamp(split.after_ns)}"
    columns = "" if features == model else f" ({features})"
    return f"{model}{columns}, trained on “{split.study.dataset.name}”{before}"


def predict(
    study: Study,
    model: "str | Estimator | None" = None,
    target: Labelled | None = None,
    features: str | None = None,
    after_ns: int | None = None,
) -> Calls:
    """``Events.predict`` describes the arguments."""
    target = study.dataset if target is None else target
    if getattr(target, "kind", None) != study.dataset.kind:
        raise InputError(
            f"A model that learnt from “{study.dataset.name}” can predict only another data set "
            f"of {study.dataset.kind}."
        )
    split = Split(study, target, after_ns)
    if model is None or isinstance(model, str):
        name = _checked_model(study, model)
        if kept := kept_models(study.dataset).get(name):
            found, described = _kept_scores(split, name, kept), f"“{name}”"
        else:
            features = _checked_features(study, name, features)
            found = new_scores(study, target, after_ns, name, features)
            described = _described(split, name, features)
    else:
        features = _checked_features(study, model, features)
        check_estimator(model)
        found = train_and_score(split, model, features)
        described = _described(split, type(model).__name__, features)
    state = target.state()
    classes, table = _in_target_classes(study.state.classes, found, state.classes)
    remarks = [*found.remarks, *_remarks(split, classes, table)]
    if np.isnan(table[:, 0]).all():
        remarks = [_why_no_calls(study, target, after_ns)]
    return Calls(described, target, state, classes, table, target.data_version, remarks)


def usual_start(study: Study) -> str:
    """Where everything has a label, a day from which to try a model; otherwise "".

    It leaves the last quarter of the events, or of the time in a series' episodes.
    """
    dataset, labels = study.dataset, study.problem.truth
    if Split(study, dataset).predicted().any():
        return ""
    background = dataset.background() if isinstance(dataset, SeriesDataset) else UNLABELLED
    times = times_of(dataset)[(labels != UNLABELLED) & (labels != background)]
    days = np.sort(times[~np.isnat(times)]).astype("datetime64[D]")
    later = days[3 * len(days) // 4 :]
    return str(later[0]) if len(later) and later[0] > days[0] else ""


def _why_no_calls(study: Study, target: Labelled, after_ns: int | None) -> str:
    noun = study.noun
    if after_ns is not None:
        return f"“{target.name}” has no {noun} to predict from {stamp(after_ns)} on."
    if not Split(study, target).wanted().any():
        return (
            f"Every {noun} of “{target.name}” has a label. Choose another data set, or a time "
            "from which to predict."
        )
    return f"The model has no data for the {noun}s of “{target.name}” that it could predict."
