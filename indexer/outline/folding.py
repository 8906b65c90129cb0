"""Folds each long repeat onto the passage that it repeats, so that a singer's slips cancel out."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from indexer.arrays import runs
from indexer.outline.warping import (
    KEYLESS,
    TURNS,
    UNIT,
    Costs,
    Steps,
    best_keys,
    follow,
    pitches,
    quantised,
    runs_of,
)

SHORTEST_REPEAT = 40  # steps, about two lines: a tune keeps the repeats of single lines
LONGEST_BREATH = 8  # steps between a repeat and a shorter one that carries it on
SHORTEST_NEWS = 16  # Fewer steps between repeats are a slip or a breath.
REPEATING = Costs(chance=0.52, warp=0.1, leap=5.0, ends=9.0, lag=SHORTEST_REPEAT)
TRUE_PERCENTILE, LEEWAY = 75, 0.22  # A repeat may fall so far short of the singer's better steps.
MOST_STEPS = 3000  # 9 minutes. The work grows with the square, so more is folded in parts.


def fold(steps: Steps) -> tuple[NDArray[np.bool_], Steps]:
    """Which steps are new, and for each of those its mean with all its repeats."""
    parts = [_fold_part(part) for part in np.array_split(steps, -(-len(steps) // MOST_STEPS))]
    kept, means = zip(*parts, strict=True)
    return np.concatenate(kept), np.concatenate(means)


def _fold_part(steps: Steps) -> tuple[NDArray[np.bool_], Steps]:
    earlier = _earlier_steps(steps)
    first_heard, kept = np.arange(len(steps)), np.ones(len(steps), bool)
    vectors = steps.astype(np.float32)
    for start, stop in runs_of(earlier):
        carries_on = not kept[max(start - LONGEST_BREATH, 0) : start].all()
        if stop - start >= SHORTEST_REPEAT or carries_on:
            for step in range(start, stop):
                first_heard[step] = first_heard[earlier[step]]
            own = pitches(steps[start:stop])
            key = best_keys(pitches(steps[first_heard[start:stop]]), own)  # Singers drift.
            vectors[start:stop, KEYLESS:] = (own * TURNS[key]).view(np.float32)
            kept[start:stop] = False
    news = [(start, stop) for start, stop in runs(kept) if kept[start]]
    for start, stop in news[1:]:
        kept[start:stop] = stop - start >= SHORTEST_NEWS
    sums = np.zeros_like(vectors)
    np.add.at(sums, first_heard, vectors)
    return kept, quantised(sums[kept])


def _earlier_steps(steps: Steps) -> NDArray[np.int32]:
    """The step that each repeats, or -1. The truer a singer's repeats, the more is asked of one."""
    itself = np.zeros((1, 3), np.int64)
    _, (earlier,) = follow([steps], itself, REPEATING, trace=True)
    if not (repeats := np.flatnonzero(earlier >= 0)).size:
        return earlier
    agreements = (steps[repeats] / UNIT * steps[earlier[repeats]] / UNIT).sum(axis=1)
    chance = max(float(np.percentile(agreements, TRUE_PERCENTILE)) - LEEWAY, REPEATING.chance)
    return follow([steps], itself, replace(REPEATING, chance=chance), trace=True)[1][0]
