"""Quality: what the review has found, and whether it is time to stop."""

import datetime as dt
from typing import Any

import numpy as np
import pandas as pd
from dash import Dash, Input, State, dcc, html

from tremorlens.components.events import quality as figures
from tremorlens.components.figures import graph
from tremorlens.components.tables import table
from tremorlens.components.widgets import (
    button,
    card,
    columns,
    notice,
    page_header,
    segments,
    stat,
    stats,
    toolbar,
)
from tremorlens.data.text import counted
from tremorlens.pages.events.review import ranking_settings
from tremorlens.pages.events.review.options import query_of, ranked_labels_of
from tremorlens.pages.page import DATASET, Page, View, go_to, link, param
from tremorlens.pages.waiting import ready
from tremorlens.workflows.api.events import Events
from tremorlens.workflows.context import current_project
from tremorlens.workflows.events import blind_sample, quality
from tremorlens.workflows.events.activity import MOST_BARS, Counts, count_events, recorded_span
from tremorlens.workflows.events.blind_sample import Remaining
from tremorlens.workflows.events.findings import station_warning
from tremorlens.workflows.events.periods import HOURS_IN, Period, fitting_period
from tremorlens.workflows.events.state import LabelState

MOST_STEPS = 40_000


def _left(remaining: Remaining) -> html.Div:
    total = remaining.left.total
    if not remaining.checked and remaining.pool:
        return stat("Unknown", "Wrong labels left", "Review a blind sample to find out")
    interval = f"{total.low:,} to {total.high:,}, with {remaining.left.confidence:.0%} confidence"
    return stat(f"about {total.expected:,.0f}", "Wrong labels left", interval)


def _unanswered(remaining: Remaining) -> str:
    sentences = []
    for count, what, where in (
        (remaining.skipped, "skipped", "at the top of the Blind sample list"),
        (remaining.unsure, "marked unsure", "in the To settle list"),
    ):
        if count:
            was, waits = ("was", "waits") if count == 1 else ("were", "wait")
            sentences.append(f"{counted(count, 'event')} {was} {what}, and {waits} {where}.")
    if sentences:
        sentences.append("Such an event could be wrong, so it widens the range.")
    return " ".join(sentences)


def _here(view: View[Events], **params: str) -> str:
    kept = {key: view.text(key) for key in ("method", "threshold", "period") if view.text(key)}
    return link("quality", view.dataset.name, **kept, **params)


def _sample(view: View[Events], remaining: Remaining) -> html.Section:
    name, left = view.dataset.name, remaining.left
    replaces = dcc.Store(id="sample-replaces", data=remaining.drawn_at)
    if not remaining.drawn_at:
        why = (
            "The queue shows the most likely errors first, so it cannot tell how many it misses. "
            "To estimate that, check a random sample of the "
            f"{counted(remaining.pool, 'unflagged event')} with their labels hidden. Do this after "
            "the flagged events. If 60 checked events are all right, at most about 6% of the "
            "others are wrong."
        )
        draw = button("Draw a blind sample", primary=True, id="sample-draw")
        return card("When to stop", html.P(why), toolbar(draw), replaces)
    result = (
        f"Of {counted(remaining.pool, 'event')} that had no flag on {remaining.drawn_at[:10]}, "
        f"{remaining.checked:,} {'has' if remaining.checked == 1 else 'have'} been checked in "
        f"random order and {remaining.wrong:,} {'was' if remaining.wrong == 1 else 'were'} wrong. "
        f"That leaves {left.unflagged.low:,} to {left.unflagged.high:,} wrong among the rest. The "
        f"scores of the other undecided events add about {left.flagged.expected:,.0f}."
    )
    words = [html.P(text) for text in (result, _unanswered(remaining)) if text]
    if view.text("ask") == "sample":
        warning = (
            "A new sample discards this estimate and starts again from 0 checked events. "
            "Your decisions stay."
        )
        actions = toolbar(
            button("Discard and draw again", primary=True, id="sample-draw"),
            html.A("Cancel", href=_here(view), className="button"),
        )
        question = html.Div(
            [html.Span(warning), actions], className="notice notice-warning", role="alertdialog"
        )
        return card("When to stop", *words, question, replaces)
    resume = link("review", name, list="audit")
    actions = toolbar(
        html.A("Check more events", href=resume, className="button primary"),
        html.A("Draw a new sample", href=_here(view, ask="sample"), className="button"),
    )
    return card("When to stop", *words, actions)


