import shutil
import subprocess

import numpy as np
import pytest

from indexer.sources.audio import AudioReader, read_samples
from tests.recordings import OTHER_TUNE, RATE_HZ, SILENCE, TUNE, sung, write_streams

MUSIC, OTHER = sung(TUNE), sung(OTHER_TUNE)
HISS = np.random.default_rng(0).normal(0, 100, len(MUSIC))
LINE_UP = 4000 * np.sin(2 * np.pi * 1000 * np.arange(len(MUSIC)) / RATE_HZ)


def read(path, **options):
    with AudioReader(path, **options) as reader:
        return reader, np.concatenate(list(reader.blocks()))


@pytest.mark.parametrize(
    ("name", "codec"), [("a.mkv", "flac"), ("a.mov", "pcm_s16le"), ("a.mp4", "aac")]
)
@pytest.mark.parametrize(
    ("streams", "heard"),
    [
        ((SILENCE, MUSIC), 2),
        ((HISS, SILENCE, LINE_UP, MUSIC), 4),
        ((MUSIC / 3, OTHER), 1),
        ((SILENCE, LINE_UP), 2),
        ((SILENCE, SILENCE), 1),
    ],
)
def test_the_stream_that_holds_the_sound_is_heard(tmp_path, name, codec, streams, heard):
    reader, samples = read(write_streams(tmp_path / name, *streams, codec=codec))
    assert (reader.technical.stream, reader.damage) == (heard, None)
    assert samples.std() * 2**15 == pytest.approx(streams[heard - 1].std(), rel=0.1)


@pytest.mark.skipif(not shutil.which("espeak-ng"), reason="needs eSpeak NG")
def test_music_is_heard_before_a_commentary_unless_that_was_chosen_before(tmp_path):
    words = "Ηχογράφηση στη Λευκωσία, το καλοκαίρι. Τραγουδά ένας βοσκός από το διπλανό χωριό."
    subprocess.run(["espeak-ng", "-v", "el", "-w", tmp_path / "talk.wav", words], check=True)
    talk = 20_000 * read_samples(tmp_path / "talk.wav")[::2]
    reader, _ = read(film := write_streams(tmp_path / "a.mkv", talk, MUSIC / 3))
    assert (reader.technical.stream, reader.technical.distinct_streams) == (2, (1, 2))
    again, _ = read(film, stream=1)
    assert (again.technical.stream, again.sound_sha256) == (1, reader.sound_sha256)


def test_the_hash_covers_every_stream_and_no_tag(tmp_path):
    def sound_hash(*streams, **options):
        return read(write_streams(tmp_path / "a.mkv", *streams, **options))[0].sound_sha256

    films = [
        (MUSIC,),
        (MUSIC, OTHER),
        (MUSIC, HISS),
        (OTHER, MUSIC),
        (SILENCE, MUSIC),
        (SILENCE, OTHER),
    ]
    assert len({sound_hash(*each) for each in films}) == len(films)
    assert sound_hash(MUSIC, OTHER, tags={"title": "Ninni"}) == sound_hash(MUSIC, OTHER)
    assert sound_hash(MUSIC, SILENCE) == sound_hash(MUSIC)
