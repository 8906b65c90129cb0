"""The shipped network, on sounds of known kinds."""

import shutil
import subprocess

import numpy as np
import pytest

from archive import analyse
from archive.demo.files import write_wav
from archive.demo.tunes import compose, perform
from archive.listening.synthesis import render
from indexer.features.blocks import BLOCK_SAMPLES, extract_frames
from indexer.pitch.extractor import PITCH
from indexer.pitch.track import SAMPLE_RATE_HZ
from indexer.segments.extractors import HEARING
from indexer.segments.hearing import hearing
from indexer.segments.waveform import waveform

LENGTH = 6 * SAMPLE_RATE_HZ


def played(voice, seed=1, tonic_hz=220):
    return render(perform(compose(seed, tonic_hz=tonic_hz)).between(0, 6), voice)


def described(tmp_path, samples):
    return analyse(write_wav(tmp_path / "sound.wav", samples)).features


def _noises():
    rng = np.random.default_rng(0)
    clap = rng.normal(size=300) * np.exp(-np.arange(300) / 60)
    return {
        "silence": np.zeros(LENGTH),
        "hiss": rng.normal(0, 0.1, LENGTH),
        "applause": 0.1 * np.convolve(rng.random(LENGTH) < 0.003, clap),
    }


@pytest.mark.parametrize("kind", ["silence", "hiss", "applause"])
def test_what_is_not_music_has_no_texture_and_no_motifs(tmp_path, kind):
    found = described(tmp_path, _noises()[kind])
    assert [each["label"] for each in found["segments"]] == ["silence"]
    assert (found["texture"], found["tonic_hz"]) == (None, None)
    assert not found["motifs"]


@pytest.mark.skipif(not shutil.which("espeak-ng"), reason="needs eSpeak NG")
def test_an_announcement_is_speech_and_has_no_scale(tmp_path):
    words = "Ηχογράφηση στη Λευκωσία, το καλοκαίρι. Τραγουδά ένας βοσκός από το διπλανό χωριό."
    subprocess.run(["espeak-ng", "-v", "el", "-w", tmp_path / "talk.wav", words], check=True)
    talk = analyse(tmp_path / "talk.wav")
    assert talk.pitch.voiced_s > 2
    assert {each["label"] for each in talk.features["segments"]} - {"silence"} == {"speech"}
    assert (talk.features["texture"], talk.features["tonic_hz"]) == (None, None)


@pytest.mark.parametrize("instrument", ["fiddle", "flute", "lute"])
def test_a_solo_instrument_is_not_a_voice(tmp_path, instrument):
    found = described(tmp_path, played(instrument))
    assert [each["label"] for each in found["segments"]] == ["instrumental"]
    assert found["texture"] == "monophonic"


def test_three_tunes_at_once_are_polyphonic(tmp_path):
    trio = played("fiddle", 1, 330) + played("lute", 2, 165) + played("fiddle", 3, 110)
    assert described(tmp_path, trio / 2)["texture"] == "polyphonic"


@pytest.mark.parametrize("length", [300, 1024, 2 * SAMPLE_RATE_HZ])
def test_a_short_clip_has_no_texture(tmp_path, length):
    assert described(tmp_path, played("sung")[:length])["texture"] is None


def test_midi_has_no_segments(write_tune):
    found = analyse(write_tune("tune.mid", 1)).features
    assert (found["segments"], found["texture"]) == (None, None)


def test_neither_the_level_nor_the_blocks_change_what_is_heard():
    samples = np.resize(played("sung"), BLOCK_SAMPLES + LENGTH)
    rows = extract_frames([samples], [PITCH, HEARING], {})
    at_once = hearing(samples / 30, rows["pitch"])
    np.testing.assert_allclose(rows["hearing"], at_once, atol=1)


def test_the_waveform_is_the_root_of_each_frames_peak():
    samples = np.zeros(3500, dtype=np.float32)
    samples[[1500, 2500]] = -0.04, 1.5
    assert waveform(samples).tolist() == [0, 51, 255]
