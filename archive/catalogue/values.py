"""A field's values for every item, with spellings that mean the same made one."""

from collections import Counter
from collections.abc import Collection, Iterable
from functools import cache

from archive.store import computed as computed_values
from archive.store import items
from archive.store.fields import COMPUTED_FIELDS, field_for, fields_in_use, header_key, stored_field
from archive.store.values import of_field, tagged_performers
from archive.text.folding import fold
from indexer.errors import FonesError
from indexer.store.database import Database

Values = dict[str, tuple[str, ...]]  # by item


def field_named(database: Database, header: str, others: Collection[str] = ()) -> str:
    """A field of the catalogue, a computed one, or one of the `others`."""
    if field := stored_field(database, header):
        return field.name
    key = header_key(header)
    if key in (*COMPUTED_FIELDS, *others):
        return key
    if name := next((x for x in computed_values.fields(database) if header_key(x) == key), None):
        return name
    used = ", ".join(dict.fromkeys([*fields_in_use(database), *others])) or "none yet"
    raise FonesError(f"this archive has no field {header!r} (fields in use: {used})")


def entered(database: Database, field: str) -> Values:
    """What people say of the searchable items; for performers, also what the files' tags say."""
    rows = of_field(database, field, computed=False)
    if field == "performer":
        split = cache(field_for(field).split)
        rows += [(each, name) for each, tag in tagged_performers(database) for name in split(tag)]
    return _unify(database, rows)


def entered_or_computed(database: Database, field: str) -> Values:
    """Computed values only if no person has filled the field: a study must not mix the two."""
    return entered(database, field) or computed(database, field)


def computed(database: Database, field: str) -> Values:
    return _unify(database, of_field(database, field, computed=True))


def members_of(values: Values, names: Iterable[str], field: str) -> dict[str, list[str]]:
    """The items that have each of these values, or each of all values if none is named."""
    members: dict[str, list[str]] = {}
    for item_id, own in values.items():
        for value in own:
            members.setdefault(value, []).append(item_id)
    spelled = {fold(value): value for value in sorted(members, key=_natural)}
    if unknown := [name for name in names if fold(name) not in spelled]:
        raise FonesError(f"no item has the {field} {unknown[0]!r}")
    return {
        value: members[value] for value in [spelled[fold(n)] for n in names] or spelled.values()
    }


def titles_of(database: Database, item_ids: Collection[str]) -> dict[str, str | None]:
    return dict(map(tuple, items.overviews(database, item_ids, "id", "title")))


def _natural(value: str) -> tuple[int, str]:
    return (len(value) if value.isdecimal() else 0, fold(value))


def _unify(database: Database, rows: list[tuple[str, str]]) -> Values:
    silent = set(items.not_searchable(database))
    rows = [(item_id, value) for item_id, value in rows if item_id not in silent]
    commonest: dict[str, str] = {}
    counts = Counter(value for _, value in rows).most_common()
    spelling = {value: commonest.setdefault(fold(value), value) for value, _ in counts}
    values: Values = {}
    for item_id, value in rows:
        if spelling[value] not in (own := values.get(item_id, ())):
            values[item_id] = (*own, spelling[value])
    return values
