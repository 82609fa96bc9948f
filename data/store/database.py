"""Opening the project's SQLite file, and transactions on it.

The rollback journal is used, not WAL, because people copy live project folders and keep them on
network drives. With ``synchronous=EXTRA`` a transaction that has returned survives a power cut.
"""

import os
import shutil
import sqlite3
import tempfile
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from urllib.parse import quote

from tremorlens.data.errors import StoreError
from tremorlens.data.store.format_1_sources import add_format_1_sources
from tremorlens.data.store.migration import migrate_format_1
from tremorlens.data.store.schema import FORMAT, SCHEMA

STORE_NAME = "project.sqlite"
LOCK_WAIT_S = 15

DAMAGED = "it is damaged, and should be restored from a backup"
CAUSES = {
    "BUSY": "another program has locked it",
    "FULL": "the disk is full",
    "IOERR": "the disk is full or failing",
    "READONLY": "it or its folder is read-only",
    "CANTOPEN": "its folder is read-only, or it has gone",
    "CORRUPT": DAMAGED,
    "NOTADB": DAMAGED,
}


def create_store(path: Path) -> None:
    """Write an empty store, unless the file exists."""
    with closing(sqlite3.connect(":memory:", isolation_level=None)) as db:
        for statement in SCHEMA:
            db.execute(statement)
        contents = db.serialize()
    with suppress(FileExistsError), path.open("xb", buffering=0) as file:
        try:
            file.write(contents)
            os.fsync(file.fileno())
        except OSError:
            path.unlink()
            raise


class Store:
    """Plain SQL over short-lived connections, so that any thread or process may call it."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._address = f"file:{quote(os.fsencode(path))}?mode=rw"  # never creates the file
        # SQLite makes a blocked writer sleep and poll; threads queue faster on a lock.
        self._turn = threading.RLock()
        with self.reading() as db:
            found = _format_of(db)
        if found == 0:
            raise StoreError(f"Cannot use {path}: it is empty, so {DAMAGED}.")
        if found > FORMAT:
            raise StoreError(
                f"{path} has store format {found}, written by a newer Tremorlens; "
                f"this one reads up to format {FORMAT}. Upgrade Tremorlens to open it."
            )
        if found < FORMAT:
            self._migrate()

    def _migrate(self) -> None:
        """One transaction, so that a kill leaves the old format whole."""
        writable = all(
            os.access(place, os.W_OK, effective_ids=os.access in os.supports_effective_ids)
            for place in (self.path, self.path.parent)
        )
        if not writable:
            # An archived project is read through a migrated copy, and still refuses changes.
            self._copy_folder = tempfile.TemporaryDirectory()
            copy = shutil.copyfile(self.path, Path(self._copy_folder.name, self.path.name))
            self._address = f"file:{quote(os.fsencode(copy))}?mode=rw"
        with self.writing(foreign_keys=False) as db:
            if _format_of(db) == 1:  # unless another process was quicker
                migrate_format_1(db)
                add_format_1_sources(db, self.path.parent)
        if not writable:
            self._address = self._address.removesuffix("rw") + "ro"

    @contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        try:
            with self._turn:
                db = sqlite3.connect(
                    self._address, timeout=LOCK_WAIT_S, isolation_level=None, uri=True
                )
                with closing(db):
                    yield db
        except sqlite3.DatabaseError as error:
            name = getattr(error, "sqlite_errorname", "")
            cause = next((text for code, text in CAUSES.items() if code in name), error)
            raise StoreError(f"Cannot use {self.path}: {cause}. Nothing was changed.") from error

    @contextmanager
    def writing(self, foreign_keys: bool = True) -> Iterator[sqlite3.Connection]:
        """One transaction; closing the connection rolls back whatever was not committed.

        Until its first write, the block can also use ``reading``, and nobody can change what it
        reads. So a check and the write that depends on it cannot be separated.
        """
        with self.reading() as db:
            db.execute("PRAGMA synchronous = EXTRA")
            db.execute("PRAGMA recursive_triggers = ON")
            db.execute(f"PRAGMA foreign_keys = {foreign_keys}")
            db.execute("BEGIN IMMEDIATE")
            yield db
            db.execute("COMMIT")

    def identity(self) -> str:
        """Tells this project from another served later at the same address."""
        with self.reading() as db:
            return db.execute("SELECT id FROM project").fetchone()[0]


def _format_of(db: sqlite3.Connection) -> int:
    return db.execute("PRAGMA user_version").fetchone()[0]
