"""Sees to it that a bag's restrictions hold in the archive, and that it releases nothing there."""

import math
from collections import Counter
from collections.abc import Collection, Iterable, Iterator

from archive.bags.planning import Plan
from archive.catalogue.access import Timelines
from archive.catalogue.changes import ChangeSet
from archive.catalogue.deciding import decide_access, decide_embargo
from archive.catalogue.disclosure import disclosed
from archive.catalogue.items import Item, load_items
from archive.catalogue.timeline import PUBLIC, RESTRICTED, Interval, is_stricter, strictest
from archive.store import decisions, items, log
from archive.store.decisions import Decision
from indexer.store.database import Database

_BATCH = 2_000
_NUMBERS = ("id", "recording_id", "decided_in", "placed_in", "lifts_after")


def restrict_known_sound(
    bag: Database, changes: ChangeSet, plan: Plan, recording_ids: Collection[str]
) -> None:
    """Each restriction that stands in the bag, unless the archive has made or seen it itself."""
    database = changes.database
    theirs = Timelines(bag, recording_ids)
    ours = Timelines(database, list(map(plan.own_id, recording_ids)))
    their_decisions = decisions.on_recordings(bag, recording_ids)
    our_decisions = decisions.on_recordings(database, list(map(plan.own_id, recording_ids)))
    for recording_id in sorted(their_decisions):
        own_id = plan.own_id(recording_id)
        news = _unseen(bag, their_decisions[recording_id], database, our_decisions[own_id])
        for each in theirs.of(recording_id, None).restrictions_on_copies() if news else ():
            if each.decision in news and not _stands(ours, new := _as_decision(own_id, each)):
                # To undo an entry that also took items in must not lift it.
                decided_in = None if plan.taken else changes.number
                decisions.add(database, [new._replace(decided_in=decided_in)])
                changes.log(own_id, "bag", "restriction", None, new.until or new.access)


def restrict_known_records(bag: Database, changes: ChangeSet, plan: Plan) -> None:
    """A record that awaits its sound, on either side, has no seconds to restrict."""
    database, ids = changes.database, [x for each in plan.left for x in each.item_ids]
    columns = "id", "recording_id", "access", "embargo"
    ours = {row["id"]: row for row in items.overviews(database, ids, *columns)}
    for theirs in items.overviews(bag, ours, *columns):
        own = ours[item_id := theirs["id"]]
        if own["recording_id"] and theirs["recording_id"]:
            continue
        made = decisions.under_item(bag, theirs["recording_id"], item_id)
        places = {None, own["recording_id"]}
        seen = [x for each in places for x in decisions.under_item(database, each, item_id)]
        kinds = {x.kind for x in _unseen(bag, made, database, seen) if x.access != PUBLIC}
        if "access" in kinds and is_stricter(theirs["access"], own["access"]):
            decide_access(changes, {item_id: theirs["access"]})
        if "embargo" in kinds and (theirs["embargo"] or "") > (own["embargo"] or ""):
            decide_embargo(changes, item_id, theirs["embargo"])


def lower_to_the_bags(bag: Database, changes: ChangeSet, plan: Plan) -> list[str]:
    """No item shows more than it did where it came from. Gives those whose access is lowered."""
    ids, unreleased = [x for each in plan.taken for x in each.item_ids], set(plan.unreleased)
    ids = [x["id"] for x in items.overviews(bag, ids, "id", "access") if x["access"] != RESTRICTED]
    lowered = []
    for first in range(0, len(ids), _BATCH):
        ours = load_items(changes.database, ids[first : first + _BATCH])
        for item_id, theirs in load_items(bag, ours).items():
            own = ours[item_id]
            is_closed = item_id in unreleased or _reveals_a_name(own, theirs)
            most = RESTRICTED if is_closed else theirs.published_as
            if is_closed or is_stricter(most, own.published_as):
                changes.set_access(item_id, strictest(most, own.access))
                lowered.append(item_id)
    return lowered


def _reveals_a_name(own: Item, theirs: Item) -> bool:
    shown, allowed = disclosed(own), disclosed(theirs)
    return any(
        value in theirs.metadata[name] and value not in allowed.get(name, ())
        for name in theirs.renamed
        for value in shown.get(name, ())
    )


def _unseen(
    bag: Database, theirs: list[Decision], database: Database, ours: list[Decision]
) -> set[Decision]:
    """Decisions have other numbers in each archive, so they are known by all else."""
    seen, news = Counter(_signatures(database, ours)), set()
    for decision, signature in zip(theirs, _signatures(bag, theirs), strict=True):
        seen[signature] -= 1
        if seen[signature] < 0:
            news.add(decision)
    return news


def _signatures(database: Database, made: Iterable[Decision]) -> Iterator[object]:
    entries = log.headings(database, [x.decided_in for x in made if x.decided_in])
    for each in made:
        entry = entries.get(each.decided_in or 0)
        said = [cell for name, cell in each._asdict().items() if name not in _NUMBERS]
        yield *said, entry and entry["made_at"]


def _as_decision(recording_id: str, restriction: Interval) -> Decision:
    """Under a name of its own, so that it takes the place of none that is stricter."""
    old = restriction.decision
    assert old
    return old._replace(
        kind="embargo" if old.until else "bar",
        recording_id=recording_id,
        start_s=restriction.start_s,
        end_s=restriction.end_s if restriction.end_s < math.inf else None,
        item_id=f"{old.item_id} of a bag ({old.until or restriction.access})",
        access=restriction.access,
        id=None,
        placed_in=None,
        lifts_after=None,
    )


def _stands(timelines: Timelines, new: Decision) -> bool:
    span_s = new.start_s, new.end_s or math.inf
    return any(
        (each.start_s, each.end_s, each.access) == (*span_s, new.access)
        and each.decision
        and (each.decision.item_id, each.decision.channels) == (new.item_id, new.channels)
        for each in timelines.of(str(new.recording_id), new.channels).restrictions(*span_s)
    )
