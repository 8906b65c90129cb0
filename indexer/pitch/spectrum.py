"""The log-frequency spectrograms that the melody network reads."""

from functools import cache
from typing import TypeAlias

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from indexer.arrays import around
from indexer.pitch.track import HOP_SAMPLES, SAMPLE_RATE_HZ, cents_to_hz

BIN_CENTS = 100 / 3
LOWEST_CENTS = 3200 + 2 * BIN_CENTS  # 54 Hz
BANDS = 260  # up to 7.9 kHz
PITCH_BINS = 228  # up to 4.3 kHz: the lowest bands, which are also the candidate pitches
BAND_CENTS = LOWEST_CENTS + BIN_CENTS * np.arange(BANDS)
# A short window follows a moving voice, and a long one parts steady notes.
SHORT_WINDOW_SAMPLES, SHORT_FFT_SAMPLES = 768, 1024
LONG_WINDOW_SAMPLES, LONG_FFT_SAMPLES = 1792, 2048
LEVEL_REACH_FRAMES = 62  # Levels are relative to the loudest frame within a second.
SILENT_POWER = 1e-9  # About 110 dB below a full-scale tone.
WHITENING_FLOOR = 1e-6  # Whatever is 60 dB below the level is not raised.
FFT_BATCH_FRAMES = 32  # Few enough to stay in the processor's cache.
FILTER_BLOCKS = 20

_Filters: TypeAlias = list[tuple[slice, NDArray[np.float32]]]


def power_at(
    samples: NDArray[np.float32], centres: NDArray[np.integer], window: int, fft: int = 0
) -> NDArray[np.float32]:
    """Spectra under a Hann window centred on each; shape (centres, FFT bins). All in samples."""
    windows = sliding_window_view(np.pad(samples, window // 2), window)
    taper = np.hanning(window + 1)[:-1].astype(np.float32)
    padded = np.zeros((FFT_BATCH_FRAMES, fft or window), dtype=np.float32)
    power = np.empty((len(centres), padded.shape[1] // 2 + 1), dtype=np.float32)
    for first in range(0, len(centres), FFT_BATCH_FRAMES):
        batch = windows[centres[first : first + FFT_BATCH_FRAMES]]
        np.multiply(batch, taper, out=padded[: len(batch), :window])
        parts = np.fft.rfft(padded[: len(batch)], norm="ortho").view(np.float32) ** 2
        np.add(parts[:, ::2], parts[:, 1::2], out=power[first : first + FFT_BATCH_FRAMES])
    return power


def power_spectrograms(samples: NDArray[np.float32]) -> list[NDArray[np.float32]]:
    """With the short window, and with the long one; shapes (frames, FFT bins)."""
    centres = HOP_SAMPLES * np.arange(len(samples) // HOP_SAMPLES)
    return [
        power_at(samples, centres, SHORT_WINDOW_SAMPLES, SHORT_FFT_SAMPLES),
        power_at(samples, centres, LONG_WINDOW_SAMPLES, LONG_FFT_SAMPLES),
    ]


def _triangles(hz: NDArray[np.floating], widths_hz: NDArray[np.floating]) -> NDArray[np.float32]:
    """Weights of each frequency in each band; shape (len(hz), BANDS)."""
    distance = np.abs(hz[:, None] - cents_to_hz(BAND_CENTS)) / widths_hz
    return np.maximum(1 - distance, 0).astype(np.float32)


def _filters(weights: NDArray[np.float32]) -> _Filters:
    """Cut a matrix that is mostly zeros into small dense blocks, each with the rows it spans."""
    filters = []
    for block in np.array_split(weights, FILTER_BLOCKS, axis=1):
        used = np.flatnonzero(block.any(axis=1))
        rows = slice(used[0], used[-1] + 1)
        filters.append((rows, block[rows].copy()))
    return filters


def _apply(power: NDArray[np.float32], filters: _Filters) -> NDArray[np.float32]:
    return np.hstack([power[:, rows] @ block for rows, block in filters])


@cache
def _bands(fft_bins: int) -> _Filters:
    hz = np.linspace(0, SAMPLE_RATE_HZ / 2, fft_bins, dtype=np.float32)
    return _filters(_triangles(hz, np.maximum(np.gradient(cents_to_hz(BAND_CENTS)), hz[1])))


@cache
def _neighbourhoods() -> _Filters:
    """Averages over a span that holds a few harmonics."""
    hz = cents_to_hz(BAND_CENTS)
    weights = _triangles(hz, 120 + 0.15 * hz)
    return _filters(weights / weights.sum(axis=0))


def to_bands(power: NDArray[np.float32]) -> NDArray[np.float32]:
    """Shape (frames, BANDS)."""
    return _apply(power, _bands(power.shape[1]))


def features(short: NDArray[np.float32], long: NDArray[np.float32]) -> NDArray[np.float32]:
    """Both windows' bands compressed, and the short one's whitened; shape (3, frames, BANDS)."""
    level = around(short.max(axis=1), LEVEL_REACH_FRAMES).max(axis=1) + SILENT_POWER
    short, long = short / level[:, None], long / level[:, None]
    whitened = short / (_apply(short, _neighbourhoods()) + WHITENING_FLOOR)
    return np.sqrt(np.stack([9 * np.sqrt(short), 9 * np.sqrt(long), whitened]))
