"""ROC and precision-recall curves with a movable threshold, and any confusion matrix."""

import re
from dataclasses import replace
from typing import Any

import pandas as pd
from dash import Dash, Input, Output, Patch, State, ctx, dcc, html, no_update

from tremorlens.analysis.metrics import Confusion, Curve
from tremorlens.components.classifiers.scores import (
    confusion_figure,
    confusion_height,
    curves_figure,
    operating_point,
)
from tremorlens.components.figures import graph
from tremorlens.components.series import model_title
from tremorlens.components.tables import table
from tremorlens.components.widgets import button, card, columns, field, number, segments, select
from tremorlens.data.tables import table_bytes
from tremorlens.pages.page import DATASET, View, param, tell_corrections
from tremorlens.pages.study import (
    WRAPPING,
    Labelled,
    any_study_of,
    caveats,
    class_field,
    features_field,
    features_of,
    keys_of,
    model_field,
    model_of,
    open_group,
    ready_runs,
    target_of,
)
from tremorlens.workflows.classifiers import scoring
from tremorlens.workflows.classifiers.event_study import EventStudy
from tremorlens.workflows.classifiers.study import Run, Study
from tremorlens.workflows.context import current_project

TITLE = "Curves and confusion"
THRESHOLD = param("threshold", redraw=False)
SLIDER = "curve-slider"
CHOSEN_TRACE = 1
LABELS = ""
HEIGHT, TALL = 300, 420
MOST_BESIDE_RATES = 5
NAMING = {"chosen": "Name this model", "all": "Name all"}


def how_to_read(study: Study) -> str:
    return "The chosen model is the thick line. Move the threshold, or click on its curve."


def controls(view: View[Labelled], study: Study) -> list[Any]:
    return [
        model_field(view, study),
        *([features_field(study, features_of(view, study))] if study.feature_sets else []),
        class_field(study, target_of(view, study)),
    ]


def _threshold(view: View[Labelled]) -> float:
    return view.number("threshold", 0.5, 0, 1)


def _threshold_controls(threshold: float) -> html.Div:
    """The box holds the exact value. Scores of a rare class can be far below the slider's step."""
    marks = {mark: f"{mark:g}" for mark in (0, 0.25, 0.5, 0.75, 1)}
    slider = dcc.Slider(
        0,
        1,
        0.001,
        value=threshold,
        marks=marks,
        id=SLIDER,
        updatemode="drag",
        allow_direct_input=False,
    )
    return html.Div(
        [field("Threshold", number(THRESHOLD, threshold)), slider], className="threshold"
    )


def _at_threshold(curve: Curve, name: str, threshold: float) -> Any:
    output = f"Score ≥ {threshold:.9g}"
    return confusion_figure(curve.at(threshold), [name, "other"], output=output, characters=54)


def _verdict(matrix: Confusion) -> str:
    return (
        f"Accuracy {matrix.accuracy:.3f}, kappa {matrix.kappa:.3f}, MCC {matrix.mcc:.3f}, "
        f"macro F1 {matrix.macro_f1:.3f}."
    )


def _rates(matrix: Confusion, study: Study) -> Any:
    rates = {
        "Class": study.names,
        "Precision": matrix.precision,
        "F1": matrix.f1,
        "TPR": matrix.recall,
        "TNR": matrix.true_negative_rate,
        "FPR": matrix.false_positive_rate,
        "FNR": matrix.false_negative_rate,
    }
    widths: dict[str, Any] = {name: {"minWidth": 62} for name in rates if len(name) < 4}
    widths["Class"] = WRAPPING | {"minWidth": 90}
    return table(
        pd.DataFrame(rates), "rates", dict.fromkeys(rates, ".3f"), widths, len(study.names)
    )


def content(view: View[Labelled], study: Study) -> list[Any]:
    runs = ready_runs(study, keys_of(view, study))
    by_model, target = {run.model: run for run in runs}, target_of(view, study)
    model, name = model_of(view, study), study.names[target]
    curves = {run.model: scoring.curve(study, run, target) for run in runs}
    is_wide = len(study.names) > MOST_BESIDE_RATES
    curve, threshold = curves[model], _threshold(view)
    rivals = {LABELS: "The labels"} | {other: model_title(other) for other in by_model}
    against = view.choice("against", rivals)
    matrix = scoring.confusion(study, by_model[model], by_model.get(against))
    full = confusion_figure(
        matrix, study.names, rivals[against], model_title(model), 72 * (1 + is_wide)
    )
    parts = [
        graph(full, "confusion", confusion_height(study.names), id="confusion"),
        _rates(matrix, study),
    ]
    opens = " Click a cell to open its events." if isinstance(study, EventStudy) else ""

    naming = view.choice("name", NAMING)
    height = max(HEIGHT if naming == "chosen" else TALL, confusion_height([name, "other"]) + 60)

    def plot(kind: str) -> Any:
        figure = curves_figure(curves, model, kind, threshold, name_all=naming == "all")
        return graph(figure, kind, height, id=f"curve-{kind}")

    return [
        *caveats(view, "classifiers", study, runs),
        card(
            f"{model_title(model)}: {name} against the rest",
            _threshold_controls(threshold),
            columns(
                plot("roc"),
                plot("pr"),
                graph(
                    _at_threshold(curve, name, threshold), "threshold", height, id="curve-matrix"
                ),
            ),
            dcc.Store(id="curve-view", data=dict(view.params)),
            dcc.Download(id="curve-file"),
            hint=f"AUC {curve.auc:.3f}, average precision {curve.average_precision:.3f}. "
            "The dotted line is chance.",
            controls=[
                segments(param("name"), NAMING, naming),
                button(
                    "Download scores",
                    id="curve-scores",
                    title=f"Each {study.noun}'s label and scores",
                ),
            ],
        ),
        card(
            "Confusion matrix, all classes",
            *(parts if is_wide else [columns(*parts)]),
            hint=f"Each {study.noun} takes the class that scores highest. {_verdict(matrix)} The "
            f"margins give the share that is right, in bold, over the share that is wrong.{opens}",
            controls=[field("Compared with", select(param("against"), rivals, against))],
        ),
    ]


