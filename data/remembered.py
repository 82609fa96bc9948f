"""Where an import came from, so that an update can read the same place again."""

import hashlib
import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from itertools import chain
from pathlib import Path
from typing import Any

from tremorlens.data.events.fdsn_client import is_service
from tremorlens.data.events.fdsn_events import is_event_query
from tremorlens.data.events.waveform_files import files_in
from tremorlens.data.options import ReadOptions
from tremorlens.data.plan import Plan


def is_remote(place: str) -> bool:
    return is_event_query(place) or is_service(place)


def files_at(places: Iterable[str]) -> list[Path]:
    """The files that the places name or hold. A service has none."""
    paths = [Path(place) for place in places if not is_remote(place)]
    return [file for path in paths for file in (files_in(path) if path.is_dir() else [path])]


def signature(places: Iterable[str]) -> str:
    """Changes when a file there is added, removed or written. No file is read."""
    digest = hashlib.sha256()
    for path in files_at(places):
        try:
            status = path.stat()
        except OSError:  # a broken link, or a file that has just gone
            continue
        digest.update(ascii((str(path), status.st_size, status.st_mtime_ns)).encode())
    return digest.hexdigest()[:20]


@dataclass(frozen=True)
class RememberedSource:
    """The places that an import read, and how. It holds no password.

    ``places`` are the catalogues or the files of a series, and ``waveforms`` the places of the
    events' signals: absolute paths, or services. ``settings`` are the import's other arguments. A
    ``confined`` source was named in a browser, so no name in its files may lead to another file.
    ``companions`` are the places of ``picks``, ``stations`` and ``embeddings``.
    """

    places: Sequence[str]
    waveforms: Sequence[str] = ()
    options: Mapping[str, Any] = field(default_factory=dict)
    settings: Mapping[str, Any] = field(default_factory=dict)
    confined: bool = False
    companions: Mapping[str, Sequence[str]] = field(default_factory=dict)

    @property
    def companion_places(self) -> list[str]:
        return [place for places in self.companions.values() for place in places]

    @property
    def all_places(self) -> list[str]:
        return [*self.places, *self.waveforms, *self.companion_places]

    @property
    def key(self) -> str:
        """A later import of the same catalogue and waveforms takes this source's place."""
        is_attached = not (self.places or self.waveforms)
        return "\n".join(self.all_places if is_attached else [*self.places, "", *self.waveforms])

    def __str__(self) -> str:
        named = self.places or self.waveforms or self.companion_places
        more = f" and {len(named) - 2:,} more" if len(named) > 2 else ""
        return " and ".join(named[:2]) + more

    def read_options(self) -> ReadOptions:
        plans = {key: Plan.from_json(parts) for key, parts in self.options.get("plans", {}).items()}
        return ReadOptions(**vars(Plan.from_json(self.options)), plans=plans)


def remember(
    places: Sequence[object],
    options: ReadOptions,
    waveforms: Sequence[object] = (),
    companions: Mapping[str, Sequence[object]] | None = None,
    **settings: Any,
) -> dict[str, Any]:
    """A source and the state of its files, for a report. Empty if any input was in memory.

    Call it before the files are read, so that the next update sees a change made meanwhile.
    """
    companions = companions or {}
    inputs = [*places, *waveforms, *chain.from_iterable(companions.values())]
    if not all(isinstance(given, str | os.PathLike) for given in inputs):
        return {}

    def absolute(given: object) -> str:
        place = str(given)
        return place if is_remote(place) else str(Path(place).expanduser().absolute())

    # A plan for one named file is left out, since the data set remembers it by the file's columns.
    plans = {key: plan.to_json() for key, plan in options.plans.items() if key == "*"}
    source = RememberedSource(
        [*map(absolute, places)],
        [*map(absolute, waveforms)],
        options.to_json() | {"plans": plans},
        settings,
        companions={kind: [*map(absolute, given)] for kind, given in companions.items() if given},
    )
    return {"source": asdict(source), "seen": seen_now(source)}


def confined_to(path: str, remembered: Mapping[str, Any]) -> dict[str, Any]:
    """The same source, as the file or folder that a browser named in place of the files in it."""
    source = replace(RememberedSource(**remembered["source"]), places=[path], confined=True)
    # Without a state, the first update reads the files, and so misses no change made meanwhile.
    seen = {"places": "", "waveforms": "", "companions": {}, "newest_ns": 0}
    return {"source": asdict(source), "seen": seen}


def companion_signatures(source: RememberedSource) -> dict[str, str]:
    return {kind: signature(places) for kind, places in source.companions.items()}


def seen_now(source: RememberedSource) -> dict[str, Any]:
    """The state of a source's files."""
    return {
        "places": signature(source.places),
        "waveforms": signature(source.waveforms),
        "companions": companion_signatures(source),
        "newest_ns": max(map(changed_at_ns, files_at(source.places)), default=0),
    }


def changed_at_ns(path: Path) -> int:
    """When a file was written or arrived. A copy can keep its old time of writing."""
    try:
        status = path.stat()
    except OSError:
        return 0
    return max(status.st_mtime_ns, status.st_ctime_ns)
