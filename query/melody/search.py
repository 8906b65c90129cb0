"""Search by melody: a query is cut into passages, and their evidence is joined item by item."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from functools import partial
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from indexer.errors import FonesError
from indexer.melody.contour import Contour, contour_of
from indexer.melody.index import MelodyIndex
from indexer.pitch.track import PitchTrack
from indexer.threads import one_thread
from query.melody.expansion import expansions
from query.melody.fusion import fitted_fusion
from query.melody.matches import Hit, MelodyAnswer, describe_match
from query.melody.scorers import retrieve_and_score

SHORTEST_QUERY_S = 1.0
LONGEST_WHOLE_FRAMES = 250  # 20 s; a longer query is searched as passages...
PASSAGE_FRAMES = 176  # ...of 14 s, spread over it
MOST_PASSAGES = 5
FINALISTS, FINALISTS_OF_A_PASSAGE = 64, 24
FOUND_CONFIDENCE = 0.5
CORROBORATING_LOG_ODDS = -3.0  # Another passage adds to an item's case from here up...
CORROBORATION = 0.5  # ...and by this share only, since passages often repeat each other.
# A query that is not found at once is searched for harder, and as its singer may have meant it.
FINALISTS_OF_A_SECOND_PASS = (1e5, 1e6, 1e7), (64, 192, 384)  # by the archive's frames
FINALISTS_OF_AN_EXPANSION = 48
EXPANSION_PENALTY = 2.0  # in log odds: an expansion that matches says less than the query itself


@one_thread()
def search_melody(
    index: MelodyIndex,
    track: PitchTrack,
    *,
    top: int = 10,
    only: Collection[str] | None = None,
    exclude: Collection[str] = (),
) -> MelodyAnswer:
    """Query by humming: the items that hold the track's tune, anywhere, in any key and tempo.

    Windows of the query retrieve candidates from FAISS, and banded dynamic time warping narrows
    them to finalists. These are ranked by a fusion of the warping costs, linear alignment matching
    (Xiang, *Music Search Engine*, 2008), COSFIRE and a network; docs/search.md has each step.

    track: Hz for each hop of 16 ms, 0 where unvoiced. Under 1 s of melody is a `FonesError`.
    only, exclude: ids of the items to search, and to leave out.
    Returns up to `top` matches, the likeliest first. `confidence` is the probability that the item
    holds the tune, and `found` says whether the first reaches `FOUND_CONFIDENCE`.
    """
    if track.voiced_s < SHORTEST_QUERY_S:
        raise FonesError(
            f"too little melody to search with: {track.voiced_s:.1f} s was heard, "
            "and five seconds or more work best"
        )
    wanted = index.select(only, exclude)
    if not wanted.any():
        return MelodyAnswer(False, ())
    query = contour_of(track)
    search = partial(_search_passage, index, wanted, top)
    if len(query) > LONGEST_WHOLE_FRAMES:
        passages = _passages(query)
        hits = _by_item(search(query, each, FINALISTS_OF_A_PASSAGE) for each in passages)
        odds = {item: _corroborated(seen, len(passages)) for item, seen in hits.items()}
    else:
        whole = slice(0, len(query))
        passes = [search(query, whole, FINALISTS)]
        if max(each.log_odds for each in passes[0]) < 0:
            finalists = np.interp(index.frame_counts[wanted].sum(), *FINALISTS_OF_A_SECOND_PASS)
            passes = [search(query, whole, int(finalists))]
            passes += [
                search(*each, FINALISTS_OF_AN_EXPANSION, EXPANSION_PENALTY)
                for each in expansions(query)
            ]
        hits = _by_item(passes)
        odds = {item: _in_any(seen) for item, seen in hits.items()}

    best = sorted(odds, key=lambda item: (-odds[item], -hits[item][0].fused_score))[:top]
    matches = tuple(describe_match(index, odds[item], hits[item]) for item in best)
    return MelodyAnswer(matches[0].confidence >= FOUND_CONFIDENCE, matches)


def _search_passage(
    index: MelodyIndex,
    wanted: NDArray[np.bool_],
    top: int,
    query: Contour,
    passage: slice,
    finalists: int,
    penalty: float = 0.0,
) -> list[Hit]:
    scores = retrieve_and_score(index, query[passage], wanted, max(top, finalists))
    items, fusion = scores.finalists.candidates.item, fitted_fusion()
    fused = fusion.fuse(scores, index.frame_counts[items])
    log_odds = fusion.log_odds(scores, fused, index.frame_counts[wanted].sum()) - penalty
    rows = zip(items.tolist(), log_odds.tolist(), fused.tolist(), strict=True)
    return [Hit(*values, passage.start, scores, row) for row, values in enumerate(rows)]


def _by_item(passes: Iterable[list[Hit]]) -> dict[int, list[Hit]]:
    hits = defaultdict(list)
    for hit in chain.from_iterable(passes):
        hits[hit.item].append(hit)
    return hits


def _passages(query: Contour) -> list[slice]:
    """Those of a long recording keep away from its opening and its end."""
    count = min(-(-len(query) // PASSAGE_FRAMES), MOST_PASSAGES)
    margin = max(len(query) / count - PASSAGE_FRAMES, 0) / 2
    firsts = np.linspace(margin, len(query) - PASSAGE_FRAMES - margin, count).astype(int).tolist()
    return [slice(first, first + PASSAGE_FRAMES) for first in firsts]


def _in_any(hits: list[Hit]) -> float:
    return float(np.logaddexp.reduce([each.log_odds for each in hits]))


def _corroborated(hits: list[Hit], passages: int) -> float:
    best, *others = sorted((each.log_odds for each in hits), reverse=True)
    support = sum(max(each - CORROBORATING_LOG_ODDS, 0) for each in others)
    return best + CORROBORATION * support - float(np.log(passages))
