"""A table as it is saved: its own columns, and then columns that say what it is for.

Comment lines or a second header would say the same, but spreadsheets and scripts trip over them.
"""

import datetime as dt
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from importlib.metadata import version

import pandas as pd

from tremorlens.data.text import counted
from tremorlens.pages.page import link
from tremorlens.workflows.core.dataset import Dataset

MOST_REPEATS = 2000
"""In a longer table only the first row spells out what it is for."""
REPEATED = "as in row 1"


@dataclass(frozen=True)
class Origin:
    """Where a table stood on a page. ``settings`` are the captions and values of its controls."""

    page: str
    params: Mapping[str, str]
    title: str
    version: str
    settings: Sequence[Sequence[str]]
    warnings: Sequence[str]


def version_of(dataset: Dataset) -> str:
    if dataset.version:
        return dataset.version.name
    return f"current: {counted(len(dataset.segments), 'import')}, revision {dataset.revision()}"


def with_origin(frame: pd.DataFrame, dataset: Dataset, origin: Origin) -> pd.DataFrame:
    classes = [value for caption, value in origin.settings if caption.casefold() == "class"]
    facts = {
        "data_set": dataset.live.name,
        "version": origin.version,
        "simulated": "yes" if dataset.simulated else "no",
        "table": origin.title,
        "for_class": ", ".join(classes),
        "settings": "; ".join(f"{caption}: {value}" for caption, value in origin.settings),
        "warnings": " ".join(origin.warnings),
        "address": link(origin.page, **origin.params),
        "saved": f"{dt.datetime.now(dt.UTC):%Y-%m-%dT%H:%MZ} by Tremorlens {version('tremorlens')}",
    }
    frame = frame.reset_index(drop=True)
    taken = {str(column).casefold() for column in frame.columns}
    for name, fact in facts.items():
        while name in taken:
            name += "_"
        if fact:
            frame[name] = fact
            if len(frame) > MOST_REPEATS and len(fact) > len(REPEATED):
                frame.loc[1:, name] = REPEATED
    return frame
