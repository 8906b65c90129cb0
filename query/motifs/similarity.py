"""The motif similarity of two songs: how much of each one's main motifs the other repeats."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from indexer.melody.contour import Contour, contour_of
from indexer.motifs.cosfire import follow_passages
from indexer.motifs.extractors import SHORTEST_SOUGHT_S
from indexer.pitch.track import PitchTrack
from query.motifs.evidence import align
from query.motifs.excerpts import CONTEXT_FRAMES, Motifs, information, main_excerpts, voicing

EXCERPTS = 2
TEMPO_RATIOS = (1.0, 0.7, 1.4)  # The filters bear the tempos between these.
LONG_FRAMES, LEEWAY_FRAMES = 3500, 50


@dataclass(frozen=True, eq=False)
class SongMotifs:
    cents: NDArray[np.int16]  # of the whole melody
    excerpts: tuple[Contour, ...]
    halved: tuple[Contour, ...]  # those of each excerpt's frames that are even in the whole


def song_motifs(track: PitchTrack, motifs: Motifs) -> SongMotifs | None:
    """What `motif_similarity` compares; None if there is too little melody to measure it."""
    if track.voiced_s < SHORTEST_SOUGHT_S:
        return None
    contour = contour_of(track)
    excerpts = main_excerpts(contour, motifs, EXCERPTS, CONTEXT_FRAMES)
    contexts = tuple(each.context for each in excerpts)
    firsts = np.searchsorted(contour["source_hop"], [each["source_hop"][0] for each in contexts])
    halved = tuple(each[first % 2 :: 2] for each, first in zip(contexts, firsts, strict=True))
    return SongMotifs(contour["cents"].copy(), contexts, halved)


def motif_similarity(first: SongMotifs, second: SongMotifs) -> float:
    """From 0 to 1, in any key; the same both ways round, and 1 for a song and itself."""
    return round((_share_repeated(first, second) + _share_repeated(second, first)) / 2, 4)


def _share_repeated(song: SongMotifs, other: SongMotifs) -> float:
    """Each excerpt is sought in the whole of the other song, and counts by its information."""
    places = [
        np.arange(-CONTEXT_FRAMES, len(other.cents) / ratio + CONTEXT_FRAMES) * ratio
        for ratio in TEMPO_RATIOS
    ]
    cents = other.cents.take(np.concatenate(places).astype(np.intp), mode="clip")
    scores = [
        align(excerpt, _likeliest_part(cents, halved)[None]).scores[0]
        for excerpt, halved in zip(song.excerpts, song.halved, strict=True)
    ]
    return float(np.average(scores, weights=[information(x).sum() + 1e-6 for x in song.excerpts]))


def _likeliest_part(cents: NDArray[np.int16], halved: Contour) -> NDArray[np.int16]:
    """Of a long melody. Every other frame finds the place in a quarter of the time."""
    if len(cents) < LONG_FRAMES:
        return cents
    (rough,), _ = follow_passages(halved["cents"], voicing(halved), cents[None, ::2])
    first, last = 2 * rough[0], 2 * max(rough[-1], rough[0] + len(halved))
    return cents.take(np.arange(first - LEEWAY_FRAMES, last + LEEWAY_FRAMES), mode="clip")
