"""From a decoder's frames to arrays."""

from collections.abc import Iterator
from typing import Any

import av
import numpy as np
from numpy.typing import NDArray

from indexer.pitch.track import SAMPLE_RATE_HZ

_BLOCK_VALUES = 2**19  # Six seconds of stereo: Python's share of the time is then negligible.
_MAX_AMPLITUDE = 2.0**31  # Some programs write floats on the scale of integers.


def shape_of(frame: av.AudioFrame) -> tuple[int, str, int]:
    return frame.sample_rate, frame.format.name, frame.layout.nb_channels


def silence(like: av.AudioFrame | None, duration_s: float) -> Iterator[av.AudioFrame]:
    """Frames to stand for lost ones, so that later times still count from the start."""
    if like is None:
        return
    for _ in range(round(duration_s * like.sample_rate / like.samples)):
        frame = av.AudioFrame(format=like.format, layout=like.layout, samples=like.samples)
        frame.sample_rate = like.sample_rate
        for plane in frame.planes:
            plane.update((b"\x80" if like.format.bits == 8 else b"\0") * plane.buffer_size)
        yield frame


def gather(frames: Iterator[av.AudioFrame]) -> Iterator[av.AudioFrame]:
    """Join a codec's short frames, all of one shape, into long ones."""
    queue = av.AudioFifo()
    block_samples = 0
    for frame in frames:
        block_samples = block_samples or _BLOCK_VALUES // frame.layout.nb_channels
        frame.pts = None  # Else the queue refuses the gaps in timestamps that real files have.
        queue.write(frame)
        if queue.samples >= block_samples and (block := queue.read()):
            yield block
    if block := queue.read():
        yield block


def channels_of(frame: av.AudioFrame) -> NDArray[Any]:
    """A frame's samples as stored, with shape (channels, samples)."""
    stored = frame.to_ndarray()
    return stored if frame.format.is_planar else stored.reshape(frame.samples, -1).T


def to_float(stored: NDArray[Any]) -> tuple[NDArray[np.float32], int]:
    """Samples on a full scale of 1, and how many of them were not usable numbers."""
    if stored.dtype.kind == "f":
        if np.abs(stored).max() <= _MAX_AMPLITUDE:
            return stored.astype(np.float32, copy=False), 0
        valid = np.abs(stored) <= _MAX_AMPLITUDE
        return np.where(valid, stored, 0).astype(np.float32), int((~valid).sum())
    samples = stored.astype(np.float32, order="C")
    samples *= 2.0 ** (1 - 8 * stored.itemsize)
    if stored.dtype.kind == "u":
        samples -= 1
    return samples, 0


def frame_of(samples: NDArray[np.float32], rate_hz: int) -> av.AudioFrame:
    """samples: (one or two channels, samples)"""
    layout = "mono" if len(samples) == 1 else "stereo"
    frame = av.AudioFrame.from_ndarray(np.ascontiguousarray(samples), "fltp", layout)
    frame.sample_rate = rate_hz
    return frame


def resample(frames: Iterator[av.AudioFrame]) -> Iterator[NDArray[np.float32]]:
    resampler = av.AudioResampler(format="flt", layout="mono", rate=SAMPLE_RATE_HZ)
    for frame in frames:
        yield from map(_samples_of, resampler.resample(frame))
    yield from map(_samples_of, resampler.resample(None))


def _samples_of(mono: av.AudioFrame) -> NDArray[np.float32]:
    return np.array(mono.to_ndarray()[0], dtype=np.float32)
