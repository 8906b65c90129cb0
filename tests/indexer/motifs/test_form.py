import tracemalloc
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from archive.demo.tunes import compose, perform
from indexer.motifs import form
from indexer.motifs.form import find_form
from indexer.motifs.letters import letter
from indexer.motifs.stanzas import find_stanzas
from indexer.pitch.track import HOP_S, PitchTrack, cents_to_hz

SUNG = {"vibrato_cents": 45, "glide_s": 0.1, "error_cents": 25}


def letters(track):
    return "".join(motif.label for motif in find_form(track).motifs)


def joined(tracks, pause_s=0.0):
    pause = np.zeros(round(pause_s / HOP_S), np.float32)
    return PitchTrack(np.concatenate([each for track in tracks for each in (track.hz, pause)]))


def legato(track):
    return PitchTrack(track.hz[track.hz > 0])


@pytest.mark.parametrize("manner", [{}, SUNG], ids=["written", "sung"])
@pytest.mark.parametrize("shape", ["ABAB", "AABA", "ABCD", "AABCBD", "ABAC" * 6, "AAAA"])
def test_a_tune_is_lettered_by_its_phrases(shape, manner):
    tune = compose(1, form=shape)
    found = find_form(perform(tune, **manner))
    assert "".join(motif.label for motif in found.motifs) == shape
    starts_s = [phrase.start_s for phrase in tune.phrases]
    assert [motif.start_s for motif in found.motifs] == pytest.approx(starts_s, abs=0.1)
    assert found.phrases_s[:, 0] == pytest.approx(starts_s, abs=0.1)


def test_a_stanza_in_another_key_and_tempo_has_the_same_letters():
    tune = compose(2, form="AB")
    stanzas = [
        tune,
        tune.varied(transposition_cents=270, tempo_ratio=1.3),
        tune.varied(tempo_ratio=0.9),
    ]
    assert letters(joined([perform(each, **SUNG) for each in stanzas])) == "ABABAB"


def test_a_line_that_is_marred_in_one_stanza_keeps_its_letter():
    stanza = perform(compose(2, form="ABCD"))
    marred = stanza.hz.copy()
    marred[340:400] *= np.random.default_rng(0).uniform(0.8, 1.25, 60)
    assert letters(joined([stanza, PitchTrack(marred), stanza])) == "ABCD" * 3


def test_a_long_line_sung_in_one_breath_is_one_phrase():
    lines = [legato(perform(compose(seed, form="ABC"))) for seed in (3, 4)]
    assert letters(joined(lines * 2, pause_s=0.8)) == "ABAB"


def test_a_long_piece_is_lettered_by_its_sections():
    refrain, *verses = (legato(perform(compose(seed, form="ABCDEF"))) for seed in range(4))
    sections = [verses[0], refrain, refrain, verses[1], refrain, verses[2], refrain]
    found = find_form(joined(sections))
    assert "".join(motif.label for motif in found.motifs) == "ABBCBDB"
    ends_s = np.cumsum([section.duration_s for section in sections])
    assert [motif.end_s for motif in found.motifs] == pytest.approx(ends_s, abs=2)
    assert len(found.phrases_s) > 2 * len(sections)


def test_minutes_in_which_nothing_repeats_are_several_sections():
    found = find_form(joined([legato(perform(compose(seed, form="ABCDEF"))) for seed in range(8)]))
    assert max(motif.end_s - motif.start_s for motif in found.motifs) <= 80
    assert len({motif.label for motif in found.motifs}) == len(found.motifs) >= 3


def test_a_refrain_keeps_its_letter_under_other_ornaments():
    refrain, *verses = (legato(perform(compose(seed, form="ABCDEF"))) for seed in range(4))
    random, sections = np.random.default_rng(1), []
    for verse in verses:
        turns = random.choice([0, -300, 300], len(refrain.hz), p=[0.7, 0.15, 0.15]).repeat(5)
        sections += [verse, PitchTrack(cents_to_hz(refrain.cents + turns[: len(refrain.hz)]))]
    assert letters(joined(sections)) == "ABCBDB"


def test_a_song_of_long_stanzas_is_still_lettered_within_them():
    shape = "ABCDEFGHIJKLMNOP"
    labels = letters(joined([legato(perform(compose(1, form=shape)))] * 2))
    assert len(labels) > 8
    assert len(find_stanzas(labels)) == 2


