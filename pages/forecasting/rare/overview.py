"""Every model at a glance: the grid, and sensitivity against precision."""

import json
from typing import Any

from dash import Dash, Input, Output, State, html

from tremorlens.components.figures import graph
from tremorlens.components.rare import CAPTIONS, skill
from tremorlens.components.rare.terms import METHODS
from tremorlens.components.terms import term_list
from tremorlens.components.widgets import card, columns, segments, select
from tremorlens.pages.forecasting.rare import builder, form
from tremorlens.pages.page import DATASET, View, param
from tremorlens.workflows.core.dataset import Dataset
from tremorlens.workflows.rare import Forecast

MEASURE = param("measure", redraw=False)


def layout(view: View[Dataset], forecast: Forecast) -> html.Div:
    evaluation = forecast.evaluation
    heat, points, period = _figures(view, forecast)
    periods = form.PERIODS if evaluation.periods.honest else {period: form.PERIODS[period]}
    height = max(330, 90 + 21 * evaluation.models.resampler.nunique())
    names = dict.fromkeys([*evaluation.models.resampler, *evaluation.models.classifier])
    methods = {name: METHODS[name] for name in names if name in METHODS}
    title: Any = ["Models on the ", html.Span(period, id="rare-period"), " period"]
    return columns(
        card(
            title,
            graph(heat, "grid", height, id="rare-grid", config={"displayModeBar": False}),
            term_list("What these methods do", methods),
            hint="A row is a resampler, and a column is a classifier. Models with a frame were "
            "selected for ensembles. Click one to tick it below.",
            controls=[html.Label(select(MEASURE, CAPTIONS, _measure(view)), title="Measure")],
        ),
        card(
            "Sensitivity and precision",
            graph(points, "sensitivity-precision", height, id="rare-points"),
            hint="The dashed line is the base rate. Click a point to open it below.",
            controls=[segments(form.PERIOD, periods, period)],
        ),
    )


def _measure(view: View[Dataset]) -> str:
    return view.choice("measure", CAPTIONS, "auc")


def _figures(view: View[Dataset], forecast: Forecast) -> tuple[Any, Any, str]:
    evaluation, period = forecast.evaluation, form.shown_period(view, forecast)
    return (
        skill.grid_map(evaluation, _measure(view), period == "test"),
        skill.sensitivity_precision(evaluation, builder.ticked(view, forecast), period == "test"),
        period,
    )


def _update(
    measure: str, period: str, members: list[str], rule: str, dataset: str, params: dict[str, str]
) -> tuple[Any, Any, str]:
    changes = {"measure": measure, "period": period, "members": json.dumps(members), "join": rule}
    return _figures(*form.shown(dataset, params | changes))


def register(app: Dash) -> None:
    app.callback(
        Output("rare-grid", "figure"),
        Output("rare-points", "figure", allow_duplicate=True),
        Output("rare-period", "children"),
        Input(MEASURE, "value"),
        Input(form.PERIOD, "value"),
        State(builder.MEMBERS, "value"),
        State(builder.RULE, "value"),
        DATASET,
        State("rare-view", "data"),
        prevent_initial_call=True,
    )(_update)
