"""What a search answers: where each match lies, and in what key and tempo."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from indexer.arrays import sigmoid
from indexer.melody.contour import FRAME_S, Contour
from indexer.melody.index import MelodyIndex
from indexer.pitch.track import HOP_S
from query.melody.scorers import Scores

SCORE_SCALE = 4.0  # A score, unlike a confidence, still tells two certain matches apart.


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
    found: bool
    matches: tuple[MelodyMatch, ...]


@dataclass(frozen=True)
class Hit:
    """One passage of the query, found in one item."""

    item: int
    log_odds: float
    fused_score: float
    first_frame: int  # of the passage, in the query
    scores: Scores
    row: int  # of the item, among the finalists

    @property
    def extent(self) -> tuple[int, int]:
        return self.first_frame, self.first_frame + len(self.scores.query)


def describe_match(index: MelodyIndex, log_odds: float, hits: list[Hit]) -> MelodyMatch:
    """One item's match, told from the best of its hits."""
    best = max(hits, key=lambda each: each.log_odds)
    query, finalists = best.scores.query, best.scores.finalists
    frames, pace = finalists.frames[best.row], finalists.candidates.tempo_ratio[best.row]

    # The match runs on, at its own pace, over the other passages that were found in this item.
    extents = np.array([each.extent for each in hits if each.log_odds > 0 or each is best])
    beyond = np.array([extents.min(), extents.max()]) - best.extent
    reach = np.rint(pace * beyond).astype(np.int64)
    ends = index.frames_at(np.array([best.item]), finalists.places[best.row, [[0, -1]]] + reach)
    start_s, last_s = (ends["source_hop"][0] * HOP_S).tolist()

    score = float(sigmoid(log_odds / SCORE_SCALE))
    shown = {name: float(each[best.row]) for name, each in best.scores.shown.items()}
    return MelodyMatch(
        item_id=str(index.item_ids[best.item]),
        score=score,
        confidence=float(sigmoid(log_odds)),
        start_s=start_s,
        end_s=last_s + FRAME_S,
        transposition_cents=_transposition_cents(query, frames),
        tempo_ratio=float(np.polyfit(query["source_hop"], frames["source_hop"], 1)[0]),
        scores={"melody": score, **shown},
    )


def _transposition_cents(query: Contour, frames: Contour) -> float:
    """The median interval, once those of a stretch in another octave have been brought in."""
    intervals = (query["cents"] - frames["cents"])[query["voiced_hops"] > 0]
    if not len(intervals):
        return 0.0
    usual = np.sort(intervals)[len(intervals) // 2]
    return float(usual + np.median((intervals - usual + 600) % 1200 - 600))
