"""A voice that sings syllables, so that it is heard as a singer and not as a reed."""

import numpy as np
from numpy.typing import NDArray

from archive.demo.tunes import Tune
from archive.listening.synthesis import PEAK, Voice, render_voice
from indexer.pitch.track import HOP_S, SAMPLE_RATE_HZ, PitchTrack

# The first three formants of a, e, i, o and u.
_VOWELS_HZ = (
    (800, 1250, 2700),
    (500, 1900, 2600),
    (330, 2350, 3000),
    (480, 850, 2700),
    (340, 750, 2500),
)
_WAVERING_CENTS, _WAVERING_S = 12.0, 0.1
_ATTACK_S, _DECAY_S, _RELEASE_S = 0.04, 1.2, 0.05
_CONSONANT_S, _CONSONANT_LEVEL = 0.07, 0.05


def sing(tune: Tune, track: PitchTrack, *, seed: int = 0) -> NDArray[np.float32]:
    """A syllable to each note of a performance of the tune."""
    random = np.random.default_rng(seed)
    frames = np.arange(len(track.hz))
    knots = frames[:: round(_WAVERING_S / HOP_S)]
    wavering = np.interp(frames, knots, random.normal(0, _WAVERING_CENTS, len(knots)))
    wavered = PitchTrack((track.hz * np.exp2(wavering / 1200)).astype(np.float32))
    sung = []
    for note, after in zip(tune.notes, (*tune.notes[1:], None), strict=True):
        part = wavered.between(note.start_s, after.start_s if after else track.duration_s)
        vowel_hz = _VOWELS_HZ[random.integers(len(_VOWELS_HZ))]
        voice = Voice(24, 1.9, vowel_hz, breath=0.03, resonance_gain=30)
        samples = render_voice(part, voice, seed=int(random.integers(2**31)))
        age_s = np.arange(len(samples)) / SAMPLE_RATE_HZ
        left_s = note.end_s - note.start_s - age_s
        samples *= (age_s / _ATTACK_S).clip(0, 1) * (left_s / _RELEASE_S).clip(0, 1)
        samples *= random.uniform(0.55, 1) * np.exp(-age_s / _DECAY_S)
        if random.random() < 0.5:
            hiss = np.diff(random.normal(0, _CONSONANT_LEVEL, len(samples) + 1))
            samples += hiss * (1 - age_s / _CONSONANT_S).clip(0, 1)
        sung.append(samples)
    whole = np.concatenate(sung)
    return whole * np.float32(PEAK / np.abs(whole).max())
