"""Excel's workbooks until 2003."""

import datetime
import io
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from indexer.sources.workbook.cells import ErrorCell, Merged, Sheet, sheet_of, shown


def sheets(path: Path) -> Iterator[Sheet]:
    import xlrd

    book = xlrd.open_workbook(
        file_contents=path.read_bytes(),
        formatting_info=True,
        ragged_rows=True,
        logfile=io.StringIO(),  # It would print its warnings.
    )
    texts = (xlrd.XL_CELL_EMPTY, xlrd.XL_CELL_BLANK, xlrd.XL_CELL_TEXT)
    for sheet in book.sheets():
        if not sheet.visibility:
            cells = list(sheet.get_rows())
            rows = [[_text(book, cell) for cell in row] for row in cells]
            merged = [Merged(at, first, stop - 1) for first, stop, at, _ in sheet.merged_cells]
            all_text = all(cell.ctype in texts for row in cells for cell in row)
            yield sheet_of(sheet.name, rows, merged, all_text)


def _text(book: Any, cell: Any) -> str:
    import xlrd

    value = cell.value
    if cell.ctype in (xlrd.XL_CELL_EMPTY, xlrd.XL_CELL_BLANK):
        return ""
    if cell.ctype == xlrd.XL_CELL_ERROR:
        return ErrorCell(xlrd.error_text_from_code[value])
    stored = book.format_map.get(book.xf_list[cell.xf_index].format_key)
    number_format = (stored and stored.format_str) or "General"
    if cell.ctype == xlrd.XL_CELL_BOOLEAN:
        value = bool(value)
    elif cell.ctype == xlrd.XL_CELL_DATE:
        moment = xlrd.xldate_as_datetime(value, book.datemode)
        if value >= 1 and "[h" in number_format.lower():  # A length of time, and no date.
            value = datetime.timedelta(seconds=round(value * 24 * 3600, 3))
        else:
            value = moment if value >= 1 else moment.time()
    return shown(value, number_format)
