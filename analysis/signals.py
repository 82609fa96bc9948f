"""Waveforms prepared for display: filtered, thinned without losing a peak, or as a spectrogram."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

Band = tuple[float | None, float | None]

RAW: Band = (None, None)
FILTER_ORDER = 4
VISIBLE_CONTRAST = 3
WORTHWHILE_GAIN = 1.5
SPECTROGRAM_RANGE_DB = 50


@dataclass(frozen=True)
class Spectrogram:
    """``level`` is (frequencies, times), from 0 at the foot of the range to 255 at the peak."""

    times_s: np.ndarray
    frequencies_hz: np.ndarray
    level: np.ndarray


def _centred(samples: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    known = np.isfinite(samples)
    mean = samples[known].mean(dtype=float) if known.any() else 0.0
    return np.where(known, samples - np.float64(mean), 0.0), known


@cache
def _butterworth(low_hz: float | None, high_hz: float | None, rate_hz: float) -> np.ndarray:
    from scipy.signal import butter  # half a second to load, and not needed without a filter

    kind = "bandpass" if low_hz and high_hz else "highpass" if low_hz else "lowpass"
    corners = [low_hz, high_hz] if kind == "bandpass" else low_hz or high_hz
    return butter(FILTER_ORDER, corners, kind, fs=rate_hz, output="sos")


def band_pass(samples: np.ndarray, rate_hz: float, band: Band) -> np.ndarray:
    """Remove the mean and apply a Butterworth filter. It is causal, so no onset moves earlier.

    Gaps stay gaps. A band wholly above the Nyquist frequency leaves nothing.
    """
    values, known = _centred(samples)
    low, high = band
    high = high if high and high < rate_hz / 2 else None
    if low and low >= rate_hz / 2:
        values[:] = 0
    elif (low or high) and len(values):
        from scipy.signal import sosfilt

        values = sosfilt(_butterworth(low, high, rate_hz), values - (values[0] if low else 0))
    return np.where(known, values, np.nan)


def contrast(values: np.ndarray, rate_hz: float) -> float:
    """The RMS of the strongest second over that of a quiet one, which is the lower quartile."""
    width = max(8, round(rate_hz))
    seconds = values[: len(values) // width * width].reshape(-1, width)
    power = np.sort(np.square(seconds).mean(axis=1))
    power = power[power > 0]  # leaves out the gaps too
    return float(np.sqrt(power[-1] / power[len(power) // 4])) if len(power) else 0.0


def band_that_shows(samples: np.ndarray, rate_hz: float, bands: Iterable[Band]) -> Band:
    """``RAW``, unless the event is lost in the raw signal and stands out in one of the bands.

    Give wider bands first: the first one that is nearly as good as the best is taken.
    """
    raw = contrast(band_pass(samples, rate_hz, RAW), rate_hz)
    if raw >= VISIBLE_CONTRAST:
        return RAW
    found = {band: contrast(band_pass(samples, rate_hz, band), rate_hz) for band in bands}
    needed = max(VISIBLE_CONTRAST, WORTHWHILE_GAIN * raw, max(found.values()) / WORTHWHILE_GAIN)
    return next((band for band, value in found.items() if value >= needed), RAW)


def resampled(samples: np.ndarray, factor: int) -> np.ndarray:
    """Every ``factor``-th sample, after a low-pass filter that shifts nothing. Gaps stay gaps."""
    from scipy.signal import resample_poly

    values, known = _centred(samples)
    return np.where(known[::factor], resample_poly(values, 1, factor), np.nan).astype(np.float32)


def extremes(values: np.ndarray, points: int) -> np.ndarray:
    """The indices of at most ``points`` samples that keep every peak and every gap."""
    if len(values) <= points:
        return np.arange(len(values))
    from tsdownsample import NaNMinMaxDownsampler

    kept = NaNMinMaxDownsampler().downsample(np.ascontiguousarray(values), n_out=points // 2 * 2)
    return kept.astype(np.intp)


def spectrogram(samples: np.ndarray, rate_hz: float, columns: int) -> Spectrogram | None:
    """Hann windows of about a twentieth of the record, 0.5 to 4 s. None if it is too short."""
    width = max(16, int(np.clip(len(samples) / rate_hz / 20, 0.5, 4) * rate_hz))
    if len(samples) < 2 * width:
        return None
    values, _ = _centred(samples)
    centres = np.linspace(0, len(values) - 1, min(columns, len(values))).round().astype(int)
    frames = sliding_window_view(np.pad(values, width // 2), width)[centres]
    frames = (frames - frames.mean(axis=1, keepdims=True)) * np.hanning(width)
    length = max(width, 192)
    power = np.abs(np.fft.rfft(frames, length)).T ** 2 + 1e-300
    below_peak_db = 10 * np.log10(power / power.max())
    level = (255 * (1 + below_peak_db / SPECTROGRAM_RANGE_DB)).clip(0, 255) * values.any()
    frequencies_hz = np.fft.rfftfreq(length, 1 / rate_hz)
    return Spectrogram(centres / rate_hz, frequencies_hz, level.astype(np.uint8))
