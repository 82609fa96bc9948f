"""What one import added to a data set of events: a folder of JSON and arrays that never changes.

``events.json``, ``times.npy``
    The events that are new or changed, and the rows of those that the source deleted.
``cells.json``, ``origins.json``, ``event_of_row.npy``
    The source rows that no earlier segment holds.
``listing.json``
    The imported copy of the catalogue, as runs of the source rows of all segments.
``features.npy``, or ``samples.npy`` with ``traces.json`` and its arrays, or ``dissimilarities.npy``
    The evidence that is new or changed.
``embeddings.npy``, ``embedded_rows.npy``
    The embeddings or features beside waveforms that are new or changed, and their rows.
``files.npy``
    The waveform files that were opened, so that a later import need not open them again.

A first import holds every event and source row in order, so it leaves out the row numbers and the
listing. So does each folder of store format 1. Such a segment is complete, and supersedes those
before it.
"""

import json
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tremorlens.data.arrays import load_array
from tremorlens.data.errors import DamageError
from tremorlens.data.events.catalogue import Layout
from tremorlens.data.events.waveforms import Waveforms
from tremorlens.data.tables.table import Texts

Rows = NDArray[np.intp]


class SourceChange(NamedTuple):
    """Under store format 1, a copy imported at ``imported_at`` changed an event's label."""

    event_id: str
    earlier: str
    label: str
    imported_at: str


def as_texts(values: list[str]) -> Texts:
    return np.array(values, dtype=object)


class EventSegment:
    """Rows are those of the data set. An event keeps its row, and new events are appended."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        events = self.json("events")
        self.is_complete = "rows" not in events
        self.ids, self.labels = as_texts(events["ids"]), as_texts(events["labels"])
        self.problems = as_texts(events["problems"])
        self.times: NDArray[np.datetime64] = self.array("times")
        self.size: int = events.get("size", len(self.ids))
        """How many rows the data set has with this segment."""
        self.rows: Rows = np.arange(self.size) if self.is_complete else _rows(events["rows"])
        """The rows that ``ids``, ``labels``, ``problems`` and ``times`` describe."""
        self.removed = _rows(events.get("removed", []))
        """The rows that the source deleted."""
        self.restored = _rows(events.get("restored", []))
        """The rows that the source had deleted, and lists again."""
        self.revised = _rows(events.get("revised", []))
        """The earlier rows whose signal, time, problem or cells other than the label changed."""
        self.moved = _rows(events.get("moved", []))
        """The earlier rows whose time, id or waveform files changed in the catalogue."""
        self.layout = Layout(**events["layout"])
        self.formats: list[str] = events["formats"]
        self.feature_names: list[str] = events["feature_names"]
        self.embedding_names: list[str] = events.get("embedding_names", [])
        """The columns of the embeddings in this folder; none if it holds none."""
        self.evidence: list[str] = events["evidence"]
        """Which of ``waveforms``, ``features`` and ``dissimilarities`` this folder holds."""
        self.source_changes = [SourceChange(*entry) for entry in events.get("source_changes", [])]
        self.has_file_list: bool = events.get("has_file_list", False)
        self.has_listing: bool = events.get("has_listing", True)
        """False where evidence was attached with no catalogue."""
        self._columns: list[str] | None = events.get("columns")
        self._signal_rows = _rows(events["signal_rows"]) if "signal_rows" in events else None

    def json(self, name: str) -> Any:
        path = self.folder / f"{name}.json"
        try:
            return json.loads(path.read_bytes())
        except (FileNotFoundError, ValueError) as error:
            raise DamageError(path) from error

    def array(self, name: str) -> NDArray[Any]:
        """A copy in memory, which holds no file open."""
        return np.array(load_array(self.folder / f"{name}.npy"))

    @cached_property
    def columns(self) -> list[str]:
        return list(self.json("cells")) if self._columns is None else self._columns

    @cached_property
    def signal_rows(self) -> Rows:
        """The rows that get features or traces here, in order. They lose those that they had."""
        if self._signal_rows is not None:
            return self._signal_rows
        if "waveforms" in self.evidence:
            return np.unique(self.array("event"))
        return self.rows if "features" in self.evidence else _rows([])

    def features(self) -> NDArray[np.float64] | None:
        """``signal_rows`` by ``feature_names``."""
        return load_array(self.folder / "features.npy") if "features" in self.evidence else None

    def waveforms(self) -> Waveforms | None:
        """The traces of ``signal_rows``, timed from the events' times as they were then."""
        if "waveforms" not in self.evidence:
            return None
        texts = self.json("traces")
        return Waveforms(
            load_array(self.folder / "samples.npy"),
            self.array("offsets"),
            self.array("rate_hz"),
            self.array("event"),
            as_texts(texts["channels"]),
            self.array("start_s"),
            as_texts(texts["problems"]),
        )


def _rows(numbers: list[int]) -> Rows:
    return np.array(numbers, dtype=np.intp)


def write_json(folder: Path, name: str, contents: Any) -> None:
    (folder / f"{name}.json").write_text(json.dumps(contents, separators=(",", ":")), "ascii")
