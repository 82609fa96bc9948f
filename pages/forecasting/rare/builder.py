"""The ensemble builder: tick members, and see their alarms against what happened."""

import json
from collections.abc import Iterable
from typing import Any

import dash_bootstrap_components as dbc
from dash import ClientsideFunction, Dash, Input, Output, Patch, State, dcc, html

from tremorlens.analysis.rare.cases import DAY
from tremorlens.analysis.rare.evaluation import Score
from tremorlens.analysis.rare.intervals import FEWEST_BLOCKS
from tremorlens.components.figures import graph
from tremorlens.components.rare import skill, timeline
from tremorlens.components.rare.tables import score_table
from tremorlens.components.widgets import button, card, columns, segments
from tremorlens.pages.forecasting.rare import form
from tremorlens.pages.page import DATASET, View, param
from tremorlens.workflows.core.dataset import Dataset
from tremorlens.workflows.rare import Forecast
from tremorlens.workflows.rare.settings import RULES

MEMBERS = param("members", redraw=False)
RULE = param("join", redraw=False)


def _trained(forecast: Forecast, values: Iterable[Any]) -> list[int]:
    """The numbers among ``values`` that belong to trained models."""
    models, wanted = forecast.models, set(map(str, values))
    return [int(number) for number in models.model[models.reason == ""] if str(number) in wanted]


def _members(view: View[Dataset], forecast: Forecast) -> list[int]:
    return _trained(forecast, view.several("members", forecast.evaluation.chosen))


def _rule(view: View[Dataset], forecast: Forecast) -> Any:
    return view.choice("join", RULES, forecast.settings.rule)


def ticked(view: View[Dataset], forecast: Forecast) -> Score | None:
    members = _members(view, forecast)
    return forecast.ensemble(members, _rule(view, forecast)) if members else None


def layout(view: View[Dataset], forecast: Forecast) -> html.Section:
    evaluation, members = forecast.evaluation, _members(view, forecast)
    auc = f"{evaluation.choice_prefix}auc"
    models = forecast.models[forecast.models.reason == ""]
    models = models.sort_values(["selected", auc], ascending=[True, False], kind="stable")
    marks = ["*" if selected else "" for selected in models.selected.notna()]
    # Plain text, since hundreds of labels as components are slow to draw. Tabs make its columns.
    options = [
        {
            "value": str(number),
            "label": f"{number}\t{value:.2f}{mark}\t{evaluation.names[number - 1]}",
        }
        for number, value, mark in zip(models.model, models[auc], marks, strict=True)
    ]
    period = "validation" if evaluation.periods.honest else "test"
    picker = [
        html.Div(f"Model and {period} AUC (* selected)", className="rare-heads"),
        dbc.Checklist(options, [*map(str, members)], id=MEMBERS, className="rare-members"),
    ]
    return card(
        "Ensemble builder",
        columns(
            html.Div(picker, className="rare-picker"),
            html.Div(_outcome(forecast, members, _rule(view, forecast)), id="rare-built"),
            widths=(1, 2.7),
        ),
        dcc.Store(id="rare-chosen", data=[*map(str, evaluation.chosen)]),
        hint="These scores are for the test period. If you choose models by them, they are too "
        "high. The verdict therefore keeps the earlier choice.",
        controls=[
            segments(RULE, RULES, _rule(view, forecast)),
            button("Back to the chosen", id="rare-reset"),
        ],
    )


def _outcome(forecast: Forecast, members: list[int], rule: Any) -> list[Any]:
    evaluation = forecast.evaluation
    built = forecast.ensemble(members, rule) if members else forecast.chosen
    scores = {"Ticked": built} if built.name != forecast.chosen.name else {}
    scores |= {"Chosen": forecast.chosen} | {score.name: score for score in evaluation.baselines}
    shown = members or list(evaluation.chosen)
    alarms = timeline.alarm_timeline(evaluation, built, shown, forecast.question.magnitudes)
    blocks = evaluation.bootstrap
    method = (
        f"Bars are 95% intervals from resampling {blocks.blocks} blocks of "
        f"{blocks.block_length / DAY:.3g} days."
        if blocks.usable
        else f"No intervals: the test period is too short for {FEWEST_BLOCKS} blocks of time."
    )
    title = built.name if members else f"Nothing is ticked. This is the chosen one, {built.name}"
    return [
        html.H3(title, id="rare-built-name"),
        score_table(scores),
        graph(
            skill.interval_plot(scores),
            "intervals",
            50 + 22 * len(scores),
            config={"displayModeBar": False},
        ),
        html.P(method, className="soft rare-hint"),
        html.H3("Alarms against what happened"),
        graph(alarms, "alarms", timeline.timeline_height(len(shown))),
    ]


def _update(
    members: list[str], rule: str, period: str, dataset: str, params: dict[str, str]
) -> tuple[Any, Any]:
    changes = {"members": json.dumps(members), "join": rule, "period": period}
    view, forecast = form.shown(dataset, params | changes)
    built, on_test = ticked(view, forecast), form.shown_period(view, forecast) == "test"
    figure = Patch()
    figure["data"][-1].update(skill.point_of(forecast.evaluation, built, on_test))
    return _outcome(forecast, _members(view, forecast), _rule(view, forecast)), figure


def register(app: Dash) -> None:
    app.callback(
        Output("rare-built", "children"),
        Output("rare-points", "figure"),
        Input(MEMBERS, "value"),
        Input(RULE, "value"),
        State(form.PERIOD, "value"),
        DATASET,
        State("rare-view", "data"),
        prevent_initial_call=True,
    )(_update)
    app.clientside_callback(
        ClientsideFunction("rare", "pick"),
        Output(MEMBERS, "value"),
        Output(RULE, "value"),
        Input("rare-grid", "clickData"),
        Input("rare-points", "clickData"),
        Input("rare-reset", "n_clicks"),
        State(MEMBERS, "value"),
        State("rare-chosen", "data"),
        State(param("rule"), "value"),
        prevent_initial_call=True,
    )
