"""The reasons for a ranking's suggestions, with all that is measured of each event."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from tremorlens.analysis.measurements import WEAK_SNR
from tremorlens.analysis.ranking.measures import Measure, Measures
from tremorlens.analysis.ranking.reasons import Reason
from tremorlens.data.events.stored import StoredEvents
from tremorlens.data.events.traces import as_seed_id
from tremorlens.workflows.core.results import no_inputs, result
from tremorlens.workflows.events.dataset import EventsDataset
from tremorlens.workflows.events.evidence import NO_SIGNALS
from tremorlens.workflows.events.measurements import (
    MEASUREMENTS,
    PEAK_VELOCITY,
    EventMeasurements,
    event_measurements,
)
from tremorlens.workflows.events.ranked import RankedLabels

# For each measurement: the kind of evidence that it is part of, and the words that go before it.
WORDING = {
    "onset_s": ("station", "its onset is at"),
    "duration_s": ("envelope", "it lasts"),
    "peak_amplitude": ("station", "its peak is"),
    PEAK_VELOCITY: ("station", "its peak is"),
    "dominant_hz": ("spectrum", "its dominant frequency is"),
    "frequency_index": ("spectrum", "its frequency index is"),
    "rise_time_s": ("envelope", "it rises in"),
    "snr": ("clarity", "its signal-to-noise ratio is"),
}
DECIMALS = {"onset_s": 1, "frequency_index": 2}
PEAKS = (PEAK_VELOCITY, "peak_amplitude")
LOGARITHMIC = ("duration_s", *PEAKS, "dominant_hz", "rise_time_s", "snr")


def _of_traces(measured: EventMeasurements) -> Measures:
    found = []
    for name, (title, unit) in MEASUREMENTS.items():
        measure = Measure(
            title,
            measured.values[name],
            *WORDING[name],
            unit=unit,
            logarithmic=name in LOGARITHMIC,
            decimals=DECIMALS.get(name),
            of_trace=True,
            only_at_channel=name in PEAKS,
            is_lower_bound=measured.ends_early if name == "duration_s" else None,
        )
        found.append(measure)
    channel, channels = pd.factorize(pd.Series(measured.channels).mask(measured.channels == ""))
    stations = [_station(name) for name in channels]
    return Measures(found, channel, stations, measured.values["snr"] < WEAK_SNR)


def _station(channel: str) -> str:
    seed_id = as_seed_id(channel)
    return (seed_id.split(".")[1] if seed_id else "") or channel


@result(inputs=no_inputs, slow=True)
def _catalogue_numbers(dataset: EventsDataset) -> dict[str, np.ndarray]:
    """Kept, since reading them means parsing the whole catalogue."""
    return dataset.stored.numeric_columns()


def _of_column(stored: StoredEvents, name: str, values: np.ndarray, column: int) -> Measure:
    subject = "columns" if stored.features is None and stored.embeddings is None else "features"
    if name == stored.roles.get("depth"):  # it was converted, whatever unit the heading names
        return Measure("Depth", values, subject, "its depth is", "km", column=column)
    return Measure(name, values, subject, f"{name} is", column=column)


@result(inputs=no_inputs, on_disk=False)
def measures_of(dataset: EventsDataset) -> Measures:
    """The measurements, and the features and columns that the ranking knows."""
    stored, measures, columns = dataset.stored, Measures(), []
    if stored.waveforms is not None:
        measures = _of_traces(event_measurements(dataset))
    if not dataset.ranking.has_signals:
        return measures
    evidence = dataset.ranking.evidence()
    table = stored.embeddings if stored.features is None else stored.features
    names = stored.embedding_names if stored.features is None else stored.feature_names
    if table is not None and evidence.basis:
        columns = [(names[at], table[:, at]) for at in map(int, evidence.basis.feature_scales)]
    for name in evidence.fitted.column_names:
        columns.append((name, _catalogue_numbers(dataset).get(name, np.full(len(stored), np.nan))))
    tabled = [_of_column(stored, name, values, at) for at, (name, values) in enumerate(columns)]
    return replace(measures, all=[*measures.all, *tabled])


def _who(ranked: RankedLabels, reviewer: str) -> str:
    """The decisions are the reader's own, unless somebody else has made some."""
    names = {reviewer} if reviewer else set()
    for decisions in ranked.state.history.values():
        names.update(decision.reviewer for decision in decisions)
        if len(names) > 1:
            return "Reviewers"
    return "You"


def reasons(
    dataset: EventsDataset,
    ranked: RankedLabels,
    rows: Sequence[int] | np.ndarray,
    reviewer: str = "",
) -> Iterator[Reason]:
    """For each row, why it has its suggestion. ``reviewer`` is the reader, if that is known."""
    if ranked.ranking is None:
        yield from (Reason([f"This data set {NO_SIGNALS}."]) for _ in rows)
        return
    chosen, explainer = np.asarray(rows, np.intp), ranked.ranking.explainer(measures_of(dataset))
    state, who = ranked.state, _who(ranked, reviewer)
    found = explainer.reasons(chosen, ranked.suggested[chosen], state.classes.names, who)
    for row, reason in zip(chosen.tolist(), found, strict=True):
        if marks := state.marks(row):
            yield Reason(
                [f"Marked: {', '.join(marks)}. The ranking does not learn from this event."]
            )
        else:
            yield reason
