"""What a file says of itself, as trustworthy text in whatever code page it was written."""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from indexer.sources.limits import MAX_CELL_CHARACTERS

Tags = Mapping[str, Sequence[str]]  # By the names below.

NAMES = (
    *("title", "performer", "album_artist", "composer", "date", "album", "genre", "language"),
    *("publisher", "rights", "lyrics", "comment"),
    *("description", "originator", "reference", "coding_history"),  # Of a Broadcast WAV.
    *("project", "scene", "take", "tape", "note", "place", "track_names"),  # Of iXML.
)
_OF_SEVERAL_LINES = ("lyrics", "comment", "description", "coding_history", "note")
# A bare slash parts two full names, and not "AC/DC".
_BETWEEN_NAMES = re.compile(r"[;\0]| / ")
_FULL_NAMES = re.compile(r"[^/ ]+ [^/]+(/[^/ ]+ [^/]+)+")

# Old programs wrote their own code page, and declared Latin-1 or nothing. As Latin-1, Greek reads
# as whole words of accented letters, and the Turkish ğ, ı and ş read as ð, ý and þ.
_WORD = re.compile("[A-Za-z¢¸-º¼¾-ÿ]+")
_HIGH_LETTERS = re.compile("[^A-Za-z]+")
_TURKISH_LETTERS = frozenset("ÇÐÝÖÞÜçðýöþü")
# As Greek, Cyrillic has the first four, and Chinese the last two.
_NEVER_GREEK = re.compile(r"\wς\w|ΰ.*ΰ|\bΰ|ΰ\b|[ά-ώ][Ά-Ω]\b|\w[―¤¦§¨¬°±΅]\w")
_LOST_LETTERS = re.compile(r"[\ufffd\ud800-\udfff\x00-\x08\x0e-\x1b\x7f-\x9f]")
_QUESTIONED = re.compile(r"\?\?|\w\?\w")  # What a code page makes of letters that it lacks.
# What rippers, recorders and notation programs write when nobody typed anything.
_PLACEHOLDER = re.compile(
    r"(<?unknown( artist| title| album| genre)?>?|untitled( score)?|no (title|artist)"
    r"|various( artists)?|(audio ?)?track)[ _-]*\d*|0000[-:0]*",
    re.IGNORECASE,
)


class Tune(NamedTuple):
    """One of the several in a file of scores."""

    place: int  # In the file, from 0.
    start_s: float
    end_s: float
    digest: str  # Of its notes.
    tags: Tags


def tidy_tags(found: Iterable[tuple[str, str]]) -> dict[str, list[str]]:
    """Names and texts as they were read, less what is blank, a placeholder, garbled or repeated."""
    pairs = [(name, text) for name, text in found if len(text) <= MAX_CELL_CHARACTERS]
    among_greek = any(_is_greek(legacy) for _, text in pairs if (legacy := _legacy_bytes(text)))
    tags: dict[str, list[str]] = {name: [] for name in NAMES}
    for name, text in pairs:
        for part in _values(name, decoded(text, among_greek=among_greek)):
            if (value := _trusted(name, part)) and value not in tags[name]:
                tags[name].append(value)
    return {name: values for name, values in tags.items() if values}


def escaped(data: bytes) -> str:
    """Bytes of no stated encoding, in the form in which FFmpeg's tags come."""
    return data.decode(errors="surrogateescape")


def decoded(text: str, *, among_greek: bool = False) -> str:
    """Text that was read as Latin-1 or `escaped`, in the encoding in which it was written."""
    if (data := _legacy_bytes(text)) is None:
        with suppress(UnicodeError):  # UTF-8 that was declared as Latin-1 cannot be anything else.
            return text.encode("latin-1").decode()
        return text
    has_latin_word = any(_is_mixed(word) for word in _WORD.findall(data.decode("latin-1")))
    if _is_greek(data) or (among_greek and not has_latin_word):
        greek = data.decode("cp1253", "replace")
        return "" if _NEVER_GREEK.search(greek) else greek
    return data.decode("cp1254", "replace")  # It is Western European too, less Icelandic.


def _legacy_bytes(text: str) -> bytes | None:
    """None if it is surely Unicode."""
    for encoding, errors in (("latin-1", "strict"), ("utf-8", "surrogateescape")):
        with suppress(UnicodeEncodeError):
            data = text.encode(encoding, errors)
            return None if escaped(data) == data.decode(errors="replace") else data
    return None


def _is_greek(data: bytes) -> bool:
    """Statistical detectors need more than the few letters of a name, or a pair of initials."""
    words = _WORD.findall(data.decode("latin-1"))
    shortest_word = 2 if any(min(word) <= "z" for word in words) else 1
    greek = latin = 0
    for word in words:
        for run in _HIGH_LETTERS.findall(word):
            is_long = len(run) >= (3 if _is_mixed(word) else shortest_word)
            if is_long and not _TURKISH_LETTERS.issuperset(run):
                greek += len(run)
            elif _is_mixed(word):
                latin += len(run)
    return greek > latin


def _is_mixed(word: str) -> bool:
    return min(word) <= "z" < max(word)


def _values(name: str, text: str) -> list[str]:
    if name != "performer":
        return text.split("\0")
    parts = (each.strip() for each in _BETWEEN_NAMES.split(text))
    return [
        x for each in parts for x in (each.split("/") if _FULL_NAMES.fullmatch(each) else [each])
    ]


def _trusted(name: str, text: str) -> str | None:
    lines = [" ".join(line.split()) for line in text.strip("\ufeff").strip().splitlines()]
    is_long = name in _OF_SEVERAL_LINES
    text = ("\n" if is_long else " ").join(lines)
    is_garbled = text.count("?") > len(text) / 3 if is_long else _QUESTIONED.search(text)
    if is_garbled or _LOST_LETTERS.search(text) or _PLACEHOLDER.fullmatch(text):
        return None
    return unicodedata.normalize("NFC", text)
