"""The classifiers of a series: its stations, feature sets and clusterings."""

import zlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from functools import cached_property, partial
from typing import Any

import numpy as np

from tremorlens.analysis.classifiers.features import (
    Projection,
    fit_projection,
)
from tremorlens.analysis.classifiers.problem import Scores, match_classes
from tremorlens.analysis.classifiers.series_problem import SeriesProblem
from tremorlens.analysis.classifiers.settings import (
    CLUSTERING,
    DISTANCES,
    FEATURE_SETS,
    MODELS,
    PAPER_MODELS,
    ClassifierSettings,
)
from tremorlens.analysis.series import Array
from tremorlens.analysis.series.log_scale import is_heavy_tailed, knee_of
from tremorlens.analysis.series.network import typical_stations
from tremorlens.data.errors import InputError
from tremorlens.workflows.classifiers.axes import Axis, suits_log
from tremorlens.workflows.classifiers.study import VERSION, Key, Study, Trained, study_labels
from tremorlens.workflows.core.keys import digest
from tremorlens.workflows.core.results import no_inputs, result
from tremorlens.workflows.series.dataset import SeriesDataset
from tremorlens.workflows.series.joining import level_colours
from tremorlens.workflows.series.state import SeriesState

AVERAGE = "Network average"
AVERAGE_UNIT = "IQRs above median"


@dataclass(frozen=True, repr=False)
class SeriesStudy(Study):
    """``mappings`` gives a clustering's clusters, from quiet to loud, their classes by name.

    Until there are labels of two classes, only the clusterings run.
    """

    dataset: SeriesDataset
    state: SeriesState
    pair: tuple[int, ...]
    mappings: Mapping[str, Sequence[str]] = field(default_factory=dict)

    noun = "sample"
    built_in = MODELS
    plane_models = PAPER_MODELS
    trainings = ("full", "subset")

    @classmethod
    def of(
        cls,
        dataset: SeriesDataset,
        stations: Sequence[str] = (),
        mappings: Mapping[str, Sequence[str]] | None = None,
        allow_stale: bool = False,
        **settings: Any,
    ) -> "SeriesStudy":
        chosen = cls.checked_settings(settings)
        if len(stations) not in (0, 2):
            raise InputError("Name two stations, or none.")
        if others := set(mappings or {}) - set(CLUSTERING):
            raise InputError(f"Only {', '.join(CLUSTERING)} have clusters, not {min(others)}.")
        named = [dataset.channel(name) for name in stations] or station_order(dataset)[:2]
        pair = tuple(dict.fromkeys(named))
        return cls(dataset, dataset.state(), chosen, pair, mappings or {}, allow_stale=allow_stale)

    @classmethod
    def setting_names(cls) -> list[str]:
        return [entry.name for entry in fields(ClassifierSettings)]

    def __reduce__(self) -> tuple[Any, ...]:
        """A job gets the decisions as they were when it was asked for, and not the samples."""
        state = {f.name: getattr(self.state, f.name) for f in fields(self.state)}
        del state["stored"]
        return _reopened, (self.dataset, state, self.pair, self.settings)

    @cached_property
    def problem(self) -> SeriesProblem:
        return _problem(self)

    @cached_property
    def stamp(self) -> str:
        return label_stamp(self.dataset, self.state)

    @property
    def feature_sets(self) -> tuple[str, ...]:
        return FEATURE_SETS

    @cached_property
    def names(self) -> tuple[str, ...]:
        """The data set's classes and, while it is not labelled, one more for each cluster."""
        count = 0 if self.labelled else self.problem.cluster_count(self.settings)
        return (*self.state.classes.names, *(f"level {n + 1}" for n in range(count)))

    @cached_property
    def colours(self) -> tuple[str, ...]:
        own = self.state.classes.colours
        return (*own, *level_colours(len(self.names) - len(own), has_background=True))

    @cached_property
    def levels(self) -> Array:
        """Each class's median network average."""
        return _class_levels(self)

    @property
    def usual_class(self) -> int:
        """The loudest."""
        return int(np.nanargmax(self.levels))

    def index(self) -> dict[str, Array]:
        return {"time": self.dataset.times}

    def samples(self, features: str) -> Array:
        """Gaps are filled."""
        network = self.dataset.network()
        if features == "average":
            return network.average[:, None]
        return network.filled[:, self.pair] if features == "pair" else network.filled

    def column_names(self, features: str) -> list[str]:
        channels = list(self.dataset.channels)
        if features == "average":
            return [AVERAGE]
        return [channels[station] for station in self.pair] if features == "pair" else channels

    def feature_names(self, features: str) -> list[str]:
        """The names of what the models are given."""
        if features == "pca":
            return [f"PC{number + 1}" for number in range(self.width(features))]
        return self.column_names(features)

    @property
    def uses_logs(self) -> bool:
        """Whether the models are given log amplitudes."""
        chosen = self.settings.amplitudes
        return _has_heavy_tails(self.dataset) if chosen == "auto" else chosen == "log"

    def _knees(self, names: Sequence[str]) -> Array | None:
        if not self.uses_logs:
            return None
        # The average is in interquartile ranges, and signed. Components stay as they are.
        knees = {AVERAGE: 1.0} | dict(zip(self.dataset.channels, _knees(self.dataset), strict=True))
        return np.array([knees.get(name, np.nan) for name in names])

    def projection(self, features: str) -> Callable[[Array], Projection]:
        return partial(fit_projection, features, knees=self._knees(self.column_names(features)))

    def width(self, features: str) -> int:
        return min(3, len(self.column_names(features)))

    def axis_names(self) -> list[str]:
        return list(dict.fromkeys([*self.dataset.channels, AVERAGE, *self.feature_names("pca")]))

    def usual_axes(self) -> tuple[str, str]:
        x, y, *_ = *self.column_names("pair"), AVERAGE
        return x, y

    def axis(self, name: str, log: bool, measured_only: bool = False) -> Axis:
        """A station, the network average or a component."""
        dataset, network = self.dataset, self.dataset.network()
        if name == AVERAGE and name not in dataset.channels:
            return Axis(name, AVERAGE_UNIT, network.average, False)
        if name in (names := self.feature_names("pca")) and name not in dataset.channels:
            projected = components(self)(network.filled)[:, names.index(name)]
            return Axis(name, "standardised", projected, False)
        station = dataset.channel(name)
        values = (dataset.usable_values() if measured_only else network.filled)[:, station]
        return Axis(name, dataset.units[station], values, log and suits_log(values))

    def plane_projection(self, x: Axis, y: Axis) -> Callable[[Array], Projection]:
        """A log axis changes only the view."""
        return partial(fit_projection, "pair", knees=self._knees([x.name, y.name]))

    def prominence(self) -> Array:
        return self.problem.amplitude

    def remarks(self) -> list[str]:
        shares = {
            "a clustering of": self.state.clustered_share,
            "a model's calls on": self.state.called_share,
        }
        return [
            f"{share:.0%} of the labels were accepted from {source} this same tremor. "
            "High scores show that models can repeat it, not that it is right."
            for source, share in shares.items()
            if share > 0.1
        ]

    def features_for(self, model: str, wanted: list[str]) -> list[str]:
        if not (self.labelled or model in CLUSTERING):
            return []
        if model == "kmeans":
            fewest = DISTANCES[self.settings.distance]
            return [features for features in wanted if self.width(features) >= fewest]
        return ["history"] if model == "history" else wanted

    def training_inputs(self, key: Key) -> list[object]:
        pair = self.pair if key[1] in ("pair", "history") else ()
        return [*super().training_inputs(key), pair]

    def cross_validate(self, models: Sequence[str], features: str) -> list[Scores]:
        if features != "history":
            return super().cross_validate(models, features)
        # Slow to load.
        from tremorlens.analysis.classifiers.history import cross_validate_history
        from tremorlens.analysis.classifiers.history_features import Scales, history_features

        dataset, scales = self.dataset, Scales.of(self.problem.labels)
        stations = list(dict.fromkeys([*self.pair, *station_order(dataset)]))
        table = history_features(dataset.usable_values(), stations, dataset.step_s, scales)
        return [cross_validate_history(table, scales, self.problem, self.settings)]

    def column_classes(self, model: str, trained: Trained) -> Array:
        if (levels := trained[1].levels) is None:
            return super().column_classes(model, trained)
        return self.mapping(model, levels)

    def mapping(self, model: str, cluster_levels: Array) -> Array:
        """Each cluster's class: the user's choice, or else by order of median amplitude."""
        if not self.labelled:
            return len(self.state.classes) + np.arange(len(cluster_levels))
        mapping = match_classes(cluster_levels, self.levels)
        for cluster, name in enumerate(self.mappings.get(model, ())[: len(mapping)]):
            if name:
                mapping[cluster] = self.dataset.class_position(name)
        return mapping


