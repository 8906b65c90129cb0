"""Which of a file's channels, or of its streams, hold different sound.

Spaced microphones give waveforms that hardly correlate, but their partials and their loudness rise
and fall together. Those of two recordings on one tape do neither.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

Spectra = NDArray[np.float32]  # Magnitudes, of shape (windows, bins).

_WINDOW_S, _LEAST_RATE_HZ = 0.064, 8000
_FIRST_BIN, _BINS = 8, 240  # 125 Hz to 3.9 kHz: above hum, and within what old tape holds.
_BANDS = 12
_MOST_WINDOWS = 600  # Then every other one is dropped, so a long tape costs little more.
_FEWEST_WINDOWS = 48  # 3 s. In fewer, chance decides.
_LEAST_LEVEL = 0.03  # Of the loudest channel: -30 dB. Fainter sound is leakage or noise.
# A bin's deviation over its mean. That of hiss is 0.52, and that of a steady tone less.
_LEAST_CHANGE = 0.6
_PAUSE = 0.3  # Of a channel's mean level.
# The most that the two correlations of different sounds add up to. Stereo gives about 1.4.
_MOST_LIKENESS = 0.5


class SpectrumSampler:
    """The spectra of windows that are spread evenly over all the sound that it is given."""

    def __init__(self) -> None:
        self._windows: list[NDArray[np.float32]] = []
        self._step_s, self._now_s = _WINDOW_S, 0.0
        self._pending: NDArray[np.float32] | None = None  # The start of the next window.

    def add(self, samples: NDArray[np.float32], rate_hz: int) -> None:
        """samples: (channels, samples)"""
        if self._pending is not None and len(self._pending) == len(samples):
            self._now_s -= self._pending.shape[1] / rate_hz
            samples = np.hstack([self._pending, samples])
        # Sums of neighbouring samples lower the rate. They alias, but alike in every channel.
        summed = np.ones(max(1, rate_hz // _LEAST_RATE_HZ), np.float32)
        size, length = round(_WINDOW_S * rate_hz / len(summed)) * len(summed), samples.shape[1]
        while True:
            first = max(0, round((len(self._windows) * self._step_s - self._now_s) * rate_hz))
            if first + size > length:
                break
            window = samples[:, first : first + size].reshape(len(samples), -1, len(summed))
            self._windows.append(window @ summed / len(summed))
            if len(self._windows) == _MOST_WINDOWS:
                self._windows, self._step_s = self._windows[::2], 2 * self._step_s
        self._pending = samples[:, first:] if first < length else None
        self._now_s += length / rate_hz

    def channels(self, like: Sequence["SpectrumSampler"] = ()) -> list[Spectra]:
        """Each one's spectra, at the same times as those of other samplers."""
        step_s = max(each._step_s for each in (self, *like))
        windows = self._windows[:: round(step_s / self._step_s)]
        if not windows:
            return []
        alike = [each for each in windows if each.shape == windows[0].shape]
        return list(map(_spectra, np.stack(alike, axis=1)))


def _spectra(windows: NDArray[np.float32]) -> Spectra:
    size = windows.shape[1]
    found = np.abs(np.fft.rfft(windows * (np.hanning(size) / size).astype(np.float32)))
    kept = found[:, _FIRST_BIN : _FIRST_BIN + _BINS]
    return np.pad(kept, ((0, 0), (0, _BINS - kept.shape[1])))


def distinct(sounds: Sequence[Spectra]) -> tuple[int, ...] | None:
    """The number of the first to hold each different sound, from 1; None if there is only one."""
    loudest = max(map(_level, sounds), default=0)
    groups: list[list[int]] = []
    for at, each in enumerate(sounds):
        if _holds_sound(each, loudest):
            near = [x for x in groups if any(_are_alike(each, sounds[other]) for other in x)]
            groups = [x for x in groups if x not in near] + [sum(near, [at])]
    return tuple(sorted(min(each) + 1 for each in groups)) if len(groups) > 1 else None


def _level(spectra: Spectra) -> float:
    return float(np.sqrt(np.square(spectra).mean())) if spectra.size else 0.0


def _holds_sound(spectra: Spectra, loudest: float) -> bool:
    if len(spectra) < _FEWEST_WINDOWS or _level(spectra) <= _LEAST_LEVEL * loudest:
        return False
    levels = spectra.sum(axis=1)
    sounding = spectra[levels > _PAUSE**2 * levels.mean()]  # Leader tape is no change.
    return bool(sounding.std(axis=0).sum() > _LEAST_CHANGE * sounding.mean(axis=0).sum())


def likeness(one: Spectra, other: Spectra) -> tuple[float, float]:
    """How their partials correlate, and how the loudness of their bands does."""
    length = min(len(one), len(other))
    # Two songs may begin together, and the tape's pauses are in both.
    levels = (each[:length].sum(axis=1) for each in (one, other))
    either = np.any([each >= _PAUSE * each.mean() for each in levels], axis=0)
    one, other = one[:length][either], other[:length][either]
    return (
        _correlation(_partials(one), _partials(other)),
        _correlation(np.sqrt(_bands(one)), np.sqrt(_bands(other))),
    )


def _are_alike(one: Spectra, other: Spectra) -> bool:
    return sum(likeness(one, other)) > _MOST_LIKENESS


def _bands(spectra: Spectra) -> Spectra:
    return np.sqrt(np.square(spectra).reshape(len(spectra), _BANDS, -1).mean(axis=2))


def _partials(spectra: Spectra) -> Spectra:
    root = np.sqrt(spectra)
    return root[:, 3:-3] - (root[:, :-6] + root[:, 6:]) / 2


def _correlation(one: Spectra, other: Spectra) -> float:
    """Of what changes: a hum or a drone that both have counts for nothing."""
    one, other = one - one.mean(axis=0), other - other.mean(axis=0)
    return float(np.vdot(one, other) / (np.linalg.norm(one) * np.linalg.norm(other) or 1))
