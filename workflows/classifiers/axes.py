"""The quantities that samples can be plotted against."""

from dataclasses import dataclass

from tremorlens.analysis.series import Array


@dataclass(frozen=True)
class Axis:
    """One value for every sample, to plot against another."""

    name: str
    unit: str
    values: Array
    log: bool


def suits_log(values: Array) -> bool:
    """Whether the values are like amplitudes: never negative, and seldom zero."""
    return bool(not (values < 0).any() and (values > 0).sum() > 4 * (values == 0).sum())