def _reopened(
    dataset: SeriesDataset,
    state: dict[str, Any],
    pair: tuple[int, ...],
    settings: ClassifierSettings,
) -> SeriesStudy:
    return SeriesStudy(dataset, SeriesState(stored=dataset.stored, **state), settings, pair)


@result(inputs=no_inputs, labels=lambda _, state: (state.revision, state.classes), on_disk=False)
def label_stamp(dataset: SeriesDataset, state: SeriesState) -> str:
    return digest([zlib.crc32(state.current.data), state.classes.codes])


@result(labels=study_labels, on_disk=False)
def _problem(study: SeriesStudy) -> SeriesProblem:
    dataset, state = study.dataset, study.state
    amplitude = dataset.network().average
    return SeriesProblem(state.current, len(state.classes), amplitude, dataset.step_s)


@result(version=VERSION, labels=study_labels)
def _class_levels(study: SeriesStudy) -> Array:
    return study.problem.class_levels()


@result(version=VERSION)
def station_order(dataset: SeriesDataset) -> list[int]:
    """Channels, those that best stand for the network first."""
    return typical_stations(dataset.usable_values(), dataset.network().average)


@result()
def _knees(dataset: SeriesDataset) -> Array:
    return np.array([knee_of(channel) for channel in dataset.usable_values().T])


@result()
def _has_heavy_tails(dataset: SeriesDataset) -> bool:
    channels = zip(dataset.usable_values().T, _knees(dataset), strict=True)
    return any(is_heavy_tailed(channel) for channel, knee in channels if np.isfinite(knee))


@result(version=VERSION, inputs=lambda study: study.uses_logs, slow=True)
def components(study: SeriesStudy) -> Projection:
    """Principal components of the whole record. Cross-validation fits its own in each fold."""
    return study.projection("pca")(study.samples("pca")[study.problem.recorded])
