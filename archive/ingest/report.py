"""What an ingest tells of itself."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path

from archive.catalogue.items import Item
from archive.catalogue.notices import Notice
from archive.catalogue.sheets.importing import ImportReport


class Outcome(StrEnum):
    ADDED = "added"
    UNCHANGED = "unchanged"
    DUPLICATE = "duplicate"
    MOVED = "moved"
    RETAGGED = "retagged"
    CHANGED = "changed"  # Its sound differs, and nobody has accepted that yet.
    ACCEPTED = "accepted"
    MISSING = "missing"
    PASSED_OVER = "passed_over"
    FAILED = "failed"


@dataclass(frozen=True)
class FileResult:
    path: Path
    outcome: Outcome
    detail: str | None = None  # Why it failed or was passed over, or its duplicate or old path.
    damage: str | None = None
    notices: tuple[Notice, ...] = ()  # What seems wrong with the transfer of one that was analysed.


@dataclass(frozen=True)
class BagReport:
    path: Path
    taken: int  # Items.
    left: int  # Items whose sound or id the archive had already.
    differing: tuple[str, ...]  # Of those, the ones of which the bag says something else.
    lowered: tuple[str, ...]  # Items that were taken in with a stricter access than they had.
    entry: int | None  # Of the history.


@dataclass(frozen=True)
class IngestReport:
    files: tuple[FileResult, ...]
    reanalysed: int = 0  # Recordings whose features were brought up to date.
    awaiting_files: int = 0  # Recordings with stale features whose files are out of reach.
    attached: int = 0  # Waiting records that got their files.
    copies: int = 0  # Recordings found to hold the same sound as another.
    held_back: tuple[Item, ...] = ()  # Items that got new sound, which awaits a release.
    with_new_sound: tuple[Path, ...] = ()  # Unchanged files in which more is heard than before.
    metadata: ImportReport | None = None
    bags: tuple[BagReport, ...] = ()
    read_again: Mapping[Path, str] = field(default_factory=dict)  # Each file's recording.

    def having(self, outcome: Outcome) -> list[FileResult]:
        return [each for each in self.files if each.outcome == outcome]
