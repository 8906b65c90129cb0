"""The compiled loops of the COSFIRE filters; `tests/indexer/motifs/` has them in floating point.

A geometric mean of Gaussians is exp(-mean((error / sigma)²) / 2), so the loops only add squares:
a filter's *cost* is -COST_SCALE * log(response). Pitch is a byte, 256 steps to the octave, so that
an octave's error costs nothing. Sums are cast to 16 bits, and `>> n` divides by 2 ** n, which lets
the processor take many places at once.
"""

import numpy as np
from numpy.typing import NDArray

from indexer.kernel import kernel

Bytes = NDArray[np.uint8]
Shorts = NDArray[np.int16]
Indices = NDArray[np.int64]

STEP_CENTS = 1200 / 256
POINTS = 9
POINT_FRAMES = 2
REACH_FRAMES = POINTS // 2 * POINT_FRAMES  # A prototype spans 1.3 s.
CENTRE_SIGMA_CENTS = 60
ALPHA = 0.5  # A prototype's ends are this much more tolerant than its centre.
SIGMA_UNITS = 14  # Errors are measured in this many parts of their sigma...
LARGEST_ERROR = 2 * SIGMA_UNITS  # ...up to here, so that one ornament cannot silence a filter.
COST_SCALE = 2 * SIGMA_UNITS**2 * POINTS / 32  # The sum of squares is shifted by 5.
POINT_OFFSETS = np.arange(-REACH_FRAMES, REACH_FRAMES + 1, POINT_FRAMES)
SIGMAS_CENTS = CENTRE_SIGMA_CENTS * (1 + ALPHA * np.abs(POINT_OFFSETS) / REACH_FRAMES)
INVERSE_SIGMAS = np.rint(16 * SIGMA_UNITS * STEP_CENTS / SIGMAS_CENTS).astype(np.int16)
TIME_SCALES = (1.0, 0.8, 1.25)
SCALED_OFFSETS = np.rint(np.outer(TIME_SCALES, POINT_OFFSETS)).astype(np.int64)

# A filter starts to fire at a response of 0.37, and fires fully from 0.8.
THRESHOLD = round(COST_SCALE)
STEEPNESS = 6  # sixteenths
FULL_FIRE = 32
FULL_WEIGHT = 16
KEY_COST = 2  # for each step between a filter's pitch offset and its chain's key
KEY_DRIFT = 3  # sixteenths of that difference, which the key takes up
MOST_SHIFT = 2  # frames by which a filter's place may stray from its predecessor's


@kernel
def respond(
    pitch: Bytes, centres: Indices, starts: Indices, prototype: Bytes, costs: Bytes, offsets: Bytes
) -> None:
    """Each filter's cost and key offset throughout its area, at the best time scale.

    centres, starts: (filters,), of prototypes and areas in `pitch`. prototype: scratch, of POINTS.
    costs (255 on entry), offsets: (filters, places). The offset is the mean interval (`>> 8`), an
    error's size is in parts of its sigma (`>> 4`), and the cost is their sum of squares (`>> 5`).
    """
    for row in range(len(centres)):
        area, least, offset_at = pitch[starts[row] - REACH_FRAMES :], costs[row], offsets[row]
        for scale in range(len(SCALED_OFFSETS)):
            for point in range(POINTS):
                prototype[point] = pitch[centres[row] + SCALED_OFFSETS[scale, point]]
            for place in range(len(least)):
                at_centre = np.int8(prototype[POINTS // 2] - area[place + REACH_FRAMES])
                total = np.int16(0)
                for point in range(POINTS):
                    interval = np.int8(prototype[point] - area[place + point * POINT_FRAMES])
                    total = np.int16(total + np.int8(interval - at_centre))
                offset = np.int8(at_centre + (np.int16(total * (256 // POINTS) + 128) >> 8))

                total = np.int16(0)
                for point in range(POINTS):
                    interval = np.int8(prototype[point] - area[place + point * POINT_FRAMES])
                    error = np.int16(np.int8(interval - offset))
                    size = np.int16(np.int16(abs(error) * INVERSE_SIGMAS[point]) >> 4)
                    size = min(size, np.int16(LARGEST_ERROR))
                    total = np.int16(total + size * size)
                cost, before, kept = np.uint8(total >> 5), least[place], offset_at[place]
                offset_at[place] = np.uint8(offset) if cost < before else kept
                least[place] = min(cost, before)


@kernel
def chain(
    costs: Bytes,
    offsets: Bytes,
    weights: Shorts,
    limits: Shorts,
    state: Shorts,
    totals: Shorts,
    moves: NDArray[np.int8],
) -> None:
    """For each place of each filter, the best chain of filters that fire in order and in one key.

    total[n, place] = max(total[n - 1, place + shift] - shift²) + weight[n] * (fire - penalty) / 32

    costs (replaced by fires), offsets, totals, moves: (rows, filters, places). state: scratch,
    (4, places + 2 * MOST_SHIFT), so that no loop reads and writes an array at different places.
    """
    places, penalty, ceiling = limits[0], limits[1], limits[2]
    last_totals, last_keys, best_totals, best_keys = state[0], state[1], state[2], state[3]
    for row in range(len(costs)):
        for place in range(len(last_totals)):
            last_totals[place] = 0
        for number in range(costs.shape[1]):
            fires, offset_at = costs[row, number], offsets[row, number]
            total_at, move_at = totals[row, number], moves[row, number]
            for place in range(len(fires)):
                best, key = last_totals[place + MOST_SHIFT], last_keys[place + MOST_SHIFT]
                move = np.int8(0)
                for step in range(2 * MOST_SHIFT + 1):
                    shift, other_key = step - MOST_SHIFT, last_keys[place + step]
                    total = np.int16(last_totals[place + step] - shift * shift)
                    key = other_key if total > best else key
                    move = np.int8(shift) if total > best else move
                    best = max(total, best)
                best_totals[place], best_keys[place], move_at[place] = best, key, move

            weight = weights[row, number]
            for place in range(len(fires)):
                best, key, offset = best_totals[place], best_keys[place], np.int16(offset_at[place])
                key = key if best > 0 else offset
                error = np.int16(np.int8(offset - key))
                cost = np.int16(fires[place] + abs(error) * KEY_COST)
                fire = np.int16(np.int16((THRESHOLD - cost) * STEEPNESS) >> 4)
                fire = min(max(fire, np.int16(0)), np.int16(FULL_FIRE))
                total = np.int16(best + (np.int16((fire - penalty) * weight) >> 5))
                highest = ceiling if np.int16(place) < places else np.int16(0)
                total = min(max(total, np.int16(0)), highest)
                last_totals[place + MOST_SHIFT] = total_at[place] = total
                last_keys[place + MOST_SHIFT] = key + (np.int16(error * KEY_DRIFT + 8) >> 4)
                fires[place] = fire
