"""Where the songs on a tape start and end, from pauses, announcements and changes in the sound.

Every pause, and every marked change, may part two songs. Neighbouring pieces of music are joined,
weakest boundary first, until those that remain are strong enough.
"""

import heapq
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from indexer.arrays import around, runs
from indexer.features.values import Frames
from indexer.pitch.track import PitchTrack
from indexer.segments.change import Novelty
from indexer.segments.extractors import FRAME_S
from indexer.segments.labelling import SPEECH, Posteriors, label_frames
from indexer.segments.stretches import LABELS, Stretch

# Chosen on the benchmark's tuning tapes. A boundary stands if its strength reaches 1.
# A pause and the changes across it add up; each of these would suffice alone.
SURE_PAUSE_S, SURE_TIMBRE_CHANGE, SURE_SCALE_CHANGE = 5.0, 1.0, 2.0
SUDDEN_CHANGE = 0.28  # With no pause both must change, as they do not when a band joins a singer.
ANNOUNCEMENT_S = 1.0
SHORTEST_PIECE_S = 1.0  # Less music than this, alone in a pause, is a cough or a squeak.
SHORTEST_SONG_S = 4.0
CHANGE_REACH_S = 15.0
MARGIN_S = 0.25  # Kept before and after a song, for its breath and its echo.


@dataclass(frozen=True, order=True)
class Piece:
    start_s: float
    end_s: float
    announced: bool = False


def find_songs(
    hearing: Frames, timbre_moments: Frames, pitch: PitchTrack, corrected: list[Stretch]
) -> list[tuple[float, float]]:
    """The start and end of each song. `corrected` holds a person's segments, if any."""
    if not len(hearing.values):
        return []
    labels = Frames(label_frames(Posteriors.of(hearing)), FRAME_S, hearing.start_s)
    for each in corrected:
        labels.between(each.start_s, each.end_s).values[:] = LABELS.index(each.label)
    novelty = Novelty(timbre_moments, pitch, labels.values < SPEECH)
    pieces = [part for piece in _pieces(labels) for part in _cut_at_changes(piece, novelty)]
    songs = [
        each for each in _join(pieces, novelty) if each.end_s - each.start_s >= SHORTEST_SONG_S
    ]
    return _with_margins(songs, labels.start_s, labels.start_s + labels.duration_s)


def _pieces(labels: Frames) -> list[Piece]:
    music = labels.values < SPEECH
    pieces, previous = [], 0
    for first, last in runs(music):
        if music[first] and (last - first) * FRAME_S >= SHORTEST_PIECE_S:
            spoken_s = np.count_nonzero(labels.values[previous:first] == SPEECH) * FRAME_S
            start_s, end_s = (labels.start_s + frame * FRAME_S for frame in (first, last))
            pieces.append(Piece(start_s, end_s, bool(spoken_s >= ANNOUNCEMENT_S)))
            previous = last
    return pieces


def _cut_at_changes(piece: Piece, novelty: Novelty) -> list[Piece]:
    """Where the recorder was stopped between songs, there is no pause."""
    times_s = np.arange(
        piece.start_s + SHORTEST_SONG_S, piece.end_s - SHORTEST_SONG_S, novelty.hop_s
    )
    if not len(times_s):
        return [piece]
    edges_s = (times_s[:, None] + CHANGE_REACH_S * np.arange(-1, 2)).clip(
        piece.start_s, piece.end_s
    )
    change = np.multiply(*novelty.change(edges_s[:, :2], edges_s[:, 1:]))
    reach = round(CHANGE_REACH_S / 2 / novelty.hop_s)
    is_peak = around(change, reach).argmax(axis=1) == reach
    cuts_s = times_s[is_peak & (change > SUDDEN_CHANGE)].tolist()
    return [
        Piece(start_s, end_s, piece.announced and start_s == piece.start_s)
        for start_s, end_s in zip([piece.start_s, *cuts_s], [*cuts_s, piece.end_s], strict=True)
    ]


def _strength(earlier: Piece, later: Piece, novelty: Novelty) -> float:
    if later.announced:
        return np.inf
    pause_s = later.start_s - earlier.end_s
    timbre, scale = novelty.change(
        np.array([max(earlier.start_s, earlier.end_s - CHANGE_REACH_S), earlier.end_s]),
        np.array([later.start_s, min(later.end_s, later.start_s + CHANGE_REACH_S)]),
    )
    return float(pause_s / SURE_PAUSE_S + timbre / SURE_TIMBRE_CHANGE + scale / SURE_SCALE_CHANGE)


def _join(pieces: list[Piece], novelty: Novelty) -> list[Piece]:
    starting = {piece.start_s: piece for piece in pieces}
    following = dict(pairwise(starting))
    preceding = {later_s: earlier_s for earlier_s, later_s in following.items()}
    weakest: list[tuple[float, Piece, Piece]] = []

    def weigh(start_s: float | None) -> None:
        if start_s in following:
            pair = starting[start_s], starting[following[start_s]]
            heapq.heappush(weakest, (_strength(*pair, novelty), *pair))

    for start_s in starting:
        weigh(start_s)
    while weakest and weakest[0][0] < 1:
        _, earlier, later = heapq.heappop(weakest)
        if all(starting.get(each.start_s) is each for each in (earlier, later)):
            starting[earlier.start_s] = replace(earlier, end_s=later.end_s)
            del starting[later.start_s], following[earlier.start_s]
            if (next_s := following.pop(later.start_s, None)) is not None:
                following[earlier.start_s], preceding[next_s] = next_s, earlier.start_s
            weigh(preceding.get(earlier.start_s))
            weigh(earlier.start_s)
    return list(starting.values())


def _with_margins(songs: list[Piece], start_s: float, end_s: float) -> list[tuple[float, float]]:
    limits_s = [
        start_s,
        *((one.end_s + other.start_s) / 2 for one, other in pairwise(songs)),
        end_s,
    ]
    return [
        (
            round(max(song.start_s - MARGIN_S, low_s), 3),
            round(min(song.end_s + MARGIN_S, high_s), 3),
        )
        for song, (low_s, high_s) in zip(songs, pairwise(limits_s), strict=False)
    ]
