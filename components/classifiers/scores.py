"""Leaderboards, curves and confusion matrices."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from tremorlens.analysis.metrics import Confusion, Curve, ratio
from tremorlens.analysis.series import Array
from tremorlens.components.classifiers.planes import panel_grid
from tremorlens.components.figures import (
    ACCENT,
    GRID,
    INK,
    MUTED,
    SHADING,
    new_figure,
    plain,
    wrapped,
)
from tremorlens.components.series import (
    CLEAR,
    FEATURE_STYLES,
    FEATURE_TITLES,
    Legend,
    Trace,
    caption,
    model_title,
    suffix,
)

RIVAL_COLOURS = ("#2e84cc", "#3a9d78", "#8a63b8")
RIVAL_DASHES = ("solid", "dash", "dot", "dashdot", "longdash")
CURVE_POINTS = 300
SYMBOLS = ("circle-open", "circle")
ROW_PX, LINE_PX, MARGINS_PX = 22, 14, 85


def _score_axis(title: str, lowest: float, domain: list[float]) -> dict[str, Any]:
    """Up to 1, and from 0 unless a score is below it, as that of a model worse than chance is."""
    return {
        "domain": domain,
        "range": [min(lowest, 0) - 0.04, 1.04],
        "title": {"text": title},
        "dtick": 0.25 if lowest > -0.3 else 0.5,
    }


def leaderboard_figure(scores: pd.DataFrame, measures: Mapping[str, str]) -> tuple[go.Figure, int]:
    """A panel per measure, a row per model and a marker per feature set; and its height."""
    order = scores.groupby("model")[next(iter(measures))].max().sort_values(na_position="first")
    place = {model: number for number, model in enumerate(order.index)}
    traces, layout = [], {}
    for panel, (measure, title) in enumerate(measures.items()):
        domain = [panel / len(measures) + 0.012, (panel + 1) / len(measures) - 0.012]
        axis = _score_axis(title, scores[measure].fillna(0).min(), domain)
        layout[f"xaxis{suffix(panel)}"] = axis | {"anchor": "y"}
        for features, own in scores.groupby("features", sort=False):
            size = 12 if FEATURE_STYLES[features]["symbol"] == "star" else 8
            traces.append(
                {
                    "x": own[measure].tolist(),
                    "y": own.model.map(place).tolist(),
                    "text": [plain(model_title(model)) for model in own.model],
                    "mode": "markers",
                    "name": FEATURE_TITLES[features],
                    "legendgroup": features,
                    "marker": FEATURE_STYLES[features] | {"size": size, "opacity": 0.85},
                    "showlegend": panel == 0,
                    "xaxis": f"x{suffix(panel)}",
                    "hovertemplate": f"%{{text}}: {title} %{{x:.3f}}",
                }
            )
    names = [wrapped(model_title(model), 40) for model in place]
    models = {
        "tickvals": list(place.values()),
        "ticktext": names,
        "tickfont": {"size": 11},
        "range": [-0.6, len(place) - 0.4],
        "zeroline": False,
    }
    row_px = ROW_PX + LINE_PX * max(name.count("<br>") for name in names) // 2
    figure = new_figure(traces, yaxis=models, showlegend=True, **layout)
    return figure, len(place) * row_px + MARGINS_PX


def _percent(share: float) -> str:
    if np.isnan(share):
        return "–"
    return "&lt;0.1%" if 0 < share < 0.0005 else f"{share:.1%}"


def confusion_figure(
    matrix: Confusion,
    names: Sequence[str],
    target: str = "Labels",
    output: str = "Model",
    characters: int = 72,
) -> go.Figure:
    """As the paper draws it: rows are output, columns target, and margins say right and wrong.

    About so many ``characters`` fit across it.
    """
    counts, size = matrix.counts.T, len(names)

    def margin(share: float) -> str:
        return f"<b>{_percent(share)}</b><br>{_percent(1 - share)}"

    shares = ratio(counts, matrix.total)
    texts = [
        [f"<b>{count:,}</b><br>{_percent(share)}" for count, share in zip(*row, strict=True)]
        for row in zip(counts, shares, strict=True)
    ]
    for row, precision in zip(texts, matrix.precision, strict=True):
        row.append(margin(precision))
    texts.append([*map(margin, matrix.recall), margin(matrix.accuracy)])
    notes = [
        {"x": x, "y": y, "text": text, "showarrow": False, "font": {"size": 12 if size < 6 else 9}}
        for y, row in enumerate(texts)
        for x, text in enumerate(row)
    ]
    cells = {
        "type": "heatmap",
        "z": np.nan_to_num(ratio(counts, matrix.support)),
        "xgap": 2,
        "colorscale": SHADING,
        "zmin": 0,
        "zmax": 1,
        "showscale": False,
        "ygap": 2,
        "hovertemplate": "%{z:.1%} of this column<extra></extra>",
    }
    edges = [(size - 0.5, -0.5), (-0.5, size - 0.5)]
    margins = [
        {
            "type": "rect",
            "x0": x,
            "y0": y,
            "x1": size + 0.5,
            "y1": size + 0.5,
            "layer": "below",
            "fillcolor": GRID,
            "line": {"width": 0},
        }
        for x, y in edges
    ]

    def side(title: str, last: str, width: int) -> dict[str, Any]:
        return {
            "tickvals": list(range(size + 1)),
            "ticktext": [*(wrapped(name, width) for name in names), last],
            "title": {"text": wrapped(title, 36)},
            "showgrid": False,
            "zeroline": False,
            "fixedrange": True,
            "tickfont": {"size": 11},
        }

    return new_figure(
        [cells],
        xaxis=side(target, "precision", max(characters // (size + 2), 12))
        | {"range": [-0.5, size + 0.5]},
        yaxis=side(output, "recall", characters // 3) | {"range": [size + 0.5, -0.5]},
        annotations=notes,
        shapes=margins,
        margin={"t": 22},
    )


def confusion_height(names: Sequence[str]) -> int:
    """In pixels, with room for the lines of long names."""
    longest = max(map(len, names))
    row_px = max(56 if len(names) < 6 else 32, LINE_PX * (longest // 24 + 2))
    return 120 + row_px * len(names) + LINE_PX * (longest // 12)


def _thinned(x: Array, y: Array) -> Array:
    """Points at even distances along a curve, so that its corners survive."""
    along = np.r_[0, np.cumsum(np.nan_to_num(np.hypot(np.diff(x), np.diff(y))))]
    after = np.searchsorted(along, np.linspace(0, along[-1], CURVE_POINTS)).clip(1, len(x) - 1)
    return np.unique(np.r_[after - 1, after])


def _coordinates(curve: Curve, kind: str) -> tuple[Array, Array]:
    if kind == "roc":
        return curve.false_positive_rate, curve.recall
    return curve.recall, np.r_[curve.precision[1], curve.precision[1:]]


def operating_point(curve: Curve, kind: str, threshold: float) -> dict[str, list[float]]:
    x, y = _coordinates(curve, kind)
    return {"x": [float(x[curve.index(threshold)])], "y": [float(y[curve.index(threshold)])]}


def curves_figure(
    curves: Mapping[str, Curve], chosen: str, kind: str, threshold: float, name_all: bool = False
) -> go.Figure:
    """``kind`` is ``roc`` or ``pr``. The threshold's point comes first, then the chosen curve."""
    marker = {"size": 12, "color": ACCENT, "line": {"color": "#fff", "width": 2}}
    traces: list[Trace] = [
        operating_point(curves[chosen], kind, threshold)
        | {
            "mode": "markers",
            "marker": marker,
            "hoverinfo": "skip",
            "zorder": 2,
            "showlegend": False,
        }
    ]
    for place, model in enumerate(sorted(curves, key=lambda model: model != chosen)):
        curve = curves[model].outline(CURVE_POINTS)
        x, y = _coordinates(curve, kind)
        at = _thinned(x, y)
        area = f"AUC {curve.auc:.3f}" if kind == "roc" else f"AP {curve.average_precision:.3f}"
        title = wrapped(f"{model_title(model)}, {area}", 40)
        name, line = title, {"color": ACCENT, "width": 2.5}
        if place and name_all:
            dash, colour = divmod(place - 1, len(RIVAL_COLOURS))
            line = {"color": RIVAL_COLOURS[colour], "width": 1.3}
            line["dash"] = RIVAL_DASHES[dash % len(RIVAL_DASHES)]
        elif place:
            name, line = "Other models", {"color": MUTED, "width": 0.8}
        traces.append(
            {
                "x": x[at],
                "y": y[at],
                "mode": "lines",
                "name": name,
                "showlegend": name_all or place < 2,
                # Precision holds until the next threshold, which is how its average is taken.
                "line": line | {"shape": "linear" if kind == "roc" else "vh"},
                "zorder": int(model == chosen),
                "customdata": curve.thresholds[at].clip(max=1).tolist(),
                "hovertemplate": f"{title}<br>threshold %{{customdata:.3~g}}<extra></extra>",
            }
        )
    base = float(curves[chosen].precision[-1])
    chance = {"y0": 0, "y1": 1} if kind == "roc" else {"y0": base, "y1": base}
    titles = ("False positive rate", "Recall") if kind == "roc" else ("Recall", "Precision")
    x_axis, y_axis = ({"title": {"text": text}, "range": [-0.02, 1.02]} for text in titles)
    corner = {"x": 1, "xanchor": "right", "y": 0.02}
    if kind == "pr":  # a good model's curve runs through the top right
        is_good = curves[chosen].average_precision > 0.6
        corner = {"x": 0.03, "y": 0.03} if is_good else corner | {"y": 1, "yanchor": "top"}
    dotted = {"color": INK, "width": 1, "dash": "dot"}
    return new_figure(
        traces,
        xaxis=x_axis,
        yaxis=y_axis,
        uirevision=chosen,
        legend={"orientation": "v", "font": {"size": 10}, "bgcolor": CLEAR} | corner,
        shapes=[{"type": "line", "x0": 0, "x1": 1, "line": dotted, "layer": "below"} | chance],
        margin={"t": 22},
    )


