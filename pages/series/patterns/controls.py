"""The page's choices: as controls, and as the options that the URL holds."""

from typing import Any

import dash_bootstrap_components as dbc
from dash import State, html

from tremorlens.analysis.linkage import METHODS
from tremorlens.analysis.patterns.levels import PPB_IN
from tremorlens.analysis.patterns.shapes import COMPARED, DISTANCES
from tremorlens.components.widgets import field, number, segments, select, settings
from tremorlens.pages.page import View, param
from tremorlens.workflows.api.series import Series
from tremorlens.workflows.context import current_project
from tremorlens.workflows.patterns import PatternOptions, Patterns, find_patterns
from tremorlens.workflows.patterns.cutting import usual_variable, usual_window
from tremorlens.workflows.patterns.options import CHOICES, EPISODES, LIMITS, WHOLE

PARAMS = State("patterns-params", "data")
WINDOWS = {"1d": "Days", "6h": "6 hours", "12h": "12 hours", "7d": "Weeks"}
SHAPES = {"auto": "Automatic", "raw": "Raw", "log": "Logarithm", "normalised": "Normalised"}
STATISTICS = {"mean": "Mean", "max": "Maximum", "min": "Minimum"}
PROTOCOLS = {"held-out": "Check rules on later data", "paper": "Sammour et al. (2019)"}
CAPTIONS = {
    "points": "Maximum points",
    "band_hours": "Maximum warp (hours)",
    "power": "Exponent",
    "clusters": "Clusters",
    "min_support": "Minimum support",
    "min_confidence": "Minimum confidence",
    "conditions": "Maximum conditions",
    "later_share": "Share kept for later",
}


def text(name: str, view: View[Series], placeholder: str) -> dbc.Input:
    value = view.text(name)
    return dbc.Input(id=param(name), value=value, placeholder=placeholder, size="sm", debounce=True)


def group(caption: str, control: Any, style: str) -> html.Div:
    """Like ``field``, for controls that hold labels of their own."""
    return html.Div([html.Span(caption), control], className=f"field {style}")


def chosen(view: View[Series]) -> dict[str, Any]:
    """The arguments of ``find_patterns``. Those that suit one variable only carry its name."""
    channels, usual, window = view.dataset.channels, PatternOptions(), view.text("window")
    variable = view.choice("variable", channels, usual_variable(view.dataset))
    options = {name: view.choice(name, CHOICES[name], getattr(usual, name)) for name in CHOICES}
    for name, (low, high) in LIMITS.items():
        options[name] = view.number(
            name, getattr(usual, name), low, high, caption=CAPTIONS[name], whole=name in WHOLE
        )
    using = view.several(f"using.{variable}", channels)
    label = view.choice("label", ["", *view.dataset.classes().names])
    bins = {name: view.text(f"bins.{name}").strip() for name in channels if name != variable}
    return options | {
        "variable": variable,
        "window": (view.text("length") if window == "other" else window).strip() or None,
        "label": label if label and window == EPISODES else None,
        "band_hours": options["band_hours"] if options["distance"] == "dtw" else None,
        "timezone": view.text("timezone").strip() or None,
        "ozone": view.choice(f"ozone.{variable}", ["", *PPB_IN]) or None,
        "thresholds": view.text(f"thresholds.{variable}").strip() or None,
        "using": [name for name in channels if name in using],
        "bins": {name: typed for name, typed in bins.items() if typed},
    }


def on_screen(dataset: str, params: dict[str, str]) -> Patterns:
    """For callbacks: what the page shows, which is cached by now."""
    view = View(current_project().series(dataset), params)
    return find_patterns(view.dataset, **chosen(view))


def main(view: View[Series]) -> list[Any]:
    dataset, options = view.dataset, chosen(view)
    variable, count = options["variable"], options["clusters"]
    window = view.text("window") or usual_window(dataset, dataset.channel(variable))
    windows = WINDOWS | ({EPISODES: "Episodes"} if len(dataset.classes()) else {})
    windows["other"] = "Other length"
    windows.setdefault(window, window)
    extra = []
    if window == "other":
        extra = [field("Length", text("length", view, "90min, 3h, 2d"))]
    elif window == EPISODES:
        classes = {"": "All", **{name: name for name in dataset.classes().names}}
        extra = [field("Class", select(param("label"), classes, options["label"] or ""))]
    counts = {"": "Suggested", **{k: str(k) for k in sorted({2, *COMPARED, count or 2})}}
    return [
        field("Variable", select(param("variable"), dataset.channels, variable)),
        field("Windows", select(param("window"), windows, window)),
        *extra,
        group("Clusters", segments(param("clusters"), counts, count or ""), "patterns-counts"),
    ]


def number_field(name: str, options: dict[str, Any], placeholder: str = "") -> html.Label:
    value = options[name] and round(options[name], 4)
    return field(CAPTIONS[name], number(param(name), value, placeholder=placeholder))


def tucked_away(view: View[Series]) -> html.Details:
    options = chosen(view)
    variable = options["variable"]
    ozone = {"": "As imported", **{unit: f"Ozone in {unit}" for unit in PPB_IN}}
    of_distance = {
        "dtw": number_field("band_hours", options, placeholder="None"),
        "minkowski": number_field("power", options),
    }

    def choice(name: str, caption: str, among: Any) -> html.Label:
        return field(caption, select(param(name), among, options[name]))

    return settings(
        choice("shape", "Shapes", SHAPES),
        choice("distance", "Distance", DISTANCES),
        of_distance.get(options["distance"]),
        choice("linkage", "Linkage", {name: name.capitalize() for name in METHODS}),
        number_field("points", options),
        field("Time zone", text("timezone", view, view.dataset.timezone)),
        choice("statistic", "Level of a window", STATISTICS),
        field("Quantity", select(param(f"ozone.{variable}"), ozone, options["ozone"] or "")),
        field("Your thresholds", text(f"thresholds.{variable}", view, "Such as low, 10, high")),
        choice("protocol", "Protocol", PROTOCOLS),
    )
