"""From what a person typed to an expression for SQLite's FTS5.

Every word is quoted, so that none can be an operator.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property

from archive.catalogue.search.index import ID_MARK, term_word
from archive.text.spellings import other_readings, sound_of, sounds_of, stems_of
from archive.text.terms import TERMS
from archive.text.words import words_of

_SHORTEST_SOUND_PREFIX = 3  # "ney" sounds as "ni", which must not find every Nikos.
_SHORTEST_ID_PREFIX = 6


@dataclass(frozen=True)
class Typed:
    compounds: Sequence[tuple[str, ...]]
    loosely: bool = False  # Whether other readings and bare stems match too.

    def expression(self, star: str) -> str:
        """All the words, each as typed or by its sound; with a star, as the beginnings of words."""
        return " AND ".join(self._compound(parts, star) for parts in self.compounds)

    def _compound(self, parts: tuple[str, ...], star: str) -> str:
        whole = list(self._ways("".join(parts), star))
        if len(parts) > 1:
            whole.append(" AND ".join(_any(self._ways(each, star)) for each in parts))
        return _any(whole)

    def _ways(self, word: str, star: str) -> Iterator[str]:
        yield f'"{word}"{star}'
        if len(word) >= _SHORTEST_ID_PREFIX:
            yield f'"{ID_MARK}{word}"{star}'
        for reading in (word, *(other_readings(word) if self.loosely else ())):
            yield f'"{term_word(reading)}"'
            for sound in sounds_of(reading):
                if sound != word:
                    yield f'"{sound}"{star if len(sound) >= _SHORTEST_SOUND_PREFIX else ""}'
        for stem in stems_of(word) if self.loosely else ():
            yield from (f'"{stem}"', f'"{sound_of(stem)}"', f'"{term_word(stem)}"')
        yield from (f'"{term}"' for name, term in self._terms if sound_of(word) in name)

    @cached_property
    def _terms(self) -> list[tuple[frozenset[str], str]]:
        """Those that are named in full: "çok" alone does not ask for "çok sesli"."""
        sounds = {sound_of(word) for parts in self.compounds for word in parts}
        return [(name, term) for name, term in _names_of_terms() if name <= sounds]


def _any(ways: Iterable[str]) -> str:
    return f"({' OR '.join(dict.fromkeys(ways))})"


@cache
def _names_of_terms() -> list[tuple[frozenset[str], str]]:
    """The sounds of a term's name in each language, and the word under which it is indexed."""
    return [
        (frozenset(map(sound_of, words_of(name))), term_word(term))
        for term, translated in TERMS.items()
        for name in (term, *translated)
    ]
