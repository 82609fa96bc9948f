"""What a page is, and what it is given."""

import json
import math
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, Generic, TypeGuard, TypeVar
from urllib.parse import urlencode

import pandas as pd
from dash import Dash, State, set_props

from tremorlens.data.text import shorten

Shown = TypeVar("Shown", covariant=True)
Kind = TypeVar("Kind")

DATASET = State("dataset", "data")
"""Gives a callback the name of the data set on screen, to open it with."""


@dataclass(frozen=True)
class Correction:
    """The value used in place of a number in the URL (None for the default), and why."""

    value: float | None
    message: str


@dataclass(frozen=True)
class View(Generic[Shown]):
    """The data set on screen and the URL's query. A value that makes no sense gives the default."""

    dataset: Shown
    params: Mapping[str, str]
    reviewer: str = ""
    """The name in the sidebar. ``acting_name`` gives the account's instead, if there is one."""
    corrections: dict[str, Correction] = field(default_factory=dict, compare=False)

    def text(self, name: str, default: str = "") -> str:
        return self.params.get(name, default)

    def choice(self, name: str, options: Iterable[Any], default: Any = None) -> Any:
        """The option that the URL names; else the default, else the first."""
        by_text = {str(option): option for option in options}
        fallback = next(iter(by_text.values()), None) if default is None else default
        return by_text.get(self.params.get(name, "\0"), fallback)

    def number(
        self,
        name: str,
        default: Any,
        low: float = -math.inf,
        high: float = math.inf,
        *,
        caption: str = "",
        whole: bool = False,
    ) -> Any:
        """The number that the URL gives, or the default if it gives none.

        A value that cannot be used is replaced by the nearest one that can, and is listed in
        ``corrections`` under the ``caption`` of its control.
        """
        if not (typed := self.text(name).strip()):
            return default
        given = math.nan
        with suppress(ValueError):
            given = float(typed)
        used = default
        if math.isfinite(given):
            used = min(max(given, low), high)
            used = round(used) if whole else float(used)
        if used != given:
            rule = "a whole number" if whole else "a number"
            if math.isfinite(low) and math.isfinite(high):
                rule += f" from {low:,.6g} to {high:,.6g}"
            instead = f"{used:,.6g}" if math.isfinite(given) else "the default"
            message = (
                f"“{caption or name.capitalize()}” must be {rule}, not {shorten(typed, 20)}. "
                f"The page uses {instead}."
            )
            self.corrections[name] = Correction(used if math.isfinite(given) else None, message)
        return used

    def several(self, name: str, default: Iterable[Any] = ()) -> list[Any]:
        with suppress(KeyError, ValueError):
            if isinstance(values := json.loads(self.params[name]), list):
                return values
        return list(default)


def holds(view: View[object], kind: type[Kind]) -> TypeGuard[View[Kind]]:
    """For a page that shows several kinds of data set: whether this one is on screen."""
    return isinstance(view.dataset, kind)


@dataclass(frozen=True)
class Page:
    """``kinds`` are the kinds of data set that it shows; with none, it needs no data set.

    ``order`` places it in the sidebar, under the heading ``group``.
    """

    path: str
    title: str
    group: str
    order: int
    kinds: tuple[str, ...]
    layout: Callable[[View[Any]], Any]
    register: Callable[[Dash], None] = lambda app: None
    in_report: bool = True
    on_paper: Callable[[View[Any]], Any] | None = None
    """What the report prints in place of a layout that scripts fill."""
    tabs: Callable[[Any], Iterable[str]] = lambda dataset: ()
    """For a data set, the values of its ``tab`` parameter, each of which the report prints."""
    prefers: str = ""
    """The kind that the sidebar opens it on, where the project has one."""
    has_count: bool = False
    """The sidebar has a place ``#PATH-count`` beside the title, which the page's script fills."""
    can_use: Callable[[Any], bool] | None = None
    """Whether a data set of a fitting kind has what the page needs. The sidebar asks each time."""
    tables: Mapping[str, Callable[[View[Any]], pd.DataFrame]] = field(default_factory=dict)
    """By name, the tables that download in full although the page shows a part of them, or none."""


def param(name: str, redraw: bool = True) -> dict[str, Any]:
    """The id for a control whose ``value`` the URL holds as ``name``.

    A change draws the page again. With ``redraw=False`` it only updates the URL, for pages that
    update a part in a callback of their own.
    """
    return {"param": name, "redraw": redraw}


def link(path: str, /, dataset: str | None = None, **params: Any) -> str:
    """The address of a page, for ``html.A`` or ``go_to``; relative, to work under a prefix."""
    query = urlencode(({"dataset": dataset} if dataset else {}) | params)
    return f"{path}?{query}" if query else path


def go_to(address: str) -> None:
    """From any callback, open another view."""
    set_props("navigate", {"data": {"to": address}})


def redraw() -> None:
    """From any callback, draw the page again."""
    set_props("navigate", {"data": {}})


def tell(message: str, tone: str = "info") -> None:
    """From any callback, show a passing message."""
    set_props("message", {"data": {"text": message, "tone": tone}})


def tell_corrections(view: View[Any]) -> None:
    """From any callback, say which numbers the view replaced, and put the new ones in the URL."""
    if view.corrections:
        text = " ".join(correction.message for correction in view.corrections.values())
        params = {name: correction.value for name, correction in view.corrections.items()}
        set_props("message", {"data": {"text": text, "tone": "warning", "params": params}})
