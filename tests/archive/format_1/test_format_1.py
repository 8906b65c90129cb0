import shutil
from pathlib import Path

from archive import Archive


def test_an_archive_of_format_1_opens_answers_and_takes_changes(tmp_path):
    shutil.unpack_archive(Path(__file__).with_name("archive.zip"), tmp_path / "old")
    with Archive(tmp_path / "old") as archive:
        item = archive.item("0.mid")
        assert (item.access, item.metadata["Tape box"]) == ("public", ("007",))
        found = archive.search("tilirkotissa", where={"instrument": "violin+lute", "year": "1960"})
        assert [hit.item.id for hit in found.hits] == [item.id]
        assert archive.item("2.mid").title == "Dillirga"
        assert archive.search("agit").hits[0].item.source is None
        assert archive.search("song").hits[0].item.start_s == 2
        assert [each.record.name for each in archive.places.of_item(item.id)] == ["Paphos"]
        assert item.id in archive.item_ids({"place": "Baf"})
        assert archive.verify().passed

        assert not archive.ingest().having("failed")
        assert archive.query(item.source).matches[0].id == item.id
        assert archive.show(item.id).features["tonic_hz"] == 220
        archive.undo()
        assert "place" not in archive.item(item.id).metadata
