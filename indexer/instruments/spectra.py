"""Readings of power spectra."""

import numpy as np
from numpy.typing import NDArray

from indexer.pitch.track import SAMPLE_RATE_HZ

Floats = NDArray[np.float32]
SILENT_POWER = 1e-12


def bin_hz(power: Floats) -> float:
    return SAMPLE_RATE_HZ / 2 / (power.shape[-1] - 1)


def read_bins(power: Floats, frames: NDArray[np.integer], hz: NDArray[np.floating]) -> Floats:
    """The power nearest to each frequency, in the frame that `frames` gives for it."""
    bins = np.minimum(hz * (1 / bin_hz(power)) + 0.5, power.shape[1] - 1).astype(np.int32)
    return power.ravel().take(bins + (frames * power.shape[1]).astype(np.int32))


def widen_peaks(power: Floats) -> Floats:
    """Each bin raised to the level of its neighbours, so that a partial may be a bin off."""
    widened = power.copy()
    np.maximum(widened[:, 1:], power[:, :-1], out=widened[:, 1:])
    np.maximum(widened[:, :-1], power[:, 1:], out=widened[:, :-1])
    return widened


def decibels(power: NDArray[np.floating]) -> Floats:
    return np.log(power + SILENT_POWER, dtype=np.float32) * np.float32(10 / np.log(10))
