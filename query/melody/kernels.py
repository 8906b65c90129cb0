"""The compiled loops of alignment. Pitch is in semitones, and an octave's error costs nothing."""

import numpy as np
from numpy.typing import NDArray

from indexer.kernel import kernel

Floats = NDArray[np.float32]
Places = NDArray[np.int64]
OCTAVE = np.float32(12)
KEY_BINS = 24  # Quarter tones.
KEY_REACH = np.float32(1.0)  # Differences this near the likeliest key refine it.
RIGID_LIMIT = np.float32(2.5)
KEY_PULL_LIMIT = np.float32(1.5)  # One wrong note must not drag the key along.
SETTLING_FRAMES = np.float32(4)
# In semitones of error for one frame; chosen on the tuning singers.
STAY_COST, SKIP_COST, SKIP_IN_REST_COST = np.float32(0.35), np.float32(0.48), np.float32(0.17)

# A kernel takes only arrays, so these name the slots...
ERROR_LIMIT, SOFTNESS, KEY_DRIFT, KEY_SETTLING = range(4)  # ...of a tolerance,
QUERY_PITCH, WEIGHT, ONSET_COST = range(3)  # of a query's frame,
STORED_PITCH, SKIPPING, NO_ONSET_NEAR, LEAST_ERROR = range(4)  # of a passage's frame,
COST, KEY = range(2)  # and of a path's state.


@kernel
def fit_rigidly(
    query: Floats, weight: Floats, passages: Floats, tally: Floats, keys: Floats, costs: Floats
) -> None:
    """Each passage's commonest interval from the query, and its cost in that key unwarped.

    passages: (candidates, frames); tally: scratch, of KEY_BINS.
    """
    for candidate in range(len(passages)):
        passage = passages[candidate]
        for key_bin in range(KEY_BINS):
            tally[key_bin] = 0
        for frame in range(len(query)):
            quarter_tones = (query[frame] - passage[frame] + 20 * OCTAVE) * KEY_BINS / OCTAVE
            tally[np.uint32(quarter_tones + 0.5) % np.uint32(KEY_BINS)] += weight[frame]
        key, most = np.float32(0), np.float32(-1)
        for key_bin in range(KEY_BINS):
            beside = tally[key_bin - 1] + tally[(key_bin + 1) % KEY_BINS]
            if tally[key_bin] + np.float32(0.7) * beside > most:
                most = tally[key_bin] + np.float32(0.7) * beside
                key = np.float32(key_bin * OCTAVE / KEY_BINS)

        cost, pull, support = np.float32(0), np.float32(0), np.float32(1e-3)
        for frame in range(len(query)):
            error = query[frame] - passage[frame] - key
            error -= OCTAVE * np.rint(error / OCTAVE)
            cost += weight[frame] * min(abs(error), RIGID_LIMIT)
            near = weight[frame] if abs(error) < KEY_REACH else np.float32(0)
            pull += near * error
            support += near
        keys[candidate] = key + pull / support
        costs[candidate] = cost / len(query)


@kernel
def lay_out(
    cents: NDArray[np.int16],
    voiced_hops: NDArray[np.uint8],
    onset: NDArray[np.uint8],
    places: Places,
    lengths: Places,
    tolerance: Floats,
    rows: Floats,
) -> None:
    """Turn frames, (lanes, places), into the passages of `accumulate`: (4, places, lanes)."""
    last = places.shape[1] - 1
    for at in range(last + 1):
        before, after = max(at - 1, 0), min(at + 1, last)
        for lane in range(len(places)):
            near = onset[lane, before] | onset[lane, at] | onset[lane, after]
            is_inside = -1 <= places[lane, at] <= lengths[lane]
            rows[STORED_PITCH, at, lane] = cents[lane, at] * np.float32(0.01)
            rows[SKIPPING, at, lane] = SKIP_COST if voiced_hops[lane, at] else SKIP_IN_REST_COST
            rows[NO_ONSET_NEAR, at, lane] = near == 0
            rows[LEAST_ERROR, at, lane] = 0 if is_inside else tolerance[ERROR_LIMIT]


