"""Files as recorders, cameras and taggers write them. It imports nothing of the product."""

import struct

import av
import numpy as np

RATE_HZ = 8000
TUNE = [62, 63, 66, 67, 69, 67, 66, 63, 62, 69, 70, 69]
OTHER_TUNE = [60, 72, 65, 57] * 3


def sung(keys):
    """Half a second for each key, as 16-bit samples."""
    note = np.arange(RATE_HZ // 2) / RATE_HZ
    loudness = np.minimum(1, 30 * note) * (1 - 1.9 * note)
    phases = [2 * np.pi * 440 * 2 ** ((key - 69) / 12) * note for key in keys]
    notes = [loudness * sum(np.sin(n * phase) / n for n in (1, 2, 3)) for phase in phases]
    return (6000 * np.concatenate(notes)).astype("<i2")


SILENCE = 0 * sung(TUNE)


def write_streams(path, *sounds, codec="flac", tags=None):
    with av.open(str(path), "w") as file:
        file.metadata.update(tags or {})
        streams = [file.add_stream(codec, RATE_HZ, layout="mono") for _ in sounds]
        for stream, sound in zip(streams, sounds, strict=True):
            for start in range(0, len(sound), 400):
                samples = sound[None, start : start + 400].astype("<i2")
                frame = av.AudioFrame.from_ndarray(samples, "s16", "mono")
                frame.sample_rate, frame.pts = RATE_HZ, start
                file.mux(stream.encode(frame))
            file.mux(stream.encode(None))
    return path


def chunk(name, body, pad=b"\0", size=None):
    return name + struct.pack("<I", size or len(body)) + body + pad * (len(body) % 2)


def write_chunks(path, *chunks, sample_bytes=2):
    shape = struct.pack(
        "<HHIIHH", 1, 1, RATE_HZ, sample_bytes * RATE_HZ, sample_bytes, 8 * sample_bytes
    )
    path.write_bytes(chunk(b"RIFF", b"WAVE" + chunk(b"fmt ", shape) + b"".join(chunks)))
    return path


def bext(description, originator=b"", reference=b"", date=b"", history=b""):
    fields = [(description, 256), (originator, 32), (reference, 32), (date, 282)]
    return chunk(b"bext", b"".join(text.ljust(size, b"\0") for text, size in fields) + history)


def odd_24_bits(sound, pad):
    return chunk(b"data", b"".join(b"\0" + each.tobytes() for each in sound[1:]), pad)


def id3(version=4, **frames):
    """Each frame's first byte names its encoding."""

    def size(count):
        return bytes(count >> shift & 127 for shift in (21, 14, 7, 0))

    body = b"".join(key.encode() + size(len(x)) + b"\0\0" + x for key, x in frames.items())
    return b"ID3" + bytes([version, 0, 0]) + size(len(body)) + body
