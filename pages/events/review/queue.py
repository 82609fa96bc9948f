"""The list beside the event, as data for the page's script."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from tremorlens.pages.events.review.options import query_of, recent_labels_of
from tremorlens.pages.page import View
from tremorlens.workflows.api.events import Events
from tremorlens.workflows.events.assignments import OFFERED
from tremorlens.workflows.events.dataset import EventsDataset
from tremorlens.workflows.events.findings import follow_up
from tremorlens.workflows.events.inbox import with_suggestions
from tremorlens.workflows.events.lists import LISTS, listed
from tremorlens.workflows.events.measured_event import measurement_text
from tremorlens.workflows.events.ranked import RankedLabels
from tremorlens.workflows.events.state import NO_LABEL


def entry(dataset: EventsDataset, ranked: RankedLabels, row: int, blind: bool) -> dict[str, Any]:
    """One line of the list. Classes are positions; a blind line holds nothing that hints at one."""
    time = dataset.stored.times[row]
    line = {
        "id": dataset.stored.ids[row],
        "time": "" if np.isnat(time) else np.datetime_as_string(time, "ms").replace("T", " "),
    }
    if blind:
        return line | {"blind": True, "label": -1, "suggested": -1, "alternative": -1, "status": ""}
    state, score, confidence = ranked.state, ranked.score[row], ranked.confidence[row]
    is_new = state.current[row] == NO_LABEL and not np.isnan(confidence)
    return line | {
        "label": state.last_label(row),
        "status": state.status(row),
        "suggested": int(ranked.suggested[row]),
        "flagged": bool(ranked.flagged[row]),
        "alternative": int(ranked.alternative[row]),
        "score": None if np.isnan(score) or state.decided[row] else float(score),
        "confidence": float(confidence) if is_new else None,
    }


def _progress(ranked: RankedLabels, blind: bool) -> dict[str, Any]:
    """What was ``found`` would tell whether a blind decision matched the hidden label."""
    state = ranked.state
    found = {"changed": int(state.corrected.sum()), "flagged": int(ranked.flagged.sum())}
    return {
        "events": int(np.count_nonzero(~state.removed)),
        "reviewed": int(state.opened.sum()),
        "new": int(state.new.sum()),
        "found": None if blind else found,
    }


def next_rows(
    view: View[Events],
    reviewer: str,
    skip: np.ndarray,
    place: tuple[Sequence[int], Sequence[int]] | None,
    again: Sequence[int] = (),
) -> dict[str, Any]:
    """The best of the list that the browser has not been through, and how far the review is.

    ``place`` is the row on screen and those planned next. Scrolling far down the list gives none,
    and takes nothing from other reviewers. ``again`` are visited rows that an undo has changed.
    """
    dataset, query = view.dataset, query_of(view, reviewer)
    chosen = LISTS[query.list]
    ranked = recent_labels_of(view, query)
    state, blind = ranked.state, bool(chosen.mode)
    everything = listed(dataset, ranked, query)
    unseen = everything[~np.isin(everything, skip)]
    rows = (
        dataset.assignments.assign(reviewer, unseen, *place) if chosen.shared and place else unseen
    )
    if not blind:
        ranked = with_suggestions(dataset, ranked, [*rows[:OFFERED], *again])
    filters = (query.label, query.suggested, query.text.strip(), query.measure, *query.times)
    when_empty = chosen.when_empty
    if any(filters) and not blind:
        when_empty = query.times.problem() or "No event matches the filters."

    def line(row: int) -> dict[str, Any]:
        found = entry(dataset, ranked, row, blind)
        if query.measure and not blind:
            found["value"] = measurement_text(dataset, query.measure, row)
        return found

    return {
        "rows": [line(row) for row in rows[:OFFERED]],
        "visited": [line(row) for row in again],
        "more": len(rows) > OFFERED,
        "total": len(everything),
        "mode": chosen.mode,
        "whenEmpty": "The rest is with other reviewers." if len(rows) < len(unseen) else when_empty,
        "classes": [
            {"code": code, "name": name, "colour": colour}
            for code, name, colour in zip(
                state.classes.codes, state.classes.names, state.classes.colours, strict=True
            )
        ],
        "progress": _progress(ranked, blind),
        "askAgainInS": dataset.ranking.rest_s() if ranked.outdated else None,
        "alike": 0 if blind else len(follow_up(ranked, reviewer).rows),
    }
