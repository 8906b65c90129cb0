"""`documents`: files in custody that are no recordings, and the tables that attach them."""

import json
import os
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from archive.store.locations import sha256_of
from indexer.store.database import IN_LIST, Database

OWN_FOLDER = "attached-documents"  # For those that were sent to the site. Nothing derives it.


class Attachments(NamedTuple):
    """A curated table, which is changed as whole rows."""

    table: str
    holder: str  # The column of the item or the person.


OF_ITEMS = Attachments("item_documents", "item_id")
OF_PEOPLE = Attachments("person_documents", "person_id")
ATTACHMENTS = (OF_ITEMS, OF_PEOPLE)
_ATTACHED = " UNION ".join(f"SELECT document_id FROM {each.table}" for each in ATTACHMENTS)


@dataclass(frozen=True)
class DocumentFile:
    id: str
    name: str
    sha256: str
    size: int
    modified_ns: int
    status: str  # "present", "changed" or "missing", when it was last looked at.
    source: Path

    def is_intact(self) -> bool:
        """It is read only if its size or its time has changed."""
        with suppress(OSError):
            now = self.source.stat()
            if (now.st_size, now.st_mtime_ns) == (self.size, self.modified_ns):
                return self.status != "changed"
            return now.st_size == self.size and sha256_of(self.source) == self.sha256
        return False


def put(database: Database, document_id: str, name: str, sha256: str, path: Path) -> None:
    """Add a document, or note that it is now here."""
    now, folder = path.stat(), database.folder
    beside = Path(os.path.relpath(path, folder)).as_posix() if path.drive == folder.drive else None
    absolute = None if path.parent == folder / OWN_FOLDER else str(path)
    database.execute(
        "INSERT INTO documents VALUES (?1, ?2, ?3, ?4, datetime(), ?5, ?6, ?7, 'present')"
        " ON CONFLICT DO UPDATE"
        " SET path = ?5, path_from_archive = ?6, modified_ns = ?7, status = 'present'",
        (document_id, name, sha256, now.st_size, absolute, beside, now.st_mtime_ns),
    )


def set_place(
    database: Database, document_id: str, path: str | None, from_archive: str | None
) -> None:
    """Where it is expected, whether or not it is there now."""
    update = "UPDATE documents SET path = ?, path_from_archive = ? WHERE id = ?"
    database.execute(update, (path, from_archive, document_id))


def set_status(database: Database, document_id: str, status: str) -> None:
    database.execute("UPDATE documents SET status = ? WHERE id = ?", (status, document_id))


def files(database: Database, ids: Collection[str] | None = None) -> dict[str, DocumentFile]:
    """These, or all that are attached to something."""
    among, listed = (f"IN ({_ATTACHED})", []) if ids is None else (IN_LIST, [json.dumps([*ids])])
    rows = database.tuples(
        "SELECT id, name, sha256, size, modified_ns, status, path, path_from_archive"
        f" FROM documents WHERE id {among} ORDER BY name, id",
        listed,
    )
    return {
        document_id: DocumentFile(
            document_id, name, sha256, size, time, status, _source(database, *paths)
        )
        for document_id, name, sha256, size, time, status, *paths in rows
    }


def is_attached(database: Database, document_id: str) -> bool:
    return bool(database.value(f"SELECT ? IN ({_ATTACHED})", (document_id,)))


def named(database: Database, name: str) -> list[Path]:
    """The files of documents, attached or not, that may have this name."""
    select = "SELECT path, path_from_archive FROM documents"
    rows = database.tuples(f"{select} WHERE coalesce(path, path_from_archive) LIKE ?", [f"%{name}"])
    return [_source(database, *row) for row in rows]


def attached(
    database: Database, kind: Attachments, holder_ids: Collection[str] | None = None
) -> list[tuple[str, str, str | None, int]]:
    """Holder, document, title and whether it is released; for these holders or all."""
    select = f"SELECT {kind.holder}, document_id, title, released FROM {kind.table}"
    if holder_ids is None:
        return database.tuples(select)
    return database.tuples(f"{select} WHERE {kind.holder} {IN_LIST}", [json.dumps([*holder_ids])])


def _source(database: Database, path: str | None, from_archive: str | None) -> Path:
    if from_archive is None:
        return Path(str(path))
    beside = Path(os.path.normpath(database.folder / from_archive))
    if path is None:
        return beside
    ways = (Path(path), beside) if from_archive.startswith("..") else (beside, Path(path))
    return next(filter(os.path.exists, ways), Path(path))
