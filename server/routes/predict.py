"""What Predict's script asks for. The request carries the page's own query."""

from typing import Any

from flask import Blueprint, request

from tremorlens.pages.models.predict import asked_by
from tremorlens.pages.page import View
from tremorlens.pages.waiting import Pending
from tremorlens.workflows import InputError
from tremorlens.workflows.context import current_project

blueprint = Blueprint("predict", __name__)

CHANGED = "The labels or the data have changed since this page was drawn. Look at it again."


@blueprint.post("/predict/accept")
def accept() -> dict[str, Any]:
    """The decision that would accept the calls on screen, for the browser's outbox to send."""
    match request.get_json():
        case {"dataset": str(name), "stamp": str(stamp)}:
            dataset: Any = current_project().dataset(name, "events", "series")
        case _:
            raise InputError("Expected a data set, and the stamp of its calls.")
    asked = asked_by(View(dataset, request.args.to_dict()))
    try:
        calls = asked.calls()
    except Pending:
        raise InputError(CHANGED) from None
    chosen = asked.min_score, asked.classes(calls)
    if calls.stamp(*chosen) != stamp:
        raise InputError(CHANGED)
    colours = {one.name: one.colour for one in calls.classes}
    parts = [
        {
            "className": operation.class_name,
            "colour": colours[operation.class_name],
            "events": operation.event_ids,
            "spans": [(start // 10**6, end // 10**6) for start, end in operation.spans_ns],
            "note": operation.note,
            "mode": operation.mode,
        }
        for operation in calls.operations("", *chosen)
    ]
    return {"parts": parts}
