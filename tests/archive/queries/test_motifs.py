import pytest

from archive.demo.files import write_midi, write_wav
from archive.demo.tunes import compose, perform
from archive.listening.synthesis import render
from archive.queries.motifs import is_motif_id
from indexer.errors import FonesError

SONG = compose(100, form="ABAB")


@pytest.fixture
def songs(archive, tmp_path):
    folder = tmp_path / "songs"
    folder.mkdir()
    write_midi(folder / "song.mid", SONG)
    write_midi(folder / "variant.mid", SONG.varied(transposition_cents=300, tempo_ratio=1.2))
    for seed in range(4):
        write_midi(folder / f"other {seed}.mid", compose(seed))
    archive.ingest(folder)
    return archive


def test_analyse_letters_a_sung_song_and_finds_its_stanzas(command, tmp_path):
    sung = perform(SONG, vibrato_cents=30, glide_s=0.08, error_cents=15)
    (found,) = command("analyse", write_wav(tmp_path / "song.wav", render(sung)), "--json").json
    assert [motif["label"] for motif in found["motifs"]] == list("ABAB")
    assert [stanza["start_s"] for stanza in found["stanzas"]] == pytest.approx([0, 8.8], abs=0.2)


def test_a_stored_motif_is_found_elsewhere_by_its_id(songs):
    first, second = songs.motifs("song.mid")
    assert (first.id, len(second.spans_s)) == (f"{songs.item('song.mid').id}:A", 2)
    answer = songs.find_motif(second.id, top=2)
    assert answer.found
    assert [match.title == "variant" for match in answer.matches] == [True, False]
    assert answer.matches[0].transposition_cents == pytest.approx(-300, abs=5)
    assert songs.find_motif("song.mid:b", top=2).matches == answer.matches
    narrowed = songs.find_motif(second.id, where={"title": "other 1"})
    assert [match.title for match in narrowed.matches] == ["other 1"]


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("song.mid:Z", r"no motif 'Z' \(its motifs: A, B\)"),
        ("song.mid", "a colon and a label"),
        ("nothing.mid:A", "no item has this id"),
        (":", "no item has this id"),
    ],
)
def test_a_wrong_id_is_explained(songs, name, message):
    with pytest.raises(FonesError, match=message):
        songs.find_motif(name)


def test_a_motifs_id_is_told_from_an_items(songs):
    names = ("song.mid:A", "song.mid", r"C:\songs\song.mid", r"C:\songs\song.mid:A", "nothing:A")
    assert [is_motif_id(songs.database, name) for name in names] == [
        True,
        False,
        False,
        True,
        False,
    ]


def test_a_persons_motifs_are_shown_and_searched_for(songs):
    label = "φωνή: α"
    spans = [{"start_s": start_s, "end_s": start_s + 8.5, "label": label} for start_s in (0, 8.8)]
    songs.correct("song.mid", "motifs", spans)
    assert songs.show("song.mid").features["motifs"] == spans
    (motif,) = songs.motifs("song.mid")
    match = songs.find_motif(motif.id).matches[0]
    assert (match.title, match.end_s - match.start_s) == ("variant", pytest.approx(7, abs=0.4))
    assert songs.motif("song.mid:ΦΩΝΗ: Α") == motif

    songs.correct("song.mid", "motifs", [])
    assert songs.motifs("song.mid") == ()
    songs.correct("song.mid", "motifs", None)
    assert [motif.label for motif in songs.motifs("song.mid")] == ["A", "B"]


@pytest.mark.parametrize(
    "value",
    ["ABAB", [{"start_s": 2, "end_s": 1, "label": "A"}], [{"start_s": 0, "end_s": 1, "label": ""}]],
)
def test_a_malformed_correction_is_refused_and_not_kept(songs, value):
    with pytest.raises(FonesError, match="start_s, a later end_s"):
        songs.correct("song.mid", "motifs", value)
    assert len(songs.show("song.mid").features["motifs"]) == 4


def test_a_motif_says_whether_it_can_be_searched_for(songs):
    spans = [(0, 0.2, "A"), (4.4, 8.5, "A"), (8.8, 9.0, "blip"), (900, 910, "beyond the end")]
    keys = ("start_s", "end_s", "label")
    songs.correct("song.mid", "motifs", [dict(zip(keys, each, strict=True)) for each in spans])
    usable, *others = songs.motifs("song.mid")
    assert [motif.searchable for motif in (usable, *others)] == [True, False, False]
    assert usable.sought_s == (4.4, 8.5)
    assert songs.find_motif(usable.id).matches[0].title == "variant"
    for motif in others:
        with pytest.raises(FonesError, match=r"needs at least 0\.5 s of melody"):
            songs.find_motif(motif.id)
