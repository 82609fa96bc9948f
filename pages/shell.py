"""The frame around every page: the sidebar, and the router that fills the rest."""

import getpass
import importlib
import pkgutil
from dataclasses import asdict
from functools import cache
from itertools import groupby
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl
from uuid import uuid4

import dash_bootstrap_components as dbc
from dash import MATCH, ClientsideFunction, Dash, Input, Output, State, dcc, html

from tremorlens.components.widgets import empty, field, notice
from tremorlens.data.store.records import DatasetRecord
from tremorlens.data.store.versions import read_versions
from tremorlens.pages.last_settings import remember_settings
from tremorlens.pages.page import Page, View, link, tell_corrections
from tremorlens.pages.saved_tables import version_of
from tremorlens.pages.shared_choices import choices_of
from tremorlens.pages.waiting import result_or_progress, sections_drawn
from tremorlens.workflows.context import current_project
from tremorlens.workflows.core.access import signed_in

STORES = ("route", "navigate", "message", "dataset", "content", "shown", "fill", "filled")
WHAT_TO_IMPORT = {
    "events": "a catalogue of labelled events, with their waveforms",
    "series": "a table of tremor or other channels over time",
    "earthquakes": "an earthquake catalogue with times and magnitudes",
}


@cache
def all_pages() -> list[Page]:
    found = pkgutil.walk_packages([str(Path(__file__).parent)], prefix=f"{__package__}.")
    modules = [importlib.import_module(module.name) for module in found]
    return sorted((m.PAGE for m in modules if hasattr(m, "PAGE")), key=lambda page: page.order)


def _system_user() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # a container's user may have no name
        return "reviewer"


def layout() -> html.Div:
    account = signed_in.get()
    reviewer = html.Div(
        id="reviewer-box",
        **{"data-default": _system_user(), "data-project": current_project().store.identity()},
        **{"data-account": account.name if account else ""},
        **{"data-read-only": "yes" if account and account.read_only else ""},
    )
    footer = [
        html.Div(id="save-state", role="status"),
        field("Reviewer", reviewer),
        html.Div(
            [
                html.Button("Light / dark", id="theme-switch", className="button quiet"),
                html.Button("Sign out", id="sign-out", className="button quiet")
                if account
                else None,
            ],
            className="sidebar-buttons",
        ),
    ]
    sidebar = [
        html.A([html.Img(src="assets/logo.svg", alt=""), "Tremorlens"], href=".", id="brand"),
        html.Div(id="navigation"),
        html.Div(footer, className="sidebar-footer"),
    ]
    return html.Div(
        [
            html.Aside(sidebar, className="sidebar"),
            html.Main(id="page"),
            html.Div(id="messages", role="status"),
            html.Div(id="plotly-loader", hidden=True),
            *(dcc.Store(id=name) for name in STORES),
            dcc.Store(id="recent", storage_type="session", data=[]),
        ],
        className="shell",
    )


def _fitting(page: Page, records: list[DatasetRecord]) -> DatasetRecord | None:
    return next((record for record in records if record.kind in page.kinds), None)


def _linked(page: Page, records: list[DatasetRecord]) -> DatasetRecord | None:
    return _fitting(page, sorted(records, key=lambda record: record.kind != page.prefers))


def _usable(page: Page, records: list[DatasetRecord]) -> list[DatasetRecord]:
    """The data sets that the page has something to show for."""
    fitting = [record for record in records if record.kind in page.kinds]
    if page.can_use is None:
        return fitting
    datasets = [current_project().dataset(record.name) for record in fitting]
    return [
        record
        for record, dataset in zip(fitting, datasets, strict=True)
        if not dataset.segments or dataset.damage() or page.can_use(dataset)
    ]


def home_of(record: DatasetRecord) -> Page:
    return next(page for page in all_pages() if record.kind in page.kinds or not page.kinds)


def _count(page: Page, record: DatasetRecord | None) -> html.Span | None:
    if not page.has_count or record is None:
        return None
    # A new key makes the script count again.
    data = {"data-dataset": record.name}
    return html.Span(id=f"{page.path}-count", className="count", key=uuid4().hex, **data)


def _page_link(page: Page, on_screen: Page, records: list[DatasetRecord]) -> html.A:
    records = _usable(page, records) or records
    record = _fitting(page, records[:1]) or _linked(page, records)
    return html.A(
        [page.title, _count(page, record)],
        href=link(page.path, record.name if record else None),
        **{"aria-current": "page" if page is on_screen else "false"},
        **({"data-shares": shared.name} if (shared := choices_of(page.path)) else {}),
    )


