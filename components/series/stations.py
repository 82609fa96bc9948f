"""Figures of the preparation: gap filling, explained variance and silhouettes."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from tremorlens.analysis.series import Array
from tremorlens.components.figures import ACCENT, INK, new_figure, translucent
from tremorlens.components.series import FEATURE_STYLES, FEATURE_TITLES, instant, titled
from tremorlens.components.series.timeline import line_traces, time_axis, value_axis
from tremorlens.workflows.series.display import SeriesExcerpt

MOST_COMPONENTS = 12


def filling_figure(window: SeriesExcerpt, background: pd.DataFrame) -> go.Figure:
    """The window's last station, measured and filled, with the background behind equation 2."""
    line = window.lines[-1]
    where = {"x0": instant(window.first_ns), "dx": window.spacing_ns / 1e6, "showlegend": True}
    parts = [
        t | {"name": t["meta"] or "measured"} for t in line_traces(line, window.single, **where)
    ]
    days = np.datetime_as_string(background.time.to_numpy(), "s").tolist()
    trailing = [
        {
            "x": days,
            "y": values.to_numpy(),
            "mode": "lines",
            "name": name,
            "line": {"color": ACCENT, "width": 1.5, "dash": dash, "shape": "hv"},
        }
        for name, values, dash in (
            ("trailing median", background["median"], "solid"),
            ("median + IQR", background["median"] + background.iqr, "dot"),
        )
    ]
    automatic = {"automargin": True, "fixedrange": True}
    return new_figure(
        [*parts, *trailing],
        xaxis=time_axis(window) | automatic | {"title": {"text": "Time (UTC)"}},
        yaxis=value_axis(line) | automatic | {"title": {"text": titled(line.name, line.unit)}},
    )


def variance_figure(explained: Array) -> go.Figure:
    shares = explained[:MOST_COMPONENTS]
    numbers, hover = list(range(1, len(shares) + 1)), "%{y:.1%}"
    bars = {"type": "bar", "marker": {"color": translucent(FEATURE_STYLES["pca"]["color"], 0.6)}}
    line = {"mode": "lines+markers", "line": {"color": INK, "width": 1.5}}
    return new_figure(
        [
            bars | {"x": numbers, "y": shares, "name": "each", "hovertemplate": hover},
            line | {"x": numbers, "y": shares.cumsum(), "name": "in all", "hovertemplate": hover},
        ],
        xaxis={"title": {"text": "Principal component"}, "dtick": 1},
        yaxis={"title": {"text": "Variance explained"}, "tickformat": ".0%", "range": [0, 1.05]},
    )


def silhouette_figure(table: pd.DataFrame) -> go.Figure:
    traces = [
        {
            "x": table.clusters.tolist(),
            "y": table[features].tolist(),
            "mode": "lines+markers",
            "name": FEATURE_TITLES[features],
            "marker": FEATURE_STYLES[features] | {"size": 7},
            "line": {"width": 1.5},
            "hovertemplate": "%{x} clusters: %{y:.3f}",
        }
        for features in table.columns[1:]
    ]
    return new_figure(
        traces,
        xaxis={"title": {"text": "Number of clusters"}, "dtick": 1},
        yaxis={"title": {"text": "Mean silhouette"}, "range": [0, 1.02]},
    )
