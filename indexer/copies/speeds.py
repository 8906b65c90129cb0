"""A copy at another speed repeats a pitch track too, if time is counted in cycles of its pitch."""

import numpy as np
from numpy.typing import NDArray

from indexer.copies.fingerprint import min_hashes
from indexer.pitch.track import HOP_S, PitchTrack

_SHINGLE_CYCLES = np.array([50, 110, 190, 290, 410, 550])  # 2.5 s at 220 Hz.
_STEP_CENTS = 200
_FEWEST_MATCHES = 8
_TOLERANCE_CENTS = 12
_SPEED_SPREAD_CENTS = 30
_PITCH_AND_TIME_CENTS = 4  # Only a tape changes both by the very same ratio.


def speed_keys(track: PitchTrack) -> list[int]:
    return min_hashes(_shingles(track)[0])


def _shingles(track: PitchTrack) -> tuple[NDArray[np.uint64], NDArray[np.intp]]:
    """Each distinct run of intervals as a number, and the frame at which it first starts."""
    starts, cents = np.flatnonzero(track.hz), np.append(track.cents, np.nan)
    later = starts[:, None] + np.rint(_SHINGLE_CYCLES / (track.hz[starts, None] * HOP_S)).astype(
        int
    )
    steps = np.rint((cents.take(later, mode="clip") - cents[starts, None]) / _STEP_CENTS)
    is_usable = (np.isnan(steps).sum(axis=1) <= 1) & ((np.abs(np.diff(steps)) > 0).sum(axis=1) >= 2)
    codes = np.nan_to_num(steps[is_usable].clip(-100, 100) + 128).astype(np.uint64)
    numbers = codes @ (256 ** np.arange(len(_SHINGLE_CYCLES), dtype=np.uint64))
    found, first = np.unique(numbers, return_index=True)
    return found, starts[is_usable][first]


def agreement_at_speed(one: PitchTrack, other: PitchTrack) -> tuple[float, float]:
    """The share of the melody that the other follows, and how many times as fast it is."""
    (own, frames), (others, other_frames) = _shingles(one), _shingles(other)
    _, here, there = np.intersect1d(own, others, return_indices=True)
    here, there = frames[here], other_frames[there]
    if len(here) < _FEWEST_MATCHES:
        return 0.0, 1.0
    above = other.cents[there] - one.cents[here]
    near = _densest(above, _SPEED_SPREAD_CENTS)
    speed = 2 ** (np.median(above[near]) / 1200)
    # Pitch gives the speed to a few cents, which over minutes is too coarse: fit the times.
    here, there = here[near], there[near]
    reach = 4 + 0.002 * len(other.hz)
    for _ in range(3):
        fits = _densest(there - here / speed, reach)
        if len(set(here[fits].tolist())) < _FEWEST_MATCHES:
            return 0.0, 1.0
        slope, shift = np.polyfit(here[fits], there[fits], 1)
        speed, reach = 1 / max(slope, 1e-3), max(3, reach / 3)
    voiced = np.flatnonzero(one.hz)
    places = (voiced / speed + shift)[:, None] + np.array([-1, 0, 1]) * max(1, 1 / speed)
    beside = np.pad(other.cents, 1, constant_values=np.nan).take(
        np.rint(places).astype(int) + 1, mode="clip"
    )
    expected = one.cents[voiced] + 1200 * np.log2(speed)
    misses = (beside[:, 1] - expected)[np.abs(beside[:, 1] - expected) < _SPEED_SPREAD_CENTS]
    if not len(misses) or abs(np.median(misses)) > _PITCH_AND_TIME_CENTS:
        return 0.0, 1.0
    follows = (expected >= np.fmin.reduce(beside, axis=1) - _TOLERANCE_CENTS) & (
        expected <= np.fmax.reduce(beside, axis=1) + _TOLERANCE_CENTS
    )
    return float(follows.sum() / max(len(voiced), np.count_nonzero(other.hz) * speed)), float(speed)


def _densest(values: NDArray[np.floating], reach: float) -> NDArray[np.bool_]:
    """Those within reach of the one that has the most such neighbours."""
    ordered = np.sort(values)
    counts = np.searchsorted(ordered, ordered + reach) - np.searchsorted(ordered, ordered - reach)
    return np.abs(values - ordered[counts.argmax()]) <= reach
