import pytest

from archive import Archive, analyse
from archive.catalogue.dublin_core import dublin_core
from indexer.errors import FonesError
from tests.recordings import TUNE, bext, chunk, id3, sung, write_chunks


@pytest.fixture
def tape(archive, tmp_path):
    tag = id3(TPE1="\3Ελένη\0Ayşe".encode(), TALB=b"\3Baf", USLT=b"\3eng\0Sleep\nmy child")
    chunks = bext(b"Harvest song", date=b"1975-04-03"), chunk(b"data", sung(TUNE).tobytes())
    archive.ingest(path := write_chunks(tmp_path / "a.wav", *chunks, chunk(b"id3 ", tag)))
    return path


def offered(archive, name="a.wav"):
    return {
        field: [each["value"], *(other["value"] for other in each.get("others", ()))]
        for field, each in archive.show(name).suggestions.items()
        if each["origin"] == "file"
    }


def test_tags_are_shown_and_searched(archive, tape, command):
    assert analyse(tape).as_json()["tags"] == archive.show("a.wav").as_json()["tags"]
    assert archive.item("a.wav").metadata["performer"] == ("Ελένη; Ayşe",)
    for words in ("harvest", "ayse", "sleep child", "baf", "1975"):
        assert archive.search(words).total == 1
    for printed in (command("show", "a.wav").stdout, command("analyse", tape).stdout):
        assert "description (from the file) Harvest song" in " ".join(printed.split())
        assert "Ελένη; Ayşe" in printed


def test_only_what_is_accepted_is_published(archive, tape, tmp_path):
    assert offered(archive) == {
        "performer": ["Ελένη", "Ayşe"],
        "date": ["1975-04-03"],
        "lyrics": ["Sleep\nmy child"],
        "collection": ["Baf"],
        "notes": ["Harvest song"],
    }
    archive.edit("a.wav", {"access": "public", "collection": "Paphos"})
    assert archive.accept_suggestion("a.wav", "performer", "Ayşe") == ["Ayşe"]
    assert archive.accept_suggestion("a.wav", "date") == ["1975-04-03"]
    archive.reject_suggestion("a.wav", "notes")
    assert offered(archive) == {"performer": ["Ελένη"], "lyrics": ["Sleep\nmy child"]}
    with pytest.raises(FonesError, match="no collection is suggested"):
        archive.accept_suggestion("a.wav", "collection")
    item = archive.item("a.wav")
    told = {value for element, value in dublin_core(item) if element not in ("type", "format")}
    assert told == {item.id, "Ayşe", "1975-04-03", "Paphos"}
    archive.publish(tmp_path / "public")
    with Archive(tmp_path / "public") as public:
        assert (public.show(item.id).tags, public.search("harvest").total) == ({}, 0)


def test_the_command_accepts_and_rejects_offers(archive, tape, command):
    assert "--accept " in command("show", "a.wav").stdout
    command("edit", "a.wav", "--accept", "date", "--accept", "performer=Ayşe", "--reject", "notes")
    metadata = archive.item("a.wav").metadata
    assert (metadata["date"], metadata["performer"]) == (("1975-04-03",), ("Ayşe",))
    assert "notes" not in offered(archive)
    refused = command("edit", "a.wav", "--accept", "lyrics", "--accept", "genre", status=1)
    assert "no genre is suggested" in refused.stderr
    assert "lyrics" in offered(archive)


def test_a_song_is_offered_only_what_holds_for_all_of_its_tape(archive, tape, tmp_path):
    (tmp_path / "songs.txt").write_text("0\t3\tOne\n3\t6\tTwo\n")
    archive.import_labels("items", "a.wav", tmp_path / "songs.txt")
    song = archive.split("a.wav").songs[1]
    assert offered(archive, song.id).keys() == {"performer", "date", "collection"}
