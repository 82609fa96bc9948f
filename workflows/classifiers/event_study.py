"""The classifiers of an events data set: its feature sets, axes and folds."""

from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np

from tremorlens.analysis.classifiers.event_features import is_heavy_tailed, standardise
from tremorlens.analysis.classifiers.event_problem import EventProblem
from tremorlens.analysis.classifiers.features import COMPONENTS
from tremorlens.analysis.classifiers.problem import FitProjection
from tremorlens.analysis.classifiers.settings import EVENT_MODELS
from tremorlens.analysis.series import UNLABELLED, Array
from tremorlens.data.errors import InputError
from tremorlens.data.text import listing
from tremorlens.workflows.classifiers.axes import Axis
from tremorlens.workflows.classifiers.event_columns import (
    SIGNAL_VERSIONS,
    Column,
    event_columns,
    first_copy,
)
from tremorlens.workflows.classifiers.study import Key, Study, study_labels
from tremorlens.workflows.core.keys import digest
from tremorlens.workflows.core.results import no_inputs, result
from tremorlens.workflows.events.clusters import points_of
from tremorlens.workflows.events.dataset import THRESHOLD, EventsDataset
from tremorlens.workflows.events.evidence import usable_events
from tremorlens.workflows.events.ranked import RankedLabels
from tremorlens.workflows.events.state import LabelState

BULK_SHARE = 0.1
USUAL_AXES = ("duration_s", "frequency_index")
COMPONENT_AXES = {f"PC{n}": f"Principal component {n}" for n in range(1, COMPONENTS + 1)}
MAP_AXES = {"map_1": "Map, first axis", "map_2": "Map, second axis"}


