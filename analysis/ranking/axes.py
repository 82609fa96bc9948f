"""The scalings and projections that give events their coordinates.

A view is a kernel. It is evaluated against landmark events only (the Nyström method), which is
exact while every event is a landmark and takes linear time and memory beyond that.
"""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

from tremorlens.analysis.parallel import in_threads
from tremorlens.analysis.sampling import spread_evenly

# The most landmarks, which bound the time of a fit. Fewer coordinates need fewer of them.
LANDMARKS, LANDMARKS_PER_COORDINATE = 600, 3
# Each view keeps as many coordinates as fit this many numbers, and at least FEWEST_COORDINATES.
NUMBERS_PER_VIEW = 1_500_000
FEWEST_COORDINATES = 48
# Events in one task: enough to outweigh its overhead.
BLOCK = 256
# The ranks of later values are interpolated between those of this many fitted values.
KNOTS = 1024
# Beside values of about 1, single precision cannot be trusted below this.
NEGLIGIBLE = 1e-3
# It keeps a probability above 0, and a product of two such within single precision.
TINY = 1e-18

Floats = NDArray[np.floating]
Places = NDArray[np.intp]
Kernel = Callable[[Places, Places], Floats]


@dataclass(frozen=True)
class Scaling:
    """Centres points, and scales them as a whole so that their mean squared distance is 2."""

    mean: Floats
    spread: float

    def scaled(self, centred: Floats) -> Floats:
        """Scale centred points in place. Constant points are left with no columns."""
        if not self.spread > NEGLIGIBLE**2:
            return centred[:, :0].astype(np.float32)
        centred /= self.spread
        return centred.astype(np.float32, copy=False)


def _fit_scaling(points: Floats) -> tuple[Scaling, Floats]:
    mean = points.mean(axis=0, dtype=float).astype(points.dtype)
    centred = points - mean
    spread = np.sqrt(np.einsum("ij,ij->", centred, centred, dtype=float) / len(points))
    scaling = Scaling(mean, float(spread))
    return scaling, scaling.scaled(centred)


@dataclass(frozen=True)
class Projection:
    """Turns similarities to some of the landmarks into coordinates."""

    landmarks: Places  # places in ``Axes.landmarks``
    matrix: Floats


@dataclass(frozen=True)
class Axes:
    """Each named step is fitted to the first events that it is given, and then kept.

    So the code that made a catalogue's views also puts later events on the same axes: it runs
    again with ``for_later_events()``, on the landmarks followed by the later events.
    """

    landmarks: Places
    rank: int
    scalings: dict[str, Scaling] = field(default_factory=dict)
    projections: dict[str, Projection] = field(default_factory=dict)
    knots: dict[str, tuple[Floats, Floats]] = field(default_factory=dict)

    @classmethod
    def for_catalogue(cls, count: int) -> "Axes":
        rank = max(NUMBERS_PER_VIEW // count, FEWEST_COORDINATES)
        return cls(spread_evenly(count, min(LANDMARKS, LANDMARKS_PER_COORDINATE * rank)), rank)

    def for_later_events(self) -> "Axes":
        return replace(self, landmarks=np.arange(len(self.landmarks)))

    def standardised(self, name: str, points: Floats) -> Floats:
        if name in self.scalings:
            scaling = self.scalings[name]
            return scaling.scaled(points - scaling.mean)
        self.scalings[name], scaled = _fit_scaling(points)
        return scaled

    def ranked(self, name: str, values: Floats, ranks_of: Callable[[Floats], Floats]) -> Floats:
        """Each value's rank among the fitted values. Beyond them, it is that of the nearest."""
        if name in self.knots:
            return np.interp(values, *self.knots[name])
        ranks = ranks_of(values)
        chosen = np.argsort(values)[np.linspace(0, len(values) - 1, KNOTS).astype(int)]
        self.knots[name] = values[chosen], ranks[chosen]
        return ranks

    def embed(self, name: str, kernel: Kernel, count: int, most: int | None = None) -> Floats:
        """Coordinates whose dot products are the kernel's values, from ``most`` landmarks."""
        if name not in self.projections:
            landmarks = spread_evenly(count, len(self.landmarks[:most]))
            values, vectors = np.linalg.eigh(kernel(landmarks, landmarks).astype(float))
            rank = min(self.rank, (values > NEGLIGIBLE).sum())
            matrix = vectors[:, ::-1][:, :rank] / np.sqrt(values[::-1][:rank])
            among = np.searchsorted(self.landmarks, landmarks)
            self.projections[name] = Projection(among, matrix.astype(np.float32))
        projection = self.projections[name]
        landmarks = self.landmarks[projection.landmarks]
        parts = np.array_split(np.arange(count), min(count // BLOCK + 1, BLOCK))
        coordinates = in_threads(lambda part: kernel(part, landmarks) @ projection.matrix, parts)
        return self.standardised(f"{name} coordinates", np.concatenate(coordinates))
