"""The remembered sources: what the last update made of them, and a button to update now."""

from typing import Any

from dash import Dash, Input, html

from tremorlens.components.widgets import button, card, notice
from tremorlens.pages.page import View, redraw
from tremorlens.pages.project.managing import ask_link, is_asked, question
from tremorlens.pages.waiting import job_panel
from tremorlens.workflows.context import current_project, current_updater
from tremorlens.workflows.core.access import check_may_change
from tremorlens.workflows.core.dataset import Dataset
from tremorlens.workflows.updating.status import Known, known_sources

LATEST_SHOWN = 8
HOW_TO_ALLOW = (
    "The server may not read these sources for a browser. Run “tremorlens update”, or start the "
    "server with --allow-path or --update-every."
)


def update_button() -> html.Button:
    return button("Update now", id="update-start")


def update_notices(datasets: list[Dataset]) -> list[Any]:
    """The update that is running, and the sources that wait for a person."""
    job = current_updater().job
    if job and job.state == "running":
        return [job_panel(job)]
    parts = [notice(f"The update failed. {job.message}", "error")] if job and job.message else []
    for dataset in datasets:
        for known in known_sources(dataset):
            if (last := known.last_update) and last.state == "question":
                words = f"{known.source} waits for a person to import it. {last.message}"
                parts.append(notice(words, "warning"))
    return parts


def _row(dataset: Dataset, known: Known) -> html.Tr:
    last = known.last_update
    when = f"{last.checked_at[:16].replace('T', ' ')} UTC" if last else "Not yet"
    cells = dataset.name, str(known.source), when, last.message if last else ""
    forget = ask_link("Forget", "data", "forget-source", dataset, str(known.import_number))
    return html.Tr([html.Td(cell) for cell in (*cells, forget)])


def _question(view: View[object], dataset: Dataset, known: Known) -> html.Div | None:
    if not is_asked(view, "forget-source", dataset, str(known.import_number)):
        return None
    words = f"Stop updating from {known.source}? What came from there is kept."
    return question(view, "data", words, "Forget the source")


def layout(view: View[object]) -> html.Section | None:
    datasets, updater = current_project().datasets(), current_updater()
    sources = [(dataset, known) for dataset in datasets for known in known_sources(dataset)]
    if not sources:
        return None
    sources.sort(key=lambda pair: -pair[1].import_number)
    head = html.Tr([html.Th(text) for text in ("Data set", "Source", "Last update", "Result", "")])
    rows = [_row(*pair) for pair in sources[:LATEST_SHOWN]]
    can_read = any(updater.may_read(known.source) for _, known in sources)
    hint = "An update reads these again, and adds what is new."
    if updater.every_minutes:
        hint += f" The server updates every {updater.every_minutes:g} min."
    if len(sources) > len(rows):
        hint += f" The latest {len(rows)} of {len(sources):,} are listed."
    return card(
        "Remembered sources",
        *update_notices(datasets),
        *(_question(view, *pair) for pair in sources[:LATEST_SHOWN]),
        html.Table([html.Thead(head), html.Tbody(rows)], className="class-table source-table"),
        hint=hint if can_read else f"{hint} {HOW_TO_ALLOW}",
        controls=[update_button()] if can_read else [],
    )


def _start(_: int) -> None:
    check_may_change()
    current_updater().start()
    redraw()


def register(app: Dash) -> None:
    app.callback(Input("update-start", "n_clicks"), prevent_initial_call=True)(_start)
