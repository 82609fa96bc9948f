"""A model's calls on new time or on another data set, and accepting them as labels."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from tremorlens.analysis.classifiers.problem import calls
from tremorlens.analysis.metrics import Confusion, Curve
from tremorlens.analysis.series import UNLABELLED, Array
from tremorlens.analysis.series.episodes import runs, segments
from tremorlens.data.errors import InputError
from tremorlens.data.store.records import Decision, Operation, as_one_step
from tremorlens.data.text import listing
from tremorlens.workflows.classifiers.scoring import as_decimals
from tremorlens.workflows.classifiers.study import Labelled
from tremorlens.workflows.core.access import acting_name
from tremorlens.workflows.core.keys import digest
from tremorlens.workflows.events.dataset import EventsDataset
from tremorlens.workflows.events.state import BULK, LabelState
from tremorlens.workflows.series.dataset import SeriesDataset
from tremorlens.workflows.series.state import CALLS, SeriesState

SURE = 0.9
"""By default, calls are accepted from this score up."""
NOTE = "accepted from the model"


@dataclass(frozen=True)
class CalledClass:
    """``position`` is its place among the classes of the predicted data set, or -1 if it is new.

    ``source`` is its place among those of the data set that the model learnt from.
    """

    name: str
    colour: str
    position: int
    source: int = field(compare=False)


@dataclass(frozen=True, eq=False)
class Calls:
    """What a model says about the events or the time that it did not train on. No label changes.

    Attributes
    ----------
    model
        The model's name, with its features and the data set that it learnt from.
    dataset
        The data set that is predicted.
    remarks
        What the reader must know before trusting the calls. If there are no calls, the reason.
    """

    model: str
    dataset: Labelled
    state: LabelState | SeriesState = field(repr=False)
    classes: Sequence[CalledClass] = field(repr=False)
    scores: Array = field(repr=False)
    """A row for each event or sample, NaN where there is no call. A column for each class."""
    data_version: str = field(repr=False)
    remarks: Sequence[str] = ()

    def __len__(self) -> int:
        return len(self.rows)

    @cached_property
    def called(self) -> Array:
        """Each row's place in ``classes``, or UNLABELLED."""
        return calls(self.scores)

    @cached_property
    def top_score(self) -> Array:
        return self.scores.max(axis=1)

    @cached_property
    def rows(self) -> Array:
        return np.flatnonzero(self.called != UNLABELLED)

    @property
    def names(self) -> list[str]:
        return [one.name for one in self.classes]

    def table(self) -> pd.DataFrame:
        """Return one row for each event or sample that is predicted.

        Returns
        -------
        DataFrame
            ``event_id`` or ``time``; its ``label`` now, if any; the model's ``call`` and that
            call's ``score``; and each class's score, as ``p_CLASS``. ``import_predictions`` reads
            such a table.
        """
        dataset, rows = self.dataset, self.rows
        table: dict[str, Any] = {}
        if isinstance(dataset, EventsDataset):
            table["event_id"] = dataset.stored.ids[rows]
        else:
            table["time"] = pd.to_datetime(dataset.times[rows], utc=True)
        table["label"] = self.state.classes.names_at(self.state.current[rows])
        table["call"] = np.array(self.names, dtype=object)[self.called[rows]]
        table["score"] = as_decimals(self.top_score[rows])
        for name, scores in zip(self.names, self.scores[rows].T, strict=True):
            table[f"p_{name}"] = as_decimals(scores)
        return pd.DataFrame(table)

    def spans(self) -> pd.DataFrame:
        """Return the unbroken runs of one call in a series, in time order.

        Returns
        -------
        DataFrame
            ``start``, ``end``, the ``call`` and its highest ``score`` in the span.
        """
        if not isinstance(self.dataset, SeriesDataset):
            raise InputError("Only a series has spans. The calls on events are in the table.")
        found, grid = segments(self.called), self.dataset.stored.grid
        highest = np.maximum.reduceat(self.top_score, found[:, 0])
        is_call = found[:, 2] != UNLABELLED
        first, stop, called = found[is_call].T
        start, end = (
            pd.to_datetime(grid.start_ns + at * grid.step_ns, utc=True) for at in (first, stop)
        )
        names = np.array(self.names, dtype=object)[called]
        scores = as_decimals(highest[is_call])
        return pd.DataFrame({"start": start, "end": end, "call": names, "score": scores})

    @cached_property
    def _truth(self) -> Array:
        """Each row's label as a place in ``classes``; past their end if the model lacks it.

        A label that was itself accepted from a model checks nothing, and neither do the labels of
        a data set that has none of the model's classes.
        """
        if all(one.position == UNLABELLED for one in self.classes):
            return np.full(len(self.called), UNLABELLED)
        places = np.full(len(self.state.classes) + 1, len(self.classes))
        for place, one in enumerate(self.classes):
            places[one.position] = place
        places[UNLABELLED] = UNLABELLED
        state = self.state
        if isinstance(state, LabelState):
            labels = np.where(state.bulk, UNLABELLED, state.teaching.current)
        else:
            labels = np.where(state.accepted(CALLS), UNLABELLED, state.current)
        return np.where(self.called == UNLABELLED, UNLABELLED, places[labels])

    @property
    def checked(self) -> int:
        """How many of the calls can be compared with a label."""
        return int(np.count_nonzero(self._truth != UNLABELLED))

    def summary(self, min_score: float = SURE) -> pd.DataFrame:
        """Count the calls of each class, and compare them with the labels where there are any.

        Parameters
        ----------
        min_score
            As for ``accept``.

        Returns
        -------
        DataFrame
            One row per ``class``: its ``calls``, and how many of those are ``to_accept``. Of the
            predicted events or samples, ``labelled`` have this class as their label. The labelled
            ones give ``precision``, ``recall``, ``f1``, ``auc`` and ``average_precision``.
        """
        count, truth = len(self.classes), self._truth
        judged = truth != UNLABELLED
        matrix = Confusion.of(truth, self.called, count + 1)
        table = pd.DataFrame(
            {
                "class": self.names,
                "calls": np.bincount(self.called[self.rows], minlength=count),
                "to_accept": np.bincount(self.called[self.acceptable(min_score)], minlength=count),
                "labelled": matrix.support[:count],
            }
            | {name: getattr(matrix, name)[:count] for name in ("precision", "recall", "f1")}
        )
        table["auc"] = table["average_precision"] = np.nan
        for place in np.flatnonzero(matrix.support[:count]):
            curve = Curve.of(truth[judged] == place, self.scores[judged, place])
            table.loc[place, ["auc", "average_precision"]] = curve.auc, curve.average_precision
        return table

    def _places_of(self, classes: Iterable[str] | None) -> list[int]:
        if classes is None:
            return list(range(len(self.classes)))
        place = {name.casefold(): at for at, name in enumerate(self.names)}
        place |= {name: at for at, name in enumerate(self.names)}
        wanted = [classes] if isinstance(classes, str) else list(classes)
        if unknown := [
            name for name in wanted if name not in place and name.casefold() not in place
        ]:
            raise InputError(
                f"The model has no class “{unknown[0]}”. It has {listing(self.names)}."
            )
        return [place[name if name in place else name.casefold()] for name in wanted]

    def acceptable(self, min_score: float, classes: Iterable[str] | None = None) -> Array:
        """The rows whose call is sure enough, and that have no label and no reviewer's word."""
        if not 0 <= min_score <= 1:
            raise InputError(f"The lowest score to accept is from 0 to 1, not {min_score:g}.")
        state = self.state
        if isinstance(state, LabelState):
            free = state.new & ~state.unticked
        else:
            free = (state.current == UNLABELLED) & ~state.opened
        is_chosen = np.isin(self.called, self._places_of(classes))
        return free & is_chosen & (self.top_score >= np.float32(min_score))

    def stamp(self, min_score: float, classes: Iterable[str] | None = None) -> str:
        """Names what ``accept`` would do, so that a page accepts only what it showed."""
        accepted = np.where(self.acceptable(min_score, classes), self.called, UNLABELLED)
        return digest([self.data_version, self.names, accepted])

    def operations(
        self, reviewer: str, min_score: float, classes: Iterable[str] | None = None
    ) -> list[Operation]:
        """The decisions that accept the calls: one for each class."""
        dataset, accepted, operations = self.dataset, self.acceptable(min_score, classes), []
        note = f"{NOTE} {self.model}, with a score of {min_score:g} or more"
        for place, name in enumerate(self.names):
            if not (own := accepted & (self.called == place)).any():
                continue
            operation = Operation("label", reviewer, class_name=name, note=note)
            if isinstance(dataset, EventsDataset):
                operation = replace(operation, event_ids=tuple(dataset.stored.ids[own]), mode=BULK)
            else:
                grid = dataset.stored.grid
                spans = (grid.start_ns + runs(own) * grid.step_ns).tolist()
                operation = replace(operation, spans_ns=tuple(map(tuple, spans)), mode=CALLS)
            operations.append(operation)
        return operations

    def accept(
        self, reviewer: str, min_score: float = SURE, classes: Iterable[str] | None = None
    ) -> int:
        """Give the calls as labels to what has none, as one step that one ``undo`` takes back.

        No label is replaced, even one that was given after these calls were made. A class that the
        data set lacks is added.

        Parameters
        ----------
        reviewer
            Who accepts them.
        min_score
            Accept only calls with this score or more. With 0, all of them.
        classes
            Accept only calls of these classes.

        Returns
        -------
        int
            How many events or samples were labelled.
        """
        dataset = self.dataset
        dataset.check_may_change()
        if dataset.live.data_version != self.data_version:
            raise InputError(f"“{dataset.name}” has had an import since. Predict it again.")
        if dataset.classes().codes[: len(self.state.classes)] != self.state.classes.codes:
            raise InputError(f"The classes of “{dataset.name}” have changed. Predict it again.")
        now = replace(self, state=dataset.state(), classes=self._with_todays_names())
        chosen = None if classes is None else [now.names[at] for at in self._places_of(classes)]
        if operations := now.operations(reviewer, min_score, chosen):
            colours = {one.name: one.colour for one in self.classes}
            dataset.record_operations(as_one_step(operations), colours)
        return int(now.acceptable(min_score, chosen).sum())

    def _with_todays_names(self) -> list[CalledClass]:
        names = self.dataset.classes().names
        return [
            one if one.position == UNLABELLED else replace(one, name=names[one.position])
            for one in self.classes
        ]


def held_out_precision(truth: Array, scores: Array, min_score: float) -> Array:
    """For each class, the share of the held-out calls with this score or more that were right."""
    called = calls(scores)
    sure = (truth != UNLABELLED) & (scores.max(axis=1) >= np.float32(min_score))
    return Confusion.of(truth[sure], called[sure], scores.shape[1]).precision


def last_acceptance(dataset: Labelled, reviewer: str) -> Decision | None:
    """A row of the reviewer's latest standing step that accepted a model's calls."""
    name = acting_name(reviewer)
    own = (d for d in reversed(dataset.standing()) if d.reviewer == name)
    return next((d for d in own if d.mode in (BULK, CALLS) and d.note.startswith(NOTE)), None)
