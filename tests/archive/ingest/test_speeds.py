"""A wrong speed is noticed by the hum of the mains, or by a copy."""

import numpy as np
import pytest

from archive import Archive
from archive.demo.files import write_wav
from archive.demo.tunes import compose, perform
from archive.listening.synthesis import render
from indexer.features.pipeline import Pipeline
from indexer.features.registry import EXTRACTORS
from indexer.hum import extractors as hum
from indexer.pitch.track import SAMPLE_RATE_HZ

SONG = render(perform(compose(1, tonic_hz=220)).between(0, 20))


def tone(hz):
    return 0.01 * np.sin(2 * np.pi * hz * np.arange(len(SONG)) / SAMPLE_RATE_HZ)


def copied(path, speed, *tones_hz):
    sound = SONG + sum(map(tone, tones_hz)) + np.random.default_rng(0).normal(0, 0.002, len(SONG))
    return write_wav(path, sound, sample_rate_hz=round(speed * SAMPLE_RATE_HZ))


def suggested(archive, item):
    return [(each.cause, each.speed) for each in archive.show(item).notices]


@pytest.mark.parametrize(
    ("speed", "tones_hz", "correction"),
    [
        (0.5, (50, 150), 2),
        (2, (50, 150), 0.5),
        (0.92, (50,), 1 / 0.92),
        (1.05, (60, 120), 1 / 1.05),
        (1, (49.6, 99.2), None),
        (1, (60, 180), None),
        (1, (25, 50), None),  # A motor.
        (1, (100, 200), None),  # A rectifier.
        (1, (110, 165), None),  # A drone and its fifth.
        (0.5, (), None),
    ],
)
def test_the_hum_gives_the_speed(archive, tmp_path, speed, tones_hz, correction):
    (file,) = archive.ingest(copied(tmp_path / "a.wav", speed, *tones_hz)).files
    wanted = [pytest.approx(correction, abs=0.003)] if correction else []
    assert [each.speed for each in file.notices] == wanted
    if correction:
        archive.correct("a.wav", "speed", 1)  # It is right as it is.
        assert suggested(archive, "a.wav") == []


def test_a_file_that_is_analysed_again_is_noticed_too(archive, tmp_path):
    without_hum = Pipeline([each for each in EXTRACTORS if each not in hum.EXTRACTORS])
    with Archive(archive.folder, pipeline=without_hum) as earlier:
        assert not earlier.ingest(copied(tmp_path / "a.wav", 0.5, 50, 150)).files[0].notices
    assert [each.speed for each in archive.ingest().files[0].notices] == [2]
    assert archive.ingest().files == ()
    item = archive.edit("a.wav", {"access": "public"})
    archive.publish(tmp_path / "public")
    with Archive(tmp_path / "public") as public:
        assert public.show(item.id).notices == ()


@pytest.mark.parametrize("order", [1, -1])
def test_a_copy_gives_the_speed_and_shares_its_restrictions(archive, tmp_path, order):
    for name, speed in (("right.wav", 1), ("slow.wav", 0.5))[::order]:
        (file,) = archive.ingest(copied(tmp_path / name, speed)).files
    assert "--correct speed=2`" in file.notices[0].reason
    assert (suggested(archive, "right.wav"), suggested(archive, "slow.wav")) == ([], [("copy", 2)])
    assert archive.copies() == []
    archive.correct("slow.wav", "speed", 2)
    assert suggested(archive, "right.wav") == suggested(archive, "slow.wav") == []
    archive.correct("slow.wav", "speed", 1)
    assert suggested(archive, "right.wav") == [("copy", 0.5)]

    archive.edit("slow.wav", {"access": "public"})
    archive.edit("right.wav", {"access": "restricted"})
    assert [each.cause for each in archive.item("slow.wav").held_back] == ["copy"]


def test_another_performance_in_another_key_and_tempo_is_no_copy(archive, tmp_path):
    other = perform(compose(1, tonic_hz=240).varied(tempo_ratio=1.1), seed=5).between(0, 18)
    archive.ingest(copied(tmp_path / "a.wav", 1), write_wav(tmp_path / "b.wav", render(other)))
    assert suggested(archive, "a.wav") == suggested(archive, "b.wav") == []
