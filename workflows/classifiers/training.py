"""Training a model once, on all the labels, to score new time or another data set."""

import math
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from tremorlens.analysis.errors import AnalysisError
from tremorlens.analysis.series import UNLABELLED, Array
from tremorlens.data.errors import Choice, InputError
from tremorlens.data.series.grid import describe_step, stamp
from tremorlens.data.text import listing
from tremorlens.workflows.classifiers.event_columns import event_columns
from tremorlens.workflows.classifiers.event_study import EventStudy
from tremorlens.workflows.classifiers.series_study import SeriesStudy, station_order
from tremorlens.workflows.classifiers.study import VERSION, Labelled, Study
from tremorlens.workflows.core.progress import report_progress
from tremorlens.workflows.core.results import result
from tremorlens.workflows.events.dataset import EventsDataset
from tremorlens.workflows.events.evidence import usable_events
from tremorlens.workflows.series.dataset import SeriesDataset

if TYPE_CHECKING:
    from tremorlens.analysis.classifiers.history_features import Scales
    from tremorlens.analysis.classifiers.supervised import Model

# A column has shifted if most of its new values lie beyond these quantiles of the training values.
USUAL_RANGE = (0.01, 0.99)
FEWEST_FOR_A_SHIFT = 20
BATCH = 100_000


@dataclass(frozen=True)
class NewScores:
    """``table`` has a row for each of the target's, NaN where it is not predicted.

    ``trained_on`` counts the training samples of each class.
    """

    table: Array
    trained_on: Array
    remarks: list[str]


@dataclass(frozen=True)
class Split:
    """What a model trains on, and what it predicts.

    In the study's own data set it predicts what has no label, and in another one everything.
    With ``after_ns`` it trains on what is earlier, and predicts everything from that time on.
    """

    study: Study
    target: Labelled
    after_ns: int | None = None

    @property
    def is_own(self) -> bool:
        return self.target.name == self.study.dataset.name

    def before(self, labels: Array) -> Array:
        """Without the labels from ``after_ns`` on."""
        if self.after_ns is None:
            return labels
        is_earlier = times_of(self.study.dataset) < np.datetime64(self.after_ns, "ns")
        return np.where(is_earlier, labels, UNLABELLED)

    def labels(self) -> Array:
        """The labels to train on."""
        labels = self.before(self.study.problem.taught(self.study.settings))
        if len(np.unique(labels[labels != UNLABELLED])) < 2:
            when = "" if self.after_ns is None else f" before {stamp(self.after_ns)}"
            raise AnalysisError(
                f"A model needs labelled {self.study.noun}s of two classes or more, and "
                f"“{self.study.dataset.name}” has fewer{when}."
            )
        return labels

    def wanted(self) -> Array:
        """The target's rows that are to be predicted, if they have data."""
        if self.after_ns is not None:
            return times_of(self.target) >= np.datetime64(self.after_ns, "ns")
        if self.is_own:
            return self.study.problem.labels == UNLABELLED
        return np.ones(len(times_of(self.target)), bool)

    def predicted(self) -> Array:
        target = self.target
        if isinstance(target, EventsDataset):
            return self.wanted() & usable_events(target.stored)
        return self.wanted() & np.isfinite(target.network().average)


def times_of(dataset: Labelled) -> Array:
    return dataset.stored.times if isinstance(dataset, EventsDataset) else dataset.times


def _event_columns(
    study: EventStudy, target: EventsDataset, features: str, rows: Array
) -> tuple[Array, Array, list[str]]:
    """The columns that the predicted events have too: the study's, the target's, and the names."""
    if study.dataset.stored.dissimilarities is not None and target.name != study.dataset.name:
        raise InputError("A model that learnt from a matrix cannot predict another data set.")
    theirs, wanted = event_columns(target), study.column_names(features)
    shared = [n for n in wanted if n in theirs and np.isfinite(theirs[n].values[rows]).any()]
    if not shared:
        raise InputError(
            f"The events to predict in “{target.name}” have none of the model's features: "
            f"{listing(wanted)}.",
            Choice("features", study.feature_sets),
        )
    known = np.column_stack([study.columns[name].values for name in shared])
    return known, np.column_stack([theirs[name].values for name in shared]), shared


