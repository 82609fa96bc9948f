"""What every kind of data set offers: classes, the log, versions, imports and exports."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from html import escape
from os import PathLike
from pathlib import Path
from typing import Self

import pandas as pd

from tremorlens.data.errors import InputError, StoreError
from tremorlens.data.store.versions import (
    SEPARATOR,
    Version,
    add_version,
    delete_version,
    read_versions,
    rename_version,
)
from tremorlens.data.text import counted
from tremorlens.workflows.core.access import acting_name
from tremorlens.workflows.core.class_edits import ClassEdit
from tremorlens.workflows.core.contents import ImportRecord
from tremorlens.workflows.core.decision_log import log_table
from tremorlens.workflows.core.output import check_output, write_output
from tremorlens.workflows.core.predictions import DatasetPredictions
from tremorlens.workflows.core.repair import find_damage
from tremorlens.workflows.core.storage import clear_unused
from tremorlens.workflows.core.undoing import undo_import

AnyPath = str | PathLike[str]


class Dataset(DatasetPredictions):
    """A named data set of a project. Each kind adds its contents and its analyses.

    Attributes
    ----------
    name
        For a saved version, ``NAME@VERSION``.
    kind
        ``events``, ``series`` or ``earthquakes``.
    simulated
        Whether the data were simulated.
    report
        What the latest import read, set aside and assumed.
    """

    def summary(self) -> str:
        """A few words on its size and period."""
        raise NotImplementedError

    def description(self) -> str:
        """The summary, or the reason why the contents cannot be read."""
        try:
            return self.damage() or self.summary()
        except (InputError, StoreError) as error:
            return str(error)

    def damage(self) -> str:
        """Say whether a stored file is missing or cut short, and how to repair the data set.

        Returns
        -------
        str
            Empty if the data set is whole. ``Project.backup`` also checks every byte.
        """
        return str(find_damage(self) or self.predictions_damage())

    def __repr__(self) -> str:
        simulated = "simulated " if self.simulated else ""
        return f"<{simulated}{self.kind} data set {self.name!r}: {self.description()}>"

    def _repr_html_(self) -> str:
        facts = {
            "Kind": f"{self.kind}, simulated" if self.simulated else self.kind,
            "Holds": self.description(),
            "Classes": ", ".join(self.classes().names) or "none",
            "Decisions": f"{len(self.standing()):,}",
            "Versions": ", ".join(version.name for version in self.versions()) or "none",
        }
        rows = "".join(
            f"<tr><th>{key}</th><td>{escape(text)}</td></tr>" for key, text in facts.items()
        )
        return f"<table><caption>{escape(self.name)}</caption>{rows}</table>"

    def deletion_question(self) -> str:
        """What every interface asks before it deletes the data set."""
        decisions, versions = len(self.standing()), len(self.versions())
        return (
            f"Delete “{self.name}” for good, with its {counted(decisions, 'decision')} and "
            f"{counted(versions, 'saved version')}? This cannot be undone."
        )

    def add_class(self, name: str) -> None:
        """Add a class, unless it is there.

        Parameters
        ----------
        name
            It must differ from the other classes' names by more than letter case.
        """
        self.edit_classes([], added=[name])

    def _codes_of(self, label: str) -> list[str]:
        """All the codes of the class with this name, or else the one code that was called so."""
        classes = self.classes()
        if (code := classes.find(label)) is None:
            raise InputError(f"“{self.name}” has no class “{label}”.")
        if code not in classes.codes:
            return [code]
        return [other for other in classes.position if classes.together(code, other)]

    def change_class(
        self,
        label: str,
        name: str | None = None,
        colour: str | None = None,
        format_codes: Mapping[str, str] | None = None,
        definition: str | None = None,
    ) -> None:
        """Rename, recolour or define a class. No label counts as corrected by this.

        Parameters
        ----------
        label
            The class's name, or the name that it was imported with.
        name
            Another class's name merges the two. To part them again, give the merged class's first
            name as both ``label`` and ``name``.
        colour
            Of the form ``#rrggbb``.
        format_codes
            The class's code or type in export formats, such as ``{"seiscomp": "lahar"}``. The
            formats are nordic, mc3, seiscomp, quakeml and swarm. ``""`` restores the default.
        definition
            What the class means, in words. Reviewers can read it in Review. ``""`` removes it.
        """
        self.edit_classes(
            [
                ClassEdit(code, name, colour, format_codes, definition=definition)
                for code in self._codes_of(label)
            ]
        )

    def definitions(self) -> dict[str, str]:
        """Return the written definition of each class.

        Returns
        -------
        dict
            By class name; ``""`` where there is none. A merged class has those of its parts.
        """
        texts = defaultdict(list)
        for record in self.class_records():
            texts[record.name].append(record.definition)
        return {name: "\n".join(dict.fromkeys(filter(None, own))) for name, own in texts.items()}

    def remove_class(self, label: str) -> None:
        """Remove a class that no label, decision or opinion uses.

        Parameters
        ----------
        label
            The class's name.
        """
        self.edit_classes([ClassEdit(code, remove=True) for code in self._codes_of(label)])

    def log(self) -> pd.DataFrame:
        """Return every decision and undo, with today's class names.

        Returns
        -------
        DataFrame
            One row for each event or span of each decision, oldest first.
        """
        return log_table(self.history(), has_spans=self.kind != "events")

    def undo_import(self, number: int | None = None) -> ImportRecord:
        """Take back an import. No decision is lost by it.

        Decisions on events that go with the import stay in the log, and apply again if those events
        are imported again. Saved versions do not change.

        Parameters
        ----------
        number
            As in ``imports()``; by default the latest that stands. Opinions and predictions can be
            undone in any order, and other imports from the latest backwards.

        Returns
        -------
        ImportRecord
            The import that was undone.
        """
        undone = undo_import(self, number)
        self.reload()
        return replace(undone, undone=True)

    def save_version(self, name: str, reviewer: str = "") -> str:
        """Name the labels as they stand. The version never changes afterwards.

        Parameters
        ----------
        name
            Any name without ``@`` that no other version of the data set has.
        reviewer
            Who saves it.

        Returns
        -------
        str
            ``DATASET@VERSION``, the name under which the project opens it.
        """
        self.check_may_change()
        with self.store.writing() as db:
            add_version(db, self.record.id, name, acting_name(reviewer))
        return f"{self.name}{SEPARATOR}{name.strip()}"

    def versions(self) -> list[Version]:
        """List the saved versions.

        Returns
        -------
        list of Version
            Oldest first, each with its ``name``, ``created_at`` and ``reviewer``.
        """
        return read_versions(self.store, self.record.id)

    def version_named(self, name: str) -> Version:
        for version in self.versions():
            if version.name == name:
                return version
        raise InputError(f"“{self.live.name}” has no version “{name}”.")

    def rename_version(self, name: str, new_name: str) -> None:
        """Give a saved version another name.

        Parameters
        ----------
        name, new_name
            Its name now, and from now on.
        """
        self.check_may_change()
        with self.store.writing() as db:
            rename_version(db, self.version_named(name), new_name)

    def delete_version(self, name: str) -> None:
        """Delete a saved version for good. The decisions that it covers stay in the log.

        Parameters
        ----------
        name
            The version's name.
        """
        self.check_may_change()
        with self.store.writing() as db:
            delete_version(db, self.version_named(name))
        clear_unused(self.store, [change.folder for change in self.changes().all])

    def at(self, version: str) -> Self:
        """Open a saved version, to analyse or export it.

        Parameters
        ----------
        version
            The version's name.

        Returns
        -------
        Dataset
            A data set of the same kind, which refuses changes.
        """
        found = self.version_named(version)
        return type(self)(self.store, found.record, found)

    def compare(self, before: str, after: str | None = None) -> pd.DataFrame:
        """List the labels that differ between two versions.

        Parameters
        ----------
        before, after
            Names of versions. Without ``after``, the comparison is with the labels now.

        Returns
        -------
        DataFrame
            ``event_id``, or ``start`` and ``end``, then ``before`` and ``after``. What a version
            does not hold has a blank label there.
        """
        return self.at(before).differences_to(self.at(after) if after else self.live)

    def differences_to(self, later: Self) -> pd.DataFrame:
        raise InputError(f"“{self.name}” has no labels to compare.")

    def corrections(self) -> pd.DataFrame:
        """What reviewers have changed, with who changed it and when."""
        raise InputError(f"“{self.name}” has no labels to correct.")

    def export_formats(self) -> list[str]:
        """The formats that ``export`` can write for this data set, the most natural first."""
        return []

    def export_suffix(self, format: str) -> str:
        """The ending for a download in one of ``export_formats()``, such as ``.csv``."""
        return f".{format}"

    def export(
        self, path: AnyPath, format: str | None = None, changed_only: bool = False
    ) -> list[str]:
        """Write the corrected labels, or the decision log. A source is never overwritten.

        Parameters
        ----------
        path
            The file to write. Formats of many files also take a folder or a zip.
        format
            One of ``export_formats()``, or ``"log"``. By default the file's ending decides.
        changed_only
            Write only what reviewers have corrected.

        Returns
        -------
        list of str
            Notes on what the format cannot hold.
        """
        target = Path(path).expanduser()
        if not target.is_dir():
            check_output(self.store, target)
        if format == "log":
            write_output(self.store, {target: self.log()})
            return []
        return self.export_labels(target, format, changed_only)

    def export_labels(self, path: Path, format: str | None, changed_only: bool) -> list[str]:
        raise InputError(f"“{self.name}” has no labels to export.")
