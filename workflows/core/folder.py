"""A project's folder: finding, opening and adding to its data sets, whatever their kind."""

import threading
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import ClassVar, TypeVar
from weakref import WeakSet

from tremorlens.data.errors import Choice, InputError, StoreError
from tremorlens.data.report import ImportReport
from tremorlens.data.store.changes import append_change
from tremorlens.data.store.checksums import Checksums, checksums_of
from tremorlens.data.store.database import Store
from tremorlens.data.store.datasets import add_dataset, dataset_records
from tremorlens.data.store.records import DatasetRecord, checked_text
from tremorlens.data.store.versions import SEPARATOR, Version
from tremorlens.data.text import listing
from tremorlens.workflows.core.access import acting_name
from tremorlens.workflows.core.class_edits import with_codes
from tremorlens.workflows.core.dataset import Dataset
from tremorlens.workflows.core.repair import Damage, find_damage, whole_part
from tremorlens.workflows.core.storage import STORE_NAME, clear_unused, published, staging

Kind = TypeVar("Kind", bound=Dataset)


class ProjectFolder:
    kinds: ClassVar[Sequence[type[Dataset]]]
    """The classes that the data sets open as."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.store = Store(path / STORE_NAME)
        self._kinds = {kind.kind: kind for kind in self.kinds}
        self._newest: dict[tuple[int, str], Dataset] = {}
        self._handed_out: WeakSet[Dataset] = WeakSet()
        self._lock = threading.Lock()

    def records(self, *kinds: str) -> list[DatasetRecord]:
        """The entries of the data sets of these kinds, or of all."""
        records = dataset_records(self.store)
        return [record for record in records if not kinds or record.kind in kinds]

    def dataset(self, name: str | None = None, *kinds: str) -> Dataset:
        """Open a data set of any kind.

        Parameters
        ----------
        name
            Can be left out where only one data set fits. ``NAME@VERSION`` or ``@VERSION`` opens a
            saved version.
        *kinds
            Only look among these: ``events``, ``series`` or ``earthquakes``.

        Returns
        -------
        Dataset
        """
        records = self.records(*kinds)
        chosen = [record for record in records if name in (None, record.name)]
        if len(chosen) == 1:
            return self._load(chosen[0])
        if name and SEPARATOR in name:
            owner, _, wanted = name.rpartition(SEPARATOR)
            version = self.dataset(owner or None, *kinds).version_named(wanted)
            return self._load(version.record, version)
        what = f"{' or '.join(kinds)} data set".strip()
        if not records:
            raise InputError(f"This project has no {what}. Import one first.")
        names = [record.name for record in records]
        quoted = ", ".join(f"“{name}”" for name in names)
        if chosen:
            raise InputError(f"Choose the {what}: {quoted}.", Choice("dataset", names))
        raise InputError(f"This project has no {what} called “{name}”. It has {quoted}.")

    def datasets(self) -> list[Dataset]:
        """Open all the data sets.

        Returns
        -------
        list of Dataset
            In the order in which they were first imported.
        """
        return [self._load(record) for record in self.records()]

    def dataset_of(self, kind: type[Kind], name: str | None = None) -> Kind:
        dataset = self.dataset(name, kind.kind)
        assert isinstance(dataset, kind)
        return dataset

    def _load(self, record: DatasetRecord, version: Version | None = None) -> Dataset:
        """The open data set, or a new one if its imports or its name have changed."""
        key = record.id, version.name if version else ""
        known = self._newest.get(key)
        reader = None
        if known is not None and known.version == version:
            if known.record == record and known.is_current():
                return known
            reader = known.reader
        fresh = self._kinds[record.kind](self.store, record, version, reader)
        with self._lock:
            if self._newest.get(key) is known:  # unless another thread was quicker
                self._newest[key] = fresh
                self._handed_out.add(fresh)
            return self._newest[key]

    def reload(self, dataset_id: int) -> None:
        """Let whoever holds a data set see what this project has just done to it."""
        with self._lock:
            held = [dataset for dataset in self._handed_out if dataset.record.id == dataset_id]
        for dataset in held:
            dataset.reload()

    def forget(self, dataset_id: int) -> None:
        with self._lock:
            self._newest = {key: kept for key, kept in self._newest.items() if key[0] != dataset_id}

    def filled(self, kind: type[Kind]) -> list[Kind]:
        """The data sets that an import can add to. Of a damaged one, that is its whole part."""
        every = [whole_part(self.dataset_of(kind, r.name)) for r in self.records(kind.kind)]
        return [dataset for dataset in every if dataset.segments]

    def existing(self, kind: type[Kind], name: str) -> Kind | None:
        """The data set whose contents an import under this name would add to, or None."""
        for record in self.records():
            if record.name == name and record.kind != kind.kind:
                raise InputError(
                    f"“{name}” is the name of a data set of {record.kind}.", Choice("name")
                )
        return next((dataset for dataset in self.filled(kind) if dataset.name == name), None)

    def unused_name(self, kind: type[Dataset], wanted: str) -> str:
        """A name for a new data set. One with nothing whole in it gives its name up."""
        stem = "".join(filter(str.isprintable, wanted))[:90].strip() or kind.kind
        emptied = {r.name for r in self.records(kind.kind)} - {d.name for d in self.filled(kind)}
        taken = {record.name for record in self.records()} - emptied
        names = [stem, *(f"{stem}-{number}" for number in range(2, len(taken) + 3))]
        return next(name for name in names if name not in taken)

    def staging(self) -> AbstractContextManager[Path]:
        return staging(self.path)

    def publish(
        self,
        staged: Path,
        kind: type[Kind],
        name: str,
        report: ImportReport,
        classes: Sequence[str] = (),
        *,
        colours: Mapping[str, str] | None = None,
        names: Mapping[str, str] | None = None,
        simulated: bool = False,
        adds_to: Kind | None = None,
    ) -> Kind:
        """Make a staged folder the newest segment of a data set, in one step, and return that.

        ``adds_to`` is the data set as the import found it. If another import has changed it since,
        nothing is published. An import into a damaged data set must repair it.
        """
        name = checked_text(name, "A data set")
        expected = adds_to.segments if adds_to else []
        checksums = checksums_of(staged)
        named = [record for record in self.records(kind.kind) if record.name == name]
        if damage := find_damage(self._load(named[0])) if named else None:
            if damage.restore_from(staged, checksums):
                return self._restored(kind, damage, checksums)
            damage.check_replacement(checksums, report)
            expected = [*expected, *damage.imports]
        with published(staged) as folder, self.store.writing() as db:
            record = next((r for r in self.records(kind.kind) if r.name == name), None)
            changes = self._load(record).changes() if record else None
            if (changes.segments if changes else []) != expected:
                raise StoreError(f"Another import changed “{name}” meanwhile. Run this again.")
            known = changes.class_records() if changes else ()
            records = with_codes(known, classes, colours or {}, names or {})
            key = record.id if record else add_dataset(db, name, kind.kind, simulated)
            if damage:
                damage.supersede(db, report)
            append_change(
                db,
                key,
                "import",
                acting_name(""),
                folder=folder,
                classes=records,
                report=report,
                details={"checksums": checksums},
            )
        if damage:
            damage.set_aside()
        self.reload(key)
        clear_unused(self.store)
        return self.dataset_of(kind, name)

    def _restored(self, kind: type[Kind], damage: Damage, checksums: Checksums) -> Kind:
        """The data set whose damaged files have just been put back, opened afresh."""
        self.forget(damage.dataset.record.id)
        dataset = self.dataset_of(kind, damage.dataset.name)
        done = f"Repaired “{dataset.name}”: restored {listing(damage.files)}, and added nothing."
        dataset.report.read.insert(0, f"{done} The rest of this report is from the latest import.")
        if checksums != damage.segment.checksums:
            dataset.report.set_aside.insert(0, "To add what is new, import the files once more.")
        return dataset
