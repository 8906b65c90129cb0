"""Groups the finalists by tune, and adds what a stored family knows."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from indexer.arrays import sigmoid
from indexer.melody.contour import Contour
from indexer.melody.index import MelodyIndex
from query.melody.finalists import Finalists, align_finalists
from query.melody.ranking import Ranking
from query.melody.shortlist import Shortlist, shortlist

Indices = NDArray[np.int64]
TIE_BREAK = 1e-3  # Siblings that are equally sure keep the order of their scores.


@dataclass(frozen=True)
class Grouping:
    """Of each finalist."""

    finalists: Finalists
    log_odds: NDArray[np.floating]
    tune: Indices  # a number of no meaning, but that it is 0 for the likeliest tune


def group(ranking: Ranking) -> Grouping:
    """Matches that are believed for the same part of the query are one tune.

    The rest are grouped with their siblings, but never with a tune that is believed.
    """
    log_odds = ranking.log_odds + TIE_BREAK * ranking.evidence.fused
    tunes, paired = np.full(len(log_odds), -1), ranking.finalists.paired
    for number, first in enumerate(np.argsort(-log_odds, kind="stable")):
        if tunes[first] < 0:
            joined = ranking.evidence.siblings[first] > 0.5
            if log_odds[first] > 0:
                shared = (paired & paired[first]).sum(axis=1) > paired.sum(axis=1) / 2
                joined = (joined | shared) & (log_odds > 0)
            tunes[joined & (tunes < 0)] = tunes[first] = number
    return Grouping(ranking.finalists, log_odds, tunes)


def with_unjudged(
    index: MelodyIndex, query: Contour, found: Grouping, listed: Shortlist, tune: int | None = None
) -> Grouping:
    """These items come last, in their order, and by default each as a tune of its own."""
    numbers = np.arange(1, len(listed) + 1)
    return Grouping(
        found.finalists + align_finalists(index, query, listed.item, listed.tempo, listed.block),
        np.r_[found.log_odds, min(found.log_odds.min(), -1) - TIE_BREAK * numbers],
        np.r_[
            found.tune, found.tune.max() + numbers if tune is None else np.full_like(numbers, tune)
        ],
    )


def with_family(
    index: MelodyIndex, query: Contour, found: Grouping, family: Indices, trust: float, top: int
) -> Grouping:
    """Each member is the query's tune with a probability of at least `trust`, which is over 0.5.

    Those that are no finalists are aligned too, as far as there is room among the `top`.
    """
    believed, members = found.log_odds > 0, np.isin(found.finalists.item, family)
    room = top - np.count_nonzero(believed | members)
    tunes = np.where(members, 0, found.tune + (not believed.any()))
    found = replace(found, tune=tunes)
    if len(unheard := np.setdiff1d(family, found.finalists.item)[: max(room, 0)]):
        wanted = np.isin(np.arange(len(index.item_ids)), unheard)
        listed = shortlist(index, query, wanted, len(unheard))
        found = with_unjudged(index, query, found, listed, tune=0)
    least = np.log(trust / (1 - trust)) + TIE_BREAK * sigmoid(found.log_odds)
    raised = np.where(np.isin(found.finalists.item, family), least, -np.inf)
    return replace(found, log_odds=np.maximum(found.log_odds, raised))
