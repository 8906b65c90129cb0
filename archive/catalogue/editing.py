"""Edits and removals of single items."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

from archive.catalogue.access import ACCESS_LEVELS, strictest
from archive.catalogue.changes import ChangeSet
from archive.catalogue.items import Item, items_overlapping, load_item
from archive.store import items
from archive.store.fields import ACCESS, COMPUTED_FIELDS, NOT_FIELDS, ensure_field, stored_field
from archive.store.views import rebuild_views
from indexer.errors import FonesError, naming
from indexer.features.extractor import ItemExtractor
from indexer.features.pipeline import Pipeline
from indexer.sources.limits import MAX_CELL_CHARACTERS

Edits = Mapping[str, str | Sequence[str] | None]


def edit_item(changes: ChangeSet, item_id: str, edits: Edits, *, new_fields: bool) -> None:
    database = changes.database
    for header, given in edits.items():
        cells = [given] if isinstance(given, str) else list(given or ())
        with naming(header):
            _check_text(header, *cells)
        known = stored_field(database, header)
        if known == ACCESS:
            changes.set_access(item_id, "; ".join(cells))
        elif known in NOT_FIELDS or not header.strip():
            raise FonesError(f"{header!r} is not a field that can be edited")
        elif known or new_fields or header in COMPUTED_FIELDS:
            field = ensure_field(database, header)
            changes.set_values(item_id, field.name, field.split("; ".join(cells)))
        else:  # A slip such as "acces" must not pass for an edit.
            raise FonesError(f"this archive has no field {header!r}; to add it, use --new-field")
    rebuild_views(database)


def correct_item(
    changes: ChangeSet, pipeline: Pipeline, item_id: str, name: str, value: Any
) -> None:
    of_items = (each for each in pipeline.extractors if isinstance(each, ItemExtractor))
    if name not in (keys := [key for each in of_items for key in each.corrections]):
        raise FonesError(
            f"{name}: no computed value of this name can be corrected, only {', '.join(keys)};"
            " enter anything else as a field, such as instrument=violin"
        )
    changes.set_correction(item_id, name, value)


def remove_item(changes: ChangeSet, item: Item) -> None:
    """Remove an item, and release no sound that it withheld."""
    database = changes.database
    left = [each for each in items.on_recording(database, item.recording_id) if each != item.id]
    if item.is_container and left:
        raise FonesError(f"this tape has been split; first remove its songs: {' '.join(left)}")
    changes.remove_item(item.id)
    for other_id in items_overlapping(database, item, item.start_s, item.end_s or math.inf):
        other = load_item(database, other_id)
        if not other.is_container:
            changes.set_access(other_id, strictest(other.access, item.access))
        elif left == [other_id]:  # An ordinary item again, with all that its songs kept back.
            changes.set_container(other_id, False)
            changes.set_access(other_id, ACCESS_LEVELS[0])


def _check_text(*texts: str) -> None:
    for text in texts:
        if len(text) > MAX_CELL_CHARACTERS:
            raise FonesError(f"a value holds at most {MAX_CELL_CHARACTERS:,} characters")
        if "\0" in text or text.encode(errors="replace").decode() != text:
            raise FonesError("the value holds bytes that are not text")
