"""Samples on a plane of two features: scatter plots by class, and decision regions."""

from base64 import b64encode
from collections.abc import Mapping
from io import BytesIO
from typing import TYPE_CHECKING, Any

import numpy as np
import plotly.graph_objects as go
from PIL import Image

from tremorlens.analysis.classifiers.settings import PAPER_MODELS
from tremorlens.analysis.series import Array
from tremorlens.components.figures import INK, MUTED, class_symbol, new_figure, plain
from tremorlens.components.series import CLEAR, MODEL_TITLES, Legend, Trace, caption, suffix, titled
from tremorlens.workflows.classifiers.axes import Axis

if TYPE_CHECKING:
    from tremorlens.analysis.classifiers.regions import Regions

OPACITIES = (0.05, 0.42)
SIDE = 3


def sample_traces(
    x: Axis, y: Axis, shown: Array, labels: Array, times: Array, legend: Legend, size: float
) -> list[Trace]:
    """One trace per class. Each point's ``customdata`` is its time."""
    traces = []
    for code in np.unique(labels[shown]).tolist():
        own = shown[labels[shown] == code]
        marker = {"color": legend.colour(code), "symbol": class_symbol(max(code, 0)), "size": size}
        traces.append(
            {
                "type": "scatter",
                "mode": "markers",
                "name": legend.name(code),
                "x": x.values[own].astype(np.float32),
                "y": y.values[own].astype(np.float32),
                "customdata": np.datetime_as_string(times[own], "s", "UTC"),
                "marker": marker | {"opacity": 0.75},
                "legendgroup": str(code),
                "hovertemplate": f"{legend.name(code)}, %{{customdata}}<br>{plain(x.name)} "
                f"%{{x:.3~r}}, {plain(y.name)} %{{y:.3~r}}<extra></extra>",
            }
        )
    return traces


def _axis(side: Axis, titled_here: bool = True) -> dict[str, Any]:
    scale = {"type": "log", "minorloglabels": "complete"} if side.log else {}
    title = {"text": titled(side.name, side.unit) if titled_here else ""}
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


def regions_figure(
    regions: "Regions",
    x: Axis,
    y: Axis,
    samples: list[Trace],
    mappings: Mapping[str, Array],
    legend: Legend,
    shaded: bool = True,
) -> go.Figure:
    """Every model's map on shared axes. ``mappings`` gives each clustering's classes."""
    models = [model for model in PAPER_MODELS if model in regions.maps or len(regions.maps) > SIDE]
    rows = max(1, -(-len(models) // SIDE))
    traces, notes, pictures, layout = [], [], [], {}
    (left, right), (bottom, top) = ends = [
        (np.log10(points[[0, -1]]) if side.log else points[[0, -1]]).tolist()
        for side, points in ((x, regions.x), (y, regions.y))
    ]
    for number, model in enumerate(models):
        (row, column), name = divmod(number, SIDE), suffix(number)
        on = {"xaxis": f"x{name}", "yaxis": f"y{name}"}
        across = [column / SIDE + 0.006 * column, (column + 1) / SIDE - 0.006 * (SIDE - 1 - column)]
        up = [1 - (row + 1) / rows, 1 - row / rows - 0.036]
        for letter, side, extent, domain, outer in (
            ("x", x, ends[0], across, row == rows - 1),
            ("y", y, ends[1], up, column == 0),
        ):
            layout[f"{letter}axis{name}"] = _axis(side, outer) | {
                "domain": domain,
                "range": extent,
                "showgrid": False,
                "anchor": on["yaxis" if letter == "x" else "xaxis"],
                **({"matches": letter} if number else {}),
            }
        notes.append(caption(f"<b>{MODEL_TITLES[model]}</b>", across[0], up[1]))
        if model in regions.refused:
            reason = plain(regions.refused[model])
            notes.append(caption(reason, across[0], float(np.mean(up)), font={"color": MUTED}))
            traces.append({"x": [], "y": [], "showlegend": False} | on)
            continue
        region = regions.maps[model]
        mapping = mappings.get(model, np.arange(region.scores.shape[2]))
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
        traces += [trace | on | {"showlegend": number == 0} for trace in samples]
        if region.centres is not None:
            marker = {
                "symbol": "x",
                "size": 11,
                "color": INK,
                "line": {"color": "#fff", "width": 1},
            }
            traces.append(
                {
                    "x": region.centres[:, 0],
                    "y": region.centres[:, 1],
                    "mode": "markers",
                    "marker": marker,
                    "name": "cluster centre",
                    "legendgroup": "centres",
                    "showlegend": model == models[-1],
                    "text": [legend.name(code) for code in mapping],
                    "hovertemplate": "Centre of %{text}: %{x:.3~r}, %{y:.3~r}<extra></extra>",
                    **on,
                }
            )
    return new_figure(
        traces,
        **layout,
        annotations=notes,
        images=pictures,
        plot_bgcolor=CLEAR,
        legend={"itemsizing": "constant"},
    )
