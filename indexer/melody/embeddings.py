"""An embedding for every third of a second of a melody, made to be aligned with a query's.

The product of a query's embedding and a stored one is the evidence, in log odds, that the two
are the same moment of one tune. The last coordinate is instead the cost of leaving the step out,
which is low for a rest, the end of a long note or a stray sound of the accompaniment.
"""

from collections.abc import Sequence
from functools import cache
from itertools import pairwise
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from indexer.kernel import kernel
from indexer.melody.contour import FRAME, HOPS_PER_FRAME, Contour, stretched
from indexer.network import in_pieces, load_network

Floats = NDArray[np.float32]
EMBEDDER_FILE = Path(__file__).with_name("embedder.onnx")
STEP_FRAMES = 4
DIMENSIONS = 32
BLOCK_STEPS = 16  # Stored side by side, so that the processor takes a block at once.
BLOCK_FRAMES = BLOCK_STEPS * STEP_FRAMES
PARTING_STEPS = 2  # Empty steps after each melody; the network cannot see across so many.
CODE_SCALE = 127
PARTING_CODE = -128  # in place of a step's cost: no alignment crosses it
BATCH_FRAMES = 8192
REACH_STEPS = 6  # of the network, each way
STRETCH_DISCOUNT = -0.5  # A query that is stretched has more steps, but says no more.

# Each frame's pitch is compared with its past and its future, on circles of an octave divided by
# the harmonic, and over so many frames.
HARMONICS = np.array([1, 1, 1, 1, 2, 2, 2, 2, 3, 3, 3, 4, 5, 5, 12, 12])
MEMORIES = np.array([1, 3, 8, 30, 1, 3, 8, 30, 2, 8, 30, 30, 8, 30, 2, 12], np.float32)
CIRCLES = 16
CHANNELS = 4 * CIRCLES + 8


def block_counts(frame_counts: NDArray[np.int64]) -> NDArray[np.int64]:
    return -(-(frame_counts + PARTING_STEPS * STEP_FRAMES) // BLOCK_FRAMES)


def embed_stored(contours: Sequence[Contour]) -> NDArray[np.int8]:
    """Each melody's blocks, one melody after another: (blocks, DIMENSIONS, BLOCK_STEPS)."""
    counts = np.array([len(contour) for contour in contours])
    firsts = np.r_[0, np.cumsum(block_counts(counts))] * BLOCK_FRAMES
    batches = np.flatnonzero(np.diff(firsts[:-1] // BATCH_FRAMES, prepend=-1)).tolist()
    blocks = []
    for first, last in pairwise([*batches, len(contours)]):
        inputs = describe(contours[first:last], firsts[first : last + 1] - firsts[first])
        vectors = in_pieces(load_network(EMBEDDER_FILE), inputs, STEP_FRAMES, REACH_STEPS)
        blocks.append(blocks_of(vectors[:, :DIMENSIONS], inputs[::STEP_FRAMES, -1] > 0))
    return np.concatenate(blocks)


def blocks_of(vectors: Floats, sounding: NDArray[np.bool_]) -> NDArray[np.int8]:
    codes = np.rint(vectors * CODE_SCALE).astype(np.int8)
    codes[~sounding, -1] = PARTING_CODE
    return np.ascontiguousarray(codes.reshape(-1, BLOCK_STEPS, DIMENSIONS).transpose(0, 2, 1))


def embed_queries(contours: Sequence[Contour], tempos: Sequence[float]) -> list[Floats]:
    """For each, (steps, DIMENSIONS), once it is stretched to so many times as many frames."""
    contours = [stretched(*each) for each in zip(contours, tempos, strict=True)]
    steps = np.array([-(-len(contour) // STEP_FRAMES) for contour in contours])
    firsts = np.r_[0, np.cumsum(steps + PARTING_STEPS)]
    vectors = load_network(EMBEDDER_FILE)(describe(contours, firsts * STEP_FRAMES))[:, DIMENSIONS:]
    return [
        vectors[first:][:count] * np.float32(tempo**STRETCH_DISCOUNT)
        for first, count, tempo in zip(firsts[:-1], steps, tempos, strict=True)
    ]


def describe(contours: Sequence[Contour], firsts: NDArray[np.int64]) -> Floats:
    """What the network sees, the same in every key: (firsts[-1], CHANNELS), 0 between melodies."""
    frames = np.concatenate([contour.view(np.int64) for contour in contours]).view(FRAME)
    edges = np.r_[0, np.cumsum([len(contour) for contour in contours])]
    inputs = np.zeros((firsts[-1], CHANNELS), np.float32)
    fields = (np.ascontiguousarray(frames[name]) for name in ("cents", "voiced_hops", "onset"))
    means = np.empty(2 * CIRCLES, np.float32)
    _describe(*fields, edges, firsts, _circles(), 1 / MEMORIES, means, inputs)
    return inputs


@cache
def _circles() -> Floats:
    angles = np.outer(np.arange(1200), HARMONICS) * (np.pi / 600)
    return np.hstack([np.cos(angles), np.sin(angles)]).astype(np.float32)


@kernel
def _describe(
    cents: NDArray[np.int16],
    voiced_hops: NDArray[np.uint8],
    onset: NDArray[np.uint8],
    edges: NDArray[np.int64],
    firsts: NDArray[np.int64],
    circles: Floats,
    rates: Floats,
    means: Floats,
    inputs: Floats,
) -> None:
    for melody in range(len(edges) - 1):
        first, count = edges[melody], edges[melody + 1] - edges[melody]
        for backwards in range(2):
            for circle in range(2 * CIRCLES):
                means[circle] = 0
            height = previous = np.float32(0)
            for number in range(count):
                at = count - 1 - number if backwards else number
                row, point = inputs[firsts[melody] + at], circles[cents[first + at] % 1200]
                voiced = np.float32(voiced_hops[first + at] / HOPS_PER_FRAME)
                weight, side = np.float32(0.1) + np.float32(0.9) * voiced, 2 * CIRCLES * backwards
                for circle in range(CIRCLES):
                    x, y = point[circle], point[CIRCLES + circle]
                    mean_x, mean_y = means[circle], means[CIRCLES + circle]
                    row[side + circle] = x * mean_x + y * mean_y
                    row[side + CIRCLES + circle] = y * mean_x - x * mean_y
                    means[circle] += weight * rates[circle] * (x - mean_x)
                    means[CIRCLES + circle] += weight * rates[circle] * (y - mean_y)

                pitch = np.float32(cents[first + at] / 100)
                if number == 0:
                    height = previous = pitch
                above, leap = pitch - height, pitch - previous
                row[4 * CIRCLES + backwards] = above / (abs(above) + 8) * 2
                row[4 * CIRCLES + 2 + backwards] = leap / (abs(leap) + 1)
                height, previous = height + weight * above / min(number + 1, 30), pitch
                row[4 * CIRCLES + 4] = 1 - voiced
                row[4 * CIRCLES + 5] = onset[first + at] > 0
                row[4 * CIRCLES + 6] = onset[first + at] / 128
                row[4 * CIRCLES + 7] = 1
