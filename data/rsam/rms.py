"""RMS amplitude in a band, from continuous waveforms, a day at a time."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from tremorlens.data.errors import Choice, InputError
from tremorlens.data.events.filled_gaps import filled_samples
from tremorlens.data.events.matching import Progress, TraceSelection
from tremorlens.data.events.traces import SECOND, Segment
from tremorlens.data.events.waveform_files import Unreadable, WaveformReader, sds_span
from tremorlens.data.report import ImportReport
from tremorlens.data.series.grid import MAX_SAMPLES, Readings
from tremorlens.data.text import counted, listing

DAY = 86_400 * SECOND
MIN_COVERAGE = 0.5
"""A window with less of its time recorded than this is a gap."""
_BLOCK = 1 << 18


@dataclass(frozen=True)
class RmsSettings:
    """``channels`` are patterns such as ``MV.*.*.BHZ``; with none, the vertical ones are used."""

    band_hz: tuple[float, float] = (0.5, 5.5)
    window_s: float = 600.0
    channels: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if not 1e-3 <= self.band_hz[0] < self.band_hz[1]:
            raise InputError("The band is two frequencies in Hz, the lower first, like 0.5 5.5.")
        if not 1 <= self.window_s <= 86_400:
            raise InputError("The window must last from 1 second to 1 day.")


def _recorded_runs(absent: np.ndarray) -> list[list[int]]:
    if not absent.any():
        return [[0, len(absent)]]
    return np.flatnonzero(np.diff(absent, prepend=True, append=True)).reshape(-1, 2).tolist()


class _Channel:
    """Sums of squares by window. The filter runs on across files, and restarts after a gap."""

    def __init__(self, settings: RmsSettings) -> None:
        self.band_hz, self.window_ns = settings.band_hz, round(settings.window_s * SECOND)
        self.covered: list[tuple[int, int]] = []
        self.sums: list[np.ndarray] = []
        self.filled_s = 0.0
        self._end_ns, self._rate_hz = 0, 0.0

    def add(self, segment: Segment) -> None:
        for piece in self._not_yet_covered(segment):
            filled = filled_samples(piece.samples, piece.rate_hz)
            self.filled_s += np.count_nonzero(filled) / piece.rate_hz
            absent = (
                filled if piece.samples.dtype.kind != "f" else filled | ~np.isfinite(piece.samples)
            )
            for start, stop in _recorded_runs(absent):
                for first in range(start, stop, _BLOCK):
                    start_ns = (piece.start_ns or 0) + round(first / piece.rate_hz * SECOND)
                    block = piece.samples[first : min(first + _BLOCK, stop)]
                    self._add_block(piece._replace(start_ns=start_ns, samples=block))

    def _not_yet_covered(self, segment: Segment) -> Iterator[Segment]:
        """Archives repeat records, and files overlap at their ends."""
        start, end = segment.start_ns or 0, segment.end_ns
        touching = sorted(span for span in self.covered if span[0] <= end and span[1] >= start)
        edges = [start, *(edge for span in touching for edge in span), end]
        self.covered = [span for span in self.covered if span not in touching]
        self.covered.append((min(edges), max(edges)))
        for low, high in zip(edges[::2], edges[1::2], strict=True):
            if high > low:
                yield segment if (low, high) == (start, end) else segment.cut(low, high)

    def _add_block(self, block: Segment) -> None:
        from tremorlens.data.rsam.band_energy import BandEnergy  # slow to load

        start, rate, samples = block.start_ns or 0, block.rate_hz, block.samples
        new_rate = abs(self._rate_hz / rate - 1) > 1e-4
        if new_rate:
            self._filter = BandEnergy(self.band_hz, rate)
        if new_rate or abs(start - self._end_ns) > 1.5 * SECOND / rate:
            self._filter.restart(float(samples[0]))
        self._end_ns, self._rate_hz = block.end_ns, rate
        windows = np.arange(start // self.window_ns, (block.end_ns - 1) // self.window_ns + 1)
        firsts = np.ceil((windows * self.window_ns - start) / SECOND * rate - 1e-6).astype(int)
        counts = np.diff(firsts.clip(0, len(samples)), append=len(samples))
        windows, firsts, counts = (
            windows[counts > 0],
            firsts[counts > 0].clip(0),
            counts[counts > 0],
        )
        # A dead channel is a gap, not a quiet volcano.
        live = np.maximum.reduceat(samples, firsts) > np.minimum.reduceat(samples, firsts)
        energy = self._filter.sums(samples, firsts) / rate
        self.sums.append(np.stack([windows, energy * live, counts / rate * live]))

    def readings(self, name: str) -> Readings:
        windows, energy, seconds = np.concatenate(self.sums, axis=1)
        first = int(windows.min())
        if windows.max() - first > MAX_SAMPLES:
            raise InputError(f"{name} spans over {MAX_SAMPLES:,} windows. Choose a longer window.")
        slots = (windows - first).astype(np.int64)
        energy, seconds = np.bincount(slots, energy), np.bincount(slots, seconds)
        enough = seconds >= MIN_COVERAGE * self.window_ns / SECOND
        values = np.sqrt(np.divide(energy, seconds, out=np.full(len(energy), np.nan), where=enough))
        return Readings(name, (first + np.arange(len(values))) * self.window_ns, values, "counts")


def _names(channels: Sequence[str]) -> dict[str, str]:
    """The station's name, where that is enough to tell a channel from the others."""
    stations = {channel: channel.split(".")[1] for channel in channels}
    shared = Counter(stations.values())
    return {
        c: station if station and shared[station] == 1 else c for c, station in stations.items()
    }


