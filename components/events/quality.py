"""Figures on the progress and the findings of a review."""

from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from tremorlens.components.figures import (
    ACCENT,
    INK,
    MUTED,
    SHADING,
    new_figure,
    plain,
    translucent,
    wrapped,
)
from tremorlens.components.series.counts import moments
from tremorlens.workflows.events.activity import Counts

MOST_GROUPS = 40


def progress_figure(found: np.ndarray) -> go.Figure:
    reach = max(len(found) - 1, 10)
    top = max(found[-1], 5) * 1.1
    curve = {"y": found, "name": "Wrong labels found", "line": {"color": ACCENT, "width": 2}}
    ceiling = {
        "x": [0, min(top, reach)],
        "y": [0, min(top, reach)],
        "hoverinfo": "skip",
        "name": "If all labels were wrong",
        "line": {"color": MUTED, "width": 1, "dash": "dot"},
    }
    return new_figure(
        [{"type": "scatter", "mode": "lines", **trace} for trace in (curve, ceiling)],
        xaxis={"title": {"text": "Events reviewed"}, "range": [0, reach]},
        yaxis={"title": {"text": "Wrong labels found"}, "range": [0, top]},
    )


def changes_figure(counts: pd.DataFrame) -> go.Figure:
    """Only changes are shaded, since the kept labels' large counts would fill the scale."""
    values = counts.to_numpy()
    shade = np.where(np.eye(len(values), values.shape[1]), 0, values)
    cells = {
        "type": "heatmap",
        "z": shade,
        "text": values.tolist(),
        "texttemplate": "%{text}",
        "colorscale": SHADING,
        "zmin": 0,
        "zmax": max(shade.max(initial=0), 1),
        "xgap": 2,
        "showscale": False,
        "hoverinfo": "skip",
        "textfont": {"color": INK, "size": 12},
        "ygap": 2,
    }

    def axis(title: str, names: pd.Index) -> dict[str, Any]:
        ticks = {"tickvals": list(range(len(names))), "ticktext": [*map(wrapped, names)]}
        return {"title": {"text": title}, "showgrid": False, "zeroline": False, **ticks}

    return new_figure(
        [cells],
        margin={"t": 8},
        xaxis=axis("Label now", counts.columns) | {"ticklabeloverflow": "allow"},
        yaxis=axis("Label as imported", counts.index) | {"autorange": "reversed"},
    )


def disagreement_figure(table: pd.DataFrame, title: str) -> go.Figure:
    table = table.nlargest(MOST_GROUPS, "events").sort_index()
    common = {
        "type": "bar",
        "x": [plain(group) or "none" for group in table.group],
        "customdata": table[["events", "reviewed", "changed", "flagged"]].to_numpy(),
        "hovertemplate": "%{x}: %{customdata[0]} events<br>%{customdata[1]} reviewed, "
        "%{customdata[2]} changed<br>%{customdata[3]} still flagged<extra></extra>",
    }
    hatched = {"color": translucent(ACCENT, 0.25), "line": {"color": ACCENT, "width": 0.5}}
    bars = [
        {
            "y": (table.changed / table.events).to_numpy(),
            "name": "Changed",
            "marker": {"color": ACCENT},
        },
        {
            "y": (table.flagged / table.events).to_numpy(),
            "name": "Still flagged",
            "marker": hatched,
        },
    ]
    return new_figure(
        [common | bar for bar in bars],
        barmode="stack",
        legend={"traceorder": "normal"},
        xaxis={"title": {"text": title}, "type": "date" if title.endswith("(UTC)") else "category"},
        yaxis={
            "title": {"text": "Share of events"},
            "tickformat": ".0%",
            "rangemode": "tozero",
        },
    )


def counts_figure(counts: Counts) -> go.Figure:
    """One row a class: bars for the labels now, under an outline of the labels as imported."""
    traces: list[dict[str, Any]] = []
    axes, titles, rows = {}, [], len(counts.columns)
    for place, column in enumerate(counts.columns):
        # A last zero brings the steps down. Only the corners of the steps are drawn.
        steps = np.pad([counts.imported[:, place], counts.corrected[:, place]], ((0, 0), (0, 1)))
        corners = np.diff(steps, prepend=-1).any(axis=0)
        axis, first = f"y{place + 1}" if place else "y", place == 0
        common = {
            "type": "scatter",
            "mode": "lines",
            "x": moments(counts.edges[corners]),
            "yaxis": axis,
        }
        after = {
            "y": steps[1, corners],
            "name": "After review",
            "fill": "tozeroy",
            "line": {"shape": "hv", "color": column.colour, "width": 1},
            "fillcolor": translucent(column.colour, 0.6),
        }
        before = {
            "y": steps[0, corners],
            "name": "As imported",
            "line": {"shape": "hv", "color": INK, "width": 1, "dash": "2px,2px"},
        }
        traces += [
            common | t | {"showlegend": first, "legendgroup": t["name"]} for t in (after, before)
        ]
        top = 1 - (place + 0.22) / rows
        titles.append(
            {"xref": "paper", "yref": "paper", "x": 0, "y": top, "showarrow": False}
            | {"xanchor": "left", "yanchor": "bottom", "text": f"<b>{plain(column.name)}</b>"}
        )
        axes[axis.replace("y", "yaxis")] = {
            "domain": [max(top - 0.72 / rows, 0), top],
            "rangemode": "tozero",
            "nticks": 3,
            "title": {"text": f"Per {counts.period}"},
            "fixedrange": True,
        }
    time = {"title": {"text": "Time (UTC)"}, "type": "date", "anchor": "free", "position": 0}
    return new_figure(
        traces, xaxis=time, hovermode="x", margin={"b": 44}, annotations=titles, **axes
    )
