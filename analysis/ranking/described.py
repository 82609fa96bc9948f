"""The spectra and envelopes of a set of events, trace by trace."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from tremorlens.analysis.mislabels.traces import Traces
from tremorlens.analysis.ranking.axes import TINY, Floats, Places
from tremorlens.analysis.ranking.envelopes import Envelopes, describe


@dataclass(frozen=True)
class DescribedTraces:
    """One row per trace."""

    shapes: Envelopes
    log_spectra: Floats
    event: Places  # ascending from 0, without holes
    station: NDArray[np.integer]

    @property
    def n_events(self) -> int:
        return int(self.event[-1]) + 1

    def of_events(self, events: Places) -> "DescribedTraces":
        """The traces of these ascending events, which are numbered anew."""
        kept = np.isin(self.event, events)
        shapes = {name: values[kept] for name, values in vars(self.shapes).items()}
        event = np.searchsorted(events, self.event[kept])
        return DescribedTraces(
            Envelopes(**shapes), self.log_spectra[kept], event, self.station[kept]
        )

    def followed_by(self, later: "DescribedTraces") -> "DescribedTraces":
        shapes = {
            name: np.concatenate([values, getattr(later.shapes, name)])
            for name, values in vars(self.shapes).items()
        }
        return DescribedTraces(
            Envelopes(**shapes),
            np.concatenate([self.log_spectra, later.log_spectra]),
            np.concatenate([self.event, later.event + self.n_events]),
            np.concatenate([self.station, later.station]),
        )


def described_traces(
    traces: Traces, chosen: Places, spectra: Floats, frequencies_hz: Floats
) -> tuple[Places, DescribedTraces]:
    """The catalogue rows that the ``chosen`` traces belong to, and those traces described."""
    rows, event = np.unique(traces.event[chosen].astype(np.intp), return_inverse=True)
    shapes = describe(traces, chosen, frequencies_hz)
    return rows, DescribedTraces(shapes, np.log(spectra.clip(TINY)), event, traces.station[chosen])
