"""The rows of the effort benchmark: a data set and a kind of error, planted several times."""

import zlib
from dataclasses import dataclass

import numpy as np
from effort_errors import kinds_for, real
from effort_peers import best_peer
from effort_sets import SETS, DataSet


@dataclass(frozen=True)
class Row:
    name: str
    kind: str
    data: DataSet
    plantings: list[np.ndarray]  # the labels
    analysts: list[np.ndarray | None]  # who gave each label

    @property
    def family(self):
        return self.name.split(",")[0]

    def peer(self):
        return best_peer(self.data.features, self.data.spectra, self.plantings, self.data.truth)


def rows(seeds, only=""):
    """``only`` is part of a set's name."""
    for name, load in SETS.items():
        if only in name:
            data = load()
            for kind in kinds_for(name, data):
                own = zlib.crc32(f"{name.split(',')[0]} {kind.__name__}".encode())
                generators = [np.random.default_rng([own, seed]) for seed in seeds]
                planted = [kind(data, rng) for rng in generators[: 1 if kind is real else None]]
                yield Row(name, kind.__name__, data, *map(list, zip(*planted, strict=True)))
