"""Every item's vectors as memory-mapped columns, so that a search decodes no stored feature.

Each feature has a folder named after the database's revision. A folder never changes and appears
whole, by a rename, so readers and writers need no lock.
"""

import os
import shutil
import uuid
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from indexer.features.registry import EXTRACTORS
from indexer.features.values import Summary
from indexer.seals import is_intact, is_sealed, seal, unseal
from indexer.store.database import Database
from indexer.store.features import feature_stamps, load_for_index

VECTORS_FOLDER = "item-vectors"
Row = Mapping[str, NDArray[Any]]


@dataclass(frozen=True)
class VectorKind:
    feature: str
    version: int  # Raise it whenever `row_of` would give another result.
    columns: tuple[str, ...]
    row_of: Callable[[Summary], Row]

    @property
    def feature_version(self) -> str:
        return next(str(each.version) for each in EXTRACTORS if each.name == self.feature)


@dataclass(frozen=True, eq=False)
class Vectors:
    """A row for each searchable item that has the feature, in the order of the ids."""

    ids: NDArray[np.str_]
    stamps: NDArray[np.bytes_]
    columns: Row

    def __len__(self) -> int:
        return len(self.ids)

    def rows_of(self, ids: Collection[str] | NDArray[np.str_]) -> NDArray[np.intp]:
        """The row of each id, or -1."""
        wanted = ids if isinstance(ids, np.ndarray) else np.array(list(ids), str)
        if not len(self):
            return np.full(len(wanted), -1)
        rows = np.searchsorted(self.ids, wanted).clip(max=len(self) - 1)
        return np.where(self.ids[rows] == wanted, rows, -1)

    def select(self, only: Collection[str] | None, exclude: Collection[str] = ()) -> NDArray[Any]:
        """For each row, whether it is wanted."""
        wanted = np.full(len(self) + 1, only is None)  # The last place takes the unknown ids.
        wanted[self.rows_of(only or ())] = True
        wanted[self.rows_of(exclude)] = False
        return wanted[:-1]


# What could not be written, as on read-only media, is kept while the archive is open.
_unsaved: WeakKeyDictionary[Database, dict[str, tuple[str, Vectors]]] = WeakKeyDictionary()


def open_vectors(database: Database, kind: VectorKind) -> Vectors:
    """The current vectors. Only those of new and changed items are computed."""
    with database.snapshot():
        return _open(database, kind)


def repair_vectors(database: Database, kind: VectorKind) -> bool:
    """Read every file, compute the vectors again if one is damaged, and say whether one was."""
    home, prefix = _home(database, kind)
    # Those that an earlier release left, or that an update has just deleted, have no seal.
    damaged = [x for x in home.glob(f"{prefix}*") if not is_intact(x, fully=True) and is_sealed(x)]
    for folder in damaged:
        unseal(folder)
    if damaged:
        open_vectors(database, kind)
    return bool(damaged)


def _home(database: Database, kind: VectorKind) -> tuple[Path, str]:
    """Where its folders are, and how the names of those of this version begin."""
    prefix = f"{kind.version}-{kind.feature_version}-"
    return database.folder / VECTORS_FOLDER / kind.feature, prefix


def _open(database: Database, kind: VectorKind) -> Vectors:
    home, prefix = _home(database, kind)
    name = prefix + database.revision.encode().hex()  # Text from an archive never makes a path.
    kept_name, kept = _unsaved.get(database, {}).get(kind.feature, (None, None))
    if (current := kept if kept_name == name else _load(home / name, kind)) is not None:
        return current
    # They are checked in full, since a new seal would hide their decay.
    earlier = (_load(x, kind) for x in home.glob(f"{prefix}*") if is_intact(x, fully=True))
    vectors = _update(database, kind, kept or next(filter(None, earlier), None))
    try:
        _save(home / name, vectors)
    except OSError:
        _unsaved.setdefault(database, {})[kind.feature] = name, vectors
    return vectors


def _update(database: Database, kind: VectorKind, earlier: Vectors | None) -> Vectors:
    stamps = feature_stamps(database, kind.feature)
    ids, marks = np.array(list(stamps), str), np.array(list(stamps.values()), bytes)
    old_rows = earlier.rows_of(ids) if earlier else np.full(len(ids), -1)
    held = (old_rows >= 0) & (earlier.stamps[old_rows] == marks if earlier else False)
    columns: dict[str, NDArray[Any]] = {}
    if earlier:
        columns = {name: column[old_rows] for name, column in earlier.columns.items()}
    for row in np.flatnonzero(~held):
        summary = load_for_index(database, str(ids[row]), kind.feature)
        if isinstance(summary, Summary):
            for name, vector in kind.row_of(summary).items():
                if name not in columns:
                    columns[name] = np.zeros((len(ids), len(vector)), vector.dtype)
                columns[name][row] = vector
            held[row] = True
    empty = np.zeros((len(ids), 0), np.float32)
    return Vectors(
        ids[held], marks[held], {name: columns.get(name, empty)[held] for name in kind.columns}
    )


def _load(folder: Path, kind: VectorKind) -> Vectors | None:
    if not is_intact(folder):
        return None
    with suppress(OSError, ValueError, EOFError):  # An update may just have deleted it.
        ids, stamps, *columns = (
            np.asarray(np.load(folder / f"{name}.npy", mmap_mode="r"))
            for name in ("ids", "stamps", *kind.columns)
        )
        if all(len(each) == len(ids) for each in (stamps, *columns)):
            return Vectors(ids, stamps, dict(zip(kind.columns, columns, strict=True)))
    return None


def _save(folder: Path, vectors: Vectors) -> None:
    draft = folder.with_name(f"draft-{uuid.uuid4().hex}")
    arrays: Row = {"ids": vectors.ids, "stamps": vectors.stamps, **vectors.columns}
    try:
        draft.mkdir(parents=True)
        for name, array in arrays.items():
            with (draft / f"{name}.npy").open("wb") as file:
                np.save(file, array)
                file.flush()
                os.fsync(file.fileno())
        seal(draft)
        for other in set(folder.parent.iterdir()) - {draft}:
            shutil.rmtree(other, ignore_errors=True)  # Windows keeps what a reader has mapped.
        draft.rename(folder)
    finally:
        shutil.rmtree(draft, ignore_errors=True)
