"""The demo's recordings, their catalogue, and a hum of one of them."""

import csv
from dataclasses import dataclass, replace
from pathlib import Path

from archive.api import Archive
from archive.demo.band import drone, drum
from archive.demo.files import write_midi, write_wav
from archive.demo.pieces import PIECES, Piece
from archive.demo.singing import sing
from archive.demo.tunes import PHRASE_BEATS, Tune, compose, perform
from archive.exports.writers import write_pitch_csv
from archive.listening.synthesis import render
from indexer.pitch.track import hz_to_cents

HUM_S = 9.0
HUM_TRANSPOSITION_CENTS = -330.0
HUM_TEMPO_RATIO = 1.12
_HUM_ERROR_CENTS = 20.0
_HUMMED_PIECE = 0
_HUMMED_PHRASE = 2  # The hum starts here, counting from 0.

_VARIED_BEATS = (2, 4)  # of each phrase
_VARIANT_TEMPO_RATIO = 0.92
_PRELUDE_GAIN = 0.6
_FORMS = ("AABCBD", "ABCBCD", "AABCDCD")
_NOTES = "Synthetic: composed and played by a program. It is not a traditional tune."


@dataclass(frozen=True)
class DemoCollection:
    recordings: Path  # A folder.
    metadata: Path  # A CSV file, outside that folder.
    hum: Path  # A WAV file, outside that folder.
    hummed_title: str
    hummed_start_s: float  # Where in its recording the hummed passage starts.


def write_collection(folder: Path, *, seed: int = 0) -> DemoCollection:
    """Write the collection into a folder; one seed always gives the same files."""
    recordings = folder / "recordings"
    recordings.mkdir(parents=True, exist_ok=True)
    seeds = range(seed * len(PIECES), (seed + 1) * len(PIECES))
    tunes: list[Tune] = []
    for piece, own_seed in zip(PIECES, seeds, strict=True):
        new = piece.tune_of is None
        tunes.append(_compose(piece, own_seed) if new else _vary(tunes[piece.tune_of or 0], piece))
        _write_piece(recordings / piece.file, piece, tunes[-1], own_seed)
    hummed = tunes[_HUMMED_PIECE]
    return DemoCollection(
        recordings=recordings,
        metadata=_write_metadata(folder / "metadata.csv"),
        hum=_write_hum(folder / "hum.wav", hummed, seed),
        hummed_title=PIECES[_HUMMED_PIECE].title,
        hummed_start_s=hummed.phrases[_HUMMED_PHRASE].start_s,
    )


def study(archive: Archive) -> None:
    """Give the ingested collection its clusters and a classifier."""
    archive.cluster()
    archive.train("tradition")


def _compose(piece: Piece, seed: int) -> Tune:
    form = _FORMS[seed % len(_FORMS)]
    duration_s = 27 + 2 * (seed % 5)
    beat_s = duration_s / len(form) / PHRASE_BEATS
    return compose(seed, makam=piece.makam, tonic_hz=piece.tonic_hz, beat_s=beat_s, form=form)


def _vary(tune: Tune, piece: Piece) -> Tune:
    """Another key and tempo, and some notes held in place of the next."""
    notes = [
        replace(note, cents=tune.notes[at - 1].cents)
        if round(note.start_s / tune.beat_s, 2) % PHRASE_BEATS in _VARIED_BEATS
        else note
        for at, note in enumerate(tune.notes)
    ]
    shift_cents = float(hz_to_cents(piece.tonic_hz) - hz_to_cents(tune.tonic_hz))
    return replace(tune, notes=tuple(notes)).varied(
        transposition_cents=shift_cents, tempo_ratio=_VARIANT_TEMPO_RATIO
    )


def _write_piece(path: Path, piece: Piece, tune: Tune, seed: int) -> None:
    if path.suffix == ".mid":
        write_midi(path, tune)
        return
    if piece.voice == "lute":
        track = perform(tune)
    else:
        track = perform(tune, vibrato_cents=18, glide_s=0.06, error_cents=4, seed=seed)
    if piece.voice is None:
        write_pitch_csv(path, track)
        return
    sung = piece.voice == "sung"
    samples = sing(tune, track, seed=seed) if sung else render(track, piece.voice, seed=seed)
    if piece.has_prelude:
        prelude = render(track.between(0, tune.phrases[0].end_s), "fiddle", seed=seed)
        samples[: len(prelude)] = _PRELUDE_GAIN * prelude
    if piece.has_drone:
        samples += drone(tune.tonic_hz / 2, track.duration_s)
    if piece.has_drum:
        samples += drum(tune.beat_s, track.duration_s, seed=seed)
    write_wav(path, samples)


def _write_hum(path: Path, tune: Tune, seed: int) -> Path:
    recalled = tune.varied(transposition_cents=HUM_TRANSPOSITION_CENTS, tempo_ratio=HUM_TEMPO_RATIO)
    track = perform(
        recalled, vibrato_cents=10, glide_s=0.1, error_cents=_HUM_ERROR_CENTS, seed=seed
    )
    start_s = recalled.phrases[_HUMMED_PHRASE].start_s
    return write_wav(path, render(track.between(start_s, start_s + HUM_S), "hum", seed=seed))


def _write_metadata(path: Path) -> Path:
    # The byte-order mark makes Excel read Greek and Turkish letters rightly.
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        rows = list(map(_catalogue_row, PIECES))
        table = csv.DictWriter(file, list(rows[0]))
        table.writeheader()
        table.writerows(rows)
    return path


def _catalogue_row(piece: Piece) -> dict[str, str]:
    plain = ("file", "title", "performer", "tradition", "instrument", "place", "date", "access")
    return {name: getattr(piece, name) for name in plain} | {
        "makam": piece.makam if piece.names_makam else "",
        "collection": "Synthetic demonstration",
        "notes": _NOTES,
    }
