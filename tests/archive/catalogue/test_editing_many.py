import pytest

from archive import FonesError


def test_many_are_edited_in_one_entry(archive, record, curated, command):
    old = [record(date=each, instrument="violin; Lute") for each in ("πριν το 1974", "1950'ler")]
    new = record(date="μετά το 1974")
    before, entries = curated(), len(archive.history())
    edit = (
        "edit",
        "--where",
        "date=before 1974",
        "Χωριό=Baf",
        "instrument+=davul",
        "instrument-=lute",
    )
    assert "(none) -> Baf" in command(*edit, "--dry-run").stdout
    assert (curated(), len(archive.history())) == (before, entries)
    (report,) = command(*edit, "--access", "metadata", "--json").json
    assert (report["items"], report["changes"], report["number"]) == (2, 6, entries + 1)
    for item in map(archive.item, old):
        assert (item.access, item.metadata["instrument"]) == ("metadata", ("violin", "davul"))
    assert archive.item(new).metadata.keys() == {"date"}
    assert archive.history()[0].description == "edit where date=before 1974"
    archive.undo()
    assert curated() == before


def test_slips_change_nothing(archive, record, curated):
    record(place="Baf")
    before = curated()
    for values, options in (
        ({"genre": "x"}, {}),
        ({"genre": "x", "acces": "public"}, {"where": {"place": "Baf"}}),
        ({}, {"where": {"place": "Baf"}, "add": {"title": "x"}}),
    ):
        with pytest.raises(FonesError):
            archive.edit_many(values, **options)
    assert archive.edit_many({"genre": "x"}, where={"place": "Lefke"}).items == 0
    assert curated() == before


def test_eased_restrictions_and_bad_values_are_named(archive, record):
    record(place="Baf")
    refused = record(place="Baf", access="restricted")
    report = archive.edit_many(
        {"access": "public", "date": "2999"}, where={"place": "Baf"}, dry_run=True
    )
    assert (report.overruled, len(report.problems), report.number) == ((refused,), 1, None)


def test_a_tape_is_touched_only_with_all_of_its_songs(archive, write_tune, label):
    archive.ingest(write_tune("tape.mid", 1))
    tape = archive.edit("tape.mid", {"performer": "Ayşe", "side": "A"}).id
    first, second = label(tape, (0, 4), (4, 8))
    archive.edit(second, {"side": "B"})
    report = archive.edit_many({"performer": "Fatma", "access": "public"}, where={"side": "A"})
    assert [(x.id, x.held_back[0].cause) for x in report.held_back] == [(first, "tape")]
    assert archive.item(second).metadata["performer"] == ("Ayşe",)
    archive.undo()
    archive.edit_many({"performer": "", "access": "public"}, where={"performer": "Ayşe"})
    assert all("performer" not in archive.item(each).metadata for each in (tape, first, second))
    assert archive.item(first).published_as == "public"
    archive.edit(tape, {"access": "restricted"})
    archive.edit_many({"access": "public"}, where={"kind": "midi"})
    assert archive.item(first).published_as == "restricted"


def test_suggestions_are_accepted_where_there_are_any(archive, record):
    heard, silent = record(place="Baf"), record(place="Baf")
    with archive.database.transaction():
        archive.database.insert("computed_values", [(heard, "x", "makam", "Rast", 0.9)])
    archive.edit_many({}, where={"place": "Baf"}, accept=[("makam", None)])
    assert [archive.item(x).metadata.get("makam") for x in (heard, silent)] == [("Rast",), None]
