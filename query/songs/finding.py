"""Where the songs on a tape start and end.

Every pause, every marked change of sound and every place that no repeat spans may part two songs.
Neighbouring pieces of music are joined, least likely boundary first, until those that remain are
more likely than not.
"""

import heapq
from dataclasses import replace
from itertools import pairwise

import numpy as np

from indexer.arrays import around, runs
from indexer.features.values import Frames
from indexer.pitch.track import HOP_SAMPLES, PitchTrack
from indexer.segments.extractors import FRAME_S, FRAME_SAMPLES
from indexer.segments.labelling import SPEECH, Posteriors, label_frames
from indexer.segments.stretches import LABELS, Stretch
from query.songs.change import Novelty
from query.songs.evidence import NEAR_S, SHORTEST_SONG_S, Evidence, Piece
from query.songs.repeats import find_repeats
from query.songs.source import Sources

SUDDEN_CHANGE = 0.28  # Both timbre and scale, as they do not change when a band joins a singer.
CHANGE_REACH_S = 15.0
SHORTEST_PIECE_S = 1.0  # Less music than this, alone in a pause, is a cough or a squeak.
MARGIN_S = 0.25  # Kept before and after a song, for its breath and its echo.


def find_songs(
    hearing: Frames, timbre_moments: Frames, pitch: PitchTrack, corrected: list[Stretch]
) -> list[tuple[float, float]]:
    """The start and end of each song. `corrected` holds a person's segments, if any."""
    if not len(timbre_moments.values):
        return []
    posteriors = Posteriors.of(hearing)
    labels = Frames(label_frames(posteriors), FRAME_S, hearing.start_s)
    for each in corrected:
        labels.between(each.start_s, each.end_s).values[:] = LABELS.index(each.label)
    music = labels.values < SPEECH
    sung = music.take(np.arange(len(pitch.hz)) * HOP_SAMPLES // FRAME_SAMPLES, mode="clip")
    evidence = Evidence(
        Novelty(timbre_moments, pitch, music),
        Sources(timbre_moments, music),
        find_repeats(PitchTrack(pitch.hz * sung, pitch.start_s)),
        Frames(posteriors.instrument * posteriors.several, FRAME_S, hearing.start_s),
    )
    pieces = [part for piece in _pieces(labels) for part in _divided(piece, evidence)]
    songs = [x for x in _join(pieces, evidence) if x.end_s - x.start_s >= SHORTEST_SONG_S]
    return _with_margins(songs, labels.start_s, labels.start_s + labels.duration_s)


def _pieces(labels: Frames) -> list[Piece]:
    music = labels.values < SPEECH
    pieces, previous = [], 0
    for first, last in runs(music):
        if music[first] and (last - first) * FRAME_S >= SHORTEST_PIECE_S:
            talk_s = np.count_nonzero(labels.values[previous:first] == SPEECH) * FRAME_S
            start_s, end_s = (labels.start_s + frame * FRAME_S for frame in (first, last))
            pieces.append(Piece(start_s, end_s, talk_s))
            previous = last
    return pieces


def _sudden_changes(piece: Piece, novelty: Novelty) -> list[float]:
    times_s = np.arange(
        piece.start_s + SHORTEST_SONG_S, piece.end_s - SHORTEST_SONG_S, novelty.hop_s
    )
    if not len(times_s):
        return []
    edges_s = (times_s[:, None] + CHANGE_REACH_S * np.arange(-1, 2)).clip(
        piece.start_s, piece.end_s
    )
    change = np.multiply(*novelty.change(edges_s[:, :2], edges_s[:, 1:]))
    reach = round(CHANGE_REACH_S / 2 / novelty.hop_s)
    is_peak = around(change, reach).argmax(axis=1) == reach
    return times_s[is_peak & (change > SUDDEN_CHANGE)].tolist()


def _divided(piece: Piece, evidence: Evidence) -> list[Piece]:
    """There is no pause where the recorder was stopped, or the singer went straight on."""
    edges_s = [piece.start_s, piece.end_s]
    for time_s in (*_sudden_changes(piece, evidence.novelty), *evidence.repeats.seams_s(*edges_s)):
        if min(abs(time_s - edge_s) for edge_s in edges_s) >= NEAR_S:
            edges_s.append(time_s)
    return [
        Piece(start_s, end_s, piece.talk_s * (start_s == piece.start_s))
        for start_s, end_s in pairwise(sorted(edges_s))
    ]


def _join(pieces: list[Piece], evidence: Evidence) -> list[Piece]:
    starting = {piece.start_s: piece for piece in pieces}
    following = dict(pairwise(starting))
    preceding = {later_s: earlier_s for earlier_s, later_s in following.items()}
    weakest: list[tuple[float, Piece, Piece]] = []

    def weigh(start_s: float | None) -> None:
        if start_s in following:
            pair = starting[start_s], starting[following[start_s]]
            heapq.heappush(weakest, (evidence.log_odds(*pair), *pair))

    for start_s in starting:
        weigh(start_s)
    while weakest and weakest[0][0] < 0:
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
