import pytest

from archive import FonesError
from archive.ingest import workers


def test_a_caught_failure_inside_a_transaction_leaves_nothing(archive, write_tune):
    archive.ingest(write_tune("a.mid", 0))
    with archive.database.transaction():
        archive.edit("a.mid", {"place": "Πάφος"})
        with pytest.raises(FonesError, match="bogus"):
            archive.edit("a.mid", {"title": "Lost", "access": "bogus"})
    assert archive.item("a.mid").metadata == {"title": ("a",), "place": ("Πάφος",)}
    assert len(archive.history()) == 1


@pytest.mark.parametrize("change", ["remove", "merge", "undo"])
def test_a_change_that_the_features_cannot_follow_is_refused_whole(
    archive, write_tune, tmp_path, monkeypatch, change
):
    archive.ingest(write_tune("tape.mid", 0), write_tune("a.mid", 1), write_tune("b.mid", 2))
    (labels := tmp_path / "songs.txt").write_text("0\t9\tOnly\n")
    archive.import_labels("items", "tape.mid", labels)
    archive.correct("b.mid", "tonic_hz", 220.0)
    arguments = {
        "remove": lambda: archive.remove(archive.split("tape.mid").songs[0].id),
        "merge": lambda: archive.merge("a.mid", "b.mid", anyway=True),
        "undo": archive.undo,
    }
    monkeypatch.setattr(workers, "_attempt", lambda *_: FonesError("out of memory"))
    archive.database.execute("DELETE FROM analysed")
    before = archive.history(), archive.item_ids()
    with pytest.raises(FonesError, match="out of memory"):
        arguments[change]()
    assert (archive.history(), archive.item_ids()) == before
