"""Which finalists are performances of one tune, whatever the query says of either."""

import numpy as np
from numpy.typing import NDArray

from indexer.melody.embeddings import BLOCK_FRAMES, embed_queries
from indexer.melody.index import MelodyIndex
from query.melody.finalists import Finalists
from query.melody.local_alignment import scan
from query.melody.shortlist import ranges

# All finalists resemble the query, and so each other. Siblings also agree around the match.
COMPARED_FRAMES = 240
CHANCE_SHARE = 0.16  # of a passage's score against itself: a long, clear one must match better


def kinship(
    index: MelodyIndex, finalists: Finalists, leaders: NDArray[np.intp]
) -> NDArray[np.float32]:
    """The score of each leader's passage as a query for each finalist's: (leaders, finalists)."""
    lengths = index.frame_counts[finalists.item]
    places = np.ma.masked_array(finalists.places, ~finalists.paired)
    centres = np.ma.median(places, axis=1).filled(0).astype(np.int64)
    counts = np.minimum(lengths, COMPARED_FRAMES)
    firsts = (centres - counts // 2).clip(0, lengths - counts)
    frames = index.frames_at(
        finalists.item[leaders], firsts[leaders, None] + np.arange(counts.max())
    )
    passages = [each[:count] for each, count in zip(frames, counts[leaders], strict=True)]

    # Each leader is brought to the usual tempo of the leaders.
    paces = finalists.tempo_ratio[leaders]
    queries = embed_queries(passages, (np.median(paces) / paces).clip(0.5, 2).tolist())
    edges = index.block_edges[finalists.item]
    starts, ends = edges + firsts // BLOCK_FRAMES, edges + (firsts + counts - 1) // BLOCK_FRAMES + 1
    scores = scan(queries, index.blocks_at(ranges(starts, ends)))
    scores = np.maximum.reduceat(scores, np.cumsum(ends - starts) - (ends - starts), axis=1)
    return scores - CHANCE_SHARE * scores[np.arange(len(leaders)), leaders, None]
