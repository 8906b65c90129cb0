"""Every scorer's scores of the finalists for one passage of a query."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from indexer.melody.contour import HOPS_PER_FRAME, Contour
from indexer.melody.index import MelodyIndex
from indexer.motifs.cosfire import margin_frames, score_passages
from query.melody.alignment import even_places
from query.melody.candidates import candidates_for
from query.melody.finalists import Finalists, choose_finalists, log_cost
from query.melody.judge import judge
from query.melody.linear import match_linearly

USUAL_FRAMES = 100


@dataclass(frozen=True)
class Scores:
    """By the scorer's name, each of shape (finalists,)."""

    query: Contour
    finalists: Finalists
    shown: Mapping[str, NDArray[np.float32]]  # from 0 to 1, for people
    evidence: Mapping[str, NDArray[np.float32]]  # for the fusion; more is better


def retrieve_and_score(
    index: MelodyIndex, query: Contour, wanted: NDArray[np.bool_], count: int
) -> Scores:
    candidates = candidates_for(index, query, wanted, count)
    return score_finalists(index, query, choose_finalists(index, query, candidates, count))


def score_finalists(index: MelodyIndex, query: Contour, finalists: Finalists) -> Scores:
    candidates = finalists.candidates
    rhythm, pitch = match_linearly(index, query, candidates.item, finalists.places)
    area = even_places(candidates, len(query) + 2 * margin_frames(len(query)))
    motif = score_passages(
        query["cents"],
        query["voiced_hops"] / HOPS_PER_FRAME,
        index.frames_at(candidates.item, area)["cents"],
    )
    # These are means over the query, which tell more the longer it is.
    means = {
        "loose": -log_cost(finalists.loose_cost),
        "strict": -log_cost(finalists.strict_cost),
        "rhythm": rhythm,
        "pitch": pitch,
        "motif": motif,
    }
    evidence = {name: mean * (len(query) / USUAL_FRAMES) ** 0.5 for name, mean in means.items()}
    evidence["judge"] = judge(index, query, finalists)
    return Scores(query, finalists, {"rhythm": rhythm, "pitch": pitch, "motif": motif}, evidence)
