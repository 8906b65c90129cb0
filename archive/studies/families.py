"""Tune families: finding and storing them, and as people see and correct them."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import asdict, dataclass
from itertools import product
from typing import Any

from archive.catalogue.changes import ChangeSet
from archive.catalogue.values import titles_of
from archive.progress import OnProgress, Progress
from archive.store import computed, families, items, rows
from archive.store.computed import Computed
from archive.workspace import Workspace
from indexer.features.registry import INDEXED_MELODY
from indexer.pitch.track import PitchTrack
from indexer.store.database import Database
from indexer.store.features import feature_stamps, load_feature
from query.families.grouping import Link, group, pair_strengths

FIELD = "family"
BATCH_ITEMS = 50  # An interrupted run loses no more than these.


@dataclass(frozen=True)
class FamilyMember:
    id: str
    title: str | None
    strength: float  # Of its best link within the family, from 0 to 1.
    confirmed: bool  # A person put it here.


@dataclass(frozen=True)
class Family:
    id: str  # It may change when the members do; any member's id also finds the family.
    title: str | None  # The commonest among its members.
    members: Sequence[FamilyMember]
    links: Sequence[Link]  # Pairs of members, and how surely they are one tune.

    def as_json(self) -> dict[str, Any]:
        return asdict(self)


def find_families(workspace: Workspace, on_progress: OnProgress) -> None:
    """Search for new items, and again for the earlier ones that they find, to hear both sides."""
    from query.families.links import LEAST_ASKED_BACK, VERSION, links_of

    database, done = workspace.database, set[str]()
    with database.long_job():
        for _ in range(2):
            due = families.not_searched(database, VERSION)
            are_new, done = not done, done.union(due)
            for first in range(0, len(due), BATCH_ITEMS):
                if on_progress:
                    on_progress(
                        Progress("Searching for melodies", first, len(due), first / len(due))
                    )
                batch, index, links = (
                    due[first : first + BATCH_ITEMS],
                    workspace.indexes.melody(),
                    [],
                )
                stamps = feature_stamps(database, INDEXED_MELODY, batch)
                for each in batch:
                    if isinstance(
                        track := load_feature(database, each, INDEXED_MELODY), PitchTrack
                    ):
                        links += list(links_of(index, each, track))
                found = {other for _, other, own in links if are_new and own >= LEAST_ASKED_BACK}
                with database.transaction():
                    now = feature_stamps(database, INDEXED_MELODY, {*batch, *(x[1] for x in links)})
                    batch = [each for each in stamps if now.get(each) == stamps[each]]
                    links = [each for each in links if each[0] in batch and each[1] in now]
                    families.forget_searches(database, [*batch, *found - done])
                    families.add_searches(database, batch, VERSION, links)
        regroup(database)


def regroup(database: Database) -> None:
    """Store each item's family, named after its least id, and its strongest link within that."""
    with database.transaction():
        songs = items.ids(database, containers=False)
        same, different = (
            families.corrected_pairs(database, songs, same_tune=x) for x in (True, False)
        )
        strengths = pair_strengths(families.links(database))
        grouped = group(strengths, same=same, different=different)
        names = {each: f"f{members[0][1:]}" for members in grouped for each in members}
        surest: dict[str, float] = defaultdict(float)
        for (first, second), strength in (strengths | dict.fromkeys(same, 1.0)).items():
            if names.get(first) == names.get(second):
                for each in (first, second):
                    surest[each] = max(surest[each], strength)
        members = (Computed(each, FIELD, FIELD, name, surest[each]) for each, name in names.items())
        computed.replace(database, FIELD, FIELD, members)


def list_families(database: Database, top: int | None, offset: int) -> list[Family]:
    """Largest first."""
    ids = computed.shared_values(database, FIELD, top, offset)
    return list(filter(None, (load_family(database, each) for each in ids)))


def family_id_of(database: Database, item_id: str) -> str:
    """Empty if the item stands alone."""
    return "".join(each.value for each in computed.select(database, item_id=item_id, field=FIELD))


def load_family(database: Database, family_id: str) -> Family | None:
    strengths = _strengths(database, family_id)
    if len(strengths) < 2:
        return None
    titles, links = (
        titles_of(database, strengths),
        pair_strengths(families.links(database, strengths)),
    )
    said = families.corrected_pairs(database, strengths, same_tune=True)
    confirmed = {each for pair in said for each in pair}
    return Family(
        id=family_id,
        title=Counter(titles[each] for each in strengths).most_common(1)[0][0],
        members=[FamilyMember(i, titles[i], own, i in confirmed) for i, own in strengths.items()],
        links=[(*pair, strength) for pair, strength in links.items()],
    )


def move(changes: ChangeSet, moved: Collection[str], to: str | None) -> None:
    """Record that these items are one tune with `to` and its family, and not with their own."""
    database = changes.database
    together = {*moved, *(_relatives(database, to) if to else ())}
    left = {each for item_id in moved for each in _relatives(database, item_id)} - together
    for item_id in moved:
        old = [
            row
            for column in ("item_id", "other_id")
            for row in rows.select(database, families.CORRECTIONS, column, item_id)
            if {row["item_id"], row["other_id"]} <= together | left
        ]
        new = [
            {"item_id": min(pair), "other_id": max(pair), "same_tune": int(pair[1] in together)}
            for pair in product([item_id], sorted((together | left) - {item_id}))
        ]
        outdated, fresh = [r for r in old if r not in new], [r for r in new if r not in old]
        changes.swap_rows(item_id, families.CORRECTIONS, outdated, fresh)


def _strengths(database: Database, family_id: str) -> dict[str, float]:
    members = computed.select(database, field=FIELD, value=family_id)
    return {each.item_id: each.probability or 0.0 for each in members}


def _relatives(database: Database, item_id: str) -> list[str]:
    return list(_strengths(database, family_id_of(database, item_id))) or [item_id]
