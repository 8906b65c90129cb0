"""Makes sense of a metadata table as people save it. Of an archive it needs only the headings."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from archive.catalogue.access import access_level
from archive.catalogue.headings import Headings
from archive.catalogue.sheets.cells import as_meant
from archive.catalogue.sheets.columns import Column, Grid, find_header, understand
from archive.catalogue.timeline import METADATA, RESTRICTED
from archive.store.fields import (
    ACCESS,
    EMBARGO,
    FILE,
    ID,
    NOT_FIELDS,
    TIMING,
    Field,
    field_for,
    header_key,
    standard_field,
)
from archive.text.folding import fold
from indexer.errors import FonesError, naming
from indexer.sources.text_table import read_text_table
from indexer.sources.workbook.cells import ErrorCell, Sheet
from indexer.sources.workbook.reading import WORKBOOK_SUFFIXES, read_sheets
from indexer.store.database import Database

_OTHER_WORKBOOKS = (".xlsb", ".fods", ".numbers")
_HEADINGS_LISTED = 12
_CHANNELS = {
    "left": "l αριστερο αριστερα αριστεροσ sol",
    "right": "r δεξι δεξιο δεξια δεξιοσ sag",
    "": "mono stereo both μονο μονοφωνικο στερεο στερεοφωνικο",
}

ColumnMap = Mapping[str, str | None]  # The field for each heading; None leaves its column out.


class Track(NamedTuple):
    """Where a row's song lies, as typed."""

    start: str
    end: str
    length: str
    channel: str


@dataclass(frozen=True)
class Row:
    number: int  # As a spreadsheet shows it.
    id: str
    file: str
    access: str | None
    embargo: str | None  # As typed; None if the table has no such column.
    values: Mapping[str, tuple[str, ...]]  # By field; an empty cell gives no values.
    exported_after: int | None  # The history's last entry when the row was exported.
    borrowed: str  # The checksums of the cells that its export took from a file or a tape.
    errors: tuple[tuple[str, str], ...] = ()  # Each field whose formula failed, and its error.
    track: Track | None = None


@dataclass(frozen=True)
class Layout:
    """How a table is understood."""

    columns: tuple[Column, ...]
    header_row: int
    names_items: bool  # Whether it has a column for `file` or `id`, without which it is refused.
    encoding: str | None  # None for a workbook.
    sheet: str | None
    other_sheets: tuple[str, ...]


@dataclass(frozen=True)
class MetadataTable:
    path: Path
    name: str  # By which the archive remembers it.
    rows: tuple[Row, ...]
    columns: tuple[Column, ...]
    encoding: str | None = None  # None for a workbook.
    all_text: bool = False  # Known to hold nothing that a spreadsheet has retyped.
    sheets_not_read: tuple[str, ...] = ()  # Those that look like tables.


class TableReader:
    def __init__(
        self,
        path: Path,
        database: Database | None = None,
        *,
        encoding: str | None = None,
        sheet: str | None = None,
        mapping: ColumnMap | None = None,
    ) -> None:
        self._path, self._database, self._mapping = path, database, mapping or {}
        with naming(path):
            self._sheets, self._encoding = _sheets_of(path, encoding)
            sheets = [each for each in self._sheets if any(each.rows)] or [Sheet("", [], True)]
            # The first goes by its file's name alone, as a table of delimited text does.
            self._names = {x.name: f"{_name_of(path)}/{x.name}" for x in self._sheets}
            self._names[sheets[0].name] = _name_of(path)
            self._headers = {x.name: find_header(x.rows, self._headings(x)) for x in sheets}
            usual = max(sheets, key=lambda each: self._headers[each.name].names_items)
            self._sheet = self._sheet_named(sheet) if sheet else usual
            self._was_asked = bool(sheet)
            self._top, self._names_items, _ = self._headers.get(self._sheet.name, (0, False, 0))
            self._columns = understand(self._sheet.rows, self._top, self._headings(self._sheet))
            self._check_mapping()

    def layout(self) -> Layout:
        others = tuple(each.name for each in self._sheets if each is not self._sheet)
        found = self._columns, self._top + 1, self._names_items, self._encoding
        return Layout(*found, self._sheet.name or None, others)

    def table(self) -> MetadataTable:
        with naming(self._path):
            if not self._names_items:
                raise FonesError(
                    "the table needs a column headed `file` or `id` that names each item; if one "
                    f"of its columns does{self._listed()}, say which with --map HEADING=file"
                )
            rows = parse_rows(self._sheet.rows, self._top, self._columns)
        not_read = tuple(
            name
            for name, header in self._headers.items()
            if name != self._sheet.name and not self._was_asked
            if header.names_items or header.known > 1
        )
        found = rows, self._columns, self._encoding, self._sheet.all_text, not_read
        return MetadataTable(self._path, self._names[self._sheet.name], *found)

    def _headings(self, sheet: Sheet) -> Headings:
        database = self._database
        known = Headings.of(database, self._names[sheet.name]) if database else Headings()
        return known.with_given(self._mapping)

    def _sheet_named(self, name: str) -> Sheet:
        if found := next((x for x in self._sheets if fold(x.name) == fold(name)), None):
            return found
        names = ", ".join(each.name for each in self._sheets if each.name) or "none"
        raise FonesError(f"it has no sheet {name!r} (sheets: {names})")

    def _check_mapping(self) -> None:
        keys = {header_key(each.heading) for each in self._columns}
        for heading in (each for each in self._mapping if header_key(each) not in keys):
            raise FonesError(f"it has no column headed {heading!r}{self._listed()}")

    def _listed(self) -> str:
        headings = [each.heading[:40] for each in self._columns[:_HEADINGS_LISTED]]
        more = "…" if len(self._columns) > _HEADINGS_LISTED else ""
        return f" ({', '.join(headings)}{more})" if headings else ""


