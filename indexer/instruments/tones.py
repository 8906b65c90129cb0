"""Pick the tones to listen to: in each half second, one of the melody and one of what is left."""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from indexer.instruments import sieve
from indexer.instruments.extractors import LINES, SLOT_SAMPLES
from indexer.instruments.spectra import Floats, read_bins, widen_peaks
from indexer.pitch.path import fine_tune
from indexer.pitch.spectrum import power_at
from indexer.pitch.track import HOP_SAMPLES, cents_to_hz, hz_to_cents

WINDOW_SAMPLES = 1024
SLOT_FRAMES = SLOT_SAMPLES // HOP_SAMPLES
SIEVE_FRAMES = 4  # The sieves look at every fourth frame.
SEARCH_CENTS = np.array([0, -20, 20, -40, 40, -60, 60])  # around a pitch that is known roughly
LOW_HARMONICS = np.arange(1, 9, dtype=np.float32)
STEADY_REACH_FRAMES = 8
STEADY_CENTS = 60
SAME_NOTE_CENTS = 85  # Less than a semitone.
FOLLOWED_CENTS = 160  # A wide vibrato stays within this of its centre.
SHORTEST_FRAMES = (5, 8)  # for a tone of each line
LOOK_BACK_FRAMES = 24  # How far before its steadiest moment a tone's start is looked for.
LEAD_IN_FRAMES = 6
TONE_FRAMES = 40  # 0.64 s, with the lead-in


@dataclass(frozen=True, eq=False)
class Lines:
    """A stretch of sound, with the pitch of each line in it."""

    samples: Floats
    power: Floats  # shape (frames, bins)
    hz: Floats  # shape (LINES, frames); 0 in a rest


@dataclass(frozen=True, eq=False)
class Tones:
    """Each tone is seen through `TONE_FRAMES` frames, from just before it starts."""

    slot: NDArray[np.intp]  # shape (tones,)
    line: NDArray[np.intp]
    steadiest: NDArray[np.intp]  # a frame
    centre_hz: Floats
    frames: NDArray[np.intp]  # shape (tones, TONE_FRAMES); below 0 before the sound starts
    hz: Floats  # the same shape; the centre wherever the line is elsewhere
    sounding: NDArray[np.bool_]  # the same shape


def tune(power: Floats, rough_hz: Floats) -> Floats:
    """Follow the partials from a pitch for each frame that may be a quarter tone out."""
    frames = np.flatnonzero(rough_hz)
    tried = rough_hz[frames, None] * np.exp2(SEARCH_CENTS / 1200, dtype=np.float32)
    partials = read_bins(power, frames[:, None, None], tried[:, :, None] * LOW_HARMONICS)
    best = np.sqrt(partials).sum(axis=2).argmax(axis=1)
    tuned = rough_hz.copy()
    tuned[frames] = tried[np.arange(len(frames)), best]
    return fine_tune(tuned, power)


def frame_power(samples: Floats) -> Floats:
    return power_at(samples, np.arange(len(samples) // HOP_SAMPLES) * HOP_SAMPLES, WINDOW_SAMPLES)


def find_lines(samples: Floats, melody_hz: Floats) -> Lines:
    """The melody, or the strongest tone in its rests; and the strongest tone beside it."""
    power = frame_power(samples)
    sifted = np.minimum(np.arange(0, len(power), SIEVE_FRAMES) + SIEVE_FRAMES // 2, len(power) - 1)
    spectra = power_at(samples, sifted * HOP_SAMPLES, sieve.WINDOW_SAMPLES)
    found = sieve.fundamentals(spectra, LINES, melody_hz[sifted])
    first, second = found.repeat(SIEVE_FRAMES, axis=1)[:, : len(power)]
    first = melody_hz + tune(power, np.where(melody_hz > 0, 0, first))
    return Lines(samples, power, np.stack([first, tune(power, second)]))


def _steadiest_frames(lines: Lines, cents: Floats) -> NDArray[np.intp]:
    """For each slot and line, the frame that is loudest and longest held; shape (slots, LINES)."""
    reach, frames = STEADY_REACH_FRAMES, cents.shape[1]
    padded = np.pad(cents, ((0, 0), (reach, reach)), constant_values=np.nan)
    around = sliding_window_view(padded, 2 * reach + 1, axis=1)
    held = (np.abs(around - cents[:, :, None]) < STEADY_CENTS).sum(axis=2)
    partials_hz = lines.hz[:, :, None] * LOW_HARMONICS
    level = read_bins(lines.power, np.arange(frames)[:, None], partials_hz).sum(axis=2)
    merit = np.pad(held * level**0.15, ((0, 0), (0, -frames % SLOT_FRAMES)))
    within = merit.reshape(LINES, -1, SLOT_FRAMES).argmax(axis=2).T
    return np.asarray(within + SLOT_FRAMES * np.arange(len(within))[:, None])


def _unbroken(near: NDArray[np.bool_]) -> NDArray[np.intp]:
    """How far each row runs from its start before three false values in a row."""
    padded = np.pad(near, ((0, 0), (0, 3)))
    return np.asarray((padded[:, :-2] | padded[:, 1:-1] | padded[:, 2:]).argmin(axis=1))


def pick_tones(lines: Lines) -> Tones:
    cents = hz_to_cents(lines.hz)
    steadiest = _steadiest_frames(lines, cents)
    slot, line = np.nonzero(lines.hz[np.arange(LINES), steadiest])
    steadiest = steadiest[slot, line]
    padded = np.pad(cents, ((0, 0), (TONE_FRAMES, TONE_FRAMES)), constant_values=np.nan)

    def along(frames: NDArray[np.intp]) -> Floats:
        return padded[line[:, None], frames + TONE_FRAMES]

    around = along(steadiest[:, None] + np.arange(-STEADY_REACH_FRAMES, STEADY_REACH_FRAMES + 1))
    near = np.abs(around - cents[line, steadiest, None]) < SAME_NOTE_CENTS
    centre = (np.where(near, around, 0).sum(axis=1) / near.sum(axis=1))[:, None]
    before = along(steadiest[:, None] - np.arange(1, LOOK_BACK_FRAMES + 1))
    start = steadiest - _unbroken(np.abs(before - centre) < SAME_NOTE_CENTS)
    age = np.arange(TONE_FRAMES) - LEAD_IN_FRAMES
    frames = start[:, None] + age
    off_cents = np.abs(along(frames) - centre)
    length = _unbroken(off_cents[:, LEAD_IN_FRAMES:] < SAME_NOTE_CENTS)
    followed = off_cents < FOLLOWED_CENTS
    sounding = followed & (age >= 0) & (age < length[:, None])
    # Past the note's ends, a neighbouring note must not be taken for it.
    hz = cents_to_hz(np.where(sounding | (off_cents < STEADY_CENTS), along(frames), centre))
    kept = sounding.sum(axis=1) >= np.take(SHORTEST_FRAMES, line)
    parts = (slot, line, steadiest, cents_to_hz(centre[:, 0]), frames, hz, sounding)
    return Tones(*(part[kept] for part in parts))


def partial_power(samples: Floats, tones: Tones) -> Floats:
    """How much of a sound lies on each tone's low harmonics; shape (tones, harmonics)."""
    power = widen_peaks(power_at(samples, tones.steadiest * HOP_SAMPLES, sieve.WINDOW_SAMPLES))
    return read_bins(
        power, np.arange(len(power))[:, None], tones.centre_hz[:, None] * LOW_HARMONICS
    )