def _shown(dataset: str, params: dict[str, str]) -> tuple[View[Labelled], Study, Run]:
    """For callbacks: what the page was drawn from."""
    view: View[Any] = View(current_project().dataset(dataset), params)
    study = replace(any_study_of(view), allow_stale=True)
    return view, study, _run(view, study, model_of(view, study))


def _run(view: View[Labelled], study: Study, model: str) -> Run:
    if model in study.added:
        return study.run(model)
    return study.run_among(study.built_in, model, features_of(view, study))


def _open_cell(
    _full: Any, _two: Any, threshold: float | None, params: dict[str, str], dataset: str
) -> None:
    """Rows of a matrix are what the model calls the events, and columns what they are."""
    point = ctx.triggered[0]["value"]["points"][0]
    view, study, run = _shown(dataset, params | {"threshold": str(threshold)})
    if not isinstance(study, EventStudy):
        return
    column, row, title = round(point["x"]), round(point["y"]), model_title(run.model)
    if ctx.triggered_id == "confusion":
        against = view.choice("against", [LABELS, *study.models])
        rival = _run(view, study, against) if against else None
        rows = scoring.confusion_cell(study, run, rival, column, row)
        first = f"that {model_title(against)} calls" if against else "labelled"
        origin = f"{first} {study.names[column]} that {title} calls {study.names[row]}"
    else:
        target, least = target_of(view, study), _threshold(view)
        rows = scoring.threshold_cell(study, run, target, least, column == 0, row == 0)
        name = study.names[target]
        origin = (
            f"{'not ' * column}labelled {name} whose score for it from {title} is "
            f"{'below' if row else 'at least'} {least:g}"
        )
    open_group(study, rows, origin)


def _move_threshold(
    typed: float | None, slid: float, _roc: Any, _pr: Any, params: dict[str, str], dataset: str
) -> Any:
    """The box, the slider and a click on the chosen curve all set the one threshold."""
    wanted = slid if ctx.triggered_id == SLIDER else typed
    is_click = ctx.triggered_id in ("curve-roc", "curve-pr")
    if is_click:
        point = ctx.triggered[0]["value"]["points"][0]
        if point["curveNumber"] != CHOSEN_TRACE:
            return no_update
        wanted = point["customdata"]
    view, study, run = _shown(
        dataset, params | {"threshold": "" if wanted is None else str(wanted)}
    )
    target, threshold = target_of(view, study), _threshold(view)
    tell_corrections(view)
    curve = scoring.curve(study, run, target)
    if is_click:
        threshold = curve.shortest_threshold(threshold)
    roc, pr = Patch(), Patch()
    roc["data"][0].update(operating_point(curve, "roc", threshold))
    pr["data"][0].update(operating_point(curve, "pr", threshold))
    return (
        roc,
        pr,
        _at_threshold(curve, study.names[target], threshold),
        no_update if threshold == typed else threshold,
        no_update if ctx.triggered_id == SLIDER else threshold,
    )


def _download_scores(_clicks: int, params: dict[str, str], dataset: str) -> Any:
    view, study, run = _shown(dataset, params)
    prefix = "simulated-" if view.dataset.simulated else ""
    model = re.sub(r"\W+", "-", run.model)
    content = table_bytes(scoring.predictions(study, [run]))
    return dcc.send_bytes(content, f"{prefix}scores-{model}-{run.features}.csv")


def register(app: Dash) -> None:
    app.callback(
        Output("curve-roc", "figure"),
        Output("curve-pr", "figure"),
        Output("curve-matrix", "figure"),
        Output(THRESHOLD, "value"),
        Output(SLIDER, "value"),
        Input(THRESHOLD, "value"),
        Input(SLIDER, "value"),
        Input("curve-roc", "clickData"),
        Input("curve-pr", "clickData"),
        State("curve-view", "data"),
        DATASET,
        prevent_initial_call=True,
    )(_move_threshold)
    app.callback(
        Output("curve-file", "data"),
        Input("curve-scores", "n_clicks"),
        State("curve-view", "data"),
        DATASET,
        prevent_initial_call=True,
    )(_download_scores)
    app.callback(
        Input("confusion", "clickData"),
        Input("curve-matrix", "clickData"),
        State(THRESHOLD, "value"),
        State("curve-view", "data"),
        DATASET,
        prevent_initial_call=True,
    )(_open_cell)
