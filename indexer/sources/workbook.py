"""Reads Excel workbooks, each cell as the text that a person sees in it."""

import datetime
import re
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from indexer.errors import FonesError
from indexer.sources import limits

WORKBOOK_SUFFIXES = (".xlsx", ".xlsm")
_MAX_UNPACKED_BYTES = 4 * limits.MAX_TABLE_BYTES  # XML is that much longer than delimited text.
_PADDED = re.compile(r"(0+)(?:\.(0+))?")  # A format such as 000 or 0.00.
_MERGED = re.compile(rb'mergeCell\s+ref="([A-Z]+\d+:[A-Z]+\d+)"')
_ESCAPED = re.compile(r"_x(00[01][0-9A-F]|005F|FFF[EF])_")  # How Excel writes what XML cannot hold.


@dataclass(frozen=True)
class Sheet:
    name: str
    rows: list[list[str]]
    all_text: bool  # Then Excel has turned nothing into a number or a date.


def read_sheets(path: Path) -> list[Sheet]:
    """The visible sheets. Empty rows are kept, so that row numbers hold."""
    limits.check_file(path, max_bytes=limits.MAX_TABLE_BYTES)
    try:
        with zipfile.ZipFile(path) as package:
            if sum(each.file_size for each in package.infolist()) > _MAX_UNPACKED_BYTES:
                raise FonesError(f"it unpacks to over {_MAX_UNPACKED_BYTES / 1e6:,.0f} MB")
        with warnings.catch_warnings(action="ignore"):  # They concern styles and charts.
            return list(_sheets(path))
    except (zipfile.BadZipFile, SyntaxError, LookupError, ValueError, TypeError) as error:
        raise FonesError("not an Excel workbook, or damaged, or locked with a password") from error
    except OSError as error:
        raise limits.unreadable(error) from error


def _sheets(path: Path) -> Iterator[Sheet]:
    from openpyxl import load_workbook

    with closing(load_workbook(path, read_only=True)) as book:
        for sheet in book.worksheets:
            if sheet.sheet_state != "visible":
                continue
            sheet.reset_dimensions()  # Some programs state them wrongly.
            rows, formulas, all_text = [], [], True
            for row in sheet.iter_rows():
                rows.append([_text(cell) for cell in row])
                typed = [cell for cell in row if cell.value is not None and cell.data_type != "s"]
                formulas += [(cell.row, cell.column) for cell in typed if cell.data_type == "f"]
                all_text = all_text and not typed
                while rows[-1] and not rows[-1][-1]:
                    rows[-1].pop()
            if formulas:
                with closing(load_workbook(path, read_only=True, data_only=True)) as results:
                    _put_results(rows, set(formulas), results[sheet.title])
            _fill_merged(rows, sheet)
            width = max(map(len, rows), default=0)
            padded = [row and row + [""] * (width - len(row)) for row in rows]
            yield Sheet(sheet.title, padded, all_text)


def _fill_merged(rows: list[list[str]], sheet: Any) -> None:
    """A cell that is merged over several rows counts for each of them."""
    from openpyxl.utils import range_boundaries

    with sheet._get_source() as source:  # A sheet that is only read does not list its merged cells.
        merged = _MERGED.findall(source.read())
    for column, first, _, last in (range_boundaries(each.decode()) for each in merged):
        for text in rows[first - 1][column - 1 : column] if first <= len(rows) else ():
            for row in filter(None, rows[first:last]):
                row.extend([""] * (column - len(row)))
                row[column - 1] = text


def _put_results(rows: list[list[str]], formulas: set[tuple[int, int]], results: Any) -> None:
    """A formula that has no result, or only an error, was meant as text."""
    results.reset_dimensions()
    for cell in (cell for row in results.iter_rows() for cell in row):
        has_result = cell.data_type != "e" and (cell.value is not None or cell.data_type != "n")
        if has_result and (cell.row, cell.column) in formulas:
            rows[cell.row - 1][cell.column - 1] = _text(cell)


def _text(cell: Any) -> str:
    match value := cell.value:
        case None:
            return ""
        case str():
            return _ESCAPED.sub(lambda found: chr(int(found[1], 16)), value)
        case bool():
            return str(value).upper()
        case datetime.datetime():
            return _date_text(value, cell.number_format.lower())
        case int() | float():
            if padded := _PADDED.fullmatch(cell.number_format):
                text = f"{value:0{len(padded[0])}.{len(padded[2] or '')}f}"
                if float(text) == value:  # Digits that the format hides are kept.
                    return text
            return f"{value:.15g}"
    return str(getattr(value, "text", value))


def _date_text(value: datetime.datetime, number_format: str) -> str:
    """Year first, since the order of day and month in a workbook depends on who opens it."""
    if value.time() != datetime.time():
        return value.isoformat(" ", "seconds")
    if "d" in number_format:
        return value.date().isoformat()
    return f"{value.year}-{value.month:02}" if "m" in number_format else str(value.year)
