"""Choose one line of pitches through the network's scores, and tune it against the spectrum."""

import numpy as np
from numpy.typing import NDArray

from indexer.pitch.spectrum import BIN_CENTS, LOWEST_CENTS
from indexer.pitch.track import SAMPLE_RATE_HZ
from indexer.pitch.voicing import voiced_frames

CANDIDATES = 3
PEAK_BINS = np.arange(-2, 3)  # A peak of the network's output is about this wide.
# Chosen on the tuning singers of MIR-1K and MIR-QBSH. Costs are in nats.
FREE_STEP_CENTS = 100
LEAP_COST_PER_CENT = 0.006
MOST_LEAP_COST = 5.0

TUNING_HARMONICS = np.arange(1, 7)
TUNING_REACH_CENTS = 30  # A partial further than this from its place belongs to another sound.


def _candidates(salience: NDArray[np.float32]) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """The cents and the probability of each frame's highest peaks; shapes (frames, CANDIDATES)."""
    reach = PEAK_BINS[-1]
    left = np.pad(salience, ((0, 0), (reach, reach)))
    frames = np.arange(len(left))[:, None]
    cents, masses = np.zeros((2, len(left), CANDIDATES), dtype=np.float32)
    for rank in range(CANDIDATES):
        bins = left.argmax(axis=1).clip(reach)[:, None] + PEAK_BINS
        peak = left[frames, bins] + 1e-12
        left[frames, bins] = 0
        masses[:, rank] = peak.sum(axis=1)
        centre = (peak * (bins - reach)).sum(axis=1) / masses[:, rank]
        cents[:, rank] = LOWEST_CENTS + BIN_CENTS * centre
    return cents, masses


def _cheapest_path(step_costs: NDArray[np.floating]) -> list[int]:
    """Viterbi: total[t, to] = min over `from` of total[t-1, from] + step_costs[t, to, from]."""
    totals = np.zeros((len(step_costs) + 1, CANDIDATES))
    for frame, costs in enumerate(step_costs):
        np.minimum.reduce(costs + totals[frame], axis=1, out=totals[frame + 1])
    origins = (step_costs + totals[:-1, None, :]).argmin(axis=2).tolist()
    path = [int(totals[-1].argmin())]
    for origin in origins[:0:-1]:
        path.append(origin[path[-1]])
    return path[::-1]


def melody_cents(scores: NDArray[np.float32]) -> NDArray[np.float32]:
    """Cents for each frame, NaN for a rest, from scores of shape (frames, PITCH_BINS + 1)."""
    probability = np.exp(np.maximum(scores - scores.max(axis=1, keepdims=True), -30))
    probability /= probability.sum(axis=1, keepdims=True)
    rest = probability[:, -1]
    cents, masses = _candidates(probability[:, :-1])
    earlier = np.concatenate([cents[:1], cents[:-1]])
    leap_cents = np.abs(cents[:, :, None] - earlier[:, None, :]) - FREE_STEP_CENTS
    leap_costs = np.clip(LEAP_COST_PER_CENT * leap_cents, 0, MOST_LEAP_COST)
    # A melody may go anywhere during a rest.
    path = _cheapest_path(leap_costs * (1 - rest[:, None, None]) - np.log(masses)[:, :, None])
    return np.where(voiced_frames(rest), cents[np.arange(len(cents)), path], np.nan)


def fine_tune(hz: NDArray[np.float32], power: NDArray[np.float32]) -> NDArray[np.float32]:
    """Move each frequency to where the peaks of its harmonics lie in a power spectrogram."""
    top = power.shape[1] - 1
    expected = hz[:, None] * TUNING_HARMONICS * (2 * top / SAMPLE_RATE_HZ)
    frames = np.arange(len(hz))[:, None, None]

    def around(bins: NDArray[np.intp]) -> NDArray[np.float32]:
        return power[frames, bins.clip(1, top - 1)[:, :, None] + np.arange(-1, 2)]

    bins = np.rint(expected).astype(np.intp)
    bins += around(bins).argmax(axis=2) - 1
    below, peak, above = np.moveaxis(np.log(around(bins) + 1e-30), 2, 0)
    # The top of a parabola through the three levels.
    found = bins + 0.5 * (below - above) / np.minimum(below - 2 * peak + above, -1e-6)
    error_cents = 1200 * np.log2(np.maximum(found, 1e-3) / np.maximum(expected, 1e-3))
    fit = np.maximum(1 - (error_cents / TUNING_REACH_CENTS) ** 2, 0) ** 2
    weights = np.exp(peak / 2) * TUNING_HARMONICS * (bins < top)
    # Partials that do not fit vote for leaving the pitch where it is.
    votes = (weights * (fit + 0.02)).sum(axis=1) + 1e-30
    tuned = hz * np.exp2((weights * fit * error_cents).sum(axis=1) / votes / 1200)
    return np.asarray(tuned, dtype=np.float32)
