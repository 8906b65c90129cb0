"""Sound from a pitch track, by adding harmonics. All samples are mono at `SAMPLE_RATE_HZ`."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from indexer.pitch.track import HOP_S, HOP_SAMPLES, SAMPLE_RATE_HZ, PitchTrack

PEAK = 0.5  # Leaves room for an accompaniment.

_HIGHEST_HARMONIC_HZ = 0.45 * SAMPLE_RATE_HZ
_NEW_NOTE_CENTS = 60  # A larger step between two frames is a new pluck.


@dataclass(frozen=True)
class Voice:
    harmonics: int
    rolloff: float  # Harmonic n has 1 / n ** rolloff of the first one's amplitude,
    resonances_hz: tuple[float, ...] = ()  # and more near these.
    breath: float = 0.0  # Noise, relative to the tone.
    decay_s: float | None = None  # For plucked strings.
    resonance_gain: float = 2


VOICES = {
    "sung": Voice(14, 1.3, (700, 1150, 2700), breath=0.01),  # The formants of an open vowel.
    "hum": Voice(5, 2.0, (280,), breath=0.02),
    "whistle": Voice(1, 1.0, breath=0.02),
    "fiddle": Voice(16, 1.0, (460, 2400), breath=0.01),  # A violin's body and bridge.
    "flute": Voice(5, 2.2, breath=0.05),
    "lute": Voice(10, 1.1, (200,), decay_s=0.45),
}


def render(track: PitchTrack, voice: str = "sung", *, seed: int = 0) -> NDArray[np.float32]:
    """A track as one of `VOICES` would sound it, from the track's first frame."""
    return render_voice(track, VOICES[voice], seed=seed)


def render_voice(track: PitchTrack, timbre: Voice, *, seed: int = 0) -> NDArray[np.float32]:
    voiced = track.hz > 0
    if not voiced.any():
        return np.zeros(len(voiced) * HOP_SAMPLES, dtype=np.float32)
    frames = np.arange(len(voiced))
    hz = np.interp(frames, frames[voiced], track.hz[voiced]).astype(np.float32)
    cycles = np.cumsum(_per_sample(hz), dtype=np.float64) / SAMPLE_RATE_HZ
    phase = (2 * np.pi * (cycles - np.floor(cycles))).astype(np.float32)
    loudness = voiced.astype(np.float32)
    age_s = _note_age_s(track)
    samples = timbre.breath * _per_sample(loudness) * noise(len(phase), seed)
    for harmonic in range(1, timbre.harmonics + 1):
        gain = loudness * harmonic**-timbre.rolloff * (harmonic * hz < _HIGHEST_HARMONIC_HZ)
        for resonance_hz in timbre.resonances_hz:
            gain *= 1 + timbre.resonance_gain / (
                1 + np.square(6 * (harmonic * hz / resonance_hz - 1))
            )
        if timbre.decay_s:
            gain *= np.exp(-age_s * harmonic**0.5 / timbre.decay_s)
        samples += _per_sample(gain) * np.sin(harmonic * phase)
    return scaled(samples, PEAK)


def _note_age_s(track: PitchTrack) -> NDArray[np.float32]:
    frames = np.arange(len(track.hz))
    continues = np.abs(np.diff(track.cents, prepend=np.nan)) < _NEW_NOTE_CENTS
    onsets = np.maximum.accumulate(np.where(continues, 0, frames))
    return ((frames - onsets) * HOP_S).astype(np.float32)


def _per_sample(per_frame: NDArray[np.float32]) -> NDArray[np.float32]:
    ramp = np.arange(HOP_SAMPLES, dtype=np.float32) / HOP_SAMPLES
    slope = np.diff(per_frame, append=per_frame[-1:])
    return (per_frame[:, None] + slope[:, None] * ramp).astype(np.float32, copy=False).ravel()


def noise(length: int, seed: int) -> NDArray[np.float32]:
    return np.random.default_rng(seed).standard_normal(length, dtype=np.float32)


def scaled(samples: NDArray[np.float32], peak: float) -> NDArray[np.float32]:
    return samples * np.float32(peak / (np.abs(samples).max(initial=0) or 1))
