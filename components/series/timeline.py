"""Tremor over time, under strips of classes."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import plotly.graph_objects as go

from tremorlens.analysis.series.faults import GLITCH
from tremorlens.analysis.series.log_scale import log_limits
from tremorlens.components.figures import GRID, INK, MUTED, TEMPLATE, new_figure, plain, translucent
from tremorlens.components.series import (
    CLEAR,
    Legend,
    Trace,
    caption,
    instant,
    stepped,
    strips,
    suffix,
    titled,
)
from tremorlens.components.series.counts import count_axis, count_bars
from tremorlens.workflows.events.activity import Counts
from tremorlens.workflows.series.display import FAULT_CELLS, Line, SeriesExcerpt

MARGIN = {"l": 92, "r": 10, "t": 6, "b": 32}
STRIP_PX = 17
ROW_GAP_PX = 15  # holds the row's title
SMALLEST_ROW_PX = 42
SPACE = "\N{NO-BREAK SPACE}"
FILLED, FAULT = "#b48ad6", MUTED
# What is left out sets a row's scale only if it fills this share of the view.
IN_CLOSE_VIEW = 0.01
# A glitch is short, so its shading is strong.
FAULT_COLOURS = [CLEAR] + [
    translucent(FAULT, 0.1 if used else 0.45 if kind == GLITCH else 0.25)
    for kind, used in filter(None, FAULT_CELLS)
]
FAULT_TITLES = {"glitch": "Glitch", "dead": "Dead", "saturated": "Saturated", "marked": "Marked"}


def fault_title(kind: str, used: bool) -> str:
    return f"{FAULT_TITLES[kind]}, {'used' if used else 'left out'}"


def line_traces(line: Line, single: bool, **where: Any) -> list[Trace]:
    """What was measured, in ink, over what was filled in, in a paler colour and open markers."""
    parts = [
        (line.filled, FILLED, "circle-open", "filled"),
        (line.left_out, FAULT, "circle-open", "left out"),
        (line.measured, INK, "circle", ""),
    ]
    return [
        {
            "type": "scatter",
            "name": plain(f"{line.name}, {part}" if part else line.name),
            "meta": part,
            "showlegend": False,
            "y": values.astype(np.float32),
            "mode": "lines+markers" if single else "lines",
            "line": {"color": colour, "width": 1, "simplify": False},
            "marker": {"size": 4, "symbol": symbol},
            **where,
        }
        for values, colour, symbol, part in parts
        if values is not None
    ]


def time_axis(window: SeriesExcerpt) -> dict[str, Any]:
    return {
        "type": "date",
        "range": [instant(edge) for edge in window.span_ns],
        "ticks": "outside",
        "ticklen": 3,
        "automargin": False,
    }


def value_axis(line: Line, with_left_out: bool = False) -> dict[str, Any]:
    axis = {"nticks": 4, "automargin": False, "zeroline": False, "tickformat": ",~g"}
    parts = line.measured, line.filled, line.left_out if with_left_out else None
    drawn = np.concatenate([part for part in parts if part is not None])
    drawn = drawn[np.isfinite(drawn)]
    if not (line.log and (drawn > 0).any()):
        low, high = (float(drawn.min()), float(drawn.max())) if len(drawn) else (0, 1)
        margin = 0.06 * (high - low) or 0.1 * abs(high) or 1
        return axis | {"type": "linear", "range": [low - margin, high + margin]}
    low, high = log_limits(drawn)
    margin = 0.05 * (high - low) or 0.1
    # Plotly's own ticks on a short log axis run into one another.
    inside = 10 ** np.linspace(low, high, 7)[1::2]
    ticks = sorted({float(f"{value:.{1 if high - low > 0.7 else 2}g}") for value in inside})
    if high - low > 2:
        ticks = (10.0 ** np.arange(np.ceil(low), high, np.ceil((high - low) / 3))).tolist()
    return axis | {"type": "log", "range": [low - margin, high + margin], "tickvals": ticks}


def _is_close_to_a_fault(line: Line) -> bool:
    """From afar, one glitch would flatten all else."""
    if line.left_out is None:
        return False
    is_left_out = np.isfinite(line.left_out)
    # A column that also holds measurements may have one faulty sample among thousands.
    whole = is_left_out & np.isnan(line.measured)
    is_loud = line.left_out > np.fmax.reduce(line.measured)
    return bool((whole & is_loud if is_loud.any() else whole).mean() >= IN_CLOSE_VIEW)


def _titles(window: SeriesExcerpt, titles: list[tuple[float, str, str]]) -> Trace:
    (start, end), (heights, texts, sides) = window.span_ns, map(list, zip(*titles, strict=True))
    return {
        "type": "scatter",
        "mode": "text",
        "showlegend": False,
        "cliponaxis": False,
        "x": [instant(start + (end - start) / 300)] * len(titles),
        "y": heights,
        "text": texts,
        "textposition": sides,
        "hoverinfo": "skip",
        "textfont": {"size": 10},
    }


def _counts_title(name: str, counts: Counts) -> str:
    """The title is also the row's key."""
    key = [f'<span style="color:{c.colour}">■</span> {plain(c.name)}' for c in counts.columns]
    return (SPACE * 3).join([f"<b>{plain(name)} (events per {counts.period})</b>", *key])


def _counts_readout(counts: Counts) -> dict[str, Any]:
    return {
        "period": str(counts.period),
        "edges": counts.edges.astype("datetime64[ms]").astype(int).tolist(),
        "names": [column.name for column in counts.columns],
        "values": counts.corrected.tolist(),
    }


