"""The folder that is published to. Nothing but an earlier publication is ever replaced."""

import shutil
from collections.abc import Collection, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from archive.store.publication import SOUND_FOLDER, publication_of
from archive.store.schema import open_database
from indexer.errors import FonesError
from indexer.store.database import DATABASE_NAME
from indexer.store.indexes import DERIVED_FOLDERS
from indexer.store.locks import ArchiveBusyError, Lock

DRAFT_FOLDER = ".publishing"


@contextmanager
def claimed(folder: Path) -> Iterator[Path]:
    """Be the only one to publish here. Gives an empty folder in which to build."""
    _check(folder)
    draft = folder / DRAFT_FOLDER
    draft.mkdir(parents=True, exist_ok=True)  # It also marks a first publication that was cut off.
    try:
        with Lock(folder, "writer").held(0):
            shutil.rmtree(draft / "new", ignore_errors=True)
            yield draft / "new"
            shutil.rmtree(draft)
    except ArchiveBusyError:
        raise FonesError(f"{folder}: another command is writing here") from None


def install(draft: Path, folder: Path, sounds: Collection[Path]) -> None:
    """The database goes first and at once: a server shows nothing that it does not list."""
    try:
        (draft / DATABASE_NAME).replace(folder / DATABASE_NAME)
        for name in DERIVED_FOLDERS:
            if (folder / name).exists():
                shutil.rmtree(folder / name)
            if (draft / name).exists():
                (draft / name).rename(folder / name)
        for withdrawn in set((folder / SOUND_FOLDER).glob("*")).difference(sounds):
            withdrawn.unlink()
    except PermissionError as error:  # Windows lets no open file be replaced.
        raise FonesError(
            f"{error.filename}: it cannot be replaced, so withdrawn items may still be there; "
            "stop the server, and publish again"
        ) from error


def _check(folder: Path) -> None:
    if (folder / DATABASE_NAME).exists():
        with closing(open_database(folder)) as database:
            if not publication_of(database):
                raise FonesError(
                    f"{folder}: this is a working archive, or a published one that was changed "
                    "since, and it is never replaced; name a new folder"
                )
    elif folder.exists() and not (folder / DRAFT_FOLDER).is_dir() and any(folder.iterdir()):
        raise FonesError(f"{folder}: this folder is in use; name a new or empty one")
