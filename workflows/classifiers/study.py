"""The classifiers of one data set under one set of choices, with their results cached."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import groupby
from typing import Any, ClassVar, Self

import numpy as np

from tremorlens.analysis.classifiers.problem import (
    FitProjection,
    Problem,
    Scores,
    as_classes,
    calls,
)
from tremorlens.analysis.classifiers.settings import (
    EVENT_MODELS,
    MODELS,
    ClassifierSettings,
    settings_of,
)
from tremorlens.analysis.errors import AnalysisError
from tremorlens.analysis.series import UNLABELLED, Array
from tremorlens.data.errors import InputError
from tremorlens.workflows.classifiers.axes import Axis
from tremorlens.workflows.core.cache import Cache, NotReady, without_waiting
from tremorlens.workflows.core.keys import digest
from tremorlens.workflows.core.predictions import Predictions
from tremorlens.workflows.core.progress import report_progress
from tremorlens.workflows.core.results import result
from tremorlens.workflows.events.dataset import EventsDataset
from tremorlens.workflows.events.state import LabelState
from tremorlens.workflows.series.dataset import SeriesDataset
from tremorlens.workflows.series.state import SeriesState

VERSION = 5
BUILT_IN_NAMES = frozenset([*MODELS, *EVENT_MODELS])
IMPORTED = "imported"
"""The feature set of predictions that were made elsewhere."""
Labelled = EventsDataset | SeriesDataset
Key = tuple[str, str]
"""A model and its feature set. The history model brings its own, as an added model does."""
Trained = tuple[tuple[str, ...], Scores]
"""A model's scores, after the codes of the classes that it was trained on."""


@dataclass(frozen=True)
class Run:
    """One model's held-out scores, by position in the study's ``names``.

    ``key`` names its training and its mapping. ``stale`` says that the labels have changed since.
    """

    model: str
    features: str
    table: Array
    mapping: Array
    """The class of each column of ``table``: for a clustering, of each cluster."""
    classes: int
    key: str
    stale: bool
    cache: Cache = field(repr=False)

    def __repr__(self) -> str:
        return f"<Run of {self.model} on {self.features}: {len(self.table):,} samples>"

    @cached_property
    def scores(self) -> Array:
        return as_classes(self.table, self.mapping, self.classes)

    @property
    def calls(self) -> Array:
        return _calls(self)


@result(inputs=lambda run: run.key, on_disk=False)
def _calls(run: Run) -> Array:
    return np.append(run.mapping, UNLABELLED).astype(np.int16)[calls(run.table)]


