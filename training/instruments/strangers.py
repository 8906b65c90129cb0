"""Instruments that a network has never heard, on which it learns when not to give a name."""

from collections.abc import Iterator
from dataclasses import replace

from indexer.instruments.names import FAMILIES
from training.instruments import banks, corpus
from training.instruments.corpus import Clip
from training.instruments.players import OTHER_SOURCE_FITS, Take
from training.pitch.clip import unit_level

# No network is trained on these. Each has its General MIDI program, its lowest and highest key,
# and the taught instrument in whose manner it is played.
NEVER_HEARD = {
    "viola": (41, 48, 84, "violin"),
    "koto": (107, 50, 84, "oud"),
    "shakuhachi": (77, 55, 86, "flute"),
    "cor-anglais": (69, 52, 81, "oboe"),
    "dulcimer": (15, 50, 88, "kanun"),
    "recorder": (74, 65, 96, "flute"),
    "shanai": (111, 57, 86, "oboe"),
    "clavinet": (7, 40, 84, "piano"),
    "piccolo": (72, 74, 102, "flute"),
    "reed-organ": (20, 43, 84, "accordion"),
}
SCENES_OF_EACH, KEYS_APART = 40, 3
# A further fit beside each of `OTHER_SOURCE_FITS` is never taught these, so that real recordings
# are among the strangers. Every family keeps a member.
LEFT_OUT = (
    {"oboe", "cello", "distortion-guitar"},
    {"clarinet", "double-bass", "pan-flute"},
    {"violin", "bass"},
    {"saxophone", "flute", "guitar"},
)
TRUE_FAMILIES = {
    **FAMILIES,
    **{name: FAMILIES[like] for name, (*_, like) in NEVER_HEARD.items()},
    **dict.fromkeys(("electric-piano", "harpsichord", "organ"), "keyboard"),
    **dict.fromkeys(("harp", "sitar", "banjo"), "plucked"),
    **dict.fromkeys(("trombone", "tuba", "horn"), "brass"),
    **dict.fromkeys(("harmonica", "harmonium"), "free-reed"),
    **dict.fromkeys(("bagpipe", "bassoon"), "reed"),
    "whistle": "flute",
}


def never_heard() -> Iterator[Clip]:
    """Scenes of each. One fit tries it, so that a fold of the benchmark can leave it out."""
    played: list[banks.Played] = [
        (name, program, key)
        for name, (program, low, high, _) in NEVER_HEARD.items()
        for key in range(low, high + 1, KEYS_APART)
    ]
    notes = [
        (name, Take(NEVER_HEARD[name][-1], bank.stem, "soundfont", 100 * key, 0, unit_level(sound)))
        for bank in banks.BANKS
        if bank != banks.MUSESCORE
        for (name, _, key), sound in banks.render_notes(bank, played)
    ]
    for number, name in enumerate(NEVER_HEARD):
        fit = 1 << number % len(OTHER_SOURCE_FITS)
        for clip in corpus.staged([take for own, take in notes if own == name], SCENES_OF_EACH):
            yield replace(clip, names=frozenset([name]), hidden_from=fit, new_to=fit)
