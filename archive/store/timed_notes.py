"""`timed_notes`. A `ChangeSet` changes them as whole rows."""

import json
from collections.abc import Collection
from dataclasses import dataclass, replace

from indexer.store.database import IN_LIST, Database

TABLE = "timed_notes"


@dataclass(frozen=True)
class TimedNote:
    id: str
    recording_id: str
    stream: int | None
    channel: int | None
    start_s: float  # In the recording's own seconds.
    end_s: float | None  # None for a moment.
    text: str
    released: bool


def by_id(database: Database, note_id: str) -> TimedNote | None:
    return next(iter(_select(database, "id = ?", note_id)), None)


def on_recordings(database: Database, recording_ids: Collection[str]) -> list[TimedNote]:
    return _select(database, f"recording_id {IN_LIST}", json.dumps([*recording_ids]))


def items_near(database: Database) -> set[str]:
    """Those that may show a note: of a recording that has one, or whose merged copy has."""
    noted = f"SELECT recording_id FROM {TABLE}"
    select = (
        f"SELECT id FROM items WHERE recording_id IN ({noted} UNION SELECT kept.recording_id"
        " FROM merged_items AS merged JOIN items AS kept ON kept.id = merged.item_id"
        f" WHERE merged.recording_id IN ({noted}))"
    )
    return set(database.column(select))


def any_released(database: Database) -> bool:
    return bool(database.value(f"SELECT 1 FROM {TABLE} WHERE released"))


def _select(database: Database, condition: str, parameter: str) -> list[TimedNote]:
    rows = database.execute(f"SELECT * FROM {TABLE} WHERE {condition}", (parameter,))
    return [replace(TimedNote(**row), released=bool(row["released"])) for row in rows]
