"""`item_values`, which people entered, and `field_values`, an item's effective values."""

import json
from collections.abc import Collection, Iterable, Sequence

from indexer.store.database import IN_LIST, Database

Values = dict[str, tuple[str, ...]]  # By field.


def entered(database: Database, item_ids: Iterable[str]) -> dict[str, Values]:
    """What people have entered, by item and field."""
    found: dict[str, Values] = {each: {} for each in item_ids}
    for item_id, field, value in database.tuples(
        f"SELECT item_id, field, value FROM item_values JOIN fields ON name = field"
        f" WHERE item_id {IN_LIST} ORDER BY item_id, fields.rowid, position",
        (json.dumps(list(found)),),
    ):
        values = found[item_id]
        values[field] = (*values.get(field, ()), value)
    return found


def clear(database: Database, fields: Iterable[tuple[str, str]]) -> None:
    """Each is an item and a field."""
    database.execute_many("DELETE FROM item_values WHERE item_id = ? AND field = ?", fields)


def add(database: Database, new: Iterable[tuple[str, str, Sequence[str]]]) -> None:
    """Each is an item, an empty field and its values."""
    rows = [(item, field, at, value) for item, field, own in new for at, value in enumerate(own)]
    database.insert("item_values", rows)


def of_items(database: Database, item_ids: Collection[str]) -> list[tuple[str, str, str, bool]]:
    """Item, field, value, and whether it is computed."""
    marks = ", ".join("?" * len(item_ids))  # With a subquery, SQLite reads the whole view.
    return database.tuples(f"SELECT * FROM field_values WHERE item_id IN ({marks})", [*item_ids])


def of_field(database: Database, field: str, *, computed: bool) -> list[tuple[str, str]]:
    """Item and value."""
    select = "SELECT item_id, value FROM field_values WHERE field = ? AND computed = ?"
    return database.tuples(select, (field, computed))


def spellings(database: Database, field: str) -> list[str]:
    """Every effective value, and any computed ones that no longer stand: the view is slower."""
    return database.column(
        "SELECT DISTINCT value FROM item_values WHERE field = ?1"
        " UNION SELECT DISTINCT value FROM computed_values WHERE field = ?1"
        " UNION SELECT value FROM corrected_values WHERE field = ?1",
        (field,),
    )


def items_with(database: Database, field: str, value: str) -> list[str]:
    select = "SELECT item_id FROM field_values WHERE field = ? AND value = ?"
    return database.column(select, (field, value))


def tagged_performers(database: Database) -> list[tuple[str, str]]:
    """Item and tag, where no person has entered a performer."""
    return database.tuples(
        "SELECT id, performer FROM file_facts CROSS JOIN items USING (recording_id)"
        " WHERE performer IS NOT NULL"
        " AND NOT EXISTS (SELECT 1 FROM item_values WHERE item_id = id AND field = 'performer')"
    )
