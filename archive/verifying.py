"""`verify`: the database, then every recording's files, then all that is derived from them."""

from collections.abc import Iterator
from dataclasses import dataclass

from archive.catalogue.search import index as text_index
from archive.ingest.fixity import check_files
from archive.ingest.recomputing import damaged_recordings, recompute
from archive.ingest.report import FileResult, Outcome
from archive.ingest.runner import Runner
from archive.listening.copies import discard_damaged_copies
from archive.progress import OnProgress, Progress
from archive.store import items
from archive.store.integrity import database_faults
from archive.store.publication import publication_of
from archive.workspace import Workspace
from indexer.kernel import discard_damaged_kernels
from indexer.store.vectors import repair_vectors
from query.vectors import KINDS

_FAULTS = (Outcome.CHANGED, Outcome.MISSING, Outcome.FAILED)


@dataclass(frozen=True)
class VerifyReport:
    files: tuple[FileResult, ...]
    database_faults: tuple[str, ...]
    rebuilt: tuple[str, ...] = ()  # What was derived and damaged, in words.
    not_rebuilt: tuple[str, ...] = ()  # The same, where the archive or a file was out of reach.

    @property
    def passed(self) -> bool:
        faulty = any(each.outcome in _FAULTS for each in self.files)
        return not (self.database_faults or self.not_rebuilt or faulty)


def verify(workspace: Workspace, on_progress: OnProgress) -> VerifyReport:
    """It only reads, and so runs beside any other job, until it has something to record."""
    database, runner = workspace.database, Runner(workspace, on_progress)
    if faults := tuple(database_faults(database)):  # Writing to it could make them worse.
        return VerifyReport((), faults)
    # A publication that was written to is no longer one, and could not be published over.
    may_record = database.writable and not publication_of(database)
    damaged = dict(_text_index(runner))
    files = check_files(runner, record=may_record)
    damaged |= _features(runner, may_record)
    damaged |= _derived_files(runner)
    rebuilt = tuple(name for name, mended in damaged.items() if mended)
    return VerifyReport(files, (), rebuilt, tuple(x for x in damaged if not damaged[x]))


# Each of these gives what it found damaged, and whether that is now mended.


def _text_index(runner: Runner) -> Iterator[tuple[str, bool]]:
    if not text_index.is_sound(runner.database):
        if runner.database.writable:
            text_index.rebuild(runner.database)
        yield "the text index", runner.database.writable


def _features(runner: Runner, may_record: bool) -> Iterator[tuple[str, bool]]:
    damaged = damaged_recordings(runner)
    mended = recompute(runner, damaged) if damaged and may_record else ()
    for each in damaged:
        names = ", ".join(items.on_recording(runner.database, each)) or each
        yield f"the stored features of {names}", each in mended


def _derived_files(runner: Runner) -> Iterator[tuple[str, bool]]:
    database = runner.database
    runner.report_progress(Progress("Checking the indexes"))
    if runner.indexes.repair():
        yield "the melody index", database.writable
    for kind in KINDS:
        if repair_vectors(database, kind):
            yield f"the {kind.feature} vectors", database.writable
    for item_id in discard_damaged_copies(database):
        yield f"the listening copy of {item_id}", database.writable
    if discard_damaged_kernels():
        yield "the compiled code", True
