"""What the Review page's script asks for: part of a list, and an event's card and waveforms."""

from typing import Any

import numpy as np
from flask import Blueprint, Response, request
from plotly.io.json import to_json_plotly

from tremorlens.pages.events.review import cards, class_guide, queue, waveforms
from tremorlens.pages.events.review.options import without_stalling
from tremorlens.pages.page import View
from tremorlens.workflows.api.events import Events
from tremorlens.workflows.context import current_project, current_reach
from tremorlens.workflows.core.access import acting_name
from tremorlens.workflows.events.seismograms import seismograms_of

NEW_IMPORT_CHECK_S = 1
ADDED_S = (0, 30, 120, 300)

blueprint = Blueprint("review", __name__)


def _view() -> tuple[View[Events], dict[str, Any]]:
    sent = request.get_json()
    params = {name: str(value) for name, value in sent["params"].items()}
    return View(current_project().events(sent["dataset"]), params), sent


def _json(answer: dict[str, Any]) -> Response:
    return Response(to_json_plotly(answer), mimetype="application/json")


@blueprint.post("/review/queue")
def next_rows() -> Response:
    newest, sent = _view()
    view = without_stalling(newest)
    # The address may name an event that does not exist; its card says so, and the list goes on.
    rows = view.dataset.rows
    place = rows([sent.get("current") or ""]), rows(sent.get("planned", ()))
    reviewer, skip = acting_name(str(sent["reviewer"])), np.array(rows(sent["skip"]), dtype=int)
    answer = queue.next_rows(
        view, reviewer, skip, None if sent.get("browsing") else place, rows(sent.get("again", ()))
    )
    if view.dataset is not newest.dataset:
        answer["askAgainInS"] = NEW_IMPORT_CHECK_S
    return _json(answer)


def _event() -> tuple[View[Events], int]:
    newest, sent = _view()
    view = without_stalling(newest)
    if not view.dataset.rows([sent["id"]]):
        view = newest
    return view, view.dataset.row(sent["id"])


@blueprint.post("/review/card")
def card() -> Response:
    sent = request.get_json()
    reviewer = acting_name(str(sent.get("reviewer", "")))
    return _json(cards.card(*_event(), reviewer, brief=bool(sent.get("brief"))))


@blueprint.post("/review/guide")
def guide() -> Response:
    sent = request.get_json()
    reviewer = acting_name(str(sent["reviewer"]))
    return _json(class_guide.guide(*_event(), reviewer, drawn=bool(sent.get("drawn"))))


@blueprint.post("/review/pin")
def pin() -> Response:
    view, sent = _view()
    events, event_id = view.dataset, str(sent["id"])
    if not sent["pinned"]:
        events.unpin_reference(event_id)
        return _json({"message": f"{event_id} is no longer a reference event."})
    events.pin_reference(event_id)
    name = events.classes().name_of(events.state().code(events.row(event_id)))
    return _json({"message": f"{event_id} is now a reference event of {name}."})


@blueprint.post("/review/waveforms")
def event_waveforms() -> Response:
    view, row = _event()
    found = seismograms_of(view.dataset, row, view.choice("more", ADDED_S), current_reach())
    return Response(waveforms.packed(found), mimetype="application/octet-stream")