def _survey(
    files: Sequence[Path], reader: WaveformReader, report: ImportReport, progress: Progress
) -> dict[Path, tuple[set[str], int, int]]:
    """Each file's channels, start and end."""
    found = {}
    for done, path in enumerate(files):
        progress("Looking through waveform files", done, len(files))
        try:
            spans = [day] if (day := sds_span(path)) else reader.spans(path)
        except Unreadable:
            report.set_aside.append(f"{path.name} is damaged.")
            continue
        if spans:
            channels, starts, ends = zip(*spans, strict=True)
            found[path] = set(channels), min(starts), max(ends)
    return found


def _days(path: Path, start: int, end: int, reader: WaveformReader) -> Iterator[list[Segment]]:
    if 2 * DAY < end - start < 4000 * DAY and reader.reads_in_parts(path):
        for day in range(start, end, DAY):
            yield reader.segments(path, (day, day + DAY))
    else:
        yield reader.segments(path)


def _while_reading(days: Iterable[list[Segment]], add: Callable[[list[Segment]], None]) -> None:
    """Add each day in a second thread while this one reads the next. Two days are held at most."""
    with ThreadPoolExecutor(1) as worker:
        adding = worker.submit(add, [])
        for day in days:
            adding.result()
            adding = worker.submit(add, day)
        adding.result()


def rms_readings(
    files: Sequence[Path],
    reader: WaveformReader,
    settings: RmsSettings,
    report: ImportReport,
    progress: Progress,
    loaded: Sequence[Segment] = (),
) -> list[Readings]:
    """From files and from ``loaded`` segments. A value is stamped with its window's start."""
    found = _survey(files, reader, report, progress)
    present = {channel for channels, _, _ in found.values() for channel in channels}
    present |= {segment.channel for segment in loaded}
    wanted = set(filter(TraceSelection(None, settings.channels or ("*Z",)).wants, present))
    wanted = wanted if wanted or settings.channels else present
    channels: dict[str, _Channel] = defaultdict(lambda: _Channel(settings))
    too_slow = set()
    paths = sorted((path for path in found if found[path][0] & wanted), key=lambda p: found[p][1])

    def read() -> Iterator[list[Segment]]:
        yield list(loaded)
        for done, path in enumerate(paths):
            progress("Computing RMS", done, len(paths))
            try:
                yield from _days(path, found[path][1], found[path][2], reader)
            except Unreadable:
                report.set_aside.append(f"{path.name} is damaged.")

    def add(segments: list[Segment]) -> None:
        for segment in sorted(segments, key=lambda segment: segment.end_ns):
            if segment.channel not in wanted or segment.start_ns is None:
                continue
            if segment.rate_hz <= 2 * settings.band_hz[1]:
                too_slow.add(segment.channel)
            else:
                channels[segment.channel].add(segment)

    _while_reading(read(), add)
    band = f"{settings.band_hz[0]:g} to {settings.band_hz[1]:g} Hz"
    if not (used := sorted(name for name, channel in channels.items() if channel.sums)):
        raise InputError(
            f"No chosen channel has dated samples that reach {band}. "
            f"The files hold {listing(sorted(present)) or 'no readable channel'}."
        )
    if filled := [f"{c} ({channels[c].filled_s:,.6g} s)" for c in used if channels[c].filled_s]:
        report.set_aside.append(
            f"Gaps that were filled with a marker or with zeros are gaps: {listing(filled)}."
        )
    if too_slow:
        report.set_aside.append(f"Sampled too slowly for {band}: {listing(sorted(too_slow))}.")
    if others := sorted(present - wanted):
        report.set_aside.append(f"Channels that were not chosen: {listing(others)}.")
        report.offer(report.set_aside[-1], Choice("channels"))
    source = counted(len(paths), "waveform file") if paths else counted(len(loaded), "trace")
    report.read.append(
        f"RMS from {band} over {settings.window_s:g} s, from {source} of {listing(used)}."
    )
    return [channels[channel].readings(name) for channel, name in _names(used).items()]
