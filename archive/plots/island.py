"""Where a map of Cyprus puts its coast, dots and labels: the same on a page and in print."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from textwrap import shorten

from archive.catalogue.authorities.reading import Census, Listed, Question
from archive.catalogue.authorities.records import Record
from archive.store import gazetteer
from archive.store.gazetteer import KM_A_DEGREE, NARROWING, Position
from archive.text.names import is_greek

WIDTH, HEIGHT = 1000, 620
_NORTH, _WEST, _EAST = 35.76, 32.16, 34.68
_UNITS_A_DEGREE = WIDTH / ((_EAST - _WEST) * NARROWING)
SCALE_KM = 20
SCALE_WIDTH = SCALE_KM * _UNITS_A_DEGREE / KM_A_DEGREE
LINE_HEIGHT = 15  # Of a label.
_LETTER_WIDTH = 7.2
_LARGEST, _SMALLEST = 20.0, 3.0  # Radii.
_LARGEST_OF_ONE = 7.0
_MOST_LABELS = 40
_MOST_CLEAR = 100  # Labels may cover smaller dots than these, or a full map would have none.

Box = tuple[float, float, float, float]  # Left, top, right and bottom.


@dataclass(frozen=True)
class Label:
    x: float
    y: float  # Of its top.
    side: str  # Which of "left", "center" and "right" is at `x`.
    lines: tuple[str, ...]


@dataclass(frozen=True)
class Dot:
    place: Record
    items: int
    x: float
    y: float  # Downwards.
    radius: float  # Its area follows the number of items.
    label: Label | None


def point(position: Position) -> tuple[float, float]:
    x, y = (position[1] - _WEST) * NARROWING, _NORTH - position[0]
    return round(x * _UNITS_A_DEGREE, 1), round(y * _UNITS_A_DEGREE, 1)


def coast() -> list[tuple[float, float]]:
    return list(map(point, gazetteer.coast()))


def is_on_map(place: Record) -> bool:
    x, y = point(place.position) if place.position else (-1, -1)
    return 0 <= x <= WIDTH and 0 <= y <= HEIGHT


def dots(places: Sequence[Listed], language: str) -> list[Dot]:
    """Largest first, and so at the back. The largest are labelled, where there is room."""
    shown = [each for each in places if each.record.position and is_on_map(each.record)]
    most = max((each.items for each in shown), default=1) or 1
    # Hundreds of dots of the usual size would hide the island.
    largest = min(_LARGEST_OF_ONE * math.sqrt(most), _LARGEST, 130 / math.sqrt(len(shown) or 1))
    circles = [
        (*point(each.record.position), max(largest * math.sqrt(each.items / most), _SMALLEST))
        for each in shown
        if each.record.position
    ]
    taken: list[Box] = [(x - r, y - r, x + r, y + r) for x, y, r in circles[:_MOST_CLEAR]]
    found = []
    for number, (each, (x, y, radius)) in enumerate(zip(shown, circles, strict=True)):
        label = None
        if number < _MOST_LABELS:
            label = _label(lines_of(each.record, language), x, y, radius + 3, taken)
        found.append(Dot(each.record, each.items, x, y, round(radius, 1), label))
    return found


def lines_of(place: Record, language: str) -> tuple[str, ...]:
    """An English name is mostly the Greek one in Latin letters, so the Turkish one is below it."""
    beside = [x for x in place.beside(language) if language != "en" or not is_greek(x)]
    return tuple(shorten(each, 32, placeholder="…") for each in (place.name_in(language), *beside))


def placed(census: Census) -> list[Listed]:
    return sorted((*census.records, *census.spots), key=lambda each: -each.items)


def left_off(census: Census) -> list[Listed | Question]:
    """The names that the map cannot show, for some of their items."""
    drawn: Counter[str] = Counter()
    for each in census.spots:
        drawn[each.record.name] += each.items * is_on_map(each.record)
    return [
        *(x for x in census.records if not is_on_map(x.record) and x.items > drawn[x.record.name]),
        *(x for x in census.questions if x.items > drawn[x.name]),
    ]


def _label(
    lines: tuple[str, ...], x: float, y: float, gap: float, taken: list[Box]
) -> Label | None:
    width, height = _LETTER_WIDTH * max(map(len, lines)), LINE_HEIGHT * len(lines)
    above, level, below = y - gap - height, y - height / 2, y + gap
    spots = [
        *(Label(x + gap, level, "left", lines), Label(x - gap, level, "right", lines)),
        *(Label(x, above, "center", lines), Label(x, below, "center", lines)),
    ]
    for spot in spots:
        left = spot.x - width * {"left": 0, "center": 0.5, "right": 1}[spot.side]
        box = left, spot.y, left + width, spot.y + height
        is_inside = box[0] >= 0 and box[2] <= WIDTH and box[1] >= 0 and box[3] <= HEIGHT
        if is_inside and not any(_overlap(box, each) for each in taken):
            taken.append(box)
            return spot
    return None


def _overlap(one: Box, other: Box) -> bool:
    return one[0] < other[2] and other[0] < one[2] and one[1] < other[3] and other[1] < one[3]
