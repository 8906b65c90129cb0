"""Keeps the tables behind search in step with the catalogue.

SQLite cannot fold Greek or Turkish, so triggers only list the items that have changed, and
`update_index` runs before each commit.
"""

import sqlite3
import struct
from collections import defaultdict
from contextlib import suppress
from functools import cache

from archive.store import items, search, values
from archive.store.fields import field_for, is_facet, year_field
from archive.text.folding import fold
from archive.text.words import indexed_words
from archive.text.years import decades_of, years_of
from indexer.store.database import Database
from indexer.store.locks import ArchiveBusyError

_BATCH_ITEMS = 1_000
_ONLY_FACETS = ("access", "kind", "decade")
_COLUMNS = ("id", "is_container", "title", "file_performer", "kind", "access", "stem")

# What one value adds: words to the titles and to the rest, and for a facet its key and its term.
_Indexed = tuple[str, str, str | None, int]


def catch_up(database: Database) -> None:
    """Index what was written with plain SQL, if nobody else is writing."""
    if database.writable and search.pending(database):
        with suppress(ArchiveBusyError), database.writing(wait_s=0), database.transaction():
            update_index(database)


def repair(database: Database) -> None:
    """Build the index of words again if it is damaged, which SQLite's own check does not see."""
    with suppress(ArchiveBusyError), database.writing(wait_s=0), database.transaction():
        search.repair(database)


def update_index(database: Database) -> None:
    """Call it inside a transaction."""
    if pending := search.pending(database):
        writer = _Writer(database)
        for first in range(0, len(pending), _BATCH_ITEMS):
            writer.replace(pending[first : first + _BATCH_ITEMS])


class _Writer:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._year_field = year_field(database)
        self._of_value = cache(self._index_value)
        self._of_date = cache(self._index_date)

    def replace(self, item_ids: list[str]) -> None:
        indexed: dict[str, list[_Indexed]] = defaultdict(list)
        entered: dict[str, dict[str | None, str]] = defaultdict(dict)
        for item_id, field, value, computed in values.of_items(self._database, item_ids):
            if field != "title":
                indexed[item_id].append(self._of_value(field, value, computed))
            if not computed:
                entered[item_id][field] = value
        rows = [
            self._row(item, indexed[item["id"]], entered[item["id"]])
            for item in items.overviews(self._database, item_ids, *_COLUMNS)
            if not item["is_container"]
        ]
        search.replace(self._database, item_ids, rows)

    def _row(
        self, item: sqlite3.Row, indexed: list[_Indexed], entered: dict[str | None, str]
    ) -> search.Indexed:
        item_id, _, title, tag, kind, access, stem = item
        if tag and "performer" not in entered:
            indexed += [
                self._of_value("performer", x, False) for x in field_for("performer").split(tag)
            ]
        years, decades = self._of_date(entered.get("date") or entered.get(self._year_field, ""))
        indexed += [*decades, self._of_value("access", access, False)]
        indexed += [self._of_value("kind", kind, False)] if kind else []
        other_titles, rest, keys, terms = zip(*indexed, strict=True)
        distinct = dict(zip(keys, terms, strict=True))  # Two spellings of one value count once.
        distinct.pop(None, None)
        title_key = fold(title or "")
        return search.Indexed(
            item_id,
            title_key or None,
            *years,
            terms=struct.pack(f"<{len(distinct)}i", *distinct.values()),
            titles=" ".join((indexed_words(title_key), *other_titles)),
            rest=" ".join((item_id, indexed_words(fold(stem or "")), *rest)),
        )

    def _index_date(self, date: str) -> tuple[tuple[int | None, int | None], list[_Indexed]]:
        if years := years_of(date):
            return years, [self._of_value("decade", each, False) for each in decades_of(*years)]
        return (None, None), []

    def _index_value(self, field: str, value: str, computed: bool) -> _Indexed:
        key = fold(value)
        words = "" if computed or field in _ONLY_FACETS else indexed_words(key)
        if not is_facet(field):
            return (words, "", None, 0) if field == "other_titles" else ("", words, None, 0)
        term = search.term_id(self._database, field, value, computed, key)
        return "", words, f"{field} {key}", term