@dataclass(frozen=True)
class Study(ABC):
    """What events and series share. A sample is one event, or one moment of a series.

    With ``allow_stale``, results from before the latest decisions are used rather than replaced.
    A saved version never uses results for other labels than its own.
    """

    dataset: Labelled
    state: LabelState | SeriesState
    settings: ClassifierSettings
    allow_stale: bool = field(default=False, kw_only=True)

    noun: ClassVar[str]
    """What people call a sample."""
    built_in: ClassVar[tuple[str, ...]]
    plane_models: ClassVar[tuple[str, ...]]
    """The built-in models that can learn from two columns alone."""
    trainings: ClassVar[tuple[str, ...]]
    """The values that the setting ``training`` can take."""

    @property
    @abstractmethod
    def problem(self) -> Problem: ...

    @property
    @abstractmethod
    def stamp(self) -> str:
        """Changes with the labels themselves, so that "keep" and an undone change cost nothing."""

    @property
    @abstractmethod
    def feature_sets(self) -> tuple[str, ...]:
        """The usual one first."""

    @property
    @abstractmethod
    def usual_class(self) -> int | None:
        """The class that pages and commands speak of unless given another; None for all."""

    @abstractmethod
    def index(self) -> dict[str, Array]:
        """The column that names each sample in a table."""

    @abstractmethod
    def samples(self, features: str) -> Array:
        """A feature set's columns, before any scaling or projection."""

    @abstractmethod
    def column_names(self, features: str) -> list[str]:
        """The names of the columns of ``samples``."""

    @abstractmethod
    def projection(self, features: str) -> FitProjection:
        """What each fold fits to its training samples, and applies before any model."""

    @abstractmethod
    def axis_names(self) -> list[str]: ...

    @abstractmethod
    def usual_axes(self) -> tuple[str, str]: ...

    @abstractmethod
    def axis(self, name: str, log: bool) -> Axis:
        """Only what is positive gets a log axis."""

    @abstractmethod
    def plane_projection(self, x: Axis, y: Axis) -> FitProjection: ...

    @abstractmethod
    def prominence(self) -> Array:
        """Where only some samples are drawn, those with the highest values are among them."""

    @abstractmethod
    def remarks(self) -> list[str]:
        """What makes every model's scores on these labels less than they seem."""

    def listed(self) -> Array:
        """The samples that a table of predictions has rows for."""
        return np.ones(len(self.state.current), bool)

    @cached_property
    def axis_titles(self) -> dict[str, str]:
        return {name: name for name in self.axis_names()}

    def __repr__(self) -> str:
        return f"<Study of {self.dataset.name!r}: {self.settings}>"

    @classmethod
    def setting_names(cls) -> list[str]:
        return ["protocol", "folds", "training", *settings_of(cls.built_in)]

    @classmethod
    def checked_settings(cls, given: Mapping[str, Any]) -> ClassifierSettings:
        known = cls.setting_names()
        if unknown := [name for name in given if name not in known]:
            raise InputError(f"“{unknown[0]}” is not a setting. They are: {', '.join(known)}.")
        if given.get("training", "full") not in cls.trainings:
            raise InputError(f"The setting training is one of: {', '.join(cls.trainings)}.")
        return ClassifierSettings(**given)

    def under(self, **settings: Any) -> Self:
        return replace(self, settings=replace(self.settings, **settings))

    @property
    def cache(self) -> Cache:
        return self.dataset.cache

    @property
    def accepts_stale(self) -> bool:
        return self.allow_stale and self.dataset.version is None

    @property
    def labelled(self) -> bool:
        """Whether there are two classes to tell apart."""
        return len(self.problem.occurring) > 1

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(self.state.classes.names)

    @property
    def colours(self) -> tuple[str, ...]:
        return tuple(self.state.classes.colours)

    @cached_property
    def added(self) -> dict[str, Predictions]:
        """People's own estimators and imported predictions, if they cover two classes or more."""
        if not (kept := kept_models(self.dataset)) or not self.labelled:
            return {}
        judged = self.problem.truth != UNLABELLED
        return {
            name: model
            for name, model in kept.items()
            if np.count_nonzero(np.bincount(self.problem.truth[judged & model.covered])) > 1
        }

    @property
    def models(self) -> list[str]:
        return [*self.built_in, *self.added]

    def judged(self, run: Run) -> Array:
        """The samples on which a run is scored. An added model may cover only some."""
        return (self.problem.truth != UNLABELLED) & ~np.isnan(run.table[:, 0])

    def keys(
        self, models: Iterable[str] | None = None, features: Iterable[str] | None = None
    ) -> list[Key]:
        """The combinations that can run; by default, of every model and feature set."""
        models = list(self.models if models is None else models)
        features = list(self.feature_sets if features is None else features)
        if not all(isinstance(model, str) for model in models):
            raise InputError("Name the models. To compare an estimator, give it to add_model.")
        for given, known in ((models, self.models), (features, self.feature_sets)):
            if unknown := [name for name in given if name not in known]:
                raise InputError(f"“{unknown[0]}” is not one of: {', '.join(known) or 'none'}.")
        return [(model, name) for model in models for name in self._runs_on(model, features)]

    def _runs_on(self, model: str, wanted: list[str]) -> list[str]:
        if model not in self.added:
            return self.features_for(model, wanted)
        trained = self.added[model].trained
        return [trained["features"] if trained else IMPORTED]

    def features_for(self, model: str, wanted: list[str]) -> list[str]:
        """The feature sets on which a built-in model runs when these are asked for."""
        return wanted if self.labelled else []

    def training_inputs(self, key: Key) -> list[object]:
        """All that a run depends on, besides the imports and the labels."""
        return [key, self.labelled, self.settings.affecting(key[0])]

    def cross_validate(self, models: Sequence[str], features: str) -> list[Scores]:
        # scikit-learn takes a second to load, which kept results need not wait for.
        from tremorlens.analysis.classifiers.evaluation import cross_validate

        samples, project = self.samples(features), self.projection(features)
        return cross_validate(models, samples, project, self.problem, self.settings)

    def column_classes(self, model: str, trained: Trained) -> Array:
        """The class of each column of a model's scores."""
        return np.array([self.state.classes.position[code] for code in trained[0]])

    def run(self, model: str, features: str | None = None) -> Run:
        """One model's held-out scores; by default on the usual feature set."""
        has_own = features in (None, model) or model in self.added
        wanted = self.feature_sets[:1] if has_own else [str(features)]
        if not (keys := self.keys([model], wanted)):
            raise AnalysisError(
                f"The {self.settings.distance} distance needs more features than this set has."
                if model == "kmeans"
                else f"This model needs labelled {self.noun}s of two classes or more."
            )
        return self.runs(keys)[0]

    def kept_runs(self, models: Iterable[str] | None, features: str) -> dict[str, Run]:
        """By model, the runs that need no training. All were trained on the same labels."""
        keys, runs = self.keys(models, [features]), []
        with without_waiting():
            try:
                runs = self.runs(keys)
            except NotReady:
                for key in keys:
                    with suppress(NotReady):
                        runs += replace(self, allow_stale=False).runs([key])
        return {run.model: run for run in runs}

    def run_among(self, models: Iterable[str] | None, model: str, features: str) -> Run:
        """One run as a page that compares ``models`` shows it."""
        kept = self.kept_runs(models, features).get(model)
        return kept or replace(self, allow_stale=False).run(model, features)

    def runs(self, keys: Sequence[Key]) -> list[Run]:
        """The runs. The built-in ones are all trained on the same labels."""
        trained = iter(runs_together([(self, key) for key in keys if key[0] not in self.added]))
        return [self._added_run(key) if key[0] in self.added else next(trained) for key in keys]

    def _added_run(self, key: Key) -> Run:
        model, classes = self.added[key[0]], self.state.classes
        table, name = model.for_classes(classes), digest([model.number, dict(classes.position)])
        return Run(*key, table, np.arange(len(classes)), len(classes), name, False, self.cache)


