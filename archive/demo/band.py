"""The demo's accompaniment."""

import numpy as np
from numpy.typing import NDArray

from archive.listening.synthesis import noise, render, scaled
from indexer.pitch.track import HOP_S, HOP_SAMPLES, SAMPLE_RATE_HZ, PitchTrack

_DRUM_STROKE_S = 0.2


def drone(hz: float, duration_s: float, *, peak: float = 0.08) -> NDArray[np.float32]:
    """One bowed note held throughout."""
    held = PitchTrack(np.full(round(duration_s / HOP_S), hz, dtype=np.float32))
    return scaled(render(held, "fiddle"), peak)


def drum(
    beat_s: float, duration_s: float, *, peak: float = 0.25, seed: int = 0
) -> NDArray[np.float32]:
    """A frame drum: a deep stroke and a slap on alternate beats."""
    age_s = np.arange(round(_DRUM_STROKE_S * SAMPLE_RATE_HZ)) / SAMPLE_RATE_HZ
    deep = np.sin(2 * np.pi * 70 * age_s) * np.exp(-age_s / 0.04)
    slap = 0.3 * noise(len(age_s), seed) * np.exp(-age_s / 0.015)
    samples = np.zeros(round(duration_s / HOP_S) * HOP_SAMPLES, dtype=np.float32)
    for beat, start in enumerate(range(0, len(samples), round(beat_s * SAMPLE_RATE_HZ))):
        span = samples[start : start + len(age_s)]
        span += (slap if beat % 2 else deep)[: len(span)]
    return scaled(samples, peak)
