"""What happened over time: in which period, and against which alarms."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go

from tremorlens.analysis.rare.cases import Cases, Flags, Floats, Times
from tremorlens.analysis.rare.evaluation import Evaluation, Score
from tremorlens.analysis.rare.periods import Periods, period_table
from tremorlens.components.figures import ACCENT, INK, MUTED, new_figure, translucent
from tremorlens.components.rare import BLUE, PURPLE
from tremorlens.data.text import counted

MOST_TICKS = 1000
MOST_LANES = 15
SHORTEST_SPAN = 1 / 400
"""As a share of the test period. A shorter alarm is drawn this long, or it could not be seen."""
LANE_PX = 19
EVENTS_PX = 96
FRAME_PX = 66


def period_strip(cases: Cases, periods: Periods) -> go.Figure:
    """Each period as a band, with a tick for every target event."""
    colours = {"training": MUTED, "validation": PURPLE, "test": BLUE}
    table = period_table(cases, periods)
    bands = []
    for row in table[table.cases > 0].itertuples():
        bands.append(
            {
                "type": "rect",
                "x0": str(row.start),
                "x1": str(row.end),
                "layer": "below",
                "yref": "paper",
                "y0": 0,
                "y1": 1,
                "line": {"width": 0},
                "fillcolor": translucent(colours[row.period], 0.25),
                "showlegend": True,
                "name": f"{row.period.capitalize()}: {row.positives:,} of {row.cases:,} cases "
                f"positive, {counted(row.target_events, 'event')}",
            }
        )
    targets = cases.targets[:: max(1, len(cases.targets) // MOST_TICKS)].astype("datetime64[s]")
    ticks = {
        "type": "scatter",
        "mode": "markers",
        "x": targets,
        "y": np.zeros(len(targets)),
        "showlegend": False,
        "marker": {"symbol": "line-ns", "size": 13, "line": {"color": ACCENT, "width": 1.3}},
        "hovertemplate": "%{x|%Y-%m-%d %H:%M} UTC<extra></extra>",
    }
    return new_figure(
        [ticks],
        xaxis={"type": "date", "showgrid": False, "title": {"text": "Time (UTC)"}},
        yaxis={"visible": False, "fixedrange": True},
        shapes=bands,
        showlegend=True,
        margin={"l": 4, "r": 4, "t": 30, "b": 38},
    )


def alarm_spans(times: Times, horizon: np.timedelta64) -> tuple[Times, Times]:
    """Each alarm stands for one horizon. Returns the starts and ends of those that run together."""
    if not len(times):
        return times, times
    breaks = np.diff(times) > horizon
    return times[np.append(True, breaks)], times[np.append(breaks, True)] + horizon


def timeline_height(members: int) -> int:
    return FRAME_PX + EVENTS_PX + LANE_PX * (3 + (members if 1 < members <= MOST_LANES else 0))


def alarm_timeline(
    evaluation: Evaluation, score: Score, members: Sequence[int], magnitudes: Floats | None = None
) -> go.Figure:
    """The target events above; below, when the ensemble, each member and the baseline warned."""
    cases, rows = evaluation.cases, evaluation.periods.test
    times, truth = cases.times[rows], cases.labels[rows] == 1
    raised = score.alarms[rows]
    lanes: list[tuple[str, Flags, str]] = [
        ("Right alarms", raised & truth, BLUE),
        ("False alarms", raised & ~truth, ACCENT),
        (evaluation.baselines[1].name, cases.recent[rows], INK),
    ]
    if 1 < len(members) <= MOST_LANES:
        alarms = evaluation.predictions.alarms
        lanes += [(f"Model {n}", alarms[n - 1, rows], translucent(MUTED, 0.6)) for n in members]
    traces: list[dict[str, Any]] = []
    for name, flags, colour in lanes:
        starts, ends = alarm_spans(times[flags], cases.horizon)
        ends = np.maximum(ends, starts + (times[-1] - times[0]) * SHORTEST_SPAN)
        # One broken line draws a thousand spans far faster than a thousand bars would.
        x = np.full((len(starts), 3), None)
        x[:, 0], x[:, 1] = (np.datetime_as_string(edge, "s") for edge in (starts, ends))
        traces.append(
            {
                "type": "scatter",
                "mode": "lines",
                "x": x.ravel().tolist(),
                "y": [name] * x.size,
                "line": {"color": colour, "width": 11},
                "showlegend": False,
                "hovertemplate": f"{name}, %{{x|%Y-%m-%d %H:%M}} UTC<extra></extra>",
            }
        )
    heights = np.zeros(len(cases.targets)) if magnitudes is None else magnitudes
    size = "" if magnitudes is None else "M%{y}, "
    for name, which, marker in (
        ("Had an alarm before it", score.caught, {"color": BLUE}),
        ("Missed", score.missed, {"color": INK, "symbol": "circle-open"}),
    ):
        traces.append(
            {
                "type": "scatter",
                "mode": "markers",
                "yaxis": "y2",
                "cliponaxis": False,
                "x": cases.targets[which].astype("datetime64[s]"),
                "y": heights[which],
                "name": f"{name} ({which.sum():,})",
                "marker": marker | {"size": 8},
                "hovertemplate": size + "%{x|%Y-%m-%d %H:%M} UTC<extra></extra>",
            }
        )
    split = LANE_PX * len(lanes) / (LANE_PX * len(lanes) + EVENTS_PX)
    names = [lane[0] for lane in lanes]
    return new_figure(
        traces,
        xaxis={
            "title": {"text": "Test period (UTC)"},
            "type": "date",
            "range": [str(times[0]), str(times[-1] + cases.horizon)],
        },
        yaxis={
            "domain": [0, split],
            "type": "category",
            "fixedrange": True,
            "showgrid": False,
            "categoryarray": names[::-1],
            "range": [-0.5, len(names) - 0.5],
            "dtick": 1,
        },
        yaxis2={"domain": [split + 0.05, 1], "fixedrange": True, "zeroline": False}
        | (
            {"tickvals": [0], "ticktext": ["Starts"]}
            if magnitudes is None
            else {"title": {"text": "Magnitude"}}
        ),
        margin={"l": 160, "r": 12, "t": 28, "b": 38},
        showlegend=True,
        uirevision="timeline",
    )
