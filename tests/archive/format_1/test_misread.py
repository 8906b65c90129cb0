"""Files that format 1 misread are heard rightly, are not "changed", and publish nothing new."""

import shutil
from pathlib import Path

import numpy as np
import pytest

from archive import Archive
from archive.ingest.report import IngestReport
from indexer.features import reading
from indexer.sources.audio import read_samples
from tests.recordings import OTHER_TUNE, SILENCE, TUNE, sung, write_streams

WITH_NEW_SOUND = ["another.mkv", "hanging.mid", "longer.wav", "second.mkv"]


@pytest.fixture
def tapes(tmp_path):
    shutil.unpack_archive(Path(__file__).with_name("misread.zip"), tmp_path)
    return tmp_path / "tapes"


@pytest.fixture
def old(tapes, tmp_path):
    with Archive(tmp_path / "archive") as archive:
        yield archive


def outcomes(report):
    return {each.path.name: each.outcome for each in report.files if each.outcome != "unchanged"}


def test_the_next_ingest_hears_them_rightly(old, tapes, monkeypatch):
    assert len(old.copies()) == 1
    assert old.verify().passed
    analysed, read_source = set(), reading.read_source

    def noting(path, kind, extractors, known, stream):
        analysed.update([path.name] if extractors and not known else [])
        return read_source(path, kind, extractors, known, stream)

    monkeypatch.setattr("indexer.features.pipeline.read_source", noting)
    monkeypatch.setattr("archive.ingest.runner.WORTH_WORKERS_S", 1e9)
    monkeypatch.setattr("archive.ingest.stages.refresh", lambda _: IngestReport(()))
    report = old.ingest(tapes)
    assert analysed == {*WITH_NEW_SOUND, "pad.wav", "crepe.csv"}
    assert (outcomes(report), old.copies()) == ({}, [])
    assert sorted(each.name for each in report.with_new_sound) == WITH_NEW_SOUND
    assert sorted(each.source.name for each in report.held_back) == WITH_NEW_SOUND
    for path in tapes.iterdir():
        wanted = "metadata" if path.name in WITH_NEW_SOUND else "public"
        assert old.item(path.name).published_as == wanted
    assert old.show("second.mkv").pitch.voiced_s > 4
    assert [old.item(x).end_s for x in ("pad.wav", "longer.wav")] == pytest.approx([1, 6], abs=0.01)
    assert old.show("crepe.csv").pitch.voiced_s == pytest.approx(4, abs=0.05)
    assert old.show("bext.wav").tags == {
        "date": ["1975-04-03"],
        "description": ["Ποταμός του θέρους"],
    }
    assert old.search("ποταμος").total == 1
    assert old.verify().passed

    old.edit("second.mkv", {"access": "public"})
    assert old.ingest(tapes).with_new_sound == ()
    assert old.item("second.mkv").published_as == "public"


def test_until_then_only_what_was_released_is_published(old, tapes, tmp_path):
    assert old.verify().passed
    old.correct("second.mkv", "tonic_hz", 220.0)  # An edit brings features up to date.
    old.publish(tmp_path / "public")
    with Archive(tmp_path / "public") as public:
        second, longer = (public.item(old.item(x).id).source for x in ("second.mkv", "longer.wav"))
    assert np.abs(read_samples(second)).max() < 1e-3
    assert len(read_samples(longer)) < 1.1 * 16000
    assert len(old.ingest(tapes).with_new_sound) == len(WITH_NEW_SOUND)


@pytest.mark.parametrize("after_an_ingest", [False, True])
def test_replaced_music_fails_verify_and_a_new_tag_does_not(old, tapes, after_an_ingest):
    if after_an_ingest:
        old.ingest(tapes)
    write_streams(tapes / "second.mkv", SILENCE, sung(OTHER_TUNE[::-1]))
    write_streams(tapes / "first.mkv", sung(TUNE[::-1]), sung(OTHER_TUNE))
    write_streams(tapes / "spare.mkv", sung([70, 68, 65] * 4), SILENCE, tags={"title": "Ninni"})
    changed = {"second.mkv": "changed", "first.mkv": "changed", "spare.mkv": "retagged"}
    assert outcomes(old.verify()) == changed


def test_the_command_says_so(tapes, command):
    said = command("ingest", tapes).stderr
    assert f"{tapes / 'second.mkv'}: unchanged, but sound that an earlier version" in said
    assert "(second) is held back" in said
