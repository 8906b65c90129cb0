"""COSFIRE as the paper gives it, then with our departures, in floating point and in cents."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from indexer.motifs import cosfire, kernels

OFFSETS = np.arange(-8, 9, 2)  # the frames of a prototype's points, from its centre
SIGMAS = 60 + 3.75 * np.abs(OFFSETS)


def published_response(prototype, passage):
    """The geometric mean of Gaussians whose sigma grows linearly from the centre."""
    gaussians = np.exp(-((prototype - passage) ** 2) / (2 * SIGMAS**2))
    return gaussians.prod() ** (1 / len(gaussians))


def folded(cents):
    return (cents + 600) % 1200 - 600


def response(prototype, passage):
    """In any key and octave, with no point more than two sigmas off; and that key."""
    intervals = prototype - passage
    key = intervals[4] + folded(intervals - intervals[4]).mean()
    errors = np.minimum(np.abs(folded(intervals - key)), 2 * SIGMAS)
    return published_response(errors, 0), key


def score(query, passage):
    """The best chain of filters that fire in order and in one key, as a share of all filters."""
    centres, places = range(8, len(query) - 8, 4), range(len(passage) - len(query) + 1)
    chains = [(0.0, None) for _ in places]  # the total and the key of the best that ends here
    for centre in centres:
        prototypes = [
            query.take(centre + np.rint(scale * OFFSETS).astype(int), mode="clip")
            for scale in (1, 0.8, 1.25)
        ]
        before, chains = chains, []
        for place in places:
            height, offset = max(response(x, passage[centre + place + OFFSETS]) for x in prototypes)
            total, key = max(
                (
                    (before[at][0] - (at - place) ** 2 / 16, before[at][1])
                    for at in places[max(place - 2, 0) : place + 3]
                ),
                key=lambda chain: chain[0],
            )
            key = key if total > 0 else offset
            off_key = folded(offset - key)
            height *= np.exp(-abs(off_key) / 258)
            fire = np.clip(1.29 * (1 + np.log(height)), 0, 1)  # from 0.37 to 0.8
            chains.append((max(total + fire, 0), key + 3 / 16 * off_key))
    return max(total for total, _ in chains) / len(centres)


def fast_response(prototype, passage):
    """Of one filter at one place. Its neighbours are noise, so no other time scale fits better."""
    pitch = np.random.default_rng(0).uniform(5400, 6600, 60)
    pitch[15 + OFFSETS], pitch[45 + OFFSETS] = prototype, passage
    costs, keys = np.full((2, 1, 1), 255, np.uint8)
    steps, scratch = cosfire.to_steps(pitch), np.empty(9, np.uint8)
    kernels.respond(steps, np.array([15]), np.array([45]), scratch, costs, keys)
    return np.exp(-float(costs[0, 0]) / kernels.COST_SCALE), keys[0, 0] * kernels.STEP_CENTS


def test_a_response_worked_by_hand():
    """The ends are one sigma (90 cents) sharp and flat, and the other seven points are right:
    (e^-½ * e^-½) ** (1 / 9) = 0.895."""
    prototype = np.array([6000.0, 6000, 6200, 6200, 6350, 6350, 6500, 6200, 6000])
    passage = prototype + np.array([90, 0, 0, 0, 0, 0, 0, 0, -90])
    assert published_response(prototype, passage) == pytest.approx(0.895, abs=0.001)
    assert fast_response(prototype, passage)[0] == pytest.approx(0.895, abs=0.02)


def nine(low, high):
    return st.lists(st.floats(low, high), min_size=9, max_size=9).map(np.array)


@given(nine(5500, 6500), nine(-55, 55))
def test_in_key_and_within_two_sigmas_the_response_is_the_published_one(prototype, errors):
    passage = prototype + errors - errors.mean()
    expected = published_response(prototype, passage)
    assert fast_response(prototype, passage)[0] == pytest.approx(expected, abs=0.05)


@given(nine(5500, 6500), nine(-60, 60), st.floats(-1200, 1200), st.floats(-400, 400))
def test_the_key_is_found_and_an_ornament_is_capped(prototype, errors, key, ornament):
    passage = prototype - key + errors + ornament * (OFFSETS == 4)
    (height, offset), expected = fast_response(prototype, passage), response(prototype, passage)
    assert height == pytest.approx(expected[0], abs=0.05)
    assert abs(folded(offset - expected[1])) < 2 * kernels.STEP_CENTS


@settings(max_examples=20)
@given(st.integers(0, 999), st.floats(0, 1), st.floats(-600, 600))
def test_the_score_is_that_of_the_floating_point_chain(seed, wrong_share, key):
    random, margin = np.random.default_rng(seed), cosfire.margin_frames(80)
    notes = 6000 + np.cumsum(random.choice([-350, -200, -150, 150, 200, 350], 40))
    wrong = (random.random(40) < wrong_share) * random.normal(0, 200, 40)
    lengths = random.integers(3, 9, 40)
    query = notes.repeat(lengths)[margin : margin + 80].astype(float)
    passage = (notes + wrong + key).repeat(lengths)[: 80 + 2 * margin]
    (fast,) = cosfire.score_passages(query, np.ones(80), passage[None])
    assert fast == pytest.approx(score(query, passage), abs=0.05)
