"""Pairs of renditions of one tune, with the moment of the tune that each step renders."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from indexer.melody.contour import contour_of
from indexer.outline.cues import CUES, cues_of, half_steps, step_count
from indexer.pitch.track import HOP_S, PitchTrack
from training.melody.singer import sing
from training.melody.sources import Sources, excerpts
from training.melody.tunes import Notes, notes_of, play
from training.variants.handing_on import hand_on
from training.variants.songs import compose_song

STEPS = 96
MOST_NOTES = 60
SONG_SHARE = 0.65
SUNG_SHARE = 0.6
FRAGMENT_SHARE = 0.12


@dataclass(frozen=True)
class Rendition:
    cues: NDArray[np.float16]  # shape (STEPS, CUES)
    origin_s: NDArray[np.float32]  # NaN past its end


def simulated_pairs(sources: Sources, rng: np.random.Generator) -> Iterator[tuple[Rendition, ...]]:
    others = excerpts(sources, rng)
    while True:
        if rng.random() < SONG_SHARE:
            notes = compose_song(rng)[:MOST_NOTES]
            yield _variant(notes, rng), _variant(notes, rng)
            continue
        contour = contour_of(track := next(others))
        if len(notes := notes_of(contour)[:MOST_NOTES]) > MOST_NOTES / 3:
            times_s = (np.arange(len(track.hz)) - contour["source_hop"][0]) * HOP_S
            yield rendition(track, times_s, rng), _variant(notes, rng)


def rendition(
    track: PitchTrack, origin_s: NDArray[np.float64], rng: np.random.Generator
) -> Rendition:
    """Its first steps; `origin_s` has a moment for each frame of the track."""
    contour = contour_of(track)
    if rng.random() < FRAGMENT_SHARE:
        contour = contour[: rng.integers(70, 130)]
    steps = max(round(step_count(contour) * rng.lognormal(0, 0.08)), 1)
    middles = ((np.arange(steps) + 0.5) * len(contour) / steps).astype(int)[:STEPS]
    found = Rendition(np.zeros((STEPS, CUES), np.float16), np.full(STEPS, np.nan, np.float32))
    found.cues[:steps] = cues_of(half_steps(contour, steps))[:STEPS]
    found.origin_s[:steps] = origin_s[
        (contour["source_hop"][middles] + 2).clip(max=len(origin_s) - 1)
    ]
    return found


def _variant(notes: Notes, rng: np.random.Generator) -> Rendition:
    variant, origin_s = hand_on(notes, rng)
    if rng.random() < SUNG_SHARE:
        performance = sing(variant, rng, tempo_ratio=rng.lognormal(0, 0.2))
        track, times_s = performance.track, performance.written_s
    else:
        track = play(variant)
        times_s = np.arange(len(track.hz), dtype=np.float64) * np.float64(HOP_S)
    return rendition(track, np.interp(times_s, variant.edges_s, origin_s), rng)
