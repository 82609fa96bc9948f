"""Groups: look-alikes side by side, relabelled in one step."""

from typing import Any

import numpy as np
from dash import html

from tremorlens.components.widgets import empty, page_header
from tremorlens.data.text import counted
from tremorlens.pages.events import gallery
from tremorlens.pages.events.review.options import query_of, ranked_labels_of, without_stalling
from tremorlens.pages.page import Page, View, link
from tremorlens.pages.waiting import ready
from tremorlens.workflows.api.events import Events
from tremorlens.workflows.core.access import acting_name
from tremorlens.workflows.events.dataset import EventsDataset
from tremorlens.workflows.events.findings import follow_up
from tremorlens.workflows.events.groups import load_selection, selection_origin
from tremorlens.workflows.events.ranked import RankedLabels
from tremorlens.workflows.events.state import BULK, GROUP, NO_LABEL


def _tile(ranked: RankedLabels, row: int, to: int) -> gallery.Tile:
    state = ranked.state
    chance = ranked.ranking.probabilities[row, to] if ranked.ranking and to >= 0 else None
    remark = state.status(row) or (f"{chance:.0%} {state.classes.names[to]}" if chance else "")
    return gallery.Tile(row, state.current[row], remark, not state.opened[row])


def _last_single_change(dataset: EventsDataset, reviewer: str, position: int) -> str:
    """The operation that began a group of look-alikes. Deciding a part of it begins no other."""
    classes = dataset.classes()
    for decision in reversed(dataset.standing()):
        is_single = decision.reviewer == reviewer and decision.mode not in (GROUP, BULK)
        if is_single and classes.position.get(decision.label) == position:
            return decision.operation
    return ""


def layout(view: View[Events]) -> list[Any]:
    view = without_stalling(view)
    dataset, query = view.dataset, query_of(view)
    ready(dataset.prepare, query.method)
    ranked = ranked_labels_of(view, query)
    state, names = ranked.state, ranked.state.classes.names
    kept = {k: v for k, v in view.params.items() if k not in ("event", "by", "selection", "part")}
    back = link("review", **kept | {"dataset": dataset.name})
    if selection := view.text("selection"):
        rows, to = load_selection(dataset, selection), NO_LABEL
        rows = rows[np.argsort(state.current[rows], kind="stable")]
        words = f"{counted(len(rows), 'event')} {selection_origin(dataset, selection)}."
        group = selection
    else:
        reviewer = acting_name(view.reviewer)
        alike = follow_up(ranked, reviewer)
        rows, to = alike.rows, alike.to_class
        group = f"{alike.from_class} {to} {_last_single_change(dataset, reviewer, to)}"
        before = state.classes.names_at(np.array([alike.from_class]))[0] or "no label"
        words = (
            f"These {len(rows):,} look like the ones you just changed from {before} to {names[to]}."
            if len(rows)
            else ""
        )
    if not len(rows):
        advice = (
            "When you change a label in Review, similar events appear here. You can also select "
            "events in the figures of Clusters and Classifiers."
        )
        start = html.A("Go to Review", href=back, className="button primary", id="group-back")
        return gallery.frame(
            "groups",
            view,
            ranked,
            group,
            page_header("Groups", "Compare similar events, and give them one label in one step."),
            empty("No group to review", advice, start, gallery.undo_button()),
        )
    shown, paging = gallery.part_of(view, rows)
    how = "Untick those that do not belong, then give the rest a class. One undo reverses all."
    leave = html.A("Back to Review", href=back, className="button", id="group-back")
    return gallery.frame(
        "groups",
        view,
        ranked,
        group,
        page_header("Groups", f"{words} {how}", *paging, *gallery.picture_controls(view)),
        gallery.actions(state.classes, to, leave),
        gallery.gallery(view, ranked, [_tile(ranked, row, to) for row in shown]),
    )


PAGE = Page("groups", "Groups", "Events", 12, ("events",), layout, in_report=False)
