"""`family_searches` and the `family_links` that they found, and people's `family_corrections`."""

import json
from collections.abc import Collection, Sequence

from indexer.features.registry import INDEXED_MELODY
from indexer.store.database import Database
from query.families.grouping import Link, Pair

CORRECTIONS = "family_corrections"  # Curated, and changed as whole rows.
_MEMBER = "IN (SELECT value FROM json_each(?1))"
_AMONG = f"item_id {_MEMBER} AND +other_id {_MEMBER}"  # The plus spares a look-up of every pair.


def are_kept(database: Database) -> bool:
    """Whether anyone has asked for families."""
    select = f"SELECT 1 FROM family_searches UNION ALL SELECT 1 FROM {CORRECTIONS}"
    return bool(database.value(select))


def not_searched(database: Database, version: str) -> list[str]:
    return database.column(
        "SELECT id FROM searchable_items JOIN item_features ON item_id = id AND name = ?"
        " WHERE id NOT IN (SELECT item_id FROM family_searches WHERE version = ?) ORDER BY id",
        (INDEXED_MELODY, version),
    )


def forget_searches(database: Database, item_ids: Collection[str]) -> None:
    database.execute(f"DELETE FROM family_searches WHERE item_id {_MEMBER}", _listed(item_ids))


def add_searches(
    database: Database, item_ids: Collection[str], version: str, found: Sequence[Link]
) -> None:
    database.insert("family_searches", [(each, version) for each in item_ids])
    database.insert("family_links", found)


def links(database: Database, among: Collection[str] | None = None) -> list[Link]:
    if among is None:
        return database.tuples("SELECT * FROM family_links")
    return database.tuples(f"SELECT * FROM family_links WHERE {_AMONG}", _listed(among))


def corrected_pairs(database: Database, among: Collection[str], *, same_tune: bool) -> list[Pair]:
    return database.tuples(
        f"SELECT item_id, other_id FROM {CORRECTIONS}"
        f" WHERE {_AMONG} AND same_tune = ?2 AND item_id != other_id",
        [*_listed(among), same_tune],
    )


def _listed(item_ids: Collection[str]) -> list[str]:
    return [json.dumps(list(item_ids))]
