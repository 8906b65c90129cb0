"""A person's decisions on access. Nothing else releases anything of a working archive."""

import math
import sqlite3
from collections.abc import Mapping

from archive.catalogue.access import Timelines
from archive.catalogue.changes import ChangeSet
from archive.catalogue.timeline import METADATA, PUBLIC, RESTRICTED, is_stricter, strictest
from archive.store import decisions, items, log
from archive.store.decisions import Decision
from indexer.errors import FonesError

_COLUMNS = (
    "id",
    "recording_id",
    "start_s",
    "end_s",
    "is_whole",
    "is_container",
    "access",
    "embargo",
)


def decide_access(changes: ChangeSet, levels: Mapping[str, str], *, lift: bool = False) -> None:
    """Set each item's access, and decide so on the seconds that it now covers.

    With `lift`, restrictions that were made under other items and copies are overruled.
    """
    database = changes.database
    rows = items.overviews(database, levels, *_COLUMNS)
    as_before = [x["recording_id"] for x in rows if lift or x["access"] == levels[x["id"]]]
    timelines = Timelines(database, as_before)
    made: list[Decision] = []
    logged = []
    for item in rows:
        level, is_tape = levels[item["id"]], item["is_container"]
        if lift and is_tape:
            raise FonesError("a restriction is lifted song by song, and not for a whole split tape")
        kinds = ["tape" if is_tape else "access"]
        if item["access"] == level and _already_stands(changes, timelines, item):
            kinds = []
        if lift and _is_restricted_by_others(timelines, item, level):
            kinds.insert(0, "lift")
        made += [_decision(changes, kind, item, level) for kind in kinds]
        logged += [(item["id"], "access", item["access"], level)] if kinds else []
    if logged:
        log.add_changes(database, changes.number, "access", logged)
        items.set_access(database, {item_id: level for item_id, _, _, level in logged})
        decisions.add(database, sorted(made, key=lambda each: each.recording_id or ""))
        changes.count += len(logged)


def decide_embargo(changes: ChangeSet, item_id: str, until: str | None) -> None:
    """Keep an item back until an ISO date, whatever its access; None ends that."""
    (item,) = items.overviews(changes.database, [item_id], *_COLUMNS)
    if item["embargo"] != until:
        changes.set_embargo(item_id, until)
        decision = _decision(changes, "embargo", item, RESTRICTED if until else PUBLIC)
        decisions.add(changes.database, [decision._replace(until=until)])


def bring_decisions(
    changes: ChangeSet, record_id: str, item_id: str, *, release: str | None = None
) -> None:
    """What was decided on a record without sound now holds for the item that it has become.

    Its restriction and its embargo always do; its release only up to the level `release`.
    """
    (item,) = items.overviews(changes.database, [item_id], *_COLUMNS)
    made = decisions.under_item(changes.database, None, record_id)
    for old in {each.kind == "embargo": each for each in made}.values():
        new = _decision(changes, old.kind, item, old.access)
        if old.access == PUBLIC:
            if old.kind == "embargo" or not release:
                continue
            new = new._replace(kind="release", access=release)
        new = new._replace(until=old.until, decided_in=old.decided_in, placed_in=changes.number)
        decisions.add(changes.database, [new])


def void_releases(changes: ChangeSet, recording_id: str) -> None:
    """Other sound has taken this recording's place, and nobody has released that."""
    new_sound = Decision("new sound", recording_id, 0, None, None, METADATA, None, changes.number)
    decisions.add(changes.database, [new_sound])


def follow_timeline(changes: ChangeSet, at_most: Mapping[str, str]) -> None:
    """Give songs that were cut or moved the access of their seconds. This decides nothing."""
    rows = items.overviews(changes.database, at_most, *_COLUMNS)
    timelines = Timelines(changes.database, {item["recording_id"] for item in rows})
    for item in rows:
        timeline, span_s = timelines.of(item["recording_id"]), _span_s(item)
        standing = [
            x for x in timeline.restrictions(*span_s) if x.decision and not x.decision.until
        ]
        levels = (each.access for each in (*timeline.releases(*span_s), *standing))
        changes.set_access(item["id"], strictest(at_most[item["id"]], *levels))


def _span_s(item: sqlite3.Row) -> tuple[float, float]:
    return item["start_s"], item["end_s"] or math.inf


def _stored_span_s(item: sqlite3.Row) -> tuple[float, float | None]:
    return item["start_s"], None if item["is_whole"] else item["end_s"]


def _decision(changes: ChangeSet, kind: str, item: sqlite3.Row, level: str) -> Decision:
    span_s = _stored_span_s(item)
    return Decision(kind, item["recording_id"], *span_s, item["id"], level, None, changes.number)


def _already_stands(changes: ChangeSet, timelines: Timelines, item: sqlite3.Row) -> bool:
    """Whether to say an item's access again would add nothing. The default is no decision."""
    level, recording_id = item["access"], item["recording_id"]
    if recording_id and not timelines.with_copies(recording_id):
        return False
    if level != PUBLIC or not recording_id:
        # Anything decided since, here or in a copy, could end a restriction, now or when redone.
        group = timelines.group_of(recording_id) if recording_id else []
        last = decisions.latest(changes.database, group, item["id"])
        said = (
            "tape" if item["is_container"] else "access",
            item["id"],
            level,
            *_stored_span_s(item),
        )
        return bool(
            last and (last.kind, last.item_id, last.access, last.start_s, last.end_s) == said
        )
    timeline, span_s = timelines.of(recording_id), _span_s(item)
    own = (
        x.decision for x in timeline.restrictions(*span_s) if x.decision and not x.decision.until
    )
    if any(each.item_id == item["id"] for each in own):
        return False
    return item["is_container"] or all(each.access == PUBLIC for each in timeline.releases(*span_s))


def _is_restricted_by_others(timelines: Timelines, item: sqlite3.Row, level: str) -> bool:
    return bool(item["recording_id"]) and any(
        is_stricter(each.access, level)
        for each in timelines.restrictions(item["recording_id"], *_span_s(item))
    )
