"""The data set that an import of events goes to, and what the catalogue changes there."""

from dataclasses import dataclass, replace

from tremorlens.data.errors import Choice, InputError
from tremorlens.data.events.belonging import check_belongs, is_newer_copy
from tremorlens.data.events.catalogue import Catalogue
from tremorlens.data.events.identity import match_events
from tremorlens.data.events.mc3 import with_reused_numbers
from tremorlens.data.events.sources import read_sources, with_tidy_labels
from tremorlens.data.events.updating import Update
from tremorlens.data.report import ImportReport
from tremorlens.data.text import listing
from tremorlens.workflows.core.folder import ProjectFolder
from tremorlens.workflows.events.dataset import EventsDataset
from tremorlens.workflows.events.format_codes import with_own_classes
from tremorlens.workflows.events.import_files import EventFiles
from tremorlens.workflows.events.import_summary import report_update


@dataclass(frozen=True, kw_only=True)
class Destination:
    """Without a ``name``, the files decide, and a new data set gets the ``default_name``.

    With ``merge``, the files are added even if they do not seem to belong to the data set.
    """

    name: str | None
    default_name: str
    merge: bool


def _earlier_copy(
    project: ProjectFolder, files: EventFiles, catalogue: Catalogue
) -> EventsDataset | None:
    copies = [
        dataset
        for dataset in project.filled(EventsDataset)
        if not dataset.simulated
        and files.has_evidence_of(dataset.stored)
        and is_newer_copy(dataset.stored, catalogue, match_events(dataset.stored, catalogue))
    ]
    if len(copies) > 1:
        names = listing([f"“{dataset.name}”" for dataset in copies])
        raise InputError(
            f"These events are in {names}. Choose one.", Choice("name", [d.name for d in copies])
        )
    return copies[0] if copies else None


def _attached_to(project: ProjectFolder, name: str | None) -> EventsDataset:
    if name is None and len(records := project.records("events")) > 1:
        names = [record.name for record in records]
        raise InputError("Choose the data set to attach to.", Choice("name", names))
    name = project.dataset_of(EventsDataset, name).name
    if (dataset := project.existing(EventsDataset, name)) is None:
        raise InputError(f"“{name}” has no events to attach to. Import its catalogue too.")
    return dataset


def read_catalogue_for(
    project: ProjectFolder, files: EventFiles, name: str | None, report: ImportReport
) -> tuple[Catalogue | None, EventsDataset | None]:
    """The events to import, and the data set that they add to."""
    if not files.sources.catalogues:
        return None, _attached_to(project, name)
    earlier = project.existing(EventsDataset, name) if name else None

    def read(features: bool) -> Catalogue:
        has_signals = files.matrix or files.signals.roots or files.sources.waveforms
        needs_times = not (features or has_signals)
        return read_sources(
            files.sources, files.options, report, features=features, needs_times=needs_times
        )

    catalogue = read(files.features or bool(earlier and earlier.stored.feature_names))
    if name is None:
        earlier = _earlier_copy(project, files, catalogue)
    if earlier and catalogue.features is None:
        # The columns that were features in the last copy still are.
        beside = earlier.stored.embedding_names
        if earlier.stored.feature_names:
            catalogue = read(True)
        elif beside and set(beside) <= set(catalogue.cells):
            catalogue = read(True)
            assert catalogue.features is not None
            catalogue = replace(catalogue, features=catalogue.features.reindex(columns=beside))
    if earlier:
        catalogue = with_reused_numbers(catalogue, earlier.stored, report)
        catalogue = with_own_classes(catalogue, earlier, report)
    known = list(earlier.classes().position) if earlier else []
    return with_tidy_labels(catalogue, report, known), earlier


def update_of(
    catalogue: Catalogue | None,
    dataset: EventsDataset | None,
    files: EventFiles,
    report: ImportReport,
    *,
    merge: bool,
) -> Update:
    """What the catalogue changes in the data set. Raises InputError if it does not belong there."""
    if dataset is None:
        assert catalogue is not None
        return Update.first(catalogue)
    stored = dataset.stored
    if not files.can_join(stored):
        raise InputError(
            f"That data set compares its events by {stored.evidence[0]}. "
            "For another kind of evidence, import under a new name.",
            Choice("name"),
        )
    if catalogue is None:
        return Update.attaching(stored)
    matches, state = match_events(stored, catalogue), dataset.state()
    check_belongs(dataset.name, stored, catalogue, matches, merge, report)
    update = Update.adding(stored, catalogue, matches, state.changed, is_whole=not report.bad_rows)
    if stored.dissimilarities is not None and not files.matrix and update.is_new.any():
        raise InputError(
            "The data set's matrix does not cover the new events. Give one for all "
            f"{update.alive.sum():,}.",
            Choice("dissimilarities"),
        )
    report.renamed = {stored.ids[row]: update.ids[row] for row in update.renamed}
    report.renamed |= dataset.revised_ids().taken_over(update.ids[update.known :])
    report_update(update, state, report)
    return update
