"""Sets of events to be reviewed together."""

from collections.abc import Iterable

import numpy as np

from tremorlens.data.errors import InputError
from tremorlens.workflows.core.keys import digest
from tremorlens.workflows.core.notes import note, recall
from tremorlens.workflows.events.dataset import EventsDataset


def save_selection(dataset: EventsDataset, rows: Iterable[int], origin: str = "") -> str:
    """A short name for a selection, which would not fit in a URL.

    ``origin`` continues the words "12 events", and says where they were chosen.
    """
    ids = dataset.stored.ids[list(rows)].tolist()
    note(dataset, f"selection {digest(ids)}", ids)
    note(dataset, f"origin of {digest(ids)}", origin)
    return digest(ids)


def selection_origin(dataset: EventsDataset, name: str) -> str:
    return recall(dataset, f"origin of {name}") or "from the Clusters page"


def load_selection(dataset: EventsDataset, name: str) -> np.ndarray:
    ids = recall(dataset, f"selection {name}")
    if ids is None:
        raise InputError("That selection has been cleared. Select the events again.")
    rows = np.array(dataset.rows(ids), dtype=int)
    return rows[~dataset.stored.removed[rows]]
