"""The likeness of two outlines: how much of each follows the other, beyond chance.

Unrelated tunes have about 0.03, variants from 0.1 to 0.4, and two takes of one singer up to 0.7.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from indexer.outline.outline import Outline
from indexer.outline.warping import KEYS, Costs, best_keys, follow, levelled

SCALE = 0.83  # It keeps the likeness of a melody and itself under 1.
PRIOR_STEPS = 15  # As if so many more steps had gained nothing: a few notes prove little.
# Long melodies agree less by chance. These are the bounds and the power of a length's say.
USUAL_STEPS, LEAST_LENGTH, MOST_LENGTH, LENGTH_POWER = 90, 0.45, 5.0, 0.15
LONG_LENGTH, LONG_CHANCE = 1.5, 0.03  # But beyond this length a mode's stock phrases add up.
SHOWN = Costs(chance=0.5, warp=0.4, leap=6.0)  # People are shown nothing that may be chance.
ONE_INTERVAL_CENTS = 90
MOST_TRACED_CELLS = 8_000_000  # 32 MB

Pair = tuple[Outline, Outline]


def likeness(pairs: Sequence[Pair]) -> NDArray[np.float64]:
    """Exactly the same both ways round, and whatever is measured with it."""
    if not pairs:
        return np.zeros(0)
    numbers = {each: number for number, each in enumerate({x: 0 for pair in pairs for x in pair})}
    firsts, seconds = np.array([(numbers[first], numbers[second]) for first, second in pairs]).T
    signatures = np.array([each.signature for each in numbers])
    keys = best_keys(signatures[firsts], signatures[seconds])
    passes = np.r_[np.c_[firsts, seconds, keys], np.c_[seconds, firsts, -keys % KEYS]]
    gains, _ = follow([each.steps for each in numbers], passes, Costs())
    counts = np.array([len(each) for each in numbers])[[firsts, seconds]]
    shares = SCALE * gains.reshape(2, -1) / (counts + PRIOR_STEPS)
    # The shorter has the more say, so that a fragment or a missing section is forgiven.
    share = (shares * counts[::-1]).sum(axis=0) / counts.sum(axis=0)
    length = (np.sqrt(counts.prod(axis=0)) / USUAL_STEPS).clip(LEAST_LENGTH, MOST_LENGTH)
    chance = LONG_CHANCE * np.log(length / LONG_LENGTH).clip(0)
    return ((share - chance) * length**LENGTH_POWER).clip(0)


def trace(first: Outline, second: Outline) -> tuple[NDArray[np.int32], float]:
    """The second's step for each of the first's, or -1; and the cents by which it lies lower."""
    key = int(best_keys(first.signature, second.signature))
    parts = np.array_split(levelled(first.steps), -(-len(first) * len(second) // MOST_TRACED_CELLS))
    passes = np.array([(number + 1, 0, key) for number in range(len(parts))])
    _, paths = follow([levelled(second.steps), *parts], passes, SHOWN, trace=True)
    path = np.concatenate([row[: len(part)] for row, part in zip(paths, parts, strict=True)])
    intervals = first.cents[path >= 0] - second.cents[path[path >= 0]].astype(float)
    if not len(intervals):
        return path, 0.0
    rough = key * 1200 / KEYS
    octaves = np.rint((intervals - rough) / 1200)
    octave = np.sort(octaves)[len(octaves) // 2]  # A stretch may be heard in another.
    return path, _commonest(intervals - 1200 * octaves) + 1200 * float(octave)


def _commonest(cents: NDArray[np.float64]) -> float:
    """Between a major and a minor variant, the median can be an interval that few notes have."""
    ordered = np.sort(cents)
    stops = np.searchsorted(ordered, ordered + ONE_INTERVAL_CENTS)
    first = np.argmax(stops - np.arange(len(ordered)))
    return float(np.median(ordered[first : stops[first]]))
