"""Figures of a model's calls on new events or new time."""

from typing import Any

import numpy as np
import plotly.graph_objects as go

from tremorlens.analysis.series import Array
from tremorlens.components.figures import MUTED, new_figure
from tremorlens.components.series import Legend, caption, suffix

MOST_POINTS = 1500
SCORE_BINS = 20
TITLE_SHARE = 0.22
PATTERNS = ("", "/", ".", "x", "\\", "+")


def _threshold(axis: str, min_score: float | None) -> list[dict[str, Any]]:
    """A line at the lowest score to accept, if anything can be accepted."""
    along, across = ("x", "y") if axis == "x" else ("y", "x")
    place = {f"{along}0": min_score, f"{along}1": min_score, f"{across}0": 0, f"{across}1": 1}
    line = {"color": MUTED, "width": 1, "dash": "dash"}
    shape = {"type": "line", f"{along}ref": axis, f"{across}ref": "paper", "line": line, **place}
    return [] if min_score is None else [shape]


def score_histogram(
    called: Array, scores: Array, legend: Legend, min_score: float | None
) -> go.Figure:
    """How sure the calls on events are, stacked by class."""
    edges = np.linspace(0, 1, SCORE_BINS + 1)
    traces = [
        {
            "type": "bar",
            "name": legend.name(code),
            "x": edges[:-1].tolist(),
            "y": np.histogram(scores[called == code].clip(0, 1), edges)[0].tolist(),
            "offset": 0,
            "width": 1 / SCORE_BINS,
            "marker": {
                "color": legend.colour(code),
                "pattern": {"shape": PATTERNS[code % len(PATTERNS)], "fillmode": "overlay"},
            },
            "hovertemplate": "%{y:,} with a score from %{x:.2f}",
        }
        for code in range(len(legend.names))
    ]
    lowest = np.floor(10 * min(scores.min(), 1 if min_score is None else min_score)) / 10
    return new_figure(
        traces,
        barmode="stack",
        showlegend=True,
        legend={"traceorder": "normal"},
        xaxis={"title": {"text": "Score of the call"}, "range": [min(lowest, 0.5), 1]},
        yaxis={"title": {"text": "Events"}},
        shapes=_threshold("x", min_score),
    )


def scores_over_time(
    times: Array, scores: Array, drawn: list[int], legend: Legend, min_score: float | None
) -> go.Figure:
    """A row for each of the classes ``drawn``. A point is the highest score of its stretch."""
    starts = np.arange(0, len(times), -(-len(times) // MOST_POINTS))
    moments = np.datetime_as_string(times[starts], "s").tolist()
    traces, axes, shapes, names = [], {}, [], []
    for row, code in enumerate(drawn):
        axis, top = f"y{suffix(row)}", 1 - row / len(drawn)
        traces.append(
            {
                "type": "scatter",
                "mode": "lines",
                "name": legend.name(code),
                "x": moments,
                "y": np.fmax.reduceat(scores[:, code], starts),
                "yaxis": axis,
                "line": {"color": legend.colour(code), "width": 1.2, "shape": "hv"},
                "hovertemplate": "%{x}: %{y:.2f}",
            }
        )
        axes[f"yaxis{suffix(row)}"] = {
            "domain": [max(0, top - 1 / len(drawn)), top - TITLE_SHARE / len(drawn)],
            "range": [-0.03, 1.03],
            "tickvals": [0, 0.5, 1],
            "title": {"text": "Score"},
        }
        names.append(caption(legend.name(code), 0, top - TITLE_SHARE / len(drawn)))
        shapes += _threshold(axis, min_score)
    return new_figure(
        traces,
        showlegend=False,
        xaxis={"title": {"text": "Time (UTC)"}, "type": "date", "anchor": axis},
        margin={"t": 6},
        annotations=names,
        shapes=shapes,
        **axes,
    )
