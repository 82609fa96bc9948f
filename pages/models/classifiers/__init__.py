"""Classifiers: how well each model finds the classes of events or of a series."""

from types import ModuleType
from typing import Any

from dash import Dash, html

from tremorlens.components.widgets import empty, page_header, segments
from tremorlens.pages.models.classifiers import curves, leaderboard, regions, training
from tremorlens.pages.models.classifiers import unsupervised as clusters
from tremorlens.pages.page import Page, View, link, param
from tremorlens.pages.study import (
    Labelled,
    any_study_of,
    features_of,
    ready_any_study,
    settings_panel,
)
from tremorlens.pages.waiting import section
from tremorlens.workflows.classifiers.series_study import SeriesStudy
from tremorlens.workflows.classifiers.study import Study


def _tabs(study: Study) -> dict[str, tuple[str, ModuleType]]:
    """Those that have something to show, each with its title."""
    tabs: dict[str, ModuleType] = {"leaderboard": leaderboard, "regions": regions, "curves": curves}
    if isinstance(study, SeriesStudy):
        unlabelled = {"clusters": clusters, "regions": regions}
        tabs = tabs | unlabelled if study.labelled else unlabelled
    elif not study.keys():
        return {}
    elif not study.feature_sets:
        del tabs["regions"]
    titled = {name: (tab.TITLE, tab) for name, tab in tabs.items()}
    if study.labelled and study.feature_sets:
        titled[study.trainings[1]] = training.TITLES[study.trainings[1]], training
    return titled


def _nothing_to_learn(view: View[Labelled], study: Study) -> list[Any]:
    advice, title, path = "Label events of two classes or more.", "Go to Review", "review"
    if study.labelled:
        advice = "Import waveforms, features or a model's predictions for these events."
        title, path = "Import data", "data"
    start = html.A(title, href=link(path, view.dataset.name), className="button primary")
    return [
        page_header("Classifiers", "How well models find the classes of these events."),
        empty("No model can be tested yet", advice, start),
    ]


def layout(view: View[Labelled]) -> list[Any]:
    study = ready_any_study(view)
    if not (tabs := _tabs(study)):
        return _nothing_to_learn(view, study)
    name = view.choice("tab", tabs)
    tab, width = tabs[name][1], 2
    if isinstance(study, SeriesStudy) and tab is not regions:
        width = study.width(features_of(view, study))
    titles = {name: title for name, (title, _) in tabs.items()}
    bar = [segments(param("tab"), titles, name), settings_panel(study, width)]
    return [
        page_header("Classifiers", tab.how_to_read(study), *tab.controls(view, study)),
        html.Div(bar, className="series-bar"),
        html.Div(section(tab.content, view, study), className="stack"),
    ]


def register(app: Dash) -> None:
    regions.register(app)
    curves.register(app)


PAGE = Page(
    "classifiers",
    "Classifiers",
    "Models",
    58,
    ("events", "series"),
    layout,
    register,
    tabs=lambda dataset: _tabs(any_study_of(View(dataset, {}))),
    prefers="series",
)
