"""The tables of places and people. A `ChangeSet` changes them as whole rows."""

import json
from collections.abc import Collection
from typing import NamedTuple

from indexer.store.database import IN_LIST, Database

NAMES, MERGES, LINKS = "authority_names", "authority_merges", "authority_links"
POSITIONS, PUBLIC_NAMES = "place_positions", "public_names"
ID = "authority_id"


class Stored(NamedTuple):
    """All that people have said of the records of one kind."""

    names: tuple[tuple[str, str, str], ...]  # Record, name and standing.
    merges: tuple[tuple[str, str], ...]  # Record, and the one that was kept.
    positions: tuple[tuple[str, float, float], ...]
    public_names: tuple[tuple[str, str], ...]


def revision(database: Database) -> str:
    return database.value("SELECT token FROM authority_revision")


def stored(database: Database, kind: str) -> Stored:
    of_kind = f"WHERE {ID} IN (SELECT id FROM authorities WHERE kind = ?)"
    with database.snapshot():
        return Stored._make(
            tuple(database.tuples(f"SELECT * FROM {table} {of_kind}", (kind,)))
            for table in (NAMES, MERGES, POSITIONS, PUBLIC_NAMES)
        )


def add(database: Database, kind: str, authority_id: str) -> bool:
    """Says whether it is new. The row says nothing, so it is not logged and never removed."""
    insert = "INSERT OR IGNORE INTO authorities VALUES (?, ?)"
    return bool(database.execute(insert, (authority_id, kind)).rowcount)


def links(database: Database, item_ids: Collection[str]) -> list[tuple[str, str, str, str | None]]:
    """Item, kind, name and record. A song has its tape's, and after them its own."""
    if not database.value(f"SELECT 1 FROM {LINKS}"):
        return []
    listed = (json.dumps(list(item_ids)),)
    return database.tuples(
        f"SELECT song.id, kind, name, {ID} FROM items AS song"
        " CROSS JOIN items AS tape ON tape.recording_id = song.recording_id AND tape.is_container"
        f" CROSS JOIN {LINKS} ON item_id = tape.id WHERE song.id {IN_LIST}",
        listed,
    ) + database.tuples(f"SELECT * FROM {LINKS} WHERE item_id {IN_LIST}", listed)


def is_pending(database: Database) -> bool:
    return bool(database.value("SELECT 1 FROM authorities_pending"))


def take_pending(database: Database) -> list[tuple[str, str, str]]:
    """Kind, record, and a name that it has gained or lost, if any."""
    found = database.tuples(
        f"SELECT DISTINCT kind, id, name FROM authorities_pending JOIN authorities ON id = {ID}"
    )
    if is_pending(database):
        database.execute("DELETE FROM authorities_pending")
    return found
