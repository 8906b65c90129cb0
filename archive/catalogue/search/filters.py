"""`--where`: the items that have given values, entered or else computed."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from datetime import date
from functools import cache, partial

from archive.catalogue.authorities.indexing import FILTERS, items_named
from archive.catalogue.search.index import catch_up, mended
from archive.catalogue.values import field_named
from archive.store import computed, items, search, values
from archive.store.fields import field_for, header_key
from archive.text.dates import read_date
from archive.text.folding import fold
from indexer.errors import FonesError
from indexer.store.database import Database

_OF_OVERVIEW = {name: name for name in ("title", "id", "access", "kind", "status")} | {
    "file": "path"
}
_OF_YEARS = ("year", "decade")
_ALL_OF = re.compile(r"[+;&]| and ")
_OPEN_RANGE = re.compile(r"(\d{4})?\s*(?:-|–|\.\.)\s*(\d{4})?")

Where = Mapping[str, str] | Iterable[tuple[str, str]]


class DateError(FonesError):
    """A condition on dates was not understood."""


def items_where(database: Database, where: Where) -> set[str] | None:
    """The items that fit, in every field named, one of the conditions on that field.

    A condition such as `violin+lute` asks for all of its values. None stands for all items.
    """
    if not (conditions := list(where.items() if isinstance(where, Mapping) else where)):
        return None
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
    return set.intersection(*(_items_with(database, *each) for each in wanted.items()))


def _items_with(database: Database, field: str, conditions: list[str]) -> set[str]:
    if field in _OF_YEARS:
        return set().union(*(_items_dated(database, field, each) for each in conditions))
    if field in FILTERS:
        named = partial(_items_naming, database, field)
        return mended(database, lambda: set().union(*map(named, conditions)))
    spellings = _Spellings(database, field)
    found: set[str] = set()
    for condition in map(fold, conditions):
        parts = [condition] if condition in spellings else _ALL_OF.split(condition)
        found |= set.intersection(*(spellings.items(part.strip()) for part in parts))
        if field == "date" and (condition not in spellings or _is_period(condition)):
            found |= _items_dated(database, field, condition)
    return found


def _is_period(typed: str) -> bool:
    """Else it stands only for itself, as "n.d.", "c. 1960" and "31/2/1960" do."""
    when = read_date(typed)
    return bool(when and not (when.doubt or re.search("[~?%]", when.edtf)))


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


def _items_dated(database: Database, field: str, condition: str) -> set[str]:
    parts = condition.split("+")
    return set.intersection(*(set(_items_of_date(database, field, x.strip())) for x in parts))


def _items_of_date(database: Database, field: str, condition: str) -> list[str]:
    """Years keep the dates that may lie in them; days, "before" and "after", those that must."""
    if field != "date" and (ends := _OPEN_RANGE.fullmatch(condition)) and any(ends.groups()):
        years = sorted((int(ends[1] or 0), int(ends[2] or date.max.year)))
        first, last = date(years[0] or 1, 1, 1), date(years[1] or 1, 12, 31)
    elif not (when := read_date(condition)):
        raise DateError(f"{field} takes 1960, 1946-1952, 1960s or 'before 1974', not {condition!r}")
    elif when.doubt:
        raise DateError(f"the {field} {condition!r} {when.doubt}")
    elif not (when.first and when.last) or (field == "date" and "-" in when.edtf):
        return search.items_within(database, when.first, when.last)
    else:
        first, last = when.first, when.last
    if field == "decade":
        first, last = date(first.year // 10 * 10 or 1, 1, 1), date(last.year // 10 * 10 + 9, 12, 31)
    return search.items_overlapping(database, first, last, open_too=field == "year")
