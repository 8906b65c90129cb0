"""A melody written as a pitch track, or as MIDI notes."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from indexer.pitch.track import HOP_S, PitchTrack

_BEAT_S = 0.5  # MIDI's default. The music may have no beat, so times are kept and not metre.
_TICKS_A_BEAT = 480
_BEND_RANGE_CENTS = 200  # General MIDI's default.


@dataclass(frozen=True)
class Note:
    start_s: float
    end_s: float
    cents: float  # 100 x MIDI pitch.


def write_pitch_csv(path: Path, track: PitchTrack) -> Path:
    rows = (f"{track.start_s + at * HOP_S:.3f},{hz:.2f}\n" for at, hz in enumerate(track.hz))
    path.write_text("time,frequency\n" + "".join(rows), encoding="utf-8")
    return path


def write_notes(path: Path, notes: Iterable[Note], beat_s: float = _BEAT_S) -> Path:
    """Each note is bent from the nearest key to its true pitch."""
    import mido

    track = mido.MidiTrack([mido.MetaMessage("set_tempo", tempo=round(beat_s * 1e6))])
    now = 0
    for note in notes:
        start, end = (round(s / beat_s * _TICKS_A_BEAT) for s in (note.start_s, note.end_s))
        key = round(note.cents / 100)
        bend = round((note.cents - 100 * key) / _BEND_RANGE_CENTS * 8192)
        track.append(mido.Message("pitchwheel", pitch=bend, time=start - now))
        track.append(mido.Message("note_on", note=key, velocity=80))
        track.append(mido.Message("note_off", note=key, time=end - start))
        now = end
    mido.MidiFile(type=0, ticks_per_beat=_TICKS_A_BEAT, tracks=[track]).save(path)
    return path
