"""Clusters: how the signals group, and how well the groups agree with the labels."""

from typing import Any

import pandas as pd
from dash import Dash, Input, State, html

from tremorlens.analysis.mislabels.clusterings import TITLES
from tremorlens.components.events.clusters import map_figure, matrix_figure
from tremorlens.components.figures import graph
from tremorlens.components.tables import table
from tremorlens.components.widgets import (
    card,
    class_key,
    columns,
    field,
    notice,
    number,
    page_header,
    segments,
    select,
    ticks,
)
from tremorlens.data.text import counted
from tremorlens.pages.events.review.options import query_of, ranked_labels_of
from tremorlens.pages.page import DATASET, Page, View, go_to, link, param
from tremorlens.pages.waiting import ready, section
from tremorlens.workflows.api.events import Events
from tremorlens.workflows.context import current_project
from tremorlens.workflows.events.clusters import (
    MATRICES,
    Clustering,
    cluster,
    paper_tables,
    tree_of,
)
from tremorlens.workflows.events.dataset import EventsDataset
from tremorlens.workflows.events.findings import station_warning
from tremorlens.workflows.events.groups import save_selection

MAX_CLUSTERS = 50
FIGURE_HEIGHT = "clamp(380px, 100vh - 215px, 720px)"
LABELS = {"original": "As imported", "corrected": "As corrected"}
CIRCULAR = (
    "Only the first row tests real labels. The other rows' labels were made from the classifier's "
    "own input, so their error is low even if they are wrong."
)


def _figures(view: View[Events], found: Clustering) -> html.Div:
    dataset, state = view.dataset, found.state
    ids, classes = (
        dataset.stored.ids[found.rows],
        dict(zip(state.classes.names, state.classes.colours, strict=True)),
    )
    flagged = ranked_labels_of(view, query_of(view)).flagged[found.rows]
    matrix = matrix_figure(
        found.matrix, found.tree, ids, found.labels, found.clusters, found.matched, classes
    )
    chart = map_figure(found.points, ids, found.labels, flagged, classes)
    return columns(
        card(
            "Dissimilarity matrix",
            graph(matrix, "matrix", FIGURE_HEIGHT, id="cluster-matrix"),
            class_key(classes, classes.values()),
            hint="Dark blocks are similar events. Click an event, or a dot in the dendrogram.",
        ),
        card(
            "Map",
            graph(chart, "map", FIGURE_HEIGHT, id="cluster-map"),
            hint="Similar events lie close together. Click one, or drag to select a group.",
        ),
    )


def _paper(view: View[Events], chosen: list[str], corrected: bool) -> list[Any]:
    found = ready(paper_tables, view.dataset, classes=chosen, corrected=corrected)
    counts, errors = found.mismatches, found.errors
    mismatches = pd.DataFrame(
        {
            "Clustering": counts.method,
            "Mismatches": counts["mean"],
            "±": counts.spread,
            "Share": counts.share,
            "Usable": ["no" if bad else "yes" for bad in counts.degenerate],
        }
    )
    cells = [
        "–" if pd.isna(mean) else f"{100 * mean:.1f} ± {100 * spread:.1f}"
        for mean, spread in zip(errors["mean"], errors.spread, strict=True)
    ]
    wide = errors.assign(cell=cells).pivot(index="labels", columns="classifier", values="cell")
    wide = wide.loc[errors.labels.unique(), errors.classifier.unique()].reset_index(names="Labels")
    trained = "; ".join(f"{name}, {size}" for name, size in found.training_sizes.items())
    formats = {"Mismatches": ".1f", "±": ".1f", "Share": ".1%"}
    first = [
        html.H3(f"Events whose cluster disagrees with their label, of {found.events:,}"),
        table(mismatches, "mismatches", formats),
        html.P(
            "A clustering is not usable if it puts almost all events in one cluster.",
            className="soft",
        ),
    ]
    second = [
        html.H3("Test error of three classifiers, in %"),
        table(wide, "classifier-errors"),
        html.P(f"Events used for training: {trained}.", className="soft"),
        notice(CIRCULAR, "warning"),
    ]
    return [columns(html.Div(first, className="stack"), html.Div(second, className="stack"))]


