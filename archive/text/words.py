"""Words as a search sees them: folded, and also spelled by their sound in Latin letters."""

import re
from functools import lru_cache

from archive.text.folding import fold

_WORD = re.compile(r"[^\W_]+")
_GREEK_LETTERS = str.maketrans("αβγδεζηθικλμνοπρστυφχω", "avgdezitiklmnoprstyfho") | {
    ord("ξ"): "ks",
    ord("ψ"): "ps",
}
# What the usual romanisations of Greek, and Turkish spelling, write in several ways.
_SAME_SOUND = {
    **dict.fromkeys(("ou", "u"), "ou"),
    **dict.fromkeys(("ei", "oi", "ey", "oy", "yi", "y"), "i"),
    **dict.fromkeys(("ai", "ay"), "e"),
    **dict.fromkeys(("au", "af", "aph"), "av"),
    **dict.fromkeys(("eu", "ef", "eph"), "ev"),
    **dict.fromkeys(("tsh", "tch", "tz", "ts", "dj", "dz"), "c"),
    **dict.fromkeys(("ch", "kh"), "h"),
    **dict.fromkeys(("gk", "ng", "gh"), "g"),
    **dict.fromkeys(("nt", "nd", "dh"), "d"),
    **dict.fromkeys(("mp", "mb"), "b"),
    "nth": "nt",
    "mph": "mf",
    "mps": "mps",
    "ph": "f",
    "th": "t",
    "sh": "s",
    "x": "ks",
    "q": "k",
    "w": "o",
}
_SPELLINGS = re.compile("|".join(sorted(_SAME_SOUND, key=len, reverse=True)))
_DOUBLED = re.compile(r"([a-z])(?=\1)")
_CACHED_WORDS = 2**17


def words_of(text: str) -> list[str]:
    return _WORD.findall(fold(text))


def sound_of(word: str) -> str:
    """One spelling for τηλλυρκωτισσα, tillyrkotissa and tilirkotissa. Takes a folded word."""
    if not word.isascii():
        word = word.replace("ου", "ou").replace("αυ", "au").replace("ευ", "eu").replace("νθ", "nth")
        word = word.translate(_GREEK_LETTERS)
    return _DOUBLED.sub("", _SPELLINGS.sub(_respell, _DOUBLED.sub("", word)))


def _respell(found: re.Match[str]) -> str:
    return _SAME_SOUND[found[0]]


def indexed_words(folded: str) -> str:
    """Every word of a folded text in both spellings."""
    return " ".join(
        [each if each.isdigit() else _spellings(each) for each in _WORD.findall(folded)]
    )


@lru_cache(_CACHED_WORDS)
def _spellings(word: str) -> str:
    return word if (sound := sound_of(word)) == word else f"{word} {sound}"
