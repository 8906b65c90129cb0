import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from indexer.instruments import sieve
from indexer.instruments.embeddings import LENGTH_FRAMES, describe_tones, tone_rows
from indexer.instruments.tones import LEAD_IN_FRAMES, find_lines, pick_tones
from indexer.pitch.spectrum import power_at
from indexer.pitch.track import HOP_S, HOP_SAMPLES


def no_melody(samples):
    return np.zeros(len(samples) // HOP_SAMPLES, np.float32)


def sifted(samples, count):
    return sieve.fundamentals(power_at(samples, np.array([8000]), sieve.WINDOW_SAMPLES), count)[
        :, 0
    ]


@given(st.floats(40, 1500))
def test_the_sieve_finds_a_tone_and_no_second_one(tone, hz):
    assert sifted(tone(hz, duration_s=0.7), 2).tolist() == pytest.approx([hz, 0], rel=0.03)


@pytest.mark.parametrize("pair", [(208, 622), (220, 311), (147, 415), (330, 392)])
def test_the_sieves_find_both_tones_of_a_duet(tone, pair):
    lower, upper = pair[0], pair[1] * 1.05
    found = sorted(sifted(tone(lower) + tone(upper), 2))
    assert found == pytest.approx([lower, upper], rel=0.015)


def test_a_missing_fundamental_is_still_the_pitch(tone):
    assert sifted(tone(196, (0, 1, 1, 0.8, 0.6, 0.4)), 1)[0] == pytest.approx(196, rel=0.015)


def test_a_tone_is_seen_from_its_start_and_tuned_between_semitones(tone):
    samples = np.concatenate([np.zeros(9600, np.float32), tone(303.3)])
    tones = pick_tones(find_lines(samples, no_melody(samples)))
    assert tones.frames[0, LEAD_IN_FRAMES] * HOP_S == pytest.approx(0.6, abs=0.1)
    assert tones.centre_hz[tones.line == 0] == pytest.approx(303.3, rel=0.003)


def test_the_second_line_is_what_the_melody_leaves(tone):
    samples = 0.5 * tone(440) + tone(155)
    tones = pick_tones(find_lines(samples, no_melody(samples) + 440))
    assert tones.centre_hz[tones.line == 0] == pytest.approx([440] * 3, rel=0.01)
    assert tones.centre_hz[tones.line == 1] == pytest.approx([155] * 3, rel=0.01)


def test_the_level_of_a_recording_changes_no_descriptor(notes):
    def described(samples):
        lines = find_lines(samples, no_melody(samples))
        return describe_tones(lines, pick_tones(lines)).descriptors

    samples = notes("clarinet", [220, 262])
    assert described(samples / 16) == pytest.approx(described(samples * 4), abs=0.05)


@settings(max_examples=25)
@given(st.integers(0, 20_000), st.sampled_from([0, 1e-30, 1, 1e30]), st.booleans())
def test_any_sound_gives_its_rows(tone, length, scale, damaged):
    samples = tone(220)[:length] * np.float32(scale)
    if damaged:
        samples[::999] = np.nan
    with np.errstate(all="raise", under="ignore"):
        rows = tone_rows(samples, no_melody(samples))
    assert len(rows) == length // 4096
    assert scale or not rows[:, LENGTH_FRAMES].any()
