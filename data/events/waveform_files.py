"""Waveform files, through ObsPy's format plug-ins.

``obspy.read`` spends most of its time finding the plug-in again for each file. It also unpickles
files, expands wildcards and fetches addresses, none of which a data file should cause.
"""

import bz2
import gzip
import os
import re
import tempfile
import warnings
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache, cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from tremorlens.data.events.traces import SECOND, Segment, seed_id

MAX_UNPACKED_BYTES = 1024**3
DAY_FILE_BYTES = 2**21
SDS_NAME = re.compile(r"([\w-]*)\.([\w-]+)\.([\w-]*)\.(\w+)\.[A-Z]\.(\d{4})\.(\d{3})")
# These formats name further files, which could be anywhere on the machine.
_INDIRECT = ("CSS", "NNSA_KB_CORE")
_UNPACKERS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open}
_LATEST_NS = 2**63 - 10**18


class Unreadable(Exception):
    """The file is not a waveform, or is damaged."""


class Span(NamedTuple):
    """When a channel has data in a file."""

    channel: str
    start_ns: int
    end_ns: int


def files_in(folder: Path) -> list[Path]:
    """Every file under a folder that is not hidden, in order of name."""
    found, seen = [], set()
    for parent, folders, names in os.walk(folder, followlinks=True):
        if (real := os.path.realpath(parent)) in seen:
            folders.clear()
            continue
        seen.add(real)
        folders[:] = sorted(name for name in folders if not name.startswith((".", "__MACOSX")))
        base = Path(parent)
        found += [base / name for name in sorted(names) if not name.startswith(".")]
    return found


@cache
def _plugin(format: str, function: str) -> Callable[..., Any]:
    from importlib.metadata import entry_points

    return entry_points(group=f"obspy.plugin.waveform.{format}")[function].load()


class WaveformReader:
    """Tries the last file's format first. If ``confined``, no file can lead to another."""

    def __init__(self, confined: bool = False) -> None:
        self._barred = {"PICKLE", *(_INDIRECT if confined else ())}
        self._likely = "MSEED"

    @cached_property
    def _formats(self) -> list[str]:
        from obspy.core.util.base import ENTRY_POINTS

        return [name for name in ENTRY_POINTS["waveform"] if name not in self._barred]

    def _format_of(self, path: Path) -> str | None:
        for format in (self._likely, *self._formats):
            # A check for one format may trip over a file of another.
            with suppress(Exception):
                if _plugin(format, "isFormat")(str(path)):
                    # The loose checks far down the list would claim files of other formats.
                    self._likely = format if format in self._formats[:4] else self._likely
                    return format
        return None

    def is_waveform(self, path: Path) -> bool:
        with warnings.catch_warnings(action="ignore"):
            return path.suffix.lower() in _UNPACKERS or self._format_of(path) is not None

    def reads_in_parts(self, path: Path) -> bool:
        return self._format_of(path) == "MSEED"

    def segments(self, path: Path, between_ns: tuple[int, int] | None = None) -> list[Segment]:
        """``between_ns`` lets miniSEED skip the rest; other formats are read whole."""
        options = {}
        if between_ns:
            from obspy import UTCDateTime

            start, end = (UTCDateTime(ns=edge) for edge in between_ns)
            options = {"starttime": start, "endtime": end}
        return [
            Segment(channel, None if 0 <= start < 3600 * SECOND else start, rate, trace.data)
            for channel, start, rate, trace in self._traces(path, **options)
            if trace.data.dtype.kind in "fiu"
        ]

    def spans(self, path: Path) -> list[Span]:
        """What a file covers, from its headers alone."""
        return [
            Span(channel, start, start + round(trace.stats.npts / rate * SECOND))
            for channel, start, rate, trace in self._traces(path, headonly=True)
        ]

    def _traces(self, path: Path, **options: Any) -> list[tuple[str, int, float, Any]]:
        try:
            with warnings.catch_warnings(), np.errstate(all="ignore"):
                warnings.simplefilter("ignore")
                stream = self._stream(path, options)
        except Exception as error:  # the plug-ins raise anything, down to a bare Exception
            raise Unreadable(path.name) from error
        traces = []
        for trace in stream:
            stats = trace.stats
            start, rate = stats.starttime.ns, float(stats.sampling_rate)
            if 1e-3 <= rate <= 1e7 and abs(start) < _LATEST_NS:
                channel = seed_id(stats.network, stats.station, stats.location, stats.channel)
                traces.append((channel, start, rate, trace))
        return traces

    def _stream(self, path: Path, options: dict[str, Any]) -> Iterable[Any]:
        if not path.is_file():
            raise FileNotFoundError(path)
        if unpack := _UNPACKERS.get(path.suffix.lower()):
            with unpack(path) as packed, tempfile.TemporaryDirectory() as folder:
                plain = Path(folder, "waveform")
                if plain.write_bytes(packed.read(MAX_UNPACKED_BYTES + 1)) > MAX_UNPACKED_BYTES:
                    raise ValueError("too large")
                return self._stream(plain, options)
        if (format := self._format_of(path)) is None:
            raise ValueError("unknown format")
        read = _plugin(format, "readFormat")
        if format == "MSEED" and not options and path.stat().st_size >= DAY_FILE_BYTES:
            from tremorlens.data.events.steim import unpack as unpack_steim  # slow to load

            stream = read(str(path), headonly=True)
            if unpacked := unpack_steim(path, stream):
                for trace, samples in zip(stream, unpacked, strict=True):
                    trace.data = samples
                return stream
        if format == "MSEED" and path.stat().st_size < 2**20:
            with path.open("rb") as file:  # quicker than the memory map that a name gets
                return read(file, **options)
        return read(str(path), **options)


def sds_span(path: Path) -> Span | None:
    """The channel and day that a file's name promises in an SDS archive."""
    if not (match := SDS_NAME.fullmatch(path.name)) or not 1700 < int(match[5]) < 2250:
        return None
    day = np.datetime64(match[5], "D") + (int(match[6]) - 1)
    start = int(day.astype("datetime64[ns]").astype(np.int64))
    return Span(seed_id(*match.group(1, 2, 3, 4)), start, start + 86400 * SECOND)
