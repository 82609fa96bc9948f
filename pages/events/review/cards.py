"""Everything that Review shows of one event, as data for the page's script."""

from dataclasses import asdict, replace
from typing import Any

import numpy as np

from tremorlens.analysis.ranking.reasons import Reason
from tremorlens.analysis.signals import RAW
from tremorlens.components.events import thumbnails
from tremorlens.data.store.marks import split_marks
from tremorlens.data.store.records import Decision
from tremorlens.data.text import listing
from tremorlens.pages.events.review.options import display_options_of, query_of, recent_labels_of
from tremorlens.pages.events.review.queue import entry
from tremorlens.pages.page import View
from tremorlens.workflows.api.events import Events
from tremorlens.workflows.events import display
from tremorlens.workflows.events import traces as shown
from tremorlens.workflows.events.dataset import EventsDataset
from tremorlens.workflows.events.display import DisplayOptions
from tremorlens.workflows.events.lists import LISTS
from tremorlens.workflows.events.measured_event import measured_event
from tremorlens.workflows.events.ranked import RankedLabels
from tremorlens.workflows.events.reasons import reasons
from tremorlens.workflows.events.references import is_reference
from tremorlens.workflows.events.state import NO_LABEL, LabelState
from tremorlens.workflows.events.surroundings import located_look_alikes

NEIGHBOURS_SHOWN = 6
NEIGHBOUR_POINTS = 240
COLUMNS_SHOWN = 8
BLIND = "Judge it from the signal alone: its label and the suggestion are hidden."
BLIND_MATRIX = "Judge it from its nearest events: its own label and the suggestion are hidden."


def thumbnail(
    dataset: EventsDataset,
    row: int,
    options: DisplayOptions,
    top_hz: float = 0,
    points: int = thumbnails.POINTS,
) -> dict[str, str]:
    """The event's leading record: a waveform ``path``, or given ``top_hz`` an ``image``."""
    record = display.leading_record(dataset, row, options.channel)
    if record is None:
        return {}
    window_s = display.window_for([record], options.window_s)
    if top_hz and (picture := shown.sonogram(record, window_s, thumbnails.COLUMNS)):
        return {
            "image": thumbnails.spectrogram_thumbnail(picture, top_hz),
            "channel": record.channel,
        }
    wiggle = shown.wiggle(record, options.band or RAW, window_s, points)
    return {"path": thumbnails.waveform_path(wiggle, window_s), "channel": record.channel}


def _history(dataset: EventsDataset, ranked: RankedLabels, row: int) -> list[dict[str, Any]]:
    state, row_of = ranked.state, dataset.row_finder()
    kept = {decision.revision for decision in state.history.get(row, ())}
    decided: dict[str, Decision] = {}
    lines = []
    ids = dataset.revised_ids().possibly_once(dataset.stored.ids[row])
    for decision in [d for d in dataset.decisions() if d.event_id in ids or d.action == "undo"]:
        if decision.revision > state.revision:
            break
        if decision.action == "undo":
            # An undo names an operation, and need not name its events.
            subject = decided.pop(decision.undoes, None)
        elif row_of(decision) == row:
            subject = decided[decision.operation] = decision
        else:
            continue
        if subject is None:
            continue
        line = {
            "action": decision.action,
            "at": decision.decided_at[:19].replace("T", " "),
            "reviewer": decision.reviewer,
            "label": state.classes.position.get(subject.label, NO_LABEL),
            "second": state.classes.position.get(subject.second, NO_LABEL),
            "marks": split_marks(subject.marks),
            "note": decision.note,
            "mode": decision.mode,
            "undone": decision.action != "undo" and decision.revision not in kept,
        }
        lines.append(line)
    return lines


def _warnings(dataset: EventsDataset, state: LabelState, row: int) -> list[str]:
    disputes, problem = dataset.disputes(state), dataset.stored.problems[row]
    found = [f"Data problem. {problem}."] if problem else []
    if state.removed[row]:
        found.append(
            "The source has deleted this event. It is not counted or exported, but its decisions "
            "are kept."
        )
    if former := dataset.stored.former_ids.get(row):
        found.append(f"The source has revised its id. It was {listing(former, 3)}.")
    if row in disputes.sides:
        found.append(f"Disputed: {disputes.sides[row]}.")
    if change := disputes.source_conflicts.get(row):
        found.append(
            f"Conflict: the source changed its label from {change.earlier or 'none'} to "
            f"{change.label or 'none'} in the copy imported on {change.imported_at[:10]}."
        )
    if row in dataset.ranking.duplicates:
        found.append(
            f"It may be a duplicate of {dataset.stored.ids[dataset.ranking.duplicates[row]]}."
        )
    return found


