"""Amplitudes on a logarithmic scale."""

import numpy as np

from tremorlens.analysis.series import Array

MOST_DECADES = 6
PROBE_SIZE = 50_000
# A tail is heavy if it holds this share of the variance, or averages this many times the median.
TAIL, HEAVY_SHARE, HEAVY_RATIO = 0.001, 0.5, 100
KNEE_SHARE = 0.1


def log_limits(values: Array) -> tuple[float, float]:
    """The decades that a log axis covers. The near-zero values of a dead station are left out."""
    highest = np.nanmax(values)
    lowest = values[values >= highest / 10**MOST_DECADES].min()
    return float(np.log10(lowest)), float(np.log10(highest))


def typical_level(values: Array) -> float:
    """The median of the positive values, from enough of them."""
    positive = values[values > 0]
    return float(np.median(positive[:: max(1, len(positive) // PROBE_SIZE)]))


def is_amplitude(values: Array) -> bool:
    """Whether a channel is never negative, and zero only in outages. Rain is zero every day."""
    is_positive = values > 0
    zero_after_positive = (is_positive[:-1] & (values[1:] == 0)).sum()
    return not (values < 0).any() and bool(is_positive.sum() > 20 * zero_after_positive)


def is_heavy_tailed(values: Array) -> bool:
    """Whether a few loud samples would rule a model of linear amplitudes.

    The bar is high, since on a lighter tail k-means finds the loud class only with linear ones.
    """
    values = values[np.isfinite(values)]
    excess, count = values - values.mean(), int(np.ceil(TAIL * len(values)))
    loudest = np.partition(excess, -count)[-count:]
    return bool(
        loudest @ loudest > HEAVY_SHARE * (excess @ excess)
        or loudest.mean() > HEAVY_RATIO * typical_level(values)
    )


def knee_of(values: Array) -> float:
    """The knee of a channel for ``to_log``; NaN if it is not an amplitude."""
    return KNEE_SHARE * typical_level(values) if is_amplitude(values) else np.nan


def to_log(samples: Array, knees: Array | None) -> Array:
    """asinh(x / knee): a logarithm above the knee that is also finite at zero and below.

    A column whose knee is NaN stays as it is, and so do all without ``knees``.
    """
    if knees is None:
        return samples
    logs = np.arcsinh(samples / knees)
    logs[:, np.isnan(knees)] = samples[:, np.isnan(knees)]
    return logs


def from_log(logs: Array, knees: Array | None) -> Array:
    """The inverse of ``to_log``."""
    if knees is None:
        return logs
    is_linear = np.isnan(knees)
    return np.where(is_linear, logs, np.sinh(np.where(is_linear, 0, logs)) * knees)
