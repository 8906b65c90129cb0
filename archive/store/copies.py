"""`same_sound`, the pairs of recordings that are copies, and the `sound_keys` that find them."""

import json
from collections.abc import Collection, Sequence

from indexer.store.database import IN_LIST, Database

_MOST_COMPARED = 8


def pairs(database: Database) -> list[tuple[str, str]]:
    """The lesser id first."""
    return database.tuples("SELECT recording_id, other_id FROM same_sound")


def are_copies(database: Database, lesser_id: str, other_id: str) -> bool:
    select = "SELECT 1 FROM same_sound WHERE recording_id = ? AND other_id = ?"
    return bool(database.value(select, (lesser_id, other_id)))


def not_compared(database: Database) -> list[str]:
    """The sound recordings that are new, or newly analysed."""
    return database.column(
        "SELECT id FROM recordings WHERE kind = 'audio'"
        " AND NOT EXISTS (SELECT 1 FROM sound_keys WHERE recording_id = recordings.id) ORDER BY id"
    )


def sharing_keys(
    database: Database, keys: Sequence[int], duration_s: float, within_s: float
) -> list[str]:
    return database.column(
        "SELECT recording_id FROM sound_keys CROSS JOIN file_facts USING (recording_id)"
        f" WHERE key {IN_LIST} AND abs(duration_s - ?) <= ?"
        " GROUP BY 1 ORDER BY count(*) DESC, 1 LIMIT ?",
        (json.dumps(keys), duration_s, within_s, _MOST_COMPARED),
    )


def lossless_copies(database: Database, recording_id: str) -> list[str]:
    """Among those that have been compared."""
    return database.column(
        "SELECT other.recording_id FROM file_facts AS one JOIN file_facts AS other"
        " USING (sound_sha256) WHERE one.recording_id = ?"
        " AND EXISTS (SELECT 1 FROM sound_keys WHERE recording_id = other.recording_id) LIMIT ?",
        (recording_id, _MOST_COMPARED),
    )


def add(database: Database, recording_id: str, keys: Sequence[int], same: Collection[str]) -> None:
    database.insert("sound_keys", [(recording_id, key) for key in keys] or [(recording_id, None)])
    insert = "INSERT OR IGNORE INTO same_sound VALUES (?, ?)"
    database.execute_many(insert, [sorted((recording_id, each)) for each in same])
