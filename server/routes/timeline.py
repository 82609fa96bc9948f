"""What Timeline's scripts ask for. Each request carries the page's own query."""

from contextlib import suppress
from typing import Any

import pandas as pd
from flask import Blueprint, request

from tremorlens.analysis.series.faults import GLITCH
from tremorlens.components.figures import packed
from tremorlens.components.series.timeline import fault_title
from tremorlens.pages.page import View
from tremorlens.pages.series.timeline import figure_for
from tremorlens.pages.study import features_of, study_of
from tremorlens.workflows import AnalysisError, InputError
from tremorlens.workflows.api.series import Series
from tremorlens.workflows.classifiers.suspects import supervised_runs, suspects
from tremorlens.workflows.classifiers.unsupervised import cluster_labelling
from tremorlens.workflows.context import current_project
from tremorlens.workflows.core.cache import NotReady, without_waiting

blueprint = Blueprint("timeline", __name__)

MOST_LISTED = 100


def _view() -> View[Series]:
    return View(current_project().series(request.args["dataset"]), request.args.to_dict())


def _rows(spans: pd.DataFrame) -> list[dict[str, Any]]:
    edges = {edge: spans[edge].dt.as_unit("ms").astype("int64") for edge in ("start", "end")}
    rows = spans.assign(**edges).head(MOST_LISTED).to_dict("records")
    for row in rows:
        if "parts_ns" in row:
            row["parts"] = (row.pop("parts_ns") // 10**6).tolist()
    return rows


@blueprint.get("/timeline/figure")
def figure() -> dict[str, Any]:
    return packed(figure_for(_view()))


@blueprint.get("/timeline/review")
def review() -> dict[str, Any]:
    """``suspects`` is null while there are no trained models to suspect anything."""
    view = _view()
    study, listed, stale = study_of(view), None, False
    with suppress(NotReady, AnalysisError), without_waiting():
        stale = any(run.stale for run in supervised_runs(study))
        listed = _rows(suspects(study).drop(columns="score"))
    return {
        "suspects": listed,
        "conflicts": _rows(study.state.conflicts),
        "stale": stale,
        "revision": study.state.revision,
        "stamp": study.stamp,
        "labelled": study.labelled,
    }


@blueprint.get("/timeline/faults")
def faults() -> dict[str, Any]:
    """Of many, those are listed that a person is likeliest to overrule."""
    series = _view().dataset
    table = series.faults()
    order = table.assign(glitch=table.kind == GLITCH, length=table.end - table.start)
    order = order.sort_values(["overruled", "glitch", "length"], ascending=False)
    listed = table.loc[order.index[:MOST_LISTED].sort_values()]
    rows = [row | {"title": fault_title(row["kind"], row["used"])} for row in _rows(listed)]
    return {"faults": rows, "count": len(table), "hasOverrules": bool(series.overrules)}


@blueprint.post("/timeline/overrule")
def overrule() -> dict[str, Any]:
    series = _view().dataset
    match request.get_json():
        case {"reviewer": str(reviewer), "undo": True}:
            if not series.undo_overrule(reviewer):
                raise InputError("You have no choice about a fault to undo.")
        case {
            "reviewer": str(reviewer),
            "span": [str(start), str(end)],
            "use": bool(use),
            "stations": list(stations),
        }:
            series.overrule(start, end, use=use, reviewer=reviewer, stations=[*map(str, stations)])
        case _:
            raise InputError("Expected a reviewer, a span, its stations and whether to use it.")
    return {}


@blueprint.post("/timeline/clusters")
def clusters() -> dict[str, Any]:
    """The decision that would accept a clustering, for the browser's outbox to send."""
    match request.get_json():
        case {"model": str(model), "names": list(names)}:
            view = _view()
            study = study_of(view)
            features = features_of(view, study)
            spans, colours = cluster_labelling(
                study, model, features, [str(name) for name in names]
            )
            parts = [
                {"className": name, "colour": colours.get(name), "spans": (own // 10**6).tolist()}
                for name, own in spans.items()
            ]
            return {"note": f"accepted from {model} on {features}", "parts": parts}
    raise InputError("Expected a model and a name for each of its clusters.")