def kept_models(dataset: Labelled) -> dict[str, Predictions]:
    """The data set's predictions, by names that no built-in model has."""
    return {
        f"{name} ({IMPORTED})" if name.casefold() in BUILT_IN_NAMES else name: model
        for name, model in dataset.predictions().items()
    }


def study_labels(study: Study, *_: object) -> str:
    """The ``labels`` of a result whose first argument is a study."""
    return study.stamp


def _train(wanted: Sequence[tuple[Study, Key]]) -> Iterator[Trained]:
    """Neighbours in the list that share their features are trained together."""
    done = 0
    for (_, features), group in groupby(wanted, lambda call: (call[0].settings, call[1][1])):
        report_progress("Training and testing the models", done, len(wanted))
        studies, keys = zip(*group, strict=True)
        found = studies[0].cross_validate([model for model, _ in keys], features)
        yield from ((studies[0].state.classes.codes, scores) for scores in found)
        done += len(keys)


@result(
    version=VERSION,
    inputs=lambda study, key: study.training_inputs(key),
    labels=study_labels,
    slow=True,
    together=_train,
)
def _scores(study: Study, key: Key) -> Trained:
    return next(_train([(study, key)]))


def runs_together(wanted: Sequence[tuple[Study, Key]]) -> list[Run]:
    """Runs that are to be compared. The studies differ only in their settings.

    Either all were trained on today's labels, or all on the same earlier ones.
    """
    if not wanted:
        return []
    first = wanted[0][0]
    position = first.state.classes.position
    features = [key[1] for _, key in wanted]
    # A model that brings its own features takes longest, so it comes last.
    order = sorted(
        range(len(wanted)), key=lambda n: (features[n] not in first.feature_sets, features[n])
    )
    kept = _scores.gather(
        [wanted[number] for number in order],
        allow_stale=first.accepts_stale,
        usable=lambda trained: all(code in position for code in trained[0]),
    )
    trained, runs = dict(zip(order, kept.values, strict=True)), []
    for number, (study, key) in enumerate(wanted):
        table, mapping = trained[number][1].table, study.column_classes(key[0], trained[number])
        name = digest([study.training_inputs(key), kept.labels, mapping])
        stale = study.labelled and kept.stale
        runs.append(Run(*key, table, mapping, len(study.names), name, stale, study.cache))
    return runs
