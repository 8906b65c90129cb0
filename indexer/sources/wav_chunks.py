"""The chunks of a WAV file, and whether its sound ends where its header says."""

import os
import re
from collections.abc import Iterator
from typing import BinaryIO, Literal, NamedTuple

# Programs that write to a pipe cannot know the size, and put a value near one of these.
_UNKNOWN_SIZES = (2**31, 2**32, 2**63, 2**64)
_UNKNOWN_SIZE_MARGIN = 2**13
MAX_CHUNKS = 1000
_MAX_PADDING_BYTES = 2**16
_NAME = re.compile(rb"[A-Za-z_][\w ]{3}")
_WELL_KNOWN = re.compile(rb"(?i:id3|list|junk)|TAG|APET|RIFF|bext|iXML|axml|_PMX|cue |levl")


class Chunk(NamedTuple):
    name: bytes
    start: int  # Of its body.
    size: int  # 0 where it was never filled in.


def known_size(size: int) -> int:
    return 0 if any(abs(size - mark) < _UNKNOWN_SIZE_MARGIN for mark in _UNKNOWN_SIZES) else size


def read_at(file: BinaryIO, position: int, size: int) -> bytes:
    file.seek(position)
    return file.read(size)


def chunks(file: BinaryIO) -> Iterator[Chunk]:
    """None, unless it is a WAV file."""
    if (kind := read_at(file, 0, 4)) not in (b"RIFF", b"RIFX", b"RF64", b"BW64"):
        return
    order: Literal["big", "little"] = "big" if kind == b"RIFX" else "little"
    at, rf64_size, length = 12, 0, file.seek(0, os.SEEK_END)
    for _ in range(MAX_CHUNKS):
        if at + 8 > length:
            return
        header = read_at(file, at, 8)
        name, size = header[:4], int.from_bytes(header[4:], order)
        if name == b"ds64":
            rf64_size = int.from_bytes(file.read(16)[8:], order)
        elif name == b"data":
            size = known_size(rf64_size or size)
        yield Chunk(name, at + 8, size)
        at += 8 + size
        if size % 2 and not (at < length and _WELL_KNOWN.match(read_at(file, at, 4))):
            at += 1  # A pad byte of any value, which some programs leave out.


def sound_chunk(file: BinaryIO) -> Chunk | None:
    return next((each for each in chunks(file) if each.name == b"data"), None)


def outruns_its_header(file: BinaryIO) -> bool:
    """Whether sound goes on past the stated size, as after a recorder's crash or beyond 4 GiB."""
    if not (sound := sound_chunk(file)) or read_at(file, 8, 4) != b"WAVE":
        return False
    end, length = sound.start + sound.size, file.seek(0, os.SEEK_END)
    if length - end < _MAX_PADDING_BYTES:
        return False
    return not any(_begins_chunk(file, at, length) for at in {end, end + sound.size % 2})


def _begins_chunk(file: BinaryIO, at: int, length: int) -> bool:
    """One in a hundred loud samples spells a name, so an unknown chunk must also end rightly."""
    padded = read_at(file, at, _MAX_PADDING_BYTES)
    header = padded.lstrip(b"\0")
    if _WELL_KNOWN.match(header):
        return True
    end = at + len(padded) - len(header) + 8 + int.from_bytes(header[4:8], "little")
    if not _NAME.match(header) or end > length:
        return False
    return length - end < _MAX_PADDING_BYTES or bool(_NAME.search(read_at(file, end, 5)))
