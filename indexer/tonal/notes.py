"""A melody's skeleton, and the notes of that skeleton. Rests are closed up throughout."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from indexer.kernel import kernel
from indexer.pitch.track import HOP_S, PitchTrack, hz_to_cents

SKELETON_FRAMES = 11  # 176 ms, about a cycle of vibrato: a median removes what lasts under half.
NOTE_REACH_CENTS = 55  # Under the smallest step of a makam, over most wavering within a note.
SHORTEST_NOTE_FRAMES = 6  # 96 ms
CENTS, FRAMES, REST_S = range(3)  # the rows of a table of notes


@dataclass(frozen=True, eq=False)
class Line:
    """A melody's voiced frames."""

    times_s: NDArray[np.float64]
    cents: NDArray[np.float32]
    skeleton: NDArray[np.float32]  # The running median of `cents`.


@dataclass(frozen=True, eq=False)
class Notes:
    """The stretches over which the skeleton holds its pitch; a repeated note counts once."""

    cents: NDArray[np.float32]
    length_s: NDArray[np.float32]
    rest_s: NDArray[np.float32]  # The silence before the next note.


def line_of(track: PitchTrack) -> Line:
    frames = np.flatnonzero(track.hz > 0)
    cents = hz_to_cents(track.hz[frames])
    skeleton = np.full_like(cents, cents.min(initial=0))
    reach = SKELETON_FRAMES // 2
    padded = np.concatenate([cents[:1].repeat(reach), cents, cents[-1:].repeat(reach)])
    _running_median(padded, skeleton)
    return Line(track.start_s + frames * HOP_S, cents, skeleton)


def notes_of(line: Line) -> Notes:
    table = np.zeros((3, len(line.cents) // SHORTEST_NOTE_FRAMES + 1), np.float32)
    _held_notes(line.skeleton, np.diff(line.times_s, append=line.times_s[-1:]) - HOP_S, table)
    cents, frames, rest_s = table[:, : np.count_nonzero(table[FRAMES])]
    return Notes(cents, frames * np.float32(HOP_S), rest_s.clip(0))


@kernel
def _running_median(padded: NDArray[np.float32], medians: NDArray[np.float32]) -> None:
    # The median is the highest value with at most half of its window below it. Unlike a sort,
    # this search has no branches, so the compiler takes many frames at a time.
    for candidate in range(SKELETON_FRAMES):
        values = padded[candidate:]
        for frame in range(len(medians)):
            below = 0
            for other in range(SKELETON_FRAMES):
                below += padded[frame + other] < values[frame]
            is_low = below <= SKELETON_FRAMES // 2
            medians[frame] = max(medians[frame], values[frame] if is_low else medians[frame])


@kernel
def _held_notes(
    skeleton: NDArray[np.float32], gaps_s: NDArray[np.float64], table: NDArray[np.float32]
) -> None:
    """Fill a column for each note. A run goes on while each frame is within reach of its mean."""
    note, first = -1, 0
    while first < len(skeleton):
        total, end = 1.0 * skeleton[first], first + 1
        while end < len(skeleton) and abs(skeleton[end] - total / (end - first)) < NOTE_REACH_CENTS:
            total += skeleton[end]
            end += 1
        if end - first >= SHORTEST_NOTE_FRAMES:
            if note < 0 or abs(total / (end - first) - table[CENTS, note]) >= NOTE_REACH_CENTS:
                note += 1
            frames = table[FRAMES, note] + end - first
            table[CENTS, note] = (table[CENTS, note] * table[FRAMES, note] + total) / frames
            table[FRAMES, note], table[REST_S, note] = frames, 0
        if note >= 0:
            # A breath often falls just inside a note, among the frames that lead to the next.
            for frame in range(max(first, end - SHORTEST_NOTE_FRAMES), end):
                table[REST_S, note] += gaps_s[frame]
        first = end
