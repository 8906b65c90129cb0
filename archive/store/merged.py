"""`merged_items`: former ids, which lead to the items that were kept."""

from dataclasses import dataclass

from indexer.store.database import Database

TABLE = "merged_items"


@dataclass(frozen=True)
class Merged:
    id: str
    item_id: str  # That was kept.
    recording_id: str | None  # The copy, such as the MP3 of a master.


def select(database: Database, **wanted: str | None) -> list[Merged]:
    condition = " AND ".join(f"{column} = ?" for column in wanted) or "true"
    rows = database.execute(f"SELECT * FROM {TABLE} WHERE {condition}", list(wanted.values()))
    return [Merged(**row) for row in rows]
