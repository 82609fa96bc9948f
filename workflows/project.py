"""A project: a folder of data sets, and every decision made about their labels.

The importers are loaded inside the methods, since ObsPy takes long to load.
"""

from html import escape
from pathlib import Path
from typing import Self

from tremorlens.data.errors import InputError, StoreError
from tremorlens.data.store.accounts import Accounts
from tremorlens.data.store.database import create_store
from tremorlens.data.store.datasets import delete_dataset, rename_dataset
from tremorlens.workflows.api.earthquakes import Earthquakes
from tremorlens.workflows.api.events import Events
from tremorlens.workflows.api.imports import DryRun, Imports
from tremorlens.workflows.api.series import Series
from tremorlens.workflows.core.access import acting_name
from tremorlens.workflows.core.contents import ImportRecord
from tremorlens.workflows.core.dataset import AnyPath, Dataset
from tremorlens.workflows.core.folder import ProjectFolder
from tremorlens.workflows.core.history import IMPORT_KINDS
from tremorlens.workflows.core.output import back_up
from tremorlens.workflows.core.pending import PendingImport
from tremorlens.workflows.core.storage import DATASETS, STORE_NAME, clear_unused
from tremorlens.workflows.updating.status import SourceUpdate, forget_place


class Project(ProjectFolder, Imports[Events, Series, Earthquakes, Dataset]):
    """A folder of named data sets, and every decision about their labels. Start with ``open``.

    Examples
    --------
    >>> project = Project.open("my-project")
    >>> events = project.import_events("simulated-features.csv", features=True, name="first")
    >>> events.classes().names
    ('VT', 'LP', 'tremor')
    >>> events.export("corrected.csv")
    []
    """

    kinds = (Events, Series, Earthquakes)

    @classmethod
    def open(cls, path: AnyPath, create: bool = True) -> Self:
        """Open a project. One from an earlier release is brought up to date.

        Parameters
        ----------
        path
            The project's folder.
        create
            Whether to start an empty project where there is none.

        Returns
        -------
        Project
        """
        folder = Path(path).expanduser().absolute()
        if not (folder / STORE_NAME).is_file():
            if any(folder.glob(f"{DATASETS}/{'[0-9a-f]' * 12}")):
                raise StoreError(
                    f"{path} holds imported data but no {STORE_NAME}. Restore it from a backup."
                )
            if not create:
                raise InputError(f"There is no project in {path}. An import creates one.")
            try:
                folder.mkdir(parents=True, exist_ok=True)
                create_store(folder / STORE_NAME)
            except OSError as error:
                message = f"Cannot use {path} as a project folder: {error.strerror}."
                raise StoreError(message) from error
        return cls(folder)

    def __repr__(self) -> str:
        return f"Project.open({str(self.path)!r})"

    def _repr_html_(self) -> str:
        rows = "".join(
            f"<tr><th>{escape(dataset.name)}</th><td>{dataset.kind}</td>"
            f"<td>{'Simulated: ' if dataset.simulated else ''}{escape(dataset.description())}</td>"
            "</tr>"
            for dataset in self.datasets()
        )
        return f"<table><caption>{escape(str(self.path))}</caption>{rows}</table>"

    @property
    def accounts(self) -> Accounts:
        """Who may sign in to a shared server: ``add``, ``revoke`` and ``all``."""
        return Accounts(self.store)

    @property
    def dry_run(self) -> DryRun:
        """The imports, changing nothing. Each returns an ``ImportPreview``.

        Examples
        --------
        >>> preview = demo.dry_run.import_events("simulated-features.csv", features=True)
        >>> preview.dataset, preview.counts["Events"].new
        ('simulated-features', 60)
        """
        return DryRun(self)

    @property
    def _project(self) -> ProjectFolder:
        return self

    def _finish_events(self, pending: PendingImport[Dataset]) -> Events:
        return self.events(pending.run().name)

    def _finish_series(self, pending: PendingImport[Dataset]) -> Series:
        return self.series(pending.run().name)

    def _finish_earthquakes(self, pending: PendingImport[Dataset]) -> Earthquakes:
        return self.catalog(pending.run().name)

    def _finish_predictions(self, pending: PendingImport[Dataset]) -> Dataset:
        return pending.run()

    def events(self, name: str | None = None) -> Events:
        """Open a data set of labelled events.

        Parameters
        ----------
        name
            Needed only where the project has several. ``NAME@VERSION`` opens a saved version.

        Returns
        -------
        Events
        """
        return self.dataset_of(Events, name)

    def series(self, name: str | None = None) -> Series:
        """Open a series.

        Parameters
        ----------
        name
            As for ``events``.

        Returns
        -------
        Series
        """
        return self.dataset_of(Series, name)

    def catalog(self, name: str | None = None) -> Earthquakes:
        """Open a data set of earthquakes.

        Parameters
        ----------
        name
            As for ``events``.

        Returns
        -------
        Earthquakes
        """
        return self.dataset_of(Earthquakes, name)

    def update(
        self, dataset: str | None = None, *, credentials: tuple[str, str] | None = None
    ) -> list[SourceUpdate]:
        """Read the remembered files, folders and services again, and add what is new.

        Each addition is an import, which can be undone. A file that is still being written waits
        for the next update, and one that would need an answer waits for a person to import it.

        Parameters
        ----------
        dataset
            Update only the data set with this name.
        credentials
            The user name and the password, for a service that was signed in to.

        Returns
        -------
        list of SourceUpdate
            What was done with each source.
        """
        from tremorlens.workflows.updating.rounds import Round

        datasets = [self.dataset(dataset)] if dataset else self.datasets()
        return Round(self, credentials=credentials).run(datasets)

    def forget_source(self, source: AnyPath, dataset: str | None = None) -> list[tuple[str, str]]:
        """Stop updating from a source. What it brought stays, and a new import remembers it again.

        Parameters
        ----------
        source
            A file, folder or service that ``update`` reads. It need not exist any more.
        dataset
            Forget it only for the data set with this name.

        Returns
        -------
        list of tuple
            For each source that was forgotten, its data set's name and its places.
        """
        return forget_place([self.dataset(dataset)] if dataset else self.datasets(), str(source))

    def undo_import(self) -> tuple[str, ImportRecord]:
        """Take back the latest import into any data set, as that data set's ``undo_import`` does.

        Returns
        -------
        name : str
            The data set's name.
        undone : ImportRecord
        """
        owners = {
            change.number: dataset
            for dataset in self.datasets()
            for change in dataset.changes().standing(*IMPORT_KINDS)
        }
        if not owners:
            raise InputError("This project has no import to undo.")
        dataset = owners[max(owners)]
        undone = dataset.undo_import(max(owners))
        self.reload(dataset.record.id)
        return dataset.name, undone

    def rename_dataset(self, name: str, new_name: str) -> None:
        """Give a data set another name. Its versions and decisions go with it.

        Parameters
        ----------
        name, new_name
            Its name now, and from now on.
        """
        dataset = self.dataset(name)
        dataset.check_may_change()
        with self.store.writing() as db:
            rename_dataset(db, dataset.record, new_name, acting_name(""))
        self.reload(dataset.record.id)

    def delete_dataset(self, name: str) -> None:
        """Delete a data set for good, with its decisions and versions. Its source files stay.

        Parameters
        ----------
        name
            The data set's name.
        """
        dataset = self.dataset(name)
        dataset.check_may_change()
        with self.store.writing() as db:
            folders = [change.folder for change in dataset.changes().all]
            delete_dataset(db, dataset.record.id)
        self.forget(dataset.record.id)
        clear_unused(self.store, folders)

    def backup(self, path: AnyPath) -> None:
        """Write the whole project as one zip. This is safe while the project is being served.

        The store and every data file are verified first. A damaged project is refused, so that an
        earlier backup stays as it is. No file but a backup of this project is ever replaced.

        Parameters
        ----------
        path
            The zip to write. To restore it, unzip it into an empty folder.
        """
        back_up(self.store, Path(path).expanduser())
