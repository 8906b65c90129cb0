"""`roots` and `locations`: where recordings' files are, as a named root and a path from it."""

import hashlib
import json
import os
import sqlite3
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any

from archive.text.folding import compose, fold_case
from indexer.store.database import IN_LIST, Database

TABLE = "locations"


@dataclass(frozen=True)
class SeenFile:
    path: Path
    root: Path  # Becomes a root, if none holds the file yet.
    kind: str
    size: int
    modified_ns: int
    sha256: str = ""  # Empty until the file has been read.


@dataclass(frozen=True)
class Location:
    id: int
    recording_id: str
    root: Path
    path: Path
    status: str  # "present", "changed" or "missing"
    sha256: str
    size: int
    modified_ns: int

    def looks_like(self, size: int, modified_ns: int) -> bool:
        """Whether a file can be taken, unread, for the one last seen here."""
        return self.status != "missing" and (size, modified_ns) == (self.size, self.modified_ns)


def sha256_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def absolute(path: Path) -> Path:
    """A file's path with links to folders followed; its own name stays as it is."""
    return path.parent.resolve() / path.name


class Locations:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._folders: dict[int, Path] = {}
        self._root_ids: dict[Path, int] | None = None

    def all(self) -> list[Location]:
        return self._select("true")

    def by_id(self, location_id: int) -> Location | None:
        return next(iter(self._select("id = ?", location_id)), None)

    def of_recording(self, recording_id: str) -> list[Location]:
        return self._select("recording_id = ?", recording_id)

    def named(self, stem: str) -> list[Location]:
        """In any letter case, and with any extension."""
        return self._select("stem_key = ?", fold_case(stem))

    def sole_items(self, stems: Collection[str]) -> dict[str, tuple[str, str]]:
        """The path and the item of each name that only one file has, if that has just one item."""
        rows = self._database.tuples(
            "SELECT stem_key, root_id, path, items.id FROM locations"
            f" LEFT JOIN items USING (recording_id) WHERE stem_key {IN_LIST}"
            " GROUP BY stem_key HAVING count(*) = 1 AND items.id IS NOT NULL",
            (json.dumps(list(map(fold_case, stems))),),
        )
        folders = {each: str(self.folder(each)) for each in {row[1] for row in rows}}
        found = {key: (f"{folders[root]}/{path}", item_id) for key, root, path, item_id in rows}
        return {each: sole for each in stems if (sole := found.get(fold_case(each)))}

    def readable_path(self, recording_id: str) -> Path | None:
        """A file that still holds this recording's sound, if one is within reach."""
        for location in self.of_recording(recording_id):
            with suppress(OSError):
                now = location.path.stat()
                if location.status == "present" and location.looks_like(
                    now.st_size, now.st_mtime_ns
                ):
                    return location.path
        return None

    def folder(self, root_id: int) -> Path:
        """Where a root is now: as recorded, unless it has moved along with the archive."""
        if root_id not in self._folders:
            path, from_archive = self._database.execute(
                "SELECT path, path_from_archive FROM roots WHERE id = ?", (root_id,)
            ).fetchone()
            folder = Path(path)
            if from_archive is not None:
                beside = (self._database.folder / from_archive).resolve()
                inside_archive = not from_archive.startswith("..")
                if inside_archive or (not folder.is_dir() and self._is_root(beside, root_id)):
                    folder = beside
            self._folders[root_id] = folder
        return self._folders[root_id]

    def put(
        self, recording_id: str, file: SeenFile, in_place_of: int | None = None, *, stem: str = ""
    ) -> None:
        """`stem` is the name that it goes by, if its own had to be respelled."""
        roots = self._roots()
        root = next((folder for folder in file.path.parents if folder in roots), file.root)
        if root not in roots:
            roots[root] = self._add_root(root)
        place = (in_place_of, recording_id, roots[root], file.path.relative_to(root).as_posix())
        names = compose(stem or file.path.stem), fold_case(stem or file.path.stem)
        self._database.execute(
            "INSERT OR REPLACE INTO locations VALUES (?, ?, ?, ?, ?, ?, 'present', ?, ?, ?)",
            (*place, *names, file.sha256, file.size, file.modified_ns),
        )

    def set_status(self, location: Location, status: str, seen: SeenFile | Location) -> None:
        self._database.execute(
            "UPDATE locations SET status = ?, sha256 = ?, size = ?, modified_ns = ? WHERE id = ?",
            (status, seen.sha256, seen.size, seen.modified_ns, location.id),
        )

    def delete(self, location: Location) -> None:
        self._database.execute("DELETE FROM locations WHERE id = ?", (location.id,))

    def add_inner_root(self, name: str) -> Path:
        """A folder of the archive's own, of which no path on this computer is recorded."""
        self._database.insert("roots", [(None, name, name, name)])
        return self._database.folder / name

    def pin_roots(self, backup: sqlite3.Connection) -> None:
        """The recordings stay where they are, even those inside the archive's folder."""
        with backup:
            backup.executemany(
                "UPDATE roots SET path = ?, path_from_archive ="
                " CASE WHEN path_from_archive LIKE '..%' THEN path_from_archive END WHERE id = ?",
                [
                    (str(self.folder(each)), each)
                    for (each,) in backup.execute("SELECT id FROM roots")
                ],
            )

    def record_roots(self) -> None:
        """Note where each root is now, so that the archive may move again."""
        for root_id in self._database.column("SELECT id FROM roots"):
            if (folder := self.folder(root_id)).is_dir():
                self._database.execute(
                    "UPDATE roots SET path = ?, path_from_archive = ? WHERE id = ?",
                    (str(folder), self._from_archive(folder), root_id),
                )

    def _is_root(self, folder: Path, root_id: int) -> bool:
        """Whether a folder holds a root's files: any archive's parent, at least, always exists."""
        paths = self._database.column(
            "SELECT path FROM locations WHERE root_id = ? AND status = 'present' LIMIT 20",
            (root_id,),
        )
        return any((folder / path).exists() for path in paths)

    def _roots(self) -> dict[Path, int]:
        if self._root_ids is None:
            root_ids = self._database.column("SELECT id FROM roots")
            self._root_ids = {self.folder(root_id): root_id for root_id in root_ids}
        return self._root_ids

    def _add_root(self, folder: Path) -> int:
        base = compose(folder.name or folder.anchor)
        names = (base if number == 1 else f"{base} ({number})" for number in count(1))
        taken = "SELECT 1 FROM roots WHERE name = ?"
        name = next(each for each in names if not self._database.value(taken, (each,)))
        return self._database.value(
            "INSERT INTO roots VALUES (NULL, ?, ?, ?) RETURNING id",
            (name, str(folder), self._from_archive(folder)),
        )

    def _from_archive(self, folder: Path) -> str | None:
        if folder.drive != self._database.folder.drive:
            return None
        return Path(os.path.relpath(folder, self._database.folder)).as_posix()

    def _select(self, condition: str, *parameters: Any) -> list[Location]:
        rows = self._database.execute(
            "SELECT id, recording_id, root_id, path, status, sha256, size, modified_ns"
            f" FROM locations WHERE {condition} ORDER BY id",
            parameters,
        ).fetchall()
        return [
            Location(location_id, recording_id, (root := self.folder(root_id)), root / path, *rest)
            for location_id, recording_id, root_id, path, *rest in rows
        ]
