"""Each clustering's centres and parameters, its classes, and accepting it as a first labelling."""

from typing import Any

import dash_bootstrap_components as dbc

from tremorlens.analysis.classifiers.settings import CLUSTERING
from tremorlens.analysis.series import UNLABELLED
from tremorlens.components.series import MODEL_TITLES
from tremorlens.components.tables import table
from tremorlens.components.widgets import button, card, field, notice, select, toolbar
from tremorlens.pages.page import View, link, param
from tremorlens.pages.study import caveats, features_field, features_of
from tremorlens.pages.waiting import ready
from tremorlens.workflows.api.series import Series
from tremorlens.workflows.classifiers.series_study import SeriesStudy
from tremorlens.workflows.classifiers.study import Run
from tremorlens.workflows.classifiers.unsupervised import cluster_tables

TITLE = "Clusters"


def how_to_read(study: SeriesStudy) -> str:
    return "Clusters are found without the labels, and numbered from quiet to loud."


def controls(view: View[Series], study: SeriesStudy) -> list[Any]:
    return [features_field(study, features_of(view, study))]


def _naming(study: SeriesStudy, run: Run) -> Any:
    """A class for each cluster: one of the labels' classes, or a new name if there are none."""
    fields = []
    for number, code in enumerate(run.mapping.tolist(), start=1):
        if study.labelled:
            control = select(param(f"{run.model}.{number}"), study.names, study.names[code])
        else:
            control = dbc.Input(value=study.names[code], size="sm", maxlength=100)
        control.class_name = "cluster-name"
        fields.append(field(f"Cluster {number} is", control))
    if ((study.state.current == UNLABELLED) & study.problem.recorded).any():
        caption = "Accept for unlabelled time" if study.labelled else "Accept as a first labelling"
        then = link("timeline", study.dataset.name)
        fields.append(button(caption, **{"data-accept-clusters": run.model, "data-then": then}))
    return toolbar(*fields)


def content(view: View[Series], study: SeriesStudy) -> list[Any]:
    features = features_of(view, study)
    keys = study.keys(CLUSTERING, [features])
    runs, settings = ready(study.runs, keys), study.settings
    tables = ready(cluster_tables, study, [run.model for run in runs], features)
    hints = {
        "kmeans": f"{settings.distance.capitalize()} distance."
        + (
            " Its centres are directions." if settings.distance in ("cosine", "correlation") else ""
        ),
        "fcm": f"Fuzziness m = {settings.fuzziness:g}.",
        "gmm": f"{settings.covariance.replace('-', ', ').capitalize()} covariance.",
    }
    parts = caveats(view, "classifiers", study, runs)
    if not study.labelled:
        advice = (
            "There are no labels of two classes yet. Look at the clusters in Timeline, "
            "then name them and accept one clustering here. One undo takes that back."
        )
        parts.append(notice(advice))
    for run, centres in zip(runs, tables, strict=True):
        formats = dict.fromkeys(centres.columns[3:], ",.4~r")
        parts.append(
            card(
                MODEL_TITLES[run.model],
                table(centres, f"{run.model}-clusters", formats),
                hint=f"{hints[run.model]} Fitted on the whole record.",
                controls=[_naming(study, run)],
            )
        )
    return parts
