"""Makes sense of a metadata table as people save it. It needs no archive."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from archive.catalogue.access import access_level
from archive.catalogue.sheets.cells import as_meant
from archive.catalogue.timeline import METADATA, RESTRICTED
from archive.store.fields import (
    ACCESS,
    EMBARGO,
    FILE,
    ID,
    MAX_OWN_FIELDS,
    NOT_FIELDS,
    STANDARD_FIELDS,
    Field,
    field_for,
    header_key,
    standard_field,
)
from indexer.errors import FonesError, naming
from indexer.sources.text_table import read_text_table
from indexer.sources.workbook.cells import ErrorCell
from indexer.sources.workbook.reading import WORKBOOK_SUFFIXES, read_sheets

_MAX_ROWS_ABOVE_HEADER = 50
_MAX_COLUMNS = MAX_OWN_FIELDS + len(STANDARD_FIELDS) + len(NOT_FIELDS)
_OTHER_WORKBOOKS = (".xlsb", ".fods", ".numbers")
_NO_HEADER = "the table needs a column headed `file` or `id` that names each item"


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


@dataclass(frozen=True)
class MetadataTable:
    path: Path
    rows: tuple[Row, ...]
    encoding: str | None = None  # None for a workbook.
    all_text: bool = False  # Known to hold nothing that a spreadsheet has retyped.
    sheets_not_read: tuple[str, ...] = ()


def read_table(path: Path, *, encoding: str | None = None) -> MetadataTable:
    with naming(path):
        if path.suffix.lower() in _OTHER_WORKBOOKS:
            raise FonesError("this kind of workbook is not read; save it as .xlsx or .csv")
        if path.suffix.lower() not in WORKBOOK_SUFFIXES:
            text = read_text_table(path, encoding=encoding)
            cells = list(map(as_meant, text.rows))
            return MetadataTable(path, parse_rows(cells), text.encoding)
        sheets = [each for each in read_sheets(path) if _header_row(each.rows) is not None]
        if not sheets:
            raise FonesError(_NO_HEADER)
        first, *others = sheets
        not_read = tuple(each.name for each in others)
        return MetadataTable(path, parse_rows(first.rows), None, first.all_text, not_read)


def parse_rows(cells: Sequence[Sequence[str]]) -> tuple[Row, ...]:
    if (top := _header_row(cells)) is None:
        raise FonesError(_NO_HEADER)
    columns = _columns(cells[top])
    keys = [(at, cells[top][at]) for at, field in enumerate(columns) if field in (ID, FILE)]
    rows = tuple(
        _row(number, columns, row)
        for number, row in enumerate(cells[top + 1 :], start=top + 2)
        # Joined tables repeat their header, and so does a header that is merged over two rows.
        if "".join(row).strip() and not all(header in row[at : at + 1] for at, header in keys)
    )
    _refuse_unknown_access(columns, rows)
    return rows


def _refuse_unknown_access(columns: Sequence[Field | None], rows: Sequence[Row]) -> None:
    """Kept as mere words, a restriction under another header would restrict nothing."""
    for name in (x.name for x in columns if x and not standard_field(x.name)):
        if name.endswith("(as typed)"):  # An upgrade gave it that name, to keep it as words.
            continue
        said = {value.lower() for row in rows for value in row.values.get(name, ())}
        key = header_key(name)
        suspects = {
            ACCESS: RESTRICTED in said or (METADATA in said and ACCESS.name in key),
            EMBARGO: bool(said) and EMBARGO.name in key,
        }
        for field in (each for each in suspects if suspects[each] and each not in columns):
            raise FonesError(
                f"the column {name!r} seems to restrict items; head it `{field.name}`, or if it "
                f"means something else, add an empty column headed `{field.name}`"
            )


def _header_row(cells: Sequence[Sequence[str]]) -> int | None:
    """The row that looks most like a header: titles and dates often stand above it."""
    ranked = []
    for number, row in enumerate(cells[: _MAX_ROWS_ABOVE_HEADER + 1]):
        known = set(map(standard_field, row)) - {None}
        if known & {ID, FILE}:
            ranked.append((len(known), sum(bool(cell.strip()) for cell in row), -number))
    return -max(ranked)[-1] if ranked else None


def _columns(headers: Sequence[str]) -> list[Field | None]:
    """Each column's field, or None under an empty header."""
    if sum(map(bool, headers)) > _MAX_COLUMNS:
        raise FonesError(
            f"the table has more than the limit of {MAX_OWN_FIELDS} columns of your own"
        )
    columns: list[Field | None] = []
    taken: set[str] = set()
    for header in headers:
        field = field_for(header) if header.strip() else None
        if field and field in (ACCESS, EMBARGO) and field in columns:
            raise FonesError(f"the table has two columns for {field.name}; keep one")
        if field and not field.multi_valued:
            # A second column of one name is kept beside the first, as "Title (2)".
            spares = (field_for(f"{header.strip()} ({number})") for number in count(2))
            while header_key(field.name) in taken:
                field = next(spares)
            taken.add(header_key(field.name))
        columns.append(field)
    return columns


def _row(number: int, columns: Sequence[Field | None], cells: Sequence[str]) -> Row:
    errors = _errors(number, columns, cells)
    values: dict[str, tuple[str, ...]] = {}
    for position, (field, cell) in enumerate(zip(columns, cells, strict=False), start=1):
        if field is None:
            if cell.strip():
                values[f"column {position}"] = (cell.strip(),)
        elif field.name in values:
            values[field.name] = tuple(dict.fromkeys(values[field.name] + field.split(cell)))
        else:
            values[field.name] = field.split(cell) if cell else ()
    for name, _ in errors:  # An empty cell would clear the field.
        values.pop(name, None)
    has_embargo = EMBARGO.name in values
    item_id, file, access, embargo, _, entry, borrowed = (
        "".join(values.pop(x.name, ())) for x in NOT_FIELDS
    )
    try:
        if beyond := next(filter(str.strip, cells[len(columns) :]), None):
            raise FonesError(
                f"{beyond!r} lies beyond the last column; a value that holds the separator "
                "needs quotation marks"
            )
        level = access_level(access) if access else None
    except FonesError as error:
        raise FonesError(f"row {number}: {error}") from error
    exported_after = int(entry[:18]) if entry.isdecimal() else None
    until = embargo if has_embargo else None
    return Row(number, item_id, file, level, until, values, exported_after, borrowed, errors)


def _errors(
    number: int, columns: Sequence[Field | None], cells: Sequence[str]
) -> tuple[tuple[str, str], ...]:
    if ErrorCell not in map(type, cells):  # As in nearly every row.
        return ()
    errors = tuple(
        (field.name if field else f"column {position}", cell.strip())
        for position, (field, cell) in enumerate(zip(columns, cells, strict=False), start=1)
        if isinstance(cell, ErrorCell)
    )
    for name, error in errors:
        if name in (ACCESS.name, EMBARGO.name):  # It may stand for a restriction.
            raise FonesError(f"row {number}: {name} holds the error {error}; mend its formula")
    return errors
