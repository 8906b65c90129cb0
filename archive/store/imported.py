"""`imported_cells`: what each table said of each item when it was imported."""

import json
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

from indexer.store.database import IN_LIST, Database


class Imported(NamedTuple):
    item_id: str
    table_name: str
    folder: str | None
    entry: int | None  # None if the import changed nothing.
    after_entry: int  # The history's last entry once it was done.
    cells: Mapping[str, Sequence[str]]  # By field: those that were new, or had changed.


def add(database: Database, rows: Iterable[Imported]) -> None:
    text = json.JSONEncoder(ensure_ascii=False, check_circular=False, separators=(",", ":")).encode
    by_item = sorted(rows, key=lambda each: each.item_id)  # As the index is, which is quicker.
    database.insert("imported_cells", [(*row, text(cells)) for *row, cells in by_item])


def of_items(database: Database, item_ids: Collection[str]) -> list[Imported]:
    """Oldest first."""
    select = f"SELECT * FROM imported_cells WHERE item_id {IN_LIST} ORDER BY rowid"
    rows = database.tuples(select, [json.dumps(list(item_ids))])
    return [Imported._make((*row, json.loads(cells))) for *row, cells in rows]


def items_with(database: Database, field: str) -> list[str]:
    select = "SELECT DISTINCT item_id FROM imported_cells, json_each(cells) WHERE key = ?"
    return database.column(select, (field,))