@kernel
def accumulate(
    query: Floats, passages: Floats, tolerance: Floats, state: Floats, steps: NDArray[np.int8]
) -> None:
    """Banded dynamic time warping in which every path carries its own estimate of the key.

    For the query's frame i and the passage's frame j, with `from` the cheapest of the three:
        cost[i, j] = min(cost[i-1, j-1], cost[i-1, j-2] + skipping[j], cost[i-1, j] + STAY_COST)
                     + weight[i] * size**2 / (size + softness) + onset_cost[i] * no_onset_near[j]
        key[i, j] = key[from] + rate[i] * clip(error, -KEY_PULL_LIMIT, KEY_PULL_LIMIT)
        error = query[i] - passage[j] - key[from], in the nearest octave
        size = clip(|error|, least_error[j], error_limit)

    A row of the band depends only on the row before, and candidates lie side by side in it, so
    each row is one flat loop that the processor takes eight cells at a time.
    query: (frames, slots). passages: (slots, (frames + band - 1) * lanes).
    state: (2, slots, (band + 2) * lanes), for even and odd frames; on entry the starting keys,
        and a border of prohibitive cost.
    steps: (frames, band * lanes), written: -1 skipped a frame, 0 kept pace, 1 stayed.
    """
    limit, softness = tolerance[ERROR_LIMIT], tolerance[SOFTNESS]
    drift, settling = tolerance[KEY_DRIFT], tolerance[KEY_SETTLING]
    lanes = (state.shape[2] - steps.shape[1]) // 2
    for frame in range(len(query)):
        pitch, weight = query[frame, QUERY_PITCH], query[frame, WEIGHT]
        onset = query[frame, ONSET_COST]
        rate = weight * (drift + settling / (np.float32(frame) + SETTLING_FRAMES))
        before, after, first = state[frame % 2], state[1 - frame % 2], frame * lanes
        cost_behind, key_behind = before[COST], before[KEY]
        cost_level, key_level = cost_behind[lanes:], key_behind[lanes:]
        cost_ahead, key_ahead = cost_level[lanes:], key_level[lanes:]
        costs, keys, moves = after[COST][lanes:], after[KEY][lanes:], steps[frame]
        stored, skip = passages[STORED_PITCH][first:], passages[SKIPPING][first:]
        held, least = passages[NO_ONSET_NEAR][first:], passages[LEAST_ERROR][first:]
        for cell in range(len(moves)):
            cost, key, move = cost_level[cell], key_level[cell], np.int32(0)
            skipped, skipped_key = cost_behind[cell] + skip[cell], key_behind[cell]
            stayed, stayed_key = cost_ahead[cell] + STAY_COST, key_ahead[cell]
            if skipped < cost:
                cost, key, move = skipped, skipped_key, np.int32(-1)
            if stayed < cost:
                cost, key, move = stayed, stayed_key, np.int32(1)
            error = pitch - stored[cell] - key
            error -= OCTAVE * np.rint(error * (np.float32(1) / OCTAVE))
            size = min(max(abs(error), least[cell]), limit)
            costs[cell] = cost + weight * size * size / (size + softness) + onset * held[cell]
            keys[cell] = key + rate * min(max(error, -KEY_PULL_LIMIT), KEY_PULL_LIMIT)
            moves[cell] = move


@kernel
def backtrack(steps: NDArray[np.int8], ends: Places, places: Places, paths: Places) -> None:
    """For each candidate and query frame, that one of its `places` on the cheapest path."""
    for lane in range(len(paths)):
        offset = ends[lane]
        for frame in range(len(steps) - 1, -1, -1):
            paths[lane, frame] = places[lane, frame + offset]
            offset += steps[frame, offset * len(paths) + lane]