def layout(view: View[Events]) -> list[Any]:
    dataset = view.dataset
    ready(dataset.prepare, query_of(view).method)
    method, which = view.choice("clustering", TITLES, "complete"), view.choice("matrix", MATRICES)
    count = view.number("k", None, 1, MAX_CLUSTERS, caption="Clusters", whole=True)
    found = cluster(dataset, method, count, which)
    evidence, classes = dataset.ranking.evidence(), found.state.classes
    own = "Spectra" if evidence.spectra.shape[1] else "As given"
    # The address holds codes, which stay the same when a class is renamed.
    asked = (classes.position.get(str(code)) for code in view.several("classes", classes.codes))
    ticked = sorted({position for position in asked if position is not None})
    chosen = [classes.names[position] for position in ticked]
    labels = view.choice("labels", LABELS)
    warnings = [station_warning(evidence, found.state.current, found.clusters)]
    if found.degenerate:
        warnings.append(
            f"With {TITLES[method]}, one main class gets only a few events. Try another clustering."
        )
    if len(found.rows) < len(evidence.rows):
        shown = f"A random {len(found.rows):,} of {len(evidence.rows):,} events are shown."
        if evidence.added:
            shown += (
                f" Recent imports added or revised {counted(len(evidence.added.rows), 'event')}."
                " This page includes them when the catalogue has grown more."
            )
        warnings.append(shown)
    return [
        page_header(
            "Clusters",
            "Events are grouped by signal. Check labels that differ from their cluster.",
            field(
                "Compare",
                segments(param("matrix"), {"paper": own, "combined": "All evidence"}, which),
            ),
            field("Clustering", select(param("clustering"), TITLES, method)),
            field(
                "Clusters",
                number(param("k"), int(found.clusters.max()) + 1),
            ),
        ),
        *(notice(text, "warning") for text in warnings if text),
        _figures(view, found),
        card(
            "Clusters by class",
            table(found.by_class(), "clusters-by-class"),
            hint="Each cluster is matched with a class, so that as many events as possible agree.",
        ),
        card(
            "Clusterings and classifiers compared",
            html.Div(section(_paper, view, chosen, labels == "corrected")),
            hint="As in Orozco-Alzate and Castellanos-Domínguez (2007). Mean ± spread of 10 runs.",
            controls=[
                ticks(
                    param("classes"),
                    dict(zip(classes.codes, classes.names, strict=True)),
                    [classes.codes[position] for position in ticked],
                ),
                segments(param("labels"), LABELS, labels),
            ],
        ),
    ]


def _open_group(dataset: EventsDataset, rows: Any) -> None:
    go_to(link("groups", dataset.name, selection=save_selection(dataset, rows)))


def _matrix_clicked(click: dict[str, Any], method: str, which: str, name: str) -> None:
    dataset, point = current_project().events(name), click["points"][0]
    tree, sample = tree_of(dataset, which, method), dataset.ranking.evidence().sample
    if isinstance(point.get("customdata"), dict):
        _open_group(dataset, sample[tree.members(point["customdata"]["branch"])])
    else:
        go_to(link("review", name, event=dataset.stored.ids[sample[tree.order[round(point["x"])]]]))


def _map_clicked(click: dict[str, Any], name: str) -> None:
    go_to(link("review", name, event=click["points"][0]["customdata"]))


def _map_selected(selection: dict[str, Any] | None, name: str) -> None:
    dataset, points = current_project().events(name), (selection or {}).get("points", [])
    if rows := [dataset.row(point["customdata"]) for point in points if "customdata" in point]:
        _open_group(dataset, rows)


def register(app: Dash) -> None:
    later = {"prevent_initial_call": True}
    view = [State(param("clustering"), "value"), State(param("matrix"), "value"), DATASET]
    app.callback(Input("cluster-matrix", "clickData"), *view, **later)(_matrix_clicked)
    app.callback(Input("cluster-map", "clickData"), DATASET, **later)(_map_clicked)
    app.callback(Input("cluster-map", "selectedData"), DATASET, **later)(_map_selected)


PAGE = Page("clusters", "Clusters", "Events", 14, ("events",), layout, register)
