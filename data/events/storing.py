"""Writing the folder that ``EventSegment`` reads.

From arrays in memory::

    catalogue = Catalogue.of(ids, times, labels, {"analyst": names})
    recordings = (Recording(row, [Segment("XX.ONE..EHZ", start_ns, 100.0, samples)]) for ...)
    write_events(folder, catalogue, report, recordings=recordings)
"""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tremorlens.data.events.catalogue import Catalogue, Layout
from tremorlens.data.events.embeddings import Embeddings
from tremorlens.data.events.opened_files import OpenedFiles
from tremorlens.data.events.segment import Rows, write_json
from tremorlens.data.events.source_rows import ORIGINS
from tremorlens.data.events.trace_storing import NO_WAVEFORM, write_traces
from tremorlens.data.events.traces import Recording
from tremorlens.data.events.updating import NO_ROWS, Update, union
from tremorlens.data.report import ImportReport
from tremorlens.data.tables.table import Texts
from tremorlens.data.text import counted, listing

NO_FEATURES = "Every feature is blank"


def write_events(
    folder: Path,
    catalogue: Catalogue,
    report: ImportReport,
    *,
    recordings: Iterable[Recording] | None = None,
    dissimilarities: NDArray[np.float32] | None = None,
) -> None:
    """Write the first segment of a data set."""
    update = Update.first(catalogue)
    write_segment(folder, update, report, recordings=recordings, dissimilarities=dissimilarities)


def write_segment(
    folder: Path,
    update: Update,
    report: ImportReport,
    *,
    recordings: Iterable[Recording] | None = None,
    opened: OpenedFiles | None = None,
    dissimilarities: NDArray[np.float32] | None = None,
    embeddings: Embeddings | None = None,
) -> bool:
    """Write what an import adds or changes, and return whether that is anything.

    The evidence goes by the data set's rows. Features give way to waveforms, beside which only
    ``embeddings`` are kept.
    """
    earlier, copy = update.earlier, update.copy
    had = [] if earlier is None else earlier.evidence
    problems = np.full(update.size, "", dtype=object)
    has_waveforms = recordings is not None or "waveforms" in had
    if has_waveforms:
        problems[:] = NO_WAVEFORM
        had = [kind for kind in had if kind != "features"]
    if earlier is not None and had:
        problems[: update.known] = earlier.problems
    evidence, signal_rows = [], NO_ROWS
    feature_names = [] if earlier is None or has_waveforms else earlier.feature_names
    if recordings is not None:
        evidence.append("waveforms")
        signal_rows = write_traces(folder, update, recordings, problems, report)
    if copy is not None and copy.features is not None and not has_waveforms:
        evidence.append("features")
        feature_names = feature_names or list(copy.features)
        signal_rows = _write_features(folder, update, feature_names, problems)
    before = None if earlier is None else earlier.dissimilarities
    if dissimilarities is not None and not (
        before is not None and np.array_equal(before, dissimilarities)
    ):
        evidence.append("dissimilarities")
        np.save(folder / "dissimilarities.npy", dissimilarities)
    header: dict[str, Any] = {
        "layout": asdict(Layout() if copy is None else copy.layout),
        "columns": [] if copy is None else list(copy.cells),
        "formats": [] if copy is None else sorted(copy.formats),
        "feature_names": feature_names,
        "evidence": evidence,
        "has_listing": copy is not None,
        "has_file_list": opened is not None and opened.save(folder),
    }
    if embeddings is not None and (names := _write_embeddings(folder, update, embeddings)):
        header["embedding_names"] = names
    rows = np.arange(update.known, update.size)
    if earlier is not None:
        troubled = np.flatnonzero(problems[: update.known] != earlier.problems)
        rows = union(update.renamed, update.relabelled, update.retimed, troubled, rows)
        revised = union(update.revised, troubled, signal_rows[signal_rows < update.known])
        if "dissimilarities" in evidence:
            revised = np.arange(update.known)
        header |= {
            "size": update.size,
            "rows": rows.tolist(),
            "removed": update.removed.tolist(),
            "restored": update.restored.tolist(),
            "revised": revised.tolist(),
            "moved": update.moved.tolist(),
            "signal_rows": signal_rows.tolist(),
        }
    header["ids"], header["labels"] = update.ids[rows].tolist(), update.labels[rows].tolist()
    header["problems"] = problems[rows].tolist()
    write_json(folder, "events", header)
    np.save(folder / "times.npy", update.times[rows])
    if copy is not None:
        _write_source_rows(folder, update, copy)
    _report_problems(update.ids[update.alive], problems[update.alive], report)
    news = ("ids", "removed", "restored", "revised", "embedding_names")
    return any(header.get(part) for part in news)


def _write_embeddings(folder: Path, update: Update, embeddings: Embeddings) -> list[str]:
    """Write those that are new or changed, and return their columns; none if there are none."""
    if earlier := update.earlier:
        embeddings = embeddings.changes_to(earlier.embedding_names, earlier.embeddings)
    if not len(embeddings.rows):
        return []
    np.save(folder / "embedded_rows.npy", embeddings.rows)
    np.save(folder / "embeddings.npy", np.ascontiguousarray(embeddings.values))
    return embeddings.names


def _write_features(folder: Path, update: Update, names: list[str], problems: Texts) -> Rows:
    """Write those that are new or changed, bring ``problems`` up to date, and return their rows."""
    copy, order = update.copy, np.argsort(update.rows)
    assert copy is not None and copy.features is not None
    values = copy.features[names].to_numpy(dtype=np.float64)[copy.first_rows[order]]
    rows = update.rows[order]
    # A column that never varies, such as a version number, measures nothing.
    varies = np.fmin.reduce(values) < np.fmax.reduce(values)
    had = None if update.earlier is None else update.earlier.features
    if had is None:
        problems[:] = NO_FEATURES
    else:
        varies |= np.fmin.reduce(had) < np.fmax.reduce(had)
        before = had[rows.clip(max=len(had) - 1)]
        same = ((before == values) | (np.isnan(before) & np.isnan(values))).all(axis=1)
        fresh = (rows >= len(had)) | ~same
        rows, values = rows[fresh], values[fresh]
    measured = values[:, varies] if varies.any() else values
    problems[rows] = np.where(np.isnan(measured).all(axis=1), NO_FEATURES, "")
    np.save(folder / "features.npy", np.ascontiguousarray(values))
    return rows


def _write_source_rows(folder: Path, update: Update, copy: Catalogue) -> None:
    events, envelopes = update.rows[copy.event_of_row], copy.envelopes
    if update.earlier is not None:
        listing, is_added = update.listing
        write_json(folder, "listing", listing.as_runs())
        if envelopes:
            had = update.earlier.source_rows.origins.envelopes
            envelopes = {file: text for file, text in envelopes.items() if had.get(file) != text}
        copy, events = copy.take(is_added), events[is_added]
    np.save(folder / "event_of_row.npy", events)
    origins = {name: copy.facts[name].tolist() for name in ORIGINS}
    write_json(folder, "origins", origins | {"envelopes": envelopes})
    write_json(folder, "cells", {name: cells.tolist() for name, cells in copy.cells.items()})


def _report_problems(ids: Texts, problems: Texts, report: ImportReport) -> None:
    by_reason = defaultdict(list)
    for row in np.flatnonzero(problems != ""):
        by_reason[problems[row].partition(":")[0]].append(ids[row])
    for reason, events in sorted(by_reason.items(), key=lambda item: -len(item[1]))[:10]:
        report.set_aside.append(
            f"{counted(len(events), 'event')} kept as a data problem. {reason}: "
            f"{listing(events, 3)}."
        )