def _navigation(page: Page, records: list[DatasetRecord]) -> list[Any]:
    """``records`` come most recently used first, so each link keeps its kind's data set."""
    parts: list[Any] = []
    if records:
        addresses = {
            record.name: link(
                (page if not page.kinds or record.kind in page.kinds else home_of(record)).path,
                record.name,
            )
            for record in records
        }
        options = [
            {"value": addresses[r.name], "label": f"{r.name} · {r.kind}"}
            for r in sorted(records, key=lambda record: record.id)
        ]
        value = addresses[records[0].name]
        # A list cannot wrap a long name, so it lies unseen over one that can.
        name = html.Span(records[0].name, **{"aria-hidden": "true"})
        switcher = [name, dbc.Select(options, value, id="switcher", size="sm")]
        parts.append(field("Data set", html.Div(switcher, className="switcher form-select")))
        if records[0].simulated:
            parts.append(html.Div("Simulated data", className="simulated"))
    usable = [entry for entry in all_pages() if not entry.kinds or _usable(entry, records)]
    links: list[Any] = []
    for group, pages in groupby(usable, key=lambda page: page.group):
        links += [html.H2(group), *(_page_link(entry, page, records) for entry in pages)]
    if others := [entry for entry in all_pages() if entry not in usable]:
        # Each of these pages says what to import for it.
        listed = [_page_link(entry, page, records) for entry in others]
        summary = html.Summary("Pages for other data")
        links.append(html.Details([summary, *listed], open=page in others))
    return [*parts, html.Nav(links, **{"aria-label": "Pages"})]


def _content(
    page: Page, record: DatasetRecord | None, params: dict[str, str], reviewer: str
) -> Any:
    if page.kinds and record is None:
        what = " or ".join(WHAT_TO_IMPORT[kind] for kind in page.kinds)
        start = html.A(
            "Import data", href=link("data", kind=page.kinds[0]), className="button primary"
        )
        title = f"{page.title} has nothing to show yet"
        return empty(title, f"Import {what}.", start, heading=html.H1)
    dataset = current_project().dataset(record.name) if record else None
    if dataset is not None and page.kinds and page.in_report:
        remember_settings(dataset, page.path, params)
    # Before a job starts, since its failure would outlast the repair.
    if dataset is not None and page.group != "Project" and (damage := dataset.damage()):
        return notice(damage, "warning")
    view = View(dataset, params, reviewer)
    try:
        return page.layout(view)
    finally:
        tell_corrections(view)


def _route(route: dict[str, str], recent: list[str] | None) -> tuple[Any, ...]:
    params = dict(parse_qsl(route["query"], keep_blank_values=True))
    wanted = [params.get("dataset"), *(recent or [])]
    # A saved version is listed only while the address names it, so nobody is in one by surprise.
    saved = [v.record for v in read_versions(current_project().store) if v.record.name == wanted[0]]
    records = sorted(
        current_project().records() + saved,
        key=lambda record: wanted.index(record.name) if record.name in wanted else len(wanted),
    )
    pages = {page.path: page for page in all_pages()}
    page = pages.get(route["path"]) or (home_of(records[0]) if records else pages["data"])
    record = (_fitting if "dataset" in params else _linked)(page, records)
    record = record if page.kinds else next(iter(records), None)
    records.sort(key=lambda other: other is not record)
    if "dataset" in params and params["dataset"] not in {other.name for other in records}:
        content = notice(f"This project has no data set “{params['dataset']}”.", "warning")
        record = None
    else:
        content = result_or_progress(_content, page, record, params, route.get("reviewer", ""))
        if record in saved:
            live = current_project().dataset(wanted[0]).live.name
            back = html.A("Back to today's labels", href=link(page.path, live), className="button")
            banner = notice([f"“{wanted[0]}” is a saved version, which never changes.", back])
            content = [banner, *(content if isinstance(content, list) else [content])]
    shown = {
        "path": page.path,
        "title": page.title,
        "dataset": record.name if record else None,
        "version": version_of(current_project().dataset(record.name)) if record else "",
        "simulated": bool(record and record.simulated),
        "frozen": record in saved,
        "shares": asdict(shared) if (shared := choices_of(page.path)) else None,
    }
    names = [other.name for other in records]
    return content, _navigation(page, records), shown["dataset"], shown, names


def _fill(request: dict[str, Any], recent: list[str] | None) -> dict[str, Any]:
    """The present content of the sections that waited for a job."""
    with sections_drawn() as drawn:
        _route(request, recent)
    asked = {name: drawn[name] for name in request["sections"] if name in drawn}
    return {"at": request["at"], "sections": asked}


def register(app: Dash) -> None:
    app.layout = layout
    app.callback(
        Output("content", "data"),
        Output("navigation", "children"),
        Output("dataset", "data"),
        Output("shown", "data"),
        Output("recent", "data"),
        Input("route", "data"),
        State("recent", "data"),
        prevent_initial_call=True,
    )(_route)
    app.callback(
        Output("filled", "data"),
        Input("fill", "data"),
        State("recent", "data"),
        prevent_initial_call=True,
    )(_fill)

    def in_browser(name: str, *wiring: Any, on_load: bool = False) -> None:
        function = ClientsideFunction("shell", name)
        app.clientside_callback(function, *wiring, prevent_initial_call=not on_load)

    control = {"param": MATCH, "redraw": MATCH}
    in_browser("navigate", Input("navigate", "data"), on_load=True)
    shown = State("shown", "data")
    in_browser("content", Output("page", "children"), Input("content", "data"), shown)
    in_browser("shown", Input("page", "children"), shown)
    in_browser("filled", Input("filled", "data"))
    in_browser("message", Input("message", "data"))
    in_browser("paramChanged", Input(control, "value"), State(control, "id"))
    for page in all_pages():
        page.register(app)
