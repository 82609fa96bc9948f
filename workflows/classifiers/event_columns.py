"""What is known about each event as numbers, for models to learn from and for axes."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from tremorlens.analysis import measurements, ranking
from tremorlens.analysis.classifiers.event_features import band_shares
from tremorlens.analysis.classifiers.event_problem import first_copies
from tremorlens.analysis.mislabels.projection import scaled_coordinates
from tremorlens.analysis.ranking.columns import ID_NAME, copies_label
from tremorlens.analysis.series import Array
from tremorlens.workflows.core.results import no_inputs, result
from tremorlens.workflows.events.dataset import EventsDataset
from tremorlens.workflows.events.evidence import usable_events
from tremorlens.workflows.events.measurements import MEASUREMENTS, event_measurements

SIGNAL_VERSIONS = measurements.VERSION, ranking.EVIDENCE_ALGORITHM_VERSION
MATRIX_COORDINATES = 10


@dataclass(frozen=True)
class Column:
    """One value per catalogue row, NaN where the event has none.

    ``group`` is the feature set that it belongs to. With none it is only offered as an axis.
    """

    title: str
    unit: str
    values: Array
    group: str = ""
    copies_label: bool = False


def _from_waveforms(dataset: EventsDataset) -> dict[str, Column]:
    measured, evidence = event_measurements(dataset).values, dataset.ranking.evidence()
    # The onset tells how the catalogue is timed, and not what kind of event this is.
    columns = {
        name: Column(title, unit, measured[name], "" if name == "onset_s" else "measurements")
        for name, (title, unit) in MEASUREMENTS.items()
    }
    if len(evidence.frequencies_hz) > 1:
        bands = band_shares(evidence.spectra[evidence.rows], evidence.frequencies_hz)
        for (low, high), shares in bands.items():
            values = np.full(evidence.n_events, np.nan)
            values[evidence.rows] = shares
            title = f"Share of {low:.3g} to {high:.3g} Hz"
            columns[f"band_{low:.3g}_hz"] = Column(title, "dB", values, "spectrum")
    return columns


def _from_table(dataset: EventsDataset, names: list[str], table: Array) -> dict[str, Column]:
    """A feature that was filled in from the label would give every model a perfect score."""
    codes = dataset.stored.labels
    labelled = (codes != "") & usable_events(dataset.stored)
    labels, distinct = pd.factorize(codes[labelled])
    columns = {}
    for name, values in zip(names, table.T, strict=True):
        is_copy = len(distinct) > 1 and copies_label(values[labelled], labels)
        columns[name] = Column(name, "", values, "" if is_copy else "features", is_copy)
    return columns


def _from_matrix(matrix: Array, rows: Array) -> dict[str, Column]:
    table = np.full((len(matrix), MATRIX_COORDINATES), np.nan)
    table[rows] = scaled_coordinates(matrix, MATRIX_COORDINATES, rows)
    return {
        f"coordinate_{number}": Column(f"Coordinate {number}", "dissimilarity", values, "features")
        for number, values in enumerate(table.T, start=1)
    }


@result(inputs=no_inputs, on_disk=False)
def event_columns(dataset: EventsDataset) -> dict[str, Column]:
    """By name. None depends on a decision."""
    stored, columns = dataset.stored, {}
    usable = usable_events(stored)
    if dataset.ranking.has_signals:
        if stored.dissimilarities is not None:
            columns = _from_matrix(stored.dissimilarities, dataset.ranking.evidence().rows)
        elif stored.features is not None:
            columns = _from_table(dataset, stored.feature_names, stored.features)
        else:
            columns = _from_waveforms(dataset)
    if stored.embeddings is not None:
        for name, values in zip(stored.embedding_names, stored.embeddings.T, strict=True):
            column = Column(f"{name} (imported)", "", values, "embeddings")
            columns[f"{name} (imported)" if name in columns else name] = column
    for name, values in stored.numeric_columns().items():
        if not ID_NAME.search(name):
            column = Column(f"{name} (catalogue)", "", values)
            columns[column.title if name in columns else name] = column
    return {name: own for name, own in columns.items() if np.isfinite(own.values[usable]).any()}


@result(inputs=no_inputs, on_disk=False)
def first_copy(dataset: EventsDataset) -> Array:
    """For each row, the first row that holds the same event."""
    pairs = np.empty((0, 2), int)
    if dataset.ranking.has_signals:
        pairs = ranking.duplicates(dataset.ranking.evidence())
    return first_copies(pairs, len(dataset.stored))
