import math

import numpy as np
import pytest

from archive import Archive, FonesError
from archive.catalogue.search.index import is_sound
from archive.demo.files import write_wav
from archive.demo.tunes import compose, perform
from archive.listening.synthesis import render


def said(archive, item):
    return [(each.start_s, each.end_s, each.text) for each in archive.notes.of(item)]


def test_a_note_stays_on_its_seconds(archive, split, label):
    tape, first, second = split("public")
    archive.notes.add("tape.mid", 4, "the lute comes in")
    archive.notes.add(first, 1.5, "a dog barks", end_s=2)
    assert said(archive, first) == [(1.5, 2, "a dog barks")]
    assert said(archive, second) == [(4, None, "the lute comes in")]
    label(tape, (0, 5, first), (5, 8, second))
    assert (len(said(archive, first)), said(archive, second)) == (2, [])
    archive.remove(first)
    assert len(said(archive, tape)) == 2


def test_a_merged_copy_brings_its_notes(archive, write_tune):
    archive.ingest(write_tune("a.mid", 1), write_tune("b.mid", 2))
    archive.notes.add("b.mid", 3, "hum")
    archive.merge("a.mid", "b.mid", anyway=True)
    assert said(archive, "a.mid") == [(3, None, "hum")]


def test_every_step_is_undone(archive, split):
    _, song, _ = split("public")
    note, notes = archive.notes.add(song, 1, "one"), archive.notes
    states = [[], notes.of(song)]
    for step in ({"text": "two"}, {"released": True}, {"released": False}):
        notes.edit(note.id, **step)
        states.append(notes.of(song))
    notes.remove(note.id)
    for state in reversed(states):
        archive.undo()
        assert notes.of(song) == state


@pytest.mark.parametrize(
    ("start_s", "end_s", "text", "cause"),
    [
        (1, None, "x", "outside this item, which is 0:04 to 0:08"),
        (8, None, "x", "outside"),
        (math.nan, None, "x", "outside"),
        (5, 5, "x", "end after"),
        (5, math.nan, "x", "end after"),
        (5, None, " ", "words"),
        (5, None, "a\0", "not text"),
    ],
)
def test_a_bad_note_is_refused(archive, split, start_s, end_s, text, cause):
    tape, _, song = split("public")
    with pytest.raises(FonesError, match=cause):
        archive.notes.add(song, start_s, text, end_s=end_s)
    assert said(archive, tape) == []


def test_a_note_is_published_only_when_released_and_with_its_sound(archive, split, tmp_path):
    tape, described, song = split("public")
    archive.edit(described, {"access": "metadata"})
    archive.notes.add(song, 5, "MARKER unreleased")
    archive.notes.add(described, 1, "MARKER without sound", release=True)
    archive.notes.add(tape, 9, "MARKER between songs", release=True)
    shown = archive.notes.add(tape, 6, "refrain", end_s=10, release=True)
    report = archive.publish(public := tmp_path / "public")
    assert [(x.id, x.kind, x.words) for x in report.attachments] == [(song, "note", "refrain")]
    assert b"MARKER" not in (public / "archive.db").read_bytes()
    with Archive(public) as served:
        assert said(served, song) == [(2, 4, "refrain")]
    assert archive.publish(public).attachments == ()
    archive.notes.edit(shown.id, released=False)
    archive.publish(public)
    assert b"refrain" not in (public / "archive.db").read_bytes()


def test_the_commands(command, split):
    _, _, song = split("public")
    added = command("notes", "add", song, "0:05,5", "Ağıt", "--to", "7", "--json").json[0]
    (note,) = added["timed_notes"]
    command("notes", "edit", note["id"], "Ninni", "--release")
    changed = note | {"start_s": 5.5, "end_s": 7, "text": "Ninni", "released": True}
    assert command("show", song, "--json").json[0]["timed_notes"] == [changed]
    command("notes", "remove", note["id"])
    assert "no notes" in command("notes", "list", song).stdout
    assert "not a time" in command("notes", "add", song, "soon", "x", status=1).stderr


