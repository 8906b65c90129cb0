"""Where a file's length disagrees with its header, in containers whose decoders do not say."""

import os
import re
from collections.abc import Callable
from typing import BinaryIO

from indexer.sources.wav_chunks import MAX_CHUNKS, known_size, read_at, sound_chunk

_MAX_OGG_PAGE_BYTES = 27 + 255 + 255 * 255  # RFC 3533.
_MAX_MP3_FRAME_BYTES = 1441
_MP3_FRAME_COUNT = re.compile(
    rb"(?:(?:Xing|Info)\0\0\0[\x01\x03\x05\x07\x0b\x0f]|VBRI\0\x01.{8})(.{4})", re.DOTALL
)
_ASF_FILE_PROPERTIES = bytes.fromhex("a1dcab8c47a9cf118ee400c00c205365")


def ends_early(file: BinaryIO, container: str) -> bool:
    """Whether a file ends before its own structure says that it should."""
    if container not in _STATED_END:
        return False
    stated_end = _STATED_END[container](file)
    return stated_end > file.seek(0, os.SEEK_END)


def stated_mp3_frames(file: BinaryIO, first_packet_at: int) -> int:
    """The count that many encoders put in a frame before the sound, or 0."""
    start = file.seek(max(0, first_packet_at - _MAX_MP3_FRAME_BYTES))
    found = _MP3_FRAME_COUNT.search(file.read(first_packet_at - start))
    return int.from_bytes(found[1]) if found else 0


def _wav_end(file: BinaryIO) -> int:
    return sound.start + sound.size if (sound := sound_chunk(file)) else 0


def _w64_end(file: BinaryIO) -> int:
    return known_size(int.from_bytes(file.read(24)[16:], "little"))


def _caf_end(file: BinaryIO) -> int:
    file.seek(8)
    for _ in range(MAX_CHUNKS):
        name, size = file.read(4), int.from_bytes(file.read(8))
        if name == b"data":
            return file.tell() + known_size(size)
        file.seek(size % 2**32, os.SEEK_CUR)
    return 0


def _au_end(file: BinaryIO) -> int:
    header = file.read(12)
    return int.from_bytes(header[4:8]) + known_size(int.from_bytes(header[8:]))


def _asf_end(file: BinaryIO) -> int:
    _, _, properties = file.read(2**16).partition(_ASF_FILE_PROPERTIES)
    header_bytes = int.from_bytes(read_at(file, 16, 8), "little")
    # Taggers resize the header and leave the stated size of the file, so count the packets.
    packets, packet_bytes = properties[40:48], properties[76:80]
    is_broadcast = int.from_bytes(properties[72:76], "little") & 1
    sound_bytes = int.from_bytes(packets, "little") * int.from_bytes(packet_bytes, "little")
    return 0 if is_broadcast else header_bytes + sound_bytes


def _ogg_end(file: BinaryIO) -> int:
    """Where the last page that has begun should end."""
    start = max(0, file.seek(0, os.SEEK_END) - _MAX_OGG_PAGE_BYTES)
    before, found, page = read_at(file, start, _MAX_OGG_PAGE_BYTES).rpartition(b"OggS")
    segments = int.from_bytes(page[22:23])
    return start + len(before) + 27 + segments + sum(page[23 : 23 + segments]) if found else 0


_STATED_END: dict[str, Callable[[BinaryIO], int]] = {
    "wav": _wav_end,
    "w64": _w64_end,
    "caf": _caf_end,
    "au": _au_end,
    "asf": _asf_end,
    "ogg": _ogg_end,
}
