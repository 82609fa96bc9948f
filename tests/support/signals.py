"""Small waveform sets for the tests of event analysis."""

import numpy as np

from tremorlens.analysis.mislabels.traces import Traces


def as_traces(signals, rates, event=None, station=None, start_s=np.nan, n_events=None):
    count = len(signals)
    event = np.arange(count) if event is None else np.asarray(event)
    return Traces(
        samples=np.concatenate(signals).astype(np.float32),
        offsets=np.r_[0, np.cumsum([len(signal) for signal in signals])],
        rate_hz=np.broadcast_to(rates, count).astype(float),
        event=event,
        station=np.zeros(count, int) if station is None else np.asarray(station),
        start_s=np.broadcast_to(start_s, count).astype(float),
        usable=np.ones(count, bool),
        n_events=n_events or int(event.max()) + 1,
    )


def simulated_traces(events):
    """The traces of ``simulate_events``, without those of its data problems."""
    kept = [trace for trace in events.traces if trace.event not in events.problems]
    return as_traces(
        [trace.samples for trace in kept],
        [trace.rate_hz for trace in kept],
        [trace.event for trace in kept],
        np.unique([trace.channel for trace in kept], return_inverse=True)[1],
        [trace.start_s for trace in kept],
        len(events.ids),
    )


def tone(hz, rate, seconds=40, seed=0):
    times = np.arange(int(seconds * rate)) / rate
    return np.sin(2 * np.pi * hz * times) + np.random.default_rng(seed).normal(0, 0.2, len(times))
