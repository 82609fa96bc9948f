"""Where results are kept: ``cache/<import>/<result and inputs>/<labels>/``, and in memory.

The folder can be deleted at any time. Past its limit, the results used longest ago are removed.
"""

import os
import shutil
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic, TypeVar

from tremorlens.data.errors import InputError
from tremorlens.data.folders import remove_at_once, scratch_folder
from tremorlens.data.results import OUTLINE, load_result, save_result
from tremorlens.workflows.core.memory import Memory

Value = TypeVar("Value")

ANY_LABELS = "any"
LIMIT_VARIABLE = "TREMORLENS_CACHE_GB"
USUAL_LIMIT_GB = 5
IN_USE_S = 600  # these stay even past the limit, or a page could never gather all that it needs
ABANDONED_S = 3600
BLOCK_BYTES = 4096
WRITTEN_BETWEEN_TRIMS = 0.01  # as a share of the limit

impatient = ContextVar("impatient", default=False)
_room_until_trim: dict[Path, float] = {}


class Cache:
    """The results computed from a data set as it was after one import.

    Results under one ``variant`` are never taken for those under another.
    """

    def __init__(self, folder: Path, variant: tuple[int, ...] = ()) -> None:
        self.folder, self.variant = folder, variant
        self.memory = Memory()
        self.marked_at: dict[tuple[str, str], float] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        return Cache, (self.folder, self.variant)


@dataclass(frozen=True)
class Entry(Generic[Value]):
    """The place of one result. Its ``shelf`` holds the same result for other labels too."""

    cache: Cache
    shelf: str
    labels: str = ANY_LABELS
    on_disk: bool = True

    @property
    def path(self) -> Path:
        return self.cache.folder / self.shelf / self.labels

    def read(self) -> Value:
        """Raise KeyError if the result is not kept."""
        slot = self.shelf, self.labels
        try:
            value = self.cache.memory.get(slot)
        except KeyError:
            value = self._load()
            self.cache.memory.put(slot, value)
        if self.on_disk and time.time() - self.cache.marked_at.get(slot, 0) > IN_USE_S / 10:
            self.cache.marked_at[slot] = time.time()
            with suppress(OSError):
                os.utime(self.path)  # tells ``trim``, in any process, that it is in use
        return value

    def _load(self) -> Any:
        if self.on_disk:
            # Absent, damaged or from another version: all heal by recomputing.
            with suppress(Exception):
                return load_result(self.path)
        raise KeyError(self.shelf)

    def is_kept(self) -> bool:
        try:
            self.read()
        except KeyError:
            return False
        return True

    def write(self, value: Value) -> Value:
        if self.on_disk:
            # A full or read-only disk costs time on the next run, not this result.
            with suppress(OSError):
                self._save(value)
        self.cache.memory.put((self.shelf, self.labels), value, alone=not self.on_disk)
        return value

    def _save(self, value: Value) -> None:
        with scratch_folder(self.path.parent) as folder:
            save_result(value, folder)
            shutil.rmtree(self.path, ignore_errors=True)
            folder.rename(self.path)
        root, limit = self.cache.folder.parent, limit_bytes()
        _room_until_trim[root] = _room_until_trim.get(root, 0) - _size(self.path)
        if _room_until_trim[root] < 0:
            _room_until_trim[root] = WRITTEN_BETWEEN_TRIMS * limit
            trim(root, limit)

    def delete(self) -> None:
        """Remove the result for all labels."""
        for labels in self.cache.memory.labellings(self.shelf):
            self.cache.memory.drop((self.shelf, labels))
        if self.path.parent.exists():
            remove_at_once(self.path.parent)

    def labellings(self) -> list[str]:
        """The labels for which the result is kept, the last computed first."""
        written: list[tuple[int, str]] = []
        for outline in self.path.parent.glob(f"[!.]*/{OUTLINE}") if self.on_disk else ():
            with suppress(OSError):
                written.append((outline.stat().st_mtime_ns, outline.parent.name))
        on_disk = [labels for _, labels in sorted(written, reverse=True)]
        return list(dict.fromkeys([*on_disk, *self.cache.memory.labellings(self.shelf)]))


@dataclass(frozen=True)
class Task:
    """The work that fills some entries. It can be sent to another process."""

    name: str
    entries: Sequence[Entry[Any]]
    run: Callable[[], object]
    lasting: bool


class NotReady(Exception):
    """A slow result was asked for inside ``without_waiting``, and is not kept."""

    def __init__(self, task: Task) -> None:
        super().__init__(task.name)
        self.task = task


@contextmanager
def without_waiting() -> Iterator[None]:
    """Let a page find out that a call is long, and hand it to a job."""
    token = impatient.set(True)
    try:
        yield
    finally:
        impatient.reset(token)


def limit_bytes() -> float:
    text = os.environ.get(LIMIT_VARIABLE) or str(USUAL_LIMIT_GB)
    with suppress(ValueError):
        if float(text) >= 0:
            return float(text) * 1e9
    raise InputError(f"{LIMIT_VARIABLE} must be a number of gigabytes, not “{text}”.")


def _size(folder: Path) -> int:
    with os.scandir(folder) as files:
        return sum(max(file.stat().st_size, BLOCK_BYTES) for file in files)


def trim(root: Path, limit: float) -> None:
    """Bring a project's results under ``limit`` bytes, those of earlier imports included."""
    found, now = [], time.time()
    for folder in root.glob("*/*/*/"):
        with suppress(OSError):  # another process may be removing it
            unused_s = now - folder.stat().st_mtime
            if folder.name.startswith(".partial-"):
                if unused_s > ABANDONED_S:  # its job was stopped as it wrote
                    shutil.rmtree(folder)
            elif (folder / OUTLINE).exists():
                found.append((unused_s, _size(folder), folder))
    total = sum(size for _, size, _ in found)
    for unused_s, size, folder in sorted(found, reverse=True):
        if total <= limit or unused_s < IN_USE_S:
            return
        remove_at_once(folder)
        total -= size
        with suppress(OSError):
            folder.parent.rmdir()