def _shared_channels(study: SeriesStudy, target: SeriesDataset) -> dict[int, int]:
    """For each of the study's channels that the target has too, its column there."""
    theirs = {name.casefold(): column for column, name in enumerate(target.channels)}
    own = [name.casefold() for name in study.dataset.channels]
    return {column: theirs[name] for column, name in enumerate(own) if name in theirs}


def _series_columns(study: SeriesStudy, target: SeriesDataset, features: str) -> Array:
    network = target.network()
    if features == "average":
        return network.average[:, None]
    shared, channels = _shared_channels(study, target), study.dataset.channels
    wanted = study.pair if features == "pair" else range(len(channels))
    is_measured = [np.isfinite(channel).any() for channel in network.filled.T]
    if lacking := [channels[c] for c in wanted if c not in shared or not is_measured[shared[c]]]:
        raise InputError(
            f"“{target.name}” has no data from {listing(lacking)}. The network average needs no "
            "station in common.",
            Choice("features", ["average"]),
        )
    return network.filled[:, [shared[column] for column in wanted]]


def _shifted(known: Array, unseen: Array, names: list[str]) -> list[str]:
    """The columns in which the new samples are unlike the training's, as after a new gain."""
    shifted = []
    for name, old, new in zip(names, known.T, unseen.T, strict=True):
        old, new = old[np.isfinite(old)], new[np.isfinite(new)]
        if min(len(old), len(new)) >= FEWEST_FOR_A_SHIFT:
            low, high = np.quantile(old, USUAL_RANGE)
            if np.mean((new < low) | (new > high)) > 0.5:
                shifted.append(name)
    return shifted


def _from_columns(
    split: Split, model: "Model", features: str, labels: Array, rows: Array
) -> tuple[Array, list[str]]:
    # scikit-learn takes a second to load, which kept results need not wait for.
    from tremorlens.analysis.classifiers.estimators import Training
    from tremorlens.analysis.classifiers.supervised import fit_supervised

    study, target, remarks = split.study, split.target, []
    names = study.column_names(features)
    if isinstance(study, EventStudy) and isinstance(target, EventsDataset):
        known, unseen, shared = _event_columns(study, target, features, rows)
        if lacking := [name for name in names if name not in shared]:
            remarks.append(f"Left out, since the predicted events lack them: {listing(lacking)}.")
        names = shared
    else:
        assert isinstance(study, SeriesStudy) and isinstance(target, SeriesDataset)
        known, unseen = study.samples(features), _series_columns(study, target, features)
        if target.step_s != study.dataset.step_s:
            step = describe_step(study.dataset.stored.grid.step_ns)
            remarks.append(
                f"The model learnt from samples of {step}, which vary differently from these."
            )
    # An event with no value at all, such as one with no embedding yet, gets no call.
    rows = rows[~np.isnan(unseen[rows]).all(axis=1)]
    known, labels = known[labels != UNLABELLED], labels[labels != UNLABELLED]
    if shifted := _shifted(known, unseen[rows], names):
        remarks.append(
            f"Most new values lie outside the range of the training in {listing(shifted)}. "
            "If the units or the instruments differ, do not trust the calls."
        )
    project, classes = study.projection(features)(known), study.problem.classes
    scorer = fit_supervised(model, Training(project(known), labels), study.settings, classes)
    table = np.full((len(unseen), classes), np.nan, np.float32)
    for first in range(0, len(rows), BATCH):
        report_progress("Predicting", first, len(rows))
        batch = rows[first : first + BATCH]
        table[batch] = scorer(project(unseen[batch]))
    return table, remarks


