"""Tables that sort, and download as CSV."""

from collections.abc import Mapping
from typing import Any

import dash_ag_grid as dag
import numpy as np
import pandas as pd
from dash import html

ROW_PX = 28
HEADER_PX = 32
ONLY_SAVED = {"hide": True, "context": {"saved": True}}
"""The settings of a column that the saved file has, and that the page shows within another."""


def table_rows(frame: pd.DataFrame) -> list[dict[str, Any]]:
    """``rowData`` for a table, with None for what is missing."""
    return frame.rename(columns=str).astype(object).where(pd.notna, None).to_dict("records")


def table_download(caption: str, name: str) -> html.Button:
    """A button that saves the page's ``tables[name]``."""
    return html.Button(caption, className="button", **{"data-save-table": "", "data-name": name})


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
    definitions = []
    for position, title in enumerate(frame.columns):
        values = frame.iloc[:, position]
        definition: dict[str, Any] = {"field": str(title), "headerName": str(title)}
        longest = max([len(str(title)) + 2, 4])
        if values.dtype.kind in "iuf":
            default = ",.3~f" if values.dtype.kind == "f" else ",d"
            pattern = (formats or {}).get(title, default)
            code = f"params.value == null ? '–' : d3.format('{pattern}')(params.value)"
            longest = max(longest, len(f"{np.nan_to_num(abs(values).max(), posinf=0):,.0f}") + 3)
            definition |= {"type": "rightAligned", "valueFormatter": {"function": code}}
        else:
            longest = max([longest, *(len(str(value)) for value in values.head(200))])
            definition["tooltipField"] = str(title) if longest > 30 else None
        definition |= {"flex": min(longest, 80), "minWidth": 20 + 6.6 * min(longest, 30)}
        definitions.append(definition | dict((columns or {}).get(title, {})))
    options = {
        "rowHeight": ROW_PX,
        "headerHeight": HEADER_PX,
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
        defaultColDef={"cellDataType": False, "suppressMovable": True},
        dashGridOptions=options,
        style={"height": height},
        **props,
    )
    source = {"data-save-table": "" if is_part else grid_id, "data-name": name}
    save = html.Button("CSV", title="Download as CSV", **source)
    return html.Div([grid, html.Div(save, className="save-buttons")], className="table-box")
