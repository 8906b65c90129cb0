"""Single notes rendered from Debian's General MIDI banks."""

import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

import mido
import numpy as np
import soxr

from indexer.instruments.spectra import Floats
from indexer.pitch.track import SAMPLE_RATE_HZ

FREEPATS = Path("/etc/timidity/freepats.cfg")
MUSESCORE = Path("/usr/share/sounds/sf3/MuseScore_General_Lite.sf3")
BANKS = (
    Path("/usr/share/sounds/sf2/FluidR3_GM.sf2"),
    Path("/usr/share/sounds/sf2/TimGM6mb.sf2"),
    Path("/usr/share/sounds/sf2/sf_GMbank.sf2"),
    FREEPATS,
    MUSESCORE,  # Only its piano is not FluidR3's.
)
PERCUSSION = "percussion"
# Name, then the General MIDI program (from 0) with the lowest and highest key of each variety.
TAUGHT = {
    "flute": [(73, 60, 96)],
    "pan-flute": [(75, 57, 91)],
    "clarinet": [(71, 50, 91)],
    "oboe": [(68, 58, 89)],
    "saxophone": [(64, 56, 87), (65, 49, 81), (66, 44, 76), (67, 38, 66)],
    "accordion": [(21, 46, 89), (23, 46, 89)],
    "trumpet": [(56, 54, 85)],
    "violin": [(40, 55, 100), (110, 55, 91)],
    "cello": [(42, 36, 79)],
    "double-bass": [(43, 28, 57)],
    "guitar": [(24, 40, 84), (25, 40, 84), (26, 40, 81), (27, 40, 84)],
    "distortion-guitar": [(29, 40, 86), (30, 38, 86)],
    "bass": [(32, 28, 58), (33, 26, 66), (34, 26, 64), (35, 28, 62)],
    "piano": [(0, 24, 105), (1, 30, 99)],
    "voice": [(52, 48, 77), (53, 48, 77)],
}
# These teach the network what "unknown" sounds like.
OTHERS = {
    "electric-piano": [(4, 40, 88)],
    "harpsichord": [(6, 36, 86)],
    "bells": [(8, 60, 100), (9, 74, 104), (11, 53, 89), (14, 60, 79)],
    "xylophone": [(12, 48, 92), (13, 65, 101)],
    "organ": [(16, 40, 90), (19, 36, 90)],
    "harmonica": [(22, 60, 92)],
    "harp": [(46, 36, 94)],
    "timpani": [(47, 38, 57)],
    "trombone": [(57, 40, 72)],
    "tuba": [(58, 29, 58)],
    "horn": [(60, 41, 77)],
    "whistle": [(78, 72, 100), (79, 66, 92)],
    "synthesiser": [(80, 40, 92), (81, 40, 92), (88, 48, 84)],
    "sitar": [(104, 48, 79)],
    "banjo": [(105, 48, 81), (106, 50, 79)],
    "bagpipe": [(109, 58, 81)],
    "steel-drum": [(108, 55, 84), (114, 55, 84)],
}
DRUM_CHANNEL, DRUM_KEYS = 9, (36, 38, 41, 43, 45, 47, 48, 50, 54, 60, 61, 62, 63, 64, 65, 66)
RENDER_RATE_HZ = 32_000  # The synthesisers would fold high partials down at a lower rate.
HELD_MS, NOTE_MS, SLOT_MS = 1600, 1900, 2000
VELOCITIES = (100, 70, 115, 85)

Played = tuple[str, int | None, int]  # name, program (None for drums), key


def programme(bank: Path) -> list[Played]:
    played: list[Played] = [
        (name, program, key)
        for name, varieties in (TAUGHT | OTHERS).items()
        for program, low, high in varieties
        for key in range(low, high + 1, (2 if name in TAUGHT else 4) + min(len(varieties) - 1, 2))
    ]
    if bank == MUSESCORE:
        return [each for each in played if each[1] == 0]
    return played + [(PERCUSSION, None, key) for key in DRUM_KEYS]


def _score(played: list[Played]) -> mido.MidiFile:
    track = mido.MidiTrack()
    for number, (_, program, key) in enumerate(played):
        channel, force = DRUM_CHANNEL if program is None else 0, VELOCITIES[number % 4]
        track += [
            mido.Message("program_change", channel=channel, program=program or 0),
            mido.Message("note_on", channel=channel, note=key, velocity=force, time=20),
            mido.Message("note_off", channel=channel, note=key, time=HELD_MS),
            mido.Message("control_change", channel=channel, control=120, time=NOTE_MS - HELD_MS),
            mido.Message("control_change", channel=channel, time=SLOT_MS - NOTE_MS - 20),
        ]
    return mido.MidiFile(ticks_per_beat=500, tracks=[track])  # A tick is a millisecond.


def render_notes(bank: Path, played: list[Played]) -> Iterator[tuple[Played, Floats]]:
    with tempfile.TemporaryDirectory() as folder:
        midi, raw = Path(folder, "notes.mid"), Path(folder, "notes.raw")
        _score(played).save(midi)
        command: list[str | Path]
        if bank == FREEPATS:
            options = f"-Or1slS -s {RENDER_RATE_HZ} -EFreverb=0 -EFchorus=0 --preserve-silence"
            command = ["timidity", "-c", bank, *options.split(), "-o", raw, midi]
        else:
            options = f"-niq -R 0 -C 0 -g 1 -r {RENDER_RATE_HZ} -T raw -O float"
            loading = "synth.dynamic-sample-loading=1" if bank == MUSESCORE else "synth.verbose=0"
            command = ["fluidsynth", *options.split(), "-o", loading, "-F", raw, bank, midi]
        subprocess.run(command, check=True, capture_output=True)
        stereo = np.fromfile(raw, dtype="i2" if bank == FREEPATS else "f4").astype(np.float32)
    mono = soxr.resample(stereo[::2] + stereo[1::2], RENDER_RATE_HZ, SAMPLE_RATE_HZ)
    slots = np.resize(mono, (len(played), SLOT_MS * SAMPLE_RATE_HZ // 1000))
    patches = {
        int(patch.name[:3]) for patch in Path("/usr/share/midi/freepats").glob("Tone*/*.pat")
    }
    faintest = 1e-3 * np.abs(mono).max()
    for each, samples in zip(played, slots[:, : NOTE_MS * SAMPLE_RATE_HZ // 1000], strict=True):
        missing = bank == FREEPATS and each[1] not in {None, *patches}
        if not missing and np.abs(samples).max() > faintest:
            yield each, samples
