"""What a ranking is given."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class Labels:
    """All that is said about each event. A class is a code, with -1 for none.

    Attributes
    ----------
    original, current
        The labels before and after review.
    reviewed
        A person has settled the label.
    n_classes
        How many classes there are.
    at_fit
        The labels when the evidence was fitted, which the kernel is fitted to. By default, those
        before review.
    bulk
        The label is a suggestion that was accepted with many others.
    analysts
        A code for who gave the label, or -1.
    predictions
        By name, the (events, classes) probabilities of models that were trained elsewhere. NaN
        stands for an event or a class that a model knows nothing of.
    """

    original: NDArray[np.integer]
    current: NDArray[np.integer]
    reviewed: NDArray[np.bool_]
    n_classes: int
    at_fit: NDArray[np.integer] | None = None
    bulk: NDArray[np.bool_] | None = None
    analysts: NDArray[np.integer] | None = None
    predictions: Mapping[str, NDArray[np.floating]] = field(default_factory=dict)

    @property
    def given(self) -> NDArray[np.integer]:
        """The labels before review."""
        return np.where(self.reviewed, self.original, self.current)
