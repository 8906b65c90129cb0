"""Energies in narrow bands, less those that another tone's partials fall in.

Eggink and Brown, "A Missing Feature Approach to Instrument Identification in Polyphonic Music".
"""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from indexer.instruments.extractors import LINES
from indexer.instruments.papers.observations import Observations, by_instrument, centres, sift
from indexer.instruments.spectra import Floats, bin_hz, decibels
from indexer.pitch.spectrum import power_at

WINDOW_SAMPLES = 1024
BAND_HZ = 60
BANDS_HZ = np.arange(80, 6000, BAND_HZ, dtype=np.float32)  # their centres
SPILL_HZ = 20  # A partial reaches this far into the next band.
RANGE_DB = 50


def masked_bands(samples: Floats, steps: NDArray[np.intp], other_hz: Floats) -> Floats:
    """dB below the strongest reliable band, and NaN for a masked one; shape (steps, bands)."""
    power = power_at(samples, centres(steps), WINDOW_SAMPLES)
    bins_hz = np.arange(power.shape[1]) * bin_hz(power)
    levels = decibels(power @ (np.abs(bins_hz[:, None] - BANDS_HZ) <= BAND_HZ / 2))
    other = other_hz[:, None]
    nearest_hz = np.maximum(np.rint(BANDS_HZ / np.maximum(other, 1)), 1) * other
    reliable = np.abs(BANDS_HZ - nearest_hz) > BAND_HZ / 2 + SPILL_HZ
    strongest = levels.max(axis=1, keepdims=True, where=reliable, initial=-1000)
    return np.where(reliable, np.maximum(levels - strongest, -RANGE_DB), np.nan)


def observe(samples: Floats, lines: int = LINES) -> Observations:
    """A vector for each tone, with the other one masked."""
    steps, hz = sift(samples, lines)
    upper, lower = hz.max(axis=0), hz.min(axis=0) * (lines > 1)
    duet = lower > 0
    step = np.concatenate([steps, steps[duet]])
    line = np.repeat([0, 1], [len(steps), duet.sum()])
    return Observations(step, line, masked_bands(samples, step, np.append(lower, upper[duet])))


def scores(weights: Mapping[str, Floats], vectors: Floats) -> Floats:
    """log Σᵢ shareᵢ ∏ⱼ N(xⱼ; meanᵢⱼ, varianceᵢⱼ) over reliable bands j, less a constant."""
    reliable, levels = np.isfinite(vectors).astype(np.float32), np.nan_to_num(vectors)
    means, precisions = weights["means"].T, 1 / weights["variances"].T
    distance = levels**2 @ precisions - 2 * levels @ (means * precisions)
    distance += reliable @ (means**2 * precisions - np.log(precisions))
    return by_instrument(weights["log_shares"] - distance / 2, weights["owners"], np.logaddexp)
