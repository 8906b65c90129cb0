import pytest

from archive.demo.tunes import compose, perform
from archive.exports.writers import write_pitch_csv

TUNE = compose(1, form="ABCDEF")
HUM = perform(TUNE, error_cents=20).between(4, 14)


@pytest.fixture
def ids(archive, tmp_path):
    """Five performances of one tune, each in its own key and tempo, and twelve other tunes."""
    (folder := tmp_path / "songs").mkdir()
    for n in range(5):
        sung = TUNE.varied(transposition_cents=170 * n, tempo_ratio=0.9 + n / 20)
        write_pitch_csv(folder / f"take{n}.csv", perform(sung, error_cents=25, seed=n + 1))
    for n in range(12):
        write_pitch_csv(folder / f"other{n}.csv", perform(compose(50 + n, form="ABCDEF")))
    archive.ingest(folder)
    return {path.stem: archive.item(path).id for path in folder.iterdir()}


def test_the_answer_names_the_tune_and_counts_its_performances(archive, ids):
    archive.name_family(ids["take0"], "Παφίτικη")
    answer = archive.query(HUM, top=3)
    assert answer.as_json()["tunes"] == [
        {
            "name": "Παφίτικη",
            "family_id": archive.family(ids["take0"]).id,
            "confidence": answer.matches[0].confidence,
            "performances": 5,
            "match_ids": [match.id for match in answer.matches],
        }
    ]


def test_every_match_is_in_one_tune_and_a_filter_limits_the_count(archive, ids):
    for name in ("take1", "take2", "other0", "other1"):
        archive.edit(ids[name], {"tape": "A"}, new_fields=True)
    answer = archive.query(HUM, where={"tape": "A"})
    assert answer.tunes[0].performances == 2
    grouped = [each for tune in answer.tunes for each in tune.match_ids]
    assert sorted(grouped) == sorted(match.id for match in answer.matches)


def test_a_person_has_the_last_word_on_what_is_one_tune(archive, ids):
    archive.move_to_family(ids["take4"])
    archive.move_to_family(ids["other3"], to=ids["take0"])
    answer = archive.query(HUM)
    tune = next(each for each in answer.tunes if ids["take0"] in each.match_ids)
    assert set(tune.match_ids) == {ids[x] for x in ("take0", "take1", "take2", "take3", "other3")}


def test_a_passage_does_not_count_its_own_item(archive, ids):
    assert archive.query_passage(ids["take0"], 3, 13).tunes[0].performances == 4


def test_a_family_with_no_name_has_one_title_whichever_member_matches_best(archive, ids):
    archive.edit(ids["take0"], {"title": "take0"})
    for name in ("take3", "take4"):
        archive.edit(ids[name], {"title": "Γιασεμίν"})
    assert archive.family(ids["take0"]).title == "Γιασεμίν"
    assert archive.query(HUM, where={"title": "take0"}).tunes[0].name == "Γιασεμίν"
