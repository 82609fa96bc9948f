"""Importing events, from paths or from an upload. An import happens whole or not at all."""

import shutil
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from tremorlens.data.errors import Choice, InputError
from tremorlens.data.events.belonging import check_belongs, is_newer_copy
from tremorlens.data.events.catalogue import Catalogue
from tremorlens.data.events.class_lists import listed_classes
from tremorlens.data.events.companions import Companions, sort_with_companions
from tremorlens.data.events.fdsn_client import Credentials, is_service, service_address
from tremorlens.data.events.identity import match_events
from tremorlens.data.events.matrix import read_matrix
from tremorlens.data.events.mc3 import with_reused_numbers
from tremorlens.data.events.network import write_network
from tremorlens.data.events.seisan import database_folder
from tremorlens.data.events.sources import (
    Sources,
    read_sources,
    with_tidy_labels,
)
from tremorlens.data.events.stored import StoredEvents
from tremorlens.data.events.storing import write_segment
from tremorlens.data.events.updating import Update, in_row_order
from tremorlens.data.events.waveform_files import files_in
from tremorlens.data.inputs import (
    Input,
    TableInput,
    WaveformInput,
    as_path,
    catalogue_path,
    is_obspy_stream,
    only_file,
    write_stream,
)
from tremorlens.data.options import ReadOptions
from tremorlens.data.remembered import remember
from tremorlens.data.report import ImportReport
from tremorlens.data.text import listing
from tremorlens.workflows.core.dataset import AnyPath
from tremorlens.workflows.core.folder import ProjectFolder
from tremorlens.workflows.core.pending import ImportPreview, PendingImport
from tremorlens.workflows.core.plans import remembering
from tremorlens.workflows.core.progress import report_progress
from tremorlens.workflows.events.dataset import EventsDataset
from tremorlens.workflows.events.format_codes import with_own_classes
from tremorlens.workflows.events.import_summary import counts_of, report_classes, report_update
from tremorlens.workflows.events.signals import (
    Found,
    SignalSource,
    downloads_folder,
    find_recordings,
    selection_of,
)
from tremorlens.workflows.events.uploads import has_features

_PLAIN_NAMES = {"catalog", "catalogue", "metadata", "events", "labels", "features", "select"}
_NO_WAVEFORMS = "There are no waveforms yet. Import them later to rank the events."


@dataclass(frozen=True)
class _Import:
    sources: Sources
    companions: Companions
    signals: SignalSource
    options: ReadOptions
    features: bool
    matrix: Path | None
    name: str | None
    default_name: str
    merge: bool
    only_if_new: bool = False

    def suits(self, stored: StoredEvents) -> bool:
        """Whether the import brings no other kind of evidence than the data set has."""
        brings = {
            "features": self.features,
            "dissimilarities": self.matrix,
            "waveforms": self.signals.roots or self.signals.service,
        }
        return not stored.evidence or all(
            kind in stored.evidence for kind in brings if brings[kind]
        )


@contextmanager
def import_events(
    project: ProjectFolder,
    catalogs: Sequence[Input],
    name: str | None,
    options: ReadOptions,
    *,
    waveforms: "WaveformInput | None",
    features: bool,
    dissimilarities: TableInput | None,
    window: tuple[float, float] | None,
    channels: str | Sequence[str],
    picks: AnyPath | Sequence[AnyPath] = (),
    stations: AnyPath | Sequence[AnyPath] = (),
    credentials: tuple[str, str] | None = None,
    merge: bool = False,
    confined: bool = False,
    only_if_new: bool = False,
) -> Iterator[PendingImport[EventsDataset]]:
    """Read the catalogue from paths. ``Project.import_events`` describes the arguments.

    If ``confined``, no name inside the files can reach a file that is not among them. With
    ``only_if_new``, an import that would change nothing is left out of the history.
    """
    if (waveforms is not None) + features + (dissimilarities is not None) > 1:
        raise InputError("Give only one kind of evidence: waveforms, features or dissimilarities.")
    report, options = ImportReport(), remembering(options, project, EventsDataset, name)
    places, service = _places(waveforms)
    if credentials and not service:
        raise InputError("Signing in is only for waveforms from an FDSN service.")
    account = Credentials(*credentials) if credentials else None
    if not is_obspy_stream(waveforms) and (
        catalogs or places or service or dissimilarities is not None
    ):
        report.remembered = remember(
            [*catalogs, dissimilarities] if dissimilarities is not None else catalogs,
            options,
            [service] if service else places,
            features=features,
            matrix=dissimilarities is not None,
            window=window,
            channels=channels,
            signs_in=account is not None,
        )
    with project.staging() as scratch:
        report_progress("Reading the catalogue")
        paths = [
            database_folder(catalogue_path(given, scratch, report), report) for given in catalogs
        ]
        named = [path for path in paths if not path.is_dir()]
        found = [file for path in paths if path.is_dir() for file in files_in(path)]
        sources, companions = sort_with_companions(named, found, options, report)
        companions.add_picks(_paths(picks, scratch))
        companions.add_stations(_paths(stations, scratch), report)
        roots = [as_path(place, scratch) for place in places]
        if is_obspy_stream(waveforms):
            roots.append(write_stream(waveforms, scratch))
        signals = SignalSource(selection_of(window, channels), roots, service, confined, account)
        matrix = None
        if dissimilarities is not None:
            matrix = only_file(as_path(dissimilarities, scratch), "matrix")
        if not paths and not (roots or service or matrix or companions):
            raise InputError("Name a catalogue to import, or waveforms to attach.")
        if paths and not (sources.catalogues or sources.stations):
            read_sources(sources, options, report)
        default = _default_name(paths[0], scratch) if paths else ""
        plan = _Import(
            sources,
            companions,
            signals,
            options,
            features,
            matrix,
            name,
            default,
            merge,
            only_if_new,
        )
        yield _pending(project, plan, report)


