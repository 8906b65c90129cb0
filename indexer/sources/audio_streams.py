"""Which of a video's sound streams holds the sound, and a hash that covers them all."""

import hashlib
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import av
import numpy as np

from indexer.sources import limits
from indexer.sources.audio_frames import channels_of, to_float
from indexer.sources.audio_header import decodable_streams, open_container

_WINDOW_S = 0.2
_SILENCE = 1e-5  # -100 dB, which is less than one step of 16 bits.
# Hiss, hum, a line-up tone and time code keep one level, and music does not. A steady sound still
# counts for this share of its level, and so goes before silence.
_STEADY_SHARE = 0.002
_LEAST_OF_LIVELIEST = 0.1  # 20 dB. Above it a stream is another microphone, and the first is heard.


@dataclass(frozen=True)
class Streams:
    heard: int  # Counted from 1.
    with_sound: int
    sha256: str | None  # None if the first alone holds sound, so that its own hash covers it all.


class _Meter:
    """A stream's level over time, and the hash of its packets."""

    def __init__(self, stream: av.AudioStream) -> None:
        self._codec = stream.codec_context
        self.hash = hashlib.sha256()
        self.has_sound = False
        self.duration_s = 0.0
        self._levels: list[float] = []
        self._energy = self._window_s = 0.0

    def add(self, packet: Any) -> None:
        self.hash.update(packet)
        try:
            frames = self._codec.decode(packet) if self._codec else None
        except av.FFmpegError:
            frames = None
        if frames is None:  # It may be anything.
            self.has_sound |= bool(packet.size)
        for frame in frames or ():
            samples, length_s = to_float(channels_of(frame))[0], frame.samples / frame.sample_rate
            self.has_sound = self.has_sound or bool(np.abs(samples).max() > _SILENCE)
            self._energy += float(np.vdot(samples, samples)) / samples.size * length_s
            self._window_s += length_s
            self.duration_s += length_s
            if self._window_s >= _WINDOW_S:
                self._levels.append((self._energy / self._window_s) ** 0.5)
                self._energy = self._window_s = 0.0

    def liveliness(self) -> float:
        levels = (
            self._levels[1:-1] or self._levels or [self._energy**0.5]
        )  # Encoders fade the ends.
        return float(np.std(levels) + _STEADY_SHARE * np.mean(levels))


def survey(path: Path, limit_s: float) -> Streams:
    """One pass over the file, or over its first `limit_s` and a little more."""
    with open_container(path) as container:
        meters = {each.index: _Meter(each) for each in container.streams.audio}
        candidates = [meters[each.index] for each in decodable_streams(container)]
        try:
            with suppress(IndexError):  # PyAV's, when a stream appears midway.
                for packet in container.demux(*container.streams.audio):
                    (meter := meters[packet.stream.index]).add(packet)
                    if meter.duration_s > limit_s:
                        break
        except OSError as error:
            raise limits.unreadable(error) from error
        except av.FFmpegError:  # The reader of the stream that is heard tells of the damage.
            pass
    liveliness = [each.liveliness() for each in candidates]
    least = _LEAST_OF_LIVELIEST * max(liveliness)
    heard = next(at for at, each in enumerate(liveliness) if each >= least)
    sounding = [each for each in meters.values() if each.has_sound]
    if sounding in ([], candidates[:1]):
        return Streams(1, len(sounding), None)
    together = hashlib.sha256(b"".join(each.hash.digest() for each in meters.values()))
    return Streams(heard + 1, len(sounding), together.hexdigest())
