"""Whole rows as JSON, so that removing, merging and undoing cover tables that they do not know."""

import sqlite3
from contextlib import suppress
from typing import Any

from indexer.store.database import Database

Row = dict[str, Any]

# Logged value by value, or computed again. Every other table is taken to be curated.
_NOT_AS_ROWS = ("item_values", "corrections", "item_features", "computed_values", "holds")


def references_to_items(database: Database) -> list[tuple[str, str]]:
    """Each curated table and column that holds an item's id."""
    found = database.execute(
        'SELECT name, "from" FROM sqlite_master, pragma_foreign_key_list(name)'
        " WHERE type = 'table' AND \"table\" = 'items' ORDER BY 1, 2"
    )
    return [(table, column) for table, column in found if table not in _NOT_AS_ROWS]


def select(database: Database, table: str, column: str, value: str) -> list[Row]:
    found = database.execute(f"SELECT * FROM {quoted(table)} WHERE {quoted(column)} = ?", [value])
    return [
        {
            name: {"hex": cell.hex()} if isinstance(cell, bytes) else cell
            for name, cell in dict(row).items()
        }
        for row in found
    ]


def exists(database: Database, table: str, row: Row) -> bool:
    return bool(database.value(f"SELECT 1 FROM {quoted(table)} WHERE {_same(row)}", _cells(row)))


def delete(database: Database, table: str, rows: list[Row]) -> None:
    for row in rows:
        database.execute(f"DELETE FROM {quoted(table)} WHERE {_same(row)}", _cells(row))


def insert(database: Database, table: str, rows: list[Row]) -> list[Row]:
    """Add the rows whose place is not taken and whose subjects still exist, and give those."""
    added = []
    for row in rows:
        names, marks = ", ".join(map(quoted, row)), ", ".join("?" * len(row))
        sql = f"INSERT INTO {quoted(table)} ({names}) VALUES ({marks})"
        with suppress(sqlite3.IntegrityError):
            database.execute(sql, _cells(row))
            added.append(row)
    return added


def _same(row: Row) -> str:
    return " AND ".join(f"{quoted(name)} IS ?" for name in row)


def _cells(row: Row) -> list[Any]:
    return [bytes.fromhex(cell["hex"]) if isinstance(cell, dict) else cell for cell in row.values()]


def quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'
