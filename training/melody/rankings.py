"""Searches whose right answer is known, from which the judge learns."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import gaussian_filter1d

from indexer.melody.contour import Contour, contour_of
from indexer.melody.embeddings import embed_queries
from indexer.pitch.track import PitchTrack, cents_to_hz
from query.melody.finalists import align_finalists
from query.melody.judge import describe
from query.melody.local_alignment import scan
from query.melody.shortlist import TEMPOS
from training.melody.examples import Example
from training.melody.pairs import index_of

ARCHIVE_ITEMS = 1500
FRAME_COUNTS = np.array([24, 36, 48, 64, 80, 96, 112, 132, 156, 184, 220])  # Equals batch together.
RIVALS, DRAWN_FROM = 6, 16
BATCH_QUERIES = 10


@dataclass(frozen=True)
class Ranking:
    """The right finalist, if there is one, and then wrong ones."""

    inputs: NDArray[np.float16]  # (1 + RIVALS, frames, channels)
    scores: NDArray[np.float32]  # of the local alignment
    has_answer: bool  # Not if the right one would never have reached the judge.


def rankings(examples: Sequence[Example], rng: np.random.Generator) -> Iterator[Ranking]:
    """Each example's query, in an archive of all their passages."""
    index = index_of([each.stored for each in examples])
    (part,) = index.parts
    tunes = np.array([each.tune for each in examples])
    for first in range(0, len(examples), BATCH_QUERIES):
        batch = examples[first : first + BATCH_QUERIES]
        tuneful = (rng.random(len(batch)) > 0.02).tolist()
        queries = [
            _asked(each, examples[first - 1], rng) if is_tune else _no_tune(rng)
            for each, is_tune in zip(batch, tuneful, strict=True)
        ]
        ratios = np.array([each.tempo_ratio for each in batch])
        tempos = np.abs(np.log(ratios[:, None] / TEMPOS)).argmin(axis=1)
        scores = scan(embed_queries(queries, TEMPOS[tempos].tolist()), part.segment.blocks)
        scores = np.maximum.reduceat(scores, index.block_edges[:-1], axis=1)
        for row, query in enumerate(queries):
            wrong = np.argsort(-np.where(tunes == batch[row].tune, -1, scores[row]))[:DRAWN_FROM]
            wrong[3:] = rng.permutation(wrong[3:])
            items = np.r_[first + row, wrong[:RIVALS]]
            tried = np.full(len(items), tempos[row]), index.block_edges[items]
            finalists = align_finalists(index, query, items, *tried)
            inputs = describe(index, query, finalists).astype(np.float16)
            is_shortlisted = scores[row, first + row] >= scores[row, wrong].min()
            yield Ranking(
                inputs, finalists.score.astype(np.float32), tuneful[row] and is_shortlisted
            )


def _asked(example: Example, other: Example, rng: np.random.Generator) -> Contour:
    """Often cut short; sometimes it starts or ends with another tune."""
    query = example.query
    if rng.random() < 0.08:
        stray = other.query[: rng.integers(20, 80)].copy()
        stray["cents"] += np.int16(np.median(query["cents"]) - np.median(stray["cents"]))
        query = np.concatenate([query[:140], stray][:: rng.choice([-1, 1])])
    most = rng.choice(FRAME_COUNTS) if rng.random() < 0.5 else len(query)
    frames = FRAME_COUNTS[min(most, len(query)) >= FRAME_COUNTS].max(initial=FRAME_COUNTS[0])
    first = rng.integers(max(len(query) - frames, 0) + 1) * (rng.random() < 0.5)
    return np.resize(query[first:], frames)


def _no_tune(rng: np.random.Generator) -> Contour:
    """A pitch that wavers or jumps about at random, as noise and mumbling give."""
    hops = 5 * rng.choice(FRAME_COUNTS)
    jumps = np.repeat(rng.normal(size=hops), rng.integers(1, 5))[:hops]
    cents = gaussian_filter1d(jumps, np.exp(rng.uniform(-1, 1.5)))
    return contour_of(PitchTrack(cents_to_hz(6000 + cents * np.exp(rng.uniform(1, 7)))))
