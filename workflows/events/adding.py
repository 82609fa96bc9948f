"""From the files of an import of events to a new segment. It is added whole or not at all."""

import shutil
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from tremorlens.data.errors import Choice, InputError
from tremorlens.data.events.class_lists import listed_classes
from tremorlens.data.events.embeddings import (
    Embeddings,
    features_as_embeddings,
    is_array,
    read_embeddings,
)
from tremorlens.data.events.matrix import Matrix, read_matrix
from tremorlens.data.events.network import write_network
from tremorlens.data.events.picks import Picked
from tremorlens.data.events.sources import is_catalogue_like
from tremorlens.data.events.storing import write_segment
from tremorlens.data.events.updating import Update, in_row_order
from tremorlens.data.report import ImportReport
from tremorlens.data.text import counted
from tremorlens.workflows.core.folder import ProjectFolder
from tremorlens.workflows.core.pending import ImportPreview, PendingImport
from tremorlens.workflows.core.progress import report_progress
from tremorlens.workflows.events.dataset import EventsDataset
from tremorlens.workflows.events.destination import Destination, read_catalogue_for, update_of
from tremorlens.workflows.events.import_files import EventFiles
from tremorlens.workflows.events.import_summary import counts_of, embedding_counts, report_classes
from tremorlens.workflows.events.signals import Found, downloads_folder, find_recordings

_NO_WAVEFORMS = "There are no waveforms yet. Import them later to rank the events."


@dataclass(frozen=True, kw_only=True)
class _Addition:
    """All that an import has read before its waveforms. ``picked`` goes by the data set's rows."""

    files: EventFiles
    update: Update
    compares_by: str
    matrix: Matrix | None
    embeddings: Embeddings | None
    picked: Mapping[int, Picked]

    def write(self, project: ProjectFolder, folder: Path, report: ImportReport) -> bool:
        """Read the waveforms and fill the folder. Returns whether it holds anything new."""
        files, earlier, found = self.files, self.update.earlier, Found()
        if self.compares_by == "waveforms":
            found = find_recordings(project, self.update, files.sources, files.signals, report)
            if found.recordings is None and not (earlier and earlier.waveforms):
                if self.update.features_given:
                    raise InputError("No waveform file was found for any event.")
                report.assumed.append(_NO_WAVEFORMS)
        buckets = files.sources.seisbench_files(files.signals.confined).values()
        report.note_sources([*files.sources.catalogues, *files.sources.classes, *buckets])
        report.note_sources([files.matrix] if files.matrix else [])
        report.note_sources(files.companions.files)
        has_news = write_segment(
            folder,
            self.update,
            report,
            recordings=found.recordings,
            opened=found.opened,
            dissimilarities=self.matrix,
            embeddings=self.embeddings,
        )
        # Uploads and unpacked files lie in the project, and are deleted after the import.
        own = project.path.absolute()
        archive = [s for s in dict.fromkeys(found.archive) if not Path(s.path).is_relative_to(own)]
        known = earlier.network if earlier else None
        has_news |= write_network(folder, known, self.picked, files.companions.epochs, archive)
        return has_news


def _with_features_beside(
    project: ProjectFolder, files: EventFiles, name: str | None
) -> EventFiles:
    """For a data set with waveforms, a table of features alone is no copy of its catalogue."""
    if not (name and files.features and len(files.sources.catalogues) == 1) or files.embeddings:
        return files
    dataset, tables = project.existing(EventsDataset, name), files.sources.tables
    if not (dataset and tables and "waveforms" in dataset.stored.evidence):
        return files
    [(path, table)] = tables.items()
    if is_catalogue_like(table, needs_times=bool(dataset.stored.layout.time_columns)):
        return files
    sources = replace(files.sources, tables={})
    return replace(files, sources=sources, features=False, embeddings=path)


def _compares_by(files: EventFiles, update: Update) -> str:
    """The kind of evidence that the data set has after the import, or waits for."""
    had = update.earlier.evidence if update.earlier else []
    if files.matrix or "dissimilarities" in had:
        return "dissimilarities"
    has_waveforms = files.brings_waveforms or "waveforms" in had
    return "features" if update.features_given and not has_waveforms else "waveforms"


