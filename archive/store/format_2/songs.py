"""Takes the values that a split copied to its songs, and that nobody edited, for inherited."""

import json
import re
import sqlite3
from collections import defaultdict
from collections.abc import Iterator

from archive.store.format_2.history import Change

_NOT_INHERITED = (
    *("other_titles", "lyrics", "notes", "genre", "foni", "makam"),
    *("instrument", "texture", "cluster", "family"),
)
_SPLITS = ("split of ", "labels of the items of ")
_NUMBERED = re.compile(r"(.*) #(\d{1,4})", re.DOTALL)

_Values = dict[str, list[str]]


def inherit_copies(
    connection: sqlite3.Connection, changes: list[Change]
) -> Iterator[tuple[str, str]]:
    copies = _copies(connection, changes)
    connection.executemany(
        "UPDATE changes SET was_inherited = 1 WHERE id = ?",
        [
            (x.id,)
            for x in changes
            if x.kind == "value" and x.old == copies[x.subject_id].get(x.name)
        ],
    )
    # An earlier export holds the copies, and must not bring them back as edits.
    connection.executemany(
        "INSERT INTO imported_cells (item_id, table_name, after_entry, cells)"
        " SELECT ?, '/split', max(id) + 1, ? FROM change_sets",
        [(song_id, json.dumps(copied)) for song_id, copied in copies.items() if copied],
    )
    for song_id, tape_id, access in connection.execute(
        "SELECT song.id, tape.id, song.access FROM items AS tape JOIN items AS song"
        " USING (recording_id) WHERE tape.is_container AND NOT song.is_container"
    ).fetchall():
        own, of_tape, copied = (
            _values(connection, song_id),
            _values(connection, tape_id),
            copies[song_id],
        )
        if numbered := _NUMBERED.fullmatch("".join(copied.get("title", ()))):
            connection.execute("UPDATE items SET number = ? WHERE id = ?", (numbered[2], song_id))
            if "title" in of_tape:
                of_tape["title"] = [f"{of_tape['title'][0]} #{numbered[2]}"]
        for field in sorted((own.keys() | of_tape.keys()).difference(_NOT_INHERITED)):
            key = song_id, field
            if field in own and own[field] != copied.get(field):
                continue
            if field not in own and (field in copied or field == "title" or access != "restricted"):
                # A person cleared it, or it would now be published unasked.
                connection.execute("INSERT INTO cleared_fields VALUES (?, ?)", key)
                continue
            connection.execute("DELETE FROM item_values WHERE item_id = ? AND field = ?", key)
            connection.executemany(
                "INSERT INTO item_values VALUES (?, ?, ?, ?, 1)",
                [(*key, *each) for each in enumerate(of_tape.get(field, ()))],
            )
            if access != "restricted" and own[field] != of_tape.get(field):
                was, now = ("; ".join(each.get(field, ())) for each in (own, of_tape))
                outcome = (
                    f"is now its tape's, {now!r}" if now else "is gone, since its tape has none"
                )
                yield song_id, f"its {field} {was!r} was copied by a split, and {outcome}"


def _copies(connection: sqlite3.Connection, changes: list[Change]) -> dict[str, _Values]:
    """What each song was given by the entry that made it, less a title that its label gave."""
    names = {x for each in changes if each.name == "title" for x in each.new}
    for row in connection.execute(
        "SELECT first_name, title, stem FROM recordings"
        " LEFT JOIN file_facts ON file_facts.recording_id = recordings.id"
        " LEFT JOIN locations ON locations.recording_id = recordings.id"
    ):
        names.update(row)
    copies: dict[str, _Values] = defaultdict(dict)
    made_in = {}
    for each in changes:
        if each.kind == "item" and not each.old and each.description.startswith(_SPLITS):
            made_in[each.subject_id], copies[each.subject_id] = each.entry, {}
        elif each.kind == "value" and made_in.get(each.subject_id) == each.entry:
            numbered = _NUMBERED.fullmatch("".join(each.new))
            proposed = each.description.startswith("split")
            if each.name != "title" or (numbered and (proposed or numbered[1] in names)):
                copies[each.subject_id][each.name] = each.new
    return copies


def _values(connection: sqlite3.Connection, item_id: str) -> _Values:
    values: _Values = {}
    select = "SELECT field, value FROM item_values WHERE item_id = ? ORDER BY field, position"
    for field, value in connection.execute(select, (item_id,)):
        values.setdefault(field, []).append(value)
    return values
