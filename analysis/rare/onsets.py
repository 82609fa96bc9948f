"""Cases from a series: what the channels had done so far, and whether a class then started."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from .cases import Cases, Flags, Floats, Integers, Times, count_between

CASES_PER_HORIZON = 24
# Longer records are sampled more thinly, down to one case in each horizon.
PREFERRED_CASES = 20_000
LONG_HORIZONS = 7
FEATURES = ("now", "mean", "peak", "change")


def onsets(in_class: Flags) -> Integers:
    """The first sample of each episode, but for one that is under way when the record starts."""
    return np.flatnonzero(in_class[1:] & ~in_class[:-1]) + 1


def labels(rows: Integers, in_class: Flags, known: Flags, ahead: int) -> Floats:
    """1 if an episode starts in the ``ahead`` samples after each row, 0 if none does.

    NaN during an episode, where the horizon passes the end, and where unlabelled time could hide
    a start.
    """
    starts = count_between(onsets(in_class), rows, rows + ahead) > 0
    hidden = count_between(np.flatnonzero(~known), rows, rows + ahead) > 0
    unknown = in_class[rows] | (rows + ahead >= len(in_class)) | (hidden & ~starts)
    return np.where(unknown, np.nan, starts)


def case_rows(length: int, ahead: int) -> Integers:
    """The samples at whose start a forecast is made."""
    stride = min(max(1, ahead // CASES_PER_HORIZON, -(-length // PREFERRED_CASES)), ahead)
    return np.arange(ahead, length, stride)


def features(values: Floats, rows: Integers, ahead: int) -> Floats:
    """Four numbers for each channel, from the samples before each row.

    They are its latest level, its mean and peak over the last horizon, and that mean less the mean
    over seven horizons. A window that is mostly gap gives NaN. Channels that are never negative,
    as amplitudes are, go on a logarithmic scale (asinh, which allows zero).
    """
    columns = []
    for channel in values.T:
        positive = channel[channel > 0]
        if len(positive) and not (channel < 0).any():
            # The scale comes from the record's start, so that no feature depends on the future.
            channel = np.arcsinh(100 * channel / np.median(positive[:ahead]))
        past = pd.Series(channel)
        latest = max(1, ahead // CASES_PER_HORIZON)
        horizon = past.rolling(ahead, min_periods=(ahead + 1) // 2)
        mean = horizon.mean()
        usual = past.rolling(LONG_HORIZONS * ahead, min_periods=1).mean()
        for feature in (
            past.rolling(latest, min_periods=1).mean(),
            mean,
            horizon.max(),
            mean - usual,
        ):
            columns.append(feature.to_numpy()[rows - 1])
    return np.column_stack(columns)


def onset_cases(
    times: Times, values: Floats, channels: Sequence[str], in_class: Flags, known: Flags, ahead: int
) -> Cases:
    """Cases on an even grid of ``times``, with a horizon of ``ahead`` samples."""
    rows, starts = case_rows(len(times), ahead), onsets(in_class)
    return Cases(
        times[rows],
        features(values, rows, ahead),
        tuple(f"{channel} {feature}" for channel in channels for feature in FEATURES),
        labels(rows, in_class, known, ahead),
        count_between(starts, rows - ahead - 1, rows) > 0,
        times[starts],
        ahead * (times[1] - times[0]),
    )
