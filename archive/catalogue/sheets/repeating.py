"""What a table leaves unsaid because the row above says it."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from archive.catalogue.sheets.rows import Row
from archive.text.times import read_time

_DITTO = frozenset(('"', "''", "〃", "”", "“", "»", "«", ">>", "-//-", '-"-', "-»-", "//"))


def without_ditto(rows: Iterable[Sequence[str]]) -> Iterator[Sequence[str]]:
    """A mark stands for the nearest value above it. Above the first, it stays."""
    passed: list[Sequence[str]] = []
    above: dict[int, str] = {}
    for row in rows:
        if _DITTO.isdisjoint(map(str.strip, row)):
            passed.append(row)
        else:
            for each in passed:
                above |= {at: cell for at, cell in enumerate(each) if cell.strip()}
            passed = [[above.get(at, x) if x.strip() in _DITTO else x for at, x in enumerate(row)]]
        yield passed[-1]


def with_their_tapes(rows: Iterable[Row]) -> Iterator[Row]:
    """A track list may name a tape only once, above its songs or beside the first."""
    above = None
    for row in rows:
        if above and row.track and not (row.file or row.id) and _goes_on(above, row):
            above = replace(row, file=above.file)
        else:
            above = row
        yield above


def _goes_on(above: Row, row: Row) -> bool:
    """After a gap, or where the times start again, comes a tape whose name was forgotten."""
    if not (above.track and row.track):
        return True
    earlier, later = read_time(above.track.start), read_time(row.track.start)
    if not (earlier and later) or above.track.channel != row.track.channel:
        return row.number == above.number + 1
    # A spreadsheet stores 59:10 as so many hours, and the 1:02:15 that follows as it is.
    earlier_s = (later.has_hours and earlier.as_minutes_s) or earlier.as_written_s
    return row.number == above.number + 1 and later.as_written_s > earlier_s
