"""The one way in which a person changes an archive: all or nothing, with all that follows."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain

from archive.catalogue.changes import ChangeSet
from archive.store import computed, families, headings, items
from archive.store.views import rebuild_views
from archive.studies.families.offers import sway_offers
from archive.studies.families.upkeep import keep_up, regroup
from archive.workspace import Workspace
from indexer.errors import FonesError

_REGROUPING = {computed.REJECTIONS, families.CORRECTIONS, families.NAMES}


@contextmanager
def changing(
    workspace: Workspace, description: str, *, undoes: int | None = None, dry_run: bool = False
) -> Iterator[ChangeSet]:
    """One entry of the history, which is kept only if the features and studies can follow it."""
    database = workspace.database
    changes = ChangeSet(database, description, undoes=undoes, dry_run=dry_run)
    if dry_run:
        with database.transaction(), database.snapshot(keep=False):
            yield changes
        return
    with database.transaction():
        yield changes
        if changes.fields or headings.HEADINGS in changes.tables:
            rebuild_views(database)
        if any(changes.recordings) or computed.REJECTIONS in changes.tables:
            _recompute(workspace, changes)
        if any(changes.recordings):
            songs = (
                items.on_recording(database, each) for each in filter(None, changes.recordings)
            )
            keep_up(database, workspace.indexes, only=set(chain(*songs)))
            database.after_commit(workspace.indexes.catch_up)
        elif changes.tables & _REGROUPING or sway_offers(changes.fields):
            regroup(database)


def _recompute(workspace: Workspace, changes: ChangeSet) -> None:
    # Imported here, since an edit of words needs none of them.
    from archive.ingest.refresh import refresh
    from archive.ingest.runner import Runner
    from archive.studies.classifiers import suggest_for_some

    for failure in refresh(Runner(workspace), changes.recordings).files:
        raise FonesError(failure.detail)
    suggest_for_some(workspace.database, changes.count)  # Not all that an ingest has brought.
