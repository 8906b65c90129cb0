import numpy as np
import pytest

from archive import FonesError, analyse
from archive.demo.files import write_wav
from indexer.instruments.papers import auditory, harmonics, missing_features
from indexer.instruments.papers.methods import RECOGNISERS
from indexer.pitch.spectrum import power_at


def test_terhardts_rule_finds_each_partial_within_a_hertz(tone):
    power = power_at(tone(261.6, (1, 0.5, 0.25)), np.array([8000]), harmonics.WINDOW_SAMPLES)
    _, hz, level_db = harmonics.terhardt_peaks(power)
    assert hz[level_db > level_db.max() - 40] == pytest.approx([261.6, 523.2, 784.8], abs=1)


def test_harmonic_amplitudes_are_relative_and_zero_where_absent(tone):
    vector = harmonics.observe(tone(330, (1, 0, 0.1, 0, 0.01))).vectors[3]
    assert vector == pytest.approx([1, 0, 2 / 3, 0, 1 / 3] + [0] * 15, abs=0.03)


def test_masking_hides_the_other_tone_and_leaves_the_rest(tone):
    steps, other_hz = np.array([3]), np.array([415], np.float32)
    alone, mixed = (
        missing_features.masked_bands(samples, steps, other_hz)[0]
        for samples in (tone(294), tone(294) + tone(415))
    )
    assert np.isnan(mixed[np.abs(missing_features.BANDS_HZ - 830).argmin()])
    assert mixed[alone > -15] == pytest.approx(alone[alone > -15], abs=1)


@pytest.mark.parametrize("hz", [82, 220, 587, 1175])
def test_the_summary_autocorrelation_gives_the_pitch(tone, hz):
    assert auditory.summary_pitch_hz(tone(hz)) == pytest.approx(hz, rel=0.01)


def test_onsets_are_found_and_tones_transposed_alike(tone):
    rest = np.zeros(4800, np.float32)
    samples = np.concatenate([rest, tone(330, duration_s=0.7), rest, tone(587, duration_s=0.7)])
    assert auditory.onsets(auditory.envelopes(samples)) == pytest.approx([30, 130], abs=7)
    low, high = auditory.observe(samples).vectors[:, 1:]
    assert np.corrcoef(low, high)[0, 1] > 0.9


@pytest.mark.parametrize("method", RECOGNISERS)
def test_each_method_knows_a_clarinet_and_silence(method, notes, tmp_path):
    def found(samples):
        path = write_wav(tmp_path / "sound.wav", samples)
        return analyse(path, instrument_method=method).features["instruments"]

    assert found(notes("clarinet", [247, 294, 330]))[0]["name"] == "clarinet"
    assert found(np.zeros(8000)) == found(np.zeros(1000)) == []


def test_missing_features_name_each_line_of_a_duet(command, notes, tmp_path):
    duet = notes("clarinet", [185, 208]) + notes("clarinet", [622, 494])
    path = write_wav(tmp_path / "duet.wav", duet)
    (said,) = command("analyse", path, "--instrument-method", "missing-features", "--json").json
    by_line = {each["line"]: each["name"] for each in said["instruments"]}
    assert by_line.keys() == {"upper", "lower"}
    assert by_line["lower"] == "clarinet"


def test_an_unknown_method_is_refused_with_the_choices():
    with pytest.raises(FonesError, match="choose from default, hyperboxes"):
        analyse("any.wav", instrument_method="mfcc")
