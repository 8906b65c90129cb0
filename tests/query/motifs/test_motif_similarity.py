import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from archive.demo.tunes import compose, perform
from indexer.melody.contour import contour_of
from indexer.motifs.feature import motifs
from indexer.pitch.track import PitchTrack, cents_to_hz
from query.motifs.excerpts import information
from query.motifs.similarity import motif_similarity, song_motifs


def song(track):
    return song_motifs(track, motifs(track, None).values["motifs"])


@settings(max_examples=25)
@given(st.integers(0, 99), st.integers(0, 99), st.floats(1, 60))
def test_it_is_symmetric_and_a_song_is_wholly_like_itself(seed, other_seed, length_s):
    first = song(perform(compose(seed, form="ABACDEFG"), vibrato_cents=40).between(0, length_s))
    second = song(perform(compose(other_seed)))
    assert 0 <= motif_similarity(first, second) == motif_similarity(second, first) <= 1
    assert motif_similarity(first, first) == 1


@pytest.mark.parametrize("tempo_ratio", [0.65, 1, 1.5])
def test_a_variant_in_another_key_and_tempo_is_nearer_than_other_songs(tempo_ratio):
    tune = compose(100, form="ABCD")
    sung = tune.varied(transposition_cents=-450, tempo_ratio=tempo_ratio)
    own, variant = song(perform(tune)), song(perform(sung, vibrato_cents=30, error_cents=15))
    others = [motif_similarity(own, song(perform(compose(seed)))) for seed in range(10)]
    assert motif_similarity(own, variant) > 0.7 > 0.55 > max(others)


def test_a_held_note_says_nothing_and_silence_is_not_measured():
    wavering = PitchTrack(cents_to_hz(6000 + 15 * np.sin(np.arange(400) / 2)))
    assert information(contour_of(wavering)).sum() < 0.01
    assert motif_similarity(song(wavering), song(wavering)) == 1
    assert song(PitchTrack(np.zeros(400, np.float32))) is None
