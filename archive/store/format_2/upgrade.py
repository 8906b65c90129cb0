"""What the scripts cannot do: read the history. It uses nothing from outside this folder."""

import json
import re
import sqlite3
import unicodedata
from collections.abc import Iterator

from archive.store.format_2.decisions import replay_access
from archive.store.format_2.history import Change, read_history
from archive.store.format_2.songs import inherit_copies

# Headers that were fields of the user's own, and now set the access or the embargo.
_ACCESS = (
    *("accesslevel", "levelofaccess", "accessstatus", "επιπεδοπροσβασησ"),
    *("erisimduzeyi", "erisimseviyesi"),
)
_EMBARGO = ("embargo", "embargountil", "εμπαργκο", "ambargo")


def upgrade(connection: sqlite3.Connection) -> Iterator[tuple[str, str]]:
    """Gives what the archivist should know, each with the item or field that it concerns."""
    access_fields = []
    for (name,) in connection.execute("SELECT name FROM fields WHERE NOT standard").fetchall():
        if _key(name) in (*_ACCESS, *_EMBARGO):
            _rename_field(connection, name, renamed := f"{name} (as typed)")
            access_fields += [renamed] * (_key(name) in _ACCESS)
            yield name, f"this field is now named {renamed!r}, since its header now sets access"
    changes = read_history(connection)
    replay_access(connection, changes, access_fields)
    _remember_imports(connection, changes)
    yield from inherit_copies(connection, changes)


def _key(header: str) -> str:
    letters = unicodedata.normalize("NFKD", header.replace("ı", "i")).casefold()
    return re.sub(r"[\W_]", "", letters)


def _rename_field(connection: sqlite3.Connection, old: str, new: str) -> None:
    connection.execute("PRAGMA defer_foreign_keys = ON")
    connection.execute("UPDATE fields SET name = ? WHERE name = ?", (new, old))
    connection.execute("UPDATE item_values SET field = ? WHERE field = ?", (new, old))
    connection.execute("UPDATE changes SET name = ? WHERE name = ? AND kind = 'value'", (new, old))


def _remember_imports(connection: sqlite3.Connection, changes: list[Change]) -> None:
    """A cell that changed nothing left no trace, so the access that an edit lowered counts too."""
    cells: dict[tuple[str, str, int | None, int], dict[str, list[str]]] = {}
    imported = set()
    for each in changes:
        if each.kind in ("value", "access") and each.description.startswith("import of "):
            key = each.subject_id, each.description.removeprefix("import of "), each.entry
            said = [each.new] if each.kind == "access" else each.new
            cells.setdefault((*key, each.entry), {})[each.name] = said
            imported.add(each.subject_id)
        elif each.kind == "access" and each.subject_id in imported and each.old != "restricted":
            cells[each.subject_id, "", None, each.entry] = {"access": [each.old]}
    connection.executemany(
        "INSERT INTO imported_cells (item_id, table_name, entry, after_entry, cells)"
        " VALUES (?, ?, ?, ?, ?)",
        [(*key, json.dumps(said)) for key, said in cells.items()],
    )
