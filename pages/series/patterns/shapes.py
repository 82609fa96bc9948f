"""The parts of the page that show the clusters themselves."""

from typing import Any

import numpy as np
import pandas as pd
from dash import html

from tremorlens.analysis.patterns.levels import PPB_IN, decimals_for, named_ozone
from tremorlens.components.figures import graph
from tremorlens.components.patterns.profiles import profiles_figure, profiles_height
from tremorlens.components.patterns.style import cluster_colours
from tremorlens.components.patterns.tree import tree_figure, validity_figure
from tremorlens.components.tables import table
from tremorlens.components.widgets import card, columns, notice, settings
from tremorlens.data.series.grid import stamp
from tremorlens.data.tables.times import format_times
from tremorlens.pages.page import View, link
from tremorlens.workflows.api.series import Series
from tremorlens.workflows.patterns import Patterns
from tremorlens.workflows.patterns.suspects import disagreements

WRAPPED = {"flex": 1000, "minWidth": 280, "wrapText": True, "autoHeight": True}
STILL = {"displayModeBar": False}
MOST_DISAGREEMENTS = 12


def timeline_link(found: Patterns, start: str, end: str) -> str:
    shown = {"channel": found.variable, "timezone": found.cutting.timezone}
    return link("timeline", found.dataset.name, start=start, end=end, **shown)


def ask_for_unit(view: View[Series], found: Patterns) -> Any:
    name = found.variable
    if found.categories or found.unit or not named_ozone(name):
        return None
    answers = [
        html.A(
            unit,
            href=link("patterns", **{**view.params, f"ozone.{name}": unit}),
            className="button",
        )
        for unit in PPB_IN
    ]
    return notice([f"The file gives {name} no unit. For air-quality categories, choose:", *answers])


def _profiles_table(found: Patterns) -> html.Div:
    level = f"Level ({found.unit})" if found.unit else "Level"
    names = ["Cluster", f"{found.cutting.noun.capitalize()}s", level, "Category", "Silhouette"]
    frame = found.profiles().set_axis([*names, "Medoid", "Median profile"], axis=1)
    swatches = [
        {"condition": f"params.value == {number}", "style": {"boxShadow": f"inset 5px 0 {colour}"}}
        for number, colour in enumerate(cluster_colours(found.members), start=1)
    ]
    return table(
        frame if found.categories else frame.drop(columns="Category"),
        "profiles",
        {level: f",.{decimals_for(np.median(np.abs(found.levels)))}f", "Silhouette": ".2f"},
        {
            "Cluster": {"cellStyle": {"styleConditions": swatches}},
            level: {"headerTooltip": f"The median of the members' {found.measure}"},
            "Median profile": WRAPPED,
        },
        max_rows=found.count,
    )


def _outliers(found: Patterns) -> html.P | None:
    numbers = np.flatnonzero(np.bincount(found.members) == 1) + 1
    if not len(numbers) or len(found.members) < 50:
        return None
    medoids = found.medoids[numbers - 1]
    starts, ends = (
        format_times(ns.astype("datetime64[ns]")) for ns in found.cutting.kept_ns[medoids].T
    )
    links = [
        html.A(found.names[medoid], href=timeline_link(found, start, end))
        for medoid, start, end in zip(medoids, starts, ends, strict=True)
    ]
    words = "Each of these is alone in its cluster. It may be a rare event or an instrument fault:"
    return html.P([words, *links], className="soft patterns-links")


def profiles(found: Patterns) -> html.Section:
    cutting = found.cutting
    figure = profiles_figure(
        found.shapes,
        found.members,
        noun=cutting.noun,
        length_s=cutting.windows.length_s,
        zone=cutting.timezone,
        quantity=(found.variable, found.shown_unit),
        log=found.shape == "log",
    )
    intervals = found.intervals().set_axis(
        ["Cluster", "From", "To", "Start", "Peak", "Peak at", "End"], axis=1
    )
    level = f"Level is the {found.measure}"
    if found.ozone_unit and not found.options.thresholds:
        level += ", in the US EPA's categories"
    return card(
        "Profiles",
        graph(figure, "profiles", profiles_height(found.count), config=STILL),
        _profiles_table(found),
        _outliers(found),
        settings(
            table(intervals, "intervals", dict.fromkeys(["Start", "Peak", "End"], ",.4~r")),
            title=f"Start, peak and end of each {'8 hours' if cutting.noun == 'day' else 'third'}",
        ),
        hint=f"{cutting.summary()}. {found.method()}. {level}.",
    )


def tree_and_number(found: Patterns) -> html.Div:
    unit = found.distance_unit
    validity = validity_figure(found.validity(), found.count, found.suggested, unit)
    why = (
        "the smallest ratio of the spread within clusters to the spread between them."
        if found.options.protocol == "paper"
        else "the best silhouette. Hollow points have too few large clusters, and are not used."
    )
    return columns(
        card(
            "Dendrogram",
            graph(tree_figure(found.clustering.tree, found.members, unit), "dendrogram", 310),
            hint=f"Each leaf is one {found.cutting.noun}. Branches that join higher differ more. "
            "The dashed line separates the clusters.",
        ),
        card(
            "Number of clusters",
            graph(validity, "number-of-clusters", 295, config=STILL),
            hint=f"{found.suggested} has {why} Below about 0.25, the clusters are not distinct.",
        ),
        widths=(3, 2),
    )


def disagreeing(found: Patterns) -> Any:
    dataset = found.dataset
    if not len(dataset.classes()):
        return None
    spans, step, items = disagreements(found), pd.Timedelta(seconds=dataset.step_s), []
    for span in spans[:MOST_DISAGREEMENTS]:
        start, end = (pd.Timestamp(dataset.times[0]) + at * step for at in (span.start, span.stop))
        address = timeline_link(found, stamp(start.value), stamp(end.value))
        items.append(html.Li([html.A(f"{start:%Y-%m-%d %H:%M} UTC", href=address), span.reason]))
    if more := spans[MOST_DISAGREEMENTS:]:
        items.append(html.Li(f"And {len(more):,} more, with less agreement.", className="soft"))
    return card(
        "Labels that disagree with their cluster",
        html.Ul(items, className="patterns-list") if items else html.P("None in these clusters."),
        hint="At least three quarters of their cluster has one other class. "
        "Timeline lists those that the default settings find.",
    )
