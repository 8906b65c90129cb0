import mido
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from mido import Message, MetaMessage

from indexer.errors import FonesError
from indexer.pitch.track import HOP_S
from indexer.sources.midi import read_midi

BEAT = 480  # Half a second, at the default tempo.
TUNE = [67, 69, 70, 69, 72, 70, 69, 67] * 2


def notes(keys, *, channel=0, step=BEAT, length=None, start=0):
    """Events at absolute ticks; a key may be a chord, and an empty chord is a rest."""
    events = []
    for at, chord in enumerate(keys):
        tick = start + at * step
        for key in [chord] if isinstance(chord, int) else chord:
            events.append((tick, Message("note_on", note=key, channel=channel)))
            events.append((tick + (length or step), Message("note_off", note=key, channel=channel)))
    return events


def named(name, encoding="utf-8"):
    return [(0, MetaMessage("track_name", name=name.encode(encoding).decode("latin-1")))]


def controls(*pairs):
    return [(0, Message("control_change", control=c, value=value)) for c, value in pairs]


def write(folder, *tracks, ticks_per_beat=BEAT):
    file = mido.MidiFile(ticks_per_beat=ticks_per_beat)
    for events in tracks:
        track, now = file.add_track(), 0
        for tick, message in sorted(events, key=lambda event: event[0]):
            track.append(message.copy(time=tick - now))
            now = tick
    file.save(folder / "a.mid")
    return folder / "a.mid"


def keys_on_beats(path, beats=16):
    frames = ((np.arange(beats) + 0.3) * 0.5 / HOP_S).astype(int)
    return (np.nan_to_num(read_midi(path).track.cents[frames]).astype(float).round() / 100).tolist()


def test_notes_rests_and_repetitions(tmp_path):
    score = read_midi(write(tmp_path, notes([69, 69, [], 81], step=48), ticks_per_beat=375))
    assert score.track.hz.tolist() == [440] * 3 + [0] + [440] * 4 + [0] * 4 + [880] * 4
    assert (score.technical.notes, score.tags, score.damage) == (3, {}, None)


def test_tempo_changes_in_another_track(tmp_path):
    tempos = [(0, MetaMessage("set_tempo", tempo=10**6)), (BEAT, MetaMessage("set_tempo"))]
    path = write(tmp_path, tempos, notes([60, 62, 64]))
    assert keys_on_beats(path, 4) == [60, 60, 62, 64]
    assert read_midi(path).duration_s == pytest.approx(2)


def test_smpte_time(tmp_path):
    path = write(tmp_path, notes([60, 62], step=500), ticks_per_beat=-25 << 8 | 40)
    assert keys_on_beats(path, 2) == [60, 62]


@pytest.mark.parametrize(
    ("setup", "bent"),
    [
        ([], 59.5),
        (controls((101, 0), (100, 0), (6, 12)), 57),
        (controls((101, 0), (100, 0), (6, 1), (38, 20)), 59.7),
        (controls((101, 0), (100, 0), (99, 1), (98, 8), (6, 64)), 59.5),
    ],
)
def test_a_bend_within_a_note_follows_its_range(tmp_path, setup, bent):
    bends = [
        (BEAT, Message("pitchwheel", pitch=-2048)),
        (0, Message("pitchwheel", pitch=999, channel=5)),
    ]
    path = write(tmp_path, setup + bends, notes([60], step=2 * BEAT))
    assert keys_on_beats(path, 2) == [60, bent]