def _columns(dataset: EventsDataset, row: int) -> str:
    stored = dataset.stored
    used = {stored.roles.get(role) for role in ("id", "label", "path")} | {
        *stored.layout.time_columns
    }
    cells = stored.table.iloc[row].items()
    others = [f"{name} {value}" for name, value in cells if name not in used and value.strip()]
    return " · ".join(others[:COLUMNS_SHOWN])


def _profiles(profiles: shown.Profiles) -> dict[str, Any]:
    nearest = zip(profiles.neighbour_classes, profiles.neighbour_dissimilarities, strict=False)
    return {
        "spectrum": profiles.spectrum and asdict(profiles.spectrum),
        "features": profiles.features and asdict(profiles.features),
        "nearest": [
            {"label": int(label), "dissimilarity": float(value)} for label, value in nearest
        ],
    }


def _map(dataset: EventsDataset, state: LabelState, row: int, blind: bool) -> list[dict[str, Any]]:
    points = []
    for other, east_km, north_km in located_look_alikes(dataset, row):
        point: dict[str, Any] = {"east": east_km, "north": north_km, "label": NO_LABEL}
        if not blind:
            point |= {"id": dataset.stored.ids[other], "label": state.last_label(other)}
        points.append(point)
    return points


def _reason(reason: Reason) -> dict[str, Any]:
    """The clusterings' vote goes apart, so that a long reason never pushes it out of view."""
    support = [text for text in [*reason.support, *reason.caveats] if text != reason.vote]
    return {
        "reason": " ".join(support),
        "against": " ".join(text for text in reason.against if text != reason.vote),
        "vote": f"Against: {reason.vote}" if reason.vote in reason.against else reason.vote,
    }


def _neighbours(
    dataset: EventsDataset, ranked: RankedLabels, row: int, options: DisplayOptions
) -> list[dict[str, Any]]:
    options = display.as_opened(display.records_of(dataset, row), options)
    near = zip(*display.neighbours_of(dataset, row), range(NEIGHBOURS_SHOWN), strict=False)
    return [
        entry(dataset, ranked, other, False)
        | {"dissimilarity": float(dissimilarity)}
        | thumbnail(dataset, other, options, points=NEIGHBOUR_POINTS)
        for other, dissimilarity, _ in near
    ]


def card(view: View[Events], row: int, reviewer: str = "", brief: bool = False) -> dict[str, Any]:
    """A ``brief`` card has what a key decides on, without the evidence that takes time to read."""
    dataset, query = view.dataset, query_of(view)
    ranked = recent_labels_of(view, query, row)
    state, classes, blind = ranked.state, ranked.state.classes, bool(LISTS[query.list].mode)
    rival = ranked.suggested[row] if state.new[row] else ranked.alternative[row]
    compared = range(len(classes)) if blind else [state.current[row], rival]
    profiles = display.profiles_of(dataset, state, row, compared, blind)
    facts = entry(dataset, ranked, row, blind) | {
        "revision": state.revision,
        "brief": brief,
        "map": [] if brief else _map(dataset, state, row, blind),
        "measured": None if brief else asdict(measured_event(dataset, ranked, row, blind)),
        "neighbours": [],
    }
    if blind:
        has_signal = dataset.stored.dissimilarities is None
        if has_signal:
            profiles = replace(profiles, neighbour_classes=np.empty(0, int))
        reason = BLIND if has_signal else BLIND_MATRIX
        facts |= {"reason": reason, "history": [], "warnings": [], "columns": ""}
    else:
        has_reason = not (brief or state.removed[row])
        why = next(reasons(dataset, ranked, [row], reviewer)) if has_reason else Reason([])
        facts |= _reason(why)
        facts |= {
            "warnings": _warnings(dataset, state, row),
            "original": int(state.original[row]),
            "second": int(state.second[row]),
            "marks": state.marks(row),
            "pinned": is_reference(dataset, row),
            "columns": _columns(dataset, row),
            "chance": ranked.ranking.probabilities[row, rival]
            if ranked.ranking and rival >= 0
            else None,
            "settles": bool(dataset.disputes(state).unsettled[row]),
            "history": _history(dataset, ranked, row),
        }
        if not brief:
            facts["neighbours"] = _neighbours(dataset, ranked, row, display_options_of(view))
    return {"facts": facts, "profiles": _profiles(profiles)}
