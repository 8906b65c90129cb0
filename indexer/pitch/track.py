"""The pitch track, which every kind of recording is reduced to.

Conventions, for the whole project: sound is analysed as mono float32 at `SAMPLE_RATE_HZ`; frame
`i` of a track is centred on `start_s + i * HOP_S`; 0 Hz is unvoiced; cents are 100 x MIDI pitch,
so that 440 Hz is 6900 cents, and are never rounded to semitones.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

SAMPLE_RATE_HZ = 16_000  # Holds a whistle's fundamental, and most of what old tape holds.
HOP_SAMPLES = 256
HOP_S = HOP_SAMPLES / SAMPLE_RATE_HZ  # 16 ms: ten frames to a cycle of vibrato.
A4_HZ = 440.0
A4_CENTS = 6900.0


def hz_to_cents(hz: ArrayLike) -> NDArray[np.float32]:
    """Convert frequencies to cents; unvoiced frames become NaN."""
    values = np.asarray(hz, dtype=np.float32)
    return A4_CENTS + 1200 * np.log2(np.where(values > 0, values, np.nan) / A4_HZ)


def cents_to_hz(cents: ArrayLike) -> NDArray[np.float32]:
    """Convert cents to frequencies; NaN becomes unvoiced."""
    return np.nan_to_num(A4_HZ * np.exp2((np.asarray(cents, dtype=np.float32) - A4_CENTS) / 1200))


@dataclass(frozen=True, eq=False)
class PitchTrack:
    """The leading melody's frequency every `HOP_S` seconds."""

    hz: NDArray[np.float32]  # shape (frames,)
    start_s: float = 0.0

    @property
    def cents(self) -> NDArray[np.float32]:
        return hz_to_cents(self.hz)

    @property
    def duration_s(self) -> float:
        return len(self.hz) * HOP_S

    @property
    def voiced_s(self) -> float:
        return int(np.count_nonzero(self.hz)) * HOP_S

    def at_speed(self, speed: float) -> "PitchTrack":
        """As a tape of it would sound, played so many times as fast."""
        frames = (np.arange(round(len(self.hz) / speed)) * speed + 0.5).astype(int)
        hz = self.hz[frames.clip(max=len(self.hz) - 1)] * np.float32(speed)
        return PitchTrack(hz, self.start_s / speed)

    def between(self, start_s: float, end_s: float) -> "PitchTrack":
        """The part between two times, which count from the recording's start."""
        first, last = (
            round(min(max(time_s - self.start_s, 0), self.duration_s) / HOP_S)
            for time_s in (start_s, end_s)
        )
        return PitchTrack(self.hz[first:last], self.start_s + first * HOP_S)