def _name_of(path: Path) -> str:
    return path.name.encode(errors="replace").decode()


def _sheets_of(path: Path, encoding: str | None) -> tuple[list[Sheet], str | None]:
    if path.suffix.lower() in _OTHER_WORKBOOKS:
        raise FonesError("this kind of workbook is not read; save it as .xlsx or .csv")
    if path.suffix.lower() in WORKBOOK_SUFFIXES:
        return read_sheets(path), None
    text = read_text_table(path, encoding=encoding)
    return [Sheet("", list(map(as_meant, text.rows)), all_text=False)], text.encoding


def parse_rows(cells: Grid, top: int, columns: Sequence[Column]) -> tuple[Row, ...]:
    parser = _RowParser(cells[top], columns)
    keys = [(at, cells[top][at]) for at, x in enumerate(columns) if x.field in (ID.name, FILE.name)]
    rows = tuple(
        parser.row(number, row)
        for number, row in enumerate(cells[top + 1 :], start=top + 2)
        # Joined tables repeat their header, and so does a header that is merged over two rows.
        if "".join(row).strip() and not all(header in row[at : at + 1] for at, header in keys)
    )
    _refuse_unknown_access(columns, rows)
    return rows


def _refuse_unknown_access(columns: Sequence[Column], rows: Sequence[Row]) -> None:
    """Kept as mere words, a restriction under another header would restrict nothing."""
    names = [each.field for each in columns]
    for name in (x for x in names if x and not standard_field(x)):
        if name.endswith("(as typed)"):  # An upgrade gave it that name, to keep it as words.
            continue
        said = {value.lower() for row in rows for value in row.values.get(name, ())}
        key = header_key(name)
        suspects = {
            ACCESS: RESTRICTED in said or (METADATA in said and ACCESS.name in key),
            EMBARGO: bool(said) and EMBARGO.name in key,
        }
        for field in (each for each in suspects if suspects[each] and each.name not in names):
            raise FonesError(
                f"the column {name!r} seems to restrict items; head it `{field.name}` or map it to "
                f"that, or if it means something else, add an empty column headed `{field.name}`"
            )


def _track(start: str, end: str, length: str, channel: str) -> Track | None:
    """A row for one channel is a song even without times, or it would release the other too."""
    channel = next((x for x, words in _CHANNELS.items() if fold(channel) in words.split()), channel)
    if start or end:
        return Track(start, end, length, channel)
    return Track("0", "", "", channel) if channel else None


class _RowParser:
    def __init__(self, header: Sequence[str], columns: Sequence[Column]) -> None:
        self._width = len(columns)
        fields = [(at, field_for(x.field), x) for at, x in enumerate(columns) if x.field]
        self._fields = [(at, field) for at, field, _ in fields]
        self._first = [(at, f) for at, f, x in fields if not x.spare and f not in NOT_FIELDS]
        self._apart = [(NOT_FIELDS.index(f), at) for at, f, _ in fields if f in NOT_FIELDS]
        self._later = [(at, field, x.spare) for at, field, x in fields if x.spare]
        # Under no heading, an empty cell says nothing.
        self._stray = {field.name for at, field, _ in fields if not header[at].strip()}

    def row(self, number: int, cells: Sequence[str]) -> Row:
        try:
            return self._row(number, cells)
        except FonesError as error:
            raise FonesError(f"row {number}: {error}") from error

    def _row(self, number: int, cells: Sequence[str]) -> Row:
        values, errors = self._values(cells), self._errors(cells)
        for name, _ in errors:  # An empty cell would clear the field.
            values.pop(name, None)
        apart: list = [None] * len(NOT_FIELDS)
        for place, at in self._apart:
            apart[place] = (
                cells[at].strip()
                if at < len(cells) and not isinstance(cells[at], ErrorCell)
                else None
            )
        item_id, file, access, embargo, _, _, entry, borrowed, *track = apart
        if len(cells) > self._width and (
            beyond := next(filter(str.strip, cells[self._width :]), "")
        ):
            raise FonesError(
                f"{beyond!r} lies beyond the last column; a value that holds the separator "
                "needs quotation marks"
            )
        return Row(
            number,
            item_id or "",
            file or "",
            access_level(access) if access else None,
            embargo,
            values,
            int(entry[:18]) if entry and entry.isdecimal() else None,
            borrowed or "",
            errors,
            _track(*(each or "" for each in track)) if any(track) else None,
        )

    def _values(self, cells: Sequence[str]) -> dict[str, tuple[str, ...]]:
        values: dict[str, tuple[str, ...]] = {}
        width = len(cells)
        for at, field in self._first:
            if at < width:
                name, own = field.name, field.split(cell) if (cell := cells[at]) else ()
                if name in values:
                    values[name] = tuple(dict.fromkeys(values[name] + own))
                elif own or name not in self._stray:
                    values[name] = own
        for at, field, spare in self._later:
            own = field.split("".join(cells[at : at + 1]))
            both = field.joined(values.get(field.name, ()), own)
            values |= {spare: own} if both is None else {field.name: both}
        return values

    def _errors(self, cells: Sequence[str]) -> tuple[tuple[str, str], ...]:
        if ErrorCell not in map(type, cells):  # As in nearly every row.
            return ()
        errors: list[tuple[Field, str]] = [
            (field, cells[at].strip())
            for at, field in self._fields
            if at < len(cells) and isinstance(cells[at], ErrorCell)
        ]
        for field, error in errors:
            if field in (ACCESS, EMBARGO, *TIMING):  # It may stand for a restriction, or its span.
                raise FonesError(f"{field.name} holds the error {error}; mend its formula")
        return tuple((field.name, error) for field, error in errors)