def training_figure(
    comparison: pd.DataFrame, trainings: Mapping[str, str], legend: Legend
) -> tuple[go.Figure, int]:
    """A panel per class, with each model's F1 under two ways of training; and its height.

    ``trainings`` names the two columns. The second is drawn solid.
    """
    panels = list(comparison.groupby("class", sort=False))
    rows, columns = panel_grid(len(panels))
    titles = [wrapped(str(name), 130 // columns) for name, _ in panels]
    heading_px = 8 + LINE_PX * (1 + max(title.count("<br>") for title in titles))
    row_px = heading_px + ROW_PX * comparison.model.nunique()
    traces, notes, layout = [], [], {}
    for panel, (name, own) in enumerate(panels):
        (row, column), number = divmod(panel, columns), suffix(panel)
        on = {"xaxis": f"x{number}", "yaxis": f"y{number}"}
        across = [column / columns + 0.012, (column + 1) / columns - 0.012]
        up = [1 - (row + 1) / rows, 1 - (row + heading_px / row_px) / rows]
        is_lowest = panel + columns >= len(panels)
        layout[f"xaxis{number}"] = _score_axis("F1" if is_lowest else "", 0, across) | {
            "anchor": on["yaxis"],
            "showticklabels": is_lowest,
        }
        layout[f"yaxis{number}"] = {
            "domain": up,
            "anchor": on["xaxis"],
            "showticklabels": column == 0,
            "autorange": "reversed",
            "dtick": 1,
        }
        notes.append(caption(f"<b>{titles[panel]}</b>", across[0], up[1], align="left"))
        colour, models = legend.colours[list(legend.names).index(name)], own.model.map(model_title)
        ends = own[list(trainings)].assign(gap=None).to_numpy().ravel().tolist()
        line = {"mode": "lines", "line": {"color": colour, "width": 1.5}, "hoverinfo": "skip"}
        traces.append({"x": ends, "y": models.repeat(3).tolist(), "showlegend": False} | line | on)
        for (training, title), symbol in zip(trainings.items(), SYMBOLS, strict=True):
            marker = {"symbol": symbol, "size": 9, "color": colour}
            common = {"mode": "markers", "name": title, "legendgroup": training}
            points = {"x": own[training].tolist(), "y": models.tolist(), "showlegend": False}
            hover = {"hovertemplate": "%{y}: F1 %{x:.3f}"}
            traces.append(common | points | hover | on | {"marker": marker})
            if panel == 0:  # the key is for every class, so it has none's colour
                traces.append(
                    common | {"x": [None], "y": [None], "marker": marker | {"color": INK}}
                )
    return new_figure(traces, annotations=notes, **layout), rows * row_px + MARGINS_PX
