"""The small parts that pages are made of."""

from collections.abc import Iterable, Mapping
from typing import Any

import dash_bootstrap_components as dbc
from dash import html

from tremorlens.components.terms import explained


def page_header(title: str, how_to_read: str, *controls: Any) -> html.Header:
    """A page's title, its one sentence on how to read it, and its main controls."""
    words = html.Div([html.H1(title), html.P(explained(how_to_read))], className="page-words")
    return html.Header([words, toolbar(*controls)], className="page-header")


def toolbar(*controls: Any) -> html.Div:
    return html.Div(list(controls), className="toolbar")


def card(title: str, *children: Any, hint: str = "", controls: Iterable[Any] = ()) -> html.Section:
    words = html.Div([html.H2(explained(title)), html.P(explained(hint)) if hint else None])
    head = html.Div([words, toolbar(*controls)], className="panel-head")
    return html.Section([head, *children], className="panel")


def columns(*children: Any, widths: Iterable[float] | None = None) -> html.Div:
    """Side by side, in proportion to ``widths``; stacked in a narrow window."""
    template = " ".join(f"minmax(0,{width}fr)" for width in widths or [1] * len(children))
    return html.Div(list(children), className="columns", style={"--columns": template})


def stat(value: str, caption: str, detail: str = "") -> html.Div:
    parts = [
        html.Span(explained(caption)),
        html.Strong(value),
        html.Small(explained(detail)) if detail else None,
    ]
    return html.Div(parts, className="stat")


def stats(*items: html.Div) -> html.Div:
    return html.Div(list(items), className="stats")


def class_chip(name: str, colour: str) -> html.Span:
    return html.Span(name, className="chip", style={"--chip": colour})


def class_key(names: Iterable[str], colours: Iterable[str], *more: Any) -> html.Div:
    """A key for the figures in its card. A saved figure includes it."""
    chips = [class_chip(name, colour) for name, colour in zip(names, colours, strict=True)]
    return html.Div([*chips, *more], className="figure-key")


def notice(children: Any, tone: str = "info") -> html.Div:
    """``tone`` is info, good, warning or error."""
    role = "alert" if tone == "error" else "note"
    return html.Div(explained(children), className=f"notice notice-{tone}", role=role)


def empty(title: str, advice: str, *actions: Any, heading: Any = html.H2) -> html.Div:
    return html.Div([heading(title), html.P(advice), toolbar(*actions)], className="empty")


def field(caption: str, control: Any) -> html.Label:
    return html.Label([html.Span(explained(caption)), control], className="field")


def _options(options: Mapping[Any, str] | Iterable[Any]) -> list[dict[str, Any]]:
    captions = options if isinstance(options, Mapping) else {value: value for value in options}
    return [{"value": str(value), "label": str(caption)} for value, caption in captions.items()]


def select(id: Any, options: Mapping[Any, str] | Iterable[Any], value: Any) -> dbc.Select:
    """A drop-down list of values, or of value: caption. Its value is always text."""
    entries = _options(options)
    # Bootstrap's Select shows its placeholder for an empty value.
    blank = next((entry["label"] for entry in entries if not entry["value"]), "")
    return dbc.Select(entries, str(value), id=id, placeholder=blank, size="sm")


def segments(id: Any, options: Mapping[Any, str] | Iterable[Any], value: Any) -> dbc.RadioItems:
    """A row of buttons of which one is down, for two to five choices. Its value is always text."""
    return dbc.RadioItems(id=id, options=_options(options), value=str(value), className="segments")


def ticks(
    id: Any, options: Mapping[Any, str] | Iterable[Any], values: Iterable[Any]
) -> dbc.Checklist:
    return dbc.Checklist(id=id, options=_options(options), value=[*map(str, values)], inline=True)


def number(
    id: Any, value: float | None, *, placeholder: str = "", disabled: bool = False
) -> dbc.Input:
    """A box that reports its value on Enter or when it loses the focus, not at each digit.

    It has no limits or step, because the box would silently drop a value that breaks them.
    ``View.number`` applies the limits and tells the user.
    """
    return dbc.Input(
        id=id,
        type="number",
        value=value,
        step="any",
        size="sm",
        debounce=True,
        placeholder=placeholder,
        disabled=disabled,
    )


def button(caption: Any, primary: Any = False, **props: Any) -> html.Button:
    return html.Button(caption, className="button primary" if primary else "button", **props)


def settings(*fields: Any, title: str = "Settings") -> html.Details:
    """Controls tucked away. It stays open when the page is drawn again."""
    return html.Details(
        [html.Summary(title), toolbar(*fields)], className="settings", **{"data-keep-open": title}
    )
