"""How the models did: the grid, sensitivity against precision, and intervals."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from tremorlens.analysis.rare.evaluation import Evaluation, Score
from tremorlens.components.figures import (
    ACCENT,
    INK,
    MUTED,
    SHADING,
    new_figure,
    plain,
    translucent,
)
from tremorlens.components.rare import BLUE, CAPTIONS, PURPLE

MOST_ENSEMBLES = 1200
# Shading starts at chance and needs this much above it to be full, so that noise stays pale.
CHANCE = {"auc": (0.5, 0.25), "mcc": (0.0, 0.5)}


def grid_map(evaluation: Evaluation, measure: str = "auc", on_test: bool = False) -> go.Figure:
    """Resamplers against classifiers. Selected models are framed; a cross could not run."""
    models = evaluation.models
    rows, columns = list(models.resampler.unique()), list(models.classifier.unique())
    shape = (len(rows), len(columns))
    values = models[("" if on_test else evaluation.choice_prefix) + measure].to_numpy(float)
    cells, hovers = [], []
    for number, (name, value, reason) in enumerate(
        zip(evaluation.names, values, models.reason, strict=True), start=1
    ):
        text = "–" if np.isnan(value) else f"{value:.2f}"
        cells.append("×" if reason else text.replace("0.", ".") if len(columns) > 8 else text)
        outcome = f"Cannot run. {plain(reason)}" if reason else f"{CAPTIONS[measure]} {text}"
        hovers.append(f"<b>{number} · {name}</b><br>{outcome}")
    low, reach = CHANCE.get(measure, (0.0, 1.0))
    heat = {
        "type": "heatmap",
        "x": columns,
        "y": rows,
        "xgap": 2,
        "ygap": 2,
        "z": np.nan_to_num(values, nan=low).reshape(shape).tolist(),
        "zmin": low,
        "zmax": float(np.nanmax([low + reach, *values])),
        "colorscale": SHADING,
        "text": np.reshape(cells, shape).tolist(),
        "texttemplate": "%{text}",
        "textfont": {"size": 9 if len(columns) > 8 else 11, "color": INK},
        "hovertext": np.reshape(hovers, shape).tolist(),
        "customdata": models.model.astype(str).to_numpy().reshape(shape).tolist(),
        "hovertemplate": "%{hovertext}<extra></extra>",
        "showscale": False,
    }
    frames = [
        {
            "type": "rect",
            "x0": x - 0.46,
            "x1": x + 0.46,
            "y0": y - 0.44,
            "y1": y + 0.44,
            "line": {"color": ACCENT, "width": 1.5},
        }
        for y, x in (divmod(int(row), len(columns)) for row in evaluation.selected)
    ]
    axis = {"showgrid": False, "fixedrange": True, "type": "category", "dtick": 1}
    return new_figure(
        [heat],
        xaxis=axis | {"tickangle": -40 if len(columns) > 8 else -20},
        yaxis=axis | {"autorange": "reversed"},
        shapes=frames,
        margin={"l": 8, "r": 8, "t": 22, "b": 8},
    )


def point_of(evaluation: Evaluation, score: Score | None, on_test: bool) -> dict[str, list[float]]:
    """Where a score lies on the sensitivity-precision plot."""
    if score is None:
        return {"x": [], "y": []}
    values = score.values if on_test else evaluation.on_choice_period(score)
    return {"x": [values["sensitivity"]], "y": [values["ppv"]]}


def sensitivity_precision(
    evaluation: Evaluation, built: Score | None = None, on_test: bool = False
) -> go.Figure:
    """Single models and ensembles. The last trace is ``built``, so that a page can move it."""
    prefix = "" if on_test else evaluation.choice_prefix
    axes = [f"{prefix}sensitivity", f"{prefix}ppv"]
    hover = "%{text}<br>Sensitivity %{x:.2f}, PPV %{y:.2f}<extra></extra>"

    def trace(name: str, marker: dict[str, Any], **points: Any) -> dict[str, Any]:
        return {
            "type": "scatter",
            "mode": "markers",
            "name": name,
            "marker": marker,
            "hovertemplate": hover,
            "cliponaxis": False,
            "text": [name],
            **points,
        }

    def cloud(table: pd.DataFrame, members: Any, text: Any) -> dict[str, Any]:
        x, y = (table[axis].to_numpy(float) for axis in axes)
        return {"x": x, "y": y, "customdata": list(members), "text": list(text)}

    ensembles = evaluation.ensembles.drop_duplicates(axes)
    ensembles = ensembles.iloc[:: max(1, -(-len(ensembles) // MOST_ENSEMBLES))]
    joined = [members.replace(" ", f" {evaluation.rule.upper()} ") for members in ensembles.members]
    models = evaluation.models
    names = [f"{number} · {name}" for number, name in enumerate(evaluation.names, start=1)]
    always, recent = (point_of(evaluation, score, on_test) for score in evaluation.baselines)
    chosen = point_of(evaluation, evaluation.score(evaluation.chosen), on_test)
    outline = {"line": {"color": "#fff", "width": 1}}
    traces = [
        {
            "type": "scatter",
            "mode": "lines",
            "showlegend": False,
            "hoverinfo": "skip",
            "x": [0, 1],
            "y": always["y"] * 2,
            "line": {"color": MUTED, "width": 1, "dash": "dash"},
        },
        trace(
            "Ensembles",
            {"size": 4, "color": translucent(PURPLE, 0.5), "symbol": "square"},
            **cloud(ensembles, ensembles.members, joined),
        ),
        trace(
            "Models",
            {"size": 6.5, "color": translucent(BLUE, 0.75)},
            **cloud(models, models.model.astype(str), names),
        ),
        trace("After an event", {"size": 11, "color": INK, "symbol": "diamond"} | outline, **recent)
        | {"text": [evaluation.baselines[1].name]},
        trace("Chosen", {"size": 14, "color": ACCENT, "symbol": "star"} | outline, **chosen)
        | {"customdata": [" ".join(map(str, evaluation.chosen))]},
        trace(
            "Ticked",
            {"size": 20, "color": ACCENT, "symbol": "circle-open", "line": {"width": 1.5}},
            **point_of(evaluation, built, on_test),
            hoverinfo="skip",
            hovertemplate=None,
        ),
    ]
    return new_figure(
        traces,
        xaxis={
            "title": {"text": "Sensitivity: share of positives with an alarm"},
            "range": [-0.02, 1.02],
        },
        yaxis={"title": {"text": "Precision (PPV)"}, "range": [-0.02, 1.02]},
        annotations=[
            {
                "text": "Base rate",
                "x": 0.02,
                "y": always["y"][0],
                "showarrow": False,
                "xanchor": "left",
                "yanchor": "bottom",
                "font": {"size": 10},
            }
        ],
        legend={"font": {"size": 10}, "itemwidth": 30},
        margin={"t": 44},
        uirevision=prefix,
    )


def interval_plot(scores: Mapping[str, Score]) -> go.Figure:
    """Three measures of each score with their 95% intervals. The last two are the baselines."""
    shown = ("sensitivity", "ppv", "mcc")
    names = list(scores)
    colours = [ACCENT] * (len(names) - 2) + [MUTED] * 2
    traces, axes = [], {}
    for panel, measure in enumerate(shown):
        suffix = str(panel + 1) if panel else ""
        lowest = 0.0
        for (name, score), colour in zip(scores.items(), colours, strict=True):
            value, (low, high) = score.values[measure], score.intervals[measure]
            lowest = float(np.nanmin([lowest, low, value]))
            place = {"type": "scatter", "xaxis": f"x{suffix}", "showlegend": False}
            interval = f" ({low:.2f} to {high:.2f})" if low <= high else ""
            traces += [
                place
                | {
                    "mode": "lines",
                    "x": [low, high],
                    "y": [name, name],
                    "hoverinfo": "skip",
                    "line": {"color": translucent(colour, 0.4), "width": 6},
                },
                place
                | {
                    "mode": "markers",
                    "x": [value],
                    "y": [name],
                    "cliponaxis": False,
                    "marker": {"color": colour, "size": 9},
                    "hovertemplate": f"{CAPTIONS[measure]} {value:.2f}{interval}<extra></extra>",
                },
            ]
        axes[f"xaxis{suffix}"] = {
            "domain": [panel * 0.35, panel * 0.35 + 0.3],
            "range": [lowest - 0.04, 1.04],
            "title": {"text": CAPTIONS[measure]},
            "fixedrange": True,
            "dtick": 0.25,
            "zerolinecolor": MUTED,
        }
    rows = {"type": "category", "categoryarray": names[::-1], "range": [-0.6, len(names) - 0.4]}
    return new_figure(
        traces,
        yaxis=rows | {"fixedrange": True, "showgrid": False, "tickfont": {"size": 11}},
        margin={"l": 160, "t": 8},
        **axes,
    )
