"""The verdict, and the figures that it rests on."""

from typing import Any

import numpy as np
from dash import html

from tremorlens.components.figures import graph
from tremorlens.components.rare import timeline
from tremorlens.components.terms import explained
from tremorlens.components.widgets import card, notice, stat, stats
from tremorlens.pages.forecasting.rare import builder, form, overview, tables
from tremorlens.pages.page import View
from tremorlens.pages.waiting import section
from tremorlens.workflows.core.dataset import Dataset
from tremorlens.workflows.rare import Forecast, ForecastSettings

BASELINES = "Always on {} · after an event {}"
AUTOMATIC_TARGET = "The target magnitude is automatic: it depends on the region, period and cutoff."
TONES = {"skill": "good", "optimistic": "warning", "undecided": "warning"}


def layout(view: View[Dataset]) -> list[Any]:
    """The paper's tables need no training, so the page shows them even when it has no result."""
    question = form.question_of(view)
    remarks = question.remarks()
    if view.dataset.kind == "earthquakes" and view.number("magnitude", None) is None:
        remarks.insert(0, AUTOMATIC_TARGET)
    heading = html.Div(
        [html.H2(question.text), html.P(explained(" ".join(remarks)), className="soft")],
        className="rare-asked",
    )
    cases = question.cases.labelled()
    strip = timeline.period_strip(
        cases, ForecastSettings(**form.settings_options(view)).split(cases)
    )
    periods = card(
        f"Periods, and the {question.events} in them",
        graph(strip, "periods", 112, config={"displayModeBar": False}),
    )
    answer = html.Div(section(_answer, view), className="stack")
    return [
        heading,
        *(notice(caution, "warning") for caution in question.cautions),
        # A catalogue's own plots already show its events over time.
        *([answer, periods] if view.dataset.kind == "earthquakes" else [periods, answer]),
        tables.balance(question),
    ]


def _answer(view: View[Dataset]) -> list[Any]:
    forecast = form.forecast_of(view)
    verdict = forecast.verdict
    words = [html.Strong(verdict.headline, id="rare-verdict"), html.P(explained(verdict.detail))]
    return [
        notice(words, TONES.get(verdict.finding, "info")),
        _headline_figures(forecast),
        html.P(
            explained(
                "A useful model beats two baselines. One alarm is always on. The other, "
                f"“{forecast.question.baseline}”, is on for one horizon after each target event. "
                "A case is a moment at which the models forecast. It is positive if a target "
                "event follows within the horizon."
            ),
            className="soft rare-hint",
        ),
        overview.layout(view, forecast),
        builder.layout(view, forecast),
        tables.results(view, forecast),
    ]


def _headline_figures(forecast: Forecast) -> html.Div:
    chosen, (always, recent) = forecast.chosen, forecast.evaluation.baselines

    def text(value: float, pattern: str) -> str:
        return "–" if np.isnan(value) else format(value, pattern)

    def figure(measure: str, caption: str, pattern: str) -> html.Div:
        low, high = (text(end, pattern) for end in chosen.intervals[measure])
        interval = html.Em(f"{low} to {high}", title="95% interval") if low != "–" else None
        value: Any = [text(chosen.values[measure], pattern), interval]
        against = (text(score.values[measure], pattern) for score in (always, recent))
        return stat(value, caption, BASELINES.format(*against))

    events = forecast.evaluation.test_targets.sum()
    return stats(
        figure("mcc", "MCC on the test period", ".2f"),
        figure("ppv", "Alarms that were right (PPV)", ".0%"),
        figure("sensitivity", "Positive cases with an alarm (Sn)", ".0%"),
        stat(
            f"{chosen.caught.sum():,} of {events:,}",
            "Target events with an alarm before",
            BASELINES.format(always.caught.sum(), recent.caught.sum()),
        ),
    )