def test_a_note_keeps_to_its_channel_and_follows_the_speed(archive, tmp_path):
    sounds = [render(perform(compose(seed)).between(0, 4)) for seed in (1, 2)]
    archive.ingest(write_wav(tmp_path / "two.wav", np.transpose(sounds)))
    left, right = (x.id for x in archive.split("two.wav", accept=True, channels=True).songs)
    archive.correct(left, "speed", 2)
    archive.notes.add(left, 3, "only here", release=True)
    assert (said(archive, left), said(archive, right)) == ([(3, None, "only here")], [])
    for item in (archive.split("two.wav").tape.id, left):
        archive.edit(item, {"access": "public"})
    archive.publish(tmp_path / "public")
    with Archive(tmp_path / "public") as served:
        assert said(served, left) == [(1.5, None, "only here")]


def test_a_note_on_a_mix_is_withheld_while_a_channel_is_restricted(archive, tmp_path):
    sounds = [render(perform(compose(seed)).between(0, 4)) for seed in (1, 2)]
    archive.ingest(write_wav(tmp_path / "two.wav", np.transpose(sounds)))
    archive.edit("two.wav", {"access": "public"})
    archive.notes.add("two.wav", 0, "of either song", release=True)
    left, right = (x.id for x in archive.split("two.wav", accept=True, channels=True).songs)
    archive.notes.add(right, 1, "of this song", release=True)
    public = tmp_path / "public"
    assert len(archive.publish(public).attachments) == 3
    archive.edit(left, {"access": "restricted"})
    archive.publish(public)
    with Archive(public) as served:
        assert said(served, right) == [(1, None, "of this song")]


def test_the_notes_of_a_merged_copy_at_half_speed_keep_their_moments(archive, tmp_path):
    sound = render(perform(compose(1)).between(0, 15))
    slow = write_wav(tmp_path / "slow.wav", sound, sample_rate_hz=8000)
    archive.ingest(write_wav(tmp_path / "right.wav", sound), slow)
    archive.notes.add(slow, 20, "refrain", end_s=24)
    archive.merge("right.wav", slow, anyway=True)
    ((start_s, end_s, _),) = said(archive, "right.wav")
    assert (start_s, end_s) == pytest.approx((10, 12), abs=0.1)


def test_text_search_finds_the_item_that_shows_a_note(archive, split, label, write_tune):
    def found(words):
        assert is_sound(archive.database)
        return [hit.item.id for hit in archive.search(words).hits]

    tape, first, second = split("public")
    note = archive.notes.add(tape, 4.5, "γαβγίζει σκύλος")
    assert found("skylos") == [second]
    label(tape, (0, 5, first), (5, 8, second))
    assert found("σκυλος") == [first]
    archive.notes.edit(note.id, text="a bell")
    assert (found("σκυλος"), found("bell")) == ([], [first])
    archive.undo()
    assert found("bell") == []

    archive.ingest(write_tune("a.mid", 3), write_tune("b.mid", 4))
    archive.notes.add("b.mid", 3, "thunder")
    copy = archive.item("b.mid")
    archive.merge("a.mid", "b.mid", anyway=True)
    assert found("thunder") == [archive.item("a.mid").id]
    archive.undo()
    assert found("thunder") == [copy.id]


def test_a_published_search_finds_only_released_notes(archive, write_tune, tmp_path):
    archive.ingest(write_tune("a.mid", 1))
    archive.edit("a.mid", {"access": "public"})
    archive.notes.add("a.mid", 1, "gossip")
    archive.notes.add("a.mid", 2, "retuning", release=True)
    archive.publish(tmp_path / "public")
    with Archive(tmp_path / "public") as public:
        assert [public.search(each).total for each in ("gossip", "retuning")] == [0, 1]
    assert b"gossip" not in (tmp_path / "public" / "archive.db").read_bytes()
