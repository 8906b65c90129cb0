"""The views that people browse. They are derived: `catalogue` has a column for each field."""

import re
from itertools import count

from archive.store.fields import STANDARD_FIELDS, fields_in_use
from archive.store.items import TITLE
from archive.text.folding import fold_case
from indexer.store.database import Database

_LEADING = {"id": "id", "title": TITLE, "performer": "performer"}
_TRAILING = {
    "access": "access",
    "embargo": "embargo",
    "kind": "kind",
    "duration_s": "round(end_s - start_s, 1)",
    "file": "path",
    "file_status": "status",
    "damage": "damage",
}
_FILES = """
    SELECT locations.path AS file, roots.name AS root, status, kind,
        round(duration_s, 1) AS duration_s, json_extract(technical, '$.codec') AS codec,
        json_extract(technical, '$.sample_rate_hz') AS sample_rate_hz,
        json_extract(technical, '$.channels') AS channels,
        size AS bytes, damage, sha256, recordings.id AS recording_id
    FROM locations
    JOIN roots ON roots.id = root_id
    JOIN recordings ON recordings.id = locations.recording_id
    LEFT JOIN file_facts ON file_facts.recording_id = recordings.id
"""
_HISTORY = """
    SELECT made_at, made_by, description, change_set_id, subject_id, kind, name, old, new
    FROM changes JOIN change_sets ON change_sets.id = change_set_id
    ORDER BY changes.id DESC
"""


def rebuild_views(database: Database) -> None:
    with database.transaction():
        views = {"catalogue": _catalogue(database), "files": _FILES, "history": _HISTORY}
        for name, select in views.items():
            sql = f"CREATE VIEW {name} AS {select}".strip()
            if sql != database.value("SELECT sql FROM sqlite_master WHERE name = ?", (name,)):
                database.execute(f"DROP VIEW IF EXISTS {name}")
                database.execute(sql)


def _catalogue(database: Database) -> str:
    columns = dict(_LEADING)
    order = {field.name: number for number, field in enumerate(STANDARD_FIELDS)}
    fields = database.execute("SELECT name, quote(name) FROM fields ORDER BY rowid").fetchall()
    in_use = fields_in_use(database)
    for name, literal in sorted(fields, key=lambda row: order.get(row["name"], len(order))):
        if name not in _LEADING and name in in_use:
            columns[_column_name(name, {*columns, *_TRAILING})] = (
                "(SELECT group_concat(value, '; ') FROM item_values"
                f" WHERE item_id = item_overview.id AND field = {literal})"
            )
    select = ", ".join(f'{sql} AS "{name}"' for name, sql in (columns | _TRAILING).items())
    return f"SELECT {select} FROM item_overview WHERE NOT is_container"


def _column_name(field: str, taken: set[str]) -> str:
    """Letters, digits and underscores only, so that a header can never be read as SQL."""
    base = re.sub(r"\W+", "_", fold_case(field)).strip("_") or "column"
    names = (base if number == 1 else f"{base}_{number}" for number in count(1))
    return next(name for name in names if name not in taken)
