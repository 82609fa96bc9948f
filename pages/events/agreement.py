"""Agreement: how far the reviewers of a data set see the same classes."""

import tempfile
from base64 import b64decode
from math import isnan
from pathlib import Path
from typing import Any

from dash import Dash, Input, State, dcc, html
from werkzeug.utils import secure_filename

from tremorlens.components.tables import table
from tremorlens.components.terms import TERMS
from tremorlens.components.widgets import button, card, columns, empty, page_header, stat, stats
from tremorlens.data.text import counted
from tremorlens.pages.page import DATASET, Page, View, link, redraw, tell
from tremorlens.workflows import InputError
from tremorlens.workflows.api.events import Events
from tremorlens.workflows.context import current_project

MAX_UPLOAD_MB = 50
FORMATS = {"Alpha": ".2f", "Kappa": ".2f", "Same": ".0%"}
MEANINGS = {
    "Alpha": {"headerTooltip": TERMS["Krippendorff's alpha"]},
    "Same": {"headerTooltip": "The share of these events to which both gave the same class."},
    "Single class events": {"headerTooltip": "Events for which both reviewers named one class."},
}


def _titled(frame: Any) -> Any:
    return frame.rename(columns=lambda name: name.replace("_", " ").capitalize())


def layout(view: View[Events]) -> list[Any]:
    dataset = view.dataset
    found, disputes = dataset.agreement(), dataset.disputes()

    def review(caption: str, which: str) -> html.A:
        return html.A(caption, href=link("review", dataset.name, list=which), className="button")

    header = page_header(
        "Agreement",
        "How well reviewers agree when they cannot see each other's opinions.",
        dcc.Upload(button("Import opinions"), id="opinions-file"),
        review("Give second opinions", "second"),
        review(f"Settle {counted(disputes.unsettled.sum(), 'event')}", "settle"),
    )
    if not found.events:
        advice = (
            "Ask a colleague for blind second opinions, or import a table with an event id and a "
            "column for each reviewer."
        )
        return [header, empty("No event has two opinions yet", advice)]
    alpha = "–" if isnan(found.alpha) else f"{found.alpha:.2f}"
    return [
        header,
        stats(
            stat(alpha, "Krippendorff's alpha", "0.8 or more is usually called reliable"),
            stat(f"{found.events:,}", "Events with two opinions or more"),
            stat(f"{len(disputes.sides):,}", "Disputed labels"),
            stat(f"{disputes.state.unsure.sum():,}", "Marked unsure"),
        ),
        card(
            "By pair of reviewers",
            table(_titled(found.pairs), "pairs", FORMATS, MEANINGS),
            hint="1 is full agreement, and 0 is chance. Alpha also counts opinions that name "
            "several classes. Kappa does not, and it is blank if both always named the same class.",
        ),
        columns(
            card(
                "By class",
                table(_titled(found.classes), "classes", FORMATS, MEANINGS),
                hint="Each class is compared with all others. Kappa is a weighted mean over pairs.",
            ),
            card(
                "Reviewers",
                table(_titled(found.reviewers), "reviewers"),
                hint="Alpha and kappa leave out unsure opinions.",
            ),
        ),
    ]


def _import(contents: str, name: str, dataset: str) -> None:
    content = b64decode(contents.partition(",")[2])
    if not 0 < len(content) <= MAX_UPLOAD_MB * 1e6:
        raise InputError(
            f"{name} is empty, or over {MAX_UPLOAD_MB} MB: use `tremorlens import opinions`."
        )
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, secure_filename(name) or "opinions")
        path.write_bytes(content)
        report = current_project().events(dataset).import_opinions(path)
    tell(str(report), "warning" if report.set_aside else "good")
    redraw()


def register(app: Dash) -> None:
    upload = Input("opinions-file", "contents"), State("opinions-file", "filename")
    app.callback(*upload, DATASET, prevent_initial_call=True)(_import)


PAGE = Page("agreement", "Agreement", "Events", 18, ("events",), layout, register)
