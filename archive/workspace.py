"""An open archive: its database, its indexes, and the pipeline that gives its features."""

import os
from pathlib import Path

from archive.catalogue.search.index import update_index
from archive.store.schema import open_database
from indexer.features.pipeline import Pipeline
from indexer.store.indexes import Indexes


def archive_folder(given: str | Path | None = None) -> Path:
    return Path(given or os.environ.get("FONES_ARCHIVE") or "fones-archive").expanduser()


class Workspace:
    def __init__(self, folder: Path, pipeline: Pipeline, *, create: bool = False) -> None:
        self.database = open_database(folder, create=create)
        self.database.before_commit.append(update_index)
        self.pipeline = pipeline
        self.indexes = Indexes(self.database)

    def close(self) -> None:
        self.indexes.close()
        self.database.close()
