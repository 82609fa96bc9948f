"""Reduce a long series to what a screen can show, losing no peak, gap or short episode."""

import numpy as np

from . import UNLABELLED, Array


def envelope(values: Array, columns: int) -> tuple[Array, Array]:
    """The positions and values of each column's lowest and highest sample, in time order.

    A column with no measurement gives NaN, which breaks the line.
    """
    if len(values) <= 2 * columns:
        return np.arange(len(values)), values
    size = -(-len(values) // columns)
    padded = np.r_[values, np.full(-len(values) % size, np.nan, values.dtype)].reshape(-1, size)
    gaps = np.isnan(padded)
    extremes = [
        np.where(gaps, np.inf, padded).argmin(axis=1),
        np.where(gaps, -np.inf, padded).argmax(axis=1),
    ]
    at = (np.sort(extremes, axis=0) + np.arange(len(padded)) * size).T.ravel()
    return at, values[at]


def class_strip(codes: Array, rarest_last: Array, columns: int) -> tuple[int, Array]:
    """The samples per column, and each column's rarest class."""
    size = -(-len(codes) // columns)
    ranked = np.r_[UNLABELLED, rarest_last]
    rank = np.argsort(ranked).astype(np.int16)[codes - UNLABELLED]
    return size, ranked[np.maximum.reduceat(rank, np.arange(0, len(codes), size))]
