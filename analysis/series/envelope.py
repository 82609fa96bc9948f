"""Reduce a long series to what a screen can show, losing no peak, gap or short episode."""

import numpy as np

from tremorlens.analysis.series import UNLABELLED, Array
from tremorlens.analysis.series.episodes import RARE_SHARE


def envelope(values: Array, size: int) -> Array:
    """The lowest and the highest of every ``size`` samples, in turn.

    Two NaN stand for a stretch with no measurement, which breaks the line.
    """
    starts = np.arange(0, len(values), size)
    low, high = np.fmin.reduceat(values, starts), np.fmax.reduceat(values, starts)
    # Falling stretches go from high to low, so that a smooth curve stays smooth.
    falling = values[starts] > values[np.minimum(starts + size, len(values)) - 1]
    return np.column_stack([np.where(falling, high, low), np.where(falling, low, high)]).ravel()


def strip_precedence(sizes: Array, levels: Array, length: int) -> Array:
    """Order the classes for ``class_strip``, given their sizes and levels in ``length`` samples.

    A rare class hides a common one, a loud class hides a quieter one, and the background hides
    nothing. Classes with no level keep their order.
    """
    is_rare, is_background = sizes < RARE_SHARE * length, sizes > length / 2
    return np.lexsort((levels, is_rare, ~is_background))


def strip_ranks(codes: Array, precedence: Array) -> Array:
    """Each sample's place in ``precedence``, from 1; 0 where it has no class."""
    return np.append(np.argsort(precedence) + 1, 0).astype(np.min_scalar_type(len(precedence)))[
        codes
    ]


def class_strip(ranks: Array, precedence: Array, size: int) -> Array:
    """One class for every ``size`` of ``strip_ranks``: of those present, the last in precedence."""
    highest = np.maximum.reduceat(ranks, np.arange(0, len(ranks), size))
    return np.r_[UNLABELLED, precedence][highest]
