"""The papers' scores of a match. They are shown to people, and have no say in the ranking."""

import numpy as np
from numpy.typing import NDArray

from indexer.melody.contour import HOPS_PER_FRAME, Contour
from indexer.melody.index import MelodyIndex
from indexer.motifs.cosfire import margin_frames, score_passages
from query.melody.finalists import Finalists
from query.melody.linear import match_linearly

LONGEST_FRAMES = 200  # Both papers take a phrase or two, at an even tempo.


def papers_scores(
    index: MelodyIndex, query: Contour, finalists: Finalists
) -> dict[str, NDArray[np.float32]]:
    """Each from 0 to 1. Of a long query, they tell of the part that the first finalist matches."""
    matched = np.convolve(finalists.paired[0], np.ones(min(len(query), LONGEST_FRAMES)), "valid")
    part = slice(matched.argmax(), matched.argmax() + LONGEST_FRAMES)
    query, places = query[part], finalists.places[:, part]
    margin, pace = margin_frames(len(query)), finalists.tempo_ratio[:, None]
    times = np.arange(-margin, len(query) + margin)
    starts = np.median(places - pace * np.arange(len(query)), axis=1, keepdims=True)
    even = np.rint(starts + pace * times).astype(np.int64)
    span = even[:, margin:][:, : len(query)]
    is_whole = (np.abs(places - span) <= len(query) / 5).all(axis=1, keepdims=True)
    is_whole &= places[:, -1:] > places[:, :1]
    rhythm, pitch = match_linearly(index, query, finalists.item, np.where(is_whole, places, span))
    passages = index.frames_at(finalists.item, even)["cents"]
    motif = score_passages(query["cents"], query["voiced_hops"] / HOPS_PER_FRAME, passages)
    return {"rhythm": rhythm, "pitch": pitch, "motif": motif}
