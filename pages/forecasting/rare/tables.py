"""The tables under the figures, and their downloads."""

from typing import Any

from dash import Dash, Input, Output, State, html

from tremorlens.components.rare.tables import SCORE_COLUMNS, result_table
from tremorlens.components.tables import table_download
from tremorlens.components.widgets import card, columns, segments
from tremorlens.pages.forecasting.rare import form
from tremorlens.pages.forecasting.rare.downloads import DOWNLOADS
from tremorlens.pages.page import DATASET, View, param
from tremorlens.workflows.core.dataset import Dataset
from tremorlens.workflows.rare import Forecast
from tremorlens.workflows.rare.question import Question

TABLE = param("table", redraw=False)
MOST_ENSEMBLES = 200


def results(view: View[Dataset], forecast: Forecast) -> html.Section:
    failed = forecast.models.reason != ""
    captions = {
        "models": f"Models ({(~failed).sum()})",
        "ensembles": f"Ensembles ({len(forecast.ensembles):,})",
        "failed": f"Could not run ({failed.sum()})",
        "periods": "Periods",
    }
    shown = view.choice("table", captions)
    downloads = [table_download(f"{name}.csv", name) for name in DOWNLOADS]
    return card(
        "Tables",
        html.Div(_table(shown, forecast), id="rare-table"),
        html.Div([html.Span("In full", className="soft"), *downloads], className="rare-downloads"),
        controls=[segments(TABLE, captions, shown)],
    )


def _table(shown: str, forecast: Forecast) -> list[Any]:
    evaluation, models, ensembles = forecast.evaluation, forecast.models, forecast.ensembles
    prefix, failed = evaluation.choice_prefix, models.reason != ""
    names = ["model", "resampler", "classifier"]
    on_test = "Counts and measures are for the test period."
    if shown == "models":
        ranked = models[~failed].sort_values(["selected", f"{prefix}auc"], ascending=[True, False])
        frame = ranked[list(dict.fromkeys([*names, "selected", f"{prefix}auc", *SCORE_COLUMNS]))]
        hint = f"Up to 15 models with different AUCs above 0.6 are selected. {on_test}"
    elif shown == "ensembles":
        wanted = dict.fromkeys(["members", prefix + evaluation.rank_by, *SCORE_COLUMNS])
        frame = ensembles.head(MOST_ENSEMBLES)[list(wanted)]
        hint = f"The best {len(frame)} by {evaluation.rank_by.upper()}. {on_test}"
        hint = hint if len(frame) else "Ensembles need two selected models."
    elif shown == "failed":
        frame = models.loc[failed, [*names, "reason"]]
        hint = "These pairings cannot run on this data." if len(frame) else "Every pairing ran."
    else:
        frame = forecast.periods
        gap = "One horizon is left out" if evaluation.periods.honest else "There is no gap"
        hint = f"{gap} between periods. Only the training period is resampled. Times are UTC."
    grid = result_table(frame, f"rare-{shown}") if len(frame) else None
    return [html.P(hint, className="soft"), grid]


def balance(question: Question) -> html.Div:
    holdouts = question.holdouts()
    for period in ("training", "test"):
        counts = zip(holdouts[f"{period}_positives"], holdouts[f"{period}_negatives"], strict=True)
        holdouts[period] = [f"{positives:,} / {negatives:,}" for positives, negatives in counts]
    return columns(
        card(
            "Imbalance",
            result_table(
                question.imbalance().rename(columns={"positive_share": "share"}), "imbalance"
            ),
            hint="The method is meant for targets with under 15% positive cases.",
        ),
        card(
            "Splits in time of the published protocol",
            result_table(holdouts[["target", "holdout", "training", "test", "note"]], "holdouts"),
            hint="Positive / negative cases. 50–50% is used if 66–34% has no positive test case.",
        ),
    )


def _switch(shown: str, dataset: str, params: dict[str, str]) -> list[Any]:
    return _table(shown, form.shown(dataset, params)[1])


def register(app: Dash) -> None:
    app.callback(
        Output("rare-table", "children"),
        Input(TABLE, "value"),
        DATASET,
        State("rare-view", "data"),
        prevent_initial_call=True,
    )(_switch)
