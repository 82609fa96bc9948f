"""The dendrogram, and the evidence for a number of clusters."""

from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from tremorlens.analysis.hierarchy import Tree
from tremorlens.analysis.patterns.shapes import SIZEABLE, eligible
from tremorlens.analysis.series import Array
from tremorlens.components.figures import ACCENT, INK, MUTED, axis_scale, new_figure, translucent
from tremorlens.components.patterns.style import cluster_colours, title

MOST_MERGES = 1500
BRANCH = "M{0:.1f},{2:.4g}V{3:.4g}H{1:.1f}V{4:.4g}"


def tree_figure(tree: Tree, members: Array, unit: str) -> go.Figure:
    """Branches take their cluster's colour below the cut."""
    count, lines = int(members.max()) + 1, tree.dendrogram(MOST_MERGES)
    along, heights = members[tree.order], lines.height[:, 1]
    owners = along[lines.x[:, 0].round().astype(int)]
    owners[: count - 1] = -1
    # A few outliers can stand so high that everything else is flattened.
    positive = heights[heights > 0]
    smaller = np.r_[np.ones(tree.size), tree.linkage[:, 3]][tree.linkage[:, :2].astype(int)].min(1)
    main = tree.linkage[smaller >= SIZEABLE * tree.size, 2].max(initial=0)
    log = bool(0 < 3 * main < heights[0])
    floor = float(np.quantile(positive, 0.05)) if log else 0.0
    # One path for a cluster: a browser draws that far sooner than a line for each merge.
    merges = np.column_stack([lines.x[:, [0, 3]], np.maximum(lines.height[:, [0, 1, 3]], floor)])
    shapes = [
        {
            "type": "path",
            "line": {"color": colour, "width": 1.1},
            "path": "".join(BRANCH.format(*merge) for merge in merges[owners == number].tolist()),
        }
        for number, colour in enumerate([MUTED, *cluster_colours(members)], start=-1)
        if number in owners
    ]
    traces: list[dict[str, Any]] = [
        {"x": [0, 0], "y": [floor, heights[0]], "mode": "none", "hoverinfo": "skip"}
    ]
    if count > 1:
        cut = max(float(np.r_[heights, 0][count - 2 : count].mean()), floor)
        traces.append(
            {
                "x": [-1, tree.size],
                "y": [cut, cut],
                "mode": "lines",
                "line": {"color": INK, "width": 1, "dash": "dash"},
                "hoverinfo": "skip",
            }
        )
    named = np.flatnonzero(np.bincount(members) >= tree.size / 60)
    return new_figure(
        traces,
        shapes=shapes,
        showlegend=False,
        margin={"t": 10},
        xaxis={
            "tickvals": [float(np.flatnonzero(along == number).mean()) for number in named],
            "ticktext": [str(number + 1) for number in named],
            "title": title("Cluster"),
            "showgrid": False,
            "zeroline": False,
            "tickangle": 0,
            "range": [-0.5 - tree.size / 100, tree.size * 1.01 - 0.5],
        },
        yaxis={"title": title("Distance per point", unit), "rangemode": "tozero"}
        | axis_scale(log, np.r_[floor, heights[0]]),
    )


def validity_figure(validity: pd.DataFrame, chosen: int, suggested: int, unit: str) -> go.Figure:
    """Spread above and silhouette below. Hollow markers have too few sizeable clusters."""
    k = validity.clusters.tolist()

    def line(column: str, name: str, colour: str, symbol: Any, axis: str = "y") -> dict[str, Any]:
        return {
            "x": k,
            "y": validity[column].tolist(),
            "name": name,
            "yaxis": axis,
            "mode": "lines+markers",
            "line": {"color": colour, "width": 1.5},
            "marker": {"symbol": symbol, "size": 7},
            "hovertemplate": f"%{{x}} clusters<br>{name}: %{{y:.3~r}}<extra></extra>",
        }

    circles = np.where(eligible(validity), "circle", "circle-open").tolist()
    spreads = validity[["within", "between"]].to_numpy()
    still = {"rangemode": "tozero", "fixedrange": True}
    return new_figure(
        [
            line("between", "Between clusters", "#2e84cc", "diamond"),
            line("within", "Within clusters", ACCENT, "square"),
            line("silhouette", "Silhouette", INK, circles, "y2") | {"showlegend": False},
        ],
        shapes=[
            {
                "type": "rect",
                "x0": chosen - 0.4,
                "x1": chosen + 0.4,
                "line": {"width": 0},
                "yref": "paper",
                "y0": 0,
                "y1": 1,
                "fillcolor": translucent(MUTED, 0.16),
            }
        ],
        annotations=[
            {
                "x": suggested,
                "y": 0.46,
                "yref": "paper",
                "yanchor": "middle",
                "text": "suggested",
                "showarrow": False,
                "font": {"size": 10},
            }
        ],
        xaxis={
            "title": title("Number of clusters"),
            "dtick": 1,
            "anchor": "y2",
            "showgrid": False,
            "range": [min(k[0], chosen) - 0.8, k[-1] + 0.8],
            "fixedrange": True,
        },
        yaxis={"title": title("RMS", unit), "domain": [0.52, 1], **still}
        | axis_scale(spreads.max() > 4 * validity.between.min(), spreads),
        yaxis2={"title": title("Silhouette"), "domain": [0, 0.4], **still},
    )
