"""Songs inherit their tape's words, and others are shown only what a person released."""

import pytest

from archive import Archive


def performers(archive, *item_ids):
    return [archive.item(each).metadata.get("performer") for each in item_ids]


def published_bytes(archive, folder):
    archive.publish(folder)
    return b"".join(each.read_bytes() for each in folder.rglob("*") if each.is_file())


def test_a_files_name_is_not_published_as_its_songs_titles(archive, write_tune, label, tmp_path):
    archive.ingest(write_tune("Informant.mid", 1))
    tape = archive.edit("Informant.mid", {"access": "public"}).id
    _, second = label(tape, (0, 4), (4, 8))
    song = archive.item(second)
    assert (song.title, song.computed_fields) == ("Informant #2", ("title",))
    assert b"Informant" not in published_bytes(archive, tmp_path / "public")
    archive.edit(tape, {"title": "Reel"})
    archive.publish(tmp_path / "public")
    with Archive(tmp_path / "public") as public:
        assert public.item(second).title == "Reel #2"


def test_a_name_that_is_withdrawn_from_a_tape_leaves_its_songs(archive, split, tmp_path):
    tape, first, second = split("public")
    archive.edit(tape, {"performer": "Withdrawn", "makam": "Rast"})
    archive.edit(second, {"performer": "Own"})
    assert archive.item(first).inherited_fields == ("performer",)
    assert [hit.item.id for hit in archive.search("withdrawn").hits] == [first]
    archive.export_metadata(table := tmp_path / "before.csv")

    archive.edit(tape, {"performer": None})
    archive.import_metadata(table)
    assert performers(archive, tape, first, second) == [None, None, ("Own",)]
    assert archive.search("withdrawn").total == 0
    assert b"Withdrawn" not in published_bytes(archive, tmp_path / "public")
    archive.undo()
    assert performers(archive, first) == [("Withdrawn",)]


def test_what_is_cleared_on_a_song_does_not_come_back_from_its_tape(archive, split, tmp_path):
    tape, first, second = split("public")
    archive.edit(tape, {"performer": "A"})
    archive.export_metadata(table := tmp_path / "before.csv")
    archive.edit(first, {"performer": None})
    archive.import_metadata(table)
    archive.edit(tape, {"performer": "A; B"})
    assert performers(archive, first, second) == [None, ("A", "B")]
    archive.edit(first, {"performer": "C"})
    archive.edit(first, {"performer": None})
    assert performers(archive, first) == [("A", "B")]


@pytest.mark.parametrize("restricted", [False, True])
def test_dublin_core_holds_only_what_may_be_shown(archive, write_tune, tmp_path, restricted):
    archive.ingest(write_tune("Informant.mid", 1), write_tune("open.mid", 2))
    archive.edit("Informant.mid", {"lyrics": "Unheard", "place": "Baf", "access": "metadata"})
    archive.edit("open.mid", {"lyrics": "Sung aloud", "access": "public"})
    archive.export("dublin-core", path := tmp_path / "dc.xml", restricted=restricted)
    words = ("Baf", "Sung aloud", "Unheard", "Informant")
    assert [each in path.read_text("utf-8") for each in words] == [True, True, False, False]


@pytest.mark.parametrize("form", ["csv", "json", "pitch"])
def test_an_export_says_that_it_holds_restricted_items(archive, split, command, form):
    _, _, second = split("public")
    assert "Restricted" not in command("export", form, "all").stdout
    archive.edit(second, {"access": "restricted"})
    assert "Restricted items in it: 1" in command("export", form, "again").stdout


def test_an_export_does_not_bring_back_a_files_name_as_a_title(archive, split, tmp_path):
    tape, first, _ = split("public")
    archive.export_metadata(table := tmp_path / "before.csv")
    (tmp_path / "tape.mid").rename(tmp_path / "renamed.mid")
    archive.relink(tmp_path)
    assert archive.import_metadata(table).changes == 0
    archive.edit(tape, {"title": "Reel"})
    assert archive.import_metadata(table).changes == 0
    assert archive.item(first).title == "Reel #1"


def test_old_labels_move_songs_and_leave_their_later_titles(archive, split, tmp_path):
    tape, first, second = split("public")
    archive.export_labels("items", tape, path := tmp_path / "old.txt")
    archive.edit(first, {"title": "Sousta"})
    archive.edit(tape, {"title": "Reel"})
    path.write_text(path.read_text("utf-8").replace("8.000000", "9.000000"), "utf-8")
    archive.import_labels("items", tape, path)
    assert [(x.title, x.end_s) for x in map(archive.item, (first, second))] == [
        ("Sousta", 4),
        ("Reel #2", 9),
    ]
