"""A person's word wins, alike for every reader."""

import csv
import json

import pytest

from archive import Archive, FonesError


def facet(archive, field, item):
    found = archive.search(where={"id": archive.item(item).id}, facets=[field]).facets[field]
    return {each.value: each.computed for each in found}


def test_a_correction_ends_the_suggestion(notated):
    notated.train("makam")
    notated.correct("Hicaz5", "makam", "Neva")
    assert "makam" not in notated.show("Hicaz5").suggestions
    with pytest.raises(FonesError, match="no makam is suggested"):
        notated.accept_suggestion("Hicaz5", "makam")
    assert notated.item_ids({"makam": "Neva"}) == [notated.item("Hicaz5").id]
    assert facet(notated, "makam", "Hicaz5") == {"Neva": 0}


@pytest.fixture
def heard(notated):
    """An item in which the shipped models have found a makam and three instruments."""
    item_id, names = notated.item("Rast5").id, {"violin": 0.9, "oud": 0.8, "flute": 0.7}
    summaries = {
        "tonal": {"makam": "Rast", "makam_probability": 0.9, "labels": [["makam", "Rast", 0.9]]},
        "instruments": {
            "instruments": [{"name": name, "probability": x} for name, x in names.items()],
            "instruments_named": list(names),
            "labels": [["instrument", *each] for each in names.items()],
        },
    }
    with notated.database.transaction():
        for name, summary in summaries.items():
            notated.database.execute(
                "INSERT OR REPLACE INTO item_features SELECT item_id, name, version, fingerprint,"
                " 'summary', json_patch(coalesce(summary, '{}'), ?), coalesce(data, x'')"
                " FROM item_features WHERE item_id = ? AND name = ?",
                (json.dumps(summary), item_id, name),
            )
    return item_id


def test_what_was_rejected_is_given_by_nothing(notated, heard, tmp_path):
    notated.reject_suggestion(heard, "makam")
    notated.reject_suggestion(heard, "instrument", "oud")
    notated.edit(heard, {"access": "public"})
    notated.publish(tmp_path / "public")
    with Archive(tmp_path / "public") as public:
        for shown in (notated.show(heard).as_json(), public.show(heard).as_json()):
            assert (shown["makam"], shown["makam_probability"]) == (None, None)
            assert [each["name"] for each in shown["instruments"]] == ["violin", "flute"]
            assert shown["instruments_named"] == ["violin", "flute"]
    notated.export("csv", tmp_path / "items.csv", [heard])
    (row,) = csv.DictReader((tmp_path / "items.csv").read_text("utf-8-sig").splitlines())
    assert (row["makam"], row["instruments"]) == ("", "violin; flute")
    assert row["computed"].endswith("instruments; instruments_named")


def test_a_rejected_makam_does_not_return_as_the_nearest(archive, write_tune, command, tmp_path):
    archive.ingest(write_tune("a.mid", 1, makam="Uşşak"))
    item_id = archive.edit("a.mid", {"access": "public"}).id
    assert "nearest to Ussak, uncertain" in command("show", item_id).stdout
    with archive.database.transaction():  # as from a model of the user's own
        archive.database.insert("computed_values", [(item_id, "trained", "makam", "UŞŞAK", 0.9)])
    archive.reject_suggestion(item_id, "makam")
    archive.publish(tmp_path / "public")
    with Archive(tmp_path / "public") as public:
        assert [x.show(item_id).features["makam_nearest"] for x in (archive, public)] == [None] * 2


def test_studies_say_when_their_groups_are_guesses(archive, write_tune, command):
    makams = ["Hicaz", "Saba"] * 6
    archive.ingest(*(write_tune(f"{n}.mid", n, makam=makam) for n, makam in enumerate(makams)))
    for arguments in (["compare"], ["cluster", "-k", "2"]):
        assert "makam (computed)" in command(*arguments, "--by", "makam").stdout
    assert archive.cluster_map("makam").computed
    for number, makam in enumerate(makams[:4]):
        archive.edit(f"{number}.mid", {"makam": makam})
    assert archive.compare_groups("makam").as_json()["computed"] is False
    assert archive.cluster_table("makam").as_json()["computed"] is False


def test_accepting_one_instrument_leaves_the_others_suggested(notated, heard):
    notated.accept_suggestion(heard, "instrument", "oud")
    assert facet(notated, "instrument", heard) == {"oud": 0, "violin": 1, "flute": 1}
    notated.accept_suggestion(heard, "instrument", "flute")
    assert notated.item(heard).metadata["instrument"] == ("oud", "flute")
    assert notated.show(heard).suggestions["instrument"]["value"] == "violin"
    notated.undo()
    assert facet(notated, "instrument", heard) == {"oud": 0, "violin": 1, "flute": 1}
    notated.edit(heard, {"instrument": "oud; laouto"})
    assert facet(notated, "instrument", heard) == {"oud": 0, "laouto": 0}
