"""Episodes aligned at their onsets."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from tremorlens.components.figures import ACCENT, INK, MUTED, new_figure, plain
from tremorlens.components.series import Legend, caption, strips, suffix, titled
from tremorlens.components.series.timeline import line_traces
from tremorlens.workflows.series.display import SeriesExcerpt

ACROSS = 4
PANEL_PX = 158
HOUR_NS = 3600e9
X_TITLE = "Hours from onset"


@dataclass(frozen=True)
class Panel:
    """``window`` surrounds an episode, and its last line is the one drawn."""

    number: int
    onset_ns: int
    window: SeriesExcerpt
    verdict: str = ""

    @property
    def title(self) -> str:
        return f"{self.number}. {pd.Timestamp(self.onset_ns):%Y-%m-%d %H:%M}"

    def hours(self, time_ns: float) -> float:
        return (time_ns - self.onset_ns) / HOUR_NS

    @property
    def spacing(self) -> dict[str, float]:
        return {"x0": self.hours(self.window.first_ns), "dx": self.window.spacing_ns / HOUR_NS}

    @property
    def cells(self) -> dict[str, float]:
        window = self.window
        middle = self.hours(window.first_cell_ns + window.cell_ns / 2)
        return {"x0": middle, "dx": window.cell_ns / HOUR_NS}


def _onset_line(axis: str, low: float, high: float) -> dict[str, Any]:
    ends = {"x0": 0, "x1": 0, "y0": low, "y1": high, "xref": axis, "yref": "paper"}
    return ends | {"type": "line", "line": {"color": MUTED, "width": 1, "dash": "dot"}}


def _strip_axis(titles: Sequence[str], height: int, named: bool = True) -> dict[str, Any]:
    return {
        "range": [0, height * len(titles)],
        "showticklabels": named,
        "fixedrange": True,
        "tickvals": [height * (row + 0.4) for row in range(len(titles))],
        "ticktext": [plain(t) for t in reversed(titles)],
        "showgrid": False,
        "zeroline": False,
    }


def multiples_figure(panels: Sequence[Panel], legend: Legend) -> go.Figure:
    """Tremor over the expert's and the model's classes, on the same scales in every panel."""
    rows = -(-len(panels) // ACROSS)
    traces, notes, shapes, layout = [], [], [], {}
    for number, panel in enumerate(panels):
        (row, column), window = divmod(number, ACROSS), panel.window
        x, upper, lower = suffix(number), suffix(2 * number), suffix(2 * number + 1)
        across = [column / ACROSS + 0.006, (column + 1) / ACROSS - 0.006]
        floor, split, top = (1 - (row + share) / rows for share in (0.88, 0.68, 0.13))
        line, last_row = window.lines[-1], number + ACROSS >= len(panels)
        bars, height = strips(list(window.strips.values()), legend)
        layout[f"xaxis{x}"] = {
            "domain": across,
            "anchor": f"y{lower}",
            "zeroline": False,
            "showgrid": False,
            "range": [panel.hours(edge) for edge in window.span_ns],
            "ticksuffix": " h",
            "title": {"text": X_TITLE if last_row else ""},
            "matches": "x" if number else None,
        }
        layout[f"yaxis{upper}"] = {
            "domain": [split + 0.02 / rows, top],
            "anchor": f"x{x}",
            "nticks": 4,
            "showticklabels": column == 0,
            "matches": "y" if number else None,
        }
        layout[f"yaxis{lower}"] = _strip_axis(list(window.strips), height, column == 0) | {
            "domain": [floor, split],
            "anchor": f"x{x}",
        }
        where = panel.spacing | {"xaxis": f"x{x}", "yaxis": f"y{upper}"}
        hover = "%{x:+.1f} h: %{y:.3~r}<extra></extra>"
        for trace in line_traces(line, False, **where):
            times = [panel.number] * len(trace["y"])
            traces.append(trace | {"customdata": times, "hovertemplate": hover})
        traces.append(bars | panel.cells | {"xaxis": f"x{x}", "yaxis": f"y{lower}"})
        shapes.append(_onset_line(f"x{x}", floor, top))
        notes.append(caption(f"<b>{panel.title}</b>", across[0], top))
        tone = {"color": ACCENT if panel.verdict == "missed" else MUTED}
        notes.append(caption(panel.verdict, across[1], top, xanchor="right", font=tone))
    line = panels[0].window.lines[-1]
    notes.append(caption(titled(line.name, line.unit), 0, 1, xshift=-76, font={"color": MUTED}))
    return new_figure(
        traces,
        **layout,
        annotations=notes,
        shapes=shapes,
        height=rows * PANEL_PX + 44,
        margin={"t": 20, "b": 31, "l": 80},
    )


def overlay_figure(panels: Sequence[Panel], legend: Legend) -> go.Figure:
    """Two episodes on one axis, over their labels."""
    traces, layout = [], {}
    for number, (panel, colour) in enumerate(zip(panels, (INK, "#2e84cc"), strict=True)):
        line, name = panel.window.lines[-1], suffix(number + 1)
        values = line.measured if line.filled is None else np.fmax(line.measured, line.filled)
        style = {"color": colour, "width": 1.6, "dash": ("solid", "dash")[number]}
        traces.append(
            panel.spacing | {"y": values, "mode": "lines", "name": panel.title, "line": style}
        )
        bars, height = strips([next(iter(panel.window.strips.values()))], legend)
        traces.append(bars | panel.cells | {"yaxis": f"y{name}"})
        domain = {"domain": [0.08 - 0.08 * number, 0.16 - 0.08 * number]}
        layout[f"yaxis{name}"] = _strip_axis([f"Episode {panel.number}"], height) | domain
    span = [panels[0].hours(edge) for edge in panels[0].window.span_ns]
    return new_figure(
        traces,
        xaxis={"title": {"text": X_TITLE}, "anchor": "y3", "range": span, "zeroline": False},
        yaxis={
            "domain": [0.18, 1],
            "title": {"text": "<br>".join(map(plain, (line.name, line.unit)))},
        },
        shapes=[_onset_line("x", 0, 1)],
        **layout,
    )


def alarms_figure(by_month: pd.Series) -> go.Figure:
    """False alarms in each calendar month."""
    bars = {
        "type": "bar",
        "x": [f"{month}-01" for month in by_month.index],
        "y": by_month.tolist(),
        "xperiod": "M1",
        "xperiodalignment": "middle",
        "marker": {"color": ACCENT},
        "hovertemplate": "%{x|%B %Y}: %{y}<extra></extra>",
    }
    counts = {"dtick": 1, "range": [0, 4]} if by_month.max() < 4 else {}
    return new_figure(
        [bars],
        xaxis={"type": "date", "title": {"text": "Month (UTC)"}, "tickformat": "%b %Y"}
        | ({"dtick": "M1"} if len(by_month) < 8 else {}),
        yaxis={"title": {"text": "False alarms"}} | counts,
    )
