"""A data set's remembered sources, and what the last update made of each."""

import json
import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Literal
from uuid import uuid4

from tremorlens.data.errors import InputError
from tremorlens.data.remembered import RememberedSource
from tremorlens.data.store.changes import append_change, read_details
from tremorlens.workflows.core.access import acting_name
from tremorlens.workflows.core.dataset import Dataset
from tremorlens.workflows.core.storage import CACHE

State = Literal["added", "unchanged", "waiting", "question", "skipped"]


@dataclass(frozen=True)
class SourceUpdate:
    """What an update did with one remembered source.

    Attributes
    ----------
    dataset, source
        The data set's name, and the files, folder or service.
    state
        ``added``; ``unchanged``; ``waiting`` for a file that is still being written; ``question``
        where a person must import the files; or ``skipped`` where the source cannot be reached.
    message
        The counts, or the cause.
    checked_at
        When, in UTC.
    """

    dataset: str
    source: str
    state: State
    message: str
    checked_at: str

    def __str__(self) -> str:
        return f"“{self.dataset}”, {self.source}: {self.message}"


@dataclass(frozen=True)
class Known:
    """A source, with the state of its files and their hashes when it was last read."""

    source: RememberedSource
    import_number: int
    seen: dict[str, Any]
    hashes: dict[str, str] = field(default_factory=dict)
    last_update: SourceUpdate | None = None


def _path(dataset: Dataset) -> Path:
    return dataset.root / CACHE / f"updates-{dataset.record.id}.json"


def _read(dataset: Dataset) -> dict[str, Any]:
    try:
        return json.loads(_path(dataset).read_bytes())
    except (OSError, ValueError):  # without it, the sources are only read once more
        return {}


def known_sources(dataset: Dataset) -> list[Known]:
    """The sources of the standing imports, in the order in which they were last read.

    An update that was undone still counts as read, or the next round would bring it back.
    """
    latest, standing, noted = {}, set(), _read(dataset)
    for record in dataset.imports():
        if remembered := record.report.remembered:
            source = RememberedSource(**remembered["source"])
            latest[source.key] = Known(
                source, record.number, remembered["seen"], record.report.hashes
            )
            if not record.undone:
                standing.add(source.key)
    for change in dataset.changes().standing("forget-source"):
        key = read_details(dataset.store, change)
        if key in latest and latest[key].import_number < change.number:
            standing.discard(key)
    sources = []
    for key in standing:
        known, note = latest[key], noted.get(key, {})
        if note.get("import_number") == known.import_number:
            last = SourceUpdate(**note["update"])
            known = Known(known.source, known.import_number, note["seen"], known.hashes, last)
        sources.append(known)
    return sorted(sources, key=lambda known: known.import_number)


def forget_source(dataset: Dataset, known: Known) -> None:
    """No update reads the source again, until a person imports from it. Its events stay."""
    dataset.check_may_change()
    with dataset.store.writing() as db:
        who = acting_name("")
        append_change(db, dataset.record.id, "forget-source", who, details=known.source.key)


def forget_place(datasets: Sequence[Dataset], place: str) -> list[tuple[str, str]]:
    """Forget every source that reads a place. Returns each one's data set and description."""
    every = [(dataset, known) for dataset in datasets for known in known_sources(dataset)]
    spellings = {place, os.path.realpath(Path(place).expanduser())}
    chosen = [
        (dataset, known)
        for dataset, known in every
        if spellings & {*known.source.all_places, *map(os.path.realpath, known.source.all_places)}
    ]
    if not chosen:
        names = ", ".join(str(known.source) for _, known in every[-10:]) or "none"
        raise InputError(f"{place} is not a remembered source. The latest are: {names}.")
    for dataset, known in chosen:
        forget_source(dataset, known)
    return [(dataset.name, str(known.source)) for dataset, known in chosen]


def note_updates(dataset: Dataset, updates: dict[str, tuple[SourceUpdate, dict[str, Any]]]) -> None:
    """By the key of a source: what became of it, and the state of its files as last read."""
    notes = _read(dataset)
    for known in known_sources(dataset):
        if known.source.key in updates:
            update, seen = updates[known.source.key]
            note = {"import_number": known.import_number, "seen": seen, "update": asdict(update)}
            notes[known.source.key] = note
    draft = _path(dataset).with_name(f".{uuid4().hex}.json")
    with suppress(OSError):
        draft.parent.mkdir(exist_ok=True)
        draft.write_text(json.dumps(notes), encoding="utf-8")
        draft.replace(_path(dataset))
