"""The third stage: the whole query is aligned with each of the best items, frame by frame."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from indexer.melody.contour import Contour
from indexer.melody.embeddings import BLOCK_FRAMES, BLOCK_STEPS, STEP_FRAMES, embed_queries
from indexer.melody.index import MelodyIndex
from query.melody.alignment import LOOSE, align
from query.melody.local_alignment import trace
from query.melody.rows import Rows
from query.melody.shortlist import TEMPO_COSTS, TEMPOS, ranges

Indices = NDArray[np.int64]
REACH_BLOCKS = 36  # A path may go this far, three minutes, beyond the query's length.
JUMP_COST = 8.0  # in log odds, of going on elsewhere in the item: a line was skipped or repeated
BAND_FRAMES = 7  # How far warping may stray from the path of the embeddings.
LEAST_JUMP_FRAMES = 9
# Noise or a drone matches its like as well backwards; 99 melodies in 100 score less than this so.
MOST_BACKWARD_SCORE, TEXTURE_PENALTY = 9.0, 1.5
BATCH_CELLS = 2_000_000


@dataclass(frozen=True)
class Finalists(Rows):
    item: Indices
    score: NDArray[np.floating]  # of the local alignment
    paired: NDArray[np.bool_]  # (finalists, frames): the query's frames that it covers
    places: Indices  # (finalists, frames): the item's frame for each of the query's
    frames: Contour  # at those places
    tempo_ratio: NDArray[np.float64]  # the item's frames for one of the query's


def align_finalists(
    index: MelodyIndex, query: Contour, items: Indices, tempos: Indices, blocks: Indices
) -> Finalists:
    """Each item is tried at its one of `TEMPOS`, around its one of the blocks."""
    reach = REACH_BLOCKS + len(query) // BLOCK_FRAMES
    firsts = np.maximum(blocks - reach, index.block_edges[items])
    ends = np.minimum(blocks + reach, index.block_edges[items + 1])
    times = np.arange(-BAND_FRAMES, len(query) + BAND_FRAMES) + 0.5
    (scores, backward), guides = np.empty((2, len(items))), np.empty((len(items), len(times)))
    paired = np.empty((len(items), len(query)), bool)
    used = np.unique(tempos)
    queries = embed_queries([query] * len(used), TEMPOS[used].tolist())
    for tempo, steps in zip(used, queries, strict=True):
        rows = np.flatnonzero(tempos == tempo)
        cells = (ends - firsts)[rows].sum() * BLOCK_STEPS * len(steps)
        for batch in np.array_split(rows, min(1 + cells // BATCH_CELLS, len(rows))):
            codes = index.blocks_at(ranges(firsts[batch], ends[batch]))
            scores[batch], paths = trace(steps, codes, (ends - firsts)[batch], JUMP_COST)
            backward[batch], _ = trace(steps[::-1], codes, (ends - firsts)[batch], JUMP_COST)
            guides[batch], covered = _follow(paths, times * TEMPOS[tempo])
            paired[batch] = covered[:, BAND_FRAMES:-BAND_FRAMES]

    scores -= TEMPO_COSTS[tempos] + TEXTURE_PENALTY * (backward - MOST_BACKWARD_SCORE).clip(min=0)
    guides += (firsts - index.block_edges[items])[:, None] * BLOCK_FRAMES
    warped = align(index, query, items, np.floor(guides).astype(np.int64), LOOSE)
    frames = index.frames_at(items, warped.places)
    pace = _pace(warped.places, paired)
    return Finalists(items, scores, paired, warped.places, frames, pace)


def _pace(places: NDArray[np.integer], paired: NDArray[np.bool_]) -> NDArray[np.float64]:
    """How far each row moves for a frame of the query, where it is paired and does not jump."""
    lag = min(20, places.shape[1] // 2)
    moves = (places[:, lag:] - places[:, :-lag]) / lag
    usual = np.median(moves, axis=1, keepdims=True)
    weights = (np.abs(moves - usual) < 0.4 * usual) * (paired[:, lag:] + 1e-3) + 1e-9
    return np.average(moves, axis=1, weights=weights).clip(min=0.2)


def _follow(
    paths: Indices, times: NDArray[np.float64]
) -> tuple[NDArray[np.float64], NDArray[np.bool_]]:
    """Where each path is at these frames of the stretched query, and whether it is under way."""
    numbers, is_paired = np.arange(paths.shape[1]), paths >= 0
    latest = np.maximum.accumulate(np.where(is_paired, numbers, -1), axis=1)
    source = np.where(latest < 0, is_paired.argmax(axis=1)[:, None], latest)
    lead = (np.take_along_axis(paths, source, axis=1) - source) * STEP_FRAMES

    # A lead changes by whole steps; small changes are spread over the steps around them.
    changes = np.diff(lead, axis=1, prepend=lead[:, :1])
    jumps = np.cumsum(changes * (np.abs(changes) >= LEAST_JUMP_FRAMES), axis=1)
    centres = (times / STEP_FRAMES - 0.5).clip(0, numbers[-1])
    weights = (2 - np.abs(numbers[:, None] - centres)).clip(min=0)
    nearest = np.rint(centres).astype(np.intp)
    places = times + (lead - jumps) @ (weights / weights.sum(axis=0)) + jumps[:, nearest]
    return places, ((latest >= 0) & (numbers <= latest[:, -1:]))[:, nearest]
