"""A panel for each cluster: its median, its spread and its medoid."""

from collections.abc import Sequence
from itertools import compress
from typing import Any

import numpy as np
import plotly.graph_objects as go

from tremorlens.analysis.patterns.profiles import Profile, moments, time_unit
from tremorlens.analysis.patterns.shapes import sizeable
from tremorlens.analysis.series import DAY_S, Array
from tremorlens.components.figures import INK, MUTED, axis_scale, new_figure, plain, translucent
from tremorlens.components.patterns.style import cluster_colours, title
from tremorlens.data.text import counted

ROW_PX, TOP_PX, BOTTOM_PX, HEADING_PX, TICKS_PX = 185, 26, 20, 22, 22
MOST_ACROSS = 5
MEDOID = {"color": INK, "width": 1.2, "dash": "dot"}


def _grid(count: int) -> tuple[int, int]:
    rows = -(-count // MOST_ACROSS)
    return rows, -(-count // rows)


def profiles_height(count: int) -> int:
    return TOP_PX + ROW_PX * _grid(count)[0] + BOTTOM_PX


def _time_axis(length_s: int, size: int, zone: str) -> tuple[Array, dict[str, Any], str]:
    """Each point's x, an axis with ticks at the three intervals, and its title."""
    if not length_s:
        ticks = {"tickvals": [0, 33, 67, 100], "ticksuffix": "%", "range": [0, 100]}
        return np.linspace(0, 100, size), ticks, "Part of the episode"
    unit_s, unit = time_unit(length_s)
    end = length_s / unit_s
    ticks = {"tickvals": np.linspace(0, end, 4).tolist(), "tickformat": ".3~g", "range": [0, end]}
    name = f"Hour of day ({zone})" if length_s == DAY_S else f"Time into the window ({unit})"
    return np.arange(size) * end / size, ticks, name


def _limits(shapes: Sequence[Profile], log: bool) -> list[float]:
    values = np.concatenate([np.r_[shape.quantiles.ravel(), shape.medoid] for shape in shapes])
    values = np.log10(values[values > 0]) if log else values
    low, high = (float(values.min()), float(values.max())) if len(values) else (0, 1)
    margin = 0.06 * (high - low) or 1
    return [0 if not log and 0 <= low < high / 3 else low - margin, high + margin]


def profiles_figure(
    shapes: Sequence[Profile],
    members: Array,
    *,
    noun: str,
    length_s: int,
    zone: str,
    quantity: tuple[str, str],
    log: bool = False,
) -> go.Figure:
    """Panels share one scale, except outlying clusters that would flatten the others."""
    size, (rows, across) = len(shapes[0].medoid), _grid(len(shapes))
    x, ticks, x_title = _time_axis(length_s, size, zone)
    names, height = moments(length_s, size), rows * ROW_PX
    usual = _limits([*compress(shapes, sizeable(members))] or shapes, log)
    fits = [np.ptp([*usual, *_limits([s], log)]) <= 1.5 * np.ptp(usual) for s in shapes]
    shared = _limits([*compress(shapes, fits)] or shapes, log)
    on_paper = {"xref": "paper", "yref": "paper", "showarrow": False}
    notes = [{"text": plain(x_title), "x": 0.5, "y": 0, "yanchor": "top", **on_paper}]
    traces, axes, still = [], {}, {"fixedrange": True, "automargin": False}
    for number, colour in enumerate(cluster_colours(members)):
        row, column = divmod(number, across)
        shape, suffix = shapes[number], str(number + 1) if number else ""
        left, top = column / across + 0.034, 1 - (row * ROW_PX + HEADING_PX) / height
        axes[f"xaxis{suffix}"] = {
            "domain": [left, (column + 1) / across],
            "anchor": f"y{suffix}",
            **ticks,
            "showline": True,
            "zeroline": False,
            **still,
        }
        limits = shared if fits[number] else _limits([shape], log)
        axes[f"yaxis{suffix}"] = {
            "domain": [1 - ((row + 1) * ROW_PX - TICKS_PX) / height, top],
            "anchor": f"x{suffix}",
            "range": limits,
            "nticks": 6,
            **still,
            **(axis_scale(log, 10 ** np.array(limits)) if log else {}),
            "title": title(*quantity) if column == 0 else None,
        }
        count = int((members == number).sum())
        heading = counted(count, noun)
        if not fits[number]:
            heading += " · <i>own scale</i>"
        notes.append(
            {
                "text": f"<b>Cluster {number + 1}</b> · {heading}",
                "x": left,
                "y": top,
                "xanchor": "left",
                "yanchor": "bottom",
                **on_paper,
            }
        )
        place = {"xaxis": f"x{suffix}", "yaxis": f"y{suffix}", "showlegend": False}
        traces += [trace | place for trace in _panel(shape, x, names, colour)]
    keys = [
        {"name": "Median", "line": {"color": MUTED, "width": 2.5}},
        {"name": "10th to 90th percentile", "line": {"color": translucent(MUTED, 0.3), "width": 9}},
        {"name": "Medoid", "line": MEDOID},
    ]
    return new_figure(
        traces + [{"x": [None], "y": [None], "mode": "lines", **key} for key in keys],
        annotations=notes,
        legend={"itemclick": False, "itemdoubleclick": False},
        margin={"l": 16, "r": 16, "t": TOP_PX, "b": BOTTOM_PX},
        **axes,
    )


def _panel(shape: Profile, x: Array, names: list[str], colour: str) -> list[dict[str, Any]]:
    low, median, high = shape.quantiles
    band = {
        "x": np.r_[x, x[::-1]],
        "y": np.r_[low, high[::-1]],
        "mode": "none",
        "fill": "toself",
        "fillcolor": translucent(colour, 0.25),
        "hoverinfo": "skip",
    }
    lines = [("Median", median, {"color": colour, "width": 2.5}), ("Medoid", shape.medoid, MEDOID)]
    if np.array_equal(low, high):  # a cluster of one is its own medoid
        del lines[1]
    return [band] + [
        {
            "x": x,
            "y": y,
            "mode": "lines",
            "line": line,
            "text": names,
            "hovertemplate": f"{name} at %{{text}}: %{{y:,.4~r}}<extra></extra>",
        }
        for name, y, line in lines
    ]
