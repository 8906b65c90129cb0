from pathlib import Path

import pytest

from indexer.sources.kinds import kind_of


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        ("Ταινία 1.WAV", "audio"),
        ("side.a.Flac", "audio"),
        ("wedding.MOV", "audio"),
        ("broadcast.ts", "audio"),
        ("şarkı.MID", "midi"),
        ("track.csv", "pitch"),
        ("._tape.wav", None),
        ("cover.jpg", None),
        ("tape.wav.md5", None),
        ("list.m3u", None),
        ("wav", None),
    ],
)
def test_kind_goes_by_suffix(name, kind):
    assert kind_of(Path("folder.wav") / name) == kind
