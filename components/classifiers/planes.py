"""Samples on a plane of two features: scatter plots by class, and decision regions."""

from base64 import b64encode
from collections.abc import Mapping
from io import BytesIO
from typing import Any

import numpy as np
import plotly.graph_objects as go
from PIL import Image

from tremorlens.analysis.classifiers.plane import Region
from tremorlens.analysis.series import Array
from tremorlens.components.figures import (
    INK,
    MUTED,
    axis_scale,
    class_symbol,
    new_figure,
    plain,
    wrapped,
)
from tremorlens.components.series import CLEAR, Legend, Trace, caption, model_title, suffix
from tremorlens.workflows.classifiers.axes import Axis

OPACITIES = (0.05, 0.42)
GAP = 0.016
# Large markers stand out from a region of their own colour.
OUTLINE = {"line": {"color": INK, "width": 0.5}}
# About so many characters of a title fit across a figure as wide as the page.
PANEL_CHARACTERS = 144


def sample_traces(
    x: Axis, y: Axis, shown: Array, labels: Array, keys: Array, legend: Legend, size: float
) -> list[Trace]:
    """One trace per class. Each point's ``customdata`` is its key: a time or an event's id."""
    traces = []
    for code in np.unique(labels[shown]).tolist():
        own = shown[labels[shown] == code]
        is_time = keys.dtype.kind == "M"
        names = np.datetime_as_string(keys[own], "s", "UTC") if is_time else keys[own]
        marker = {"color": legend.colour(code), "symbol": class_symbol(max(code, 0)), "size": size}
        traces.append(
            {
                "type": "scatter",
                "mode": "markers",
                "name": legend.name(code),
                "x": x.values[own].astype(np.float32),
                "y": y.values[own].astype(np.float32),
                "customdata": names.tolist(),
                "text": [*map(plain, names)],
                "marker": marker | {"opacity": 0.85} | (OUTLINE if size > 5 else {}),
                "legendgroup": str(code),
                "hovertemplate": f"{legend.name(code)}, %{{text}}<br>{plain(x.name)} "
                f"%{{x:.3~r}}, {plain(y.name)} %{{y:.3~r}}<extra></extra>",
            }
        )
    return traces


def _axis(side: Axis, titled_here: bool = True, characters: int = 50) -> dict[str, Any]:
    scale = axis_scale(side.log, side.values)
    words = f"{side.name} ({side.unit})" if side.unit else side.name
    title = {"text": wrapped(words, characters) if titled_here else ""}
    return scale | {"title": title, "zeroline": False, "nticks": 6, "showticklabels": titled_here}


def scatter_figure(
    x: Axis, y: Axis, samples: list[Trace], slope: float, offset: float
) -> go.Figure:
    """Samples under the regression line."""
    traces = list(samples)
    if samples and np.isfinite(slope):
        drawn = np.concatenate([trace["x"] for trace in samples])
        at = (np.geomspace if x.log else np.linspace)(drawn.min(), drawn.max(), 60)
        fitted = slope * at + offset
        if y.log:
            fitted[fitted < min(trace["y"].min() for trace in samples)] = np.nan
        name = f"y = {slope:.3g} x {'+' if offset >= 0 else '−'} {abs(offset):.3g}"
        line = {"color": INK, "width": 1.5, "dash": "dash"}
        traces.append(
            {"x": at, "y": fitted, "mode": "lines", "line": line, "name": name, "hoverinfo": "skip"}
        )
    return new_figure(traces, xaxis=_axis(x), yaxis=_axis(y), legend={"itemsizing": "constant"})


def _picture(scores: Array, mapping: Array, legend: Legend, shaded: bool) -> str:
    """Colour each point by its class, more strongly where the model is more confident.

    It is an image, since Plotly paints a heatmap on log axes cell by cell, which takes seconds.
    """
    chance = 1 / max(scores.shape[2], 2)
    sureness = (
        (scores.max(axis=2) - chance) / (1 - chance) if shaded else np.full(scores.shape[:2], 0.7)
    )
    colours = np.array([list(bytes.fromhex(colour[1:])) for colour in legend.colours])
    opacity = np.interp(sureness, (0, 1), OPACITIES) * 255
    pixels = np.dstack([colours[mapping[scores.argmax(axis=2)]], opacity]).astype(np.uint8)
    png = BytesIO()
    Image.fromarray(pixels[::-1]).save(png, "png", compress_level=1)
    return f"data:image/png;base64,{b64encode(png.getvalue()).decode()}"


