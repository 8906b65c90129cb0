"""Two notes at once, each from a source or a pitch that the recogniser has not heard."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from indexer.arrays import softmax
from indexer.instruments.embeddings import describe_tones, to_rows
from indexer.instruments.extractors import LINES, TONES
from indexer.instruments.names import Method
from indexer.instruments.papers import auditory, harmonics, missing_features
from indexer.instruments.papers.methods import RECOGNISERS
from indexer.instruments.papers.observations import STEP_SAMPLES
from indexer.instruments.presence import count_votes, presence
from indexer.instruments.spectra import Floats
from indexer.instruments.tones import Lines, frame_power, pick_tones, tune
from indexer.pitch.track import cents_to_hz
from training.instruments.players import Take, from_onset
from training.pitch.clip import unit_level

CHORDS = 40  # for each instrument in each fit
WIDEST_CENTS = 2400


@dataclass(frozen=True, eq=False)
class Chord:
    names: tuple[str, str]  # The first tone is the one to name.
    hz: Floats
    samples: Floats


def chords(takes: Sequence[Take], names: Sequence[str], fit: int) -> Iterator[Chord]:
    """At equal levels and starting together, at any interval up to two octaves but the unison."""
    rng = np.random.default_rng(fit)
    unheard = [x for x in takes if x.kind == "recorded" and x.hidden_from >> fit & 1]
    groups = [group for name in names if (group := [x for x in unheard if x.name == name])]
    for group in groups * CHORDS:
        first = second = group[rng.integers(len(group))]
        while not 0 < abs(first.cents - second.cents) <= WIDEST_CENTS:
            partners = groups[rng.integers(len(groups))]
            second = partners[rng.integers(len(partners))]
        sounds = [from_onset(first.samples), from_onset(second.samples)]
        samples = np.sum([unit_level(each[: min(map(len, sounds))]) for each in sounds], axis=0)
        yield Chord((first.name, second.name), cents_to_hz([first.cents, second.cents]), samples)


def name_tone(method: str, weights: Any, chord: Chord) -> NDArray[np.floating]:
    """Scores for the first tone's instrument. Both pitches are given, as in Eggink and Brown."""
    samples = chord.samples
    if method == Method.DEFAULT:
        power = frame_power(samples)
        hz = np.stack([tune(power, np.full(len(power), each)) for each in chord.hz])
        lines = Lines(samples, power, hz)
        rows = to_rows(
            describe_tones(lines, pick_tones(lines)), weights, len(samples) // TONES.hop_samples
        )
        rows[1::LINES] = 0
        return presence(weights, count_votes(weights, rows))
    steps = np.arange(len(samples) // STEP_SAMPLES)
    own_hz, other_hz = chord.hz[:, None].repeat(len(steps), axis=1)
    if method == Method.MISSING_FEATURES:
        vectors = missing_features.masked_bands(samples, steps, other_hz)
    elif method == Method.AUDITORY:
        vectors = auditory.tone_vector(samples, chord.hz[0])[None]
    else:
        vectors = harmonics.amplitudes(samples, steps, own_hz).vectors
    return np.asarray(softmax(RECOGNISERS[method].scores(weights, vectors)).sum(axis=0))
