"""Exports, and the tables and figures that pages show, as files."""

import json
import re
import shutil
import tempfile
from io import BytesIO
from pathlib import Path
from typing import IO, Literal
from urllib.parse import quote

import pandas as pd
from flask import Blueprint, Response, request, send_file

from tremorlens.data.folders import scratch_folder
from tremorlens.data.tables import table_bytes
from tremorlens.pages.page import View
from tremorlens.pages.saved_tables import Origin, version_of, with_origin
from tremorlens.pages.shell import all_pages
from tremorlens.pages.waiting import Pending
from tremorlens.workflows import USER_ERRORS, InputError
from tremorlens.workflows.context import current_project
from tremorlens.workflows.core.dataset import Dataset

blueprint = Blueprint("downloads", __name__)

MALFORMED = (AttributeError, LookupError, TypeError, ValueError)


def file_stem(name: str) -> str:
    """A name that every system takes for a file. Versions keep their different names."""
    return re.sub(r'^\.|[\\/:*?"<>|]', lambda match: f"({ord(match[0]):x})", name)


def _lasting_copy(path: Path) -> IO[bytes]:
    """An open file that outlives its folder, and is deleted when the response closes it."""
    copy = tempfile.TemporaryFile()  # noqa: SIM115
    with path.open("rb") as source:
        shutil.copyfileobj(source, copy)
    copy.seek(0)
    return copy


def attachment(content: bytes | Path, name: str, notes: list[str] | None = None) -> Response:
    """A file is sent in pieces, because it may not fit in memory."""
    if isinstance(content, bytes):
        response = send_file(BytesIO(content), as_attachment=True, download_name=name)
    else:
        response = send_file(_lasting_copy(content), as_attachment=True, download_name=name)
        response.content_length = content.stat().st_size
    response.headers["X-File-Name"] = quote(name)
    response.headers["X-Notes"] = quote(json.dumps(notes or []))
    response.cache_control.no_store = True
    return response


@blueprint.get("/export")
def export() -> Response:
    dataset = current_project().dataset(request.args["dataset"])
    format, changed_only = request.args["format"], request.args.get("changed") == "1"
    if format != "log" and format not in dataset.export_formats():  # the log outlasts damage
        raise InputError(f"“{dataset.name}” cannot be exported as {format}.")
    what = "decisions" if format == "log" else "changed" if changed_only else "corrected"
    simulated = (
        "simulated-" if dataset.simulated and "simulated" not in dataset.name.lower() else ""
    )
    kind = "" if format in ("csv", "xlsx", "log") else f"-{format}"
    if format == "measurements" and not changed_only:
        what, kind = format, ""
    suffix = ".csv" if format == "log" else dataset.export_suffix(format)
    name = f"{simulated}{file_stem(dataset.name)}-{what}{kind}{suffix}"
    with tempfile.TemporaryDirectory() as private, scratch_folder(Path(private)) as folder:
        written = folder / f"export{suffix}"
        notes = dataset.export(written, format, changed_only)
        return attachment(written, name, notes)


@blueprint.get("/report")
def report() -> Response:
    from tremorlens.server.report import render_report

    name = request.args.get("dataset")
    content = render_report(current_project(), name)
    return attachment(content.encode(), f"{file_stem(name or 'review')}-report.html")


def _whole_table(view: View[Dataset], page: str, name: str) -> pd.DataFrame:
    tables = {entry.path: entry.tables for entry in all_pages()}[page]
    try:
        return tables[name](view)
    except Pending:
        raise InputError("This table is still being computed. Reload the page.") from None


@blueprint.post("/table")
def table() -> Response:
    """The cells that a grid sends, or else one of the page's ``tables``."""
    sent = request.get_json()
    try:
        dataset = current_project().dataset(sent["dataset"])
        view, settings = View(dataset, sent["params"]), sent["settings"]
        if cells := sent["cells"]:
            frame = pd.DataFrame(cells["rows"], columns=cells["columns"], dtype=object)
            settings += [("Filtered by", column) for column in cells["filters"]]
            version = sent["version"]
        else:
            frame, version = _whole_table(view, sent["page"], sent["name"]), version_of(dataset)
        origin = Origin(
            sent["page"], view.params, sent["title"], version, settings, sent["warnings"]
        )
        return attachment(table_bytes(with_origin(frame, dataset, origin)), "table.csv")
    except USER_ERRORS:
        raise
    except MALFORMED as error:
        raise InputError("Expected a table and the page that shows it.") from error


@blueprint.post("/figure/<any(pdf, png):kind>")
def figure(kind: Literal["pdf", "png"]) -> Response:
    from tremorlens.components.figure_files import figure_file

    try:
        return attachment(figure_file(request.get_json()["svg"], kind), f"figure.{kind}")
    except USER_ERRORS:
        raise
    except MALFORMED as error:
        raise InputError("This figure cannot be converted. Save it as SVG.") from error
