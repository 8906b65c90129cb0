"""Where one motif occurs in the archive."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from indexer.melody.contour import FRAME_S, HOPS_PER_FRAME, Contour
from indexer.melody.index import MelodyIndex
from indexer.motifs.cosfire import filter_centres, follow_passages, margin_frames, score_passages
from indexer.pitch.track import HOP_S
from query.melody.alignment import even_places
from query.melody.candidates import Candidates, propose

PROPOSING_FRAMES = 150  # FAISS is asked with a motif's middle 12 s.
PASSAGES, PASSAGES_A_MATCH = 200, 4
BATCH_PASSAGES = 64
UNEVENNESS_FRAMES = 2.0  # Over a shorter stretch than this, filters say little of the tempo.


@dataclass(frozen=True)
class Location:
    start_s: float
    end_s: float
    transposition_cents: float  # How far the motif lies above this place.
    tempo_ratio: float  # How many times as fast the motif is.


@dataclass(frozen=True)
class Occurrences:
    """The best passage of each item that was proposed, in order of item."""

    motif: Contour
    passages: Candidates
    scores: NDArray[np.float32]


def find_occurrences(
    index: MelodyIndex, motif: Contour, wanted: NDArray[np.bool_], top: int
) -> Occurrences:
    trimmed = max(len(motif) - PROPOSING_FRAMES, 0) // 2
    middle = motif[trimmed : len(motif) - trimmed]
    passages = propose(index, middle, wanted, max(PASSAGES, PASSAGES_A_MATCH * top))
    cents = (_frames(index, motif, batch)[1]["cents"] for batch in _batches(passages))
    scores = np.concatenate([score_passages(*_filters_input(motif), each) for each in cents])
    order = np.argsort(-scores, kind="stable")
    best = order[np.unique(passages.item[order], return_index=True)[1]]
    return Occurrences(motif, passages[best], scores[best])


def locate(index: MelodyIndex, motif: Contour, passages: Candidates) -> list[Location]:
    """Each passage's span, key and tempo, from where the motif's filters fire in it."""
    return [place for batch in _batches(passages) for place in _locate(index, motif, batch)]


def _batches(passages: Candidates) -> list[Candidates]:
    """So that a long list of matches takes no more memory than a short one."""
    rows = np.array_split(np.arange(len(passages)), 1 + len(passages) // BATCH_PASSAGES)
    return [passages[each] for each in rows]


def _locate(index: MelodyIndex, motif: Contour, passages: Candidates) -> list[Location]:
    places, frames = _frames(index, motif, passages)
    answering, fires = follow_passages(*_filters_input(motif), frames["cents"])
    centres = filter_centres(len(motif))
    weights = fires + 1e-3
    weights /= weights.sum(axis=1, keepdims=True)

    found = np.take_along_axis(places, answering, axis=1)
    centre, place = weights @ centres, (weights * found).sum(axis=1)
    away = centres - centre[:, None]
    prior = UNEVENNESS_FRAMES**2
    tempos = (weights * away * found).sum(axis=1) + prior * passages.tempo_ratio
    tempos /= (weights * away**2).sum(axis=1) + prior
    ends = place[:, None] + tempos[:, None] * (np.array([0, len(motif) - 1]) - centre[:, None])
    hops = index.frames_at(passages.item, np.rint(ends).astype(np.int64))["source_hop"]

    intervals = motif["cents"][centres] - np.take_along_axis(frames["cents"], answering, axis=1)
    return [
        Location(
            start_s=float(hops[row, 0] * HOP_S),
            end_s=float(hops[row, 1] * HOP_S + FRAME_S),
            transposition_cents=float(
                np.quantile(intervals[row], 0.5, weights=weights[row], method="inverted_cdf")
            ),
            tempo_ratio=float(tempos[row]),
        )
        for row in range(len(passages))
    ]


def _filters_input(motif: Contour) -> tuple[NDArray[np.int16], NDArray[np.float64]]:
    return motif["cents"], motif["voiced_hops"] / HOPS_PER_FRAME


def _frames(
    index: MelodyIndex, motif: Contour, passages: Candidates
) -> tuple[NDArray[np.int64], Contour]:
    places = even_places(passages, len(motif) + 2 * margin_frames(len(motif)))
    return places, index.frames_at(passages.item, places)
