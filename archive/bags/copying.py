"""Copies a bag's rows into an archive, under the numbers and names that they have there."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping

from archive.bags.choosing import (
    HISTORY,
    OF_FILES,
    OF_SOUND,
    Choice,
    entries_needed,
    entries_of,
)
from archive.bags.planning import Plan, known_recordings
from archive.catalogue.authorities.indexing import items_of
from archive.catalogue.authorities.records import OTHER, PERSON, WITHDRAWN, Record, register
from archive.catalogue.changes import ChangeSet
from archive.store import authorities, headings, imported, items, locations, rows, tables
from archive.store.documents import OF_PEOPLE
from archive.store.fields import (
    AWAITED_FILE,
    Field,
    add_field,
    header_key,
    own_fields,
    standard_field,
)
from archive.store.rows import Row
from archive.store.tables import Table
from indexer.store.database import Database

_ENTRY = ("made_at", "description", "made_by")
_CHANGE = ("subject_id", "kind", "name", "old", "new")


def copy_sound(bag: Database, database: Database, schema: Mapping[str, Table]) -> None:
    """In short transactions. A recording with no item and no file is as one that was removed."""

    def copy(recording_id: str) -> None:
        for name in OF_SOUND:
            tables.write(
                database,
                schema[name],
                tables.read(bag, schema[name], {"recordings": [recording_id]}),
            )

    own_ids, _ = known_recordings(bag, database, schema)
    ids = (row["id"] for row in tables.read(bag, schema["recordings"]))
    database.in_turns([each for each in ids if each not in own_ids], copy)


class Copying:
    """All else. Use it inside one transaction, before anything is logged in it."""

    def __init__(
        self, bag: Database, changes: ChangeSet, schema: Mapping[str, Table], plan: Plan
    ) -> None:
        self._bag, self._changes, self._database = bag, changes, changes.database
        self._schema, self._plan = schema, plan
        self._taken = {item_id for each in plan.taken for item_id in each.item_ids}
        self._choice = Choice(bag, plan.taken if plan.left else None)
        self._offsets = {
            name: tables.last_number(self._database, table)
            for name, table in schema.items()
            if table.is_numbered
        }
        self._own_fields = own = {header_key(name): name for name in own_fields(self._database)}
        self._fields = {
            name: name if standard_field(name) else own.get(header_key(name), name)
            for name in (row["name"] for row in self._all("fields"))
        }
        self.decided: set[str] = set()  # The recordings whose decisions are not copied.

    def run(self, name: str) -> None:
        decisions = self._new_decisions()
        self._copy_history(name, entries_of(decisions))
        self._make_room()
        for field in self._fields.values() if self._plan.taken or not self._plan.left else ():
            add_field(self._database, standard_field(field) or Field(field))
        special = {"decisions": decisions, "same_sound": self._all("same_sound")}
        for table in self._schema.values():
            if table.name in special:
                tables.write(self._database, table, self._translated(table, special[table.name]))
        for table in self._schema.values():
            if table.name not in (*special, *OF_SOUND, *HISTORY, *OF_FILES, "fields"):
                self._copy(table, self._translated(table, self._wanted(table)))
        self._changes.log_many(
            "bag", [(item_id, "item", None, name) for item_id in sorted(self._taken)]
        )

    def _all(self, table: str) -> Iterator[Row]:
        return tables.read(self._bag, self._schema[table])

    def _new_decisions(self) -> list[Row]:
        """Those on sound of which the archive has decided nothing, and whose items it takes."""
        plan = self._plan
        ours = tables.read(self._database, self._schema["decisions"])
        closed = {row["recording_id"] or row["item_id"] for row in ours}
        closed.update(x for each in plan.left for x in (*each.item_ids, *each.former_ids))
        closed.update(plan.own_id(x) for each in plan.left for x in each.recording_ids)
        held = set(items.searchable(self._database).values())
        closed |= held - {plan.own_id(x) for each in plan.taken for x in each.recording_ids}
        new = []
        for row in self._all("decisions"):
            if plan.own_id(row["recording_id"] or row["item_id"]) not in closed:
                is_lift = row["kind"] == "lift"
                new.append(row | {"lifts_after": (row["lifts_after"] or 0) if is_lift else None})
            elif row["recording_id"]:
                self.decided.add(row["recording_id"])
        return new

    def _copy_history(self, name: str, numbers: set[int | None]) -> None:
        """What the archive has already, as when the bag came from it, is not added again."""
        of_entries, of_changes = (self._schema[each] for each in HISTORY)
        entries = {row["id"]: row for row in self._all(HISTORY[0])}
        theirs = {number: _cells(row, _ENTRY) for number, row in entries.items()}
        ours = {x["id"]: _cells(x, _ENTRY) for x in tables.read(self._database, of_entries)}
        shared = set(theirs.values()).intersection(ours.values())
        alike = {"change_sets": [number for number in ours if ours[number] in shared]}
        known = {
            hash((ours[row["change_set_id"]], _cells(row, _CHANGE)))
            for row in tables.read(self._database, of_changes, alike)
        }

        def new_changes() -> Iterator[Row]:
            for row in self._choice.rows(of_changes):
                if hash((theirs[row["change_set_id"]], _cells(row, _CHANGE))) not in known:
                    yield row

        numbers = numbers | {row["change_set_id"] for row in new_changes()}
        numbers |= set() if self._plan.left else {x for x in theirs if theirs[x] not in shared}
        needed = (x | {"from_bag": x["from_bag"] or name} for x in entries_needed(entries, numbers))
        tables.write(self._database, of_entries, self._translated(of_entries, needed))
        tables.write(self._database, of_changes, self._translated(of_changes, new_changes()))

    def _make_room(self) -> None:
        """Items that nobody had described give way, and their files stay in custody."""
        for item_id, placing in items.placings(self._database, self._plan.replaced).items():
            files = rows.select(
                self._database, locations.TABLE, "recording_id", str(placing.recording_id)
            )
            self._changes.remove_item(item_id)
            self._changes.swap_rows(item_id, locations.TABLE, [], files)

    def _wanted(self, table: Table) -> Iterable[Row]:
        found = self._choice.rows(table)
        if table.name == "documents":  # Until their files are found, in the bag.
            return (row | {"status": "missing"} for row in found)
        if table.name == "imported_cells":
            cells = list(found)
            known = {
                x.item_id for x in imported.of_items(self._database, {x["item_id"] for x in cells})
            }
            return (_without_folder(row) for row in cells if row["item_id"] not in known)
        if table.name == OF_PEOPLE.table:  # The archive's own items may name a namesake.
            return [
                x | {"released": 0} if self._is_named(x[OF_PEOPLE.holder]) else x for x in found
            ]
        if table.name == authorities.NAMES:
            return self._without_overruling(table, found)
        if table.name == headings.HEADINGS:  # No column of ours goes to another field from now on.
            found = (row for row in found if row["key"] not in self._own_fields)
        is_setting = not table.references and table.name != "authorities"
        return () if is_setting and self._plan.left and not self._plan.taken else found

    def _is_named(self, person_id: str) -> bool:
        """By an item that the archive had before."""
        person = register(self._bag, PERSON).by_id.get(person_id) or Record((person_id,), ())
        return bool(items_of(self._database, PERSON.fields, person.ids, person.names) - self._taken)

    def _without_overruling(self, table: Table, names: Iterable[Row]) -> Iterator[Row]:
        """A record that the archive has named keeps its names, and only gains others."""
        ours = {(x[authorities.ID], x["name"]) for x in tables.read(self._database, table)}
        named = {record_id for record_id, _ in ours}
        for row in names:
            if row[authorities.ID] not in named:
                yield row
            elif row["standing"] != WITHDRAWN and (row[authorities.ID], row["name"]) not in ours:
                yield row | {"standing": OTHER}

    def _copy(self, table: Table, new: Iterable[Row]) -> None:
        """An undo removes the items with all their rows, and keeps what others may refer to."""
        is_referred_to = any(each.refers_to(table.name) for each in self._schema.values())
        if is_referred_to or table.refers_to("items"):
            tables.write(self._database, table, new)
            return
        by_subject = defaultdict(list)
        for row in list(new):
            by_subject[str(row[next(iter(table.references), table.columns[0])])].append(row)
        for subject_id, own in by_subject.items():
            if subject_id in self._choice.hidden and authorities.ID in table.columns:
                self._hide(table, subject_id, own)
            else:
                self._changes.swap_rows(subject_id, table.name, [], own)

    def _hide(self, table: Table, person_id: str, new: list[Row]) -> None:
        """No undo takes it back. A wish for no name wins over a public name."""
        old = rows.select(self._database, table.name, authorities.ID, person_id)
        if table.name == authorities.PUBLIC_NAMES and not new[0]["name"] and old != new:
            rows.delete(self._database, table.name, old)
        if added := rows.insert(self._database, table.name, new):
            self._changes.log(person_id, "bag", table.name, None, added)

    def _translated(self, table: Table, found: Iterable[Row]) -> Iterator[Row]:
        targets = {**table.references, **dict.fromkeys(table.key * table.is_numbered, table.name)}
        offsets = {x: self._offsets[y] for x, y in targets.items() if self._offsets.get(y)}
        names = {x: self._plan.own_ids for x, y in targets.items() if y == "recordings"}
        names |= {"field": self._fields} if "field" in table.columns else {}
        for row in found:
            moved = {x: row[x] + offset for x, offset in offsets.items() if row[x] is not None}
            yield row | moved | {x: known.get(row[x], row[x]) for x, known in names.items()}


def _without_folder(imported_row: Row) -> Row:
    """A waiting record releases a file under its table's folder, which was on another computer."""
    return imported_row | ({"folder": ""} if AWAITED_FILE.name in imported_row["cells"] else {})


def _cells(row: Row, columns: Iterable[str]) -> tuple[object, ...]:
    return tuple(row[each] for each in columns)
