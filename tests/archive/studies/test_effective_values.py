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
    notated.export("csv", tmp_path / "items.csv", [heard])
    (row,) = csv.DictReader((tmp_path / "items.csv").read_text("utf-8-sig").splitlines())
    assert (row["makam"], row["instruments"]) == ("", "violin; flute")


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
