"""The scale that a melody uses, measured from its tonic."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from indexer.pitch.track import hz_to_cents
from indexer.tonal.histograms import COMMA_CENTS, COMMAS, OCTAVE_CENTS, Peaks, around_zero

FAINTEST_DEGREE = 0.08  # of the most used one
TONIC_REACH_CENTS = 50  # A peak this near is the tonic itself.
EDGE_SHARE = 0.1  # of a melody: its opening, or its ending
_LETTERS, _NATURALS = "CDEFGAB", (0, 2, 4, 5, 7, 9, 11)
_TONIC_LETTERS = "CCDEEFFGGABB"  # C♯, E♭, F♯, G♯ and B♭, whose minor scales are the simpler.
_STEPS = (0, 1, 1, 2, 2, 3, 3, 4, 5, 5, 6, 6, 7)  # Letters above the tonic, for each semitone.
_SIGNS = {-1: "♭", 0: "", 1: "♯"}
IN_TUNE_CENTS = 5  # Nearer than this to a tempered note, no difference is written.


class Degree(NamedTuple):
    cents: int  # Above the tonic.
    note: str  # The nearest tempered note, such as "E♭",
    off_cents: int  # and how far above that it lies.

    @property
    def name(self) -> str:
        is_off = abs(self.off_cents) >= IN_TUNE_CENTS
        return self.note + f"{self.off_cents:+d}".replace("-", "−") * is_off


def named_degrees(scale_cents: Collection[int], tonic_hz: float) -> list[Degree]:
    """What every display of a scale shows. The tonic counts as the tempered note nearest to it."""
    tonic = round(float(hz_to_cents(tonic_hz)) / 100) % 12
    first = _LETTERS.index(_TONIC_LETTERS[tonic])
    degrees: list[Degree] = []
    for cents in sorted(scale_cents):
        semitones = round(cents / 100)
        letter = first + _STEPS[semitones]
        if semitones == 6 and degrees and degrees[-1].note[0] == _LETTERS[letter % 7]:
            letter += all(round(x / 100) != 7 for x in scale_cents)  # A flat fifth, as in Saba.
        alter = _alter(tonic + semitones, letter)
        if abs(alter) > 1:
            letter += 1 if alter > 0 else -1
        note = _LETTERS[letter % 7] + _SIGNS[_alter(tonic + semitones, letter)]
        degrees.append(Degree(int(cents), note, int(cents) - 100 * semitones))
    return degrees


def _alter(semitone: int, letter: int) -> int:
    return (semitone - _NATURALS[letter % 7] + 6) % 12 - 6


def scale_cents(peaks: Peaks, tonic_cents: float) -> NDArray[np.float64]:
    """The degrees within the octave, rising from 0, given the peaks of the one-octave histogram."""
    degrees = peaks.bins[peaks.heights >= FAINTEST_DEGREE * peaks.heights[0]] - tonic_cents
    degrees = degrees[np.abs(around_zero(degrees)) > TONIC_REACH_CENTS]
    return np.sort(np.append(degrees % OCTAVE_CENTS, 0))


def profile(voiced_cents: NDArray[np.floating], tonic_cents: float) -> NDArray[np.float32]:
    """Roots of the time on each comma above the tonic: in all, in the opening, in the ending."""
    commas = np.rint((voiced_cents - tonic_cents) / COMMA_CENTS).astype(np.intp) % COMMAS
    edge = max(round(EDGE_SHARE * len(commas)), 1)
    shares = np.array(
        [
            np.bincount(part, minlength=COMMAS) / len(part)
            for part in (commas, commas[:edge], commas[-edge:])
        ],
        dtype=np.float32,
    )
    bins = np.arange(COMMAS)
    return np.sqrt(shares / 2 + (shares[:, bins - 1] + shares[:, bins + 1 - COMMAS]) / 4).ravel()
