"""The years that a date stands for. The date itself stays as typed."""

import re
import time

from archive.text.folding import fold

_YEAR = r"(?<!\d)(1[5-9]\d\d|20\d\d)"
_YEARS = re.compile(rf"{_YEAR}(?:(?:0[1-9]|1[0-2])[0-3]\d)?(?!\d)")  # Also 19750403.
_SHORT_RANGE = re.compile(rf"{_YEAR} ?[-–—/] ?(\d\d)(?![\d/.-])")
_DECADE = re.compile(r"(?<!\d)(1[5-9]\d|20\d)(?:0['’]?(?:s\b|l[aeiu])|[x?]|-$)")
_DECADE_WORD = re.compile(r"δεκαετ|decade")
_SHORT_YEAR = re.compile(r"(?<!\d)\d\d?[-./](?:\d\d?|[a-zα-ω]{3,})[-./](\d\d)(?!\d)")
_LAST_MONTH = 12


def years_of(date: str) -> tuple[int, int] | None:
    """The first and last year of `c. 1960`, `1946-52`, `1960s` or `3/4/1975`."""
    text = fold(date)
    years = [int(year) for year in _YEARS.findall(text)]
    for year, end in _SHORT_RANGE.findall(text):
        if int(end) > max(int(year[2:]), _LAST_MONTH):
            years.append(int(year[:2] + end))
    for decade in _DECADE.findall(text):
        years += [int(decade + "0"), int(decade + "9")]
    if years and _DECADE_WORD.search(text):
        years.append(max(years) // 10 * 10 + 9)
    if not years and (short := _SHORT_YEAR.search(text)):
        year = 2000 + int(short[1])
        years.append(year if year <= time.gmtime().tm_year else year - 100)
    return (min(years), max(years)) if years else None


def decades_of(first_year: int, last_year: int) -> list[str]:
    return [f"{decade}s" for decade in range(first_year // 10 * 10, last_year + 1, 10)]