@contextmanager
def pending_files(
    project: ProjectFolder,
    files: Sequence[Path],
    name: str | None,
    options: ReadOptions,
    *,
    features: str = "",
    service: str = "",
    channels: str = "",
    window: str = "",
    merge: bool = False,
) -> Iterator[PendingImport[EventsDataset]]:
    """Read an upload. No name inside its files can reach a file that is not among them.

    The caller answers for ``service``: it must be one that the operator allows.
    """
    report, options = ImportReport(), remembering(options, project, EventsDataset, name)
    report_progress("Reading the catalogue")
    sources, companions = sort_with_companions([], files, options, report)
    if len(sources.matrices) > 1:
        raise InputError(f"Give one matrix, not {listing([p.name for p in sources.matrices])}.")
    signals = SignalSource(selection_of(window, channels), [], service or None, confined=True)
    as_features = features == "yes" if features else has_features(sources, options)
    report.remembered = remember(
        [],
        options,
        [service] if service else [],
        features=as_features and not service,
        matrix=False,
        window=window,
        channels=channels,
        signs_in=False,
    )
    default = _uploaded_name(sources.catalogues)
    matrix = next(iter(sources.matrices), None)
    can_attach = project.records("events") and (sources.waveforms or matrix or companions)
    if not (sources.catalogues or can_attach):
        read_sources(sources, options, report)
    plan = _Import(
        sources,
        companions,
        signals,
        options,
        as_features and not service,
        matrix,
        name or None,
        default,
        merge,
    )
    yield _pending(project, plan, report)


def _places(waveforms: object) -> tuple[list[str], str | None]:
    """The files and folders that are named, or else the service."""
    if waveforms is None or is_obspy_stream(waveforms):
        return [], None
    if isinstance(waveforms, str) or not isinstance(waveforms, Iterable):
        waveforms = [waveforms]
    places = list(map(str, waveforms))
    services = [service_address(place) for place in places if is_service(place)]
    if services and len(places) > 1:
        raise InputError("Give an FDSN service alone. Import other waveforms separately.")
    return ([], services[0]) if services else (places, None)


def _paths(given: AnyPath | Sequence[AnyPath], scratch: Path) -> list[Path]:
    places = given if isinstance(given, Sequence) and not isinstance(given, str) else [given]
    return [as_path(place, scratch) for place in places]


def _default_name(path: Path, scratch: Path) -> str:
    place = path.resolve()
    is_plain = place.stem.casefold() in _PLAIN_NAMES and scratch not in path.parents
    if is_plain and place.parent.name:
        return place.parent.name
    return place.name if place.is_dir() else place.stem


def _uploaded_name(catalogues: Sequence[Path]) -> str:
    """The catalogue's own name if that says something, else that of the zip it came in."""
    own = catalogues[0].stem if len(catalogues) == 1 else "events"
    zips = [p.stem for path in catalogues[:1] for p in path.parents if p.suffix == ".unzipped"]
    return zips[0] if zips and own.casefold() in _PLAIN_NAMES else own


def _earlier_copy(
    project: ProjectFolder, plan: _Import, catalogue: Catalogue
) -> EventsDataset | None:
    copies = [
        dataset
        for dataset in project.filled(EventsDataset)
        if not dataset.simulated
        and plan.suits(dataset.stored)
        and is_newer_copy(dataset.stored, catalogue, match_events(dataset.stored, catalogue))
    ]
    if len(copies) > 1:
        names = listing([f"“{dataset.name}”" for dataset in copies])
        raise InputError(
            f"These events are in {names}. Choose one.", Choice("name", [d.name for d in copies])
        )
    return copies[0] if copies else None


def _attached_to(project: ProjectFolder, name: str | None) -> EventsDataset:
    name = project.dataset_of(EventsDataset, name).name
    if (dataset := project.existing(EventsDataset, name)) is None:
        raise InputError(f"“{name}” has no events to attach to. Import its catalogue too.")
    return dataset


