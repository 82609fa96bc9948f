"""Renaming and deleting data sets and versions, undoing imports and forgetting sources.

Each asks first. A link puts the question in the address, so a reload only shows it again.
"""

from collections.abc import Callable

import dash_bootstrap_components as dbc
from dash import Dash, Input, State, dcc, html

from tremorlens.components.widgets import button, field, toolbar
from tremorlens.data.errors import InputError
from tremorlens.data.store.records import MAX_NAME_LENGTH
from tremorlens.pages.page import View, go_to, link, tell
from tremorlens.workflows import Project
from tremorlens.workflows.context import current_project
from tremorlens.workflows.core.dataset import Dataset
from tremorlens.workflows.updating.status import forget_source, known_sources


def ask_link(caption: str, page: str, action: str, dataset: Dataset, item: str = "") -> html.A:
    """``item`` is a version's name or an import's number."""
    address = link(page, dataset.name, ask=action, item=item)
    return html.A(caption, href=address, className="button quiet")


def is_asked(view: View[object], action: str, dataset: Dataset, item: str = "") -> bool:
    asked = view.text("ask"), view.text("dataset"), view.text("item")
    return asked == (action, dataset.name, item)


def question(
    view: View[object], page: str, words: str, yes: str, name: str | None = None
) -> html.Div:
    """The question in the address. With ``name``, it has a box for a new name."""
    box = dbc.Input(
        id="manage-name", value=name or "", size="sm", maxlength=MAX_NAME_LENGTH, autofocus=True
    )
    asked = {key: view.text(key) for key in ("ask", "dataset", "item")}
    actions = toolbar(
        html.Div(field("New name", box), hidden=name is None),
        button(yes, primary=True, id="manage-confirm"),
        html.A("Cancel", href=link(page, asked["dataset"]), className="button"),
    )
    return html.Div(
        [html.Span(words), actions, dcc.Store(id="manage-asked", data=asked)],
        className="notice notice-warning",
        role="alertdialog",
        **{"aria-label": yes},
    )


def _rename_dataset(project: Project, dataset: str, _: str, name: str) -> tuple[str, str]:
    project.rename_dataset(dataset, name)
    return f"“{dataset}” is now “{name}”.", link("data", name)


def _delete_dataset(project: Project, dataset: str, _: str, __: str) -> tuple[str, str]:
    project.delete_dataset(dataset)
    return f"“{dataset}” was deleted.", link("data")


def _undo_import(project: Project, dataset: str, number: str, _: str) -> tuple[str, str]:
    project.dataset(dataset).undo_import(int(number))
    return "The import was undone. Every decision is kept.", link("data", dataset)


def _forget_source(project: Project, dataset: str, number: str, _: str) -> tuple[str, str]:
    opened = project.dataset(dataset)
    for known in known_sources(opened):
        if str(known.import_number) == number:
            forget_source(opened, known)
            return "The source was forgotten. What came from it is kept.", link("data", dataset)
    raise InputError("That source has been read again or forgotten meanwhile. Reload the page.")


def _rename_version(project: Project, dataset: str, version: str, name: str) -> tuple[str, str]:
    project.dataset(dataset).rename_version(version, name)
    return f"“{version}” is now “{name}”.", link("versions", dataset)


def _delete_version(project: Project, dataset: str, version: str, _: str) -> tuple[str, str]:
    project.dataset(dataset).delete_version(version)
    return f"“{version}” was deleted.", link("versions", dataset)


ACTIONS: dict[str, Callable[[Project, str, str, str], tuple[str, str]]] = {
    "rename": _rename_dataset,
    "delete": _delete_dataset,
    "undo-import": _undo_import,
    "forget-source": _forget_source,
    "rename-version": _rename_version,
    "delete-version": _delete_version,
}


def _confirm(_: int, __: int, asked: dict[str, str], name: str | None) -> None:
    # A project of its own, so that no data set changes under another request.
    project = Project.open(current_project().path, create=False)
    act = ACTIONS[asked["ask"]]
    message, address = act(project, asked["dataset"], asked["item"], (name or "").strip())
    tell(message, "good")
    go_to(address)


def register(app: Dash) -> None:
    app.callback(
        Input("manage-confirm", "n_clicks"),
        Input("manage-name", "n_submit"),
        State("manage-asked", "data"),
        State("manage-name", "value"),
        prevent_initial_call=True,
    )(_confirm)
