"""Melody search among 100,000 tunes: those of mirex-2048, and generated ones that resemble them."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks import melody_sets
from benchmarks.archives import FILLER, archive_of, names_of
from benchmarks.harness import Figure
from benchmarks.search import accuracy, honesty
from indexer.melody.contour import Contour, contour_of
from indexer.melody.index import MelodyIndex
from query.melody.candidates import spread
from query.melody.finalists import choose_finalists
from query.melody.fusion import fitted_fusion
from query.melody.scorers import Scores, retrieve_and_score, score_finalists
from query.melody.search import FINALISTS

EVERY_PLACE = 10**6
MOST_RIVALS = 2000


def run(data: Path) -> Iterator[Figure]:
    hums = melody_sets.mirqbsh(data).half(tuning=False)
    task = replace(hums, name="100,000 tunes", queries=hums.queries[::2])
    with archive_of(data, (*task.folders, FILLER)) as archive:
        names, index = names_of(archive), archive.indexes.melody()
        top_1, top_10 = accuracy(archive, names, task, (None, None))
        numbers = {names[item_id]: number for number, item_id in enumerate(index.item_ids.tolist())}
        ranks = [
            _exhaustive_rank(index, contour_of(query.source), numbers[min(query.right)])
            for query in task.queries
            if not isinstance(query.source, Path)
        ]
        bound = float(np.mean(np.array(ranks) < 10))
        yield from (top_1, top_10)
        yield Figure("100,000 tunes: top-10 of an exhaustive search, at most", bound)
        yield Figure("100,000 tunes: top-10 lost to the index", bound - top_10.value, 0.02, "lower")
        yield from honesty(archive, names, replace(task, queries=task.queries[::2]))


def _exhaustive_rank(index: MelodyIndex, query: Contour, right: int) -> int:
    """The right tune's rank if it is tried at every place and tempo, against a deep search.

    A search that tried every tune so, which takes minutes, could only find it more rivals.
    """
    everywhere = spread(index, len(query), np.array([right]), EVERY_PLACE)
    alone = score_finalists(index, query, choose_finalists(index, query, everywhere, 1))
    for count in (FINALISTS, MOST_RIVALS):
        others = retrieve_and_score(index, query, index.select(), count)
        is_right, fused = others.finalists.candidates.item == right, _fused(index, others)
        best = max([*_fused(index, alone), *fused[is_right]])
        if fused[is_right].max(initial=-np.inf) == fused.max():
            break  # It is first as it is, and counts as first.
    return int(np.count_nonzero(fused[~is_right] > best))


def _fused(index: MelodyIndex, scores: Scores) -> np.ndarray:
    item_frames = index.frame_counts[scores.finalists.candidates.item]
    return fitted_fusion().fuse(scores, item_frames)
