"""The calendar and the rules table: a rule lights its days, and a day opens Timeline."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import dash_bootstrap_components as dbc
import numpy as np
import plotly.graph_objects as go
from dash import Dash, Input, Output, html

from tremorlens.analysis.patterns.levels import figure
from tremorlens.analysis.patterns.rules import CONFIRMED
from tremorlens.components.figures import graph
from tremorlens.components.patterns.calendar import (
    DROPPED,
    Entries,
    calendar_figure,
    calendar_height,
)
from tremorlens.components.tables import ONLY_SAVED, table, table_download
from tremorlens.components.widgets import button, card, field, segments, select, settings, ticks
from tremorlens.data.tables.times import format_times
from tremorlens.pages.page import DATASET, View, go_to, param
from tremorlens.pages.series.patterns import controls
from tremorlens.pages.series.patterns.shapes import STILL, WRAPPED, timeline_link
from tremorlens.pages.waiting import ready, section
from tremorlens.workflows import USER_ERRORS
from tremorlens.workflows.api.series import Series
from tremorlens.workflows.core.keys import digest
from tremorlens.workflows.patterns import Patterns
from tremorlens.workflows.patterns.explaining import Explanation, earlier_count, usual_scales
from tremorlens.workflows.patterns.result import find_rules

RULE = param("rule", redraw=False)
HEADINGS = {
    "rule": "Rule",
    "support": "Support",
    "count": "Count",
    "cases": "Out of",
    "confidence": "Confidence",
    "lift": "Lift",
    "later_count": "Later count",
    "later_cases": "Later out of",
    "later_confidence": "Later confidence",
    "later_lift": "Later lift",
    "p_value": "p",
    "verdict": "Verdict",
}
LATER = ("Later count", "Later out of", "Later confidence", "Later lift", "p")
TIPS = {
    "Support": "The share of earlier windows with both the conditions and the outcome",
    "Count": "Of the earlier windows that meet the conditions, how many have the outcome",
    "Confidence": "The count as a share",
    "Lift": "Confidence divided by the outcome's usual share. 1 means no association",
    "Later count": "The count on the later windows, which were not used to find the rule",
    "Later confidence": "The confidence on the later windows",
    "Later lift": "The lift on the later windows",
    "p": "How likely the later result is by chance. It allows for the number of rules, and for "
    "the similarity of neighbouring windows",
    "Verdict": "Confirmed: on later windows too, each condition makes the outcome more likely. "
    "Simpler will do: the rule holds there, but not clearly better than with a condition less",
}


def _entries(found: Patterns) -> Entries:
    cutting = found.cutting
    edges = np.concatenate([cutting.kept_ns, cutting.dropped_ns])
    measure, unit = found.measure.capitalize(), f" {found.unit}".rstrip()
    notes = [
        f"{row.local_start} · cluster {row.cluster}\n{measure}: {figure(row.level)}{unit}"
        + "".join(f" · {word}" for word in (row.category, row.label) if word)
        for row in found.windows().itertuples()
    ]
    for number, name in enumerate(cutting.names(cutting.dropped_ns[:, 0])):
        why = "for gaps" if number < len(cutting.windows.gappy) else "as too short"
        notes.append(f"{name} · dropped {why}")
    starts, ends = (format_times(column.astype("datetime64[ns]")) for column in edges.T)
    return Entries(
        cutting.local(edges[:, 0]),
        cutting.local(edges[:, 1]),
        np.r_[found.members, np.full(len(cutting.dropped_ns), DROPPED)],
        notes,
        (starts + "/" + ends).tolist(),
    )


def _lit(found: Patterns, entries: Entries, key: str) -> tuple[go.Figure, str, bool]:
    """Return the calendar for the rule with this key, its caption, and whether no rule matched."""
    noun, earlier = found.cutting.noun, earlier_count(found)
    later = earlier if earlier < len(found.members) else None
    sentences = found.rules().rule.tolist() if key else []
    row = next((row for row, text in enumerate(sentences) if digest(text) == key), None)
    if row is None:
        words = f"Click a {noun} to open it in Timeline. Click a rule below to mark its {noun}s."
        return calendar_figure(entries, later=later), words, True
    dropped = len(found.cutting.dropped_ns)
    met, missed = (np.pad(mask, (0, dropped)) for mask in found.explanation.cases(row))
    words = f"{sentences[row]} True of {(met & ~missed).sum():,} of the {met.sum():,} marked."
    return calendar_figure(entries, met, missed, later), words, False


def _rules_table(explanation: Explanation, key: str, outcome: str) -> Any:
    rules = explanation.table()
    rules = rules[rules.consequent == outcome] if outcome else rules
    if rules.empty:
        advice = "Try lower limits, other bins or another number of clusters."
        return html.P(advice, className="soft") if explanation.variables else None
    frame = rules[list(HEADINGS)].rename(columns=HEADINGS)
    frame["key"] = rules.rule.map(digest)

    def out_of(cases: str) -> dict[str, str]:
        return {"function": f"params.value + ' of ' + params.data['{cases}']"}

    small = "params.value == null ? '–' : params.value < 0.001 ? '<0.001' : params.value.toFixed(3)"
    # 310 of 311 must not read as 1.00.
    share = {
        "function": "params.value == null ? '–' : params.value > 0.99 && params.value < 1 "
        "? '>0.99' : params.value.toFixed(2)"
    }
    confirmed = {"patterns-confirmed": f"params.value == '{CONFIRMED}'"}
    count_px = 16 * len(str(max(rules.cases.max(), rules.later_cases.max()))) + 38
    looks: dict[str, Mapping[str, Any]] = {
        "Rule": WRAPPED,
        "Count": {"minWidth": count_px, "valueFormatter": out_of("Out of")},
        "Later count": {"minWidth": count_px, "valueFormatter": out_of("Later out of")},
        "Confidence": {"valueFormatter": share},
        "Later confidence": {"valueFormatter": share},
        "p": {"minWidth": 62, "valueFormatter": {"function": small}},
        "Verdict": {"cellClassRules": confirmed},
    }
    unchecked = explanation.earlier == len(explanation.outcomes)
    looks |= {"Out of": ONLY_SAVED, "Later out of": ONLY_SAVED}
    for title in ("key", *(LATER if unchecked else ())):
        looks[title] = {"hide": True}
    return table(
        frame,
        "rules",
        {"Support": ".1%", "Lift": ".2f", "Later lift": ".2f"},
        {title: {"headerTooltip": TIPS.get(title), **looks.get(title, {})} for title in frame},
        max_rows=11,
        getRowId="params.data.key",
        selectedRows={"ids": [key]} if key in set(frame.key) else [],
        dashGridOptions={
            "rowSelection": {
                "mode": "singleRow",
                "checkboxes": False,
                "enableClickSelection": True,
            },
        },
    )


def _limits(view: View[Series], found: Patterns) -> html.Details:
    options, channels = controls.chosen(view), found.dataset.channels
    scales = {channels[column]: scale for column, scale in usual_scales(found).items()}
    using = ticks(param(f"using.{found.variable}"), list(scales), options["using"])
    return settings(
        controls.number_field("min_support", options),
        controls.number_field("min_confidence", options),
        controls.number_field("conditions", options),
        controls.number_field("later_share", options),
        controls.group("Variables", using, "patterns-wide"),
        html.P(
            "Type rising limits, such as “10, 20”, or add names: “calm, 2, windy”. "
            "If a box is empty, the variable is split into thirds at the limits shown.",
            className="soft patterns-wide",
        ),
        *(
            field(name, controls.text(f"bins.{name}", view, scale.as_typed()))
            for name, scale in scales.items()
        ),
        title="Bins and limits",
    )


def _mined(view: View[Series]) -> list[Any]:
    explanation = ready(find_rules, view.dataset, **controls.chosen(view))
    reached = [
        explanation.consequents[n] for n in sorted({r.outcome for r in explanation.mined.rules})
    ]
    outcomes = {"": "Every outcome"} | {
        words: words.capitalize() if words.startswith("the ") else words for words in reached
    }
    outcome = view.choice("outcome", outcomes)
    choice = (
        field("Outcome", select(param("outcome"), outcomes, outcome)) if len(reached) > 1 else None
    )
    return [
        html.Div([html.P(explanation.summary), choice], className="patterns-account"),
        _rules_table(explanation, view.text("rule"), outcome),
    ]


def calendar_and_rules(view: View[Series], found: Patterns) -> list[html.Section]:
    if view.text("rule"):  # the calendar shows its windows, so it waits for the rules too
        with suppress(*USER_ERRORS):
            ready(find_rules, view.dataset, **controls.chosen(view))
    mined, entries = section(_mined, view), _entries(found)
    is_mined = isinstance(mined, list)
    drawn, words, unlit = _lit(found, entries, view.text("rule") if is_mined else "")
    towards = {"cluster": "Explain the cluster", "level": f"Explain the level of {found.variable}"}
    return [
        card(
            f"Calendar ({found.cutting.timezone})",
            html.P(words, id="patterns-lit", className="soft", role="status"),
            graph(
                drawn, "calendar", calendar_height(entries), id="patterns-calendar", config=STILL
            ),
            controls=[
                button("Show all", id="patterns-unlight", hidden=unlit),
                table_download(f"Save each {found.cutting.noun}'s cluster", "windows"),
            ],
        ),
        card(
            "Rules",
            *(mined if is_mined else [mined]),
            _limits(view, found),
            dbc.Input(id=RULE, value=view.text("rule"), type="hidden"),
            hint=f"Rules use each {found.cutting.noun}'s {found.options.statistic}. They show "
            "associations, not causes: two variables can both follow the seasons.",
            controls=[segments(param("towards"), towards, found.options.towards)],
        ),
    ]


def _light(rows: Any, dataset: str, params: dict[str, str]) -> tuple[Any, ...]:
    keys = rows["ids"] if isinstance(rows, dict) else [row["key"] for row in rows or []]
    found, key = controls.on_screen(dataset, params), next(iter(keys), "")
    return *_lit(found, _entries(found), key), key or None


def _open_day(click: dict[str, Any] | None, dataset: str, params: dict[str, str]) -> None:
    if click and (tag := click["points"][0].get("customdata")):
        start, end = tag.split("/")
        go_to(timeline_link(controls.on_screen(dataset, params), start, end))


def register(app: Dash) -> None:
    state = (DATASET, controls.PARAMS)
    app.callback(
        Output("patterns-calendar", "figure"),
        Output("patterns-lit", "children"),
        Output("patterns-unlight", "hidden"),
        Output(RULE, "value"),
        Input("rules-table", "selectedRows"),
        *state,
        prevent_initial_call=True,
    )(_light)
    app.clientside_callback(
        "(clicks) => void (clicks && dash_ag_grid.getApi('rules-table').deselectAll())",
        Input("patterns-unlight", "n_clicks"),
        prevent_initial_call=True,
    )
    app.callback(Input("patterns-calendar", "clickData"), *state, prevent_initial_call=True)(
        _open_day
    )
