"""Two windows with the points that DTW matches, beside the path through their differences."""

from collections.abc import Sequence

import numpy as np
import plotly.graph_objects as go

from tremorlens.analysis.patterns.warping import Alignment
from tremorlens.analysis.series import Array
from tremorlens.components.figures import (
    ACCENT,
    INK,
    MUTED,
    SHADING,
    axis_scale,
    new_figure,
    plain,
    translucent,
)
from tremorlens.components.patterns.style import title


def warping_figure(
    alignment: Alignment,
    names: Sequence[str],
    xs: Sequence[Array],
    ys: Sequence[Array],
    *,
    clock: tuple[str, str],
    quantity: tuple[str, str],
    log: bool = False,
) -> go.Figure:
    """``names``, ``xs`` and ``ys`` each hold the first window's, then the second's.

    ``clock`` and ``quantity`` are the name and unit of x and of y.
    """
    i, j = alignment.path.T
    gaps = np.full(len(i), np.nan)
    matches = {
        "x": np.column_stack([xs[0][i], xs[1][j], gaps]).ravel(),
        "y": np.column_stack([ys[0][i], ys[1][j], gaps]).ravel(),
        "mode": "lines",
        "line": {"color": translucent(MUTED, 0.55), "width": 1},
        "name": "Matched",
        "hoverinfo": "skip",
        "legendrank": 2000,
    }
    windows = [
        {
            "x": x,
            "y": y,
            "name": plain(name),
            "mode": "lines+markers",
            "line": {"color": colour, "width": 2},
            "marker": {"size": 5, "symbol": symbol},
            "hovertemplate": "%{x:.3~r}: %{y:,.4~r}",
        }
        for name, x, y, colour, symbol in zip(
            names, xs, ys, (INK, ACCENT), ("circle", "square"), strict=True
        )
    ]
    right = {"xaxis": "x2", "yaxis": "y2"}
    costs = {
        "type": "heatmap",
        "x": xs[1],
        "y": xs[0],
        "z": alignment.costs.astype(np.float32),
        "colorscale": SHADING,
        "hoverongaps": False,
        **right,
        "colorbar": {
            "thickness": 8,
            "outlinewidth": 0,
            "xpad": 0,
            "tickfont": {"size": 10},
            "title": title("Difference", "log₁₀" if log else quantity[1]) | {"side": "right"},
        },
        "hovertemplate": "%{y:.3~r} against %{x:.3~r}: %{z:.3~r}<extra></extra>",
    }
    path = {
        "x": xs[1][j],
        "y": xs[0][i],
        "mode": "lines",
        "line": {"color": INK, "width": 2},
        "showlegend": False,
        "hoverinfo": "skip",
        **right,
    }
    bare = {"showgrid": False, "zeroline": False}
    return new_figure(
        [matches, *windows, costs, path],
        xaxis={"domain": [0, 0.67], "title": title(*clock), "zeroline": False},
        yaxis={"title": title(*quantity), **axis_scale(log, np.concatenate(ys))},
        xaxis2={"domain": [0.75, 1], "anchor": "y2", "title": title(names[1], clock[1]), **bare},
        yaxis2={"anchor": "x2", "title": title(names[0], clock[1]), **bare},
    )