@dataclass(frozen=True, repr=False)
class EventStudy(Study):
    """A sample is a catalogue row. Marked events and data problems neither teach nor are scored."""

    dataset: EventsDataset
    state: LabelState

    noun = "event"
    built_in = plane_models = EVENT_MODELS
    trainings = ("full", "before-review")

    @classmethod
    def of(cls, dataset: EventsDataset, allow_stale: bool = False, **settings: Any) -> "EventStudy":
        chosen = cls.checked_settings(settings)
        return cls(dataset, dataset.state(), chosen, allow_stale=allow_stale)

    def __reduce__(self) -> tuple[Any, ...]:
        """A job gets the decisions as they were when it was asked for, and not the columns."""
        return EventStudy, (self.dataset, self.state, self.settings)

    @cached_property
    def problem(self) -> EventProblem:
        return _problem(self)

    @cached_property
    def stamp(self) -> str:
        state = self.state
        return digest([state.teaching.current, state.original, state.classes.codes])

    @cached_property
    def columns(self) -> dict[str, Column]:
        return event_columns(self.dataset)

    @cached_property
    def feature_sets(self) -> tuple[str, ...]:
        groups = [column.group for column in self.columns.values() if column.group]
        if not groups:
            return ()
        parts = list(dict.fromkeys(groups)) if len(set(groups)) > 1 else []
        return ("all", *parts, *(["pca"] if len(groups) > COMPONENTS else []))

    @property
    def usual_class(self) -> None:
        return None

    def index(self) -> dict[str, Array]:
        return {"event_id": self.dataset.stored.ids}

    def listed(self) -> Array:
        return ~self.state.removed

    def column_names(self, features: str) -> list[str]:
        return [
            name
            for name, column in self.columns.items()
            if column.group and features in ("all", "pca", column.group)
        ]

    def samples(self, features: str) -> Array:
        """NaN where an event lacks a value."""
        return np.column_stack([self.columns[name].values for name in self.column_names(features)])

    def projection(self, features: str) -> FitProjection:
        return partial(standardise, components=COMPONENTS if features == "pca" else None)

    def training_inputs(self, key: Key) -> list[object]:
        return [*super().training_inputs(key), SIGNAL_VERSIONS]

    @cached_property
    def axis_titles(self) -> dict[str, str]:
        made = COMPONENT_AXES if "pca" in self.feature_sets else {}
        made = made | (MAP_AXES if self.dataset.ranking.has_signals else {})
        own = {name: column.title for name, column in self.columns.items()}
        # A spectrum or an embedding has many columns, which would hide the others in a list.
        many = ("spectrum", "embeddings")
        first = [name for name, column in self.columns.items() if column.group not in many]
        return {name: (made | own)[name] for name in [*first, *made, *own]}

    def axis_names(self) -> list[str]:
        return list(self.axis_titles)

    def usual_axes(self) -> tuple[str, str]:
        names = self.axis_names()
        wanted = [USUAL_AXES, tuple(COMPONENT_AXES)[:2]]
        x, y, *_ = next((pair for pair in wanted if set(pair) <= set(names)), names * 2)
        return x, y

    def axis(self, name: str, log: bool) -> Axis:
        """A measurement, a feature, a catalogue's column, a component or an axis of the map."""
        if name not in self.axis_titles:
            raise InputError(
                f"“{name}” is not an axis. They are: {listing(self.axis_names(), 20)}."
            )
        if name in self.columns:
            unit, values = self.columns[name].unit, self.columns[name].values
        elif name in COMPONENT_AXES:
            unit, values = "standardised", _components(self)[:, list(COMPONENT_AXES).index(name)]
        else:
            unit, values = "dissimilarity", _map(self.dataset)[:, list(MAP_AXES).index(name)]
        values = np.where(self.problem.recorded & np.isfinite(values), values, np.nan)
        return Axis(self.axis_titles[name], unit, values, log and is_heavy_tailed(values))

    def plane_projection(self, x: Axis, y: Axis) -> FitProjection:
        """Models learn on the scales that are drawn."""
        return partial(standardise, log=(x.log, y.log))

    def ranked(self) -> RankedLabels:
        return self.dataset.ranking.current("learning", THRESHOLD)

    def prominence(self) -> Array:
        return np.nan_to_num(self.ranked().score)

    @property
    def reviewed(self) -> Array:
        """The events that teach something else than they did before review."""
        return self.problem.recorded & (self.problem.labels != self.problem.before_review)

    def remarks(self) -> list[str]:
        found, is_timed = [], (self.problem.blocks(self.settings) >= 0).any()
        if self.settings.protocol == "blocks" and self.feature_sets and not is_timed:
            found.append(
                "Most events have no time of their own, so the folds are random. If similar "
                "events come in swarms, the scores are too high."
            )
        if (share := self.state.bulk[self.problem.truth != UNLABELLED].mean()) > BULK_SHARE:
            found.append(
                f"{share:.0%} of the labels were accepted in bulk from suggestions. High scores "
                "show that models can repeat those, not that they are right."
            )
        if copies := [name for name, column in self.columns.items() if column.copies_label]:
            found.append(
                f"Left out of the features, since one value marks a class: {listing(copies)}."
            )
        return found


@result(inputs=no_inputs, labels=study_labels, on_disk=False)
def _problem(study: EventStudy) -> EventProblem:
    stored, state = study.dataset.stored, study.state
    seconds = (stored.times - np.datetime64(0, "s")) / np.timedelta64(1, "s")
    return EventProblem(
        state.teaching.current,
        len(state.classes),
        usable_events(stored),
        state.original,
        seconds,
        first_copy(study.dataset),
    )


@result(inputs=no_inputs, on_disk=False)
def _components(study: EventStudy) -> Array:
    """Of all the events. Cross-validation fits its own in each fold."""
    samples = study.samples("pca")
    found = study.projection("pca")(samples[study.problem.recorded])(samples)
    return np.pad(found, [(0, 0), (0, COMPONENTS - found.shape[1])])


def _map(dataset: EventsDataset) -> Array:
    """The map of the Clusters page, which shows a sample of a large catalogue."""
    points = np.full((len(dataset.stored), 2), np.nan)
    points[dataset.ranking.evidence().sample] = points_of(dataset, "paper")
    return points
