"""Excel's workbooks since 2007."""

import re
from collections.abc import Iterator
from contextlib import closing
from typing import Any, BinaryIO

from indexer.sources.workbook.cells import NOT_CALCULATED, ErrorCell, Merged, Sheet, sheet_of, shown

_MERGED = re.compile(rb'mergeCell\s+ref="([A-Z]+\d+:[A-Z]+\d+)"')
_ESCAPED = re.compile(r"_x(00[01][0-9A-F]|005F|FFF[EF])_")  # How Excel writes what XML cannot hold.
_CALL_OR_REFERENCE = re.compile(r"[A-Z]\(|\b[A-Z]{1,3}\$?\d+\b")


def sheets(file: BinaryIO) -> Iterator[Sheet]:
    from openpyxl import load_workbook

    with closing(load_workbook(file, read_only=True)) as book:
        for sheet in book.worksheets:
            if sheet.sheet_state != "visible":
                continue
            sheet.reset_dimensions()  # Some programs state them wrongly.
            rows, formulas, all_text = [], [], True
            for row in sheet.iter_rows():
                texts = [_text(cell) for cell in row]
                while texts and not texts[-1]:  # Formats often run to the last of 16,384 columns.
                    texts.pop()
                rows.append(texts)
                typed = [cell for cell in row if cell.value is not None and cell.data_type != "s"]
                formulas += [(cell.row, cell.column) for cell in typed if cell.data_type == "f"]
                all_text = all_text and not typed
            if formulas:
                with closing(load_workbook(file, read_only=True, data_only=True)) as results:
                    _put_results(rows, set(formulas), results[sheet.title])
            yield sheet_of(sheet.title, rows, _merged(sheet), all_text)


def _merged(sheet: Any) -> list[Merged]:
    from openpyxl.utils import range_boundaries

    with sheet._get_source() as source:  # A sheet that is only read does not list its merged cells.
        ranges = [range_boundaries(each.decode()) for each in _MERGED.findall(source.read())]
    return [Merged(column - 1, first - 1, last - 1) for column, first, _, last in ranges]


def _put_results(rows: list[list[str]], formulas: set[tuple[int, int]], results: Any) -> None:
    """Words that begin with `=` or `-` become a formula that names nothing; they stay words."""
    results.reset_dimensions()
    for cell in (cell for row in results.iter_rows() for cell in row):
        if (getattr(cell, "row", 0), getattr(cell, "column", 0)) in formulas:
            row, at = rows[cell.row - 1], cell.column - 1
            result = NOT_CALCULATED if (cell.value, cell.data_type) == (None, "n") else _text(cell)
            if result not in (NOT_CALCULATED, "#NAME?") or _CALL_OR_REFERENCE.search(row[at]):
                row[at] = result


def _text(cell: Any) -> str:
    if (value := cell.value) is None:
        return ""
    if cell.data_type == "e":
        return ErrorCell(value)
    if cell.data_type == "f":
        return str(getattr(value, "text", value))
    if isinstance(value, str):
        value = _ESCAPED.sub(lambda found: chr(int(found[1], 16)), value)
    return shown(value, cell.number_format)
