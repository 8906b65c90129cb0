import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from indexer.motifs import cosfire, kernels
from indexer.motifs.cosfire import compare_spans, follow_passages, margin_frames, score_passages

FRAMES = 120
MARGIN = margin_frames(FRAMES)
VOICED = np.ones(FRAMES, bool)


def walk(seed, frames=FRAMES + 2 * MARGIN):
    random = np.random.default_rng(seed)
    notes = 6000 + np.cumsum(random.choice([-350, -200, -150, 150, 200, 350], frames))
    return np.repeat(notes, random.integers(3, 9, frames))[:frames].astype(float)


def score(passage, tune):
    return score_passages(tune[MARGIN:-MARGIN], VOICED, passage[None])[0]


@given(st.integers(0, 1000), st.floats(-2400, 2400), st.integers(-MARGIN, MARGIN))
def test_a_repetition_scores_fully_in_any_key_anywhere_in_the_area(seed, cents, frames):
    tune = walk(seed)
    assert score(np.roll(tune, frames) + cents, tune) > 0.97


def test_other_tunes_score_low():
    others = np.array([walk(seed) for seed in range(1, 41)])
    assert score_passages(walk(0)[MARGIN:-MARGIN], VOICED, others).max() < 0.5


def test_octave_errors_drift_and_another_tempo_are_forgiven():
    tune = walk(0)
    frames = np.arange(len(tune))
    assert score(tune + 1200 * (frames // 7 % 3 == 0), tune) > 0.97
    assert score(tune + np.linspace(0, 150, len(tune)), tune) > 0.9
    slower = np.interp((frames - frames.mean()) / 1.18 + frames.mean(), frames, tune)
    assert score(slower, tune) > 0.8


def test_filters_must_fire_in_order_and_within_their_area():
    tune = walk(0)
    assert score(np.roll(tune, len(tune) // 2), tune) < 0.5


def test_the_score_is_the_share_of_the_voiced_query_that_is_repeated():
    tune, half = walk(0), MARGIN + FRAMES // 2
    passage = np.r_[tune[:half], np.random.default_rng(0).uniform(5000, 7000, half)]
    assert score(passage, tune) == pytest.approx(0.5, abs=0.1)
    first_half = np.arange(FRAMES) < FRAMES // 2 - 8
    assert score_passages(tune[MARGIN:-MARGIN], first_half, passage[None])[0] > 0.95


def test_filters_are_followed_to_their_places():
    tune = walk(0)
    places, fires = follow_passages(tune[MARGIN:-MARGIN], VOICED, np.roll(tune, 5)[None])
    assert np.median(places[0] - cosfire.filter_centres(FRAMES)) == pytest.approx(MARGIN + 5, abs=1)
    assert fires.min() == kernels.FULL_FIRE


@given(st.integers(1, 40), st.integers(0, 3), st.integers(0, 70))
def test_any_size_gives_scores_from_0_to_1(frames, count, extra):
    passages = np.resize(walk(1), (count, frames + extra))
    scores = score_passages(walk(0)[:frames], np.ones(frames), passages)
    assert scores.shape == (count,)
    assert ((scores >= 0) & (scores <= 1)).all()


def test_spans_are_compared_whatever_their_tempo_and_however_they_are_batched(monkeypatch):
    cents = np.r_[walk(0, 100), walk(1, 100), walk(0, 100).repeat(3)[::2] + 250]
    spans, pairs = np.array([[0, 100], [100, 200], [200, 350]]), np.array([[0, 1], [0, 2], [2, 1]])
    scores = compare_spans(cents, np.ones(350), spans, pairs)
    assert scores[1] > 0.9 > 0.5 > max(scores[0], scores[2])
    monkeypatch.setattr(cosfire, "BATCH_PLACES", 2000)
    assert compare_spans(cents, np.ones(350), spans, pairs).tolist() == scores.tolist()
