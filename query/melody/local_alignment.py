"""Local alignment (Smith and Waterman) of a query's embeddings with stored ones.

A path gains the product of the embeddings that it pairs, and pays for the steps that it leaves
out. It may start and end anywhere, so a query of which only a part is in an item still finds it.
A row of the table depends only on the row before, so the processor takes many cells at once.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from indexer.kernel import kernel
from indexer.melody.embeddings import BLOCK_STEPS, CODE_SCALE, DIMENSIONS, PARTING_CODE

Floats = NDArray[np.float32]
Indices = NDArray[np.int64]
PAIRED = DIMENSIONS - 1  # The last coordinate is the cost of leaving a step out...
MOST_SKIP_COST = 2.0  # ...as a share of this, for a stored step.
BACK = 5  # A path comes from 1, 2, 3 or this many stored steps before.
ZERO, NEVER = np.float32(0), np.float32(1e4)
UNIT = np.float32(1 / CODE_SCALE)
SKIP_UNIT = np.float32(MOST_SKIP_COST / CODE_SCALE)
BATCH_BLOCKS = 192


def scan(queries: Sequence[Floats], codes: NDArray[np.int8]) -> Floats:
    """The score of each query's best path that ends in each block: (queries, blocks)."""
    steps, edges = np.concatenate(queries), np.r_[0, np.cumsum([len(each) for each in queries])]
    scores = np.empty((len(queries), len(codes)), np.float32)
    costs, skips = steps[:, PAIRED].copy(), _skip_costs(codes)
    carried = np.zeros((len(steps), BACK), np.float32)
    for first in range(0, len(codes), BATCH_BLOCKS):
        gains = _gains(steps, codes[first : first + BATCH_BLOCKS])
        scratch = np.zeros((6, BACK + gains.shape[1]), np.float32)
        best = np.zeros((len(queries), gains.shape[1]), np.float32)
        _scan(gains, costs, edges, skips[first * BLOCK_STEPS :], carried, scratch, best)
        for _ in range(4):  # Halving takes a tenth of the time of `max` along a short axis.
            best = np.maximum(best[:, ::2], best[:, 1::2])
        scores[:, first : first + BATCH_BLOCKS] = best
    return scores


def trace(
    query: Floats, codes: NDArray[np.int8], counts: Indices, jump_cost: float = 1e4
) -> tuple[Floats, Indices]:
    """Each passage's best score, and the step of it that each query step is paired with, or -1.

    The passages have so many blocks of `codes` each. At `jump_cost`, a path may go on anywhere.
    """
    edges = np.r_[0, np.cumsum(counts)] * BLOCK_STEPS
    scores, paths = np.empty(len(counts), np.float32), np.full((len(counts), len(query)), -1)
    table = np.zeros((len(query) + 1, BACK + counts.max() * BLOCK_STEPS), np.float32)
    _trace(
        _gains(query, codes),
        np.r_[query[:, PAIRED], np.float32(jump_cost)],
        _skip_costs(codes),
        edges,
        table,
        table.view(np.int32),  # Positive floats sort as integers do, whose maximum is vectorised.
        np.zeros(len(table), np.float32),
        scores,
        paths,
    )
    return scores, paths


def _gains(query: Floats, codes: NDArray[np.int8]) -> Floats:
    stored = codes[:, :PAIRED].transpose(1, 0, 2).astype(np.float32, order="C")
    return (query[:, :PAIRED] * UNIT) @ stored.reshape(PAIRED, -1)


def _skip_costs(codes: NDArray[np.int8]) -> Floats:
    """Of each stored step, after BACK steps that no path may cross."""
    costs = np.r_[np.full(BACK, PARTING_CODE, np.int8), codes[:, PAIRED].ravel()]
    return np.where(costs == PARTING_CODE, NEVER, costs * SKIP_UNIT)


@kernel
def _scan(
    gains: Floats,
    costs: Floats,
    edges: Indices,
    skip: Floats,
    carried: Floats,
    scratch: Floats,
    best: Floats,
) -> None:
    """carried: the table's last BACK columns, from one batch of blocks to the next."""
    width, nothing = gains.shape[1], scratch[2]
    two, four, ceiling = scratch[3], scratch[4], scratch[5]
    for at in range(width):
        two[at] = skip[at + 4] + skip[at + 3]
        four[at] = two[at] + skip[at + 2] + skip[at + 1]
        ceiling[at] = NEVER if skip[at + BACK] < NEVER else ZERO
    for query in range(len(best)):
        above, peak = nothing, best[query]
        for row in range(edges[query], edges[query + 1]):
            here, gain, left_out = scratch[row % 2], gains[row], costs[row]
            for at in range(width):
                near = max(above[at + 4], above[at + 3] - skip[at + 4])
                far = max(above[at + 2] - two[at], above[at] - four[at])
                score = max(max(near, far) + gain[at], above[at + BACK] - left_out)
                here[at + BACK] = score = min(max(score, ZERO), ceiling[at])
                peak[at] = max(peak[at], score)
            for at in range(BACK):
                here[at], carried[row, at] = carried[row, at], here[width + at]
            above = here


@kernel
def _trace(  # noqa: C901 (one kernel cannot call another)
    gains: Floats,
    costs: Floats,
    skips: Floats,
    edges: Indices,
    table: Floats,
    table_bits: NDArray[np.int32],
    peaks: Floats,
    scores: Floats,
    paths: Indices,
) -> None:
    """costs: of leaving out each query step, and last of a jump; skips: start BACK steps early."""
    rows, jump_cost = len(gains), costs[len(gains)]
    for passage in range(len(scores)):
        first, width = edges[passage], edges[passage + 1] - edges[passage]
        skip, end = skips[first:], 0
        for row in range(rows):
            above, here, gain = table[row], table[row + 1], gains[row][first:]
            jumped, left_out = peaks[row] - jump_cost, costs[row]
            for at in range(width):
                two = skip[at + 4] + skip[at + 3]
                four = two + skip[at + 2] + skip[at + 1]
                near = max(above[at + 4], above[at + 3] - skip[at + 4])
                far = max(above[at + 2] - two, above[at] - four)
                score = max(max(near, far, jumped) + gain[at], above[at + BACK] - left_out)
                here[at + BACK] = score if (score > 0) & (skip[at + BACK] < NEVER) else ZERO
            bits, peak = table_bits[row + 1], np.int32(0)
            for at in range(width):
                peak = max(peak, bits[at + BACK])
            peaks[row + 1] = np.int32(peak).view(np.float32)
            end = row + 1 if peaks[row + 1] > peaks[end] else end

        scores[passage], at = peaks[end], -1
        for row in range(end - 1, -1, -1):
            above, here = table[row], table[row + 1]
            if at < 0:
                at = 0
                while here[at + BACK] < peaks[row + 1]:
                    at += 1
            before, source, passed = peaks[row] - jump_cost, -1, np.float32(0)
            for back in range(1, BACK + 1):
                if back != BACK - 1 and above[at + BACK - back] - passed >= before:
                    before, source = above[at + BACK - back] - passed, at - back
                passed += skip[at + BACK - back]
            if before + gains[row, first + at] >= above[at + BACK] - costs[row]:
                paths[passage, row], at = at, source
                if before <= 0:
                    break
