"""Where each event stands after the decisions so far."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ...data.records import Decision
from ..classes import Classes
from ..dataset import standing

NO_LABEL = -1


@dataclass(frozen=True)
class LabelState:
    """Labels are positions in ``classes``, one per catalogue row."""

    revision: int
    classes: Classes
    original: np.ndarray
    current: np.ndarray
    decided: np.ndarray
    """The latest word on the event gave it a label."""
    unsure: np.ndarray
    conflicted: np.ndarray
    """The latest decision was made without seeing a different one just before it."""
    history: Mapping[int, Sequence[Decision]]
    """The standing decisions of each row that has any, oldest first."""

    @property
    def opened(self) -> np.ndarray:
        return self.decided | self.unsure

    @property
    def changed(self) -> np.ndarray:
        return self.current != self.original

    def names(self, positions: np.ndarray) -> np.ndarray:
        return np.array([*self.classes.names, ""], dtype=object)[positions]


def replay(
    log: Sequence[Decision], original: np.ndarray, classes: Classes, row_of: Mapping[str, int]
) -> LabelState:
    history: defaultdict[int, list[Decision]] = defaultdict(list)
    current = original.copy()
    for decision in standing(log):
        row = row_of[decision.event_id or ""]
        history[row].append(decision)
        if decision.action == "label":
            current[row] = classes.position[decision.label]
    decided, unsure, conflicted = np.zeros((3, len(original)), dtype=bool)
    for row, decisions in history.items():
        (decided if decisions[-1].action == "label" else unsure)[row] = True
        conflicted[row] = len(decisions) > 1 and _overwrites(decisions, classes)
    revision = log[-1].revision if log else 0
    return LabelState(
        revision, classes, original, current, decided, unsure, conflicted, dict(history)
    )


def _overwrites(decisions: Sequence[Decision], classes: Classes) -> bool:
    last = decisions[-1]
    return last.seen is not None and any(
        earlier.revision > last.seen
        and earlier.origin != last.origin
        and earlier.action == "label"
        and classes.name_of(earlier.label) != classes.name_of(last.label)
        for earlier in decisions[:-1]
    )
