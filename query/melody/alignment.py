"""Aligns passages with the query frame by frame: rigidly, or by dynamic time warping."""

from dataclasses import astuple, dataclass

import numpy as np
from numpy.typing import NDArray

from indexer.melody.contour import HOPS_PER_FRAME, Contour, semitones_of
from indexer.melody.index import MelodyIndex
from query.melody import kernels

LANES = 64  # Candidates aligned at once; more would spill out of the processor's cache.

# Costs are in semitones of error for one frame. All were chosen on the tuning singers.
REST_WEIGHT = 0.15
GLIDE_DISCOUNT = 0.5
UNANSWERED_ONSET_COST = 0.15


@dataclass(frozen=True)
class Tolerance:
    """What an alignment forgives in pitch, in the order of the kernels' slots."""

    error_limit: float  # in semitones
    softness: float  # Errors below this count less than their size.
    key_drift: float  # The share of each frame's error that the key takes up...
    key_settling: float  # ...and more, at the start.


LOOSE = Tolerance(3.0, 1.0, 0.1, 1.0)  # suits people who hum
STRICT = Tolerance(3.0, 0.3, 0.01, 0.2)  # suits musicians


@dataclass(frozen=True)
class Alignment:
    cost: NDArray[np.float32]  # (candidates,), for each frame of the query
    places: NDArray[np.int64]  # (candidates, frames): the item's frame for each of the query's


def frame_weights(query: Contour) -> NDArray[np.float32]:
    """Rests and glides say less about the tune than held notes; the mean is 1."""
    steps = np.zeros(len(query) + 1, np.float32)
    steps[1:-1] = np.abs(np.diff(semitones_of(query)))
    glide = np.minimum(steps[1:], steps[:-1]).clip(max=3)
    voiced = REST_WEIGHT + (1 - REST_WEIGHT) * query["voiced_hops"] / HOPS_PER_FRAME
    weights = voiced / (1 + GLIDE_DISCOUNT * glide)
    return (weights / weights.mean()).astype(np.float32)


def fit_rigidly(
    query: Contour, passages: Contour
) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """The key, from 0 to 12, and the cost of passages that match the query frame for frame."""
    keys, costs = np.empty((2, len(passages)), np.float32)
    tally = np.empty(kernels.KEY_BINS, np.float32)
    pitch, weights = semitones_of(query), frame_weights(query)
    kernels.fit_rigidly(pitch, weights, semitones_of(passages), tally, keys, costs)
    return keys, costs


def align(
    index: MelodyIndex,
    query: Contour,
    items: NDArray[np.int64],
    guides: NDArray[np.int64],
    tolerance: Tolerance,
) -> Alignment:
    """Warp each item onto the query, within a band about its guide.

    guides: (items, frames + 2 * reach), the item's frame for each of the query's, and for as many
    before and after them as a path may stray.
    """
    band = guides.shape[1] - len(query) + 1
    keys, _ = fit_rigidly(query, index.frames_at(items, guides[:, band // 2 :][:, : len(query)]))
    onset_costs = (query["onset"] > 0) * UNANSWERED_ONSET_COST
    rows = np.stack([semitones_of(query), frame_weights(query), onset_costs], 1, dtype=np.float32)
    limits = np.array(astuple(tolerance), np.float32)
    costs = np.empty(len(items), np.float32)
    paths = np.empty((len(items), len(query)), np.int64)
    for first in range(0, len(items), LANES):
        lanes = slice(first, first + LANES)
        batch, places = items[lanes], guides[lanes]
        passages = _side_by_side(index, batch, places, limits).reshape(4, -1)
        state = np.zeros((2, 2, band + 2, len(batch)), np.float32)
        state[:, kernels.COST, [0, -1]] = 1e9
        state[:, kernels.KEY] = keys[lanes]
        steps = np.empty((len(query), band * len(batch)), np.int8)
        kernels.accumulate(rows, passages, limits, state.reshape(2, 2, -1), steps)
        last_costs = state[len(query) % 2, kernels.COST, 1:-1]
        costs[lanes] = last_costs.min(axis=0) / len(query)
        kernels.backtrack(steps, last_costs.argmin(axis=0), places, paths[lanes])
    return Alignment(costs, paths)


def _side_by_side(
    index: MelodyIndex, items: NDArray[np.int64], places: NDArray[np.int64], limits: kernels.Floats
) -> NDArray[np.float32]:
    frames = index.frames_at(items, places)
    rows = np.empty((4, *places.shape[::-1]), np.float32)
    fields = (np.ascontiguousarray(frames[name]) for name in ("cents", "voiced_hops", "onset"))
    kernels.lay_out(*fields, places, index.frame_counts[items], limits, rows)
    return rows
