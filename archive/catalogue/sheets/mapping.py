"""Remembers the mapping that a person gave with a table, and follows it through."""

import re
from collections.abc import Iterator

from archive.catalogue.changes import ChangeSet
from archive.catalogue.fields import exposed_items, move_field
from archive.catalogue.headings import remember
from archive.catalogue.sheets.columns import Column
from archive.catalogue.sheets.earlier import EarlierImports
from archive.catalogue.sheets.table import MetadataTable
from archive.store import values
from archive.store.fields import (
    NOT_FIELDS,
    PERFORMER_ROLES,
    field_for,
    header_key,
    own_fields,
    stored_field,
)
from archive.store.headings import ALL_TABLES
from indexer.store.database import Database


def adopt_mapping(
    changes: ChangeSet, table: MetadataTable, *, allow_publishing: bool
) -> Iterator[str]:
    """A column that had become a field of its own takes it along. Gives the exposed items."""
    for column in _remapped(table):
        target = field_for(column.field) if column.field else None
        if target and target not in NOT_FIELDS and _is_own_field(changes.database, column):
            source = field_for(str(column.former))
            yield from move_field(
                changes, source, target, allow_publishing=allow_publishing
            ).exposed
        else:
            scope = table.name if _has_a_meaning(changes.database, column.heading) else ALL_TABLES
            remember(changes, column.heading, column.field, scope)


def exposed_by_mapping(
    changes: ChangeSet, table: MetadataTable, item_ids: list[str], *, allow_publishing: bool
) -> Iterator[str]:
    """The same for a column that went to another field before."""
    for column in _remapped(table):
        if column.field and column.former:
            held = set(values.items_of(changes.database, column.former)).intersection(item_ids)
            yield from exposed_items(
                changes, column.former, column.field, held, allowed=allow_publishing
            )


def withdrawals(
    database: Database, table: MetadataTable, earlier: EarlierImports, item_ids: list[str]
) -> dict[str, values.Values]:
    """What this table alone put into a field that it no longer fills, by item."""
    left = {x.former for x in _remapped(table)} - {x.field for x in table.columns}
    left |= {PERFORMER_ROLES.name} if "performer" in left else set()
    entered = values.entered(database, item_ids) if left else {}
    return {
        item_id: {x: () for x in own if x in left and own[x] == earlier.last_said(item_id, x)}
        for item_id, own in entered.items()
    }


def _remapped(table: MetadataTable) -> list[Column]:
    found = {x.heading: x for x in table.columns if x.how == "given" and x.field != x.former}
    return list(found.values())


def _is_own_field(database: Database, column: Column) -> bool:
    named = stored_field(database, column.heading)
    return bool(named and named.name == column.former in own_fields(database))


def _has_a_meaning(database: Database, heading: str) -> bool:
    """Whether other tables need it as it is: exports have it, or it names or restricts items."""
    if named := stored_field(database, heading):
        return named in NOT_FIELDS or header_key(named.name) == header_key(heading)
    return bool(re.fullmatch(r"column \d+", heading))
