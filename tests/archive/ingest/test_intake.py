"""The rules of custody, and what a folder may hold."""

import hashlib
import os
import shutil
import struct
import unicodedata

import numpy as np
import pytest

from archive import Archive
from archive.demo.files import write_wav


def outcomes(report):
    return {file.path.name: file.outcome for file in report.files}


def retag(path, title):
    text = title.encode() + b"\0" * (2 - len(title.encode()) % 2)
    info = b"INFO" + b"INAM" + struct.pack("<I", len(text)) + text
    data = path.read_bytes()
    body = data[8:36] + b"LIST" + struct.pack("<I", len(info)) + info + data[36:]
    path.write_bytes(b"RIFF" + struct.pack("<I", len(body)) + body)


def sha256(path):
    return hashlib.sha256(path.read_bytes()).hexdigest()


def hashes(archive):
    return dict(map(tuple, archive.database.execute("SELECT sha256, sound FROM hashes")))


def may_publish(archive, item):
    return archive.database.value("SELECT access FROM item_access WHERE id = ?", (item.id,))


@pytest.fixture
def tapes(tmp_path):
    return tmp_path / "tapes"


@pytest.fixture
def item(archive, write_tune, tapes, tmp_path):
    """tapes/a.wav, catalogued and made public."""
    write_tune("tapes/a.wav", 1)
    (table := tmp_path / "table.csv").write_text("file,place,access\na.wav,Paphos,public\n")
    archive.ingest(tapes, metadata=table)
    return archive.item("a.wav")


def test_a_folder_as_archivists_bring_it(archive, write_tune, tapes):
    whole = write_tune("tapes/Τηλλυρκώτισσα.wav", 1)
    shutil.copy(whole, tapes / "χ copy.wav")
    (tapes / "cut.wav").write_bytes(whole.read_bytes()[:40_000])
    write_wav(tapes / "silence.wav", np.zeros(100))
    write_tune("tapes/deeper/score.mid", 2)
    write_tune("tapes/.Trash/binned.mid", 3)
    (tapes / "empty.wav").touch()
    for name in ("cover.jpg", "._cut.wav", "text.mp3", "same text.mp3", "list.csv"):
        (tapes / name).write_text("file,title\na.wav,A\n")
    before = {path: (path.stat().st_mtime_ns, sha256(path)) for path in tapes.rglob("*.???")}

    report = archive.ingest(tapes)

    assert outcomes(report) == {
        **dict.fromkeys(("Τηλλυρκώτισσα.wav", "cut.wav", "silence.wav", "score.mid"), "added"),
        **dict.fromkeys(("cover.jpg", "._cut.wav", "list.csv", ".Trash"), "passed_over"),
        **dict.fromkeys(("empty.wav", "text.mp3", "same text.mp3"), "failed"),
        "χ copy.wav": "duplicate",
    }
    assert [file.path.name for file in report.files if file.damage] == ["cut.wav"]
    copy = archive.item("χ copy.wav")
    assert (copy.title, copy.access, copy.sha256) == ("Τηλλυρκώτισσα", "restricted", sha256(whole))
    assert before == {path: (path.stat().st_mtime_ns, sha256(path)) for path in before}


def test_a_named_file_is_never_passed_over(archive, tmp_path):
    (tmp_path / "cover.jpg").write_text("x")
    (tmp_path / "list.csv").write_text("file,title\na.wav,A\n")
    report = archive.ingest(*(tmp_path / name for name in ("cover.jpg", "list.csv", "gone.wav")))
    assert list(outcomes(report).values()) == ["failed"] * 3


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs POSIX links and pipes")
def test_circles_pipes_and_dead_links_do_not_stop_it(archive, write_tune, tapes):
    write_tune("tapes/a.mid", 1)
    (tapes / "again").symlink_to(tapes)
    (tapes / "dead.wav").symlink_to(tapes / "nothing")
    (tapes / "self.wav").symlink_to(tapes / "self.wav")
    os.mkfifo(tapes / "pipe.wav")
    failed = dict.fromkeys(("dead.wav", "self.wav", "pipe.wav"), "failed")
    assert outcomes(archive.ingest(tapes)) == {"a.mid": "added", **failed}


def test_the_archive_is_not_taken_for_part_of_the_collection(archive, item, tmp_path):
    assert outcomes(archive.ingest(tmp_path)) == {"a.wav": "unchanged", "table.csv": "passed_over"}


def test_unchanged_files_are_not_read(archive, item, tapes, monkeypatch):
    revision = archive.database.revision
    monkeypatch.setattr(hashlib, "file_digest", None)
    assert outcomes(archive.ingest(tapes, tapes / "a.wav")) == {"a.wav": "unchanged"}
    assert archive.database.revision == revision


def test_a_touched_file_is_unchanged(archive, item, tapes):
    os.utime(tapes / "a.wav", (0, 0))
    assert outcomes(archive.ingest(tapes)) == {"a.wav": "unchanged"}


