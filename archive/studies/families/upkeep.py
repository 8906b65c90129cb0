"""Keeps the families in step with the archive. What has nothing to do is not even imported."""

from collections.abc import Collection

from archive.progress import OnProgress
from archive.store import families
from archive.studies.families.offers import make_offers
from indexer.outline.extractors import OUTLINE
from indexer.store.database import Database
from indexer.store.indexes import Indexes

VERSION = f"4.{OUTLINE.version}"  # Raise the first part with any change to likeness or reach.


def keep_up(
    database: Database,
    indexes: Indexes,
    on_progress: OnProgress = None,
    only: Collection[str] | None = None,
) -> None:
    """Link the items that are new or changed, or `only` these among them, and regroup."""
    with database.transaction():
        families.forget_searches(database, keep_version=VERSION)
    if due := [x for x in families.not_searched(database, VERSION) if only is None or x in only]:
        from archive.studies.families.linking import link

        link(database, indexes, due, VERSION, on_progress)
    regroup(database)


def regroup(database: Database) -> None:
    with database.transaction():
        if pending := families.take_pending(database):
            from archive.studies.families.regrouping import regroup_around

            regroup_around(database, pending)
        make_offers(database)
