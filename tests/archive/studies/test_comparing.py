import json
import shutil

import pytest

from archive import FonesError
from archive.demo.files import write_wav
from archive.demo.tunes import compose, perform
from archive.listening.synthesis import render
from indexer.store import vectors
from query.similarity import search


def titles(answer):
    return [match.title for match in answer.matches]


@pytest.mark.parametrize("by", ["melody", "motif", "tonal", "all"])
def test_other_performances_come_first_in_any_key(notated, by):
    answer = notated.similar("Hicaz0", by=by, top=4)
    assert set(titles(answer)[:2]) == {"high", "low"}
    high = answer.matches[titles(answer).index("high")]
    assert high.transposition_cents == pytest.approx(-370, abs=15)
    scored = {kind for kind, score in high.scores.items() if score is not None}
    assert scored == ({"melody", "motif", "tonal"} if by == "all" else {by})
    json.dumps(answer.as_json(), allow_nan=False)


def test_a_motifs_id_finds_its_occurrences(notated):
    answer = notated.similar(notated.motifs("Rast0")[0].id, by="motif")
    assert titles(answer)[0] == "twin"


def test_the_shortlist_keeps_the_nearest(notated, monkeypatch):
    monkeypatch.setattr(search, "SHORTLIST", 3)
    assert set(titles(notated.similar("Hicaz0", by="tonal", top=2))) == {"high", "low"}


def test_a_filter_narrows_every_part(notated):
    answer = notated.similar("Hicaz0", where={"performer": "p3"})
    assert sorted(titles(answer)) == ["Hicaz3", "Rast3", "Segah3"]


def test_timbre_finds_the_same_instrument(sounding):
    for voice in ("flute", "lute"):
        nearest = titles(sounding.similar(f"{voice}0", by="timbre", top=4))
        assert all(title.startswith(voice) for title in nearest)


def test_timbre_never_sways_the_ranking_of_a_hum(sounding, tmp_path, monkeypatch):
    track = perform(compose(1, tonic_hz=260)).between(0, 5)  # The tune of lute0, on a flute.
    hum = write_wav(tmp_path / "hum.wav", render(track, "flute"))
    before = sounding.similar_to_file(hum)
    monkeypatch.setitem(search.WEIGHTS, "timbre", 100)
    assert sounding.similar_to_file(hum) == before
    assert titles(before)[0] == "lute0"
    assert titles(sounding.similar_to_file(hum, by="timbre"))[0].startswith("flute")


@pytest.mark.parametrize(
    ("item", "by", "message"),
    [
        ("Hicaz0", "timbre", "no sound"),
        ("silence", "tonal", "too little melody"),
        ("silence", "all", "neither a melody nor"),
        ("Hicaz0", "rhythm", "not by 'rhythm'"),
    ],
)
def test_what_cannot_be_compared_gets_a_plain_message(notated, item, by, message):
    with pytest.raises(FonesError, match=message):
        notated.similar(item, by=by)


def test_a_lone_item_has_no_matches(archive, write_tune):
    archive.ingest(write_tune("only.wav", 0), workers=1)
    assert archive.similar("only").matches == ()


def test_the_vectors_follow_the_archive_and_compute_only_what_is_new(
    notated, write_tune, monkeypatch
):
    notated.similar("Hicaz0", by="tonal")
    loaded, load = [], vectors.load_for_index
    monkeypatch.setattr(vectors, "load_for_index", lambda *key: loaded.append(key[1]) or load(*key))
    notated.remove("high")
    notated.ingest(write_tune("new.mid", 0), workers=1)
    assert set(titles(notated.similar("Hicaz0", by="tonal", top=2))) == {"new", "low"}
    assert set(loaded) == {notated.item("new").id}


def test_damaged_or_unwritable_vectors_still_answer(notated):
    expected = notated.similar("Hicaz0", by="tonal")
    folder = notated.folder / vectors.VECTORS_FOLDER
    for path in folder.rglob("spectrum.npy"):
        path.write_bytes(path.read_bytes()[:200])
    assert notated.similar("Hicaz0", by="tonal") == expected
    shutil.rmtree(folder)
    folder.write_text("in the way")
    assert notated.similar("Hicaz0", by="tonal") == expected


def test_two_songs_are_overlaid_at_their_best_shift(notated):
    same, other = notated.compare("high", "Hicaz0"), notated.compare("high", "Segah1")
    assert same.histograms.shift_cents == pytest.approx(370, abs=5)
    assert same.match.scores["tonal"] > 0.95 > other.match.scores["tonal"]
    assert same.match.confidence > 0.5 > other.match.confidence
    with pytest.raises(FonesError, match="do not both have"):
        notated.compare("high", "silence")


def test_groups_are_more_alike_within_than_between(notated):
    notated.edit("Hicaz1", {"makam": "HİCAZ"})
    notated.edit("silence", {"makam": "Rast"})
    comparison = notated.compare_groups("Makam", "hicaz", "rast")
    assert (comparison.groups, comparison.left_out) == ({"Hicaz": 5, "Rast": 5}, 1)
    within, between, _ = comparison.distributions
    assert (sum(within.counts), sum(between.counts), len(between.counts)) == (10, 25, 10)
    assert within.mean > between.mean


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("makam", "Hicaz"), "only Hicaz"),
        (("makam", "Saba"), "no item has the makam 'Saba'"),
        (("tradition",), "there is none"),
        (("colour",), "no field 'colour'"),
    ],
)
def test_groups_that_cannot_be_compared(notated, arguments, message):
    with pytest.raises(FonesError, match=message):
        notated.compare_groups(*arguments)


def test_a_pair_has_the_same_scores_in_a_list_compared_and_swapped(notated):
    for listed in notated.similar("high", top=20).matches:
        (by_melody,) = (
            x for x in notated.similar("high", by="melody", top=30).matches if x.id == listed.id
        )
        assert by_melody.score == listed.scores["melody"]
        for pair in (("high", listed.id), (listed.id, "high")):
            compared = notated.compare(*pair).match
            assert (compared.score, compared.confidence) == (listed.score, listed.confidence)
            assert compared.scores == listed.scores
        assert listed.scores["timbre"] is None


def test_a_song_is_one_against_itself(sounding):
    comparison = sounding.compare("flute0", "flute0")
    assert {
        comparison.match.score,
        comparison.match.confidence,
        *comparison.match.scores.values(),
    } == {1}
    assert comparison.alignment.first.agreement == 1
    assert comparison.as_json()["alignment"]["transposition_cents"] == 0
