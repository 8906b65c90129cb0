"""COSFIRE filters for melody: how much of one passage another repeats, in any key and tempo.

After Neocleous, Petkov, Schizas and others, "Automated Identification of Repeating Melodies"
(University of Cyprus), who adapted Azzopardi and Petkov's "Trainable COSFIRE filters for keypoint
detection and pattern recognition" (IEEE TPAMI). Pitch is in cents, on a contour's 80 ms frames.

    response = (∏ exp(-(prototype[i] - passage[i])² / 2σ[i]²)) ** (1 / points),  σ[i] = σ₀ + α|i|
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from indexer.motifs import kernels
from indexer.motifs.kernels import MOST_SHIFT, POINTS, REACH_FRAMES, Bytes, Indices, Shorts

FILTER_FRAMES = 4  # between the centres of neighbouring filters
AREA_SHARE = 0.2  # of a motif, in which each filter looks for its prototype
LANES = 32  # Responses are computed in whole vectors of this many places.
PADDING_FRAMES = 2 * REACH_FRAMES + LANES
HIGHEST_TOTAL = 32_000  # Sixteen bits: enough for a query of ten minutes.
MOST_COMPARED_FRAMES = 1500  # Longer spans are compared as if played faster.
BATCH_PLACES = 2_000_000  # Bounds the memory of comparing many pairs.


@dataclass(frozen=True)
class Chains:
    """Arrays of shape (rows, filters, places)."""

    fires: Bytes  # up to FULL_FIRE
    moves: NDArray[np.int8]  # to the best chain's place for the filter before
    totals: Shorts  # of that chain


def score_passages(
    query_cents: NDArray[Any], voiced: NDArray[Any], passages_cents: NDArray[Any]
) -> NDArray[np.float32]:
    """For each passage, the share of the query's filters that fire in order: from 0 to 1.

    query_cents: (frames,); a rest holds the note before it. voiced: (frames,), from 0 to 1.
    passages_cents: (passages, frames + 2 * margin), at about the query's tempo. The margin is half
    the response area: `margin_frames` suits. Returns shape (passages,).
    """
    return _shares(*_apply_to_passages(query_cents, voiced, passages_cents))


def follow_passages(
    query_cents: NDArray[Any], voiced: NDArray[Any], passages_cents: NDArray[Any]
) -> tuple[Indices, Bytes]:
    """Each passage's frame for each of `filter_centres`, and how fully that filter fires there."""
    chains, _ = _apply_to_passages(query_cents, voiced, passages_cents)
    centres, rows = filter_centres(len(query_cents)), np.arange(len(passages_cents))
    places = np.empty((len(rows), len(centres)), np.int64)
    place = chains.totals[:, -1].argmax(axis=1)
    for number in reversed(range(len(centres))):
        places[:, number] = place
        place = place + chains.moves[rows, number, place]
    return centres + places, np.take_along_axis(chains.fires, places[..., None], axis=2)[..., 0]


def compare_spans(
    cents: NDArray[Any], voiced: NDArray[Any], spans: Indices, pairs: Indices
) -> NDArray[np.float32]:
    """The same score for pairs of spans of one contour, all first brought to their mean length.

    spans: (spans, 2) of first frame and stop. pairs: (pairs, 2) of rows in `spans`.
    """
    lengths = spans[:, 1:] - spans[:, :1]
    frames = min(int(lengths.mean()), MOST_COMPARED_FRAMES)
    margin, centres = margin_frames(frames), filter_centres(frames)
    steps = np.arange(-margin, frames + margin).clip(0, frames - 1)
    sampled = spans[:, :1] + lengths * (2 * steps + 1) // (2 * frames)
    pitch = to_steps(cents[sampled.ravel()])
    weights = filter_weights(voiced[sampled], centres + margin)

    scores = np.empty(len(pairs), np.float32)
    batch = BATCH_PLACES // (len(centres) * (2 * margin + LANES))
    for first in range(0, len(pairs), batch):
        motif, test = pairs[first : first + batch].T
        prototypes = (motif * len(steps) + margin)[:, None] + centres
        areas = (test * len(steps))[:, None] + centres
        chains = apply_filters(pitch, prototypes, areas, 2 * margin + 1, weights[motif])
        scores[first : first + batch] = _shares(chains, weights[motif])
    return scores


def margin_frames(frames: int) -> int:
    """Half the response area, for a motif of this length."""
    return int(AREA_SHARE * frames / 2) + MOST_SHIFT


def to_steps(cents: NDArray[Any]) -> Bytes:
    return (cents * np.float32(1 / kernels.STEP_CENTS)).astype(np.int32).astype(np.uint8)


def filter_centres(frames: int) -> Indices:
    """Evenly spread, with each prototype inside the passage if it can be."""
    first = min(REACH_FRAMES, (frames - 1) // 2)
    return np.arange(first, frames - first, FILTER_FRAMES)


def filter_weights(voiced: NDArray[Any], centres: Indices) -> Shorts:
    """A filter counts as far as its prototype is voiced."""
    points = voiced.take(centres[:, None] + kernels.POINT_OFFSETS, axis=-1, mode="clip")
    return (points.sum(axis=-1) * (kernels.FULL_WEIGHT / POINTS)).astype(np.int16)


def apply_filters(
    pitch: Bytes,
    centres: Indices,
    area_starts: Indices,
    places: int,
    weights: Shorts,
    penalty: int = 0,
    ceiling: int = HIGHEST_TOTAL,
) -> Chains:
    """Run rows of filters, whose prototypes and areas all lie in `pitch`; weights: (rows, filters).

    With a `penalty` on each filter's fire a chain may start and end anywhere, and under a low
    `ceiling` it soon forgets a good past.
    """
    before, after = pitch[:1].repeat(PADDING_FRAMES), pitch[-1:].repeat(PADDING_FRAMES)
    padded = np.concatenate([before, pitch, after])
    centres = np.broadcast_to(centres, weights.shape).ravel() + PADDING_FRAMES
    starts = area_starts.ravel() + PADDING_FRAMES
    rows, count, width = *weights.shape, -(-places // LANES) * LANES

    costs = np.full((rows * count, width), 255, np.uint8)
    offsets = np.empty_like(costs)
    kernels.respond(padded, centres, starts, np.empty(POINTS, np.uint8), costs, offsets)

    shape = rows, count, width
    chains = Chains(costs.reshape(shape), np.empty(shape, np.int8), np.empty(shape, np.int16))
    limits = np.array([places, penalty, ceiling], np.int16)
    state = np.zeros((4, width + 2 * MOST_SHIFT), np.int16)
    offsets = offsets.reshape(shape)
    kernels.chain(chains.fires, offsets, weights, limits, state, chains.totals, chains.moves)
    return chains


def _apply_to_passages(
    query_cents: NDArray[Any], voiced: NDArray[Any], passages_cents: NDArray[Any]
) -> tuple[Chains, Shorts]:
    count, frames = passages_cents.shape
    centres = filter_centres(len(query_cents))
    weights = np.tile(filter_weights(voiced, centres), (count, 1))
    pitch = to_steps(np.concatenate([query_cents, passages_cents.ravel()]))
    starts = len(query_cents) + frames * np.arange(count)[:, None] + centres
    return apply_filters(pitch, centres, starts, frames - len(query_cents) + 1, weights), weights


def _shares(chains: Chains, weights: Shorts) -> NDArray[np.float32]:
    best = chains.totals[:, -1].max(axis=1)
    return (best / np.maximum(weights.sum(axis=1), 1)).astype(np.float32)
