"""Two small collections, ingested once; each test gets a copy."""

import shutil

import pytest

from archive import Archive
from archive.demo.files import write_midi, write_wav
from archive.demo.tunes import compose, perform
from archive.exports.writers import write_pitch_csv
from archive.listening.synthesis import render
from indexer.pitch.track import PitchTrack

MAKAMS = ("Hicaz", "Rast", "Segah")


def _ingest(folder, catalogue):
    with Archive(folder / "archive", create=True) as archive:
        archive.ingest(folder / "files", workers=1)
        for name, values in catalogue.items():
            archive.edit(name, values)
    return folder


@pytest.fixture(scope="session")
def notated_folder(tmp_path_factory):
    """Six tunes of each makam, the last unlabelled; three more performances; and a silence."""
    folder = tmp_path_factory.mktemp("notated")
    (files := folder / "files").mkdir()
    catalogue, tunes = {}, {}
    for seed in range(18):
        makam, number = MAKAMS[seed % 3], seed // 3
        name = f"{makam}{number}"
        tunes[name] = compose(5 * seed, makam=makam, tonic_hz=180 + 7 * seed)
        write_midi(files / f"{name}.mid", tunes[name])
        catalogue[name] = {"performer": f"P{number}"} | ({"makam": makam} if number < 5 else {})
    for name, tune, cents in (
        ("high", "Hicaz0", 370),
        ("low", "Hicaz0", -230),
        ("twin", "Rast0", 0),
    ):
        varied = tunes[tune].varied(transposition_cents=cents, tempo_ratio=1.1)
        write_pitch_csv(files / f"{name}.csv", perform(varied, vibrato_cents=15, glide_s=0.05))
    write_wav(files / "silence.wav", render(PitchTrack(0 * perform(varied).hz[:100])))
    return _ingest(folder, catalogue)


@pytest.fixture(scope="session")
def sounding_folder(tmp_path_factory):
    """Five short tunes on each of two instruments, the last unlabelled."""
    folder = tmp_path_factory.mktemp("sounding")
    (files := folder / "files").mkdir()
    catalogue = {}
    for seed in range(10):
        voice, number = ("flute", "lute")[seed % 2], seed // 2
        track = perform(compose(seed, tonic_hz=260)).between(0, 5)
        write_wav(files / f"{voice}{number}.wav", render(track, voice, seed=seed))
        if number < 4:
            catalogue[f"{voice}{number}"] = {
                "instrument": {"flute": "pithkiavli", "lute": "laouto"}[voice],
                "performer": f"{voice} player",
                "tradition": "AB"[number % 2],
            }
    return _ingest(folder, catalogue)


@pytest.fixture
def notated(notated_folder, tmp_path):
    with Archive(shutil.copytree(notated_folder / "archive", tmp_path / "archive")) as opened:
        yield opened


@pytest.fixture
def sounding(sounding_folder, tmp_path):
    with Archive(shutil.copytree(sounding_folder / "archive", tmp_path / "archive")) as opened:
        yield opened


@pytest.fixture
def suggested():
    def look_up(archive, item, field):
        select = "SELECT value FROM suggestions WHERE item_id = ? AND field = ?"
        return archive.database.column(select, (archive.item(item).id, field))

    return look_up
