"""Gathers a sound file's tags, and the bext and iXML chunks of a Broadcast WAV."""

import html
import io
import re
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

import av
from av.container import InputContainer

from indexer.sources import limits, wav_chunks
from indexer.sources.tags import Tags, escaped, tidy_tags

_FFMPEG_NAMES = {
    **{name: name for name in ("title", "performer", "album_artist", "composer", "date", "album")},
    **{name: name for name in ("genre", "language", "publisher", "lyrics", "comment")},
    **dict.fromkeys(("artist", "artists", "author", "ensemble", "conductor"), "performer"),
    **dict.fromkeys(("year", "wm/year", "date_recorded"), "date"),
    **dict.fromkeys(("copyright", "license"), "rights"),
    **dict.fromkeys(("unsyncedlyrics", "wm/lyrics"), "lyrics"),
    "description": "comment",
}
_TINYTAG_NAMES = _FFMPEG_NAMES | {"albumartist": "album_artist"}
_WITH_LISTS = ("mp3", "mov", "asf")  # Of which FFmpeg keeps one value.
_BEXT_FIELDS = {  # EBU Tech 3285.
    "description": slice(0, 256),
    "originator": slice(256, 288),
    "reference": slice(288, 320),
    "date": slice(320, 330),
    "coding_history": slice(602, None),
}
_IXML_NAMES = {
    **{name.upper(): name for name in ("project", "scene", "take", "tape", "note")},
    "LOCATION_NAME": "place",
    "NAME": "track_names",
}
# Not a parser, since recorders write an ampersand bare, and any code page as UTF-8.
_IXML_ELEMENT = re.compile(rf"<({'|'.join(_IXML_NAMES)})>(?:<!\[CDATA\[)?([^<]*?)(?:\]\]>)?</\1>")
_MAX_CHUNK_BYTES = 2**24  # An ID3 chunk may hold a picture.

_Found = Iterator[tuple[str, str]]


def tags_of(path: Path, container: InputContainer, stream: av.AudioStream) -> Tags:
    kind = container.format.name.split(",")[0]
    # Ogg keeps its tags on the stream; elsewhere a stream's title is a label such as "Stereo".
    metadata = stream.metadata if kind == "ogg" else container.metadata
    found = [
        (name, text)
        for key, text in metadata.items()
        if (name := _FFMPEG_NAMES.get(key.lower().partition("-")[0]))  # As in "lyrics-ell".
    ]
    try:
        with path.open("rb") as file:
            more = list(_listed(file) if kind in _WITH_LISTS else _of_chunks(file))
    except OSError as error:
        raise limits.unreadable(error) from error
    if kind == "wav":  # FFmpeg gives bext's description as a comment, and its date as it is.
        said = {text for name, text in more if name == "description"}
        found = [(name, _dashed(text) if name == "date" else text) for name, text in found]
        found = [(name, text) for name, text in found if name != "comment" or text not in said]
    named = tidy_tags(found).keys() - {"performer"}
    return tidy_tags([*found, *((name, text) for name, text in more if name not in named)])


def _listed(file: BinaryIO) -> _Found:
    from tinytag import TinyTag, TinyTagException

    try:
        tags = TinyTag.get(file_obj=file, duration=False).as_dict()
    except TinyTagException:
        return
    for key, texts in tags.items():
        if isinstance(texts, list) and key in _TINYTAG_NAMES:
            yield from ((_TINYTAG_NAMES[key], text) for text in texts)


def _of_chunks(file: BinaryIO) -> _Found:
    for name, start, size in wav_chunks.chunks(file):
        if name in (b"bext", b"iXML", b"id3 ", b"ID3 ") and size <= _MAX_CHUNK_BYTES:
            body = wav_chunks.read_at(file, start, size)
            if name == b"bext":
                for field, place in _BEXT_FIELDS.items():
                    text = escaped(body[place].partition(b"\0")[0])
                    yield field, _dashed(text) if field == "date" else text
            elif name == b"iXML":
                for element, text in _IXML_ELEMENT.findall(escaped(body)):
                    yield _IXML_NAMES[element], html.unescape(text)
            else:
                yield from _listed(io.BytesIO(body))


def _dashed(date: str) -> str:
    """bext lets any of five characters part a date."""
    return re.sub(r"^(\d{4})[_:. /](\d\d)[_:. /](\d\d)$", r"\1-\2-\3", date)
