"""Tables that sort, and download as CSV."""

import re
import unicodedata
from collections.abc import Mapping
from typing import Any

import dash_ag_grid as dag
import numpy as np
import pandas as pd
from dash import html

from tremorlens.components.terms import meaning_in

ROW_PX = 28
HEADER_PX = 32
PADDING_PX = 14
WIDEST_LINE_PX = 260
"""Longer text wraps where the table has no room for it."""
LETTER_PX = dict.fromkeys(" .,:;'!|/()-fijlrtIJ", 4.6) | dict.fromkeys("mwMW%@<>+−±", 12)
EVERY_COLUMN = {
    "cellDataType": False,
    "suppressMovable": True,
    "wrapHeaderText": True,
    "autoHeaderHeight": True,
}
ONLY_SAVED = {"hide": True, "context": {"saved": True}}
"""The settings of a column that the saved file has, and that the page shows within another."""


def table_rows(frame: pd.DataFrame) -> list[dict[str, Any]]:
    """``rowData`` for a table, with None for what is missing."""
    return frame.rename(columns=str).astype(object).where(pd.notna, None).to_dict("records")


def table_download(caption: str, name: str) -> html.Button:
    """A button that saves the page's ``tables[name]``."""
    return html.Button(caption, className="button", **{"data-save-table": "", "data-name": name})


def _text_px(text: str) -> float:
    """About how wide a cell's text is in the widest font that systems use, DejaVu Sans."""
    return sum(
        LETTER_PX.get(letter)
        or (13 if unicodedata.east_asian_width(letter) in "WF" else 9 if letter.isupper() else 8)
        for letter in text
    )


def _widest_number(values: pd.Series, pattern: str) -> str:
    """Text that is as wide as any of the numbers in this d3 format."""
    numbers = np.nan_to_num(values.to_numpy(float, na_value=0), posinf=0, neginf=0)
    percent = "%" if pattern.endswith("%") else ""
    decimals = re.search(r"\.(\d+)", pattern)
    largest = abs(numbers).max(initial=0) * (100 if percent else 1)
    sign = "−" if "+" in pattern or (numbers < 0).any() else ""
    return f"{sign}{largest:,.{decimals[1] if decimals else 0}f}{percent}"


def _column(title: str, values: pd.Series, pattern: str | None) -> dict[str, Any]:
    """A column that is wide enough for its numbers, and for each word of its heading."""
    column: dict[str, Any] = {
        "field": title,
        "headerName": title,
        "headerTooltip": meaning_in(title),
    }
    if values.dtype.kind in "iuf":
        pattern = pattern or (",.3~f" if values.dtype.kind == "f" else ",d")
        code = f"params.value == null ? '–' : d3.format('{pattern}')(params.value)"
        column |= {"type": "rightAligned", "valueFormatter": {"function": code}}
        column["headerClass"] = ["ag-right-aligned-header"]
        least = wanted = _text_px(_widest_number(values, pattern))
    else:
        texts = sorted(map(str, values.dropna().unique()), key=len)[-20:]
        least = wanted = max(map(_text_px, texts), default=0)
        if wanted > WIDEST_LINE_PX / 2 and any(" " in text or len(text) > 32 for text in texts):
            longest_word = max(_text_px(word) for text in texts for word in text.split() or [""])
            least = min(max(longest_word, wanted / 2), WIDEST_LINE_PX)
            column |= {"wrapText": True, "autoHeight": True}
    heading = 1.04 * max(map(_text_px, title.split()), default=0)  # smaller, but bold
    return column | {
        "minWidth": round(PADDING_PX + max(least, min(heading, WIDEST_LINE_PX))),
        "flex": round(PADDING_PX + min(max(wanted, _text_px(title)), 2 * WIDEST_LINE_PX)),
    }


def table(
    frame: pd.DataFrame,
    name: str,
    formats: Mapping[str, str] | None = None,
    columns: Mapping[str, Mapping[str, Any]] | None = None,
    max_rows: int = 12,
    is_part: bool = False,
    **props: Any,
) -> html.Div:
    """A grid whose id, unless one is given, is ``name-table``. Cells are always text.

    ``formats`` holds d3 formats such as ``.1%`` (floats default to ``.3~f``), ``columns`` further
    AG Grid settings by column, and ``props`` go to the grid. Format times as text beforehand.
    If the frame ``is_part`` of a longer one, the page's ``tables[name]`` is saved in its place.
    """
    definitions = [
        _column(str(title), frame.iloc[:, position], (formats or {}).get(title))
        | dict((columns or {}).get(title, {}))
        for position, title in enumerate(frame.columns)
    ]
    for definition in definitions:
        if definition["headerTooltip"]:
            definition["headerClass"] = [*definition.get("headerClass", []), "has-meaning"]
    options = {
        "rowHeight": ROW_PX,
        "headerHeight": HEADER_PX,
        "tooltipShowDelay": 300,
        "animateRows": False,
        "suppressFieldDotNotation": True,
        "enableCellTextSelection": True,
        **props.pop("dashGridOptions", {}),
    }
    height: int | None = HEADER_PX + ROW_PX * max_rows
    if len(frame) <= max_rows:
        height, options["domLayout"] = None, "autoHeight"
    grid_id = props.pop("id", f"{name}-table")
    grid = dag.AgGrid(
        id=grid_id,
        columnDefs=definitions,
        rowData=table_rows(frame),
        defaultColDef=EVERY_COLUMN,
        dashGridOptions=options,
        style={"height": height},
        **props,
    )
    source = {"data-save-table": "" if is_part else grid_id, "data-name": name}
    save = html.Button("CSV", title="Download as CSV", **source)
    return html.Div([grid, html.Div(save, className="save-buttons")], className="table-box")
