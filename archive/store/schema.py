"""Opens `archive.db`, and brings its format up to date."""

import sqlite3
from contextlib import closing
from pathlib import Path

from indexer.errors import FonesError
from indexer.store.database import DATABASE_NAME, Database

APPLICATION_ID = int.from_bytes(b"Fone")
# The scripts in folder N, by name, turn format N - 1 into N. Once released, they never change.
MIGRATIONS = tuple(Path(__file__).with_name(name) for name in ("format_1", "format_2"))
OLDEST_SQLITE = (3, 35)  # The first with RETURNING.


def open_database(folder: Path, *, create: bool = False) -> Database:
    if sqlite3.sqlite_version_info < OLDEST_SQLITE:
        raise FonesError(
            f"Fones needs SQLite {'.'.join(map(str, OLDEST_SQLITE))} or later, and this Python "
            f"has {sqlite3.sqlite_version}; install a newer Python"
        )
    if create:
        folder.mkdir(parents=True, exist_ok=True)
    elif not (folder / DATABASE_NAME).is_file():
        raise FonesError(
            f"{folder}: there is no archive here; make one with `archive ingest`, "
            "or name another with --archive"
        )
    try:
        with closing(Database(folder)) as database:
            if _format(database) < len(MIGRATIONS):
                _migrate(database)
        return Database(folder)
    except sqlite3.DatabaseError as error:
        raise FonesError(f"{folder / DATABASE_NAME}: cannot be opened ({error})") from error


def _format(database: Database) -> int:
    application, version, has_tables = database.execute(
        "SELECT *, EXISTS (SELECT 1 FROM sqlite_master)"
        " FROM pragma_application_id, pragma_user_version"
    ).fetchone()
    if has_tables and application != APPLICATION_ID:
        raise FonesError(f"{database.path}: this database is not a Fones archive")
    if version > len(MIGRATIONS):
        raise FonesError(
            f"{database.folder}: this archive has format {version}, and this release reads up to "
            f"format {len(MIGRATIONS)}; upgrade Fones to open it"
        )
    return version


def _migrate(database: Database) -> None:
    with database.writing():
        found = _format(database)  # Another process may have been first.
        if 0 < found < len(MIGRATIONS):
            with closing(sqlite3.connect(database.folder / f"archive.format-{found}.db")) as copy:
                database.connection.backup(copy)
        database.execute("PRAGMA journal_mode = WAL")
        for version, folder in enumerate(MIGRATIONS[found:], start=found + 1):
            scripts = (each.read_text("utf-8") for each in sorted(folder.glob("*.sql")))
            database.connection.executescript(
                f"BEGIN IMMEDIATE; {';'.join(scripts)};"
                f"PRAGMA application_id = {APPLICATION_ID};"
                f"PRAGMA user_version = {version}; COMMIT;"
            )
