"""What all kinds of workbook share: how a value is shown, errors, and merged cells."""

import datetime
import re
from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from typing import NamedTuple

# As Excel writes them in English, Greek and Turkish, and as LibreOffice does. CSV holds them too.
_ERROR = re.compile(r"#(?:N/A|Δ/Υ|YOK|GETTING_DATA|[A-ZΑ-ΩÇĞİÖŞÜ ./0]{2,16}[!?]|#{3,})|Err:\d{3}")
# Of a number format: quoted, escaped and currency text; colours, padding and fill; one character.
_TOKEN = re.compile(r'"([^"]*)"|\\(.)|\[\$([^\]-]*)[^\]]*\]|\[[^\]]*\]|[_*].|((?i:general)|.)')
_FRACTION = re.compile(r"(# )?\?+/(\?+|\d+)")
_DIGITS = ("0", "#", "?")


class ErrorCell(str):
    """What a formula gives when it fails, as against the same letters typed as text."""


NOT_CALCULATED = ErrorCell("#NOT CALCULATED!")  # The formula was saved without its result.


@dataclass(frozen=True)
class Sheet:
    name: str
    rows: list[list[str]]  # Empty rows are kept, so that row numbers hold.
    all_text: bool  # Then the spreadsheet has turned nothing into a number or a date.


class Merged(NamedTuple):
    """Counted from 0."""

    column: int
    first_row: int
    last_row: int


class _Token(NamedTuple):
    literal: str
    code: str


def reads_as_error(cell: str) -> bool:
    return bool(_ERROR.fullmatch(cell.strip()))


def sheet_of(name: str, rows: list[list[str]], merged: Iterable[Merged], all_text: bool) -> Sheet:
    """A cell that is merged over several rows counts for each of them."""
    for row in rows:
        while row and not row[-1]:
            row.pop()
    for column, first, last in merged:
        for text in rows[first][column : column + 1] if first < len(rows) else ():
            for row in filter(None, rows[first + 1 : last + 1]):
                row.extend([""] * (column + 1 - len(row)))
                row[column] = text
    width = max(map(len, rows), default=0)
    return Sheet(name, [row and row + [""] * (width - len(row)) for row in rows], all_text)


def shown(value: object, number_format: str) -> str:
    """A value in one of Excel's formats, though no digit that the format hides is lost."""
    match value:
        case None:
            return ""
        case bool():
            return str(value).upper()
        case str() if value and "@" in number_format:
            tokens = _sections(number_format)[-1]
            return "".join(value if code == "@" else text for text, code in tokens) or value
        case datetime.datetime():
            codes = "".join(code for _, code in _sections(number_format)[0]).lower()
            return date_text(value, with_month="m" in codes, with_day="d" in codes)
        case int() | float():
            return _number_text(value, number_format)
    return str(value)


def date_text(value: datetime.datetime, *, with_month: bool, with_day: bool) -> str:
    """Year first, since the order of day and month in a workbook depends on who opens it."""
    if value.time() != datetime.time():
        return value.isoformat(" ", "seconds")
    if with_day:
        return value.date().isoformat()
    return f"{value.year}-{value.month:02}" if with_month else str(value.year)


@cache
def _sections(number_format: str) -> list[list[_Token]]:
    sections: list[list[_Token]] = [[]]
    for quoted, escaped, currency, code in _TOKEN.findall(number_format):
        if code == ";":
            sections.append([])
        else:
            is_code = code in (*_DIGITS, ".", ",", "@") or len(code) > 1
            literal = quoted or escaped or currency or ("" if is_code else code)
            sections[-1].append(_Token(literal, code))
    return sections


def _number_text(value: float, number_format: str) -> str:
    plain = f"{value:.15g}"
    tokens = _sections(number_format)[0]
    codes = "".join(code for _, code in tokens)
    if _FRACTION.fullmatch(number_format.replace("\\", "")):  # A metre, typed as 7/8.
        fraction = Fraction(value).limit_denominator(99)
        return str(fraction) if float(fraction) == value else plain
    if "general" in codes.lower():
        return "".join(plain if len(code) > 1 else text for text, code in tokens).strip()
    if value < 0 or "E+" in codes.upper() or not any(code in _DIGITS for _, code in tokens):
        return plain
    if "%" in codes:
        value = float(f"{100 * value:.15g}")
    point = next((at for at, (_, code) in enumerate(tokens) if code == "."), len(tokens))
    decimals = sum(code == "0" for _, code in tokens[point:])
    digits = f"{value:.{decimals}f}"
    whole, _, part = (digits if float(digits) == value else f"{value:.15g}").partition(".")
    ending = "".join(text for text, _ in tokens[point:])
    return (_filled(tokens[:point], whole, part and f".{part}") + ending).strip()


def _filled(tokens: list[_Token], whole: str, decimals: str) -> str:
    """Digits take their places from the right, and the first place takes all that are left."""
    places = [at for at, (_, code) in enumerate(tokens) if code in _DIGITS]
    texts = [text for text, _ in tokens]
    if not places:
        return "".join(texts) + whole + decimals
    for at in reversed(places):
        taken, whole = (whole, "") if at == places[0] else (whole[-1:], whole[:-1])
        texts[at] = taken or ("0" if tokens[at].code == "0" else "")
    texts[places[-1]] += decimals
    return "".join(texts)
