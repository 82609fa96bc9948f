"""Models whose class probabilities are kept in a data set's history, without the models themselves.

Each entry has a folder with ``keys.npy`` (event ids, or times) and ``probabilities.npy``. The keys
are looked up when the entry is read, so it follows revised ids and later imports.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from tremorlens.data.arrays import load_array
from tremorlens.data.errors import InputError
from tremorlens.data.folders import rename_durably
from tremorlens.data.report import ImportReport
from tremorlens.data.store.changes import append_change, read_details
from tremorlens.data.store.checksums import SUSPECT, Checksums, checksums_of, read_segments
from tremorlens.data.store.records import Change, checked_text
from tremorlens.workflows.core.access import acting_name
from tremorlens.workflows.core.classes import Classes
from tremorlens.workflows.core.deciding import DatasetLabels
from tremorlens.workflows.core.results import no_inputs, result
from tremorlens.workflows.core.storage import DATASETS, clear_unused, published, staging

NO_ROW = -1
Keys = NDArray[Any]
Probabilities = NDArray[np.float32]


@dataclass(frozen=True, eq=False)
class Predictions:
    """One model's probabilities.

    Attributes
    ----------
    name
        The model's name.
    number
        Its entry in ``imports()``.
    codes
        The class of each column of ``table``.
    table
        A row for each event or sample. It adds to 1, or is NaN where there is no prediction.
    trained
        For the held-out scores of a model that was trained here, how it was trained. None for
        predictions that were made elsewhere.
    """

    name: str
    number: int
    codes: tuple[str, ...]
    table: Probabilities = field(repr=False)
    trained: Mapping[str, Any] | None
    folder: Path = field(repr=False)

    def array(self, name: str) -> NDArray[Any]:
        """One of the other arrays that were kept with the probabilities."""
        return load_array(self.folder / f"{name}.npy")

    @cached_property
    def covered(self) -> NDArray[np.bool_]:
        """The rows that have a prediction."""
        return ~np.isnan(self.table[:, 0])

    def knows(self, classes: Classes) -> NDArray[np.bool_]:
        """For each class, whether the model has a column for it."""
        positions = [classes.position.get(code) for code in self.codes]
        return np.array([position in positions for position in range(len(classes))], dtype=bool)

    def for_classes(self, classes: Classes) -> Probabilities:
        """A column for each class. Merged classes add up, and one that the model lacks gets 0."""
        table = np.zeros((len(self.table), len(classes)), np.float32)
        for column, code in enumerate(self.codes):
            if code in classes.position:
                table[:, classes.position[code]] += self.table[:, column]
        if any(code not in classes.position for code in self.codes):  # a class has been removed
            totals = table.sum(axis=1, keepdims=True)
            table /= np.where(totals > 0, totals, np.nan)
        table[~self.covered] = np.nan
        return table


class DatasetPredictions(DatasetLabels):
    """The predictions that a data set keeps. Each kind says how its rows are named."""

    row_noun: ClassVar[str]
    """What people call one row."""

    def row_keys(self) -> Keys:
        """What names each row in a way that outlasts later imports."""
        raise InputError(f"“{self.name}” has no labels to predict.")

    def rows_of_keys(self, keys: Keys, change: Change) -> NDArray[np.intp]:
        """The row of each key that was stored by ``change``, or ``NO_ROW``."""
        raise NotImplementedError

    def predictions_stamp(self) -> tuple[int, ...]:
        """Changes whenever predictions are added, replaced or undone."""
        return tuple(change.number for change in self.changes().standing("predictions"))

    def predictions(self) -> dict[str, Predictions]:
        """Return the models whose predictions the data set keeps.

        Returns
        -------
        dict of Predictions
            By name. Of several with one name, the latest that has not been undone.
        """
        changes = self.changes().standing("predictions")
        return _predictions(self, changes) if changes else {}

    def _entries_of(self, model: str) -> list[Change]:
        """The standing entries of the model with this name, in any letter case. Oldest first."""
        return [
            change
            for change in self.changes().standing("predictions")
            if read_details(self.store, change)["model"].casefold() == model.casefold()
        ]

    def whole_predictions(self, model: str) -> Predictions | None:
        """The model with this name in any letter case, unless there is none or it is damaged."""
        latest = self._entries_of(model)[-1:]
        if not latest or not latest[0].folder or latest[0] in self._damaged_entries():
            return None
        return self._read_entry(latest[0])

    def _damaged_entries(self) -> list[Change]:
        if not (entries := [c for c in self.changes().standing("predictions") if c.folder]):
            return []
        segments = read_segments(self.store, self.root, self.record.id)
        return [change for change in entries if segments[change.folder].damaged_files()]

    def predictions_damage(self) -> str:
        """Says which model's files are missing or cut short; "" if none are."""
        for change in self._damaged_entries():
            return (
                f"The predictions of the model “{read_details(self.store, change)['model']}” in "
                f"{self.root / DATASETS / change.folder} are missing or damaged. Import them again "
                "under the same name, or undo their import. Your decisions are safe."
            )
        return ""

    def _read_entry(self, change: Change) -> Predictions:
        folder, details = self.root / DATASETS / change.folder, read_details(self.store, change)
        rows = self.rows_of_keys(load_array(folder / "keys.npy"), change)
        table = np.full((len(self.row_keys()), len(details["codes"])), np.nan, np.float32)
        table[rows[rows != NO_ROW]] = load_array(folder / "probabilities.npy")[rows != NO_ROW]
        name, codes = details["model"], tuple(details["codes"])
        return Predictions(name, change.number, codes, table, details["trained"], folder)

    def keep_predictions(
        self,
        name: str,
        table: NDArray[np.floating],
        codes: Sequence[str],
        *,
        trained: Mapping[str, Any] | None = None,
        arrays: Mapping[str, NDArray[Any]] | None = None,
        keys: Keys | None = None,
        report: ImportReport | None = None,
    ) -> None:
        """Add an entry, which takes the place of any with this name until it is undone.

        ``table`` has a row for each of ``keys``: by default, for each row of the data set.
        """
        self.check_may_change()
        name, has_values = checked_text(name, "A model"), ~np.isnan(table).any(axis=1)
        with staging(self.root) as staged:
            np.save(staged / "keys.npy", (self.row_keys() if keys is None else keys)[has_values])
            np.save(staged / "probabilities.npy", table[has_values].astype(np.float32))
            for own, values in (arrays or {}).items():
                np.save(staged / f"{own}.npy", values, allow_pickle=False)
            checksums = checksums_of(staged)
            lost = self._restore(name, staged, checksums)
            details = {
                "model": name,
                "codes": list(codes),
                "trained": trained,
                "checksums": checksums,
            }
            report = report or ImportReport([f"The held-out scores of the model “{name}”."])
            with published(staged) as folder, self.store.writing() as db:
                key, who = self.record.id, acting_name("")
                for change in lost:
                    append_change(db, key, "undo", who, undoes=change.number)
                append_change(
                    db, key, "predictions", who, folder=folder, report=report, details=details
                )
        clear_unused(self.store, [change.folder for change in lost])

    def remove_predictions(self, name: str) -> None:
        """Add an entry with no folder, which hides the model until it is undone."""
        self.check_may_change()
        entries = self._entries_of(name)
        if not entries or not entries[-1].folder:
            raise InputError(f"“{self.name}” has no model “{name}”.")
        report, details = ImportReport([f"The model “{name}” was removed."]), {"model": name}
        with self.store.writing() as db:
            who = acting_name("")
            append_change(db, self.record.id, "predictions", who, report=report, details=details)

    def _restore(self, name: str, staged: Path, checksums: Checksums) -> list[Change]:
        """Mend a model's damaged entries from the same file, and return those that stay damaged."""
        segments, lost = read_segments(self.store, self.root, self.record.id), []
        for change in self._entries_of(name):
            segment = segments.get(change.folder)
            if segment is None or not (files := segment.damaged_files()):
                continue
            if segment.checksums != checksums:
                lost.append(change)
                continue
            segment.folder.mkdir(exist_ok=True)
            for file in files:
                (staged / "copy").write_bytes((staged / file).read_bytes())
                rename_durably(staged / "copy", segment.folder / file)
            (segment.folder / SUSPECT).unlink(missing_ok=True)
        return lost


@result(inputs=no_inputs, labels=lambda _, changes: [c.number for c in changes], on_disk=False)
def _predictions(dataset: DatasetPredictions, changes: list[Change]) -> dict[str, Predictions]:
    latest = {read_details(dataset.store, change)["model"].casefold(): change for change in changes}
    models = [dataset._read_entry(change) for change in latest.values() if change.folder]
    return {model.name: model for model in models}