ACCOMPANIMENTS = {
    "drums": notes([70, 72, 74, 75, 77, 79, 77, 75] * 4, channel=9, step=BEAT // 2),
    "bass": notes([43, 45, 46, 48, 50, 48, 46, 45] * 2, channel=1),
    "chords": notes([[72, 76, 79], [74, 77, 81], [76, 79, 83], [77, 81, 84]] * 4, channel=1),
    "arpeggios": notes([60, 64, 67, 72, 76, 72, 67, 64] * 4, channel=1, step=BEAT // 2),
    "drone": notes([79] * 16, channel=1),
    "fill": notes([74, 76, 77, 79, 81, 79], channel=1, step=BEAT // 4),
}


@pytest.mark.parametrize("kind", ACCOMPANIMENTS)
def test_the_melody_is_found_among_tracks_and_among_channels(tmp_path, kind):
    backing = ACCOMPANIMENTS[kind]
    assert keys_on_beats(write(tmp_path, backing, notes(TUNE))) == TUNE
    assert keys_on_beats(write(tmp_path, backing + notes(TUNE))) == TUNE


@pytest.mark.parametrize(
    "hint",
    [
        *map(named, ["Lead vocal", "Μελωδία", "EZGİ"]),
        *(named("Μελωδία", "cp1253"), named("ΦΩΝΗ 1", "cp1253"), named("Şan", "cp1254")),
        [(beat * BEAT, MetaMessage("lyrics", text="la")) for beat in range(16)],
    ],
)
def test_a_name_or_lyrics_outweigh_a_descant(tmp_path, hint):
    descant = notes([key + 5 for key in TUNE], channel=1, start=BEAT // 2)
    assert keys_on_beats(write(tmp_path, descant, hint + notes(TUNE))) == TUNE


def test_the_top_line_of_a_keyboard_part(tmp_path):
    chords = notes([[key - 7, key - 4] for key in TUNE]) + notes(TUNE, start=5)
    left_hand = notes([43, 50] * 16, step=BEAT // 2)
    assert keys_on_beats(write(tmp_path, chords + left_hand)) == TUNE


@pytest.mark.parametrize("length", [BEAT + 40, 2 * BEAT])
def test_overlapping_notes_are_all_heard(tmp_path, length):
    tune = [67, 65, 64, 64, 62, 60]
    assert keys_on_beats(write(tmp_path, notes(tune, length=length)), 6) == tune


def test_a_melody_spread_over_channels_for_its_bends(tmp_path):
    events = []
    for at, key in enumerate(TUNE):
        events.append((at * BEAT, Message("pitchwheel", channel=at % 3, pitch=1024 * (at % 3))))
        events += notes([key], channel=at % 3, start=at * BEAT)
    bent = [key + at % 3 / 4 for at, key in enumerate(TUNE)]
    assert keys_on_beats(write(tmp_path, events)) == bent


def test_a_melody_handed_from_one_instrument_to_another(tmp_path):
    second = notes(TUNE[8:], channel=2, start=8 * BEAT)
    assert keys_on_beats(write(tmp_path, notes(TUNE[:8]), second, ACCOMPANIMENTS["bass"])) == TUNE


@pytest.mark.parametrize(
    ("first", "title"),
    [
        (named("Το γιασεμί"), "Το γιασεμί"),
        (named("Το γιασεμί", "cp1253"), "Το γιασεμί"),
        (named("Tempo track"), None),
        (named("Violin") + notes([60]), None),
        ([*named("Soft karaoke"), (0, MetaMessage("text", text="@TDillirga"))], "Dillirga"),
    ],
)
def test_title(tmp_path, first, title):
    assert read_midi(write(tmp_path, first, notes(TUNE))).tags.get("title") == (title and [title])


def test_lyrics_and_rights(tmp_path):
    words = [each.encode("cp1254").decode("latin-1") for each in ("Ay", "rı", "lık\r", "ağı", "dı")]
    events = [(at * BEAT, MetaMessage("lyrics", text=text)) for at, text in enumerate(words)]
    path = write(tmp_path, [(0, MetaMessage("copyright", text="CC0")), *events, *notes(TUNE)])
    assert read_midi(path).tags == {"rights": ["CC0"], "lyrics": ["Ayrılık\nağıdı"]}


def strike(tick, key=80):
    return tick, Message("note_on", note=key)


def all_off(tick, control=123):
    return tick, Message("control_change", control=control)


@pytest.mark.parametrize(
    "first",
    [
        [strike(0)],
        [strike(0), strike(240), (470, Message("note_off", note=80))],
        [strike(0), all_off(470)],
        [strike(0), all_off(470, 120), (9000, Message("note_off", note=80))],
        [strike(0), all_off(17 * BEAT)],
        [strike(0, 72)],  # The tune comes to this key again.
    ],
)
def test_a_note_with_no_release_hides_nothing(tmp_path, first):
    heard = keys_on_beats(write(tmp_path, first + notes(TUNE, start=BEAT, length=400)), 17)
    assert heard == [first[0][1].note, *TUNE]


def test_a_controller_ends_a_note_before_a_rest(tmp_path):
    path = write(tmp_path, [strike(0), all_off(470), *notes([[], [], 60])])
    assert keys_on_beats(path, 3) == [80, 0, 60]


def test_a_file_with_no_releases_at_all(tmp_path):
    strikes = [strike(at * BEAT, key) for at, key in enumerate([*TUNE, 60])]
    assert keys_on_beats(write(tmp_path, strikes)) == TUNE


def test_faults_that_players_overlook(tmp_path):
    path = write(tmp_path, [(0, MetaMessage("key_signature", key="C"))], notes(TUNE))
    data = path.read_bytes().replace(b"\x59\2\0\0", b"\x59\2\x40\x09")
    path.write_bytes(b"RIFF\0\0\0\0RMIDdata\0\0\0\0" + data[:21] + b"\x7f" + data[22:] + b"\x1a")
    assert (keys_on_beats(path), read_midi(path).damage) == (TUNE, None)


def test_a_truncated_file_keeps_its_start(tmp_path):
    path = write(tmp_path, notes(TUNE))
    path.write_bytes(path.read_bytes()[:-30])
    assert keys_on_beats(path, 10) == TUNE[:10]
    assert "cut short" in read_midi(path).damage


@pytest.mark.parametrize(
    ("events", "cause"),
    [
        (named("Empty"), "no notes$"),
        (ACCOMPANIMENTS["drums"], "no notes but drums"),
        (notes([60], step=2 * 86400 * 365), "8,760 h, and the limit is 24 h"),
    ],
)
def test_refusals_name_their_cause(tmp_path, events, cause):
    with pytest.raises(FonesError, match=cause):
        read_midi(write(tmp_path, events, ticks_per_beat=1))


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.dictionaries(st.integers(0, 299), st.integers(0, 255), max_size=6), st.integers(0, 400))
def test_a_corrupt_file_gives_a_track_or_a_message(tmp_path_factory, changes, length):
    path = write(tmp_path_factory.getbasetemp(), notes(TUNE), ACCOMPANIMENTS["chords"])
    path.write_bytes(bytes(changes.get(*pair) for pair in enumerate(path.read_bytes()[:length])))
    try:
        outcome = np.isfinite(read_midi(path).track.hz).all()
    except FonesError as error:
        outcome = len(str(error).splitlines()) == 1
    assert outcome
