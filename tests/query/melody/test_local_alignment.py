"""Local alignment written plainly, and the compiled loops held to it."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from indexer.melody.embeddings import BLOCK_STEPS, CODE_SCALE, DIMENSIONS, PARTING_CODE
from query.melody import local_alignment
from query.melody.local_alignment import MOST_SKIP_COST, scan, trace


def case(seed, steps, blocks):
    """A query, and stored steps of which it is a noisy, patchy copy."""
    rng = np.random.default_rng(seed)
    stored = rng.integers(-100, 100, (blocks * BLOCK_STEPS, DIMENSIONS))
    stored[:, 0], stored[:, -1] = 127, rng.integers(5, 127, len(stored))
    places = np.cumsum(rng.choice([1, 1, 1, 2, 3, 5, 20], steps)) % len(stored)
    query = stored[places] / 600 + rng.normal(0, 0.1, (steps, DIMENSIONS))
    query[:, 0], query[:, -1] = -0.6, rng.uniform(0.1, 2, steps)
    stored[-2:, -1] = PARTING_CODE
    codes = stored.astype(np.int8).reshape(-1, BLOCK_STEPS, DIMENSIONS).transpose(0, 2, 1)
    return query.astype(np.float32), stored[:-2], codes.copy()


def parts(query, stored):
    gains = query[:, :-1] @ stored[:, :-1].T / CODE_SCALE
    return gains, stored[:, -1] * MOST_SKIP_COST / CODE_SCALE


def plainly(query, stored, jump_cost):
    gains, skips = parts(query, stored)
    above, best = np.zeros(len(stored)), 0
    for gain, left_out in zip(gains, query[:, -1], strict=True):
        here = np.zeros(len(stored))
        for at in range(len(stored)):
            steps = [above[at - n] - skips[at - n + 1 : at].sum() for n in (1, 2, 3, 5) if n <= at]
            before = max([0, above.max() - jump_cost, *steps])
            here[at] = max(0, before + gain[at], above[at] - left_out)
        above, best = here, max(best, here.max())
    return best


@settings(max_examples=25)
@given(st.integers(0, 999), st.integers(1, 14), st.integers(1, 4), st.sampled_from([2.0, 1e4]))
def test_trace_finds_the_best_score(seed, steps, blocks, jump_cost):
    query, stored, codes = case(seed, steps, blocks)
    scores, _ = trace(query, np.concatenate([codes, codes]), np.array([blocks] * 2), jump_cost)
    assert scores == pytest.approx([plainly(query, stored, jump_cost)] * 2, abs=1e-3)


@settings(max_examples=25)
@given(st.integers(0, 999), st.integers(2, 14), st.integers(1, 4))
def test_a_path_earns_its_score(seed, steps, blocks):
    query, stored, codes = case(seed, steps, blocks)
    (score,), (path,) = trace(query, codes, np.array([blocks]))
    gains, skips = parts(query, stored)
    rows = np.flatnonzero(path >= 0)
    earned = gains[rows, path[rows]].sum()
    if len(rows):
        earned -= query[np.setdiff1d(np.arange(rows[0], rows[-1]), rows), -1].sum()
        earned -= skips[np.setdiff1d(np.arange(path[rows[0]], path[rows[-1]]), path)].sum()
    assert earned == pytest.approx(score, abs=1e-3)


@pytest.mark.parametrize("seed", range(5))
def test_a_scan_carries_paths_from_batch_to_batch_but_not_from_item_to_item(seed, monkeypatch):
    monkeypatch.setattr(local_alignment, "BATCH_BLOCKS", 1)
    query, stored, codes = case(seed, 20, 3)
    scores = scan([query, query[5:]], np.concatenate([codes, codes])).reshape(2, 2, 3).max(axis=2)
    best = [[plainly(each, stored, np.inf)] * 2 for each in (query, query[5:])]
    np.testing.assert_allclose(scores, best, atol=1e-3)
