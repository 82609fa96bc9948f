"""The lists of events that a reviewer can work through, filtered and sorted."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from tremorlens.workflows.events.blind_sample import sample_order
from tremorlens.workflows.events.dataset import THRESHOLD, EventsDataset
from tremorlens.workflows.events.findings import like_no_class
from tremorlens.workflows.events.inbox import SURE, inbox_of
from tremorlens.workflows.events.measurements import event_measurements
from tremorlens.workflows.events.periods import ANY_TIME, TimeRange
from tremorlens.workflows.events.ranked import RankedLabels
from tremorlens.workflows.events.state import AUDIT, CHECK, NO_LABEL, SECOND

SORTS = ("rank", "score", "time", "id", "label", "suggested", "measure")
NO_LIMITS = (-np.inf, np.inf)
DELETED = "deleted"


@dataclass(frozen=True)
class Query:
    """``label`` and ``suggested`` are class names, and ``text`` is sought in ids and times.

    ``measure`` is the measurement that ``limits`` apply to, and that the list can be sorted by.
    """

    list: str = "queue"
    label: str = ""
    suggested: str = ""
    text: str = ""
    sort: str = "rank"
    descending: bool = False
    method: str = "learning"
    threshold: float = THRESHOLD
    reviewer: str = ""
    sure: float = SURE
    times: TimeRange = ANY_TIME
    measure: str = ""
    limits: tuple[float, float] = NO_LIMITS

    @property
    def uses_suggestions(self) -> bool:
        """Whether the suggestions for new events decide what is listed, or in what order."""
        return bool(self.suggested) or self.sort in ("score", "suggested")


Rows = Callable[[EventsDataset, RankedLabels, Query], np.ndarray]


@dataclass(frozen=True)
class EventList:
    """A ``shared`` list is divided among its reviewers. One with a ``mode`` is blind."""

    title: str
    when_empty: str
    rows: Rows
    shared: bool = False
    mode: str = ""


def _waiting_where(wanted: Callable[[RankedLabels], np.ndarray]) -> Rows:
    return lambda _, ranked, __: ranked.waiting[wanted(ranked)[ranked.waiting]]


def _where(wanted: Callable[[EventsDataset, RankedLabels], np.ndarray]) -> Rows:
    return lambda dataset, ranked, _: np.flatnonzero(wanted(dataset, ranked))


def _latest_first(ranked: RankedLabels, wanted: np.ndarray) -> np.ndarray:
    rows = np.flatnonzero(wanted)
    history = ranked.state.history
    return rows[
        np.argsort([-history[row][-1].revision if row in history else 0 for row in rows.tolist()])
    ]


def _shuffled(wanted: np.ndarray) -> np.ndarray:
    """In one fixed random order, so that a reload does not shuffle the list."""
    order = np.random.default_rng(0).permutation(len(wanted))
    return order[wanted[order]]


def _audit(dataset: EventsDataset, ranked: RankedLabels, _: Query) -> np.ndarray:
    order = sample_order(dataset)
    return order[~ranked.state.opened[order]]


def _second(dataset: EventsDataset, ranked: RankedLabels, query: Query) -> np.ndarray:
    """Events that others have decided: those with the fewest opinions first."""
    state = ranked.state
    opinions = np.zeros(len(state.current), int)
    for row, decisions in state.history.items():
        reviewers = {decision.reviewer for decision in decisions}
        opinions[row] = 0 if query.reviewer in reviewers else len(reviewers)
    rows = _shuffled((opinions > 0) & state.opened & (dataset.stored.problems == ""))
    return rows[np.argsort(opinions[rows], kind="stable")]


LISTS = {
    "queue": EventList(
        "To review", "Every event has been reviewed.", lambda _, v, __: v.waiting, shared=True
    ),
    "flagged": EventList(
        "Flagged",
        "No event is flagged now. A blind sample will tell how many errors are left.",
        _waiting_where(lambda ranked: ranked.flagged),
        shared=True,
    ),
    "unlabelled": EventList(
        "Unlabelled",
        "Every event has a label.",
        _waiting_where(lambda ranked: ranked.state.unlabelled),
        shared=True,
    ),
    "doubtful": EventList(
        "Doubtful",
        "No new event is doubtful now. Go back to the Inbox to accept the sure ones.",
        lambda dataset, ranked, query: inbox_of(dataset, ranked, query.sure).doubtful,
        shared=True,
    ),
    "check": EventList(
        "Blind check",
        "No blind check is waiting. The Inbox shows the result.",
        lambda dataset, ranked, query: inbox_of(dataset, ranked, query.sure).to_check,
        shared=True,
        mode=CHECK,
    ),
    "bulk": EventList(
        "Bulk labels",
        "No unreviewed label was accepted in bulk.",
        _waiting_where(lambda ranked: ranked.state.bulk),
        shared=True,
    ),
    "strange": EventList(
        "Like no class",
        "Every event resembles some class.",
        lambda _, ranked, __: like_no_class(ranked),
    ),
    "duplicates": EventList(
        "Duplicates",
        "No event seems to be in the catalogue twice.",
        lambda dataset, *_: np.array(list(dataset.ranking.duplicates), dtype=int),
    ),
    "problems": EventList(
        "Data problems",
        "Every event has a usable signal.",
        _where(lambda dataset, _: dataset.stored.problems != ""),
    ),
    "audit": EventList(
        "Blind sample", "Draw a blind sample on the Quality page.", _audit, shared=True, mode=AUDIT
    ),
    "second": EventList(
        "Second opinion",
        "Nobody else has decided an event that you have not.",
        _second,
        shared=True,
        mode=SECOND,
    ),
    "settle": EventList(
        "To settle",
        "No label is disputed, unsure or in conflict with its source.",
        _where(lambda dataset, ranked: dataset.disputes(ranked.state).unsettled),
        shared=True,
    ),
    "decided": EventList(
        "Decided", "Nothing is decided yet.", lambda _, v, __: _latest_first(v, v.state.opened)
    ),
    "changed": EventList(
        "Changed", "No label has changed.", lambda _, v, __: _latest_first(v, v.state.corrected)
    ),
    "two-classes": EventList(
        "Two classes",
        "No event has a second class.",
        lambda _, ranked, __: _latest_first(ranked, ranked.state.second != NO_LABEL),
    ),
    "marked": EventList(
        "Marked",
        "No event is marked as noise, several events or badly cut.",
        lambda _, ranked, __: _latest_first(ranked, ranked.state.marked),
    ),
    "all": EventList("All events", "There are no events.", _where(lambda d, _: ~d.stored.removed)),
    DELETED: EventList(
        "Deleted",
        "The source has deleted no event.",
        _where(lambda dataset, _: dataset.stored.removed),
    ),
}


def listed(dataset: EventsDataset, ranked: RankedLabels, query: Query) -> np.ndarray:
    """The catalogue rows that the query asks for, in its order."""
    chosen, state, stored = LISTS[query.list], ranked.state, dataset.stored
    rows = chosen.rows(dataset, ranked, query)
    if query.list != DELETED:
        rows = rows[~state.removed[rows]]
    if chosen.mode:  # picking from a blind list would give the labels away, and bias a sample
        return rows
    if query.label:
        labels = state.current[rows]
        if query.list == DELETED:
            labels = np.array([state.last_label(row) for row in rows], dtype=int)
        rows = rows[state.classes.names_at(labels) == query.label]
    if query.suggested:
        rows = rows[state.classes.names_at(ranked.suggested[rows]) == query.suggested]
    if query.times != ANY_TIME:
        rows = rows[query.times.holds(stored.times[rows])]
    if text := query.text.strip().casefold():
        rows = rows[np.strings.find(dataset.search_text[rows], text) >= 0]
    if query.measure:
        values = event_measurements(dataset).values[query.measure]
        if query.limits != NO_LIMITS:
            rows = rows[(values[rows] >= query.limits[0]) & (values[rows] <= query.limits[1])]
        if query.sort == "measure":  # events that lack it come last, whichever the direction
            signed = -values[rows] if query.descending else values[rows]
            return rows[np.argsort(signed, kind="stable")]
    if query.sort in ("rank", "measure"):
        return rows
    keys = {
        "score": np.nan_to_num(np.where(state.new, 1 - ranked.confidence, ranked.score), nan=-1),
        "time": stored.times,
        "id": stored.ids,
        "label": state.current,
        "suggested": ranked.suggested,
    }[query.sort]
    rows = rows[np.argsort(keys[rows], kind="stable")]
    return rows[::-1] if query.descending else rows
