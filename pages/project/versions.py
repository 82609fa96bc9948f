"""Versions: name the labels as they stand, compare two, open or export one."""

from typing import Any

import dash_bootstrap_components as dbc
import pandas as pd
from dash import Dash, Input, State, html

from tremorlens.components.tables import table
from tremorlens.components.widgets import button, card, columns, field, page_header, select, toolbar
from tremorlens.data.store.versions import Version
from tremorlens.data.text import counted
from tremorlens.pages.page import DATASET, Page, View, link, param, redraw
from tremorlens.pages.project.data.listing import export_buttons
from tremorlens.pages.project.managing import ask_link, is_asked, question
from tremorlens.workflows.context import current_project
from tremorlens.workflows.core.dataset import Dataset

NOW = ""
SHOWN_DIFFERENCES = 20_000


def _question(view: View[Dataset], dataset: Dataset, version: str) -> html.Div | None:
    if is_asked(view, "rename-version", dataset, version):
        words = "Papers and scripts that cite the old name will need the new one."
        return question(view, "versions", words, "Rename", name=version)
    if is_asked(view, "delete-version", dataset, version):
        words = f"Delete the version “{version}” permanently? The decisions stay in the log."
        return question(view, "versions", words, "Delete for good")
    return None


def _entry(view: View[Dataset], dataset: Dataset, version: Version) -> html.Div:
    name, by = version.record.name, f" by {version.reviewer}" if version.reviewer else ""
    when = html.P(f"Saved {version.created_at[:16].replace('T', ' ')} UTC{by}")
    actions = toolbar(
        html.A("Open", href=link(".", name), className="button"),
        button("Report", **{"data-download": link("report", name)}),
        *export_buttons(current_project().dataset(name), "0"),
        ask_link("Rename", "versions", "rename-version", dataset, version.name),
        ask_link("Delete", "versions", "delete-version", dataset, version.name),
    )
    head = html.Div([html.Div([html.H3(version.name), when]), actions], className="panel-head")
    return html.Div([head, _question(view, dataset, version.name)], className="dataset")


def _compared(view: View[Dataset]) -> tuple[str, str]:
    names = [version.name for version in view.dataset.live.versions()]
    return view.choice("before", names[::-1]), view.choice("after", [NOW, *names])


def _differences(view: View[Dataset]) -> pd.DataFrame:
    before, after = _compared(view)
    return view.dataset.live.compare(before, after or None)


def _comparison(view: View[Dataset], dataset: Dataset, names: list[str]) -> html.Section:
    options = {name: name for name in names} | {NOW: "The labels now"}
    (before, after), found = _compared(view), _differences(view)
    moves = found.groupby(["before", "after"]).size().sort_values(ascending=False)
    what = "event" if dataset.kind == "events" else "span"
    cut = f" The first {SHOWN_DIFFERENCES:,} are listed." if len(found) > SHOWN_DIFFERENCES else ""
    listed = found.head(SHOWN_DIFFERENCES).rename(
        columns=lambda name: name.replace("_", " ").capitalize()
    )
    tables = columns(
        table(moves.reset_index(name=f"{what}s").rename(columns=str.capitalize), "moves"),
        table(listed, "differences", is_part=True),
        widths=[2, 3],
    )
    return card(
        "Compare",
        tables if len(found) else None,
        hint=f"The label differs for {counted(len(found), what)}.{cut}",
        controls=[
            field("Before", select(param("before"), names, before)),
            field("After", select(param("after"), options, after)),
        ],
    )


def layout(view: View[Dataset]) -> list[Any]:
    dataset = view.dataset.live
    versions = dataset.versions()
    name = dbc.Input(id="version-name", size="sm", maxlength=100, placeholder="Such as: submitted")
    return [
        page_header(
            "Versions",
            "A version keeps the present labels, so that a paper can cite them. "
            "Open one to analyse it on any page.",
            field("Name for the present labels", name),
            button("Save version", primary=True, id="version-save"),
        ),
        card(
            "Saved versions",
            *(_entry(view, dataset, version) for version in reversed(versions)),
            hint="" if versions else "There are none yet. Save one before a review, and one after.",
        ),
        _comparison(view, dataset, [version.name for version in versions]) if versions else None,
    ]


def _save(_: int, __: int, name: str | None, dataset: str) -> None:
    current_project().dataset(dataset).live.save_version(name or "")
    redraw()


def register(app: Dash) -> None:
    app.callback(
        Input("version-save", "n_clicks"),
        Input("version-name", "n_submit"),
        State("version-name", "value"),
        DATASET,
        prevent_initial_call=True,
    )(_save)


PAGE = Page(
    "versions",
    "Versions",
    "Project",
    92,
    ("events", "series"),
    layout,
    register,
    in_report=False,
    tables={"differences": _differences},
)
