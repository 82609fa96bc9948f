"""What each file of an upload is, and how an import of each kind would read it."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from tremorlens.data.earthquakes import reading as earthquakes
from tremorlens.data.errors import InputError
from tremorlens.data.events import seisbench, swarm, tabular
from tremorlens.data.events.catalogue import combine
from tremorlens.data.events.embeddings import embedding_columns
from tremorlens.data.events.matrix import looks_like_matrix
from tremorlens.data.events.sources import TITLES, kind_of, read_format
from tremorlens.data.events.waveform_files import Unreadable, WaveformReader
from tremorlens.data.options import ReadOptions
from tremorlens.data.plan import Plan
from tremorlens.data.report import ImportReport
from tremorlens.data.rsam import read_tremor, tremor_format
from tremorlens.data.series import channel_roles, interval_files
from tremorlens.data.series.channels import read_channels
from tremorlens.data.series.reading import INTERVAL_ROLES, MEASUREMENT_ROLES
from tremorlens.data.tables import TIME_ROLES, Table, format_times
from tremorlens.data.tables.understood import FIRST_ROWS
from tremorlens.workflows.classifiers.importing import key_roles, read_predictions
from tremorlens.workflows.classifiers.study import Labelled
from tremorlens.workflows.core.file_preview import (
    TIME_PARTS,
    FilePreview,
    frame_rows,
    preview_table,
)
from tremorlens.workflows.core.plans import with_plans_of

FORMATS = {
    **TITLES,
    "table": "Table",
    "bob": "BOB RSAM",
    "earthworm": "Earthworm RSAM",
    "waveform": "Waveform",
    "classes": "Class list",
    "stations": "StationXML",
    "matrix": "Array",
    "other": "Other",
}


def format_of(kind: str, path: Path) -> str:
    """A key of ``FORMATS``: what an import of this kind takes the file for."""
    if kind == "series":
        return tremor_format(path) or "table"
    if kind == "predictions":
        return "table"
    format = kind_of(path)
    return format if kind == "events" or format in TITLES else "table"


def preview_file(
    kind: str, path: Path, options: ReadOptions, choices: Mapping[str, str]
) -> FilePreview:
    """``choices`` are the settings of the whole import."""
    format, report = format_of(kind, path), ImportReport()
    try:
        if format in TITLES:
            cells = combine(read_format(format, [path], report)).cells
            return FilePreview(frame_rows(cells), report=report, row_count=len(cells))
        if format in ("bob", "earthworm"):
            return _rsam(path, options)
    except InputError as error:
        parts = ("timezone", "missing") if kind == "series" else ()
        return FilePreview(parts=parts, problem=error)
    if format == "waveform":
        return _waveform(path)
    if format != "table":
        return FilePreview()
    if kind == "series":
        return _series_table(path, options)
    if kind == "earthquakes":
        return preview_table(path, options, (*earthquakes.ROLES, *TIME_ROLES), _read_earthquakes)
    if path.name == choices.get("embeddings"):
        return _without_time_parts(preview_table(path, options, ("id",), _read_embeddings))
    return FilePreview() if looks_like_matrix(path) else _events_table(path, options, choices)


def _read_earthquakes(table: Table, report: ImportReport) -> dict[str, str]:
    earthquakes.read_earthquakes(table, table.plan, report)
    return {}


def _read_embeddings(table: Table, report: ImportReport) -> dict[str, str]:
    roles = tabular.find_roles(table, table.plan)
    return dict.fromkeys(embedding_columns(table, roles.get("id", ""), report), "embedding")


def _without_time_parts(shown: FilePreview) -> FilePreview:
    return replace(shown, parts=[part for part in shown.parts if part not in TIME_PARTS])


def _events_table(path: Path, options: ReadOptions, choices: Mapping[str, str]) -> FilePreview:
    features = choices.get("features") == "yes"

    def read(table: Table, report: ImportReport) -> dict[str, str]:
        own = options
        if swarm.is_swarm(table) and not features:
            swarm.read_swarm(table, path, options, report)
            return {}
        if seisbench.is_seisbench(table):
            own = seisbench.with_usual_columns(table, options)
        found = tabular.read_catalogue(table, own, report, features=features, needs_times=False)
        return {} if found.features is None else dict.fromkeys(found.features, "feature")

    return preview_table(path, options, tabular.ROLES, read)


def _series_table(path: Path, options: ReadOptions) -> FilePreview:
    def read(table: Table, report: ImportReport) -> dict[str, str]:
        if interval_files.lists_intervals(table):
            interval_files.read_intervals(table, 60, report)
            return {}
        read_channels(table, report)
        planned = table.with_plan(Plan.from_json(report.plans[table.name]))
        return dict.fromkeys(channel_roles.measure_columns(planned, ImportReport()), "channel")

    shown = preview_table(path, options, MEASUREMENT_ROLES, read)
    if not shown.columns:
        return shown
    roles = INTERVAL_ROLES if shown.plan.holds == "intervals" else MEASUREMENT_ROLES
    return replace(shown, roles=roles, parts=(*shown.parts, "holds"))


def preview_predictions(dataset: Labelled, path: Path, options: ReadOptions) -> FilePreview:
    def read(table: Table, report: ImportReport) -> dict[str, str]:
        return dict(read_predictions(dataset, table, report).columns)

    roles = (*key_roles(dataset), *dataset.classes().names)
    shown = preview_table(path, with_plans_of(options, [dataset], "predictions"), roles, read)
    shown = replace(shown, classes=dataset.classes().names)
    return _without_time_parts(shown) if dataset.kind == "events" else shown


def _clock(times_ns: np.ndarray) -> list[str]:
    texts = format_times(times_ns.view("datetime64[ns]"))
    return [text.replace("T", " ").removesuffix("Z") for text in texts]


def _rsam(path: Path, options: ReadOptions) -> FilePreview:
    report = ImportReport()
    [channel], _ = read_tremor([path], options, report)
    values = ["missing" if np.isnan(v) else f"{v:.7g}" for v in channel.values[:FIRST_ROWS]]
    frame = pd.DataFrame(
        {"time (UTC)": _clock(channel.times_ns[:FIRST_ROWS]), channel.name: values}
    )
    plan = Plan.from_json(report.plans[path.name])
    parts = ("timezone", "missing")
    return FilePreview(frame_rows(frame), plan, report, parts, row_count=len(channel.values))


def _waveform(path: Path) -> FilePreview:
    try:
        spans = WaveformReader(confined=True).spans(path)[:FIRST_ROWS]
    except Unreadable:
        return FilePreview(report=ImportReport(set_aside=["ObsPy does not read this file."]))
    frame = pd.DataFrame(
        {
            "channel": [span.channel for span in spans],
            "start (UTC)": _clock(np.array([span.start_ns for span in spans], dtype=np.int64)),
            "end (UTC)": _clock(np.array([span.end_ns for span in spans], dtype=np.int64)),
        }
    )
    return FilePreview(frame_rows(frame))
