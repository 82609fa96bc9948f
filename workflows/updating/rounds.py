"""One round of updating: each remembered source is read if its files have changed."""

import time
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from tremorlens.data.errors import InputError, StoreError
from tremorlens.data.remembered import (
    RememberedSource,
    companion_signatures,
    files_at,
    is_remote,
    seen_now,
    signature,
)
from tremorlens.data.store.records import utc_now
from tremorlens.workflows.core.access import Reach
from tremorlens.workflows.core.dataset import Dataset
from tremorlens.workflows.core.folder import ProjectFolder
from tremorlens.workflows.core.pending import ImportPreview
from tremorlens.workflows.updating.reading import read_again
from tremorlens.workflows.updating.status import (
    Known,
    SourceUpdate,
    State,
    known_sources,
    note_updates,
)

# A file this fresh may be unfinished. One that is older and cannot be read needs a person.
FRESH_S = 60
# How long a file that has just been written must stay as it is.
STEADY_S = 1
LINE_FORMATS = (".csv", ".tsv", ".txt")
NOTHING_NEW = "Nothing is new."
STILL_WRITTEN = "A file is still being written, so it waits for the next update."


def _stays_within(source: RememberedSource, reach: Reach) -> bool:
    """The places may be allowed, and a link in them still lead elsewhere."""
    return all(map(reach.allows, files_at(source.all_places)))


def _age_s(path: Path) -> float:
    return abs(time.time() - path.stat().st_mtime)


def _ends_mid_line(path: Path) -> bool:
    if path.suffix.lower() not in LINE_FORMATS:
        return False
    with path.open("rb") as file:
        file.seek(max(path.stat().st_size - 2, 0))
        return not file.read().rstrip(b"\0").endswith((b"\n", b"\r"))  # UTF-16 ends in a zero


def _has_news(preview: ImportPreview) -> bool:
    return any(count.new or count.changed or count.removed for count in preview.counts.values())


@dataclass(frozen=True)
class Round:
    """With a ``reach``, a browser asked for the round, and only what it may read is read."""

    project: ProjectFolder
    reach: Reach | None = None
    credentials: tuple[str, str] | None = None

    def _why_skipped(self, source: RememberedSource) -> str:
        places = source.all_places
        if self.reach is not None and not self.reach.covers(places):
            return "The server was not allowed to read this for a browser."
        paths = [Path(place) for place in places if not is_remote(place)]
        if gone := [path for path in paths if not path.exists()]:
            return f"{gone[0]} is no longer there."
        bounds = self.reach or (Reach(paths) if source.confined else None)
        if bounds and not _stays_within(source, bounds):
            return "A link there leads out of the folders that may be read."
        if source.settings.get("signs_in") and self.credentials is None:
            return "The service needs a user name and a password, which are never stored."
        return ""

    def _import(self, dataset: Dataset, known: Known, seen: dict[str, Any]) -> tuple[State, str]:
        source = known.source
        same_files = seen["places"] == known.seen["places"]
        same_files = same_files and not any(map(is_remote, source.places))
        before = known.seen.get("companions", {})
        unchanged = [kind for kind, now in seen["companions"].items() if now == before.get(kind)]
        same_companions = len(unchanged) == len(source.companions)
        if same_files and same_companions and seen["waveforms"] == known.seen["waveforms"]:
            return "unchanged", NOTHING_NEW
        documents = files_at([*source.places, *source.companion_places])
        fresh = [path for path in documents if _age_s(path) < FRESH_S]
        if any(_age_s(path) < STEADY_S for path in fresh):
            time.sleep(STEADY_S)
        if not (same_files and same_companions) and any(map(_ends_mid_line, fresh)):
            return "waiting", STILL_WRITTEN
        reading = read_again(
            self.project,
            dataset,
            source,
            since_ns=known.seen["newest_ns"],
            same_catalogue=same_files,
            unchanged=unchanged,
            confined=source.confined or self.reach is not None,
            credentials=self.credentials,
        )
        try:
            with reading as pending:
                preview = pending.preview
                read = signature(source.places), companion_signatures(source)
                if read != (seen["places"], seen["companions"]):
                    return "waiting", STILL_WRITTEN
                # Files that were only touched must not take back what a later import brought.
                is_old = known.hashes and preview.report.hashes == known.hashes
                counts = preview.counts.values()
                takes_back = is_old and any(count.changed or count.removed for count in counts)
                if takes_back or not (_has_news(preview) or dataset.kind == "events"):
                    return "unchanged", NOTHING_NEW
                preview.report.remembered = {"source": asdict(source), "seen": seen}
                version = dataset.live.data_version
                if pending.run().data_version == version:
                    return "unchanged", NOTHING_NEW
        except InputError as error:
            return ("waiting", f"{STILL_WRITTEN} {error}") if fresh else ("question", str(error))
        if _has_news(preview):
            return "added", " ".join(preview.sentences()[1:])
        return "added", "New waveforms." if same_companions else "New picks or stations."

    def _update(self, dataset: Dataset, known: Known) -> tuple[SourceUpdate, dict[str, Any]]:
        state: State = "skipped"
        seen = known.seen
        if not (message := self._why_skipped(known.source)):
            now = seen_now(known.source)
            try:
                state, message = self._import(dataset, known, now)
            except (StoreError, OSError) as error:  # such as another import, or a file that moved
                state, message = "waiting", str(error)
            seen = now if state in ("added", "unchanged") else seen
        return SourceUpdate(dataset.name, str(known.source), state, message, utc_now()), seen

    def run(self, datasets: Sequence[Dataset]) -> list[SourceUpdate]:
        done = []
        for dataset in datasets:
            dataset.check_may_change()
            updates = {
                known.source.key: self._update(dataset, known) for known in known_sources(dataset)
            }
            if updates:
                note_updates(dataset, updates)
            done += [update for update, _ in updates.values()]
        return done
