"""Songs composed as folk songs are built: lines of one metre, cadences, and lines that return."""

import numpy as np
from numpy.typing import NDArray

from training.melody.tunes import Notes

MODES = (
    (0, 2, 4, 5, 7, 9, 11),
    (0, 2, 3, 5, 7, 8, 10),
    (0, 2, 3, 5, 7, 9, 10),
    (0, 1.6, 3, 5, 7, 8, 10),
    (0, 1.2, 3.9, 5, 7, 8.3, 10),
)
MODE_SHARES = (0.68, 0.1, 0.06, 0.1, 0.06)
# For each metre, the ways to fill the time from one strong beat to the next, in quavers.
METRES = (
    ((1, 1), (1.5, 0.5), (2,), (1, 0.5, 0.5), (0.5, 0.5, 1)),
    ((2, 2), (3, 1), (2, 1, 1), (1, 1, 1, 1), (4,), (1, 1, 2)),
    ((2, 1), (1, 1, 1), (3,), (1.5, 0.5, 1), (1, 2)),
    ((4, 2), (2, 2, 2), (3, 1, 2), (2, 2, 1, 1), (1, 1, 2, 2), (6,)),
    ((3, 2, 2), (2, 1, 2, 2), (3, 4), (2, 1, 1, 1, 1, 1)),
)
METRE_SHARES = (0.27, 0.27, 0.28, 0.12, 0.06)
DEGREES = np.arange(-4, 11)  # 0 is the tonic
STEP_ODDS = np.array([3.5, 5, 1.7, 0.7, 0.25, 0.2, 0.02, 0.06, *[0] * 7])  # by the size of a step
RESTFUL = np.array([3, 1.2, 2.5, 1, 3, 1, 0.6])  # the odds of each degree on a strong beat...
CADENTIAL = np.array([4, 2, 2.5, 0.3, 3.5, 0.4, 0.4])  # ...and at the end of a line

Line = tuple[NDArray[np.int64], NDArray[np.float64]]  # degrees and lengths


def compose_song(rng: np.random.Generator) -> Notes:
    fillings = METRES[rng.choice(len(METRES), p=METRE_SHARES)]
    odds = rng.dirichlet(4 / np.arange(1, len(fillings) + 1) ** 1.5)
    beats, upbeat = rng.choice([3, 4, 4, 4, 6, 7]), rng.random() < 0.7
    pattern = rng.choice(len(fillings), beats, p=odds)
    centre, steps = rng.uniform(0.5, 4), STEP_ODDS * rng.gamma(5, size=len(STEP_ODDS))
    lines: list[Line] = []
    for left in range(rng.integers(4, 8))[::-1]:
        if lines and left and rng.random() < 0.3:
            degrees, lengths = lines[rng.integers(len(lines))]
            lines.append((degrees + rng.choice([0, 0, 0, 0, -1, 1, 2]), lengths))
            continue
        changed = np.where(rng.random(beats) < 0.3, rng.choice(len(odds), beats, p=odds), pattern)
        bars = [fillings[each] for each in changed[: beats - (rng.random() < 0.5)]]
        lead = [fillings[0][-1]] * upbeat
        lengths = np.array([*lead, *sum(bars, ()), sum(bars[0]) * rng.choice([1, 2]) - sum(lead)])
        strong = upbeat + np.cumsum([0, *map(len, bars)])
        weights = np.tile(
            np.exp(-(((DEGREES - rng.normal(centre, 1.2)) / 4) ** 2)), (len(lengths), 1)
        )
        weights[strong] *= RESTFUL[DEGREES % 7]
        weights[-1] *= CADENTIAL[DEGREES % 7] if left else 0.01 + (DEGREES == 0)
        lines.append((_walk(weights, steps, rng), lengths))
    degrees, lengths = (np.concatenate(each) for each in zip(*lines, strict=True))
    length_s = lengths * rng.lognormal(np.log(0.42), 0.25) / lengths.mean()
    ends = np.cumsum([len(line) for line, _ in lines]) - 1
    rest_s = np.zeros(len(degrees))
    rest_s[ends] = length_s[ends] * rng.choice([0, 0.3, 0.5], len(ends))
    mode = np.array(MODES[rng.choice(len(MODES), p=MODE_SHARES)])
    return Notes(60.0 + 12 * (degrees // 7) + mode[degrees % 7], length_s, rest_s)


def _walk(
    weights: NDArray[np.float64], steps: NDArray[np.float64], rng: np.random.Generator
) -> NDArray[np.int64]:
    """Degrees drawn from a Markov chain, given how well each suits each place."""
    moves = steps[np.abs(DEGREES[:, None] - DEGREES)]
    for place in range(len(weights) - 1)[::-1]:
        weights[place] *= moves @ weights[place + 1]
    path: list[int] = []
    for own, draw in zip(weights, rng.random(len(weights)), strict=True):
        odds = np.cumsum(own * (moves[path[-1]] if path else 1))
        path.append(int(np.searchsorted(odds, draw * odds[-1])))
    return DEGREES[path]
