"""A project: a folder of data sets, and every decision made about their labels."""

from __future__ import annotations

import importlib
import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Any
from uuid import uuid4

from ..data.errors import InputError, StoreError
from ..data.folders import rename_durably, scratch_folder
from ..data.records import DatasetRecord, utc_now
from ..data.report import ImportReport
from ..data.store import Store
from .classes import with_colours
from .dataset import Dataset

if TYPE_CHECKING:
    from .catalog.dataset import CatalogDataset
    from .events.dataset import EventsDataset
    from .series.dataset import SeriesDataset

STORE_NAME = "project.sqlite"
KINDS = {"events": "EventsDataset", "series": "SeriesDataset", "catalog": "CatalogDataset"}
MAX_NAME_LENGTH = 100

AnyPath = str | PathLike[str]


def kind_module(kind: str, part: str) -> ModuleType:
    """A kind's ``dataset``, ``importing`` or ``demo`` module, loaded only once it is needed."""
    return importlib.import_module(f".{kind}.{part}", __package__)


class Project:
    """
    >>> project = Project.open("baker")  # doctest: +SKIP
    >>> events = project.import_events("catalog.csv", waveforms="waveforms/")  # doctest: +SKIP
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        self.store = Store(path / STORE_NAME)
        self._open: dict[int, Dataset] = {}

    @classmethod
    def open(cls, path: AnyPath, create: bool = True) -> Project:
        folder = Path(path).expanduser().absolute()
        if not create and not (folder / STORE_NAME).is_file():
            raise InputError(f"There is no project in {path}. `tremorlens import` creates one.")
        try:
            folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise StoreError(f"Cannot use {path} as a project folder: {error.strerror}.") from error
        return cls(folder)

    def __repr__(self) -> str:
        return f"Project.open({str(self.path)!r})"

    def import_events(self, *catalogs: AnyPath, **options: Any) -> EventsDataset:
        """Import labelled events with ``waveforms=``, ``features=True`` or ``dissimilarities=``."""
        return kind_module("events", "importing").import_events(self, *catalogs, **options)

    def import_series(self, *files: AnyPath, **options: Any) -> SeriesDataset:
        """Import channels on a time grid, with ``labels=`` from an interval file if any."""
        return kind_module("series", "importing").import_series(self, *files, **options)

    def import_catalog(self, *files: AnyPath, **options: Any) -> CatalogDataset:
        """Import earthquakes: time, place and magnitude."""
        return kind_module("catalog", "importing").import_catalog(self, *files, **options)

    def events(self, name: str | None = None) -> EventsDataset:
        return self.dataset(name, "events")

    def series(self, name: str | None = None) -> SeriesDataset:
        return self.dataset(name, "series")

    def catalog(self, name: str | None = None) -> CatalogDataset:
        return self.dataset(name, "catalog")

    def records(self, *kinds: str) -> list[DatasetRecord]:
        """The entries of the data sets of these kinds, or of all."""
        return [entry for entry in self.store.datasets() if not kinds or entry.kind in kinds]

    def dataset(self, name: str | None = None, *kinds: str) -> Any:
        """The data set with this name, or the only one of these kinds."""
        records = self.records(*kinds)
        chosen = [entry for entry in records if name in (None, entry.name)]
        if len(chosen) == 1:
            return self._load(chosen[0])
        what = f"{' or '.join(kinds)} data set".strip()
        if not records:
            raise InputError(f"This project has no {what}. Import one first.")
        names = ", ".join(f"“{entry.name}”" for entry in records)
        if chosen:
            raise InputError(f"Choose the {what} with --dataset: {names}.")
        raise InputError(f"This project has no {what} called “{name}”. It has {names}.")

    def existing(self, name: str, kind: str) -> Any:
        """The data set that an import under this name would add to, or None."""
        for record in self.records():
            if record.name == name:
                if record.kind != kind:
                    raise InputError(
                        f"“{name}” is the name of a data set of kind {record.kind}. "
                        "Choose another with --name."
                    )
                return self._load(record)
        return None

    def _load(self, record: DatasetRecord) -> Dataset:
        known = self._open.get(record.id)
        if known is not None and known.record.folder == record.folder:
            return known
        kind = getattr(kind_module(record.kind, "dataset"), KINDS[record.kind])
        fresh = kind(self.path, self.store, record)
        if known is None:
            return self._open.setdefault(record.id, fresh)
        known.__dict__ = fresh.__dict__  # whoever holds the data set sees the newer import
        return known

    @contextmanager
    def staging(self) -> Iterator[Path]:
        """An empty folder for an import to fill and ``publish``. Otherwise it leaves no trace."""
        try:
            with scratch_folder(self.path / "datasets") as folder:
                yield folder
        except OSError as error:
            raise StoreError(f"The import stopped, and nothing was changed: {error}.") from error

    def publish(
        self,
        staged: Path,
        kind: str,
        name: str,
        report: ImportReport,
        classes: Sequence[str] = (),
        *,
        colours: Mapping[str, str] | None = None,
        simulated: bool = False,
        replaces: Dataset | None = None,
    ) -> Any:
        """Make a staged folder the contents of a data set, in one step, and return that.

        To add to a data set, stage its old and new contents together and pass it as ``replaces``:
        its decisions and classes carry over.
        """
        if not name.strip() or len(name) > MAX_NAME_LENGTH or not name.isprintable():
            raise InputError(f"A data set needs a name of 1 to {MAX_NAME_LENGTH} characters.")
        if replaces is None and self.existing(name, kind):
            raise InputError(f"There is a data set “{name}” already. Choose another with --name.")
        outdated = [replaces.folder, replaces.cache.folder] if replaces else []
        known = replaces.class_editor.records() if replaces else []
        target = staged.with_name(uuid4().hex[:12])
        rename_durably(staged, target)
        try:
            self.store.publish(
                DatasetRecord(0, name, kind, target.name, simulated, utc_now(), report),
                with_colours(classes, colours or {}, known),
                replaces.record.folder if replaces else None,
            )
        except StoreError:
            shutil.rmtree(target, ignore_errors=True)
            raise
        for folder in outdated:
            shutil.rmtree(folder, ignore_errors=True)
        return self.dataset(name)
