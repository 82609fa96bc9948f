"""Stations: how they relate, how their gaps are filled, and how few dimensions they have."""

from typing import Any

from dash import Dash, html

from tremorlens.components.classifiers.planes import sample_traces, scatter_figure
from tremorlens.components.figures import graph
from tremorlens.components.series.stations import filling_figure, silhouette_figure, variance_figure
from tremorlens.components.tables import table
from tremorlens.components.widgets import card, columns, page_header, segments
from tremorlens.pages.page import Page, View, link, param
from tremorlens.pages.study import (
    SCALES,
    legend_of,
    open_clicked_sample,
    pair_fields,
    ready_study,
)
from tremorlens.pages.waiting import ready, section
from tremorlens.workflows.api.series import Series
from tremorlens.workflows.classifiers import preparation
from tremorlens.workflows.classifiers.planes import shown_samples
from tremorlens.workflows.classifiers.series_study import SeriesStudy, components
from tremorlens.workflows.classifiers.timeline import window

SAMPLES_PER_CLASS = 900


def _regression(study: SeriesStudy, log: bool) -> Any:
    dataset, (reference, other) = study.dataset, (study.pair * 2)[:2]
    fits = preparation.regression_table(dataset, reference)
    names = [dataset.channels[station] for station in (reference, other)]
    x, y = (study.axis(name, log, measured_only=True) for name in names)
    shown = shown_samples(study, x, y, SAMPLES_PER_CLASS)
    samples = sample_traces(x, y, shown, study.state.current, dataset.times, legend_of(study), 4)
    figure = scatter_figure(x, y, samples, fits.Slope[other], fits.Offset[other])
    formats = {"R": ".3f", "Slope": ",.3r", "Offset": ",.3r", "Missing": ".1%"}
    return columns(
        card(
            f"Each station as a straight line of {names[0]}",
            table(fits, "regression", formats, {"R": {"minWidth": 64}}, max_rows=10),
            hint="R is the correlation. Near 1, one station can replace the other.",
        ),
        card(
            f"{names[1]} against {names[0]}",
            graph(figure, "scatter", 312, id="station-scatter"),
            hint=f"Up to {SAMPLES_PER_CLASS} samples per class. Click one to open Timeline.",
        ),
        widths=(2, 3),
    )


def _filling(study: SeriesStudy, log: bool) -> Any:
    dataset, station, grid = study.dataset, study.pair[-1], study.dataset.stored.grid
    whole = window(study, (grid.start_ns, grid.end_ns), [station], {}, 1000, log)
    figure = filling_figure(whole, preparation.background_table(dataset, station))
    name = dataset.channels[station]
    return card(
        f"{name}, with its gaps filled",
        graph(figure, "gap-filling", 240),
        hint="The network average is the mean of (value − median) / IQR over the stations that are "
        "recording, with both taken over the two years before. A gap is filled with median + IQR × "
        "average. Where no station records, it stays a gap.",
        controls=[
            html.A(
                "Zoom in Timeline",
                href=link("timeline", dataset.name, channel=name),
                className="button",
            )
        ],
    )


def _components(study: SeriesStudy) -> Any:
    explained = ready(components, study).explained
    kept = study.width("pca")
    return card(
        "Principal components",
        graph(variance_figure(explained), "explained-variance", 240),
        hint=f"The first {kept} of {len(explained)} explain {explained[:kept].sum():.1%} of the "
        f"variance of the standardised {'log ' * study.uses_logs}amplitudes.",
    )


def _silhouettes(study: SeriesStudy) -> Any:
    stations = [study.dataset.channels[station] for station in (study.pair * 2)[:2]]
    scores = ready(preparation.silhouette_table, study.dataset, stations, study.settings.amplitudes)
    return graph(silhouette_figure(scores), "silhouettes", 240)


def layout(view: View[Series]) -> list[Any]:
    study, scale = ready_study(view), view.choice("scale", SCALES, "log")
    return [
        page_header(
            "Stations",
            "How closely the stations agree. If they agree well, one can fill the gaps of another.",
            *pair_fields(study),
            segments(param("scale"), SCALES, scale),
        ),
        section(_regression, study, scale == "log"),
        section(_filling, study, scale == "log"),
        columns(
            section(_components, study),
            card(
                "How many clusters?",
                section(_silhouettes, study),
                hint="The silhouette of k-means. The highest point has the clearest clusters.",
            ),
        ),
    ]


def register(app: Dash) -> None:
    open_clicked_sample(app, "station-scatter")


PAGE = Page("stations", "Stations", "Series", 32, ("series",), layout, register)
