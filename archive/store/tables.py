"""Whole tables, as the schema describes them. A table that is added later needs no code here."""

import json
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from graphlib import TopologicalSorter

from archive.store.rows import Row, quoted
from indexer.store.database import IN_LIST, Database

Chosen = Mapping[str, Collection[object]]  # For some tables, the keys of the rows that are wanted.

# Computed again, as are all that begin with "search_". Every other table goes into a bag.
_DERIVED = (
    *("analysed", "item_features", "computed_values", "sound_keys", "revision"),
    *("holds", "holds_pending", "authorities_pending", "authority_revision"),
    *("classifiers", "classified", "clustering", "cluster_places"),
    *("family_searches", "family_links", "family_reaches", "family_pending"),
    *("publication", "published_items", "published_spans"),
)
# References that the schema cannot declare, since what they name may be gone, or is only a bound.
_UNDECLARED = {
    "imported_cells": {"item_id": "items", "entry": "change_sets", "after_entry": "change_sets"},
    "same_sound": {"last_decision": "decisions"},
    "decisions": {"lifts_after": "decisions"},
}


@dataclass(frozen=True)
class Table:
    name: str
    columns: tuple[str, ...]
    key: tuple[str, ...]
    is_numbered: bool  # Its key is a number, which another archive gives to something else.
    references: Mapping[str, str]  # The table to which each column refers.

    def refers_to(self, *tables: str) -> bool:
        return any(each in tables for each in self.references.values())


def kept_tables(database: Database) -> dict[str, Table]:
    """Those that cannot be computed again, each after those that it refers to."""
    names = database.column(
        "SELECT name FROM sqlite_master WHERE type = 'table'"
        " AND name NOT GLOB 'sqlite_*' AND name NOT GLOB 'search_*'"
    )
    found = {name: _table(database, name) for name in names if name not in _DERIVED}
    needs = {x.name: set(x.references.values()) - {x.name} for x in found.values()}
    order = TopologicalSorter({name: sorted(needs[name]) for name in found}).static_order()
    return {name: found[name] for name in order if name in found}


def read(database: Database, table: Table, chosen: Chosen | None = None) -> Iterator[Row]:
    """The rows that are chosen, and refer to none that are not."""
    names = {**table.references, **dict.fromkeys(table.key[:1], table.name)}
    limits = [
        (column, parent)
        for column, parent in {*table.references.items(), *names.items()}
        if parent in (chosen or ())
    ]
    tests = (
        f"({quoted(x)} {IN_LIST}{'' if x in table.key else f' OR {quoted(x)} IS NULL'})"
        for x, _ in limits
    )
    cursor = database.execute(
        f"SELECT {_listed(table)} FROM {quoted(table.name)} WHERE {' AND '.join(tests) or 'true'}"
        + (f" ORDER BY {quoted(table.key[0])}" if table.is_numbered else ""),
        [json.dumps(list((chosen or {})[parent])) for _, parent in limits],
    )
    return (dict(zip(table.columns, row, strict=True)) for row in cursor)


def write(database: Database, table: Table, rows: Iterable[Row]) -> None:
    """A row whose place is taken is left out."""
    marks = ", ".join("?" * len(table.columns))
    database.execute_many(
        f"INSERT INTO {quoted(table.name)} ({_listed(table)}) VALUES ({marks})"
        " ON CONFLICT DO NOTHING",
        ([row[column] for column in table.columns] for row in rows),
    )


def last_number(database: Database, table: Table) -> int:
    select = f"SELECT coalesce(max({quoted(table.key[0])}), 0) FROM {quoted(table.name)}"
    return database.value(select)


@contextmanager
def without_triggers(database: Database) -> Iterator[None]:
    """So that rows are stored just as they are given. Call it inside a transaction."""
    triggers = database.tuples("SELECT name, sql FROM sqlite_master WHERE type = 'trigger'")
    for name, _ in triggers:
        database.execute(f"DROP TRIGGER {quoted(name)}")
    yield
    for _, sql in triggers:
        database.execute(sql)


def _table(database: Database, name: str) -> Table:
    columns = database.tuples("SELECT name, type, pk FROM pragma_table_info(?)", (name,))
    key = sorted((each for each in columns if each[2]), key=lambda each: each[2])
    declared = database.tuples('SELECT "from", "table" FROM pragma_foreign_key_list(?)', (name,))
    references = dict(reversed(declared)) | _UNDECLARED.get(name, {})
    return Table(
        name=name,
        columns=tuple(each[0] for each in columns),
        key=tuple(each[0] for each in key),
        is_numbered=[x[1] for x in key] == ["INTEGER"] and key[0][0] not in references,
        references=references,
    )


def _listed(table: Table) -> str:
    return ", ".join(map(quoted, table.columns))
