import pytest

from archive import Archive


@pytest.mark.parametrize("name", ["tapes #2", "what?", "100%25 Κύπρος"])
def test_tables_are_served_from_any_folder(tmp_path, write_tune, visit, name):
    with Archive(tmp_path / name / "working", create=True) as archive:
        archive.ingest(write_tune("a.mid", 1))
        archive.edit("a.mid", {"title": "Ninni", "access": "metadata"})
        archive.publish(tmp_path / name / "public")
    for folder in ("working", "public"):
        rows = visit(tmp_path / name / folder).get("/archive/catalogue.json?_shape=array").json()
        assert [each["title"] for each in rows] == ["Ninni"]
