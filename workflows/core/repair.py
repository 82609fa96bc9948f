"""Finding damage in a data set's files, and repairing it with an import.

An import sees a damaged data set as it stood before the first damaged segment. If it then writes
the very files that were lost, they are put back, and history does not change. Otherwise it takes
the place of the damaged import and of those that built on it.
"""

import shutil
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from sqlite3 import Connection
from typing import TypeVar

from tremorlens.data.errors import Choice, DamageError, InputError
from tremorlens.data.folders import remove_at_once, rename_durably
from tremorlens.data.report import ImportReport
from tremorlens.data.store.changes import append_change, read_report
from tremorlens.data.store.checksums import SUSPECT, Checksums, Segment, read_segments
from tremorlens.data.store.datasets import folders_in_use
from tremorlens.data.store.records import Change
from tremorlens.data.text import listing
from tremorlens.workflows.core.access import acting_name
from tremorlens.workflows.core.contents import DatasetContents
from tremorlens.workflows.core.storage import CACHE

SET_ASIDE = "damaged"
EVIDENCE = ("samples.npy", "features.npy", "embeddings.npy", "dissimilarities.npy")

Kind = TypeVar("Kind", bound=DatasetContents)


@dataclass(frozen=True)
class Damage:
    """The damaged ``files`` of a data set's first damaged segment."""

    dataset: DatasetContents
    imports: list[Change]
    """The damaged import, and those that build on it."""
    segment: Segment
    files: list[str]

    def _hashes(self, change: Change) -> dict[str, str]:
        return read_report(self.dataset.store, change).hashes

    def _described(self, change: Change) -> str:
        files = listing(list(self._hashes(change)), 3)
        when = f"{change.made_at[:16].replace('T', ' ')} UTC"
        return f"{when} ({files})" if files else when

    def __str__(self) -> str:
        error = DamageError(self.segment.folder / self.files[0])
        return f"{error} The damaged import is that of {self._described(self.imports[0])}."

    def restore_from(self, staged: Path, checksums: Checksums) -> bool:
        """Put the damaged files back, if the staged folder has them all as they first were."""
        recorded = self.segment.checksums
        if not recorded or any(checksums.get(name) != recorded[name] for name in self.files):
            return False
        for name in self.files:
            (self.segment.folder / name).parent.mkdir(parents=True, exist_ok=True)
            rename_durably(staged / name, self.segment.folder / name)
        (self.segment.folder / SUSPECT).unlink(missing_ok=True)
        for change in self.imports:  # results may have been computed from the damaged bytes
            remove_at_once(self.dataset.root / CACHE / change.folder)
        return True

    def check_replacement(self, checksums: Checksums, report: ImportReport) -> None:
        """Refuse other files, such as today's alone: the data set would lose all the rest."""
        earlier = self._hashes(self.imports[0])
        related = earlier.keys() & report.hashes or {*earlier.values()} & {*report.hashes.values()}
        lost = set(self.segment.files()).intersection(EVIDENCE).difference(checksums)
        if lost or (earlier and not related):
            raise InputError(
                f"“{self.dataset.name}” is damaged, and this import cannot repair it. First import "
                f"again all the files of the import of {self._described(self.imports[0])}, with "
                "any waveforms or matrix. Or import under another name.",
                Choice("name"),
            )

    def supersede(self, db: Connection, report: ImportReport) -> None:
        """Take back the damaged import and the later ones, in the new import's transaction."""
        for change in reversed(self.imports):
            append_change(db, self.dataset.record.id, "undo", acting_name(""), undoes=change.number)
        report.read.append(
            f"This import repairs “{self.dataset.name}”: it replaces the damaged import of "
            f"{self._described(self.imports[0])}. Every decision is kept."
        )
        if later := [self._described(change) for change in self.imports[1:]]:
            report.set_aside.append(
                f"Later imports built on the damaged one, so they were undone: {listing(later)}. "
                "Import again those that this import does not include."
            )

    def set_aside(self) -> None:
        """Keep what is left of the superseded folders, since it may be the only copy."""
        root, in_use = self.dataset.root, folders_in_use(self.dataset.store)
        for change in self.imports:
            if change.folder not in in_use:
                with suppress(OSError):
                    (root / SET_ASIDE).mkdir(exist_ok=True)
                    shutil.move(self.segment.folder.with_name(change.folder), root / SET_ASIDE)


def find_damage(dataset: DatasetContents) -> Damage | None:
    """Quick enough for a page: it looks at the sizes of the files, and does not read them."""
    segments = read_segments(dataset.store, dataset.root, dataset.record.id)
    for position, change in enumerate(dataset.segments):
        if files := segments[change.folder].damaged_files():
            return Damage(dataset, dataset.segments[position:], segments[change.folder], files)
    return None


def whole_part(dataset: Kind) -> Kind:
    """The data set, or if it is damaged, what it was before the damaged import."""
    if (damage := find_damage(dataset)) is None:
        return dataset
    earlier = type(dataset)(dataset.store, dataset.record, reader=dataset.reader)
    earlier.segments = dataset.segments[: -len(damage.imports)]
    return earlier
