"""A data set's imports: each one's report and hashes, and undoing it."""

from dash import html

from tremorlens.data.report import ImportReport
from tremorlens.data.text import counted, listing
from tremorlens.pages.page import View
from tremorlens.pages.project.managing import ask_link, is_asked, question
from tremorlens.workflows.core.contents import ImportRecord
from tremorlens.workflows.core.dataset import Dataset
from tremorlens.workflows.core.undoing import why_not_undoable

# A catalogue that grows daily has hundreds. The report and the API list them all.
LATEST_SHOWN = 10
HASHES_SHOWN = 20


def report_lines(report: ImportReport) -> html.Dl:
    parts = []
    for heading, lines in report.sections().items():
        parts += [html.Dt(heading), html.Dd(html.Ul([html.Li(line) for line in lines]))]
    return html.Dl(parts, className="report")


def _title(record: ImportRecord) -> str:
    parts = [f"{record.imported_at[:16].replace('T', ' ')} UTC", listing(record.report.hashes, 3)]
    if record.kind in ("opinions", "predictions"):
        parts.append(record.kind)
    if record.reviewer:
        parts.append(f"by {record.reviewer}")
    if record.undone:
        parts.append("undone")
    return " · ".join(filter(None, parts))


def _hashes(report: ImportReport) -> html.Dl | None:
    lines = [f"{name}: {digest}" for name, digest in list(report.hashes.items())[:HASHES_SHOWN]]
    if more := len(report.hashes) - len(lines):
        lines.append(f"And {counted(more, 'more file')}.")
    parts = [html.Dt("SHA-256"), html.Dd(html.Ul([html.Li(line) for line in lines]))]
    return html.Dl(parts, className="report") if lines else None


def _entry(view: View[object], dataset: Dataset, record: ImportRecord) -> html.Div:
    number = str(record.number)
    can_undo = not why_not_undoable(dataset.changes(), record.number)
    asked = can_undo and is_asked(view, "undo-import", dataset, number)
    details = html.Details(
        [html.Summary(_title(record)), report_lines(record.report), _hashes(record.report)],
        open=asked,
    )
    action = None
    if asked:
        words = "Take back all that this import brought? Decisions and saved versions are kept."
        action = question(view, "data", words, "Undo the import")
    elif can_undo:
        action = ask_link("Undo", "data", "undo-import", dataset, number)
    return html.Div([details, action], className="import-entry")


def import_history(view: View[object], dataset: Dataset) -> html.Details:
    records = dataset.imports(latest=LATEST_SHOWN)
    total = len(dataset.changes().imports)
    caption = counted(total, "import")
    if total > len(records):
        caption += f", of which the latest {len(records)} are listed"
    entries = [_entry(view, dataset, record) for record in reversed(records)]
    return html.Details(
        [html.Summary(caption), *entries],
        className="settings",
        open=view.text("dataset") == dataset.name and view.text("ask") == "undo-import",
    )
