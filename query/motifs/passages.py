"""The passages of the archive that may hold a motif, as the melody index proposes them."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from indexer.melody.index import MelodyIndex
from indexer.motifs.cosfire import margin_frames, score_passages
from query.melody.candidates import propose
from query.motifs.excerpts import Excerpt, voicing, window

PROPOSING_FRAMES = 150  # The index is asked with 12 s around a motif's middle.
PASSAGES_AN_ITEM = 4
BATCH_PASSAGES = 100  # So that a long list of matches takes no more memory than a short one.


@dataclass(frozen=True)
class Passages:
    """Parallel arrays. A passage answers to the whole of an excerpt's context."""

    item: NDArray[np.int64]
    start: NDArray[np.float64]  # the item's frame at the context's start
    tempo_ratio: NDArray[np.float64]  # the item's frames for one of the context's

    def __getitem__(self, rows: NDArray[np.intp] | slice) -> "Passages":
        return Passages(self.item[rows], self.start[rows], self.tempo_ratio[rows])

    def batches(self) -> Iterator["Passages"]:
        return (
            self[row : row + BATCH_PASSAGES] for row in range(0, len(self.item), BATCH_PASSAGES)
        )

    def places(self, span: slice) -> NDArray[np.int64]:
        """The frames that answer to a span of the context at an even tempo, with a margin."""
        margin = margin_frames(span.stop - span.start)
        frames = np.arange(span.start - margin, span.stop + margin) + 0.5
        return np.floor(self.start[:, None] + self.tempo_ratio[:, None] * frames).astype(np.int64)


def shortlist(
    index: MelodyIndex, excerpt: Excerpt, wanted: NDArray[np.bool_], count: int, proposed: int
) -> Passages:
    """The passage in which most filters fire, for each of up to `count` items."""
    passages = _proposed(index, excerpt, wanted, max(proposed, PASSAGES_AN_ITEM * count))
    scores: list[float] = []
    for batch in passages.batches():
        total = np.zeros(len(batch.item))
        for span in excerpt.views.values():
            query, frames = excerpt.context[span], index.frames_at(batch.item, batch.places(span))
            shares = score_passages(query["cents"], voicing(query), frames["cents"])
            total += np.sqrt(len(query)) * shares
        scores += total.tolist()
    order = np.argsort(np.negative(scores), kind="stable")
    return passages[order[np.sort(np.unique(passages.item[order], return_index=True)[1])][:count]]


def _proposed(
    index: MelodyIndex, excerpt: Excerpt, wanted: NDArray[np.bool_], count: int
) -> Passages:
    """The index knows no window under 3 s, so a short motif is also sought with its neighbours."""
    around = window(len(excerpt.context), excerpt.first, excerpt.stop, PROPOSING_FRAMES)
    spans = [around]
    if len(excerpt.motif) < 0.9 * (around.stop - around.start):
        spans.append(slice(excerpt.first, excerpt.stop))
    columns = []
    for span in spans:
        found = propose(index, excerpt.context[span], wanted, count)
        start = found.centre - found.tempo_ratio * (span.start + span.stop) / 2
        columns.append((found.item, start, found.tempo_ratio))
    return Passages(*map(np.concatenate, zip(*columns, strict=True)))
