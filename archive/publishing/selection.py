"""The allow-list. Whatever is not named here stays out of a published archive."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from archive.catalogue.items import Item, load_items
from archive.splitting.tape import TIMED_CORRECTIONS, as_stretches
from archive.store import computed, corrections, items
from archive.store.fields import AWAITED_FILE, COMPUTED_FIELDS, NOT_FIELDS, stored_field
from indexer.errors import FonesError
from indexer.segments.stretches import within
from indexer.store.database import Database

PUBLISHED_FIELDS = (
    *("title", "other_titles", "performer", "tradition", "genre", "foni", "makam", "instrument"),
    *("texture", "place", "place_greek", "place_turkish", "date", "collector", "language"),
    *("collection", "carrier", "side", "shelf_mark", "rights"),
)
ONLY_WITH_SOUND = ("lyrics",)  # The words are the song, not its description.
NEVER_PUBLISHED = ("notes", AWAITED_FILE.name, *COMPUTED_FIELDS, *(f.name for f in NOT_FIELDS))
# What the shipped models say. The archive's own models have learned from restricted items too.
LABELLED_FIELDS = ("makam", "texture", "instrument")
_CORRECTED_LABELS = ("makam", "texture")


@dataclass(frozen=True)
class Chosen:
    item: Item  # As the working archive has it: never write it out whole.
    access: str  # "public" or "metadata", with overlapping spans taken into account.
    values: Mapping[str, Sequence[str]]


def allowed_fields(database: Database, added: Collection[str]) -> tuple[str, ...]:
    names = []
    for header in added:
        if (field := stored_field(database, header)) is None:
            raise FonesError(f"this archive has no field {header!r}")
        if field.name in NEVER_PUBLISHED:
            raise FonesError(f"{field.name} is never published")
        names.append(field.name)
    return (*PUBLISHED_FIELDS, *names)


def choose(database: Database, fields: Collection[str]) -> list[Chosen]:
    """Only what a person entered: a file's name and tags were never read with a public in mind."""
    chosen = []
    levels = {x: items.published_access(database, x) for x in items.ids(database, containers=False)}
    for item in load_items(database, [x for x in levels if levels[x] != "restricted"]).values():
        access = levels[item.id]
        allowed = {*fields, *(ONLY_WITH_SOUND if access == "public" else ())}
        allowed.difference_update(item.computed_fields)
        values = {name: own for name, own in item.metadata.items() if name in allowed}
        chosen.append(Chosen(item, access, values))
    return chosen


def published_corrections(database: Database, item: Item, *, with_sound: bool) -> dict[str, Any]:
    """Times count from the item's start, as its published sound does."""
    said = corrections.of_item(database, item.id)
    plain = (*_CORRECTED_LABELS, "tonic_hz") if with_sound else _CORRECTED_LABELS
    kept: dict[str, Any] = {name: said[name] for name in plain if name in said}
    for name in said.keys() & TIMED_CORRECTIONS if with_sound else ():
        kept[name] = [
            asdict(each)
            | {key: round(getattr(each, key) - item.start_s, 3) for key in ("start_s", "end_s")}
            for each in within(as_stretches(said[name]), item.start_s, item.end_s or 0)
        ]
    return kept


def shipped_labels(database: Database, item_id: str) -> list[computed.Computed]:
    """For an item that is published without its sound."""
    labels = computed.select(database, item_id=item_id)
    return [x for x in labels if x.origin != computed.TRAINED and x.field in LABELLED_FIELDS]