def test_times_count_from_the_recordings_start_and_no_phrase_spans_a_silence():
    stanza = perform(compose(1, form="AB"))
    motifs = find_form(PitchTrack(joined([stanza] * 2, pause_s=60).hz, start_s=100)).motifs
    assert [motif.start_s for motif in motifs] == pytest.approx([100, 104.4, 168.8, 173.2], abs=0.1)
    assert max(motif.end_s - motif.start_s for motif in motifs) < 4.5


def test_letters_last_through_a_long_tape_and_memory_does_not_grow(monkeypatch):
    monkeypatch.setattr(form, "LONGEST_PART_FRAMES", 2000)
    stanza, peaks = perform(compose(1, form="ABAC")), []
    for count in (20, 100):
        tape = joined([stanza] * count)
        tracemalloc.start()
        assert letters(tape) == "ABAC" * count
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < 5 * peaks[0]


def speech(random):
    """Syllables that glide, in sentences that fall."""
    cents = []
    for _ in range(20):
        for height in np.linspace(5200, 4700, random.integers(5, 14)):
            start = height + random.normal(0, 150)
            cents += [*np.linspace(start, start + random.normal(0, 300), random.integers(6, 18))]
            cents += [np.nan] * random.integers(2, 8)
        cents += [np.nan] * 30
    return cents_to_hz(cents)


def announcement(_):
    """A level voice that says the same thing again, sinking slowly in every word."""
    words = [[*np.linspace(start, start - 120, 30), *[np.nan] * 8] for start in (5100, 4900, 5000)]
    return cents_to_hz(np.tile(np.concatenate([*words, *words, [np.nan] * 30]), 4))


@pytest.mark.parametrize(
    "hz",
    [
        lambda _: np.zeros(0),
        lambda _: np.zeros(4000),
        lambda random: random.uniform(80, 800, 4000),
        lambda random: random.uniform(80, 800, 20_000) * (random.random(20_000) < 0.1),
        lambda random: 100 + random.normal(0, 0.2, 6000),
        lambda _: np.resize([440.0] * 60 + [0] * 30, 4000),
        lambda _: perform(compose(1)).between(0, 2).hz,
        speech,
        announcement,
    ],
    ids=[
        "nothing",
        "silence",
        "noise",
        "crackle",
        "drone",
        "pips",
        "two seconds",
        "speech",
        "announcement",
    ],
)
def test_what_is_no_tune_has_no_motifs(hz):
    assert letters(PitchTrack(hz(np.random.default_rng(0)).astype(np.float32))) == ""


def test_noise_after_a_song_is_left_out():
    noise = PitchTrack(np.random.default_rng(0).uniform(80, 800, 1200).astype(np.float32))
    assert letters(joined([perform(compose(1, form="ABAB")), noise], pause_s=2)) == "ABAB"


@given(
    st.lists(
        st.tuples(st.sampled_from([0, 20, 220, 247, 294, 9000]), st.integers(1, 700)), max_size=30
    )
)
def test_any_track_gives_ordered_spans_within_it(notes):
    track = PitchTrack(np.array([hz for hz, hops in notes for _ in range(hops)], np.float32), 8.0)
    found = find_form(track)
    for spans_s in (found.phrases_s.tolist(), [(x.start_s, x.end_s) for x in found.motifs]):
        times_s = [7.99, *np.ravel(spans_s), 8.01 + track.duration_s]
        assert all(earlier <= later + 1e-9 for earlier, later in pairwise(times_s))


@pytest.mark.parametrize(
    ("labels", "stanzas"),
    [
        ("ABAB", ["AB", "AB"]),
        ("AAA", ["A", "A", "A"]),
        ("AABAAABA", ["AABA", "AABA"]),
        ("XABCABCABC", ["ABC"] * 3),
        ("ABCABCABXCABCABCABC", ["ABC", "ABC", "ABXC", "ABC", "ABC", "ABC"]),
        ("ABCABCABCXY", ["ABC"] * 3),
        ("ABAC", []),
        ("ABCBDB", []),
        ("", []),
    ],
)
def test_stanzas(labels, stanzas):
    assert [labels[first:stop] for first, stop in find_stanzas(labels)] == stanzas


def test_letters_never_run_out():
    assert [letter(number) for number in (0, 25, 26, 27, 702)] == ["A", "Z", "AA", "AB", "AAA"]
