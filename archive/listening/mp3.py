"""Cuts a span from a recording, or sounds a pitch track, and writes it as an MP3 with no tags."""

import math
from collections.abc import Iterable, Iterator
from itertools import chain, groupby
from pathlib import Path

import av
import numpy as np
from numpy.typing import NDArray

from archive.listening.synthesis import render
from indexer.errors import FonesError
from indexer.pitch.track import HOP_S, SAMPLE_RATE_HZ, PitchTrack
from indexer.sources.audio_frames import channels_of, gather, shape_of, to_float
from indexer.sources.audio_header import decodable_streams, open_container, technical_of
from indexer.sources.audio_packets import PacketDecoder
from indexer.sources.downmix import Downmix

BITS_A_CHANNEL = 80_000  # a second; constant, so that a browser seeks exactly
_FULL_RATE_HZ, _HALF_RATE_HZ = 44_100, 22_050
_QUICK_ENCODING = "7"  # LAME's scale, from 0 (slowest) to 9
_RENDERED_S = 300.0  # at a time


def span_of(
    path: Path, start_s: float, end_s: float | None, stream_number: int = 1
) -> Iterator[av.AudioFrame]:
    """Samples are counted from the start, as an ingest counts them: a seek may land elsewhere."""
    with open_container(path) as container:
        stream = decodable_streams(container)[stream_number - 1]
        decoder = PacketDecoder(path, container, stream, technical_of(container, stream))
        runs = groupby(decoder.frames(None), key=shape_of)
        now_s, downmix = 0.0, Downmix()
        for block in chain.from_iterable(gather(frames) for _, frames in runs):
            rate_hz = block.sample_rate
            first = max(0, math.ceil((start_s - now_s) * rate_hz))
            stop = block.samples if end_s is None else math.floor((end_s - now_s) * rate_hz)
            if stop <= 0:
                return
            now_s += block.samples / rate_hz
            if first < min(stop, block.samples):
                samples, _ = to_float(channels_of(block)[:, first:stop])
                kept = samples if len(samples) <= 2 else downmix(samples, rate_hz)[None]
                yield _frame(kept, rate_hz)


def sounded(track: PitchTrack) -> Iterator[av.AudioFrame]:
    for start_s in np.arange(0, track.duration_s - HOP_S / 2, _RENDERED_S) + track.start_s:
        part = track.between(start_s, start_s + _RENDERED_S)
        yield _frame(render(part, "flute")[None], SAMPLE_RATE_HZ)


def write_mp3(path: Path, frames: Iterator[av.AudioFrame]) -> None:
    try:
        if (first := next(frames, None)) is None:
            raise FonesError("there is no sound in its span")
        _encode(path, first, chain([first], frames))
    except av.FFmpegError as error:
        raise FonesError(f"its sound cannot be copied ({error.strerror})") from error


def _encode(path: Path, like: av.AudioFrame, frames: Iterable[av.AudioFrame]) -> None:
    rate_hz = _FULL_RATE_HZ if like.sample_rate > _HALF_RATE_HZ else _HALF_RATE_HZ
    layout = like.layout.name
    with path.open("wb") as file, av.open(file, "w", "mp3", {"id3v2_version": "0"}) as output:
        stream = output.add_stream("libmp3lame", rate_hz, {"compression_level": _QUICK_ENCODING})
        assert isinstance(stream, av.AudioStream)
        stream.layout, stream.format = layout, "fltp"
        stream.bit_rate = BITS_A_CHANNEL * like.layout.nb_channels
        for _, alike in groupby(frames, key=shape_of):
            resampler = av.AudioResampler("fltp", layout, rate_hz)
            for frame in chain.from_iterable(map(resampler.resample, chain(alike, [None]))):
                frame.pts = None
                output.mux(stream.encode(frame))
        output.mux(stream.encode(None))


def _frame(samples: NDArray[np.float32], rate_hz: int) -> av.AudioFrame:
    layout = "mono" if len(samples) == 1 else "stereo"
    frame = av.AudioFrame.from_ndarray(np.ascontiguousarray(samples.clip(-1, 1)), "fltp", layout)
    frame.sample_rate = rate_hz
    return frame
