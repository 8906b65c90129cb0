"""A melody cut into steps at its own pace, and what the network is told about each.

Every cue is an interval on the circle of the octave, so none changes with the key or the octave.
"""

from collections.abc import Iterable
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from indexer.arrays import around
from indexer.melody.contour import HOPS_PER_FRAME, Contour, semitones_of
from indexer.outline.warping import KEYS, TURNS

USUAL_PACE_FRAMES = 5.0  # The median of folk tunes, hums and makam recordings alike.
USUAL_STEP_FRAMES = 2.25  # 180 ms
PACE_TRUST = 0.8  # Ornaments quicken the pace a little, so steps do not follow it all the way.
LONGEST_LAG_FRAMES = 24
WAVERING_SEMITONES = 0.7

# Each half of a step is set against the stretches between these many halves before and after it...
NEAR_HALVES = (0, 1, 3, 8, 24)
NEAR_HARMONICS = np.array([1, 2, 4]) - 1
# ...and against all its surroundings, whose higher harmonics tell its place in the scale.
FAR_HALVES = 160
HARMONICS = np.array([1, 2, 3, 4, 5, 6, 7, 12], np.float32)
# After those come each half's voicing and onsets, and last how surely the step was heard.
INTERVAL_CUES = 2 * (4 * (len(NEAR_HALVES) - 1) * len(NEAR_HARMONICS) + 2 * len(HARMONICS) + 2) + 1
SURENESS = INTERVAL_CUES - 1
PITCH_HARMONICS = 6
CUES = INTERVAL_CUES + 4 * PITCH_HARMONICS
KEY_REACH = 14  # steps either side, over which a repeat keeps its key
KEY_WINDOW = np.hanning(2 * KEY_REACH + 1).astype(np.float32)

Cues = NDArray[np.float32]  # shape (steps, CUES)


def within_octave(semitones: NDArray[np.floating]) -> NDArray[np.floating]:
    """Intervals from -6 to 6."""
    return semitones - 12 * np.rint(semitones / 12)


def step_count(contour: Contour) -> int:
    """About two steps to a note, whatever the tempo."""
    step = (
        USUAL_STEP_FRAMES * (_pace_frames(semitones_of(contour)) / USUAL_PACE_FRAMES) ** PACE_TRUST
    )
    return max(round(len(contour) / step), 1)


def half_steps(contour: Contour, steps: int) -> NDArray[np.float32]:
    """The pitch on each of its circles, the voicing and the onsets, twice for each step."""
    angles = semitones_of(contour)[:, None] * (HARMONICS * np.float32(np.pi / 6))
    sound = [contour["voiced_hops"] / HOPS_PER_FRAME, contour["onset"] > 0]
    frames = np.column_stack([np.dstack([np.cos(angles), np.sin(angles)]).reshape(-1, 16), *sound])
    return _resampled(frames, 2 * steps)


def cues_of(halves: NDArray[np.float32]) -> Cues:
    steps = len(halves) // 2
    points = np.ascontiguousarray(halves[:, :-2]).view(np.complex64)
    sums = np.cumsum(np.pad(points, ((FAR_HALVES + 1, FAR_HALVES), (0, 0))), axis=0, dtype=complex)

    def total(first: int, stop: int) -> NDArray[np.complex128]:
        """Of the points from `first` to `stop` places after each."""
        return sums[FAR_HALVES + stop :][: len(points)] - sums[FAR_HALVES + first :][: len(points)]

    place = np.arange(len(points))[:, None]
    heard = np.minimum(place, FAR_HALVES) + np.minimum(len(points) - place, FAR_HALVES)
    intervals = [2 * total(-FAR_HALVES, FAR_HALVES) / heard * points.conj()]
    for near, far in pairwise(NEAR_HALVES):
        stretches = total(-far, -near), total(near + 1, far + 1)
        intervals += [(x * points.conj())[:, NEAR_HARMONICS] / (far - near) for x in stretches]
    parts = np.ascontiguousarray(np.hstack(intervals), np.complex64).view(np.float32)
    relative, absolute = np.hstack([parts, halves[:, -2:]]), halves[:, : 2 * PITCH_HARMONICS]
    heard_once = np.zeros((steps, 1), np.float32)
    return np.hstack([relative.reshape(steps, -1), heard_once, absolute.reshape(steps, -1)])


def merged(cues: Cues, first_heard: NDArray[np.intp], repeats: Iterable[tuple[int, int]]) -> Cues:
    """Each step's mean with those that repeat it, in the key in which it was first heard.

    Slips cancel out, and so does most of the drift of key within each of the `repeats`.
    """
    cues, drift = cues.copy(), np.zeros(len(cues))
    halves = np.ascontiguousarray(cues[:, INTERVAL_CUES:]).view(np.complex64)
    halves = halves.reshape(len(cues), 2, PITCH_HARMONICS)
    for start, stop in repeats:
        apart = (halves[first_heard[start:stop]] * halves[start:stop].conj()).sum(axis=1)
        nearby = around((apart.conj() @ TURNS.T).real.T, KEY_REACH) @ KEY_WINDOW
        keys = nearby.argmax(axis=0)
        halves[start:stop] *= TURNS[keys, None]
        usual = nearby.sum(axis=1).argmax()
        drift[start:stop] = (keys - usual + KEYS // 2) % KEYS - KEYS // 2
    cues[:, INTERVAL_CUES:] = halves.reshape(len(cues), -1).view(np.float32)
    order = np.argsort(first_heard, kind="stable")
    firsts, starts, counts = np.unique(first_heard[order], return_index=True, return_counts=True)
    cues[firsts] = np.add.reduceat(cues[order], starts) / counts[:, None]
    cues[firsts, SURENESS] = 1 - counts**-0.5
    back = TURNS[-np.rint(np.add.reduceat(drift[order], starts) / counts).astype(int) % KEYS]
    turned = np.ascontiguousarray(cues[firsts, INTERVAL_CUES:]).view(np.complex64) * np.tile(
        back, 2
    )
    cues[firsts, INTERVAL_CUES:] = turned.view(np.float32)
    return cues


def _pace_frames(semitones: NDArray[np.float32]) -> float:
    """How long the pitch usually takes to move on: the area over its curve of change by lag."""
    moved = [
        (np.abs(within_octave(semitones[lag:] - semitones[:-lag])) - WAVERING_SEMITONES)
        .clip(0, 1)
        .mean()
        for lag in range(1, min(LONGEST_LAG_FRAMES + 1, len(semitones)))
    ]
    rising = np.maximum.accumulate([0, *moved])
    return float((1 - rising / max(rising[-1], 1e-6)).sum()) - 0.5


def _resampled(rows: NDArray[np.floating], count: int) -> NDArray[np.float32]:
    """The means of `count` equal stretches."""
    edges = np.linspace(0, len(rows), count + 1)
    whole = edges.astype(int).clip(max=len(rows) - 1)
    sums = (np.cumsum(rows, axis=0) - rows)[whole] + (edges - whole)[:, None] * rows[whole]
    return (np.diff(sums, axis=0) * (count / len(rows))).astype(np.float32)