def _counts_table(counts: Counts) -> html.Div:
    """A row for each period and class that has events."""
    periods, positions = np.nonzero(counts.imported + counts.corrected)
    listed = {
        "start": np.datetime_as_string(counts.edges[periods], "D"),
        "label": [counts.columns[position].name for position in positions.tolist()],
        "before": counts.imported[periods, positions],
        "after": counts.corrected[periods, positions],
    }
    return table(pd.DataFrame(listed), "counts")


def _over_time(view: View[Events]) -> html.Section | None:
    if (span := recorded_span(view.dataset)) is None:
        return None
    shortest = fitting_period(span, MOST_STEPS, "day")
    captions = {
        key: unit.capitalize()
        for key, unit in quality.PERIODS.items()
        if HOURS_IN[unit] >= HOURS_IN[shortest.unit]
    }
    usual = fitting_period(span, MOST_BARS, "day").unit
    period = view.choice("period", captions, usual[0].upper())
    counts = count_events(view.dataset, Period(quality.PERIODS[period]), dt.UTC)
    drawn = counts.largest()
    return card(
        "Counts per class, before and after review",
        graph(figures.counts_figure(drawn), "counts", 80 + 105 * len(drawn.columns)),
        html.Details([html.Summary("As a table"), _counts_table(counts)], className="settings"),
        hint="The outline shows the imported labels. "
        "Where the colour differs from it, the review changed the counts.",
        controls=[segments(param("period"), captions, period)],
    )


def _adopted(state: LabelState) -> html.Div:
    corrections = counted(int(state.corrected.sum()), "correction")
    adopted = (state.adopted & state.corrected).sum()
    return stat(f"{adopted:,}", "Adopted by the source", f"of {corrections}")


def layout(view: View[Events]) -> list[Any]:
    dataset, query = view.dataset, query_of(view)
    ready(dataset.prepare, query.method)
    ranked = ranked_labels_of(view, query)
    state, found = ranked.state, quality.errors_found(ranked.state)
    remaining = blind_sample.remaining(dataset, ranked) if ranked.ranking else None
    recent = min(len(found) - 1, 50)
    pace = f"{found[-1] - found[-1 - recent]} in the last {recent} reviewed" if recent else ""
    groups = [
        graph(figures.disagreement_figure(counts, title), "disagreement", 260)
        for title, counts in quality.disagreement(dataset, ranked).items()
    ]
    changes, warnings = quality.class_changes(state), ranked.remarks()
    if ranked.ranking:
        warnings.insert(0, station_warning(ranked.ranking.evidence, state.current))
    return [
        page_header(
            "Quality",
            "What the review has found. You can stop when few wrong labels are left.",
            ranking_settings(query, redraw=True),
        ),
        stats(
            stat(f"{state.opened.sum():,}", "Reviewed", f"of {counted(len(dataset), 'event')}"),
            stat(f"{found[-1]:,}", "Wrong labels found", pace),
            _adopted(state) if len(dataset.segments) > 1 or state.adopted.any() else None,
            stat(
                f"{ranked.flagged.sum():,}",
                "Still flagged",
                f"{query.threshold:.0%} or more likely wrong",
            ),
            *([_left(remaining)] if remaining else []),
        ),
        *(notice(text, "warning") for text in warnings if text),
        _sample(view, remaining) if remaining else None,
        columns(
            card(
                "Errors found against events reviewed",
                graph(figures.progress_figure(found), "errors-found", 280),
            ),
            card(
                "Changes from class to class",
                graph(figures.changes_figure(changes), "changes", max(280, 90 + 36 * len(changes))),
            ),
        ),
        card(
            "Where labels are in doubt",
            columns(*groups),
            hint="The share of events that were changed or are flagged. A tall bar can also mean "
            "that the group has more events of a difficult class.",
        )
        if groups
        else None,
        _over_time(view),
    ]


def _draw(_: int, method: str, threshold: float | None, name: str, replaces: str) -> None:
    view = View(current_project().events(name), {"method": method, "threshold": str(threshold)})
    blind_sample.draw_sample(view.dataset, ranked_labels_of(view, query_of(view)), replaces)
    go_to(link("review", name, list="audit"))


def register(app: Dash) -> None:
    ranking = State(param("method"), "value"), State(param("threshold"), "value")
    app.callback(
        Input("sample-draw", "n_clicks"),
        *ranking,
        DATASET,
        State("sample-replaces", "data"),
        prevent_initial_call=True,
    )(_draw)


PAGE = Page("quality", "Quality", "Events", 16, ("events",), layout, register)
