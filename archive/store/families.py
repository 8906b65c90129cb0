"""The `family_*` tables: searches, their links and reaches, and people's corrections and names.

Which family an item is in is a row of `computed_values`. `among` is always a collection of items.
"""

import json
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from indexer.outline.extractors import OUTLINE
from indexer.store.database import IN_LIST, Database
from query.families.belief import Standing

FIELD = "family"  # Also the origin of all that families compute.
CORRECTIONS, NAMES = "family_corrections", "family_names"  # Curated, and changed as whole rows.
_MEMBERS = f"FROM computed_values WHERE field = '{FIELD}' AND origin = '{FIELD}'"

Link = tuple[str, str, float]


@dataclass(frozen=True)
class Naming:
    family_id: str
    name: str


def family_ids(database: Database, among: Collection[str]) -> dict[str, str]:
    """By item, for those that are in a family."""
    select = f"SELECT item_id, value {_MEMBERS} AND item_id {IN_LIST}"
    return dict(database.tuples(select, _listed(among)))


def members(database: Database, ids: Collection[str]) -> dict[str, list[str]]:
    """The items of these families, by family."""
    found = defaultdict(list)
    select = f"SELECT value, item_id {_MEMBERS} AND value {IN_LIST} ORDER BY item_id"
    for family_id, item_id in database.tuples(select, _listed(ids)):
        found[family_id].append(item_id)
    return dict(found)


def namings(database: Database, among: Collection[str] | None = None) -> dict[str, Naming]:
    """By item, for those that were in a family when it was named."""
    where, listed = ("", []) if among is None else (f"WHERE item_id {IN_LIST}", _listed(among))
    found = database.tuples(f"SELECT * FROM {NAMES} {where} ORDER BY item_id", listed)
    return {item_id: Naming(*naming) for item_id, *naming in found}


def names(database: Database, ids: Collection[str]) -> dict[str, str]:
    """By family, for those that have one."""
    select = f"SELECT family_id, max(name) FROM {NAMES} WHERE family_id {IN_LIST} GROUP BY 1"
    return dict(database.tuples(select, _listed(ids)))


def is_taken(database: Database, family_id: str) -> bool:
    return bool(members(database, [family_id]) or names(database, [family_id]))


def corrections(database: Database, among: Collection[str]) -> list[tuple[str, str, bool]]:
    """The pairs that have one of these items, and whether they are one tune."""
    select = f"SELECT * FROM {CORRECTIONS} WHERE item_id != other_id AND"
    return database.tuples(
        f"{select} item_id {IN_LIST} UNION {select} other_id {IN_LIST}", _listed(among) * 2
    )


def not_searched(database: Database, version: str) -> list[str]:
    return database.column(
        "SELECT id FROM searchable_items JOIN item_features ON item_id = id AND name = ?"
        " WHERE id NOT IN (SELECT item_id FROM family_searches WHERE version = ?) ORDER BY id",
        (OUTLINE.name, version),
    )


def forget_searches(database: Database, *, keep_version: str | None = None) -> None:
    database.execute("DELETE FROM family_searches WHERE version IS NOT ?", (keep_version,))


def add_searches(
    database: Database, among: Collection[str], version: str, found: Sequence[Link]
) -> None:
    database.execute(f"DELETE FROM family_searches WHERE item_id {IN_LIST}", _listed(among))
    database.insert("family_searches", [(each, version) for each in among])
    database.insert("family_links", found)


def links(database: Database, among: Collection[str]) -> dict[str, dict[str, float]]:
    """Each item's likeness to those that it found, and to those that found it."""
    found: dict[str, dict[str, float]] = defaultdict(dict)
    for item_id, other_id, likeness in database.tuples(
        f"SELECT item_id, other_id, strength FROM family_links WHERE item_id {IN_LIST} UNION ALL"
        f" SELECT other_id, item_id, strength FROM family_links WHERE other_id {IN_LIST}",
        _listed(among) * 2,
    ):
        found[item_id][other_id] = likeness
    return dict(found)


def reaches(database: Database, among: Collection[str]) -> dict[str, dict[str, float]]:
    select = f"SELECT * FROM family_reaches WHERE item_id {IN_LIST}"
    return {each: json.loads(reach) for each, reach in database.tuples(select, _listed(among))}


def standings(database: Database, among: Collection[str]) -> dict[str, Standing]:
    found, ids = reaches(database, among), family_ids(database, among)
    return {each: Standing(found.get(each, {each: 1.0}), ids.get(each)) for each in among}


def save_reaches(database: Database, found: Mapping[str, Mapping[str, float]]) -> None:
    database.execute_many(
        "REPLACE INTO family_reaches SELECT item_id, ?2 FROM family_searches WHERE item_id = ?1",
        ((each, json.dumps(reach, separators=(",", ":"))) for each, reach in found.items()),
    )


def take_pending(database: Database) -> list[str]:
    """The items around which families are stale. The caller regroups before it commits."""
    pending = database.column("SELECT item_id FROM family_pending")
    database.execute("DELETE FROM family_pending WHERE true")
    return pending


def songs(database: Database, among: Collection[str]) -> list[str]:
    """Those that still exist, and are no split tapes."""
    select = f"SELECT id FROM items WHERE id {IN_LIST} AND NOT is_container ORDER BY id"
    return database.column(select, _listed(among))


def _listed(ids: Collection[str]) -> list[str]:
    return [json.dumps(list(ids))]
