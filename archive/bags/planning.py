"""What an archive can take from a bag without overruling anything that it has."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field

from archive.bags.choosing import Group, groups
from archive.store import items, recordings, tables
from archive.store.tables import Table
from indexer.store.database import Database
from indexer.store.features import file_fact

# These refer to items or recordings, and are no part of what people have said of them.
_NOT_CONTENT = (
    *("hashes", "file_facts", "recording_features", "same_sound", "locations"),
    *("decisions", "imported_cells"),
)
_OF_ACCESS = ("access", "embargo")

Content = set[tuple[object, ...]]


@dataclass
class Plan:
    own_ids: dict[str, str]  # For each recording of the bag that the archive knows, its id there.
    other_sound: set[str]  # Those of them whose sound has changed, on either side.
    taken: list[Group] = field(default_factory=list)
    left: list[Group] = field(default_factory=list)  # The archive has their sound, or their ids.
    differing: list[str] = field(default_factory=list)  # Of those, items that it has otherwise.
    replaced: list[str] = field(default_factory=list)  # Its items that nobody had described.
    unreleased: list[str] = field(default_factory=list)  # The bag's, which take their places.

    def own_id(self, recording_id: str) -> str:
        return self.own_ids.get(recording_id, recording_id)


def make_plan(bag: Database, database: Database, schema: Mapping[str, Table]) -> Plan:
    plan = Plan(*known_recordings(bag, database, schema))
    holders = {
        key: each
        for each in groups(database)
        for key in (*each.item_ids, *each.former_ids, *each.recording_ids)
    }
    clashes = {}
    for group in groups(bag):
        keys = (*group.item_ids, *group.former_ids, *map(plan.own_id, group.recording_ids))
        if plan.other_sound.intersection(group.recording_ids) or holders.keys() & keys:
            clashes[group] = {holders[key] for key in keys if key in holders}
        else:
            plan.taken.append(group)
    theirs = _contents(bag, schema, clashes)
    ours = _contents(database, schema, {x for each in clashes.values() for x in each})
    for group, own in clashes.items():
        sound = set(map(plan.own_id, group.recording_ids)) - set(map(plan.own_id, plan.other_sound))
        is_free = len(sound) == len(group.recording_ids) and all(
            _is_blank(ours[each]) and each.recording_ids and sound.issuperset(each.recording_ids)
            for each in own
        )
        if is_free and not _is_blank(theirs[group]) and _are_closed(database, own):
            plan.taken.append(group)
            plan.replaced += [item_id for each in own for item_id in each.item_ids]
            plan.unreleased += group.item_ids
        else:
            plan.left.append(group)
            if not own or not theirs[group] <= set().union(*(ours[each] for each in own)):
                plan.differing += group.item_ids
    return plan


def known_recordings(
    bag: Database, database: Database, schema: Mapping[str, Table]
) -> tuple[dict[str, str], set[str]]:
    """An id comes from a file's first bytes, so a file that was retagged has two."""
    known = {row["id"] for row in tables.read(database, schema["recordings"])}
    own_ids, other_sound = {}, set()
    for recording_id in (row["id"] for row in tables.read(bag, schema["recordings"])):
        hashes = recordings.current_hashes(bag, recording_id)
        if same := next(filter(None, (recordings.with_bytes(database, x) for x in hashes)), None):
            own_ids[recording_id] = same
        elif recording_id in known:
            own_ids[recording_id] = recording_id
            if len({file_fact(each, recording_id, "sound_sha256") for each in (bag, database)}) > 1:
                other_sound.add(recording_id)
    return own_ids, other_sound


def _contents(
    database: Database, schema: Mapping[str, Table], wanted: Collection[Group]
) -> dict[Group, Content]:
    """All that is said of each group, apart from its access."""
    group_of = {key: each for each in wanted for key in (*each.item_ids, *each.recording_ids)}
    found: dict[Group, Content] = defaultdict(set)
    for table in schema.values() if wanted else ():
        if table.name not in _NOT_CONTENT and table.refers_to("items", "recordings"):
            owners = [x for x, parent in table.references.items() if parent == "items"]
            owners = ["id"] if table.name == "items" else owners or ["recording_id"]
            for row in tables.read(database, table):
                cells = (x for name, x in row.items() if name not in (*_OF_ACCESS, "recording_id"))
                said = (table.name, *cells)
                for group in filter(None, (group_of.get(row[each]) for each in owners)):
                    found[group].add(said)
    return found


def _is_blank(content: Content) -> bool:
    """One item, which is all of its recording, and nothing else."""
    return len(content) == 1 and not any(cell for row in content for cell in row[2:])


def _are_closed(database: Database, own: Iterable[Group]) -> bool:
    ids = [item_id for each in own for item_id in each.item_ids]
    found = items.overviews(database, ids, *_OF_ACCESS)
    return all(tuple(each) == ("restricted", None) for each in found)
