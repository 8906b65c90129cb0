"""What spreadsheets do to text: run it as a formula, or retype it as a number or a date."""

import math
import re
import zlib
from collections.abc import Sequence

from indexer.sources.workbook.cells import ErrorCell, reads_as_error

_FORMULA = re.compile(r"'*[=+\-@\t\r]")
_GUARD_OR_ERROR = re.compile("['#]|Err:")
_NUMBER = re.compile(r"[-+]?\d+(?:[.,]\d+)?(?:e[-+]?\d+)?", re.IGNORECASE)
_DATE_OR_TIME = re.compile(r"\d+(?:[-/.: ]+\d+)+")
_TWO_NUMBERS = re.compile(r"\d{1,4}[-/.]\d{1,4}")
_WITH_MONTH = re.compile(r"\d\d?[-. ]?[^\W\d]{3,4}|[^\W\d]{3,4}[-. ]\d\d")  # 03-Dec, Apr-75
_DIGITS_KEPT = 1e-8  # A saved CSV holds numbers as a cell of the usual width shows them.
_DIGITS_KEPT_WITH_EXPONENT = 1e-2


def guard(text: str) -> str:
    """Text that no spreadsheet takes for a formula, or for a formula's error."""
    is_formula = _FORMULA.match(text) and not _is_negative(text)
    return f"'{text}" if is_formula or reads_as_error(text.lstrip("'")) else text


def as_meant(row: list[str]) -> list[str]:
    """A row of delimited text with its guards off and its errors marked."""
    if not _GUARD_OR_ERROR.search("".join(row)):
        return row
    return [ErrorCell(cell) if reads_as_error(cell) else unguard(cell) for cell in row]


def unguard(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and guard(cell[1:]) == cell else cell


def is_retyped(stored: str, cell: str) -> bool:
    """Whether a spreadsheet makes `cell` of `stored` by itself, as it makes 7 of 007."""
    if _NUMBER.fullmatch(stored) and _NUMBER.fullmatch(cell):
        old, new = (float(each.replace(",", ".")) for each in (stored, cell))
        if "e" in cell.lower():
            return math.isclose(old, new, rel_tol=_DIGITS_KEPT_WITH_EXPONENT)
        is_close = old == new if old.is_integer() else math.isclose(old, new, rel_tol=_DIGITS_KEPT)
        return is_close and len(cell) < len(stored)
    if _DATE_OR_TIME.fullmatch(stored) and _DATE_OR_TIME.fullmatch(cell):
        return _is_same_date(*(re.findall(r"\d+", each) for each in (stored, cell)))
    return bool(_TWO_NUMBERS.fullmatch(stored) and _WITH_MONTH.fullmatch(cell))


def has_lost_letters(stored: str, cell: str, encoding: str | None) -> bool:
    """Whether `cell` is `stored` saved in a code page that lacks some of its letters."""
    return len(stored) == len(cell) and all(
        old == new or (not old.isascii() and (new == "?" or not _fits(old, encoding)))
        for old, new in zip(stored, cell, strict=True)
    )


def _is_negative(text: str) -> bool:
    return text.startswith("-") and bool(_NUMBER.fullmatch(text))


def _is_same_date(old: list[str], new: list[str]) -> bool:
    if (len(old[0]) == 4) != (len(new[0]) == 4):  # The year has moved, and perhaps the day.
        old, new = sorted(old, key=_in_century), sorted(new, key=_in_century)
    if len(new) == len(old) + 1 and new[-1] == "00":  # Seconds were added.
        new = new[:-1]
    return len(old) == len(new) and all(
        int(one) == int(other) or ({len(one), len(other)} == {2, 4} and one[-2:] == other[-2:])
        for one, other in zip(old, new, strict=True)
    )


def _in_century(number: str) -> int:
    return int(number[-2:])


def _fits(letter: str, encoding: str | None) -> bool:
    return bool(letter.encode(encoding or "utf-8", "ignore"))


def checksum(field: str, values: Sequence[str]) -> str:
    """Of a cell. It starts with a letter, which keeps spreadsheets from taking it for a number."""
    text = "\0".join((field, *(" ".join(each.split()) for each in values)))
    return f"c{zlib.crc32(text.encode()):08x}"
