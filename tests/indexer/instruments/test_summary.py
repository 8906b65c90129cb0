import numpy as np
import pytest

from archive import analyse
from archive.demo.files import write_wav
from indexer.features.values import Frames, Summary
from indexer.instruments.embeddings import STEPS, tone_rows
from indexer.instruments.names import FAMILIES, INSTRUMENTS
from indexer.instruments.network import shipped_networks
from indexer.instruments.summary import KEPT_TONES, instruments
from indexer.pitch.tracker import track_pitch
from training.pitch import score, voices

LOW_HZ = [165, 196, 220, 185, 247, 208]


def summary(samples):
    return instruments(Frames(tone_rows(samples, track_pitch(samples)), 0.256), None)


def ideal(*runs):
    """Stored rows for runs of (class number, slots), with nothing on the second line."""
    directions = shipped_networks()["classes"](np.eye(32)).T
    rows = [
        [[*(STEPS * directions[n]), 0, 30], [0] * 34] for n, slots in runs for _ in range(slots)
    ]
    return Frames(np.rint(rows).astype(np.int8).reshape(-1, 34), 0.256)


def names(found, least=0.0):
    return [each["name"] for each in found.values["instruments"] if each["probability"] >= least]


def test_a_clarinet_is_named_from_a_phrase_but_one_note_is_only_a_reed(notes):
    phrase, note = (summary(notes("clarinet", hz)).values for hz in (LOW_HZ, LOW_HZ[:1]))
    best = phrase["instruments"][0]
    assert (best["name"], best["family"]) == ("clarinet", "reed")
    assert phrase["labels"] == [["instrument", "clarinet", best["probability"]]]
    assert (phrase["instruments_named"], phrase["instrument_families"]) == (["clarinet"], [])
    assert (note["instruments"][0]["name"], note["labels"]) == ("clarinet", [])
    assert (note["instruments_named"], note["instrument_families"]) == ([], ["reed"])


def test_an_instrument_that_could_not_be_tested_is_only_plucked():
    found = instruments(ideal((INSTRUMENTS.index("oud"), 16)), None)
    assert (names(found)[0], found.values["labels"]) == ("oud", [])
    assert found.values["instrument_families"] == ["plucked"]


def test_a_few_lucky_passages_name_no_instrument_but_do_name_a_singer():
    for name, named in (("clarinet", []), ("voice", ["voice"])):
        found = instruments(ideal((INSTRUMENTS.index(name), 48), (len(INSTRUMENTS), 112)), None)
        assert (name in names(found, 0.8), found.values["instruments_named"]) == (True, named)


def test_both_players_of_a_duet_are_named(notes):
    plucked = notes("plucked", [110, 131, 123, 147] * 2, 0.75)
    first_two = names(summary(notes("clarinet", [311, 349, 277, 233, 311, 349]) + plucked))[:2]
    assert {FAMILIES.get(name) for name in first_two} == {"reed", "plucked"}


def test_a_singer_is_named_over_an_accompaniment(notes):
    sung = voices.sing(np.random.default_rng(3), score.tune(score.song(3), 3, 6000)).samples[
        :96_000
    ]
    plucked = notes("plucked", [110, 131, 123, 147] * 2, 0.75)
    assert "voice" in names(summary(sung * 0.08 / sung.std() + plucked))[:2]


def test_embeddings_tell_instruments_apart_not_tunes(notes):
    first, second, plucked = (
        summary(notes(kind, hz)).arrays["embedding"]
        for kind, hz in (
            ("clarinet", LOW_HZ[:3]),
            ("clarinet", LOW_HZ[3:]),
            ("plucked", LOW_HZ[:3]),
        )
    )
    assert first @ second > first @ plucked + 0.4


@pytest.mark.parametrize("level", [0, 0.05])
def test_silence_and_hiss_have_no_instruments(level):
    found = summary(level * np.random.default_rng(0).standard_normal(48_000, dtype=np.float32))
    assert found.values["instruments"] == found.values["instruments_named"] == []
    assert found.arrays == {}


def test_what_was_never_taught_is_unknown_and_no_label():
    found = instruments(ideal((len(INSTRUMENTS) + 2, 12)), None)
    assert (names(found)[0], found.values["labels"]) == ("unknown", [])


def test_each_span_of_a_tape_has_its_own_instruments():
    tape = ideal((INSTRUMENTS.index("violin"), 200), (INSTRUMENTS.index("oud"), 200))
    assert names(instruments(tape.between(0, 100), None), 0.5) == ["violin"]
    assert names(instruments(tape.between(105, 200), None), 0.5) == ["oud"]
    whole = instruments(tape, None)
    assert sorted(names(whole, 0.5)) == ["oud", "violin"]
    assert len(whole.arrays["tones"]) == KEPT_TONES


def test_an_announcer_is_no_singer_but_a_violin_is_never_speech():
    tape = ideal((INSTRUMENTS.index("voice"), 20), (INSTRUMENTS.index("violin"), 20))
    for start_s in (0, 10.24):
        spoken = Summary(
            {"segments": [{"start_s": start_s, "end_s": start_s + 10.24, "label": "speech"}]}
        )
        heard = names(instruments(tape, spoken), 0.5)
        assert sorted(heard) == (["violin", "voice"] if start_s else ["violin"])


def between_violin_and_voice(violin_share):
    tapes = (ideal((INSTRUMENTS.index(name), 20)).values for name in ("violin", "voice"))
    rows = violin_share * next(tapes) + (1 - violin_share) * next(tapes)
    return Frames(np.rint(rows).astype(np.int8), 0.256)


def all_one_segment(label):
    return Summary({"segments": [{"start_s": 0, "end_s": 10.24, "label": label}]})


@pytest.mark.parametrize(
    ("violin_share", "alone", "label", "expected"),
    [(0.45, "voice", "instrumental", "violin"), (0.52, "violin", "vocal", "voice")],
)
def test_segments_settle_a_doubt_between_fiddle_and_singer(violin_share, alone, label, expected):
    tape = between_violin_and_voice(violin_share)
    unaided, aided = instruments(tape, None), instruments(tape, all_one_segment(label))
    assert (names(unaided)[0], names(aided)[0]) == (alone, expected)
    assert np.array_equal(unaided.arrays["embedding"], aided.arrays["embedding"])


def test_a_plain_violin_stays_one_in_a_vocal_segment():
    found = instruments(between_violin_and_voice(1), all_one_segment("vocal"))
    assert names(found, 0.5) == ["violin"]


def test_a_midi_file_has_no_instruments(write_tune):
    assert analyse(write_tune("tune.mid", 1)).features["instruments"] is None


def test_an_ingest_stores_the_instruments(archive, command, notes, tmp_path):
    archive.ingest(write_wav(tmp_path / "solo.wav", notes("clarinet", LOW_HZ)))
    (shown,) = command("show", "solo.wav", "--json").json
    assert shown["instruments"][0]["name"] == "clarinet"
