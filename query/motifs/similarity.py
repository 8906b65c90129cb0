"""The motif similarity of two songs: how much of each one's main motifs the other repeats."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from indexer.melody.contour import Contour, contour_of
from indexer.motifs.extractors import SHORTEST_SOUGHT_S
from indexer.pitch.track import PitchTrack
from query.motifs.evidence import align
from query.motifs.excerpts import CONTEXT_FRAMES, Motifs, information, main_excerpts

EXCERPTS = 2
TEMPO_RATIOS = (1.0, 0.7, 1.4)  # The filters bear the tempos between these.


@dataclass(frozen=True, eq=False)
class SongMotifs:
    cents: NDArray[np.int16]  # of the whole melody
    excerpts: tuple[Contour, ...]


def song_motifs(track: PitchTrack, motifs: Motifs) -> SongMotifs | None:
    """What `motif_similarity` compares; None if there is too little melody to measure it."""
    if track.voiced_s < SHORTEST_SOUGHT_S:
        return None
    contour = contour_of(track)
    excerpts = main_excerpts(contour, motifs, EXCERPTS, CONTEXT_FRAMES)
    return SongMotifs(contour["cents"].copy(), tuple(each.context for each in excerpts))


def motif_similarity(first: SongMotifs, second: SongMotifs) -> float:
    """From 0 to 1, in any key; the same both ways round, and 1 for a song and itself."""
    return round((_share_repeated(first, second) + _share_repeated(second, first)) / 2, 4)


def _share_repeated(song: SongMotifs, other: SongMotifs) -> float:
    """Each excerpt is sought in the whole of the other song, and counts by its information."""
    passages = []
    for ratio in TEMPO_RATIOS:
        frames = np.arange(-CONTEXT_FRAMES, len(other.cents) / ratio + CONTEXT_FRAMES)
        passages.append(other.cents.take((frames * ratio).astype(np.intp), mode="clip")[None])
    scores = [max(align(x, cents).scores[0] for cents in passages) for x in song.excerpts]
    return float(np.average(scores, weights=[information(x).sum() + 1e-6 for x in song.excerpts]))
