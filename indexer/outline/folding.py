"""Folds each stanza onto the one that it repeats, so that a singer's slips cancel out."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from indexer.arrays import runs
from indexer.outline.cues import Cues, merged
from indexer.outline.warping import UNIT, Costs, Steps, follow, levelled, runs_of

SHORTEST_STANZA = 50  # steps, about three lines
# Agreements count from the mean of all pairs of the melody's steps, which share a mode and a voice.
REPEATING = Costs(chance=0.27, warp=0.2, leap=8.0, ends=9.0, lag=SHORTEST_STANZA)
LEAST_AGREEMENT, DOUBTFUL_STEPS = 0.3, 33  # A short repeat must be truer.
TRUE_PERCENTILE, LEEWAY = 75, 0.24  # The truer a singer's repeats, the more is asked of one.
WRITTEN_COSINE = 0.8  # Notation repeats itself exactly, so what differs there is another line.
# Lines within a stanza echo one another too, but sooner and less truly than the main repeat.
LAG_SHARE, SURE_LAG, AGREEMENT_SHARE = 0.75, 250, 0.7
SHORTEST_NEWS = 16  # Fewer steps between repeats are a slip or a breath.
MOST_STEPS = 3000  # 9 minutes. The work grows with the square, so more is folded in parts.


@dataclass(frozen=True)
class _Repeat:
    start: int
    stop: int
    lag: float
    agreement: float


def fold(steps: Steps, cues: Cues, *, is_written: bool) -> tuple[NDArray[np.bool_], Cues]:
    """Which steps are new, and for each of those the mean of its cues and those of its repeats."""
    count = -(-len(steps) // MOST_STEPS)
    parts = zip(np.array_split(levelled(steps), count), np.array_split(cues, count), strict=True)
    least = WRITTEN_COSINE * is_written
    kept, means = zip(*(_fold_part(*part, least) for part in parts), strict=True)
    return np.concatenate(kept), np.concatenate(means)


def _fold_part(steps: Steps, cues: Cues, least_cosine: float) -> tuple[NDArray[np.bool_], Cues]:
    earlier, repeats = _stanzas(steps, least_cosine)
    first_heard, kept = np.arange(len(steps)), np.ones(len(steps), bool)
    for start, stop in repeats:
        for step in range(start, stop):
            first_heard[step] = first_heard[earlier[step]]
        kept[start:stop] = False
    news = [(start, stop) for start, stop in runs(kept) if kept[start]]
    for start, stop in news[1:]:
        kept[start:stop] = stop - start >= SHORTEST_NEWS
    return kept, (merged(cues, first_heard, repeats) if repeats else cues)[kept]


def _stanzas(steps: Steps, least_cosine: float) -> tuple[NDArray[np.int32], list[tuple[int, int]]]:
    """The earlier step that each follows, and the stretches in which that is a true repeat."""
    usual = float(np.square(steps.mean(axis=0) / UNIT).sum())
    earlier, agreements = _earlier_steps(steps, chance := usual + REPEATING.chance)
    if (earlier >= 0).any():
        truest = float(np.percentile(agreements[earlier >= 0], TRUE_PERCENTILE))
        if truest - LEEWAY > chance:
            earlier, agreements = _earlier_steps(steps, truest - LEEWAY)
    lags = np.arange(len(steps)) - earlier
    found = [
        _Repeat(start, stop, lags[start:stop].mean(), agreements[start:stop].mean() - usual)
        for start, stop in runs_of(earlier)
    ]
    if not found:
        return earlier, []
    main = max(found, key=lambda x: (x.stop - x.start) * (x.agreement - REPEATING.chance))
    if main.agreement < LEAST_AGREEMENT * (1 + DOUBTFUL_STEPS / (main.stop - main.start)):
        return earlier, []
    lag = min(LAG_SHARE * main.lag, SURE_LAG)
    agreement = max(AGREEMENT_SHARE * main.agreement, LEAST_AGREEMENT, least_cosine - usual)
    return earlier, [(x.start, x.stop) for x in found if x.lag >= lag and x.agreement >= agreement]


def _earlier_steps(steps: Steps, chance: float) -> tuple[NDArray[np.int32], NDArray[np.float64]]:
    """The step that each follows, or -1, and how well they agree."""
    costs = replace(REPEATING, chance=chance)
    _, (earlier,) = follow([steps], np.zeros((1, 3), np.int64), costs, trace=True)
    return earlier, (steps / UNIT * steps[earlier] / UNIT).sum(axis=1)
