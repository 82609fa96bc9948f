"""Two windows of the user's choice, and how DTW lines them up."""

from typing import Any

import numpy as np
import plotly.graph_objects as go
from dash import Dash, Input, Output, html

from tremorlens.analysis.patterns.levels import figure
from tremorlens.analysis.patterns.profiles import time_unit
from tremorlens.components.figures import graph
from tremorlens.components.patterns.warping import warping_figure
from tremorlens.components.widgets import card, field, select
from tremorlens.pages.page import DATASET, View, param
from tremorlens.pages.series.patterns import controls
from tremorlens.pages.series.patterns.shapes import STILL
from tremorlens.workflows.api.series import Series
from tremorlens.workflows.patterns import Patterns

SIDES = ("first", "second")


def _aligned(found: Patterns, *names: str) -> tuple[go.Figure, str]:
    cutting, alignment = found.cutting, found.align(*names)
    chosen = [found.position(name) for name in names]
    ys = [found.shown[window] for window in chosen]
    lengths_s = np.diff(cutting.kept_ns[chosen]).ravel() / 1e9
    lengths_s[:] = cutting.windows.length_s or lengths_s  # on the clock, every day has 24 hours
    unit_s, unit = time_unit(lengths_s.max())
    xs = [np.arange(len(y)) * s / len(y) / unit_s for y, s in zip(ys, lengths_s, strict=True)]
    first, second = found.members[chosen] + 1
    where = f"Both are in cluster {first}" if first == second else f"Clusters {first} and {second}"
    per_point = figure(alignment.distance / np.sqrt(max(map(len, ys))))
    words = f"{where}. After warping, they differ by {per_point} {found.distance_unit}".rstrip()
    drawn = warping_figure(
        alignment,
        names,
        xs,
        ys,
        clock=(f"Time into the {cutting.noun}", unit),
        quantity=(found.variable, found.shown_unit),
        log=found.shape == "log",
    )
    return drawn, f"{words} per point. A path along the diagonal would mean no warping."


def comparison(view: View[Series], found: Patterns) -> html.Section:
    names = [
        view.choice(side, found.names, usual)
        for side, usual in zip(SIDES, found.example_pair(), strict=True)
    ]
    drawn, words = _aligned(found, *names)
    return card(
        f"Two {found.cutting.noun}s and their warping path",
        html.P(words, id="patterns-pair-words", className="soft"),
        graph(drawn, "warping-path", 300, id="patterns-pair", config=STILL),
        controls=[
            field(side.capitalize(), select(param(side, redraw=False), found.names, name))
            for side, name in zip(SIDES, names, strict=True)
        ],
    )


def _compare(first: str, second: str, dataset: str, params: dict[str, str]) -> tuple[Any, str]:
    return _aligned(controls.on_screen(dataset, params), first, second)


def register(app: Dash) -> None:
    app.callback(
        Output("patterns-pair", "figure"),
        Output("patterns-pair-words", "children"),
        *(Input(param(side, redraw=False), "value") for side in SIDES),
        DATASET,
        controls.PARAMS,
        prevent_initial_call=True,
    )(_compare)