def test_a_missing_file_is_flagged_and_its_item_stays(archive, item, tapes, tmp_path):
    (tapes / "a.wav").rename(tmp_path / "away")
    assert outcomes(archive.ingest(tapes)) == {"a.wav": "missing"}
    missing = archive.item(item.id)
    assert (missing.status, missing.metadata) == ("missing", item.metadata)
    (tmp_path / "away").rename(tapes / "a.wav")
    archive.ingest(tapes)
    assert archive.item(item.id) == item


@pytest.mark.parametrize("also_retagged", [False, True])
def test_a_moved_file_keeps_its_item(archive, item, tapes, tmp_path, also_retagged):
    moved = tapes.rename(tmp_path / "drive") / "a.wav"
    moved = moved.rename(moved.with_name(unicodedata.normalize("NFD", "Şarkı ά.wav")))
    if also_retagged:
        retag(moved, "Şarkı ά")
    assert outcomes(archive.ingest(moved.parent)) == {moved.name: "moved"}
    found = archive.item("Şarkı ά.wav")
    assert (found.id, found.source, found.title) == (item.id, moved, "Şarkı ά")
    assert archive.item_ids() == [item.id]


def test_retagging_is_no_change_of_sound(archive, item, tapes):
    retag(tapes / "a.wav", "From a tag")
    assert outcomes(archive.ingest(tapes)) == {"a.wav": "retagged"}
    assert archive.item(item.id).title == "From a tag"
    assert hashes(archive) == {item.sha256: "current", sha256(tapes / "a.wav"): "current"}
    assert may_publish(archive, item) == "public"
    assert archive.database.value("SELECT name FROM history") == "retagged"


def test_a_tag_never_overwrites_a_person(archive, item, tapes, tmp_path):
    (table := tmp_path / "title.csv").write_text("file,title\na.wav,Typed\n")
    archive.import_metadata(table)
    retag(tapes / "a.wav", "From a tag")
    archive.ingest(tapes)
    assert archive.item(item.id).title == "Typed"


def test_changed_sound_is_withheld_until_accepted(archive, item, tapes, write_tune):
    old_pitch = archive.feature(item.id, "pitch").hz
    new = write_tune("tapes/a.wav", 2, duration_s=3)
    for _ in range(2):
        assert outcomes(archive.ingest(tapes)) == {"a.wav": "changed"}
    assert hashes(archive) == {item.sha256: "current", sha256(new): "unaccepted"}
    assert may_publish(archive, item) == "restricted"
    assert archive.item(item.id).sha256 == item.sha256
    np.testing.assert_array_equal(archive.feature(item.id, "pitch").hz, old_pitch)

    assert outcomes(archive.ingest(tapes, accept_changes=True)) == {"a.wav": "accepted"}
    assert hashes(archive) == {item.sha256: "former", sha256(new): "current"}
    assert may_publish(archive, item) == "metadata"
    assert archive.edit(item.id, {"access": "public"}).published_as == "public"
    accepted = archive.show(item.id)
    assert (accepted.duration_s, accepted.item.metadata) == (pytest.approx(3, 0.01), item.metadata)


def test_a_ruined_file_cannot_be_accepted_and_can_be_restored(archive, item, tapes):
    original = (tapes / "a.wav").read_bytes()
    (tapes / "a.wav").write_bytes(b"")
    assert outcomes(archive.ingest(tapes)) == {"a.wav": "changed"}
    assert outcomes(archive.ingest(tapes, accept_changes=True)) == {"a.wav": "failed"}
    assert may_publish(archive, item) == "restricted"
    (tapes / "a.wav").write_bytes(original)
    assert outcomes(archive.ingest(tapes)) == {"a.wav": "unchanged"}
    assert archive.item(item.id) == item


def test_new_sound_under_a_reused_name_never_inherits_the_old_item(archive, item, write_tune):
    item.source.rename(item.source.with_name("b.wav"))
    write_tune("tapes/a.wav", 2)
    archive.ingest(item.source.parent, accept_changes=True)
    assert archive.item("b.wav").id == item.id
    assert archive.item("a.wav").access == "restricted"


def test_swapped_names_follow_their_sound(archive, item, write_tune, tapes):
    archive.ingest(write_tune("tapes/b.wav", 2))
    other = archive.item("b.wav")
    for old, new in (("a", "x"), ("b", "a"), ("x", "b")):
        (tapes / f"{old}.wav").rename(tapes / f"{new}.wav")
    assert set(outcomes(archive.ingest(tapes)).values()) == {"changed"}
    assert set(outcomes(archive.ingest(tapes, accept_changes=True)).values()) == {"moved"}
    assert (archive.item("b.wav").id, archive.item("a.wav").id) == (item.id, other.id)


@pytest.mark.parametrize("with_tapes", [False, True])
def test_an_archive_moves_whole(archive, item, tapes, tmp_path, with_tapes):
    archive.close()
    (drive := tmp_path / "drive").mkdir()
    archive.folder.rename(drive / "archive")
    if with_tapes:
        tapes = tapes.rename(drive / "tapes")
    with Archive(drive / "archive") as moved:
        assert moved.item(item.id).source == tapes / "a.wav"
        assert outcomes(moved.ingest(tapes)) == {"a.wav": "unchanged"}
