"""The amplitudes of the first 20 harmonics, and two nonexclusive neuro-fuzzy classifiers.

Peaks are picked as by Terhardt, Stoll and Seewann (JASA 71, 1982), and the hyperboxes are Simpson's
(IEEE Transactions on Fuzzy Systems 1, 1993). Scores have shape (vectors, instruments).
"""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from indexer.instruments.papers.observations import Observations, by_instrument, centres, sift
from indexer.instruments.spectra import Floats, bin_hz, decibels
from indexer.pitch.spectrum import power_at

WINDOW_SAMPLES = 1536  # 96 ms; the paper has 4096 samples at 44.1 kHz.
HARMONICS = 20
PROMINENCE_DB = 7  # Terhardt's, over the lines two and three away
HZ_PER_DB = 0.46  # Terhardt's correction to a line's frequency
MISTUNING_SHARE = 0.03
RANGE_DB = 60


def terhardt_peaks(power: Floats) -> tuple[NDArray[np.intp], NDArray[np.floating], Floats]:
    """The frame, frequency and level in dB of each tonal component."""
    levels = decibels(power)

    def beside(lines: int) -> Floats:
        return levels[:, 3 + lines : levels.shape[1] - 3 + lines]

    flanks = np.max([beside(lines) for lines in (-3, -2, 2, 3)], axis=0)
    found = (beside(0) > beside(-1)) & (beside(0) >= beside(1))
    frame, line = np.nonzero(found & (beside(0) - flanks >= PROMINENCE_DB))
    hz = (line + 3) * bin_hz(power) + HZ_PER_DB * (beside(1) - beside(-1))[frame, line]
    return frame, hz, beside(0)[frame, line]


def observe(samples: Floats) -> Observations:
    steps, (fundamental_hz,) = sift(samples, 1)
    return amplitudes(samples, steps, fundamental_hz)


def amplitudes(samples: Floats, steps: NDArray[np.intp], fundamental_hz: Floats) -> Observations:
    """1 for the strongest harmonic, down to 0 for one that is `RANGE_DB` weaker or not found."""
    frame, hz, level_db = terhardt_peaks(power_at(samples, centres(steps), WINDOW_SAMPLES))
    ratio = hz / fundamental_hz[frame]
    number = np.rint(ratio).astype(int)
    fits = np.abs(ratio - number) < np.minimum(MISTUNING_SHARE * number, 1 / 3)
    fits &= number <= HARMONICS
    levels = np.full((len(steps), HARMONICS), -np.inf, dtype=np.float32)
    np.maximum.at(levels, (frame[fits], number[fits] - 1), level_db[fits])
    found = np.isfinite(levels).any(axis=1)
    relative = levels[found] - levels[found].max(axis=1, keepdims=True)
    vectors = np.maximum(1 + relative / RANGE_DB, 0)
    return Observations(steps[found], np.zeros_like(steps[found]), vectors)


def hyperbox_scores(weights: Mapping[str, Floats], vectors: Floats) -> Floats:
    """Log memberships: each instrument's highest 1 / (1 + mean(((x - c) / r)²) ** slope)."""
    distance = (((vectors[:, None] - weights["centres"]) / weights["radii"]) ** 2).mean(axis=2)
    membership = -np.log1p(distance ** weights["slopes"])
    return by_instrument(membership, weights["owners"], np.maximum)


def pca_mixture_scores(weights: Mapping[str, Floats], vectors: Floats) -> Floats:
    """Log likelihoods under mixtures of Gaussians, each along principal components of its own."""
    whitened = (vectors - weights["means"][:, None]) @ weights["axes"]
    densities = weights["log_heights"] - (whitened**2).sum(axis=2).T / 2
    return by_instrument(densities, weights["owners"], np.logaddexp)