def _catalogue(
    project: ProjectFolder, plan: _Import, report: ImportReport
) -> tuple[Catalogue | None, EventsDataset | None]:
    """The events to import, and the data set that they add to."""
    if not plan.sources.catalogues:
        if plan.name is None and len(records := project.records("events")) > 1:
            names = [record.name for record in records]
            raise InputError("Choose the data set to attach to.", Choice("name", names))
        return None, _attached_to(project, plan.name)
    earlier = project.existing(EventsDataset, plan.name) if plan.name else None

    def read(features: bool, notes: ImportReport) -> Catalogue:
        needs_times = not (features or plan.matrix or plan.signals.roots or plan.sources.waveforms)
        return read_sources(
            plan.sources, plan.options, notes, features=features, needs_times=needs_times
        )

    catalogue = read(plan.features or bool(earlier and earlier.stored.feature_names), report)
    if plan.name is None:
        earlier = _earlier_copy(project, plan, catalogue)
        if earlier and earlier.stored.feature_names and catalogue.features is None:
            catalogue = read(True, report)
    if earlier:
        catalogue = with_reused_numbers(catalogue, earlier.stored, report)
        catalogue = with_own_classes(catalogue, earlier, report)
    known = list(earlier.classes().position) if earlier else []
    return with_tidy_labels(catalogue, report, known), earlier


def _update(
    catalogue: Catalogue | None, dataset: EventsDataset | None, plan: _Import, report: ImportReport
) -> Update:
    if dataset is None:
        assert catalogue is not None
        return Update.first(catalogue)
    stored = dataset.stored
    if not plan.suits(stored):
        raise InputError(
            f"That data set compares its events by {stored.evidence[0]}. "
            "For another kind of evidence, import under a new name.",
            Choice("name"),
        )
    if catalogue is None:
        return Update.attaching(stored)
    matches, state = match_events(stored, catalogue), dataset.state()
    check_belongs(dataset.name, stored, catalogue, matches, plan.merge, report)
    update = Update.adding(stored, catalogue, matches, state.changed, is_whole=not report.bad_rows)
    if stored.dissimilarities is not None and not plan.matrix and update.is_new.any():
        raise InputError(
            "The data set's matrix does not cover the new events. Give one for all "
            f"{update.alive.sum():,}.",
            Choice("dissimilarities"),
        )
    report.renamed = {stored.ids[row]: update.ids[row] for row in update.renamed}
    report.renamed |= dataset.revised_ids().taken_over(update.ids[update.known :])
    report_update(update, state, report)
    return update


def _pending(
    project: ProjectFolder, plan: _Import, report: ImportReport
) -> PendingImport[EventsDataset]:
    catalogue, earlier = _catalogue(project, plan, report)
    if catalogue is not None:
        report_classes(catalogue, report)
    update = _update(catalogue, earlier, plan, report)
    matrix = None
    if plan.matrix:
        report_progress("Reading the matrix")
        matrix = in_row_order(update, read_matrix(plan.matrix, update.catalogue[0].ids, report))
    if earlier:
        name = earlier.name
    else:
        name = plan.name or project.unused_name(EventsDataset, plan.default_name)
    picked = plan.companions.picks_by_row(update.ids, update.times, report)
    labels = Counter(update.labels[update.rows])
    listed = listed_classes(plan.sources, set(labels), plan.signals.confined)

    def commit() -> EventsDataset:
        had = set(earlier.stored.evidence if earlier else ())
        has_table = matrix is not None or (catalogue is not None and catalogue.features is not None)
        found = Found()
        if not has_table and had <= {"waveforms"}:
            found = find_recordings(project, update, plan.sources, plan.signals, report)
            if found.recordings is None and not had:
                report.assumed.append(_NO_WAVEFORMS)
        buckets = plan.sources.seisbench_files(plan.signals.confined).values()
        report.note_sources([*plan.sources.catalogues, *plan.sources.classes, *buckets])
        report.note_sources([plan.matrix] if plan.matrix else [])
        report.note_sources(plan.companions.files)
        with project.staging() as folder:
            has_news = write_segment(
                folder,
                update,
                report,
                recordings=found.recordings,
                opened=found.opened,
                dissimilarities=matrix,
            )
            # Uploads and unpacked files lie in the project, and are deleted after the import.
            own = project.path.absolute()
            archive = [
                span
                for span in dict.fromkeys(found.archive)
                if not Path(span.path).is_relative_to(own)
            ]
            known = earlier.stored.network if earlier else None
            has_news |= write_network(folder, known, picked, plan.companions.epochs, archive)
            if earlier and plan.only_if_new and not has_news:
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
        if plan.signals.service:
            shutil.rmtree(downloads_folder(project), ignore_errors=True)
        return dataset

    creates = all(record.name != name for record in project.records("events"))
    return PendingImport(
        ImportPreview(name, creates, {"Events": counts_of(update)}, report), commit
    )
