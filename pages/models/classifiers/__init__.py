"""Classifiers: how well each model finds the classes, seen in five ways."""

from typing import Any

from dash import Dash, html

from tremorlens.components.widgets import page_header, segments
from tremorlens.pages.models.classifiers import curves, leaderboard, regions, subset
from tremorlens.pages.models.classifiers import unsupervised as clusters
from tremorlens.pages.page import Page, View, param
from tremorlens.pages.study import features_of, ready_study, settings_panel, study_of
from tremorlens.pages.waiting import section
from tremorlens.workflows.api.series import Series

TABS = {
    "leaderboard": leaderboard,
    "regions": regions,
    "curves": curves,
    "clusters": clusters,
    "subset": subset,
}
WITHOUT_LABELS = ("clusters", "regions")


def _tabs(dataset: Series) -> list[str]:
    return list(TABS if study_of(View(dataset, {})).labelled else WITHOUT_LABELS)


def layout(view: View[Series]) -> list[Any]:
    study = ready_study(view)
    offered = {name: TABS[name].TITLE for name in _tabs(view.dataset)}
    name = view.choice("tab", offered)
    tab = TABS[name]
    width = 2 if tab is regions else study.width(features_of(view, study))
    bar = [segments(param("tab"), offered, name), settings_panel(study, width)]
    return [
        page_header("Classifiers", tab.HOW_TO_READ, *tab.controls(view, study)),
        html.Div(bar, className="series-bar"),
        html.Div(section(tab.content, view, study), className="stack"),
    ]


def register(app: Dash) -> None:
    regions.register(app)
    curves.register(app)


PAGE = Page("classifiers", "Classifiers", "Series", 34, ("series",), layout, register, tabs=_tabs)
