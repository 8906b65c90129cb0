"""Linear alignment matching written plainly on notes, and the compiled loop held to it."""

from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from indexer.melody.contour import FRAME, HOPS_PER_FRAME
from query.melody.linear import match_linearly


def by_the_paper(query, passage):
    """Notes are (semitones, frames). Gives the rhythm and pitch scores, and the closest call."""
    (*starts, end), (*marks, length) = (
        np.cumsum([x[1] for x in each]) for each in (query, passage)
    )
    pins, calls = [(0, 0)], [np.inf]
    for start, (_, note_before) in zip(starts, query, strict=False):
        # What follows the last pin is stretched to end with the passage.
        time, place = pins[-1]
        pace = (length - place) / (end - time)
        due, threshold = place + (start - time) * pace, max(1.2, 0.3 * note_before * pace)
        nearest = sorted((abs(mark - due), mark) for mark in marks if mark > place)
        calls += list(np.diff(sorted([threshold, *(miss for miss, _ in nearest[:2])])))
        if nearest and nearest[0][0] <= threshold:
            pins.append((start, nearest[0][1]))
    rhythm = 2 * (len(pins) - 1) / max(len(starts) + len(marks), 1)

    places = np.interp(np.arange(end) + 0.5, *zip(*pins, (end, length), strict=True))
    intervals = pitches(query) - pitches(passage)[places.astype(int)]
    least = min(np.minimum(np.abs((intervals - key + 6) % 12 - 6), 2.5).mean() for key in intervals)
    return rhythm, np.exp(-least), min(calls)


def pitches(notes):
    return np.repeat(*zip(*notes, strict=True))


def contour(notes):
    frames = np.zeros(len(pitches(notes)), FRAME)
    frames["cents"], frames["voiced_hops"] = 100 * pitches(notes), HOPS_PER_FRAME
    frames["onset"][np.cumsum([0] + [length for _, length in notes[:-1]])] = 1
    return frames


def fast(query, passage):
    query, passage = contour(query), contour(passage)
    index = SimpleNamespace(frames_at=lambda _, places: passage[places])
    places = np.linspace(0, len(passage) - 1, len(query)).astype(np.int64)[None]
    return np.concatenate(match_linearly(index, query, np.zeros(1, np.int64), places))


def test_a_match_worked_by_hand():
    """The passage is twice as slow and 5 semitones higher, with a note of its own at frame 30.

    The query's first onset is due at 20 and pinned to 22. The second is then due at 22 + 10 * 58/30
    = 41.3 and pinned to 40, and the third is due at 60 and pinned there: 2 * 3 / (3 + 4). The
    added note lies under 6 of the query's 40 frames, 1 semitone off: exp(-6 / 40).
    """
    query = [(60, 10), (62, 10), (64, 10), (60, 10)]
    passage = [(65, 22), (67, 8), (68, 10), (69, 20), (65, 20)]
    assert by_the_paper(query, passage)[:2] == pytest.approx([6 / 7, np.exp(-6 / 40)])
    assert fast(query, passage) == pytest.approx([6 / 7, np.exp(-6 / 40)], abs=1e-4)


TUNES = st.lists(st.tuples(st.integers(55, 75), st.integers(3, 14)), min_size=2, max_size=16)


@given(TUNES, TUNES)
def test_any_two_tunes_have_the_papers_rhythm_score_and_at_most_its_pitch_score(query, passage):
    rhythm, pitch, closest_call = by_the_paper(query, passage)
    assume(closest_call > 1e-6)  # Rounding decides an exact tie.
    found = fast(query, passage)
    assert found[0] == pytest.approx(rhythm)
    assert found[1] <= pitch * 1.1  # Ours tries only the commonest transposition.


@given(st.integers(0, 999), st.floats(0.6, 1.7), st.integers(-12, 12))
def test_a_hummed_tune_has_both_of_the_papers_scores(seed, tempo, key):
    random = np.random.default_rng(seed)
    tune = np.column_stack([random.integers(55, 68, 14), random.integers(5, 14, 14)])
    wrong = (np.arange(14) % 5 == 0) * random.integers(-2, 3, 14)
    lengths = np.rint(tune[:, 1] * tempo * random.uniform(0.85, 1.15, 14)).astype(int)
    hum = np.column_stack([tune[:, 0] + key + wrong, lengths])
    rhythm, pitch, closest_call = by_the_paper(hum, tune)
    assume(closest_call > 1e-6 and pitch > 0.4)
    assert fast(hum, tune) == pytest.approx([rhythm, pitch], abs=0.01)
