"""A control for each part of a file's plan. Left alone, it shows what the reader found."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import dash_bootstrap_components as dbc
from dash import html

from tremorlens.components import widgets
from tremorlens.data.errors import Choice
from tremorlens.data.plan import (
    ALL_SHEETS,
    CONTENTS,
    DECIMAL_MARKS,
    ENCODINGS,
    SEPARATORS,
    TIME_FORMATS,
)
from tremorlens.data.tables.quantities import UNITS
from tremorlens.data.tables.time_roles import TIME_ROLES
from tremorlens.data.tables.zones import zone_names
from tremorlens.data.text import shorten
from tremorlens.pages.page import param
from tremorlens.pages.project.data.form import NONE, Form
from tremorlens.workflows.core.file_preview import FilePreview

CAPTIONS = {
    "holds": "The table holds",
    "encoding": "Encoding",
    "separator": "Separator",
    "sheets": "Sheets",
    "header_row": "Header line (0 for none)",
    "decimal": "Decimal mark",
    "missing": "Missing markers",
    "time_format": "Time format",
    "day_first": "Dates like 03/04",
    "timezone": "Times with no zone are in",
    "columns.value": "Only this measure",
    "columns.path": "Waveform file",
    "columns.am_pm": "AM or PM",
    "columns.zone": "Column of zones",
}
_WHOLE_TIMES = ("time", "date", "start", "start_date", "end", "end_date")
MAX_UNITS = 40


def _options(part: str) -> Mapping[str, str] | None:
    """Value and caption for a part that is chosen from a list."""
    lists = {
        "holds": {value: words.capitalize() for value, words in CONTENTS.items()},
        "encoding": ENCODINGS,
        "separator": {name: name.capitalize() for name in SEPARATORS},
        "decimal": {name: name.capitalize() for name in DECIMAL_MARKS},
        "day_first": {"yes": "Day first", "no": "Month first"},
    }
    if part == "timezone":
        return {name: name for name in zone_names()}
    if part.startswith("units.") and (units := UNITS.get(part.removeprefix("units."))):
        return {unit: unit for unit in units}
    return lists.get(part)


def part_of(choice: Choice) -> str:
    return f"{choice.name}.{choice.role}" if choice.role else choice.name


def is_time_role(role: str) -> bool:
    return role in TIME_ROLES or role.partition("_")[0] in ("start", "end")


@dataclass
class PlanControls:
    """The controls of one file. Each is made once, since two with one id would be an error."""

    form: Form
    scope: str
    shown: FilePreview
    made: set[str] = field(default_factory=set)

    def _found(self, part: str) -> str:
        """What the reader used for a part, as the value of its control."""
        value = self.shown.plan.given().get(part, "")
        if part == "day_first" and value != "":
            return "yes" if value else "no"
        names = {"separator": SEPARATORS, "decimal": DECIMAL_MARKS}.get(part, {})
        value = next((name for name, mark in names.items() if mark == value), value)
        return "; ".join(value) if isinstance(value, tuple) else str(value)

    def control(self, part: str, asked: Choice | None = None) -> Any:
        if part in self.made:
            return None
        self.made.add(part)
        name = self.form.plan_param(self.scope, part)
        group, _, role = part.partition(".")
        words = self.shown.title_of(role)
        if group == "units":
            words = f"{words} unit" if role in UNITS else f"Unit of {shorten(role, 24)}"
        caption, candidates = CAPTIONS.get(part, words), asked.candidates if asked else ()
        if part == "sheets":
            titles = [title for title in self.shown.sheets if title != ALL_SHEETS]
            chosen = self.form.view.several(name, self.shown.plan.sheets)
            ticks = widgets.ticks(param(name), titles, chosen)
            return html.Div([html.Span(caption), ticks], className="field")
        options = _options(part)
        if group == "columns":
            options = {column: shorten(column, 40) for column in self.shown.columns}
            options = {**options, NONE: "None"}
        if options is None:
            return widgets.field(caption, self._text(name, part, candidates))
        first = {
            value or NONE: options[value or NONE]
            for value in candidates
            if (value or NONE) in options
        }
        found = options.get(self._found(part), self._found(part))
        typed = self.form.view.text(name)
        blank = "Automatic" if typed else "Choose…" if asked else found or "None"
        if not (typed or asked or found) and (group != "columns" or role == "value"):
            blank = "Automatic"
        select = widgets.select(param(name), {"": blank, **first, **options}, typed)
        select.className = "chosen" if typed else ""
        return widgets.field(caption, select)

    def _text(self, name: str, part: str, candidates: Sequence[str]) -> html.Div:
        offered = [*candidates, *(TIME_FORMATS if part == "time_format" else ())]
        examples = {"time_format": "%d %m %Y %H:%M", "missing": "-999; n.v."}
        found, typed = self._found(part), self.form.view.text(name)
        box = dbc.Input(
            id=param(name),
            value=typed,
            placeholder=found or (f"Such as {examples[part]}" if part in examples else ""),
            debounce=True,
            size="sm",
            list=f"offered-{part}" if offered else None,
            className="chosen" if typed else "",
        )
        options = [html.Option(value=value) for value in dict.fromkeys(offered)]
        return html.Div([box, html.Datalist(options, id=f"offered-{part}") if offered else None])

    def answers(self, choices: Sequence[Choice]) -> list[Any]:
        """The controls that settle a question."""
        roles = [f"columns.{role}" for role in self.shown.roles]
        known = {*self.shown.parts, *roles, *(f"units.{role}" for role in UNITS)}
        return [self.control(part_of(one), one) for one in choices if part_of(one) in known]

    def groups(self) -> dict[str, list[str]]:
        """The parts that can be changed, under the title of their tab."""
        shown, columns = self.shown, self.shown.plan.columns
        others = [role for role in shown.roles if not is_time_role(role)]
        times = [role for role in shown.roles if is_time_role(role)]
        whole = [role for role in _WHOLE_TIMES if role in times]
        if "start" in whole:
            whole = [role for role in whole if role not in ("time", "date")]
            times = [role for role in times if role not in TIME_ROLES]
        units = [role for role in UNITS if columns.get(role)] + list(shown.channels[:MAX_UNITS])
        groups = {
            "Columns": ["holds", *(f"columns.{role}" for role in others)],
            "Time": [
                *(f"columns.{role}" for role in whole),
                "time_format",
                "day_first",
                "timezone",
            ],
            "Parts of the time": [f"columns.{role}" for role in times if role not in whole],
            "Units": [f"units.{name}" for name in units],
            "File": ["encoding", "separator", "sheets", "header_row", "decimal", "missing"],
        }
        usable = {
            title: [part for part in parts if "." in part or part in shown.parts]
            for title, parts in groups.items()
        }
        return {title: parts for title, parts in usable.items() if parts}
