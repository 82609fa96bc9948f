"""The user's classes: their names, colours and order."""

import colorsys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import count

import numpy as np

from tremorlens.data.store.records import ClassRecord

# Okabe and Ito's colours, then Tol's muted ones: apart under the common colour-vision deficiencies.
PALETTE = (
    "#0072b2",
    "#e69f00",
    "#009e73",
    "#cc79a7",
    "#56b4e9",
    "#d55e00",
    "#999933",
    "#7766cc",
    "#aa4499",
    "#44aa99",
    "#cc6677",
    "#8a8f98",
)
# Steps of this share of the colour wheel never return to an earlier hue.
GOLDEN_RATIO = 0.618034


def _colours() -> Iterator[str]:
    yield from PALETTE
    for step in count():
        lightness = (0.35, 0.5, 0.65)[step % 3]
        parts = colorsys.hls_to_rgb(step * GOLDEN_RATIO % 1, lightness, 0.55)
        yield "#" + "".join(f"{round(255 * part):02x}" for part in parts)


def free_colour(records: Iterable[ClassRecord]) -> str:
    """A colour that none of these classes has."""
    return colour_besides(record.colour for record in records)


def colour_besides(colours: Iterable[str]) -> str:
    taken = {colour.lower() for colour in colours}
    return next(colour for colour in _colours() if colour not in taken)


@dataclass(frozen=True)
class Classes:
    """The classes at one moment. A class's position is its number in analyses, and its key.

    Attributes
    ----------
    codes, names, colours
        One for each class. Merged classes count as one.
    position
        The position for every code, those of merged classes included.
    """

    codes: tuple[str, ...]
    names: tuple[str, ...]
    colours: tuple[str, ...]
    position: Mapping[str, int]

    @classmethod
    def of(cls, records: Sequence[ClassRecord]) -> "Classes":
        leading: dict[str, ClassRecord] = {}
        for record in sorted(records, key=lambda record: record.merged):
            leading.setdefault(record.name, record)
        shown = [record for record in records if leading[record.name] is record]
        order = {record.name: position for position, record in enumerate(shown)}
        return cls(
            tuple(record.code for record in shown),
            tuple(record.name for record in shown),
            tuple(record.colour for record in shown),
            {record.code: order[record.name] for record in records},
        )

    def __len__(self) -> int:
        return len(self.names)

    def names_at(self, positions: np.ndarray) -> np.ndarray:
        """The name at each position. The position -1, which means no label, gives ""."""
        return np.array([*self.names, ""], dtype=object)[positions]

    def name_of(self, code: str) -> str:
        """The name of a code's class. A code of no class, such as "", stands for itself."""
        return self.names[self.position[code]] if code in self.position else code

    def together(self, code: str, other: str) -> bool:
        """Whether two codes are one class."""
        return code in self.position and self.position[code] == self.position.get(other)

    def find(self, label: str) -> str | None:
        """The code for a label as typed: a name, a former name, or either in another case."""
        label = label.strip()
        spellings = {code: code for code in self.position}
        spellings |= dict(zip(self.names, self.codes, strict=True))
        if label in spellings:
            return spellings[label]
        alike = {
            self.codes[self.position[code]]
            for spelling, code in spellings.items()
            if spelling.casefold() == label.casefold()
        }
        return alike.pop() if len(alike) == 1 else None
