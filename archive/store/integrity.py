"""The database file as a whole: its faults, and a copy of it from one moment."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from archive.store.locations import Locations
from indexer.errors import FonesError
from indexer.store.database import Database


def database_faults(database: Database) -> Iterator[str]:
    try:
        yield from (each for each in database.column("PRAGMA integrity_check(10)") if each != "ok")
        for table in sorted(set(database.column("PRAGMA foreign_key_check"))):
            yield f"rows of {table} refer to rows that do not exist"
    except sqlite3.DatabaseError as error:
        yield str(error)


def write_backup(database: Database, path: Path) -> None:
    try:
        with closing(sqlite3.connect(path)) as copy:
            database.connection.backup(copy)  # In one step, and so from one moment.
            if (fault := copy.execute("PRAGMA quick_check(1)").fetchone()[0]) != "ok":
                raise FonesError(
                    f"the archive's database is damaged ({fault}); keep your last backup"
                )
            Locations(database).pin_roots(copy)
    except sqlite3.DatabaseError as error:
        raise FonesError(f"the backup could not be made ({error})") from error
