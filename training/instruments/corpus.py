"""The described tones that the default network is trained and tried on."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import reduce
from operator import and_, or_

import numpy as np
from numpy.typing import NDArray

from indexer.instruments.embeddings import DescribedTones, describe_tones
from indexer.instruments.extractors import TONES
from indexer.instruments.spectra import Floats
from indexer.instruments.tones import find_lines, partial_power, pick_tones
from indexer.pitch.track import HOP_SAMPLES
from indexer.pitch.tracker import track_pitch
from training.instruments.players import CLASSES, NOISE, Take
from training.instruments.scenes import Part, Stage, on_tape

SCENES = 3800
# In the other scenes the sieves find every tone, as they must where the tracker hears no melody.
TRACKED_SHARE = 0.35
# A tone is taught as a part's if that part has this share of it, and otherwise as noise.
LEAST_PURITY = 0.65


@dataclass(frozen=True, eq=False)
class Clip:
    described: DescribedTones | None  # None if it has no tones
    rows: int
    labels: NDArray[np.intp]  # each tone's place in `CLASSES`
    names: frozenset[str]  # of what plays
    hidden_from: int  # the fits that may not learn from it
    new_to: int  # the fits that have heard none of its players
    staged: bool = False


def listen(samples: Floats, parts: list[Part], *, tracked: bool = True) -> Clip:
    melody = track_pitch(samples) if tracked else np.zeros(len(samples) // HOP_SAMPLES, np.float32)
    lines = find_lines(samples, melody)
    tones = pick_tones(lines)
    labels = np.zeros(0, dtype=np.intp)
    if len(tones.slot):
        shares = np.array([np.sqrt(partial_power(x.samples, tones)).sum(axis=1) for x in parts])
        classes = np.array([CLASSES.index(part.name) for part in parts])
        shares = (classes[:, None] == classes) @ shares / (shares.sum(axis=0) + 1e-12)
        pure = shares.max(axis=0) > LEAST_PURITY
        labels = np.where(pure, classes[shares.argmax(axis=0)], CLASSES.index(NOISE))
    players = [part for part in parts if part.name != NOISE]
    hidden = [part.hidden_from for part in players]
    return Clip(
        describe_tones(lines, tones),
        len(samples) // TONES.hop_samples,
        labels,
        frozenset(part.name for part in players),
        reduce(or_, hidden),
        reduce(and_, hidden),
    )


def as_recorded(take: Take) -> Clip:
    return listen(take.samples, [Part(take.name, take.hidden_from, take.samples)])


def staged(takes: list[Take], scenes: int = SCENES) -> Iterator[Clip]:
    stage = Stage(takes)
    for number in range(scenes):
        rng = np.random.default_rng(number)
        parts = stage.scene(rng)
        clip = listen(on_tape(rng, parts), parts, tracked=rng.random() < TRACKED_SHARE)
        yield replace(clip, staged=True)
