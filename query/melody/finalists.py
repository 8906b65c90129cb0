"""Narrows the candidates to the few that are worth every scorer's time, one for each item."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from indexer.melody.contour import Contour
from indexer.melody.index import MelodyIndex
from query.melody.alignment import LOOSE, STRICT, align, even_places, fit_rigidly, refit
from query.melody.candidates import Candidates

WARPED_PER_FINALIST = 8
# How the evidence at hand is weighed before warping and after; fitted on the tuning singers.
RIGID_WEIGHTS = {"cost": -13.0, "tempo": -9.5, "votes": 1.1, "item votes": 1.1}
WARPED_WEIGHTS = {"cost": -18.0, "tempo": -7.0, "votes": 0.35, "item votes": 0.6}
LEAST_VOTE_SHARE = 1e-3
LEAST_COST = 0.05  # Differences below this are rounding.


@dataclass(frozen=True)
class Finalists:
    candidates: Candidates
    places: NDArray[np.int64]  # (finalists, frames) of the loose alignment
    frames: Contour  # at those places
    loose_cost: NDArray[np.float32]
    strict_cost: NDArray[np.float32]


def choose_finalists(
    index: MelodyIndex, query: Contour, candidates: Candidates, count: int
) -> Finalists:
    passages = index.frames_at(candidates.item, even_places(candidates, len(query)))
    keys, rigid_cost = fit_rigidly(query, passages)
    item_votes = np.bincount(candidates.item, candidates.votes).astype(float)[candidates.item]
    order = _ranked(RIGID_WEIGHTS, candidates, rigid_cost, item_votes)
    kept = np.union1d(
        order[: WARPED_PER_FINALIST * count], _first_of_each_item(candidates, order)[:count]
    )
    rough = align(index, query, candidates[kept], keys[kept], LOOSE)
    candidates = refit(candidates[kept], rough.places)
    order = _ranked(WARPED_WEIGHTS, candidates, rough.cost, item_votes[kept])
    kept = _first_of_each_item(candidates, order)[:count]

    # A second alignment starts from the place, tempo and key that the first has found.
    candidates = candidates[kept]
    keys, _ = fit_rigidly(query, index.frames_at(candidates.item, rough.places[kept]))
    loose, strict = (align(index, query, candidates, keys, each) for each in (LOOSE, STRICT))
    frames = index.frames_at(candidates.item, loose.places)
    return Finalists(refit(candidates, loose.places), loose.places, frames, loose.cost, strict.cost)


def _ranked(
    weights: Mapping[str, float],
    candidates: Candidates,
    cost: NDArray[np.float32],
    item_votes: NDArray[np.floating],
) -> NDArray[np.intp]:
    least = LEAST_VOTE_SHARE * candidates.votes.max() or 1
    evidence = {
        "cost": log_cost(cost),
        "tempo": np.log(candidates.tempo_ratio) ** 2,
        "votes": np.log(candidates.votes + least),
        "item votes": np.log(item_votes + least),
    }
    score = np.sum([weight * evidence[name] for name, weight in weights.items()], axis=0)
    return np.argsort(-score, kind="stable")


def log_cost(cost: NDArray[np.float32]) -> NDArray[np.float32]:
    return np.log(cost + LEAST_COST)


def _first_of_each_item(candidates: Candidates, order: NDArray[np.intp]) -> NDArray[np.intp]:
    return order[np.sort(np.unique(candidates.item[order], return_index=True)[1])]
