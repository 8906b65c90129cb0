"""What the scripts cannot do: read the history. It uses nothing from outside this folder."""

import json
import re
import sqlite3
import unicodedata
from collections import defaultdict
from collections.abc import Iterator

from archive.store.format_2.decisions import replay_access
from archive.store.format_2.history import Change, read_history
from archive.store.format_2.songs import inherit_copies

# Headers that were fields of the user's own, and now set the access or the embargo.
_ACCESS = (
    *("accesslevel", "levelofaccess", "accessstatus", "επιπεδοπροσβασησ"),
    *("erisimduzeyi", "erisimseviyesi"),
)
_EMBARGO = (
    *("embargo", "embargountil", "embargodate", "embargoeduntil", "embargoend"),
    *("εμπαργκο", "ambargo"),
)


def upgrade(connection: sqlite3.Connection) -> Iterator[tuple[str, str]]:
    """Gives what the archivist should know, each with the item or field that it concerns."""
    access_fields = []
    for (name,) in connection.execute("SELECT name FROM fields WHERE NOT standard").fetchall():
        if _key(name) in (*_ACCESS, *_EMBARGO):
            _rename_field(connection, name, renamed := f"{name} (as typed)")
            access_fields += [renamed] * (_key(name) in _ACCESS)
            note = f"this field is now named {renamed!r}, since its header now sets access"
            idle = "; its dates hold nothing back until you import them under the header `embargo`"
            yield name, note + idle * (_key(name) in _EMBARGO)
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
    """A cell that changed nothing left no trace, so each value that an edit replaced counts too."""
    cells: dict[tuple[str, str, int | None, int], dict[str, list[str]]] = defaultdict(dict)
    for each in (each for each in changes if each.kind in ("value", "access")):
        old, new = ([x] if each.kind == "access" else x for x in (each.old, each.new))
        if each.description.startswith("import of "):
            table = each.description.removeprefix("import of ")
            cells[each.subject_id, table, each.entry, each.entry][each.name] = new
        elif each.description.startswith("edit of ") and old not in ([], ["restricted"]):
            cells[each.subject_id, f"/before {each.entry}", None, each.entry][each.name] = old
    connection.executemany(
        "INSERT INTO imported_cells (item_id, table_name, entry, after_entry, cells)"
        " VALUES (?, ?, ?, ?, ?)",
        [(*key, json.dumps(said)) for key, said in cells.items()],
    )
