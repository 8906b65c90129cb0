import numpy as np
import pytest

from archive.demo.files import write_midi
from archive.demo.tunes import MODES, compose, perform
from archive.exports.writers import write_pitch_csv
from archive.listening.synthesis import VOICES, render
from indexer.pitch.track import HOP_S, PitchTrack
from indexer.sources.midi import read_midi
from indexer.sources.pitch_csv import read_pitch_csv


@pytest.mark.parametrize("makam", MODES)
def test_a_tune_keeps_to_its_scale_and_ends_on_its_tonic(makam):
    heights = [note.cents - 5700 for note in compose(1, makam=makam, tonic_hz=220).notes]
    scale = [MODES[makam].cents(degree) for degree in range(-1, 9)]
    assert sum(MODES[makam].steps_commas) == 53
    assert np.abs(np.subtract.outer(heights, scale)).min(axis=1).max() < 0.01
    assert heights[-1] == pytest.approx(0, abs=0.01)


def test_phrases_with_one_label_repeat():
    tune = compose(2, form="ABA", beat_s=0.5)
    first, second, third = (perform(tune).between(p.start_s, p.end_s).hz for p in tune.phrases)
    assert np.mean(first == third) > 0.95 > 0.6 > np.mean(first == second)


def test_a_varied_tune_is_higher_and_faster():
    tune = compose(3)
    varied = tune.varied(transposition_cents=1200, tempo_ratio=2)
    assert varied.duration_s == tune.duration_s / 2
    assert perform(varied).hz.max() == pytest.approx(2 * perform(tune).hz.max(), rel=1e-4)


@pytest.mark.parametrize("voice", VOICES)
def test_each_voice_sounds_the_pitch_and_then_rests(voice):
    samples = render(PitchTrack(np.repeat(np.float32([250, 0]), 64)), voice)
    note, rest = np.split(samples, 2)
    period = 32 + np.argmax([note[: len(note) - lag] @ note[lag:] for lag in range(32, 100)])
    assert 16000 / period == 250
    assert not rest.any()


def test_notation_reads_back_with_its_microtones(tmp_path):
    tune = compose(4, makam="Uşşak", tonic_hz=233)
    middles = [round((note.start_s + note.end_s) / 2 / HOP_S) for note in tune.notes]
    score = read_midi(write_midi(tmp_path / "a.mid", tune))
    table = read_pitch_csv(write_pitch_csv(tmp_path / "a.csv", perform(tune)))
    for track in (score.track, table):
        assert track.cents[middles] == pytest.approx([n.cents for n in tune.notes], abs=0.1)
