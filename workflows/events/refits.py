"""Which imports are followed by a new fit of the evidence.

The rule reads only what the segments hold. So the same imports always give the same ranking,
whatever has been computed, deleted from the cache or undone on the way.
"""

from collections import Counter
from typing import NamedTuple

import numpy as np

from tremorlens.data.events.segment import EventSegment, Rows
from tremorlens.data.events.stored import StoredEvents

VERSION = 2
# A fit to fewer events than this takes about a second, so it is made again after any change.
FEWEST_KEPT = 1000
# Any other is kept until this share of its events has been added, revised, relabelled or removed,
MOST_CHANGED = 0.2
# or this share has come from channels or sampling rates that it has hardly any traces of,
MOST_UNFAMILIAR = 0.02
FAMILIAR_TRACES = 10
# or this many imports have followed it.
MOST_IMPORTS = 100

Channel = tuple[str, float]


class _Traces(NamedTuple):
    """The usable traces of one segment."""

    rows: list[int]
    channels: list[Channel]


def _usable_traces(segment: EventSegment) -> _Traces:
    if (traces := segment.waveforms()) is None:
        return _Traces([], [])
    usable = traces.problems == ""
    rates = traces.rate_hz[usable].round().tolist()
    channels = list(zip(traces.channels[usable], rates, strict=True))
    return _Traces(traces.event[usable].tolist(), channels)


def rows_to_describe(stored: StoredEvents, position: int) -> Rows:
    """The events that a segment adds, revises, gives a signal or an embedding, or brings back."""
    segment = stored.segments[position]
    added = np.arange(stored.segments[position - 1].size if position else 0, segment.size)
    embedded = segment.array("embedded_rows") if segment.embedding_names else added
    return np.unique(np.r_[added, segment.revised, segment.signal_rows, segment.restored, embedded])


def fitted_segments(stored: StoredEvents) -> list[int]:
    """The positions in ``stored.segments`` that have a fit. The last one is in use."""
    if len(stored.segments) == 1:
        return [0]
    relabelled = Counter(edit.segment for edit in stored.label_edits)
    usable = np.zeros(len(stored), bool)
    traces_of: Counter[Channel] = Counter()
    familiar: set[Channel] = set()
    fits: list[int] = []
    embedded: list[str] = []
    fitted = changed = unfamiliar = 0
    for position, segment in enumerate(stored.segments):
        usable[segment.rows] = segment.problems == ""
        described = rows_to_describe(stored, position)
        changed += len(described) + len(segment.removed) + relabelled[position]
        rows, channels = _usable_traces(segment)
        traces_of.update(channels)
        known = {row for row, channel in zip(rows, channels, strict=True) if channel in familiar}
        unfamiliar += len(set(rows) - known)
        earlier, embedded = embedded, segment.embedding_names or embedded
        if (
            not fits
            or embedded != earlier
            or changed > (MOST_CHANGED * fitted if fitted >= FEWEST_KEPT else 0)
            or unfamiliar > MOST_UNFAMILIAR * fitted
            or position - fits[-1] > MOST_IMPORTS
            # A matrix comes whole each time, so it has no part that is new.
            or (len(described) and "dissimilarities" in stored.evidence)
        ):
            fits.append(position)
            familiar = {channel for channel, n in traces_of.items() if n >= FAMILIAR_TRACES}
            fitted, changed, unfamiliar = int(usable.sum()), 0, 0
    return fits