def timeline_figure(
    window: SeriesExcerpt,
    legend: Legend,
    background: int = -1,
    height: int = 480,
    events: Mapping[str, Counts] | None = None,
) -> dict[str, Any]:
    """Labelled episodes are shaded across every row. ``layout.meta`` says what each cell holds.

    ``events`` adds a row of counts for each events data set, above the channels.
    As plain dicts, since it is sent many times a second; ``go.Figure`` takes them. On screen,
    ``assets/js/pages/timeline/painter.js`` draws it, and knows only the parts of Plotly used here.
    """
    events = events or {}
    strips_px, count = STRIP_PX * len(window.strips), len(window.lines) + len(events)
    frame_px = MARGIN["t"] + MARGIN["b"]
    row_px = max(SMALLEST_ROW_PX, (height - frame_px - strips_px) / count)
    inner = strips_px + row_px * count
    cells = {"x0": instant(window.first_cell_ns + window.cell_ns / 2), "dx": window.cell_ns / 1e6}
    shades = [
        CLEAR if c == background else translucent(v, 0.13) for c, v in enumerate(legend.colours)
    ]
    labels = next(iter(window.strips.values()))
    bars, bar_height = strips(list(window.strips.values()), legend)
    # Shading, strips and titles share one axis, in pixels from the foot of the rows.
    rows_px, level_px = row_px * count, STRIP_PX / bar_height
    shading = {"z": (labels[None] + 1).astype(np.uint8), "y0": rows_px / 2, "dy": rows_px}
    traces = [
        stepped([CLEAR, *shades]) | cells | shading,
        bars | cells | {"y0": rows_px + level_px / 2, "dy": level_px},
    ]
    edge = rows_px / inner
    layout: dict[str, Any] = {
        "xaxis": time_axis(window) | {"anchor": "y"},
        "yaxis": {"range": [0, inner], "visible": False},
    }
    titles = [(0.5, f"UTC{SPACE * 16}", "bottom left")] + [
        (inner - STRIP_PX * (row + 0.6), plain(title) + SPACE * 3, "middle left")
        for row, title in enumerate(window.strips)
    ]

    def add_row(row: int, title: str, axis: dict[str, Any]) -> str:
        top, name = edge - row * row_px / inner, suffix(row + 2)
        domain = [max(0.0, top - row_px / inner), top - ROW_GAP_PX / inner]
        layout[f"yaxis{name}"] = axis | {"domain": domain}
        titles.append((top * inner - 2.5, title, "bottom right"))
        return f"y{name}"

    for row, line in enumerate(window.lines, len(events)):
        scale = value_axis(line, _is_close_to_a_fault(line))
        axis = add_row(row, f"<b>{titled(line.name, line.unit)}</b>", scale)
        where = {"x0": instant(window.first_ns), "dx": window.spacing_ns / 1e6, "yaxis": axis}
        if line.faults is not None:
            own_px = row_px - ROW_GAP_PX
            band = {"z": line.faults[None], "y0": rows_px - (row + 1) * row_px + own_px / 2}
            traces.append(stepped(FAULT_COLOURS) | cells | band | {"dy": own_px, "meta": axis})
        traces += line_traces(line, window.single, **where)
    for row, (name, counts) in enumerate(events.items()):
        scale = count_axis(counts.corrected.sum(axis=1).max(), ticks=3) | {"automargin": False}
        axis = add_row(row, _counts_title(name, counts), scale)
        bars_of_row = count_bars(counts, counts.corrected)
        traces += [trace | {"yaxis": axis, "showlegend": False} for trace in bars_of_row]
    traces.append(_titles(window, titles))
    rules = [
        {
            "type": "line",
            "xref": "paper",
            "yref": "paper",
            "x0": 0,
            "x1": 1,
            "y0": y,
            "y1": y,
            "line": {"color": GRID, "width": 1.5},
            "layer": "below",
        }
        for y in edge - np.arange(count + 1) * row_px / inner
    ]
    meta = {
        "first": window.first_ns / 1e6,
        "spacing": window.spacing_ns / 1e6,
        "firstCell": window.first_cell_ns / 1e6,
        "cell": window.cell_ns / 1e6,
        "single": window.single,
        "lines": [
            [line.name, f"y{suffix(n + 2)}"] for n, line in enumerate(window.lines, len(events))
        ],
        # As JSON text, since a list is packed item by item.
        "strips": [[title, str(codes.tolist())] for title, codes in window.strips.items()],
        "faults": [fault_title(*cell) if cell else "" for cell in FAULT_CELLS],
        "counts": [_counts_readout(counts) for counts in events.values()],
        "names": list(legend.names),
        "colours": list(legend.colours),
    }
    layout |= {"shapes": rules, "meta": meta, "plot_bgcolor": CLEAR, "barmode": "stack"}
    layout |= {"margin": MARGIN | {"autoexpand": False}, "height": round(inner + frame_px)}
    return {"data": traces, "layout": layout | {"template": TEMPLATE}}


def overview_figure(window: SeriesExcerpt) -> go.Figure:
    """The whole record in one thin line, on which the page marks the stretch in view."""
    where = {"x0": instant(window.first_ns), "dx": window.spacing_ns / 1e6}
    [trace] = line_traces(window.lines[0], False, **where)
    return new_figure(
        [trace | {"line": {"color": MUTED, "width": 1}}],
        xaxis=time_axis(window) | {"visible": False},
        yaxis={"visible": False},
        margin=MARGIN | {"t": 2, "b": 2, "autoexpand": False},
        annotations=[caption("Whole record", 0, 0.5, xanchor="right", yanchor="middle", xshift=-4)],
    )
