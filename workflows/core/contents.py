"""A data set's place in its project, and the imports that make up its contents."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, Generic, Self, TypeVar

from tremorlens.data.errors import InputError
from tremorlens.data.report import ImportReport
from tremorlens.data.store.changes import read_report
from tremorlens.data.store.database import Store
from tremorlens.data.store.datasets import dataset_records
from tremorlens.data.store.records import Change, DatasetRecord
from tremorlens.data.store.versions import Version
from tremorlens.workflows.core.access import check_may_change
from tremorlens.workflows.core.cache import Cache
from tremorlens.workflows.core.history import Changes, History, HistoryReader
from tremorlens.workflows.core.storage import CACHE, DATASETS

Value = TypeVar("Value")


class per_import(Generic[Value]):
    """Like ``cached_property``, but forgotten when the data set takes up another import."""

    def __init__(self, compute: Callable[[Any], Value]) -> None:
        self._compute, self.__doc__ = compute, compute.__doc__

    def __get__(self, dataset: "DatasetContents | None", _: type | None = None) -> Value:
        if dataset is None:  # help() and other tools look at the class
            return self  # type: ignore[return-value]
        kept, name = dataset._per_import, self._compute.__name__
        if name not in kept:
            kept.setdefault(name, self._compute(dataset))
        return kept[name]


@dataclass(frozen=True)
class ImportRecord:
    """One import into a data set.

    Attributes
    ----------
    number
        Rises with every import into the project.
    kind
        ``import`` for events, samples or earthquakes, ``opinions``, ``predictions``, or
        ``migrated`` for all that was imported under store format 1.
    imported_at, reviewer
        When, in UTC, and by which account. The reviewer is "" where nobody was signed in.
    undone
        Whether it has been taken back.
    report
        What was read, set aside and assumed, and the hashes of the files.
    """

    number: int
    kind: str
    imported_at: str
    reviewer: str
    undone: bool
    report: ImportReport


class DatasetContents:
    """The contents stay those of ``segments`` and ``overrules`` until ``reload``, while decisions
    and classes follow the store. So a request never sees the rows change under it.
    """

    kind: ClassVar[str]

    def __init__(
        self,
        store: Store,
        record: DatasetRecord,
        version: Version | None = None,
        reader: HistoryReader | None = None,
    ) -> None:
        self.store, self.record, self.version = store, record, version
        self.root = store.path.parent
        self.reader = reader or HistoryReader(store, record.id, version)
        changes = self.changes()
        self.segments, self.overrules = changes.segments, changes.overrules
        self._per_import: dict[str, Any] = {}

    def reload(self) -> None:
        """Take up the imports that have been made or undone since, and a new name."""
        if not self.version:
            self.record = self._entry()
        if not self.is_current():
            changes = self.changes()
            self.segments, self.overrules = changes.segments, changes.overrules
            self._per_import = {}

    def is_current(self) -> bool:
        changes = self.changes()
        return (changes.segments, changes.overrules) == (self.segments, self.overrules)

    def _entry(self) -> DatasetRecord:
        for record in dataset_records(self.store):
            if record.id == self.record.id:
                return record
        raise InputError(f"“{self.name}” has been deleted.")

    @property
    def name(self) -> str:
        return self.record.name

    @property
    def simulated(self) -> bool:
        return self.record.simulated

    @property
    def live(self) -> Self:
        """The data set as it is now, even if this is a saved version of it."""
        if self.version or not self.is_current():
            return type(self)(self.store, self._entry())
        return self

    def as_of(self, count: int) -> Self:
        """The data set with only its first ``count`` segments, and with today's decisions.

        Results computed on it are kept under the last of these, so later imports find them again.
        """
        if count >= len(self.segments):
            return self
        earlier = type(self)(self.store, self.record, self.version, self.reader)
        earlier.segments, earlier.overrules = self.segments[:count], self.overrules
        return earlier

    def __reduce__(self) -> tuple[Any, ...]:
        """A job opens the same segments, whatever has been imported since it was asked for."""
        contents = self.segments, self.overrules
        return _reopened, (type(self), self.store.path, self.record, self.version, *contents)

    def history(self) -> History:
        return self.reader.history()

    def changes(self) -> Changes:
        return self.reader.changes()

    def check_may_change(self) -> None:
        if self.version:
            raise InputError(f"“{self.name}” is a saved version, which never changes.")
        check_may_change()

    @property
    def data_version(self) -> str:
        """Differs between any two sets of segments, since they are added and undone in order."""
        return self.segments[-1].folder if self.segments else ""

    @property
    def folders(self) -> list[Path]:
        """The segments' folders, oldest first."""
        if not self.segments:
            raise InputError(
                f"Every import of “{self.name}” has been undone. Its decisions are kept, and "
                "apply again when you import its files under this name."
            )
        return [self.root / DATASETS / segment.folder for segment in self.segments]

    @per_import
    def cache(self) -> Cache:
        variant = tuple(change.number for change in self.overrules)
        return Cache(self.root / CACHE / self.folders[-1].name, variant)

    @per_import
    def notes(self) -> Cache:
        return Cache(self.root / CACHE / f"notes-{self.record.id}")

    @per_import
    def report(self) -> ImportReport:
        """What the latest import read, set aside and assumed. Print it to read it."""
        return read_report(self.store, self.segments[-1]) if self.segments else ImportReport()

    def imports(self, latest: int | None = None) -> list[ImportRecord]:
        """List every import into the data set, those that were undone too.

        Parameters
        ----------
        latest
            List only this many of the latest.

        Returns
        -------
        list of ImportRecord
            Oldest first, each with its report and the hashes of its files.
        """
        changes = self.changes()
        return [
            ImportRecord(
                change.number,
                change.kind,
                change.made_at,
                change.reviewer,
                change.number in changes.undone,
                read_report(self.store, change),
            )
            for change in changes.imports[-(latest or 0) :]
        ]


def _reopened(
    kind: type[DatasetContents],
    store: Path,
    record: DatasetRecord,
    version: Version | None,
    segments: list[Change],
    overrules: list[Change],
) -> DatasetContents:
    dataset = kind(Store(store), record, version)
    dataset.segments, dataset.overrules = segments, overrules
    return dataset
