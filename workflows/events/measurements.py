"""Each event's measurements, which are kept with the import that brought its waveforms."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from tremorlens.analysis.measurements import VERSION, TraceMeasurements, measure
from tremorlens.analysis.mislabels.traces import Traces
from tremorlens.data.errors import InputError
from tremorlens.data.events.segment import EventSegment
from tremorlens.data.events.stationxml import VELOCITY
from tremorlens.data.events.stored import StoredEvents
from tremorlens.data.events.traces import event_times_ns
from tremorlens.data.text import counted
from tremorlens.workflows.core.cache import Cache
from tremorlens.workflows.core.progress import report_progress
from tremorlens.workflows.core.results import no_inputs, result
from tremorlens.workflows.events.dataset import EventsDataset

PEAK_VELOCITY = "peak_velocity_um_s"
MEASUREMENTS = {
    "onset_s": ("Onset", "s"),
    "duration_s": ("Duration", "s"),
    "peak_amplitude": ("Peak amplitude", "counts"),
    PEAK_VELOCITY: ("Peak velocity", VELOCITY),
    "dominant_hz": ("Dominant frequency", "Hz"),
    "frequency_index": ("Frequency index", ""),
    "rise_time_s": ("Rise time", "s"),
    "snr": ("Signal-to-noise ratio", ""),
}
"""Each one's column, with its title and unit."""


@dataclass(frozen=True)
class EventMeasurements:
    """One value per catalogue row, from the event's clearest trace. NaN or "" if it has none."""

    values: dict[str, np.ndarray]
    channels: np.ndarray
    ends_early: np.ndarray


@dataclass(frozen=True)
class _Segment:
    folder: Path
    cache: Cache


@dataclass(frozen=True)
class _Clearest:
    """For each event of a segment: its row, and which of its traces was measured."""

    rows: np.ndarray
    trace: np.ndarray
    found: TraceMeasurements


@result(version=VERSION, inputs=no_inputs, slow=True, lasting=True)
def _measured_segment(segment: _Segment) -> _Clearest:
    stored = EventSegment(segment.folder)
    own = stored.waveforms()
    assert own is not None
    report_progress(f"Measuring {counted(len(own), 'trace')}")
    stations, usable = np.zeros(len(own), int), own.problems == ""
    found = measure(
        Traces(
            own.samples,
            own.offsets,
            own.rate_hz,
            own.event,
            stations,
            own.start_s,
            usable,
            stored.size,
        )
    )
    rows, first = np.unique(own.event, return_index=True)
    best = np.lexsort((-np.nan_to_num(found.snr, nan=-1), own.event))[first]
    measured = ~np.isnan(found.snr[best])
    clearest = {name: values[best[measured]] for name, values in vars(found).items()}
    return _Clearest(rows[measured], (best - first)[measured], TraceMeasurements(**clearest))


def _peak_velocities(stored: StoredEvents, peaks: np.ndarray, channels: np.ndarray) -> np.ndarray:
    times_ns = np.array([time_ns or 0 for time_ns in event_times_ns(stored.times)])
    gains = np.full(len(peaks), np.nan)
    for channel, rows in pd.Series(channels).groupby(channels).indices.items():
        gains[rows] = stored.network.stations.velocity_gains(str(channel), times_ns[rows])
    # Samples that never reach one are not counts: their response was already removed.
    return np.where(peaks > 1, peaks * np.abs(gains), np.nan)


@result(inputs=no_inputs, on_disk=False)
def event_measurements(dataset: EventsDataset) -> EventMeasurements:
    stored, root = dataset.stored, dataset.cache.folder.parent
    values = {name: np.full(len(stored), np.nan) for name in MEASUREMENTS}
    channels, ends_early = np.full(len(stored), "", object), np.zeros(len(stored), bool)
    if (waveforms := stored.waveforms) is None:
        return EventMeasurements(values, channels, ends_early)
    holders = {
        position: _Segment(segment.folder, Cache(root / segment.folder.name))
        for position, segment in enumerate(stored.segments)
        if "waveforms" in segment.evidence and position in stored.signal_segment
    }
    parts = _measured_segment.gather([(segment,) for segment in holders.values()]).values
    for position, part in zip(holders, parts, strict=True):
        stands = stored.signal_segment[part.rows] == position
        rows = part.rows[stands]
        traces = np.searchsorted(waveforms.event, rows) + part.trace[stands]
        for name in values.keys() - {PEAK_VELOCITY}:
            values[name][rows] = getattr(part.found, name)[stands]
        # Only now, since an event's time may have been revised after its traces were stored.
        values["onset_s"][rows] += np.nan_to_num(waveforms.start_s[traces])
        channels[rows] = waveforms.channels[traces]
        ends_early[rows] = part.found.ends_early[stands] == 1
    if stored.network.stations:
        values[PEAK_VELOCITY] = _peak_velocities(stored, values["peak_amplitude"], channels)
    return EventMeasurements(values, channels, ends_early)


def measurement_table(dataset: EventsDataset, changed_only: bool = False) -> pd.DataFrame:
    stored, state = dataset.stored, dataset.state()
    if stored.waveforms is None:
        raise InputError(f"“{dataset.name}” has no waveforms to measure.")
    measured = event_measurements(dataset)
    table = pd.DataFrame({"event_id": stored.ids, "label": state.classes.names_at(state.current)})
    table["channel"] = measured.channels
    table = table.assign(**measured.values, record_ends_early=measured.ends_early)
    wanted = ~stored.removed & (state.changed if changed_only else True)
    return table[wanted].reset_index(drop=True)
