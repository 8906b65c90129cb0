"""A file's tags, offered as values of fields. None counts until a person accepts it."""

import json

from archive.store import computed, items, values
from archive.store.computed import Computed
from archive.store.fields import field_for
from archive.text.folding import fold
from indexer.store.database import Database
from indexer.store.features import tags_of_items

FILE = "file"  # Their origin.
FIELD_OF_TAG = {
    **{name: name for name in ("title", "performer", "date", "genre", "language", "place")},
    **{name: name for name in ("rights", "lyrics")},
    **dict.fromkeys(("album", "project"), "collection"),
    **dict.fromkeys(("reference", "tape"), "shelf_mark"),
    **dict.fromkeys(("description", "note", "comment"), "notes"),
}


def offers_of(database: Database, item_id: str) -> dict[str, list[Computed]]:
    """By field. A value that a person typed ends them, and one that was accepted only itself."""
    if not (tags := tags_of_items(database, [item_id]).get(item_id)):
        return {}
    from_tape = {field for _, field in values.inherited_fields(database, [item_id])}
    (row,) = items.overviews(database, [item_id], "is_whole", "technical")
    is_tune = json.loads(row["technical"]).get("tunes", 1) > 1  # Its tags are its own.
    said: dict[str, dict[str, str]] = {}
    for name, field in FIELD_OF_TAG.items():
        if row["is_whole"] or is_tune or field not in ("title", *values.NOT_INHERITED, *from_tape):
            texts = (x for text in tags.get(name, ()) for x in field_for(field).split(text))
            said.setdefault(field, {}).update((fold(text), text) for text in texts)
    entered = values.entered(database, [item_id])[item_id]
    rejected = {(field, fold(value)) for field, value in computed.rejected(database, item_id)}
    offers = {}
    for field, texts_by_key in said.items():
        taken = set(map(fold, entered.get(field, ())))
        if taken and not (field_for(field).multi_valued and taken <= texts_by_key.keys()):
            continue
        left = (
            x
            for key, x in texts_by_key.items()
            if key not in taken and (field, key) not in rejected
        )
        offers[field] = [Computed(item_id, FILE, field, text) for text in left]
    return {field: offered for field, offered in offers.items() if offered}
