"""Products of a tall matrix and a few vectors."""

import numpy as np
from numpy.typing import NDArray

# BLAS copies large operands into a layout of its own, which for so thin a product takes longer than
# the sums. It works on blocks of this many rows as they are.
ROWS = 128

Floats = NDArray[np.floating]


def _blocks(tall: Floats) -> tuple[Floats, Floats]:
    whole = len(tall) // ROWS
    return tall[: whole * ROWS].reshape(whole, ROWS, tall.shape[1]), tall[whole * ROWS :]


def each_row_times(tall: Floats, thin: Floats) -> Floats:
    """``tall @ thin``"""
    blocks, rest = _blocks(tall)
    return np.concatenate([(blocks @ thin).reshape(-1, thin.shape[1]), rest @ thin])


def weighted_sums(weights: Floats, tall: Floats) -> Floats:
    """``weights.T @ tall``"""
    (own, own_rest), (blocks, rest) = _blocks(weights), _blocks(tall)
    return (own.transpose(0, 2, 1) @ blocks).sum(axis=0) + own_rest.T @ rest
