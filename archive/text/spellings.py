"""How Greek and Turkish words sound, and the other ways in which people type them.

Every function takes one folded word.
"""

import re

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

# A word that one of these fits is also said in that way. They work only in this direction, and on
# little but Greek letters, since in Turkish "gel" is not "yel".
_ALSO_SAID = [
    (re.compile(pattern), other)
    for pattern, other in (
        ("γ(?=[εηιυ]|αι|οι)|g(?=i[aeou])", "y"),  # γιασεμί, yiasemi; Agios, Ayios
        ("(?<=[αa])[γgy](?=[ιi][αοao])", ""),  # Παναγία, Παναΐα
        ("(?:τ[ζσ]|tz|dj|j)[ιi](?=[αεοωaeo])", "τζ"),  # Cypriot: τζιαι, τζαι
        ("(?<!χα)τζ(?=[εηιυ]|αι|οι)", "κ"),  # τζαι, και
        ("σι(?=ε|αι)", "χ"),  # σιέρι, χέρι
        ("^σι(?=[αο])|σι(?=ε|αι)", "σ"),  # Σιακαλλής, Shakallis
        ("(?<=[αa])(?=ου|ou)", "γ"),  # τραούδι, τραγούδι
        ("(?<=...[αεηιουω])ν$", ""),  # γιασεμίν, γιασεμί
    )
]
_ANY_ALSO_SAID = re.compile("|".join(pattern.pattern for pattern, _ in _ALSO_SAID))

# Greeklish by the look of the letters, or by the Greek keyboard: "agaph", "xoros", "8alassa".
_BY_LOOK = str.maketrans("abvgdezh89iklmn3joprstuyfxw4", "αββγδεζηθθικλμνξξοπρστυυφχωψ")
_HARD_OR_SOFT = {"g": "y", "y": "g"}
# The cases, the plural, and "from" a place, with the vowels that folding leaves.
_TURKISH_ENDING = re.compile(
    "(?:l[ae]r)?(?:n?[iu]n|n?[dt][ae](?:n|ki)?|[ny]?[aeiu]|y?l[ae]|l[iu])|l[ae]r"
)
_SHORTEST_STEM = 3


def sound_of(word: str) -> str:
    """One spelling for τηλλυρκωτισσα, tillyrkotissa and tilirkotissa."""
    if not word.isascii():
        word = word.replace("ου", "ou").replace("αυ", "au").replace("ευ", "eu").replace("νθ", "nth")
        word = word.translate(_GREEK_LETTERS)
    return _DOUBLED.sub("", _SPELLINGS.sub(_respell, _DOUBLED.sub("", word)))


def _respell(found: re.Match[str]) -> str:
    return _SAME_SOUND[found[0]]


def sounds_of(word: str) -> list[str]:
    """`sound_of` the word, and of its other pronunciations. Two words match if they share one."""
    if not _ANY_ALSO_SAID.search(word):
        return [sound_of(word)]
    said = [word]
    for pattern, other in _ALSO_SAID:
        said += [pattern.sub(other, each) for each in said if pattern.search(each)]
    return list(dict.fromkeys(map(sound_of, said)))


def other_readings(word: str) -> list[str]:
    """What else Latin letters may have meant. These match too much to be tried at first."""
    if not word.isascii() or word.isdigit():
        return []
    plain = word.replace("ps", "ψ").replace("ks", "ξ").replace("ch", "χ")
    return [
        *(each.translate(_BY_LOOK) for each in (plain, plain.replace("th", "θ"))),
        word.replace("x", "h").replace("b", "v").replace("8", "th").replace("j", "tz"),
        re.sub("[gy](?=[ei])", lambda found: _HARD_OR_SOFT[found[0]], word),
    ]


def stems_of(word: str) -> list[str]:
    """What is left without a Turkish ending, or without the last n of Cypriot Greek."""
    ends = range(max(_SHORTEST_STEM, len(word) - len("lardaki")), len(word))
    return [word[:n] for n in ends if word[n:] == "n" or _TURKISH_ENDING.fullmatch(word[n:])]
