"""Importing events from paths, services and objects in memory."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from tremorlens.data.errors import InputError
from tremorlens.data.events.companions import sort_with_companions
from tremorlens.data.events.fdsn_client import Credentials, is_service, service_address
from tremorlens.data.events.seisan import database_folder
from tremorlens.data.events.sources import read_sources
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
from tremorlens.workflows.core.dataset import AnyPath
from tremorlens.workflows.core.folder import ProjectFolder
from tremorlens.workflows.core.pending import PendingImport
from tremorlens.workflows.core.plans import remembering
from tremorlens.workflows.core.progress import report_progress
from tremorlens.workflows.events.adding import pending_import
from tremorlens.workflows.events.dataset import EventsDataset
from tremorlens.workflows.events.destination import Destination
from tremorlens.workflows.events.import_files import PLAIN_NAMES, EventFiles
from tremorlens.workflows.events.signals import SignalSource, selection_of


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
    embeddings: "TableInput | np.ndarray | None" = None,
    picks: AnyPath | Sequence[AnyPath] = (),
    stations: AnyPath | Sequence[AnyPath] = (),
    credentials: tuple[str, str] | None = None,
    merge: bool = False,
    confined: bool = False,
    only_if_new: bool = False,
    unchanged: Collection[str] = (),
) -> Iterator[PendingImport[EventsDataset]]:
    """Read the catalogue from paths. ``Project.import_events`` describes the arguments.

    If ``confined``, no name inside the files can reach a file that is not among them. With
    ``only_if_new``, an import that would change nothing is left out of the history.
    ``unchanged`` is as for ``EventFiles``.
    """
    if dissimilarities is not None and (waveforms is not None or features):
        raise InputError("Give dissimilarities alone, without waveforms or features.")
    report, options = ImportReport(), remembering(options, project, EventsDataset, name)
    places, service = _places(waveforms)
    if credentials and not service:
        raise InputError("Signing in is only for waveforms from an FDSN service.")
    account = Credentials(*credentials) if credentials else None
    picks, stations = _several(picks), _several(stations)
    if not is_obspy_stream(waveforms):
        beside = [] if embeddings is None else [embeddings]
        report.remembered = remember(
            [*catalogs, dissimilarities] if dissimilarities is not None else catalogs,
            options,
            [service] if service else places,
            {"picks": picks, "stations": stations, "embeddings": beside},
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
        matrix = _one_file(dissimilarities, scratch, "matrix")
        embedded = _one_file(embeddings, scratch, "file of embeddings")
        named = [path for path in paths if not path.is_dir()]
        found = [file for path in paths if path.is_dir() for file in files_in(path)]
        found = [file for file in found if not embedded or file.resolve() != embedded.resolve()]
        own = options.without_file(embedded)
        sources, companions = sort_with_companions(named, found, own, report)
        companions.add_picks([as_path(place, scratch) for place in picks])
        if "stations" not in unchanged:
            companions.add_stations([as_path(place, scratch) for place in stations], report)
        roots = [as_path(place, scratch) for place in places]
        if is_obspy_stream(waveforms):
            roots.append(write_stream(waveforms, scratch))
        if not (paths or roots or service or matrix or embedded or companions):
            raise InputError("Name a catalogue to import, or waveforms to attach.")
        if paths and not (sources.catalogues or sources.stations):
            read_sources(sources, options, report)
        files = EventFiles(
            sources=sources,
            companions=companions,
            signals=SignalSource(selection_of(window, channels), roots, service, confined, account),
            options=options,
            features=features,
            matrix=matrix,
            embeddings=embedded,
            unchanged=unchanged,
        )
        default = _default_name(paths[0], scratch) if paths else ""
        destination = Destination(name=name, default_name=default, merge=merge)
        yield pending_import(project, files, destination, report, only_if_new=only_if_new)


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


def _several(given: AnyPath | Sequence[AnyPath]) -> Sequence[AnyPath]:
    return given if isinstance(given, Sequence) and not isinstance(given, str) else [given]


def _one_file(given: "TableInput | np.ndarray | None", scratch: Path, what: str) -> Path | None:
    return None if given is None else only_file(as_path(given, scratch), what)


def _default_name(path: Path, scratch: Path) -> str:
    place = path.resolve()
    is_plain = place.stem.casefold() in PLAIN_NAMES and scratch not in path.parents
    if is_plain and place.parent.name:
        return place.parent.name
    return place.name if place.is_dir() else place.stem
