import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from archive.demo.tunes import compose, perform
from indexer.errors import FonesError
from indexer.melody.index import update_index
from indexer.motifs.feature import motifs
from indexer.pitch.track import HOP_S, PitchTrack, cents_to_hz
from query.motifs.search import search_motif, search_motifs

SONG = compose(100, form="ABCABC")
PHRASE_S = SONG.phrases[0].end_s
SECOND_S = (PHRASE_S, 2 * PHRASE_S)


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    tracks = {f"other {seed}": perform(compose(seed)) for seed in range(20)}
    variant = SONG.varied(transposition_cents=-1450, tempo_ratio=0.8)
    tracks["variant"] = perform(variant, vibrato_cents=30, glide_s=0.1, error_cents=15)
    borrowed = perform(SONG).between(PHRASE_S, 2 * PHRASE_S).hz
    host = perform(compose(50, form="ABC")).hz
    tracks["borrower"] = PitchTrack(np.concatenate([host, borrowed, host]), start_s=100)
    return index_of(tracks, tmp_path_factory.mktemp("index"))


def index_of(tracks, folder):
    return update_index(
        folder, revision="", stamps=dict.fromkeys(tracks, ""), load_track=tracks.get
    )


def with_held_note(seed, cents=6400, **manner):
    """A song with a held note of 3 s in its middle, and the note's span."""
    before, after = (perform(compose(seed + part, form="AB"), **manner).hz for part in (0, 500))
    track = PitchTrack(np.concatenate([before, cents_to_hz(np.full(188, cents)), after]))
    return track, (len(before) * HOP_S, len(before) * HOP_S + 3)


def test_a_motif_is_found_with_its_place_key_and_tempo(index):
    answer = search_motif(index, perform(SONG), SECOND_S, top=3)
    found = {match.item_id: match for match in answer.matches[:2]}
    assert answer.found
    assert answer.matches[2].confidence < 0.5
    assert found["borrower"].start_s == pytest.approx(100 + 3 * PHRASE_S, abs=0.3)
    assert found["borrower"].end_s == pytest.approx(100 + 4 * PHRASE_S - 0.3, abs=0.3)
    assert found["variant"].transposition_cents == pytest.approx(1450, abs=25)
    assert found["variant"].tempo_ratio == pytest.approx(1.25, abs=0.08)


def test_songs_rank_by_how_many_motifs_they_share(index):
    track = perform(SONG)
    matches = search_motifs(index, track, motifs(track, None).values["motifs"]).matches
    assert [match.item_id for match in matches[:2]] == ["variant", "borrower"]
    assert len({match.item_id for match in matches}) == 10
    assert matches[0].scores["motif"] > matches[1].scores["motif"]


def test_a_track_with_no_motifs_is_searched_for_as_it_is(index):
    assert search_motifs(index, perform(SONG).between(2, 10), []).matches[0].item_id == "variant"


def test_a_strange_motif_is_not_found(index):
    assert not search_motif(index, perform(compose(999, form="AB")), (0, 9)).found


def test_only_the_wanted_items_answer(index):
    motif = perform(SONG), SECOND_S
    answer = search_motif(index, *motif, only=["variant", "borrower"], exclude=["borrower"])
    assert [match.item_id for match in answer.matches] == ["variant"]
    assert search_motif(index, *motif, only=[]).matches == ()


@pytest.mark.parametrize("duration_s", [0, 0.4])
def test_too_little_melody_is_refused(index, duration_s):
    with pytest.raises(FonesError, match="needs at least"):
        search_motifs(index, perform(SONG).between(0, duration_s), None)


def test_a_held_note_is_heard_in_the_other_take_and_nowhere_else(tmp_path):
    tracks = {f"other {seed}": with_held_note(seed)[0] for seed in range(1, 20)}
    track, span_s = with_held_note(0)
    tracks["take"], taken_s = with_held_note(0, vibrato_cents=30, glide_s=0.1, error_cents=15)
    index = index_of(tracks, tmp_path)
    take, *others = search_motif(index, track, span_s).matches
    assert (take.item_id, take.confidence > 0.9) == ("take", True)
    assert (take.start_s, take.end_s) == pytest.approx(taken_s, abs=0.3)
    assert max(match.confidence for match in others) < 0.5
    by_itself = search_motif(index, track.between(*span_s), span_s)
    assert max((match.confidence for match in by_itself.matches), default=0) < 0.05


def test_more_performances_of_a_tune_never_lower_the_confidence(tmp_path):
    tracks = {f"other {seed}": perform(compose(seed)) for seed in range(10)}
    for number in range(14):
        sung = SONG.varied(transposition_cents=70 * number, tempo_ratio=1.2 - 0.03 * number)
        tracks[f"take {number}"] = perform(sung, vibrato_cents=40, glide_s=0.1, error_cents=70)
    index, confidences = index_of(tracks, tmp_path), []
    for held in (1, 2, 5, 14):
        absent = [f"take {number}" for number in range(held, 14)]
        answer = search_motif(index, perform(SONG), SECOND_S, top=24, exclude=absent)
        confidences += [match.confidence for match in answer.matches if match.item_id == "take 0"]
        assert all(x.confidence < 0.5 for x in answer.matches if x.item_id.startswith("other"))
    assert len(confidences) == 4
    assert min(confidences) > confidences[0] - 0.01  # The index may propose it a little otherwise.


@given(st.integers(0, 99), st.floats(0, 30), st.floats(0.5, 40), st.floats(0, 0.9), st.booleans())
def test_any_span_with_enough_melody_is_answered(index, seed, start_s, length_s, lost, cut_out):
    hz = perform(compose(seed)).hz
    track, span_s = (
        PitchTrack(hz * (np.random.default_rng(seed).random(len(hz)) > lost)),
        (start_s, start_s + length_s),
    )
    track = track.between(*span_s) if cut_out else track
    if track.between(*span_s).voiced_s < 0.5:
        with pytest.raises(FonesError, match="needs at least"):
            search_motif(index, track, span_s)
        return
    for match in search_motif(index, track, span_s).matches:
        assert 0 <= match.confidence <= 1
        assert 0 <= match.scores["motif"] <= 1.0001
        assert match.start_s < match.end_s
        assert match.tempo_ratio > 0
