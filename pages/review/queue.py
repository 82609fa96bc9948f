"""The list beside the event, as data for the page's script."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ...workflows.events.dataset import EventsDataset
from ...workflows.events.dealing import OFFERED
from ...workflows.events.judging import Verdicts
from ...workflows.events.lists import LISTS, listed
from ..page import View
from .options import query_of

UNDO_DEPTH = 200


def entry(dataset: EventsDataset, verdicts: Verdicts, row: int, blind: bool) -> dict[str, Any]:
    """One line of the list. Classes are positions; a blind line holds nothing that hints at one."""
    time = dataset.stored.times[row]
    line = {
        "id": dataset.stored.ids[row],
        "time": "" if np.isnat(time) else np.datetime_as_string(time, "ms").replace("T", " "),
    }
    if blind:
        return line | {"blind": True, "label": -1, "suggested": -1, "alternative": -1, "status": ""}
    state, score = verdicts.state, verdicts.score[row]
    return line | {
        **{"label": int(state.current[row]), "status": state.status(row)},
        **{"suggested": int(verdicts.suggested[row]), "flagged": bool(verdicts.flagged[row])},
        "alternative": int(verdicts.alternative[row]),
        "score": None if np.isnan(score) or state.decided[row] else float(score),
    }


def _undoable(dataset: EventsDataset, reviewer: str) -> list[dict[str, Any]]:
    operations: dict[str, list[str | None]] = {}
    for decision in reversed(dataset.standing()):
        if decision.reviewer == reviewer:
            if decision.operation not in operations and len(operations) == UNDO_DEPTH:
                break
            operations.setdefault(decision.operation, []).append(decision.event_id)
    return [{"id": id, "events": events[::-1]} for id, events in reversed(operations.items())]


def next_rows(
    view: View, reviewer: str, skip: np.ndarray, place: tuple[Sequence[int], Sequence[int]] | None
) -> dict[str, Any]:
    """The best of the list that the browser has not been through, and how far the review is.

    ``place`` is the row on screen and those planned next. Scrolling far down the list gives none,
    and takes nothing from other reviewers.
    """
    dataset, query = view.dataset, query_of(view, reviewer)
    chosen = LISTS[query.list]
    verdicts = dataset.judge.recent_verdicts(query.method, query.threshold)
    state, blind = verdicts.state, bool(chosen.mode)
    everything = listed(dataset, verdicts, query)
    unseen = everything[~np.isin(everything, skip)]
    rows = dataset.dealer.deal(reviewer, unseen, *place) if chosen.shared and place else unseen
    filtered = not blind and (query.label or query.suggested or query.text.strip())
    when_empty = "No event matches the filters." if filtered else chosen.when_empty
    answer = {
        "rows": [entry(dataset, verdicts, row, blind) for row in rows[:OFFERED]],
        **{"more": len(rows) > OFFERED, "total": len(everything), "mode": chosen.mode},
        "whenEmpty": "The rest is with other reviewers." if len(rows) < len(unseen) else when_empty,
        "classes": [
            {"code": code, "name": name, "colour": colour}
            for code, name, colour in zip(
                state.classes.codes, state.classes.names, state.classes.colours, strict=True
            )
        ],
        "progress": {
            **{"events": len(dataset), "reviewed": int(state.opened.sum())},
            **{"changed": int(state.changed.sum()), "flagged": int(verdicts.flagged.sum())},
        },
        "askAgainInS": dataset.judge.rest_s() if verdicts.outdated else None,
        "alike": 0 if blind else len(dataset.judge.follow_up(verdicts, reviewer).rows),
    }
    if not len(skip):
        answer["undoable"] = _undoable(dataset, reviewer)
    return answer
