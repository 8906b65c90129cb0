"""Steady low tones: the peaks of each frame's spectrum, and those that stay where they are."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from indexer.hum.extractors import FRAME_SAMPLES
from indexer.pitch.track import SAMPLE_RATE_HZ

_BIN_HZ = SAMPLE_RATE_HZ / FRAME_SAMPLES
_BINS, _BAND_BINS = 768, 32  # To 375 Hz, past the third harmonic of 60 Hz at double speed.
_LOWEST_HZ = 20
_PEAKS = 10
_STEPS_PER_HZ = 100
_LEAST_DB = 8
_SAME_LINE_HZ, _WOW = 0.25, 0.003
_LEAST_SHARE = 0.7  # Of the frames; a loud note may hide the hum for a while.
_FEWEST_FRAMES = 4
_WINDOW = np.hanning(FRAME_SAMPLES).astype(np.float32)


class Line(NamedTuple):
    hz: float
    prominence_db: float  # Over the median of the spectrum around it.


def low_peaks(samples: NDArray[np.float32]) -> NDArray[np.uint16]:
    """Each frame's frequencies, in steps, and prominences, in dB; shape (frames, 2, peaks)."""
    frames = samples[: len(samples) // FRAME_SAMPLES * FRAME_SAMPLES].reshape(-1, FRAME_SAMPLES)
    db = 20 * np.log10(np.abs(np.fft.rfft(frames * _WINDOW)[:, :_BINS]) + 1e-9)
    floors = np.median(db.reshape(len(db), _BINS // _BAND_BINS, _BAND_BINS), axis=2)
    # The higher of two neighbouring bands, so that a slope is no peak.
    padded = np.pad(floors, ((0, 0), (1, 1)), mode="edge")
    floor = np.repeat(np.maximum(padded[:, :-1], padded[:, 1:]), _BAND_BINS, axis=1)
    before, at, after = db[:, :-2], db[:, 1:-1], db[:, 2:]
    bins = np.arange(1, _BINS - 1)
    is_peak = (at > before) & (at >= after) & (bins * _BIN_HZ > _LOWEST_HZ)
    prominence = np.where(is_peak, at - floor[:, bins + _BAND_BINS // 2], 0).clip(0)
    hz = _BIN_HZ * (bins + is_peak * (before - after) / 2 / np.fmin(before - 2 * at + after, -1e-6))
    # A singer's partials must not crowd out what lies below them.
    best = np.argsort(-prominence / np.sqrt(bins), axis=1)[:, :_PEAKS]
    kept = [np.take_along_axis(each, best, axis=1) for each in (hz * _STEPS_PER_HZ, prominence)]
    return np.rint(np.stack(kept, axis=1)).astype(np.uint16)


def steady_lines(peaks: NDArray[np.uint16]) -> list[Line]:
    """Those that sound through most of the frames, the steadiest first."""
    is_clear = peaks[:, 1] >= _LEAST_DB
    frames = is_clear.any(axis=1).sum()  # Leader tape has no hum.
    order = np.argsort(hz := peaks[:, 0][is_clear] / _STEPS_PER_HZ)
    hz, db = hz[order], peaks[:, 1][is_clear][order]
    lines = []
    while len(hz):
        reach = np.maximum(_SAME_LINE_HZ, _WOW * hz)
        firsts, stops = np.searchsorted(hz, hz - reach), np.searchsorted(hz, hz + reach)
        best = (stops - firsts).argmax()
        line = slice(firsts[best], stops[best])
        if len(hz[line]) < max(_LEAST_SHARE * frames, len(peaks) / 2, _FEWEST_FRAMES):
            break
        lines.append(Line(float(np.median(hz[line])), float(np.median(db[line]))))
        hz, db = np.delete(hz, line), np.delete(db, line)
    return lines
