"""Band-pass a signal and sum its squares by window, in one pass."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import signal

from tremorlens.analysis.compiling import compiled

Floats = NDArray[np.float64]
CORNERS = 4


class BandEnergy:
    """A causal Butterworth band-pass of four corners, which runs on from one call to the next."""

    def __init__(self, band_hz: tuple[float, float], rate_hz: float) -> None:
        zeros, poles, self._gain = signal.butter(
            CORNERS, band_hz, "bandpass", fs=rate_hz, output="zpk"
        )
        # Half the zeros are at 1 and half at -1, so each section can have the numerator 1 - z^-2.
        self._feedback = tuple(map(tuple, signal.zpk2sos(zeros, poles, 1)[:, 4:].tolist()))
        self._latest = np.zeros((CORNERS + 1, 2))

    def restart(self, level: float) -> None:
        """Come to rest at a level, so that an offset does not ring."""
        self._latest[0], self._latest[1:] = level, 0

    def sums(self, samples: NDArray[Any], firsts: NDArray[np.int64]) -> Floats:
        """The sum of the filtered squares from each of ``firsts`` to the next."""
        return self._gain**2 * _sums(samples.astype(float), firsts, self._feedback, self._latest)


@compiled(inline="always")
def _section(x: float, inputs: Any, outputs: Any, feedback: Any) -> float:
    return x - inputs[1] - feedback[1] * outputs[1] - feedback[0] * outputs[0]


@compiled(fastmath={"contract"})
def _sums(samples: Floats, firsts: NDArray[np.int64], feedback: Any, latest: Floats) -> Floats:
    # The latest two values before and after each section, by name so that they stay in registers.
    p0, p1, p2, p3, p4 = [(pair[0], pair[1]) for pair in latest]
    sums, stops = np.empty(len(firsts)), np.append(firsts[1:], len(samples))
    for window, first in enumerate(firsts):
        total = 0.0
        for y0 in samples[first : stops[window]]:
            y1 = _section(y0, p0, p1, feedback[0])
            y2 = _section(y1, p1, p2, feedback[1])
            y3 = _section(y2, p2, p3, feedback[2])
            y4 = _section(y3, p3, p4, feedback[3])
            p0, p1, p2, p3, p4 = (y0, p0[0]), (y1, p1[0]), (y2, p2[0]), (y3, p3[0]), (y4, p4[0])
            total += y4 * y4
        sums[window] = total
    latest[0], latest[1], latest[2], latest[3], latest[4] = p0, p1, p2, p3, p4
    return sums