def _common_scales(
    usual: "Scales", source: SeriesDataset, target: SeriesDataset
) -> tuple["Scales", "Scales"]:
    """For each record, scales whose ticks last equally long, however the two are sampled."""
    steps = source.stored.grid.step_ns, target.stored.grid.step_ns
    shortest, tick_ns = math.lcm(*steps), usual.tick * steps[0]
    episode_ns, tick_ns = usual.episode * tick_ns, max(1, tick_ns // shortest) * shortest
    if tick_ns > episode_ns:
        raise InputError(
            f"“{source.name}” has a sample every {describe_step(steps[0])}, and “{target.name}” "
            f"every {describe_step(steps[1])}. Their common step is longer than an episode, so "
            "this model cannot follow the levels. Choose another.",
            Choice("model"),
        )
    own, theirs = (
        replace(usual, tick=tick_ns // step, episode=round(episode_ns / tick_ns)) for step in steps
    )
    return own, theirs


def _from_history(split: Split, labels: Array, rows: Array) -> tuple[Array, list[str]]:
    # Slow to load.
    from tremorlens.analysis.classifiers.history import apply_history
    from tremorlens.analysis.classifiers.history_features import Scales, history_features

    study, target = split.study, split.target
    assert isinstance(study, SeriesStudy) and isinstance(target, SeriesDataset)
    source, remarks = study.dataset, []
    shared = _shared_channels(study, target)
    own = [c for c in dict.fromkeys([*study.pair, *station_order(source)]) if c in shared]
    theirs = [shared[column] for column in own]
    if not own:
        count = min(len(source.channels), len(target.channels))
        own, theirs = station_order(source)[:count], station_order(target)[:count]
        remarks.append(
            "The two data sets have no station in common. Each station takes the place of one "
            "that is as typical of its network."
        )
    # Gaps keep their labels here, so that an episode with a gap in it still has its length.
    usual = Scales.of(split.before(study.problem.labels))
    scales, their_scales = _common_scales(usual, source, target)
    known = unseen = history_features(source.usable_values(), own, source.step_s, scales)
    if not split.is_own:
        unseen = history_features(target.usable_values(), theirs, target.step_s, their_scales)
    ticks, tick_of_row = np.unique(rows // their_scales.tick, return_inverse=True)
    table = np.full((len(target.times), study.problem.classes), np.nan, np.float32)
    table[rows] = apply_history(known, labels, unseen[ticks], scales, table.shape[1])[tick_of_row]
    return table, remarks


def train_and_score(split: Split, model: "Model", features: str) -> NewScores:
    if features == "history":  # as on the leaderboard, it always trains on the full record
        split = replace(split, study=split.study.under(training="full"))
    study, target = split.study, split.target
    labels, rows = split.labels(), np.flatnonzero(split.predicted())
    trained_on = np.bincount(labels[labels != UNLABELLED], minlength=study.problem.classes)
    if not len(rows):
        table = np.full((len(times_of(target)), len(trained_on)), np.nan, np.float32)
        return NewScores(table, trained_on, [])
    report_progress("Training the model")
    if features == "history":
        table, remarks = _from_history(split, labels, rows)
    else:
        table, remarks = _from_columns(split, model, features, labels, rows)
    if features in ("history", "average") and target.record.id != study.dataset.record.id:
        remarks.append(
            f"Levels are relative to the median of “{target.name}” itself, so that record must "
            "hold mostly quiet time."
        )
    return NewScores(table, trained_on, remarks)


def _inputs(
    study: Study, target: Labelled, after_ns: int | None, model: str, features: str
) -> list[object]:
    contents = target.name, target.data_version, target.cache.variant
    return [study.training_inputs((model, features)), contents, study.dataset.name, after_ns]


@result(version=VERSION, inputs=_inputs, labels=lambda study, *_: study.stamp, slow=True)
def new_scores(
    study: Study, target: Labelled, after_ns: int | None, model: str, features: str
) -> NewScores:
    """``train_and_score`` for a built-in model."""
    return train_and_score(Split(study, target, after_ns), model, features)
