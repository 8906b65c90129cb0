"""Takes the best of a shortlist through alignment and the judge to their log odds."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from indexer.melody.contour import Contour
from indexer.melody.embeddings import embed_queries, embed_stored
from indexer.melody.index import MelodyIndex
from query.melody.alignment import fit_rigidly
from query.melody.confidence import Evidence, Floats, fitted_calibration, weigh
from query.melody.finalists import Finalists, align_finalists
from query.melody.judge import judge
from query.melody.local_alignment import scan
from query.melody.shortlist import PASSAGE_FRAMES, Shortlist
from query.melody.siblings import kinship

FINALISTS, MOST_FINALISTS = 32, 512
LEADERS, LEADING_RANGE = 5, 8.0  # so many at most, and so near to the best
LONG_ITEM_FRAMES = 7500  # Past ten minutes, an item pays for its many chances to match.
LEAST_TUNEFUL_COST = 0.5  # mean semitones from the commonest pitch
MONOTONY_PENALTY = 12.0  # in log odds


@dataclass(frozen=True)
class Ranking:
    finalists: Finalists
    evidence: Evidence
    log_odds: Floats


def rank(
    index: MelodyIndex, query: Contour, listed: Shortlist, count: int, archive_frames: int
) -> Ranking:
    """`count` finalists, and more for as long as most are the tune; MOST_FINALISTS at most."""
    calibration = fitted_calibration()
    finalists, scores = score_finalists(
        index, query, listed[: np.clip(count, FINALISTS, MOST_FINALISTS)]
    )
    clarity, penalty = clarity_of(query), MONOTONY_PENALTY * _monotony(query)
    while True:
        fused = fuse(index, finalists, scores, calibration.weights)
        evidence = gather_evidence(index, finalists, fused, clarity, archive_frames)
        log_odds = calibration.log_odds(evidence) - penalty
        judged = len(finalists)
        if judged >= min(len(listed), MOST_FINALISTS) or np.mean(log_odds > 0) < 0.6:
            return Ranking(finalists, evidence, log_odds)
        more, more_scores = score_finalists(
            index, query, listed[judged : min(2 * judged, MOST_FINALISTS)]
        )
        finalists = finalists + more
        scores = {name: np.r_[scores[name], more_scores[name]] for name in scores}


def score_finalists(
    index: MelodyIndex, query: Contour, listed: Shortlist
) -> tuple[Finalists, dict[str, Floats]]:
    finalists = align_finalists(index, query, listed.item, listed.tempo, listed.block)
    return finalists, {"local alignment": finalists.score, "judge": judge(index, query, finalists)}


def fuse(
    index: MelodyIndex,
    finalists: Finalists,
    scores: Mapping[str, Floats],
    weights: Mapping[str, float],
) -> Floats:
    """Finalists of one query compare by these as by log likelihoods."""
    handicap = np.log(index.frame_counts[finalists.item] / LONG_ITEM_FRAMES).clip(min=0)
    return weigh(weights, scores) - handicap


def gather_evidence(
    index: MelodyIndex, finalists: Finalists, fused: Floats, clarity: float, archive_frames: int
) -> Evidence:
    leaders = np.argsort(-fused, kind="stable")[:LEADERS]
    leaders = leaders[fused[leaders] > fused.max() - LEADING_RANGE]
    kin = kinship(index, finalists, leaders)
    return Evidence(fused, leaders, kin, finalists.places.shape[1], clarity, archive_frames)


def clarity_of(query: Contour) -> float:
    first = query[:PASSAGE_FRAMES]
    return float(scan(embed_queries([first], [1.0]), embed_stored([first])).max()) / len(first)


def _monotony(query: Contour) -> float:
    """From 0 for any tune up to 1 for a held note, which fits a held note anywhere."""
    _, (cost,) = fit_rigidly(query, np.zeros((1, len(query)), query.dtype))
    return max(1 - float(cost) / LEAST_TUNEFUL_COST, 0)
