"""Where a melody repeats itself: every filter is applied to all of it, and chains are traced."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from indexer.kernel import kernel
from indexer.motifs import cosfire
from indexer.motifs.cosfire import FILTER_FRAMES, apply_filters, filter_centres, filter_weights
from indexer.motifs.kernels import FULL_FIRE, POINT_OFFSETS, REACH_FRAMES, Bytes, Indices, Shorts

SHORTEST_LAG_FRAMES = 20
PENALTY = 11  # of FULL_FIRE: chains live where filters fire more fully than this
CEILING = 120  # A chain outlives a mismatch of 7 s at most.
LEAST_TOTAL = 45  # Five filters in full fire: 2.5 s of exact repetition.
MOVING_CENTS = 400  # A prototype that moves less counts for less: held notes are all alike.
CLAIMED_PLACES = 3  # either side of a chain, where no other may run
MOST_REPEATS = 400
STANZA_WEIGHT, STANZA_FIRE = 400, 17  # 8 s of moving melody, and the filters' mean fire
STANZA_SHARE = 0.8  # of the closest one's fire: an exact performer is held to more
FIRST, LAST, TOTAL = range(3)  # the columns in which `trace` gives a repeat


@dataclass(frozen=True)
class Repeats:
    """Stretches that occur again, best first. The melody is a ring: a lag may lead back."""

    frames: int
    centres: Indices  # (filters,)
    weights: Shorts  # (filters,)
    spans: Indices  # (repeats, 2): the first filter and the last
    lags: Shorts  # (repeats, filters): in frames, and constant outside the span
    fires: Bytes  # (repeats, filters): 0 outside the span

    def partners(self, frames: Indices) -> Indices:
        """Where each repeat takes each of these frames, on the unrolled ring."""
        nearest = (frames + (FILTER_FRAMES // 2 - self.centres[0])) // FILTER_FRAMES
        return frames + self.lags.take(nearest, axis=1, mode="clip")

    def cover(self, frames: Indices) -> NDArray[np.bool_]:
        """Whether each repeat holds each of these frames."""
        first, last = self.centres[self.spans.T][..., None]
        return (frames >= first - REACH_FRAMES) & (frames <= last + REACH_FRAMES)

    def of_stanzas(self) -> "Repeats":
        """Those too long and too close to be chance, or a mere turn of phrase."""
        totals = self.fires @ self.weights.astype(np.float32)
        weight_so_far = np.append(0, np.cumsum(self.weights))
        weights = weight_so_far[self.spans[:, 1] + 1] - weight_so_far[self.spans[:, 0]]
        fires = totals / weights * (weights >= STANZA_WEIGHT)
        kept = fires >= max(STANZA_FIRE, STANZA_SHARE * fires.max(initial=0))
        return replace(self, spans=self.spans[kept], lags=self.lags[kept], fires=self.fires[kept])


def find_repeats(cents: NDArray[np.int16], voiced: NDArray[np.float32]) -> Repeats:
    """Time and memory grow with the square of the length, which the caller bounds."""
    centres = filter_centres(len(cents))
    points = cents.take(centres[:, None] + POINT_OFFSETS, mode="clip")
    movement = np.minimum(np.ptp(points, axis=1) / MOVING_CENTS, 1)
    weights = (filter_weights(voiced, centres) * movement).astype(np.int16)
    ring = cosfire.to_steps(np.concatenate([cents, cents]))
    places = max(len(cents) - 2 * SHORTEST_LAG_FRAMES, 1)
    starts = centres + SHORTEST_LAG_FRAMES
    chains = apply_filters(ring, centres, starts, places, weights[None], PENALTY, CEILING)

    found = np.zeros((min(len(centres), MOST_REPEATS) + 1, 3), np.int64)
    lags = np.empty((len(found), len(centres)), np.int16)
    fires = np.empty(lags.shape, np.uint8)
    trace(chains.totals[0], chains.moves[0], chains.fires[0], weights, found, lags, fires)
    best = np.argsort(-found[:, TOTAL], kind="stable")[: np.count_nonzero(found[:, TOTAL])]
    return Repeats(len(cents), centres, weights, found[best, :TOTAL], lags[best], fires[best])


@kernel
def trace(  # noqa: C901  (A kernel can call no other function.)
    totals: Shorts,
    moves: NDArray[np.int8],
    all_fires: Bytes,
    weights: Shorts,
    found: Indices,
    lags: Shorts,
    fires: Bytes,
) -> None:
    """Follow chains back from their ends, keeping the best part of each; `totals` is used up.

    The best part has the highest sum of (fire - PENALTY) * weight. found: (repeats + 1, 3), zero on
    entry; when it is full, the weakest makes way. The last row of `lags` and `fires` is scratch.
    """
    draft, last_place = len(found) - 1, totals.shape[1] - 1
    for end in range(len(moves) - 1, -1, -1):
        row = totals[end]
        for end_place in range(len(row)):
            here = row[end_place]
            if here < LEAST_TOTAL or here < row[min(end_place + 1, last_place)]:
                continue
            if here < row[max(end_place - 1, 0)]:
                continue
            number, place = end, end_place
            total, stop, best, first, last = 0, end, 0, end, end
            while number >= 0 and totals[number, place] > 0:
                totals[number, place] = 0
                lags[draft, number] = place + SHORTEST_LAG_FRAMES
                fires[draft, number] = all_fires[number, place]
                if total <= 0:
                    total, stop = 0, number
                total += (all_fires[number, place] - PENALTY) * weights[number]
                if total > best:
                    best, first, last = total, number, stop
                place += moves[number, place]
                number -= 1
            if best < LEAST_TOTAL * FULL_FIRE:
                continue

            for number in range(first, last + 1):
                lowest = lags[draft, number] - SHORTEST_LAG_FRAMES - CLAIMED_PLACES
                for near in range(lowest, lowest + 2 * CLAIMED_PLACES + 1):
                    totals[number, min(max(near, 0), last_place)] = 0
            weakest = 0
            for slot in range(draft):
                weakest = slot if found[slot, TOTAL] < found[weakest, TOTAL] else weakest
            if best > found[weakest, TOTAL]:
                found[weakest, FIRST], found[weakest, LAST] = first, last
                found[weakest, TOTAL] = best
                for number in range(len(moves)):
                    lags[weakest, number] = lags[draft, min(max(number, first), last)]
                    fires[weakest, number] = fires[draft, number] if first <= number <= last else 0
