"""A connection to `archive.db`, which admits one writer at a time."""

import os
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from itertools import chain
from operator import itemgetter
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import quote

from indexer.errors import FonesError

if TYPE_CHECKING:
    from filelock import BaseFileLock

DATABASE_NAME = "archive.db"
LOCK_NAME = "writer.lock"
IN_LIST = "IN (SELECT value FROM json_each(?))"  # Its parameter is a JSON list, of any length.
WRITER_WAIT_S = 30.0  # Outlasts an edit or an update of the index, but not another ingest.
_ROWS_A_STATEMENT = 500
_CACHE_KIB = 128_000  # Holds the indexes that a large import writes all over.


class ArchiveBusyError(FonesError):
    """Another process is writing to the archive."""


def disk_full(folder: Path, cause: Exception) -> FonesError:
    return FonesError(
        f"{folder}: the disk is full or cannot be written ({cause}). Nothing that was finished is "
        "lost: make room, and run the command again"
    )


class Database:
    """One connection to an archive, for one thread."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder.resolve()
        self.path = self.folder / DATABASE_NAME
        self.before_commit: list[Callable[[Database], None]] = []
        self.writable = os.access(self.folder, os.W_OK)
        self.connection = self._connect("rwc") if self.writable else self.reader()
        self.connection.row_factory = sqlite3.Row
        self.execute("PRAGMA foreign_keys = ON")
        self.execute(f"PRAGMA cache_size = -{_CACHE_KIB}")
        self.execute("PRAGMA temp_store = MEMORY")  # Else each statement's journal is a file.

    def close(self) -> None:
        self.connection.close()

    def reader(self) -> sqlite3.Connection:
        """A new connection that cannot write."""
        # On read-only media SQLite cannot make the side files with which it watches for writers.
        frozen = not self.writable and not self.path.with_name(f"{DATABASE_NAME}-wal").exists()
        return self._connect("ro&immutable=1" if frozen else "ro")

    def execute(self, sql: str, parameters: Sequence[Any] = ()) -> sqlite3.Cursor:
        return self.connection.execute(sql, parameters)

    def execute_many(self, sql: str, rows: Iterable[Sequence[Any]]) -> None:
        self.connection.executemany(sql, rows)

    def value(self, sql: str, parameters: Sequence[Any] = ()) -> Any:
        """The first column of the first row, or None."""
        row = self.execute(sql, parameters).fetchone()
        return row[0] if row else None

    def column(self, sql: str, parameters: Sequence[Any] = ()) -> list[Any]:
        return list(map(itemgetter(0), self.tuples(sql, parameters)))

    def tuples(self, sql: str, parameters: Sequence[Any] = ()) -> list[Any]:
        """All rows, as plain tuples: quicker than named rows where there are many."""
        cursor = self.connection.cursor()
        cursor.row_factory = None
        return cursor.execute(sql, parameters).fetchall()

    def insert(self, table: str, rows: Sequence[Sequence[Any]]) -> None:
        """Add many rows. Sharing statements among them is thrice as fast as `executemany`."""
        for first in range(0, len(rows), _ROWS_A_STATEMENT):
            some = rows[first : first + _ROWS_A_STATEMENT]
            marks = ", ".join([f"({', '.join('?' * len(some[0]))})"] * len(some))
            self.execute(f"INSERT INTO {table} VALUES {marks}", list(chain.from_iterable(some)))

    @property
    def revision(self) -> str:
        """A token that changes whenever an index built from features may have become stale."""
        return self.value("SELECT token FROM revision")

    @contextmanager
    def writing(self, *, wait_s: float | None = None) -> Iterator[None]:
        """Be the only writer. The lock is re-entrant, and dies with its process."""
        from filelock import Timeout

        if not self.writable:
            raise FonesError(f"{self.folder}: this archive is read-only")
        try:
            self._lock.acquire(timeout=WRITER_WAIT_S if wait_s is None else wait_s)
        except Timeout:
            raise ArchiveBusyError(
                f"{self.folder}: another command is writing to this archive; "
                "try again when it has finished"
            ) from None
        try:
            yield
        finally:
            self._lock.release()

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Write all or nothing. Inside another transaction, it is committed with that one."""
        if self.connection.in_transaction:
            with self.writing(), self.snapshot():
                yield
            return
        try:
            with self.writing(), self.connection:
                self.execute("BEGIN IMMEDIATE")
                yield
                for finish in self.before_commit:
                    finish(self)
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode & 0xFF not in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR):
                raise
            raise disk_full(self.folder, error) from error

    @contextmanager
    def snapshot(self, *, keep: bool = True) -> Iterator[None]:
        """Read the archive as it is at one moment. A failure takes back what was written."""
        self.execute("SAVEPOINT snapshot")
        try:
            yield
        except BaseException:
            keep = False
            raise
        finally:
            if self.connection.in_transaction:  # A full disk has already rolled all of it back.
                if not keep:
                    self.execute("ROLLBACK TO snapshot")
                self.execute("RELEASE snapshot")

    def _connect(self, mode: str) -> sqlite3.Connection:
        uri = f"file:{quote(os.fsencode(self.path))}?mode={mode}"
        return sqlite3.connect(uri, uri=True, isolation_level=None, timeout=WRITER_WAIT_S)

    @cached_property
    def _lock(self) -> "BaseFileLock":
        from filelock import FileLock  # It loads asyncio, which readers need not wait for.

        return FileLock(self.folder / LOCK_NAME)
