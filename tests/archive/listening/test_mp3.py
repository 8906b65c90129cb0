import numpy as np
import pytest

from archive.demo.files import write_wav
from archive.listening.mp3 import sounded, write_mp3
from indexer.errors import FonesError
from indexer.pitch.track import SAMPLE_RATE_HZ, PitchTrack
from indexer.sources.audio import AudioReader, read_samples
from indexer.sources.audio_spans import span_of


def level_at(samples, hz):
    turns = hz * np.arange(len(samples)) / SAMPLE_RATE_HZ
    return 2 * abs(np.mean(samples * np.exp(2j * np.pi * turns)))


@pytest.mark.parametrize(("rate_hz", "channels"), [(8000, 1), (48_000, 2), (96_000, 4)])
def test_a_copy_holds_its_span_and_no_sample_beside_it(tmp_path, rate_hz, channels):
    times_s = np.arange(4 * rate_hz) / rate_hz
    inside = (times_s >= 1.5) & (times_s < 3)
    tape = np.where(inside, 0.1 * np.sin(2 * np.pi * 400 * times_s), 0.9)
    path = write_wav(
        tmp_path / "tape.wav", np.tile(tape[:, None], channels), sample_rate_hz=rate_hz
    )
    assert max(abs(frame.to_ndarray()).max() for frame in span_of(path, 1.5, 3)) < 0.11
    write_mp3(copy := tmp_path / "copy.mp3", span_of(path, 1.5, 3))
    samples = read_samples(copy)
    assert len(samples) / SAMPLE_RATE_HZ == pytest.approx(1.5, abs=0.03)
    assert level_at(samples, 400) == pytest.approx(0.1, abs=0.01)
    with AudioReader(copy) as reader:
        assert reader.technical.channels == (2 if channels == 2 else 1)
    with pytest.raises(FonesError, match="no sound in its span"):
        write_mp3(copy, span_of(path, 9, 10))


def test_a_pitch_track_is_heard_at_its_pitch(tmp_path):
    write_mp3(path := tmp_path / "track.mp3", sounded(PitchTrack(np.full(125, 330, np.float32))))
    assert level_at(read_samples(path), 330) > 0.3
