"""Simulated daily levels whose true rules are known, for tests and benchmarks."""

import numpy as np
from scipy.signal import lfilter

PLANTED = ((0, 2), (1, 0))


def unrelated(seed, days=365, persistence=0.0):
    """The thirds of seven variables and of an outcome, each an AR(1) process of its own."""
    noise = np.random.default_rng(seed).normal(size=(days + 100, 8))
    values = lfilter([1], [1, -persistence], noise, axis=0)[100:]
    levels = 3 * values.argsort(axis=0).argsort(axis=0) // days
    return levels[:, 1:], levels[:, 0]


def planted(seed, days=365, persistence=0.0):
    """Outcome 3 comes on 85% of the days when the first variable is high and the second low."""
    levels, outcomes = unrelated(seed, days, persistence)
    met = np.all([levels[:, variable] == level for variable, level in PLANTED], axis=0)
    return levels, np.where(
        met & (np.random.default_rng([seed, 1]).random(days) < 0.85), 3, outcomes
    )
