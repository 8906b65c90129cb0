"""Finds a melody's tonic and its nearest makam, and tells whether that may be named."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from indexer.arrays import softmax
from indexer.network import Network
from indexer.pitch.track import HOP_S
from indexer.tonal.distributions import STEP_CENTS, distributions_of, step_of
from indexer.tonal.histograms import OCTAVE_CENTS, around_zero
from indexer.tonal.names import MAKAMS, NO_MAKAM, OTHER_MAKAM
from indexer.tonal.notes import Line, notes_of

MODEL = Path(__file__).with_name("makam.onnx")  # made by `training.tonal`
SHORTEST_S, FEWEST_NOTES = 7, 10  # of melody; the network has learned from nothing shorter
# These two were chosen on two of the benchmark's five folds.
TEMPERATURE = {40: 1.0, 200: 0.72}  # by seconds of melody: on a whole piece it is too modest
LEAST_ODDS = 1.25  # of the makam against there being none
LEAST_NEAREST = 0.25  # Below this probability, no makam is even near.
BARS = MODEL.with_name("bars.json")  # made by `training.tonal.calibration`
PERFORMED, WRITTEN = "performed", "written"
WRITTEN_STEADINESS = 0.8  # of a score's frames repeat the one before; a tracker's seldom do

Bars = Mapping[str, Mapping[str, float]]  # The least probability, by kind and seconds of melody.

TUNING_REACH_CENTS, TUNING_WIDTH_CENTS, TUNING_ROUNDS = 70, 20, 4
TUNING_MEMORY_S = 60  # Singers and tapes drift, and the tonic is where a piece ends.
OCTAVE_MEMORY_S = 10
TONIC_SPAN_CENTS = (-1300, 300)  # from the median pitch


@dataclass(frozen=True)
class Estimate:
    tonic_cents: float
    makam: str | None = None  # the nearest
    probability: float | None = None  # None if the makam was given.
    kind: str = PERFORMED
    voiced_s: float = 0

    def named(self, bars: Bars) -> str | None:
        """The makam, if one so probable is mostly right in a melody of this kind and length."""
        least = _at(self.voiced_s, {int(x): bar for x, bar in bars[self.kind].items()})
        return self.makam if self.probability is None or self.probability > least else None


@cache
def shipped_bars() -> Bars:
    return json.loads(BARS.read_bytes())


def nearest_makam(
    line: Line, network: Network, *, tonic_cents: float | None = None, makam: str | None = None
) -> Estimate:
    """Makam recognition and tonic identification at once, by one softmax over all their pairs.

    network: from the rows of `Distributions.relative_to` to log odds, (tonics, classes).
    A given `tonic_cents` (100 times MIDI pitch) or `makam` is taken as true, and informs the other.
    The line must not be empty.
    """
    notes = notes_of(line)
    if not len(notes.cents):
        middle = float(np.median(line.cents))
        return Estimate(middle if tonic_cents is None else tonic_cents, makam)
    pcds = distributions_of(line, notes)
    tonics = pcds.tonics if tonic_cents is None else step_of(np.array([tonic_cents]))
    voiced_s = len(line.cents) * HOP_S
    scores = network(pcds.relative_to(tonics)).astype(float) / _at(voiced_s, TEMPERATURE)
    joint = softmax(scores.ravel()).reshape(scores.shape)
    likeliest = (joint[:, MAKAMS.index(makam)] if makam in MAKAMS else joint.sum(axis=1)).argmax()
    if tonic_cents is None:
        tonic_cents = _tune(line, tonics[likeliest] * STEP_CENTS)
    if makam:
        return Estimate(tonic_cents, makam)

    best, marginals = joint[likeliest, :NO_MAKAM].argmax(), joint.sum(axis=0)
    least = max(LEAST_NEAREST, LEAST_ODDS * marginals[NO_MAKAM])
    is_enough = voiced_s >= SHORTEST_S and len(notes.cents) >= FEWEST_NOTES
    if is_enough and best != OTHER_MAKAM and marginals[best] >= least:
        kind = WRITTEN if (np.diff(line.cents) == 0).mean() > WRITTEN_STEADINESS else PERFORMED
        return Estimate(tonic_cents, MAKAMS[best], float(marginals[best]), kind, voiced_s)
    return Estimate(tonic_cents)


def _at(voiced_s: float, curve: dict[int, float]) -> float:
    return float(np.interp(voiced_s, list(curve), list(curve.values())))


def _tune(line: Line, rough_cents: float) -> float:
    """The pitch at which this degree is really held, in the octave where the melody settles."""
    offsets = around_zero(line.cents - np.float32(rough_cents))
    frames = np.flatnonzero(np.abs(offsets) < TUNING_REACH_CENTS)
    middle = float(np.median(line.cents))
    lowest, highest = middle + np.array(TONIC_SPAN_CENTS)
    choices = np.arange(lowest + (rough_cents - lowest) % OCTAVE_CENTS, highest, OCTAVE_CENTS)
    if not len(frames):
        return float(choices[-1])

    offsets, ago_s = offsets[frames], (frames[-1] - frames) * HOP_S
    recency, shift = np.exp(-ago_s / TUNING_MEMORY_S), 0.0
    for _ in range(TUNING_ROUNDS):
        weights = recency * np.exp(-0.5 * ((offsets - shift) / TUNING_WIDTH_CENTS) ** 2)
        shift = weights @ offsets / weights.sum()
    is_there = np.abs(line.cents[frames] - choices[:, None]) < OCTAVE_CENTS / 2
    return float(choices[(is_there @ np.exp(-ago_s / OCTAVE_MEMORY_S)).argmax()] + shift)
