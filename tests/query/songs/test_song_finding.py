"""One singer's evening, as its pitch track. The timbre never changes, so only the tunes tell."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from archive.demo.tunes import compose, perform
from indexer.features.values import Frames
from indexer.pitch.track import HOP_S, PitchTrack
from indexer.segments.extractors import FRAME_S
from indexer.segments.stretches import Stretch
from indexer.timbre.low_level import NAMES
from query.songs.finding import find_songs

SUNG, BAND = (40, -40, -40, -40, -40), (-40, -40, 40, 40, -40)
TALK, PAUSE = (-40, 40, -40, -40, -40), (-40,) * 5
STANZA_S = 16


def frames(length_s):
    return round(length_s / FRAME_S)


def stanza(tune, cents=0, heard=SUNG):
    track = perform(compose(tune, tonic_hz=220 * 2 ** (cents / 1200), form="ABCDE"))
    return heard, track.hz[: 4 * frames(STANZA_S)]


def rest(length_s, heard=PAUSE):
    return heard, np.zeros(4 * frames(length_s), np.float32)


def songs(*parts, corrected=(), start_s=0.0):
    hearing = np.array([heard for heard, hz in parts for _ in range(len(hz) // 4)], np.int8)
    pitch = PitchTrack(np.concatenate([hz for _, hz in parts]), start_s)
    moments = Frames(np.ones((len(pitch.hz) // 30, 2 * len(NAMES) + 2)), 30 * HOP_S, start_s)
    return find_songs(Frames(hearing, FRAME_S, start_s), moments, pitch, list(corrected))


def assert_songs(found, *spans_s):
    assert len(found) == len(spans_s)
    np.testing.assert_allclose(found, spans_s, atol=2)


def test_a_tune_that_goes_on_after_a_pause_is_one_song_though_its_key_drifts():
    assert_songs(songs(stanza(1), rest(8), stanza(1, 60), rest(6), stanza(1, 150)), (0, 62))


@pytest.mark.parametrize("gap_s", [0, 1, 3])
def test_a_new_tune_in_the_same_key_is_a_new_song(gap_s):
    first, second = ([stanza(tune), rest(6), stanza(tune)] for tune in (1, 2))
    found = songs(*first, rest(gap_s), *second, start_s=64)
    assert_songs(found, (64, 102), (102 + gap_s, 140 + gap_s))


def test_a_bands_repeated_sections_are_one_piece():
    assert_songs(songs(*(stanza(tune, heard=BAND) for tune in (1, 1, 2, 2))), (0, 64))


@pytest.mark.parametrize(("between", "count"), [((1, TALK), 1), ((5, TALK), 2), ((40, PAUSE), 2)])
def test_the_same_tune_is_another_song_after_an_announcement_or_a_long_wait(between, count):
    assert len(songs(stanza(1), rest(1), rest(*between), rest(1), stanza(1))) == count


def test_what_a_person_calls_speech_is_in_no_song():
    found = songs(stanza(1), stanza(2), stanza(1), corrected=[Stretch(16, 32, "speech")])
    assert_songs(found, (0, 16), (32, 48))


@settings(max_examples=25, deadline=None)
@given(
    st.lists(
        st.builds(stanza, st.integers(1, 3))
        | st.builds(rest, st.floats(0.1, 12), st.sampled_from([PAUSE, TALK, SUNG, BAND])),
        min_size=1,
        max_size=6,
    )
)
def test_songs_are_in_order_and_on_the_tape(parts):
    edges_s = [0, *np.ravel(songs(*parts)), sum(len(hz) for _, hz in parts) * HOP_S + 1e-3]
    assert edges_s == sorted(edges_s)
