"""Drop files, check the preview, import."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any
from uuid import uuid4

import dash_bootstrap_components as dbc
from dash import ALL, Dash, Input, State, dcc, html

from tremorlens.components.widgets import button, card, field, notice, segments, select, toolbar
from tremorlens.data.errors import InputError
from tremorlens.data.text import counted
from tremorlens.pages.page import Page, View, go_to, link, param
from tremorlens.pages.project.data.file_list import file_list, size_in_words
from tremorlens.pages.project.data.file_view import file_view, question
from tremorlens.pages.project.data.form import KINDS, Form, file_id
from tremorlens.pages.project.data.imports import report_lines
from tremorlens.pages.waiting import job_panel, section
from tremorlens.workflows.context import current_jobs, current_project, current_reach
from tremorlens.workflows.core.access import check_may_change
from tremorlens.workflows.core.file_preview import TEXT_PARTS, TIME_PARTS, FilePreview
from tremorlens.workflows.core.settings import Setting
from tremorlens.workflows.file_previews import FORMATS, format_of
from tremorlens.workflows.import_request import Checked, import_upload
from tremorlens.workflows.uploads import MAX_BYTES, MAX_FILES, TOO_LARGE, Upload

WHAT_TO_DROP = {
    "events": "A catalogue (CSV, Excel, Nordic, QuakeML, SeisComP XML, WebObs MC3, Swarm tags or "
    "SeisBench) and its waveforms, in any format that ObsPy reads.",
    "series": "A table of channels over time, one file per station, RSAM files or continuous "
    "waveforms; and a table of labelled intervals if you have one.",
    "earthquakes": "One or more earthquake catalogues: ComCat CSV, QuakeML, SeisComP XML, Nordic "
    "or a plain table.",
    "predictions": "A model's output for a data set that is here: a table with the event id or "
    "the time, and a column of probabilities for each class.",
}
WITH_A_PLAN = ("table", "bob", "earthworm")


def _drop_zone(upload: Upload, kind: str, sizes: list[int]) -> html.Div:
    title = "Drop files, a folder or a zip here"
    if sizes:
        title = f"{counted(len(sizes), 'file')}, {size_in_words(sum(sizes))}. Drop more here"
    data: dict[str, Any] = {
        "data-upload": upload.id,
        "data-too-large": TOO_LARGE,
        "data-bytes-left": MAX_BYTES - sum(sizes),
        "data-files-left": MAX_FILES - len(sizes),
    }
    parts = [html.Strong(title), html.P(WHAT_TO_DROP[kind]), html.Div(className="pickers")]
    return html.Div(parts, id="drop-zone", className="filled" if sizes else "", **data)


def _sources(form: Form) -> list[Any]:
    """The drop zone, and a box for a path where the server may read some."""
    upload = Upload(current_project(), form.upload)
    parts = [_drop_zone(upload, form.kind, [path.stat().st_size for path in upload.files()])]
    if folders := current_reach().folders:
        path = dbc.Input(id=param("path"), value=form.view.text("path"), size="sm", debounce=True)
        parts.append(field(f"Or a path on the server, under {', '.join(map(str, folders))}", path))
    return parts


def _setting(form: Form, setting: Setting) -> html.Label:
    name = form.setting_param(setting.name)
    value = form.view.text(name, setting.default)
    if setting.options:
        return field(setting.caption, select(param(name), setting.options, value))
    example = setting.example and f"Such as {setting.example}"
    box = dbc.Input(id=param(name), value=value, placeholder=example, debounce=True, size="sm")
    return field(setting.caption, box)


def _name(form: Form, checked: Checked) -> html.Label:
    names = [record.name for record in current_project().records(form.kind)]
    caption = "Name of the data set"
    default = checked.preview.dataset if checked.preview else "From the files"
    if form.kind == "predictions":
        caption, default = "Name of the model", form.files()[0].stem
    box = dbc.Input(
        id=param("name"),
        value=form.view.text("name"),
        placeholder=default,
        list="known-names",
        debounce=True,
        size="sm",
    )
    known = html.Datalist([html.Option(value=name) for name in names], id="known-names")
    return field(caption, html.Div([box, known]))


def _asked_about(problem: InputError | None, files: Sequence[Path]) -> list[Path]:
    names = {choice.file for choice in problem.choices if choice.file} if problem else set()
    return [path for name in names for path in files if path.as_posix().endswith(f"/{name}")][:1]


def _formats(form: Form) -> dict[Path, str]:
    """The files, those that have a plan first."""
    formats = {path: format_of(form.kind, path) for path in form.files()}
    order = [*WITH_A_PLAN, *FORMATS]
    return dict(sorted(formats.items(), key=lambda item: order.index(item[1])))


def _previews(
    form: Form, formats: Mapping[Path, str], failed: bool
) -> tuple[Checked, Path, FilePreview]:
    """The whole import, and the file to show: the chosen one, or else one that needs an answer."""
    chosen = [path for path in formats if file_id(path) == form.view.text("file")]
    try:
        request = form.request()
    except InputError as error:  # something typed is no part of a plan, and must stay in reach
        path = next(iter([*chosen, *formats]))
        return (
            Checked(problem=error),
            path,
            FilePreview(parts=(*TEXT_PARTS, *TIME_PARTS), problem=error),
        )
    whole = request.check(current_project(), however_large=failed)
    path = next(iter([*chosen, *_asked_about(whole.problem, list(formats)), *formats]))
    return whole, path, request.preview_file(current_project(), path, whole)


def _settings(form: Form, checked: Checked, failed: bool) -> dict[str, html.Label]:
    asked = {choice.name for choice in checked.problem.choices} if checked.problem else set()
    controls = {"name": _name(form, checked)}
    for setting in checked.settings:
        answered = bool(form.view.text(form.setting_param(setting.name)))
        # Where the files were not read beforehand, a failed import may have asked anything.
        may_be_asked = setting.name in asked or (failed and not checked.problem)
        if not setting.answer or answered or may_be_asked:
            controls[setting.name] = _setting(form, setting)
    return controls


def _summary(checked: Checked) -> Any:
    """Where the files go and what changes, with the whole report behind it."""
    if checked.preview is None:
        return html.P("These files are too large to count before the import.", className="soft")
    report = checked.preview.report
    sections = report.sections()
    notes = [f"{title}: {len(sections[title])}" for title in sections if title != "Read"]
    words = [" ".join(checked.preview.sentences()), html.Span(" · ".join(notes), className="soft")]
    kept_open: dict[str, Any] = {"data-keep-open": "import-report"}
    parts = [html.Summary(words), report_lines(report)]
    return html.Details(parts, className="upload-summary", **kept_open)


def _workspace(form: Form, formats: Mapping[Path, str], outcome: str) -> list[Any]:
    whole, path, shown = _previews(form, formats, bool(outcome))
    asking = _asked_about(whole.problem, list(formats))
    own = shown.problem or (whole.problem if path in asking else None)
    elsewhere = whole.problem if str(whole.problem) != str(own) else None
    several = sum(format in WITH_A_PLAN for format in formats.values()) > 1
    settings = _settings(form, whole, bool(outcome))
    asked = None
    if elsewhere:
        controls = [settings.pop(one.name) for one in elsewhere.choices if one.name in settings]
        controls += [html.A("Show the file", href=form.link(file=file_id(one))) for one in asking]
        asked = question(elsewhere, controls)
    files = file_list(form, formats, path, [*asking, *([path] if own else [])])
    actions = toolbar(
        button("Discard these files", id="import-discard"),
        button("Import", primary=True, id="import-start", disabled=bool(whole.problem)),
    )
    return [
        html.Div(
            [
                html.Div([files, *_sources(form)], className="upload-files"),
                html.Div(file_view(form, path, shown, own, several), className="upload-file"),
            ],
            className="upload",
        ),
        asked,
        notice(outcome, "error") if outcome and not whole.problem else None,
        None if whole.problem else _summary(whole),
        html.Div([toolbar(*settings.values()), actions], className="upload-actions"),
    ]


def _imported(name: str, kind: str) -> html.Section:
    from tremorlens.pages.shell import home_of

    dataset = current_project().dataset(name)
    home: Page = home_of(dataset.record)
    title, path = home.title, home.path
    words, report = f"Imported “{name}”: {dataset.summary()}.", dataset.report
    if kind == "predictions":
        title, path = "Classifiers", "classifiers"
        words, report = f"Imported predictions into “{name}”.", dataset.imports(latest=1)[0].report
    actions = toolbar(
        html.A(f"Open {title}", href=link(path, name), className="button primary"),
        html.A("Import more", href=link("data"), className="button"),
    )
    return card("Import", notice(words, "good"), report_lines(report), actions)


def layout(view: View[None]) -> html.Section:
    check_may_change()
    form, job = Form(view, view.text("upload") or uuid4().hex), current_jobs().get(view.text("job"))
    if job and job.state == "done":
        return _imported(job.message, form.kind)
    if job and job.state == "running":
        return card("Import", job_panel(job), hint="Nothing changes until all of it has been read.")
    outcome = job.message or "The import was cancelled, and nothing changed." if job else ""
    try:
        formats = _formats(form)
    except InputError as error:
        parts = [*_sources(form), notice(str(error), "warning")]
    else:
        parts = section(_workspace, form, formats, outcome) if formats else _sources(form)
    # A store that is drawn again with no data sends its last request once more.
    request = dcc.Store(id="import-request", data={})
    stores = [request, dcc.Store(id="import-upload", data=form.upload)]
    body = html.Div(parts, className="stack importing")
    return card("Import", body, *stores, controls=[segments(param("kind"), KINDS, form.kind)])


def _start(form: Form) -> None:
    current_jobs().forget(form.view.text("job"))
    job = current_jobs().start(import_upload, None, {"request": form.request()})
    go_to(form.link(job=job.id))


def _remove(form: Form, what: str) -> None:
    """``what`` is a file's id or a format. A file on the server is only left out."""
    upload = Upload(current_project(), form.upload)
    chosen = [path for path, format in _formats(form).items() if what in (file_id(path), format)]
    left_out = [file_id(path) for path in chosen if not upload.remove(path)]
    go_to(form.link(without=" ".join([*form.view.text("without").split(), *left_out]), job=""))


def _act(request: dict[str, Any], upload: str) -> None:
    if not request:
        return
    check_may_change()
    form = Form(View(None, request["params"]), upload)
    if request["remove"]:
        _remove(form, request["remove"])
    else:
        _start(form)


def _discard(_: int, upload: str) -> None:
    Upload(current_project(), upload).discard()
    go_to(link("data"))


# Only the browser knows the URL as it is now: a text box changes it without a redraw.
_SEND_FORM = """() => {
    const { triggered, triggered_id: id } = dash_clientside.callback_context;
    if (!triggered.some(({ value }) => value)) return;
    const params = Object.fromEntries(new URLSearchParams(location.search));
    const data = { params, remove: id["remove-files"] ?? "", at: Date.now() };
    dash_clientside.set_props("import-request", { data });
}"""


def register(app: Dash) -> None:
    for button_id in ("import-start", {"remove-files": ALL}):
        app.clientside_callback(_SEND_FORM, Input(button_id, "n_clicks"), prevent_initial_call=True)
    upload = State("import-upload", "data")
    app.callback(Input("import-request", "data"), upload, prevent_initial_call=True)(_act)
    app.callback(Input("import-discard", "n_clicks"), upload, prevent_initial_call=True)(_discard)
