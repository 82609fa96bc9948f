"""ROC and precision-recall curves with a movable threshold, and any confusion matrix."""

from dataclasses import replace
from typing import Any

import pandas as pd
from dash import Dash, Input, Output, Patch, State, ctx, dcc, html, no_update

from tremorlens.analysis.classifiers.settings import MODELS
from tremorlens.analysis.metrics import Confusion, Curve
from tremorlens.components.classifiers.scores import (
    confusion_figure,
    curves_figure,
    operating_point,
)
from tremorlens.components.figures import graph
from tremorlens.components.series import MODEL_TITLES
from tremorlens.components.tables import table
from tremorlens.components.widgets import button, card, columns, field, number, segments, select
from tremorlens.data.tables import table_bytes
from tremorlens.pages.page import DATASET, View, param, tell_corrections
from tremorlens.pages.study import (
    caveats,
    class_field,
    features_field,
    features_of,
    model_field,
    model_of,
    ready_runs,
    study_of,
    target_of,
)
from tremorlens.workflows.api.series import Series
from tremorlens.workflows.classifiers import scoring
from tremorlens.workflows.classifiers.series_study import SeriesStudy
from tremorlens.workflows.classifiers.study import Run
from tremorlens.workflows.context import current_project

TITLE = "Curves and confusion"
HOW_TO_READ = "The chosen model is the thick line. Move the threshold, or click on its curve."
THRESHOLD = param("threshold", redraw=False)
SLIDER = "curve-slider"
CHOSEN_TRACE = 1
LABELS = "labels"
HEIGHT, TALL = 300, 420
NAMING = {"chosen": "Name this model", "all": "Name all"}


def controls(view: View[Series], study: SeriesStudy) -> list[Any]:
    return [
        model_field(view, study),
        features_field(study, features_of(view, study)),
        class_field(study, target_of(view, study)),
    ]


def _threshold(view: View[Series]) -> float:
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
    return confusion_figure(curve.at(threshold), [name, "other"], output=f"Score ≥ {threshold:.9g}")


def _verdict(matrix: Confusion) -> str:
    return (
        f"Accuracy {matrix.accuracy:.3f}, kappa {matrix.kappa:.3f}, macro F1 {matrix.macro_f1:.3f}."
    )


def _rates(matrix: Confusion, study: SeriesStudy) -> Any:
    rates = {
        "Class": study.names,
        "Precision": matrix.precision,
        "F1": matrix.f1,
        "TPR": matrix.recall,
        "TNR": matrix.true_negative_rate,
        "FPR": matrix.false_positive_rate,
        "FNR": matrix.false_negative_rate,
    }
    widths = {name: {"minWidth": 66} for name in rates if len(name) < 4}
    return table(pd.DataFrame(rates), "rates", dict.fromkeys(rates, ".3f"), widths)


def content(view: View[Series], study: SeriesStudy) -> list[Any]:
    runs = ready_runs(study, study.keys(MODELS, [features_of(view, study)]))
    by_model, target = {run.model: run for run in runs}, target_of(view, study)
    model, name = model_of(view, study), study.names[target]
    curves = {run.model: scoring.curve(study, run, target) for run in runs}
    curve, threshold = curves[model], _threshold(view)
    rivals = {LABELS: "The labels"} | {other: MODEL_TITLES[other] for other in by_model}
    against = view.choice("against", rivals)
    matrix = scoring.confusion(study, by_model[model], by_model.get(against))
    full = confusion_figure(matrix, study.names, rivals[against], MODEL_TITLES[model])

    naming = view.choice("name", NAMING)
    height = HEIGHT if naming == "chosen" else TALL

    def plot(kind: str) -> Any:
        figure = curves_figure(curves, model, kind, threshold, name_all=naming == "all")
        return graph(figure, kind, height, id=f"curve-{kind}")

    return [
        *caveats(view, "classifiers", study, runs),
        card(
            f"{MODEL_TITLES[model]}: {name} against the rest",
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
                    "Download scores", id="curve-scores", title="Each sample's label and scores"
                ),
            ],
        ),
        card(
            "Confusion matrix, all classes",
            columns(graph(full, "confusion", 120 + 56 * len(study.names)), _rates(matrix, study)),
            hint=f"Each sample takes the class that scores highest. {_verdict(matrix)} The margins "
            "give the share that is right, in bold, over the share that is wrong.",
            controls=[field("Compared with", select(param("against"), rivals, against))],
        ),
    ]


def _shown(dataset: str, params: dict[str, str]) -> tuple[View[Series], SeriesStudy, Run]:
    """For callbacks: what the page was drawn from."""
    view = View(current_project().series(dataset), params)
    study = replace(study_of(view), allow_stale=True)
    return view, study, study.run_among(MODELS, model_of(view, study), features_of(view, study))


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
    content = table_bytes(scoring.predictions(study, [run]))
    return dcc.send_bytes(content, f"{prefix}scores-{run.model}-{run.features}.csv")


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
