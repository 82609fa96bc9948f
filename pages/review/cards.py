"""Everything that Review shows of one event, as data for the page's script."""

from dataclasses import replace
from typing import Any

import numpy as np

from ...analysis import exhibit as shown
from ...components.events import thumbnails
from ...components.events.evidence import evidence_figure
from ...components.figures import packed
from ...workflows.events import exhibits
from ...workflows.events.dataset import EventsDataset
from ...workflows.events.exhibits import Lens
from ...workflows.events.judging import Verdicts
from ...workflows.events.lists import LISTS
from ...workflows.events.state import NO_LABEL, LabelState
from ..page import View
from .options import lens_of, query_of
from .queue import entry

NEIGHBOURS_SHOWN = 6
COLUMNS_SHOWN = 8
BLIND = "Judge it from the signal alone: its label and the suggestion are hidden."


def thumbnail(dataset: EventsDataset, row: int, lens: Lens, top_hz: float = 0) -> dict[str, str]:
    """The event's leading record: a waveform ``path``, or given ``top_hz`` an ``image``."""
    records = exhibits.records_of(dataset, row)
    if not records:
        return {}
    record = records[exhibits.leading(records, lens.channel)]
    window_s = exhibits.window_for([record], lens.window_s)
    if top_hz and (picture := shown.sonogram(record, window_s, thumbnails.COLUMNS)):
        return {
            "image": thumbnails.spectrogram_thumbnail(picture, top_hz),
            "channel": record.channel,
        }
    wiggle = shown.wiggle(record, lens.band, window_s, thumbnails.POINTS)
    return {"path": thumbnails.waveform_path(wiggle, window_s), "channel": record.channel}


def _history(dataset: EventsDataset, verdicts: Verdicts, row: int) -> list[dict[str, Any]]:
    state, event_id = verdicts.state, dataset.stored.ids[row]
    kept = {decision.revision for decision in state.history.get(row, ())}
    return [
        {
            **{"at": decision.decided_at[:19].replace("T", " "), "reviewer": decision.reviewer},
            "label": state.classes.position.get(decision.label, NO_LABEL),
            **{"note": decision.note, "mode": decision.mode},
            "undone": decision.revision not in kept,
        }
        for decision in dataset.decisions()
        if decision.event_id == event_id and decision.revision <= state.revision
    ]


def _warnings(dataset: EventsDataset, state: LabelState, row: int) -> list[str]:
    disputes, problem = dataset.disputes(state), dataset.stored.problems[row]
    found = [f"Data problem. {problem}."] if problem else []
    if row in disputes.sides:
        found.append(f"Disputed: {disputes.sides[row]}.")
    if change := disputes.source_conflicts.get(row):
        found.append(
            f"Conflict: the source changed its label from {change.earlier or 'none'} to "
            f"{change.label or 'none'} in the copy imported on {change.imported_at[:10]}."
        )
    if row in dataset.judge.twins:
        found.append(f"It may be a duplicate of {dataset.stored.ids[dataset.judge.twins[row]]}.")
    return found


def _columns(dataset: EventsDataset, row: int) -> str:
    stored = dataset.stored
    used = {stored.roles.get(role) for role in ("id", "label", "path")} | {
        *stored.layout.time_columns
    }
    cells = stored.table.iloc[row].items()
    others = [f"{name} {value}" for name, value in cells if name not in used and value.strip()]
    return " · ".join(others[:COLUMNS_SHOWN])


def card(view: View, row: int) -> dict[str, Any]:
    dataset, query, lens = view.dataset, query_of(view), lens_of(view)
    verdicts = dataset.judge.recent_verdicts(query.method, query.threshold, row)
    state, classes, blind = verdicts.state, verdicts.state.classes, bool(LISTS[query.list].mode)
    compared = range(len(classes)) if blind else [state.current[row], verdicts.alternative[row]]
    exhibit = exhibits.exhibit(dataset, state, row, lens, compared)
    facts = entry(dataset, verdicts, row, blind) | {"revision": state.revision}
    if records := exhibits.records_of(dataset, row):
        facts["start"] = shown.whole_window(records)[0]
    if blind:
        exhibit = replace(exhibit, neighbour_classes=np.empty(0, int))
        facts |= {"reason": BLIND, "neighbours": [], "history": [], "warnings": [], "columns": ""}
    else:
        if exhibit.wiggles:
            lens = replace(lens, channel=exhibit.wiggles[exhibit.sonogram_of].channel)
        near = zip(*exhibits.neighbours_of(dataset, row), range(NEIGHBOURS_SHOWN), strict=False)
        rival = verdicts.alternative[row]
        facts |= {
            **{"reason": verdicts.reason(row), "warnings": _warnings(dataset, state, row)},
            **{"original": int(state.original[row]), "columns": _columns(dataset, row)},
            "chance": verdicts.ranking.probabilities[row, rival]
            if verdicts.ranking and rival >= 0
            else None,
            "settles": bool(dataset.disputes(state).unsettled[row]),
            "history": _history(dataset, verdicts, row),
            "neighbours": [
                entry(dataset, verdicts, other, False)
                | {"dissimilarity": float(dissimilarity), **thumbnail(dataset, other, lens)}
                for other, dissimilarity, _ in near
            ],
        }
    figure = evidence_figure(exhibit, classes.names, classes.colours)
    return {"facts": facts, "figure": packed(figure)}
