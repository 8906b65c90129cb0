"""The `search_*` tables, behind text search, years and facets."""

import json
import sqlite3
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from indexer.store.database import IN_LIST, Database

ORDERS = {
    "relevance": "score DESC, title_key IS NULL, title_key",
    "title": "title_key IS NULL, title_key",
    "year": "first_year IS NULL, first_year, last_year, title_key",
    "-year": "last_year DESC, first_year DESC, title_key",
}
_MATCHING = "number IN (SELECT rowid FROM search_words WHERE search_words MATCH ?{})"
_MOST_ROWS = 2**62  # SQLite's integers have 64 bits.


class Indexed(NamedTuple):
    item_id: str
    title_key: str | None
    first_year: int | None
    last_year: int | None
    terms: bytes  # Ids of terms, as little-endian 32-bit integers.
    titles: str  # Words.
    rest: str


def pending(database: Database) -> list[str]:
    return database.column("SELECT item_id FROM search_pending")


def replace(database: Database, item_ids: Sequence[str], indexed: Sequence[Indexed]) -> None:
    batch, old = (json.dumps(item_ids),), f"FROM search_items WHERE item_id {IN_LIST}"
    database.execute(f"DELETE FROM search_words WHERE rowid IN (SELECT number {old})", batch)
    database.execute(f"DELETE {old}", batch)
    database.execute(f"DELETE FROM search_pending WHERE item_id {IN_LIST}", batch)
    first = database.value("SELECT coalesce(max(number), 0) + 1 FROM search_items")
    rows = list(enumerate(indexed, start=first))
    database.insert("search_items", [(number, *item) for number, (*item, _, _) in rows])
    words = [(number, each.titles, each.rest) for number, each in rows]
    database.insert("search_words (rowid, titles, rest)", words)


def repair(database: Database) -> None:
    try:
        database.execute("INSERT INTO search_words (search_words) VALUES ('integrity-check')")
    except sqlite3.DatabaseError:
        database.execute("INSERT INTO search_words (search_words) VALUES ('rebuild')")


def term_id(database: Database, field: str, value: str, computed: bool, key: str) -> int:
    of = (field, value, computed)
    return database.value(
        "SELECT id FROM search_terms WHERE field = ? AND value = ? AND computed = ?", of
    ) or database.value(
        "INSERT INTO search_terms VALUES (NULL, ?, ?, ?, ?) RETURNING id", (*of, key)
    )


def terms_of(database: Database, field: str) -> list[tuple[int, str, bool, str]]:
    """Id, value, whether it is computed, and the value without case or accents."""
    select = "SELECT id, value, computed, key FROM search_terms WHERE field = ?"
    return database.tuples(select, (field,))


def items_dated(database: Database, first_year: int, last_year: int) -> list[str]:
    select = "SELECT item_id FROM search_items WHERE last_year >= ? AND first_year <= ?"
    return database.column(select, (first_year, last_year))


@dataclass(frozen=True)
class Matching:
    """The items that fit. The expressions are FTS5's, and are empty where all items do."""

    database: Database
    begun: str  # Of the beginnings of words.
    whole: str
    only: Collection[str] | None

    def page(self, sort: str, top: int, offset: int) -> list[tuple[str, float]]:
        """Item and score."""
        score = f"CASE WHEN {_MATCHING.format(3)} THEN 1.0 WHEN {_MATCHING.format(4)} THEN 0.75"
        return self._select(
            f"item_id, {score + ' ELSE 0.5 END' if self.begun else '1.0'} AS score",
            f"ORDER BY {ORDERS[sort]}, item_id LIMIT ?5 OFFSET ?6",
            *(f"titles: ({each})" for each in (self.whole, self.begun)),
            *(min(each, _MOST_ROWS) for each in (top, offset)),
        )

    def terms(self) -> list[bytes]:
        return [terms for (terms,) in self._select("terms")]

    def count(self) -> int:
        if self.begun and self.only is None:
            return self.database.value("SELECT count(*) FROM search_words(?)", (self.begun,))
        ((count,),) = self._select("count(*)")
        return count

    def _select(self, columns: str, ending: str = "", *parameters: object) -> list:
        only = None if self.only is None else json.dumps(list(self.only))
        among = "?2 IS NULL" if only is None else "item_id IN (SELECT value FROM json_each(?2))"
        where = f"{_MATCHING.format(1) if self.begun else 'true'} AND {among}"
        select = f"SELECT {columns} FROM search_items WHERE {where} {ending}"
        return self.database.tuples(select, (self.begun, only, *parameters))
