"""What is asked of a data set, in a form that no longer depends on its kind."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date

import numpy as np
import pandas as pd

from tremorlens.analysis.rare import periods
from tremorlens.analysis.rare.cases import Cases, Floats
from tremorlens.data.errors import InputError

Moment = str | date | np.datetime64 | None

_ISO = re.compile(r"\d{4}(-\d\d?(-\d\d?([T ].+)?)?)?")
_TICK = np.timedelta64(1, "us")


@dataclass(frozen=True)
class Question:
    """``text`` asks it in words, and ``events`` names its targets, such as "M5+ earthquakes".

    ``baseline`` names the rule that raises an alarm for one horizon after each of them.
    ``alternatives`` labels the same cases for neighbouring targets, as the paper's tables do.
    ``notes`` say how the data was used; ``cautions`` say why the result may mislead.
    ``magnitudes`` are those of the target events, where they have any.
    """

    text: str
    events: str
    baseline: str
    cases: Cases
    alternatives: Mapping[str, Floats]
    notes: tuple[str, ...] = ()
    cautions: tuple[str, ...] = ()
    magnitudes: Floats | None = None

    def __repr__(self) -> str:
        return f"<Question: {self.text}>"

    def remarks(self) -> list[str]:
        """The notes, and one more if the target is not rare at all."""
        labels = self.cases.labels[~np.isnan(self.cases.labels)]
        if not len(labels) or (share := labels.mean()) < periods.IMBALANCED_BELOW:
            return list(self.notes)
        return [
            *self.notes,
            f"{share:.0%} of cases are positive. The method is meant for under 15%.",
        ]

    def indicators(self) -> pd.DataFrame:
        """Each case's time, features and label, which is blank where the record cannot tell."""
        table = pd.DataFrame(self.cases.features, columns=list(self.cases.feature_names))
        table.insert(0, "time", self.cases.times)
        return table.assign(label=pd.array(self.cases.labels, dtype="Int64"))

    def imbalance(self) -> pd.DataFrame:
        return periods.imbalance_table(self._known())

    def holdouts(self) -> pd.DataFrame:
        return periods.holdout_table(self._known())

    def _known(self) -> dict[str, Floats]:
        defined = np.isfinite(self.cases.features).all(axis=1)
        return {name: y[defined & ~np.isnan(y)] for name, y in self.alternatives.items()}


def period_bounds(start: Moment, end: Moment) -> tuple[np.datetime64, np.datetime64]:
    """The first and last instant in UTC. A year, month or day as the end includes all of it."""
    first, last = _instant(start or "0001", "start"), _instant(end or "9998", "end")
    if last < first:
        raise InputError(f"The period ends ({end}) before it starts ({start}).")
    return first, last


def _instant(moment: Moment, edge: str) -> np.datetime64:
    text = str(moment).strip()
    try:
        if not (found := _ISO.fullmatch(text)):
            raise ValueError(text)
        if found[3]:
            return pd.to_datetime(text, utc=True).as_unit("us").asm8
        whole = np.datetime64("-".join(part.zfill(2) for part in text.split("-")))
    except ValueError:
        raise InputError(f"The {edge} “{text}” is not a date like 2008-12-31.") from None
    return whole.astype("datetime64[us]") if edge == "start" else (whole + 1) - _TICK
