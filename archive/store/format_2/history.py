"""The log of format 1."""

import json
import sqlite3
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Change:
    id: int
    entry: int
    description: str
    is_undo: bool
    undone: bool
    subject_id: str
    kind: str
    name: str
    old: Any
    new: Any


def read_history(connection: sqlite3.Connection) -> list[Change]:
    undoes = dict(connection.execute("SELECT id, undoes FROM change_sets ORDER BY id").fetchall())
    undone = {}
    for number in undoes:
        original, is_undone = number, False
        while undoes[original]:
            original, is_undone = undoes[original], not is_undone
        undone[original] = is_undone
    rows = connection.execute(
        "SELECT changes.id, change_set_id, description, subject_id, kind, name, old, new"
        " FROM changes JOIN change_sets ON change_sets.id = change_set_id ORDER BY changes.id"
    )
    return [
        Change(
            *(change_id, entry, description, bool(undoes[entry]), undone.get(entry, False)),
            *(subject_id, kind, name, json.loads(old), json.loads(new)),
        )
        for change_id, entry, description, subject_id, kind, name, old, new in rows
    ]
