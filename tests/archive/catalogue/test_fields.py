import pytest

from archive import Archive, FonesError
from archive.catalogue.fields import WouldPublishError


def shown(archive, item_id):
    return {x: "; ".join(own) for x, own in archive.item(item_id).metadata.items() if x != "title"}


def test_a_renamed_field_keeps_its_values_its_heading_and_later_edits(archive, table, curated):
    text = "id,Περίσταση\n1,γάμος\n2,θέρος\n"
    table(text, keep_unmatched=True)
    first, second = (archive.item_ids({"own id": each})[0] for each in "12")
    archive.edit(second, {"Περίσταση": "τρύγος"})
    before = curated()
    assert archive.rename_field("περισταση", "Occasion", dry_run=True).items == 2
    assert curated() == before
    number = archive.rename_field("περισταση", "Occasion").number
    assert table(text).changes == 0
    assert [shown(archive, x)["Occasion"] for x in (first, second)] == ["γάμος", "τρύγος"]
    assert archive.item_ids({"Περίσταση": "γαμος"}) == [first]
    assert [(x.name, x.headings) for x in archive.fields() if x.name != "own id"] == [
        ("Occasion", ("Περίσταση",))
    ]
    assert "περιστασ" not in repr(list(archive.tables()["catalogue"].columns_dict)).replace(
        "ί", "ι"
    )
    archive.undo(number)
    assert curated() == before
    assert table(text).changes == 0
    assert "περίσταση" in archive.tables()["catalogue"].columns_dict
    archive.rename_field("Περίσταση", "ΠΕΡΙΣΤΑΣΗ")
    assert shown(archive, first)["ΠΕΡΙΣΤΑΣΗ"] == "γάμος"
    assert table(text).changes == 0


def test_a_merge_loses_nothing(archive, record):
    both = record(place="Baf", Köy="Baf; Lefke", date="3/4/1960", Yıl="1961", notes="n")
    one = record(Yıl="1962")
    with pytest.raises(FonesError, match="merge them"):
        archive.rename_field("Köy", "place")
    with pytest.raises(FonesError, match="no field 'plaec'"):
        archive.merge_fields("Köy", "plaec")
    archive.merge_fields("Köy", "place")
    assert archive.merge_fields("Yıl", "date").noted == (both,)
    assert shown(archive, both) == {
        "place": "Baf; Lefke",
        "date": "3/4/1960",
        "notes": "n\nYıl: 1961",
    }
    assert shown(archive, one) == {"date": "1962"}


@pytest.mark.parametrize("decided", [{}, {"embargo": "2099-01-01"}])
@pytest.mark.parametrize(
    ("source", "target"),
    [("Phone", "title"), ("notes", "place"), ("lyrics", "title"), ("Phone", "Occasion")],
)
def test_private_words_move_to_a_published_field_only_if_asked(
    archive, record, curated, source, target, decided
):
    record(Occasion="wedding")  # `publish --field` may name it.
    item_id = record(**{source: "secret"}, access="metadata", **decided)
    before = curated()
    with pytest.raises(WouldPublishError):
        archive.merge_fields(source, target)
    assert archive.merge_fields(source, target, dry_run=True).exposed == (item_id,)
    assert curated() == before
    archive.merge_fields(source, target, allow_publishing=True)
    assert archive.item(item_id).metadata == {target: ("secret",)}


def test_publish_names_what_it_left_out_and_follows_no_old_name(archive, record, tmp_path):
    record(Occasion="wedding", Phone="99", notes="n", place="Baf", access="metadata")
    record(Hidden="x")
    archive.set_facet("Occasion")
    report = archive.publish(tmp_path / "public", fields=["Occasion"])
    assert report.fields_left_out == {"Phone": 1, "notes": 1}
    with Archive(tmp_path / "public") as public:
        assert [each.name for each in public.fields() if each.facet] == ["Occasion"]
    archive.merge_fields("Occasion", "Phone", allow_publishing=True)
    with pytest.raises(FonesError, match="no field 'Occasion'"):
        archive.publish(tmp_path / "public", fields=["Occasion"])
    with pytest.raises(WouldPublishError):
        archive.rename_field("Phone", "Occasion")


@pytest.mark.parametrize("target", ["performer", "genre"])
def test_songs_show_what_they_showed(archive, split, curated, target):
    tape, follows, cleared, own = split("restricted", ((0, 2), (2, 4), (4, 6)))
    archive.edit(tape, {"Who": "A"}, new_fields=True)
    archive.edit(cleared, {"Who": None})
    archive.edit(own, {"Who": "B"})
    before = curated()
    archive.merge_fields("Who", target)
    assert [shown(archive, x) for x in (follows, cleared, own)] == [
        {target: "A"},
        {},
        {target: "B"},
    ]
    archive.undo()
    assert curated() == before


def test_an_export_from_before_a_merge_undoes_no_later_edit(archive, record, tmp_path):
    item_id = record(Köy="Baf", place="Lefke")
    archive.export_metadata(tmp_path / "old.csv")
    archive.merge_fields("Köy", "place")
    archive.edit(item_id, {"place": "Girne"})
    assert archive.import_metadata(tmp_path / "old.csv").changes == 0


def test_a_field_of_ones_own_is_a_facet(archive, record):
    both = record(title="x", Περίσταση="Γάμος; θέρος")
    record(title="x", Περίσταση="γάμος")
    record(title="y", Περίσταση="γάμος")
    for words, counts in (("", [3, 1]), ("x", [2, 1])):
        (values,) = archive.search(words, facets=["περισταση"]).facets.values()
        assert [(x.value, x.count) for x in values] == list(
            zip(("γάμος", "θέρος"), counts, strict=True)
        )
    assert archive.item_ids({"Περίσταση": "θερος"}) == [both]
    with pytest.raises(FonesError, match="cannot be a facet"):
        archive.set_facet("notes")
