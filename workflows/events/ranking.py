"""Ranking the events again as decisions come, without making a reviewer wait."""

import threading
import time
from collections.abc import Callable
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from tremorlens.analysis import ranking as rankers
from tremorlens.analysis.ranking import Evidence, Labels, Ranker
from tremorlens.data.errors import InputError
from tremorlens.data.events.stored import StoredEvents
from tremorlens.workflows.core.classes import Classes
from tremorlens.workflows.core.predictions import Predictions
from tremorlens.workflows.events.evidence import NO_SIGNALS, EvidenceSource, has_signals
from tremorlens.workflows.events.ranked import RankedLabels
from tremorlens.workflows.events.state import NO_LABEL, LabelState

# Slow re-ranks one after another would take the processor from the browser. So after a slow one,
# Review's lists keep their order for REST times as long as it took.
SLOW_RANKING_S = 0.3
REST = 4
LONGEST_REST_S = 5


class Rankings:
    """What one set of imports has been ranked with, and its latest ranking by each method.

    It does not refer to its data set. So the two are freed as soon as a newer import replaces them,
    and not whenever Python next looks for cycles.
    """

    def __init__(self, stored: StoredEvents, cache_root: Path) -> None:
        self.source = EvidenceSource(stored, cache_root)
        self.has_signals = has_signals(stored)
        self.evidence: Evidence | None = None
        self.duplicates: dict[int, int] | None = None
        self.rankers: dict[str, Ranker] = {}
        self.latest: dict[str, RankedLabels] = {}
        self.lock = threading.Lock()
        self.rests_until = 0.0
        self._tables: tuple[object, dict[str, np.ndarray]] = None, {}

    @cached_property
    def analysts(self) -> np.ndarray | None:
        """A code for each event's analyst, or -1. None if the catalogue does not name several."""
        stored = self.source.stored
        if "analyst" not in stored.roles:
            return None
        names = stored.table[stored.roles["analyst"]].str.strip().str.casefold()
        codes = pd.factorize(names.mask(names == ""))[0]
        return codes if codes.max(initial=0) else None

    def tables(self, models: dict[str, Predictions], classes: Classes) -> dict[str, np.ndarray]:
        """The imported models' probabilities: the same object until they or the classes change.

        A model that was trained here knows only what the ranking knows, and is left out.
        """
        imported = [model for model in models.values() if model.trained is None]
        key = [(model.number, classes) for model in imported]
        if key != self._tables[0]:
            tables = {
                model.name: np.where(model.knows(classes), model.for_classes(classes), np.nan)
                for model in imported
            }
            self._tables = key, tables
        return self._tables[1]


class LiveRanking:
    """Keeps one data set's ranking up to date with its decisions."""

    def __init__(
        self,
        kept: Rankings,
        state: Callable[[], LabelState],
        models: Callable[[], dict[str, Predictions]],
    ) -> None:
        self._kept, self._state, self._models = kept, state, models
        self.has_signals = kept.has_signals

    def evidence(self) -> Evidence:
        if not self.has_signals:
            raise InputError(f"This data set {NO_SIGNALS}. Import them under its name.")
        kept = self._kept
        if kept.evidence is None:
            rankers.check_size(len(kept.source.stored), len(self._state().classes))
            kept.evidence = kept.source.evidence()
        return kept.evidence

    def is_ranked(self, method: str) -> bool:
        """Whether the slow, first ranking has been made."""
        return method in self._kept.latest

    def current(self, method: str, threshold: float) -> RankedLabels:
        if not self.has_signals:
            return RankedLabels(self._state(), None, threshold)
        kept, evidence = self._kept, self.evidence()
        with kept.lock:
            # Read inside the lock: callers that queued up behind one re-rank share the next.
            state, latest = self._state(), kept.latest.get(method)
            tables = kept.tables(self._models(), state.classes)
            used = latest.ranking.labels.predictions if latest and latest.ranking else None
            if latest is None or latest.state is not state or used is not tables:
                if method not in kept.rankers:
                    kept.rankers[method] = Ranker(evidence, method, kept.source.kernel)
                at_fit = kept.source.labels_at_fit(state.classes)
                labels = Labels(
                    *state.teaching,
                    len(state.classes),
                    at_fit=np.where(state.marked, NO_LABEL, at_fit),
                    bulk=state.bulk,
                    analysts=kept.analysts,
                    predictions=tables,
                )
                start, is_first = time.monotonic(), latest is None
                latest = RankedLabels(state, kept.rankers[method].rank(labels), threshold)
                if (taken_s := time.monotonic() - start) > SLOW_RANKING_S and not is_first:
                    kept.rests_until = time.monotonic() + min(REST * taken_s, LONGEST_REST_S)
            elif latest.threshold != threshold:
                latest = RankedLabels(state, latest.ranking, threshold)
            kept.latest[method] = latest
            return latest

    def rest_s(self) -> float:
        """How much longer Review's lists keep the last ranking."""
        return max(self._kept.rests_until - time.monotonic(), 0)

    def recent(self, method: str, threshold: float, row: int | None = None) -> RankedLabels:
        """Like ``current``, but use the last ranking where that is good enough.

        It is good enough for one ``row`` that has not been decided since, and for a list while
        ``rest_s`` lasts.
        """
        state, latest = self._state(), self._kept.latest.get(method)
        if latest and latest.state is not state and latest.state.classes == state.classes:
            if row is None:
                before = latest.state
                undone = (before.decided & ~state.decided | before.bulk & ~state.bulk).any()
                good_enough = self.rest_s() > 0 and not undone
            else:
                good_enough = latest.state.history.get(row) == state.history.get(row)
            if good_enough:
                return RankedLabels(state, latest.ranking, threshold, outdated=True)
        return self.current(method, threshold)

    @property
    def duplicates(self) -> dict[int, int]:
        """Each row that seems to be in the catalogue twice, and its other entry; pair by pair."""
        if self._kept.duplicates is None:
            pairs = rankers.duplicates(self.evidence()).tolist() if self.has_signals else []
            self._kept.duplicates = {
                row: other for a, b in pairs for row, other in ((a, b), (b, a))
            }
        return self._kept.duplicates
