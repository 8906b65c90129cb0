"""What the makam network reads: pitch-class distributions (PCDs), each weighting notes its way.

Every PCD runs once round the octave, so trying another tonic only turns it.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

from indexer.pitch.track import HOP_S
from indexer.tonal.histograms import COMMAS, OCTAVE_CENTS, around_zero, find_peaks
from indexer.tonal.notes import Line, Notes

STEPS_PER_COMMA = 3
STEPS = COMMAS * STEPS_PER_COMMA
STEP_CENTS = OCTAVE_CENTS / STEPS
BLUR_CENTS = 16
PCDS = 32
MOST_TONICS = 8

LONGEST_S = 3  # A drone or a stuck tracker weighs no more than a long note.
ENDINGS_S = np.array([[0.7], [2.5], [8], [25]], np.float32)
OPENINGS_S = np.array([[2.5], [8], [25]], np.float32)
MIDDLES = np.array([[0.25], [0.5], [0.75]], np.float32)
REGISTERS_CENTS = np.array([[-700], [-230], [230], [700]], np.float32)  # from the median
ARRIVALS_CENTS = (-260, -140, 0, 140, 260)  # The borders of leaps, tones and semitones.
INTERVALS_CENTS = (125, 175, 250, 350, 450, 600, 800, 1100)
HEIGHT_SHARES = np.array([0.02, 0.1, 0.25, 0.5, 0.75, 0.9, 0.98], np.float32)


@dataclass(frozen=True, eq=False)
class Distributions:
    shares: NDArray[np.float32]  # shape (STEPS, PCDS); the first step is C
    statistics: NDArray[np.float32]  # shape (PCDS,): what does not depend on the tonic
    tonics: NDArray[np.intp]  # The steps worth trying as the tonic.

    def relative_to(self, tonics: NDArray[np.intp]) -> NDArray[np.float32]:
        """The network's input for each tonic: a row of PCDs for each comma, then the statistics."""
        return np.vstack([self.shares, self.statistics])[rows_from(tonics)].reshape(len(tonics), -1)


def rows_from(tonics: NDArray[np.intp]) -> NDArray[np.intp]:
    """For each tonic, the steps of the commas above it, and then the row after the last step."""
    rows = (tonics[..., None] + STEPS_PER_COMMA * np.arange(COMMAS + 1)) % STEPS
    rows[..., -1] = STEPS
    return rows


def step_of(cents: NDArray[np.floating]) -> NDArray[np.intp]:
    return np.rint(cents / STEP_CENTS).astype(np.intp) % STEPS


def distributions_of(line: Line, notes: Notes) -> Distributions:
    """There must be at least one note."""
    length_s = np.minimum(notes.length_s, LONGEST_S)
    order = np.argsort(notes.cents)
    below_s = length_s[order].cumsum()
    levels = notes.cents[order[below_s.searchsorted(below_s[-1] * HEIGHT_SHARES)]]
    median = levels[len(levels) // 2]
    heights = notes.cents - median
    arrivals = heights - np.concatenate([heights[:1], heights[:-1]])

    weights = _weights(length_s, notes.rest_s, heights, arrivals)
    frames = np.bincount(step_of(line.cents), minlength=STEPS) / np.float32(len(line.cents))
    shares = np.empty((STEPS, PCDS), np.float32)
    shares[:, 0] = _gaussians() @ frames.astype(np.float32)
    shares[:, 1:] = _gaussians()[step_of(notes.cents)].T @ weights.T
    favoured = shares[:, 0] + shares[:, 1] + shares[:, 3] / 2
    tonics = find_peaks(favoured.astype(float), bin_cents=STEP_CENTS).bins[:MOST_TONICS]

    sizes = np.digitize(np.abs(arrivals), INTERVALS_CENTS) * 2 + (arrivals > 0)
    voiced_s = len(line.cents) * HOP_S
    statistics = np.concatenate(
        [
            3 * np.sqrt(np.bincount(sizes, minlength=2 * len(INTERVALS_CENTS) + 2) / len(sizes)),
            np.tanh((levels[levels.size // 2 + 1 :] - median) / 1000),
            np.tanh((levels[: levels.size // 2] - median) / 1000),
            np.tanh(weights[2:8] @ heights / 500),
            [np.log(min(voiced_s, 180) / 30), 2 * notes.length_s.sum() / voiced_s],
        ]
    )
    return Distributions(np.sqrt(shares), statistics.astype(np.float32), tonics)


def _weights(
    length_s: NDArray[np.float32],
    rest_s: NDArray[np.float32],
    heights: NDArray[np.float32],
    arrivals: NDArray[np.float32],
) -> NDArray[np.float32]:
    """The weight of each note in each PCD but the first; shape (PCDS - 1, notes)."""
    end_s = length_s.cumsum()
    start_s, total_s = end_s - length_s, end_s[-1]
    endings = _fade((total_s - end_s) / ENDINGS_S) * (1 - _fade(length_s / ENDINGS_S))
    openings = _fade(start_s / OPENINGS_S) * (1 - _fade(length_s / OPENINGS_S))
    pauses = (rest_s - 0.1).clip(0, 1)
    departures = np.concatenate([arrivals[1:], arrivals[:1]])
    is_long = (length_s * len(length_s) / total_s - 1).clip(0, 4)
    separate = np.vstack(
        [
            length_s,
            endings,
            openings,
            length_s * _fade(((start_s + length_s / 2) / total_s - MIDDLES) ** 2 / 0.02),
            is_long,
            is_long == 0,
            is_long * (arrivals < 0),
            pauses * length_s,
            np.concatenate([np.ones(1, np.float32), pauses[:-1]]),
            (arrivals < 0) & (departures > 0),
            (arrivals > 0) & (departures < 0),
        ]
    )
    separate /= separate.sum(axis=1, keepdims=True) + np.float32(1e-3)
    # Within each of these groups the PCDs keep their proportions.
    registers = _fade(((heights.clip(-900, 900) - REGISTERS_CENTS) / 330) ** 2) * separate[0]
    kinds = np.digitize(arrivals, ARRIVALS_CENTS) == np.arange(len(ARRIVALS_CENTS) + 1)[:, None]
    high = np.float32(0.5) + (heights / 800).clip(-0.5, 0.5)
    return np.vstack(
        [
            separate,
            2 * registers,
            kinds * np.float32(4 / len(arrivals)),
            [separate[6] * high, separate[6] * (1 - high), separate[3] * (1 - high)],
        ]
    )


def _fade(distance: NDArray[np.float32]) -> NDArray[np.float32]:
    return np.exp(-np.minimum(distance, 20))  # Denormal numbers would slow every later step.


@cache
def _gaussians() -> NDArray[np.float32]:
    """A blurred note at each step, scaled so that an even PCD is about 1 everywhere."""
    apart = around_zero(STEP_CENTS * (np.arange(STEPS) - np.arange(STEPS)[:, None]))
    gaussians = _fade(0.5 * (apart / BLUR_CENTS) ** 2)
    return (gaussians / gaussians.mean()).astype(np.float32)