def _embeddings(
    files: EventFiles,
    update: Update,
    earlier: EventsDataset | None,
    report: ImportReport,
    *,
    is_update: bool,
) -> Embeddings | None:
    """Those of their own file, or else the catalogue's features where there are waveforms.

    An update replaces embeddings that have other columns only from a file that has changed.
    """
    is_old = "embeddings" in files.unchanged
    if is_old and (not update.is_new.any() or (files.embeddings and is_array(files.embeddings))):
        return None
    compares_by = _compares_by(files, update)
    found = features_as_embeddings(update) if compares_by == "waveforms" else None
    if files.embeddings:
        if compares_by != "waveforms":
            raise InputError(
                f"Embeddings sit beside waveforms, and these events are compared by {compares_by}. "
                "Import the table as the features of a new data set.",
                Choice("name"),
            )
        if found and (files.features or update.copy is None):
            raise InputError("Give the catalogue's features or a file of embeddings, not both.")
        report_progress("Reading the embeddings")
        revised = earlier.present_ids() if earlier else lambda _: None
        found = read_embeddings(files.embeddings, update, revised, files.options, report)
    had = earlier.stored.embedding_names if earlier else []
    replaces = found is not None and had and set(had) != set(found.names)
    if replaces and is_update and (is_old or not files.embeddings):
        return None
    if found and is_old:
        found = found.from_row(update.known)
    if found:
        report.read.append(
            f"{counted(len(found.names), 'value')} for each of "
            f"{counted(len(found.rows), 'event')} sit beside the waveforms, as embeddings."
        )
        if replaces:
            report.assumed.append("They have other columns, so they replace all the earlier ones.")
    return found


def pending_import(
    project: ProjectFolder,
    files: EventFiles,
    destination: Destination,
    report: ImportReport,
    *,
    only_if_new: bool = False,
) -> PendingImport[EventsDataset]:
    """With ``only_if_new``, an import that would change nothing is left out of the history."""
    files = _with_features_beside(project, files, destination.name)
    catalogue, earlier = read_catalogue_for(project, files, destination.name, report)
    if catalogue is not None:
        report_classes(catalogue, report)
    update = update_of(catalogue, earlier, files, report, merge=destination.merge)
    matrix = None
    if files.matrix:
        report_progress("Reading the matrix")
        matrix = in_row_order(update, read_matrix(files.matrix, update.catalogue[0].ids, report))
    picked = files.companions.picks_by_row(update.ids, update.times, report)
    if "picks" in files.unchanged:
        picked = {row: picks for row, picks in picked.items() if row >= update.known}
    addition = _Addition(
        files=files,
        update=update,
        compares_by=_compares_by(files, update),
        matrix=matrix,
        embeddings=_embeddings(files, update, earlier, report, is_update=only_if_new),
        picked=picked,
    )
    if earlier:
        name = earlier.name
    else:
        name = destination.name or project.unused_name(EventsDataset, destination.default_name)
    labels = Counter(update.labels[update.rows])
    listed = listed_classes(files.sources, set(labels), files.signals.confined)

    def commit() -> EventsDataset:
        with project.staging() as folder:
            has_news = addition.write(project, folder, report)
            if earlier and only_if_new and not has_news:
                return earlier
            report_progress("Saving")
            dataset = project.publish(
                folder,
                EventsDataset,
                name,
                report,
                [*(label for label, _ in labels.most_common() if label), *listed],
                colours={code: entry.colour for code, entry in listed.items()},
                names={code: entry.name for code, entry in listed.items()},
                adds_to=earlier,
            )
        if files.signals.service:
            shutil.rmtree(downloads_folder(project), ignore_errors=True)
        return dataset

    counts = {"Events": counts_of(update)} if catalogue is not None or not files.embeddings else {}
    if addition.embeddings:
        counts["Embeddings"] = embedding_counts(addition.embeddings, update.earlier)
    creates = all(record.name != name for record in project.records("events"))
    return PendingImport(ImportPreview(name, creates, counts, report), commit)
