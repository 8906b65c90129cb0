"""Writes files for people: whole or not at all, and never over a recording."""

import filecmp
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path

from archive.store.integrity import write_backup
from archive.store.locations import Locations
from indexer.errors import FonesError, naming
from indexer.store.database import DATABASE_NAME, Database


@contextmanager
def drafting(path: Path) -> Iterator[Path]:
    """A file to write, which takes the name `path` once it is whole."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".fones-{uuid.uuid4().hex}.part")
    try:
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def writing_file(database: Database, path: Path) -> Iterator[Path]:
    """A draft to write to, which then takes the name `path`.

    A different file of that name is renamed first: it may hold someone's work.
    """
    _refuse_recordings(database, path)
    try:
        with drafting(path) as draft:
            yield draft
            if path.is_file() and not filecmp.cmp(path, draft, shallow=False):
                names = (path.with_stem(f"{path.stem} (earlier {number})") for number in count(1))
                path.rename(next(each for each in names if not each.exists()))
    except OSError as error:
        raise FonesError(f"it cannot be written ({error.strerror})") from error


def back_up(database: Database, target: Path) -> Path:
    """Make `target` an archive, or if its name ends in .db, the database of one."""
    path = target if target.suffix == ".db" else target / DATABASE_NAME
    with naming(target):
        if path.exists():
            raise FonesError("there is an archive or a backup here already; give a new name")
        with writing_file(database, path) as draft:
            write_backup(database, draft)
    return path


def _refuse_recordings(database: Database, path: Path) -> None:
    if not path.exists():
        return
    if path.resolve().parent == database.folder and path.name.startswith(DATABASE_NAME):
        raise FonesError("this is the archive's own database")
    for location in Locations(database).named(path.stem):
        if location.path.exists() and location.path.samefile(path):
            raise FonesError("this file is a recording of the archive, and is never written to")
