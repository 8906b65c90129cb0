"""A melody as notes, each at the pitch that was heard."""

from collections.abc import Iterator

import numpy as np

from archive.exports.writers import Note
from indexer.pitch.track import HOP_S, PitchTrack
from indexer.tonal.notes import NOTE_REACH_CENTS, SHORTEST_NOTE_FRAMES, line_of

_HIGHEST_KEY_CENTS = 12_700


def transcribe(track: PitchTrack) -> list[Note]:
    """A note lasts while the pitch holds and the sound goes on. Vibrato does not end it."""
    if not track.voiced_s:
        return []
    line = line_of(track)
    rests = np.flatnonzero(np.diff(line.times_s) > 1.5 * HOP_S) + 1
    return [
        Note(float(times_s[first]), float(times_s[end - 1]) + HOP_S, cents)
        for times_s, skeleton in zip(
            np.split(line.times_s, rests), np.split(line.skeleton, rests), strict=True
        )
        for first, end, cents in _held(skeleton.tolist())
        if end - first >= SHORTEST_NOTE_FRAMES and 0 <= cents <= _HIGHEST_KEY_CENTS
    ]


def _held(skeleton: list[float]) -> Iterator[tuple[int, int, float]]:
    first, total = 0, 0.0
    for frame, cents in enumerate(skeleton):
        if frame > first and abs(cents - total / (frame - first)) >= NOTE_REACH_CENTS:
            yield first, frame, total / (frame - first)
            first, total = frame, 0.0
        total += cents
    yield first, len(skeleton), total / (len(skeleton) - first)
