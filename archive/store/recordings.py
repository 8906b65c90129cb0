"""`recordings`, and the `hashes` that their files have had."""

from indexer.store.database import Database


def add(database: Database, recording_id: str, kind: str, first_name: str, sha256: str) -> None:
    database.insert("recordings (id, kind, first_name)", [(recording_id, kind, first_name)])
    note_hash(database, recording_id, sha256, "current")


def with_bytes(database: Database, sha256: str) -> str | None:
    select = "SELECT recording_id FROM hashes WHERE sha256 = ? AND sound = 'current'"
    return database.value(select, (sha256,))


def is_held(database: Database, recording_id: str) -> bool:
    """Whether a recording has an item, or is the merged copy of one."""
    return database.value(
        "SELECT EXISTS (SELECT 1 FROM items WHERE recording_id = ?1)"
        " OR EXISTS (SELECT 1 FROM merged_items WHERE recording_id = ?1)",
        (recording_id,),
    )


def current_hashes(database: Database, recording_id: str) -> list[str]:
    """Of the files that hold its present sound, the latest last."""
    select = "SELECT sha256 FROM hashes WHERE recording_id = ? AND sound = 'current' ORDER BY rowid"
    return database.column(select, (recording_id,))


def note_hash(database: Database, recording_id: str, sha256: str, sound: str) -> None:
    database.execute(
        "INSERT INTO hashes (recording_id, sha256, sound) VALUES (?, ?, ?)"
        " ON CONFLICT (sha256, recording_id) DO UPDATE SET sound = 'current'"
        " WHERE excluded.sound = 'current'",
        (recording_id, sha256, sound),
    )


def change_sound(database: Database, recording_id: str, sha256: str) -> None:
    database.execute(
        "UPDATE hashes SET sound = 'former' WHERE recording_id = ? AND sound = 'current'",
        (recording_id,),
    )
    note_hash(database, recording_id, sha256, "current")
