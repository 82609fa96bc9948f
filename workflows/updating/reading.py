"""Importing again from a remembered source. Nothing that once needed a yes is repeated."""

from collections.abc import Collection
from contextlib import AbstractContextManager
from pathlib import Path

from tremorlens.data.remembered import RememberedSource, changed_at_ns, files_at
from tremorlens.data.rsam import RmsSettings, tremor_format
from tremorlens.workflows.core.dataset import Dataset
from tremorlens.workflows.core.folder import ProjectFolder
from tremorlens.workflows.core.pending import PendingImport
from tremorlens.workflows.earthquakes.importing import import_earthquakes
from tremorlens.workflows.events.importing import import_events
from tremorlens.workflows.series.importing import import_series

Reading = AbstractContextManager[PendingImport[Dataset]]


def _series(project: ProjectFolder, name: str, source: RememberedSource, since_ns: int) -> Reading:
    settings, labels = source.settings, source.settings["labels"]
    files: list[Path] = [
        path
        for path in files_at(source.places[:-1] if labels else source.places)
        # The RMS of the waveforms that were there before is known.
        if changed_at_ns(path) > since_ns or tremor_format(path) != "waveform"
    ]
    rms = settings["rms"]
    return import_series(
        project,
        files,
        name,
        source.read_options(),
        labels=source.places[-1] if labels else None,
        unlisted=None,
        onset_minutes=settings["onset_minutes"],
        rms=RmsSettings(tuple(rms["band_hz"]), rms["window_s"], tuple(rms["channels"])),
    )


def read_again(
    project: ProjectFolder,
    dataset: Dataset,
    source: RememberedSource,
    *,
    since_ns: int,
    same_catalogue: bool,
    unchanged: Collection[str],
    confined: bool,
    credentials: tuple[str, str] | None,
) -> Reading:
    if dataset.kind == "series":
        return _series(project, dataset.name, source, since_ns)
    if dataset.kind == "earthquakes":
        return import_earthquakes(project, source.places, dataset.name, source.read_options())
    settings = source.settings
    catalogues = source.places[:-1] if settings["matrix"] else source.places
    embeddings = source.companions.get("embeddings", [None])[0]
    return import_events(
        project,
        () if same_catalogue else [place for place in catalogues if place != embeddings],
        dataset.name,
        source.read_options(),
        waveforms=source.waveforms or None,
        features=settings["features"],
        dissimilarities=source.places[-1] if settings["matrix"] else None,
        embeddings=embeddings,
        picks=source.companions.get("picks", ()),
        stations=source.companions.get("stations", ()),
        window=settings["window"],
        channels=settings["channels"],
        credentials=credentials if settings["signs_in"] else None,
        confined=confined,
        only_if_new=True,
        unchanged=unchanged,
    )
