"""Which rows go with some items, out of an archive into a bag or out of a bag into an archive."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass

from archive.catalogue.authorities.linking import mentions
from archive.catalogue.authorities.records import PERSON, register
from archive.store import authorities, copies, documents, items, merged, tables
from archive.store.documents import OF_ITEMS, OF_PEOPLE
from archive.store.rows import Row
from archive.store.tables import Table
from indexer.store.database import Database

# What an archive knows of sound that it does not hold. A restriction on a copy must come along.
OF_SOUND = ("recordings", "hashes", "file_facts", "recording_features")
_OF_COPIES_TOO = (*OF_SOUND, "same_sound", "decisions")
HISTORY = ("change_sets", "changes")
OF_FILES = ("roots", "locations")  # These say where files are, which differs.


@dataclass(frozen=True)
class Group:
    """What travels together: all items on one recording, with the copies merged into them."""

    item_ids: tuple[str, ...]
    former_ids: tuple[str, ...]
    recording_ids: tuple[str, ...]


def groups(database: Database) -> list[Group]:
    sharing: dict[str, list[str]] = {}
    placings = items.placings(database, items.ids(database))
    for item_id, placing in placings.items():
        sharing.setdefault(placing.recording_id or item_id, []).append(item_id)
    former: dict[str, list[merged.Merged]] = {}
    for each in merged.select(database):
        former.setdefault(each.item_id, []).append(each)
    found = []
    for ids in sharing.values():
        own = [each for item_id in ids for each in former.get(item_id, ())]
        held = (placings[ids[0]].recording_id, *(each.recording_id for each in own))
        found.append(Group(tuple(ids), tuple(x.id for x in own), tuple(filter(None, held))))
    return found


class Choice:
    """Some groups with what they need, or with `None` all that there is."""

    def __init__(self, database: Database, chosen: Collection[Group] | None) -> None:
        self._database = database
        self._keys: dict[str, set[str]] = {}
        self._with_copies: dict[str, set[str]] = {}
        self.subjects: set[str] | None = None  # Of the history.
        self.hidden = {x for person in register(database, PERSON).renamed for x in person.ids}
        if chosen is None:
            return
        item_ids = {x for each in chosen for x in each.item_ids}
        recording_ids = {x for each in chosen for x in each.recording_ids}
        named = _authorities(database, item_ids)
        attached = documents.attached(database, OF_ITEMS, item_ids)
        attached += documents.attached(database, OF_PEOPLE, named)
        # A hidden name must stay hidden in any title, so all who have one come along.
        self._keys = {"items": item_ids, "recordings": recording_ids}
        self._keys |= {"authorities": named | self.hidden, "documents": {x[1] for x in attached}}
        self._with_copies = {
            "recordings": recording_ids.union(copies.known_copies(database, recording_ids))
        }
        former_ids = (x for each in chosen for x in each.former_ids)
        self.subjects = item_ids.union(former_ids, recording_ids, named, self._keys["documents"])

    def rows(self, table: Table) -> Iterator[Row]:
        keys = self._with_copies if table.name in _OF_COPIES_TOO else self._keys
        found = tables.read(self._database, table, keys)
        if (subjects := self.subjects) is None:
            return found
        if table.name == "decisions":
            return (row for row in found if row["recording_id"] or row["item_id"] in subjects)
        return (
            (x for x in found if x["subject_id"] in subjects)
            if "subject_id" in table.columns
            else found
        )


def entries_needed(entries: Mapping[int, Row], numbers: Collection[int | None]) -> list[Row]:
    """These entries of the history, and those that they undo."""
    needed: dict[int, Row] = {}
    for first in numbers:
        number = first
        while number in entries and number not in needed:
            assert number
            needed[number] = entries[number]
            number = entries[number]["undoes"]
    return [needed[each] for each in sorted(needed)]


def entries_of(decisions: Collection[Row]) -> set[int | None]:
    return {row[column] for row in decisions for column in ("decided_in", "placed_in")}


def _authorities(database: Database, item_ids: Collection[str]) -> set[str]:
    meant = (x for own in mentions(database, item_ids).values() for y in own for x in y.candidates)
    linked = (record_id for *_, record_id in authorities.links(database, item_ids) if record_id)
    return {record_id for record in set(meant) for record_id in record.ids}.union(linked)
