"""What a search answers: where each match lies, and in what key and tempo."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from indexer.arrays import sigmoid
from indexer.melody.contour import FRAME_S, Contour
from indexer.melody.index import MelodyIndex
from indexer.pitch.track import HOP_S
from query.melody.finalists import Finalists
from query.melody.scorers import papers_scores

SCORE_SCALE = 4.0  # A score, unlike a confidence, still tells two certain matches apart.
LOOSE_END_FRAMES = 25  # A match that leaves less of the query at either end covers that too.


@dataclass(frozen=True)
class MelodyMatch:
    """Times are the item's, in seconds. `tempo_ratio` above 1 means that the query is faster."""

    item_id: str
    score: float
    confidence: float
    start_s: float
    end_s: float
    transposition_cents: float
    tempo_ratio: float
    scores: Mapping[str, float]


@dataclass(frozen=True)
class MelodyAnswer:
    """`tunes` groups the matches, in their order. Each has the ids of a tune's performances, the
    likeliest first, and with them those that are not among the matches.
    """

    found: bool
    matches: tuple[MelodyMatch, ...]
    tunes: tuple[tuple[str, ...], ...] = ()


def describe_matches(
    index: MelodyIndex, query: Contour, finalists: Finalists, log_odds: NDArray[np.floating]
) -> Iterator[MelodyMatch]:
    shown = papers_scores(index, query, finalists)
    for row, frames in enumerate(finalists.frames):
        paired = np.flatnonzero(finalists.paired[row])
        first, last = (paired[0], paired[-1]) if len(paired) else (0, len(query) - 1)
        first = first if first > LOOSE_END_FRAMES else 0
        last = last if last < len(query) - 1 - LOOSE_END_FRAMES else len(query) - 1
        asked, frames_found = query[first : last + 1], frames[first : last + 1]
        times_s = frames_found["source_hop"] * HOP_S
        score = float(sigmoid(log_odds[row] / SCORE_SCALE))
        yield MelodyMatch(
            item_id=str(index.item_ids[finalists.item[row]]),
            score=score,
            confidence=float(sigmoid(log_odds[row])),
            start_s=float(times_s.min()),
            end_s=float(times_s.max()) + FRAME_S,
            transposition_cents=_transposition_cents(asked, frames_found),
            tempo_ratio=float(finalists.tempo_ratio[row]),
            scores={"melody": score, **{name: float(each[row]) for name, each in shown.items()}},
        )


def _transposition_cents(query: Contour, frames: Contour) -> float:
    """The median interval, once those of a stretch in another octave have been brought in."""
    intervals = (query["cents"] - frames["cents"])[query["voiced_hops"] > 0]
    if not len(intervals):
        return 0.0
    usual = np.sort(intervals)[len(intervals) // 2]
    return float(usual + np.median((intervals - usual + 600) % 1200 - 600))
