"""The look that every figure shares, and the one helper that puts a figure on a page.

Figures are drawn for paper: dark ink on white. The style sheet swaps ``INK``, ``MUTED``, ``GRID``
and white for their dark-theme values, so no figure knows the theme and downloads are always light.
It cannot reach WebGL traces, which should use class colours or ``MUTED``.
"""

import textwrap
from base64 import b64encode
from html import escape
from typing import Any

import numpy as np
import plotly.graph_objects as go
from dash import dcc, html

INK = "#2b3442"
MUTED = "#7b8696"
GRID = "#e6e9ee"
ACCENT = "#c8501e"
FONT = "Inter, system-ui, -apple-system, 'Segoe UI', Roboto, sans-serif"

# Shading from nothing to blue suits both themes, and leaves text on it readable.
SHADING = [[0, "rgba(46,132,204,0.03)"], [1, "rgba(46,132,204,0.7)"]]
SYMBOLS = ("circle", "square", "diamond", "triangle-up", "cross", "x", "triangle-down", "star")

_AXIS = {
    "gridcolor": GRID,
    "linecolor": GRID,
    "zerolinecolor": GRID,
    "tickcolor": GRID,
    "automargin": True,
    "title": {"standoff": 6, "font": {"size": 11}},
    "tickfont": {"size": 10},
    "ticklabelstandoff": 3,
}
TEMPLATE = {
    "layout": {
        "font": {"family": FONT, "size": 11, "color": INK},
        "paper_bgcolor": "#fff",
        "plot_bgcolor": "#fff",
        "xaxis": _AXIS,
        "yaxis": _AXIS,
        # Room for a legend and titled axes. Where Plotly must make more, it draws all over again.
        "margin": {"l": 56, "r": 12, "t": 42, "b": 43},
        "colorway": [INK, ACCENT, "#2e84cc", "#8a63b8", "#3a9d78", "#b8932f", MUTED],
        "legend": {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom"},
        "hovermode": "closest",
        "hoverlabel": {"font": {"family": FONT, "size": 11}},
        "modebar": {"bgcolor": "rgba(0,0,0,0)", "color": MUTED, "activecolor": ACCENT},
    }
}
CONFIG = {
    "displaylogo": False,
    "showSendToCloud": False,
    "showTips": False,
    "responsive": True,
    "modeBarButtonsToRemove": ["toImage", "autoScale2d", "zoomIn2d", "zoomOut2d"],
}


def plain(text: object) -> str:
    """Users' text, safe for any title, tick, legend or hover: Plotly renders markup in them all."""
    return escape(str(text), quote=False).replace("%{", "%&#123;")


def wrapped(text: object, width: int = 16) -> str:
    """Users' text for a figure, in lines of up to ``width`` characters, so that none is cut off."""
    return "<br>".join(map(plain, textwrap.wrap(str(text), width)))


def translucent(colour: str, alpha: float) -> str:
    red, green, blue = bytes.fromhex(colour[1:])
    return f"rgba({red},{green},{blue},{alpha})"


def class_symbol(position: int) -> str:
    """The marker that goes with a class's colour, so that colour is never the only cue."""
    return SYMBOLS[position % len(SYMBOLS)]


def axis_scale(log: bool, values: np.ndarray) -> dict[str, Any]:
    """An axis type. Plotly's own ticks crowd a short logarithmic axis."""
    if not log or not (values > 0).any():
        return {"type": "linear"}
    low, high = np.log10([values[values > 0].min(), np.nanmax(values)])
    if high - low < 0.4:
        return {"type": "log", "nticks": 5}
    steps = (1, 1.5, 2, 3, 5, 7) if high - low < 0.8 else (1, 2, 5) if high - low < 2.2 else (1,)
    decades = 10.0 ** np.arange(np.floor(low) - 1, high + 1, 1 + (high - low) // 8)
    return {
        "type": "log",
        "tickvals": np.outer(decades, steps).ravel().tolist(),
        "tickformat": ",~r",
    }


def new_figure(traces: list[dict[str, Any]] | None = None, **layout: Any) -> go.Figure:
    """A figure in the house style, from plain dicts with nested keys spelled out.

    It skips Plotly's validation, which takes longer than most analyses do.
    """
    return go.Figure(
        {"data": traces or [], "layout": {"template": TEMPLATE, **layout}}, _validate=False
    )


def packed(part: Any) -> Any:
    """A figure's dicts, ready for JSON, with arrays in Plotly's binary form.

    For figures that are sent many times a second: ``go.Figure`` takes ten times as long.
    """
    if isinstance(part, dict):
        return {key: packed(value) for key, value in part.items()}
    if isinstance(part, list):
        return [packed(item) for item in part]
    if isinstance(part, np.ndarray):
        array = part if part.dtype == np.uint8 else part.astype("<f4")
        shape = ",".join(map(str, array.shape))
        return {
            "dtype": array.dtype.str[1:],
            "shape": shape,
            "bdata": b64encode(array.tobytes()).decode(),
        }
    return part


def save_buttons(name: str) -> html.Div:
    """They save the plot in their card under ``name``, with the card's ``class_key``."""
    formats = [
        html.Button(kind.upper(), title=f"Download as {kind.upper()}", **{"data-save-figure": kind})
        for kind in ("svg", "png", "pdf")
    ]
    size = html.Button(title="Size of saved figures", **{"data-figure-size": ""})
    return html.Div([*formats, size], className="save-buttons", **{"data-name": name})


def graph(
    figure: go.Figure | dict[str, Any], name: str, height: int | str = 320, **props: Any
) -> html.Div:
    """A figure with its download buttons; ``name`` names the file, ``props`` go to dcc.Graph."""
    config = CONFIG | props.pop("config", {})
    plot = dcc.Graph(figure=figure, config=config, style={"height": height}, **props)
    return html.Div([plot, save_buttons(name)], className="figure-box")