def flagged_trace(x: Axis, y: Axis, rows: Array, size: float) -> Trace:
    """A ring round each event whose label is likely to be wrong."""
    return {
        "type": "scatter",
        "mode": "markers",
        "name": "likely mislabel",
        "x": x.values[rows].astype(np.float32),
        "y": y.values[rows].astype(np.float32),
        "marker": {"symbol": "circle-open", "size": size + 5, "color": INK, "opacity": 0.8},
        "legendgroup": "flagged",
        "hoverinfo": "skip",
    }


def panel_grid(count: int) -> tuple[int, int]:
    """The rows and columns of so many panels."""
    columns = {5: 3, 6: 3, 9: 5, 10: 5}.get(count, min(count, 4))
    return -(-count // columns), columns


def _ends(side: Axis, edges: Array) -> list[float]:
    ends: list[float] = (np.log10(edges[[0, -1]]) if side.log else edges[[0, -1]]).tolist()
    return ends


def _centres_trace(centres: Array, mapping: Array, legend: Legend) -> Trace:
    return {
        "x": centres[:, 0],
        "y": centres[:, 1],
        "mode": "markers",
        "marker": {"symbol": "x", "size": 11, "color": INK, "line": {"color": "#fff", "width": 1}},
        "name": "cluster centre",
        "legendgroup": "centres",
        "text": [legend.name(code) for code in mapping],
        "hovertemplate": "Centre of %{text}: %{x:.3~r}, %{y:.3~r}<extra></extra>",
    }


def regions_figure(
    regions: Mapping[str, Region | str],
    x: Axis,
    y: Axis,
    samples: list[Trace],
    mappings: Mapping[str, Array],
    legend: Legend,
    shaded: bool = True,
) -> go.Figure:
    """A panel for each model, on shared axes. ``mappings`` gives each clustering's classes."""
    rows, columns = panel_grid(len(regions))
    titles = {
        model: wrapped(
            model_title(model)
            + (": its scores nearby" if isinstance(own, Region) and not own.is_trained else ""),
            PANEL_CHARACTERS // columns,
        )
        for model, own in regions.items()
    }
    lines = 1 + max(title.count("<br>") for title in titles.values())
    heading = lines * 0.09 / max(rows, 2)
    first = next((own for own in regions.values() if isinstance(own, Region)), None)
    traces, notes, pictures, layout, named = [], [], [], {}, set()
    for number, (model, region) in enumerate(regions.items()):
        (row, column), name = divmod(number, columns), suffix(number)
        on = {"xaxis": f"x{name}", "yaxis": f"y{name}"}
        width = (1 - GAP * (columns - 1)) / columns
        across = [column * (width + GAP), min(column * (width + GAP) + width, 1)]
        up = [1 - (row + 1) / rows, 1 - row / rows - heading]
        for letter, side, domain, is_outer, characters in (
            ("x", x, across, number + columns >= len(regions), PANEL_CHARACTERS // columns),
            ("y", y, up, column == 0, PANEL_CHARACTERS // 3 // rows),
        ):
            layout[f"{letter}axis{name}"] = _axis(side, is_outer, characters) | {
                "domain": domain,
                "showgrid": False,
                "anchor": on["yaxis" if letter == "x" else "xaxis"],
                **({"range": _ends(side, getattr(first, letter))} if first else {}),
                **({"matches": letter} if number else {}),
            }
        notes.append(caption(f"<b>{titles[model]}</b>", across[0], up[1], align="left"))
        if isinstance(region, str):
            reason = wrapped(region, PANEL_CHARACTERS // columns)
            notes.append(caption(reason, across[0], float(np.mean(up)), font={"color": MUTED}))
            traces.append({"x": [], "y": [], "showlegend": False} | on)
            continue
        mapping = mappings.get(model, np.arange(region.scores.shape[2]))
        (left, right), (bottom, top) = _ends(x, region.x), _ends(y, region.y)
        pictures.append(
            {
                "source": _picture(region.scores, mapping, legend, shaded),
                "layer": "below",
                "xref": on["xaxis"],
                "yref": on["yaxis"],
                "x": left,
                "y": top,
                "sizex": right - left,
                "sizey": top - bottom,
                "sizing": "stretch",
            }
        )
        centres = (
            [] if region.centres is None else [_centres_trace(region.centres, mapping, legend)]
        )
        for trace in [*samples, *centres]:
            traces.append(trace | on | {"showlegend": trace["legendgroup"] not in named})
            named.add(trace["legendgroup"])
    return new_figure(
        traces,
        **layout,
        annotations=notes,
        images=pictures,
        plot_bgcolor=CLEAR,
        # Room for most tick labels, or Plotly would draw every panel a second time.
        margin={"l": 76, "r": 24, "t": 46, "b": 50},
        showlegend=True,
        legend={"itemsizing": "constant"},
    )
