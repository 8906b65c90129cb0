"""`--where`: the items that have given values, entered or else computed."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import cache, partial
from typing import NamedTuple

from archive.catalogue.authorities.indexing import FILTERS, items_named
from archive.catalogue.search.index import catch_up, mended
from archive.catalogue.search.periods import is_period, periods_of
from archive.catalogue.values import field_named
from archive.store import computed, items, values
from archive.store.fields import field_for, header_key
from archive.store.search import Dated, Matching
from archive.text.folding import fold
from indexer.store.database import Database

_OF_OVERVIEW = {name: name for name in ("title", "id", "access", "kind", "status")} | {
    "file": "path"
}
_OF_YEARS = ("year", "decade")
_ALL_OF = re.compile(r"[+;&]| and ")

Where = Mapping[str, str] | Iterable[tuple[str, str]]


class Narrowing(NamedTuple):
    """Dates stay apart, since a search tests them far sooner than it reads a list of ids."""

    only: set[str] | None = None  # None stands for all items.
    dated: Dated = ()


def items_where(database: Database, where: Where) -> set[str] | None:
    """The items that fit, in every field named, one of the conditions on that field.

    A condition such as `violin+lute` asks for all of its values. None stands for all items.
    """
    only, dated = narrowing(database, where)
    return Matching(database, "", "", only, dated).item_ids() if dated else only


def narrowing(database: Database, where: Where) -> Narrowing:
    if not (conditions := list(where.items() if isinstance(where, Mapping) else where)):
        return Narrowing()
    catch_up(database)
    wanted: dict[str, list[str]] = defaultdict(list)
    for header, value in conditions:
        name = header_key(header)
        field = (
            name
            if name in _OF_YEARS
            else field_named(database, header, (*_OF_YEARS, *_OF_OVERVIEW, "person"))
        )
        wanted[field].append(str(value))
    dated, found = [], []
    for field, own in wanted.items():
        if field in _OF_YEARS or (field == "date" and all(map(is_period, own))):
            dated.append([periods_of(field, each) for each in own])
        else:
            found.append(_items_with(database, field, own))
    return Narrowing(set.intersection(*found) if found else None, dated)


def _items_with(database: Database, field: str, conditions: list[str]) -> set[str]:
    if field in FILTERS:
        named = partial(_items_naming, database, field)
        return mended(database, lambda: set().union(*map(named, conditions)))
    spellings = _Spellings(database, field)
    found: set[str] = set()
    for condition in map(fold, conditions):
        parts = [condition] if condition in spellings else _ALL_OF.split(condition)
        found |= set.intersection(*(spellings.items(part.strip()) for part in parts))
        if field == "date" and (condition not in spellings or is_period(condition)):
            found |= Matching(database, "", "", None, [[periods_of(field, condition)]]).item_ids()
    return found


def _items_naming(database: Database, field: str, condition: str) -> set[str]:
    def named(text: str) -> set[str]:
        found = items_named(database, field, text.strip())
        for value in computed.values_of(database, field):
            if fold(value) == fold(text):
                suggested = computed.select(database, standing=True, field=field, value=value)
                found.update(each.item_id for each in suggested)
        return found

    parts = _ALL_OF.split(condition)
    return named(condition) or (set.intersection(*map(named, parts)) if parts[1:] else set())


class _Spellings:
    """The values of one field, by their folded form."""

    def __init__(self, database: Database, field: str) -> None:
        self._database, self._field = database, field
        self._values: dict[str, list[str]] = defaultdict(list)
        for value in values.spellings(database, field):
            for part in {value, *field_for(field).parts([value])}:
                self._values[fold(part)].append(value)
        self._from_files: dict[str, set[str]] = defaultdict(set)
        folded = cache(lambda cell: list(map(fold, field_for(field).split(cell or ""))))
        for item_id, cell in self._read_from_files():
            for value in folded(cell):
                self._from_files[value].add(item_id)

    def __contains__(self, folded: str) -> bool:
        return folded in self._values or folded in self._from_files

    def items(self, folded: str) -> set[str]:
        spellings = self._values.get(folded, ())
        found = (values.items_with(self._database, self._field, each) for each in spellings)
        return self._from_files.get(folded, set()).union(*found)

    def _read_from_files(self) -> Iterable[Iterable[str]]:
        """Item and text."""
        column = _OF_OVERVIEW.get(self._field)
        return items.overviews(self._database, None, "id", column) if column else ()
