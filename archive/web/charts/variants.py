"""Two melodies aligned, and a family's members on one axis."""

import json
import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from archive.catalogue.items import Item
from archive.plots import melodies
from archive.web.charts.melody import time_ticks
from archive.web.charts.plot import HEIGHT, WIDTH, Axis, Plot, area, line
from query.variants.alignment import Alignment, Course
from query.variants.stack import Region, Stack

_MOST_NOTES = 7
_LONGEST_PLACE_S = 8
_SPREAD_STEPS = 6000  # of all the members that are drawn behind the usual melody


@dataclass(frozen=True)
class Side:
    """One melody of a pair, over the other. Its axis is its item's span."""

    item: Item
    plot: Plot
    lane: Plot
    notes: Mapping[int, str]
    agreement: float
    places: str  # JSON: its own seconds, and those of the same places in the other

    @property
    def duration_s(self) -> float:
        return self.item.length_s

    @property
    def ticks_s(self) -> list[float]:
        return time_ticks(self.duration_s)


@dataclass(frozen=True)
class AlignmentChart:
    first: Side
    second: Side
    ribbons: Plot


@dataclass(frozen=True)
class Strand:
    """One member of a stack."""

    plot: Plot
    agreement: float
    times: str  # For each place of the axis: tenths of a second of its own sound, or nothing.


@dataclass(frozen=True)
class StackChart:
    usual: Plot
    agreement: Plot
    shared: Mapping[str, str]  # The paths that lie under every member, by name.
    notes: Mapping[int, str]
    strands: Mapping[str, Strand]  # By item.

    @property
    def ticks_s(self) -> list[float]:
        return time_ticks(self.usual.x.high)


def alignment_chart(alignment: Alignment, first: Item, second: Item, notes: str) -> AlignmentChart:
    above = _side(alignment.first, first, second, notes, ("first", "second"))
    below = _side(alignment.second, second, first, notes, ("second", "first"))
    paths = {"ribbon agree": "", "ribbon differ": ""}
    for each in melodies.ribbons(alignment):
        a, b = _across(above.plot.x, each.first_s)
        c, d = _across(below.plot.x, each.second_s)
        paths[f"ribbon {each.kind}"] += f"M{a} 0H{b}L{d} {HEIGHT}H{c}Z"
    paths["stroke tie"] = "".join(
        f"M{_across(above.plot.x, first_s)} 0L{_across(below.plot.x, second_s)} {HEIGHT}"
        for first_s, second_s in melodies.ties(alignment)
    )
    return AlignmentChart(above, below, Plot(Axis(0, 1), Axis(0, 1), paths))


def places_of(stack: Stack) -> list[Region]:
    """The regions, with the long ones cut into pieces that the ear can compare."""
    return [
        Region(each.kind, round(start_s, 2), round(end_s, 2))
        for each in stack.regions
        for pieces in [max(math.ceil((each.end_s - each.start_s) / _LONGEST_PLACE_S), 1)]
        for start_s, end_s in pairwise(np.linspace(each.start_s, each.end_s, pieces + 1).tolist())
    ]


def stack_chart(stack: Stack, items: Mapping[str, Item], notes: str) -> StackChart:
    """With a strand for each of these items that has a melody."""
    cents, departs = melodies.stacked_cents(stack)
    x, y = Axis(0, stack.regions[-1].end_s), Axis(*melodies.pitch_range(cents))
    times_s, (usual, *own) = melodies.steps(stack.axis_s, np.vstack([stack.cents, cents]))
    _, parted = melodies.steps(stack.axis_s, np.where(departs, cents, np.nan))
    across = x.share(times_s)
    strands = {
        row.id: Strand(
            Plot(
                x,
                y,
                {"stroke own": line(across, y.share(own[number]))}
                | {"stroke parted": line(across, y.share(parted[number]))},
            ),
            row.agreement,
            ",".join(
                "" if each is None else str(round(10 * items[row.id].played_s(each)))
                for each in row.times_s
            ),
        )
        for number, row in enumerate(stack.rows)
        if row.id in items
    }
    variable = _bands(x, ((e.start_s, e.end_s) for e in stack.regions if e.kind == "variable"))
    shared = {"band variable": variable, "stroke usual": line(across, y.share(usual))}
    spread = own[:: -(-cents.size // _SPREAD_STEPS)]
    paths = {
        "band variable": variable,
        "stroke spread": "".join(line(across, y.share(each)) for each in spread),
        "stroke first": shared["stroke usual"],
    }
    edges_s, shares = melodies.steps(stack.axis_s, stack.agreement)
    held = np.isfinite(shares)
    agreement = {
        "band variable": variable,
        "area second": area(x.share(edges_s[held]), shares[held]),
    }
    return StackChart(
        usual=Plot(x, y, paths),
        agreement=Plot(x, Axis(0, 1), agreement),
        shared=shared,
        notes=melodies.note_ticks(y.low, y.high, notes, _MOST_NOTES - 2),
        strands=strands,
    )


def _side(course: Course, item: Item, other: Item, notes: str, tones: tuple[str, str]) -> Side:
    x, y = (
        Axis(item.start_s, item.end_s or item.start_s),
        Axis(*melodies.pitch_range(melodies.paired_cents(course))),
    )
    times_s, (own, beside) = melodies.steps(course.times_s, melodies.paired_cents(course))
    lane = {
        f"band {kind}": _bands(
            x, ((e.start_s, e.end_s) for e in course.stretches if e.kind == kind)
        )
        for kind in ("agree", "differ", "alone")
    }
    paths = {
        "band variable": lane["band differ"],
        f"stroke other {tones[1]}": line(x.share(times_s), y.share(beside)),
        f"stroke {tones[0]}": line(x.share(times_s), y.share(own)),
    }
    places = [
        (round(item.played_s(own_s), 2), round(other.played_s(other_s), 2))
        for own_s, other_s in zip(course.times_s, course.other_times_s, strict=True)
        if other_s is not None
    ]
    return Side(
        item=item,
        plot=Plot(x, y, paths),
        lane=Plot(x, Axis(0, 1), lane),
        notes=melodies.note_ticks(y.low, y.high, notes, _MOST_NOTES),
        agreement=course.agreement,
        places=json.dumps(places, separators=(",", ":")),
    )


def _bands(x: Axis, spans_s: Iterable[Sequence[float]]) -> str:
    return "".join(f"M{a} 0H{b}V{HEIGHT}H{a}Z" for a, b in _across(x, list(spans_s)))


def _across(x: Axis, times_s: ArrayLike) -> Any:
    return np.rint(WIDTH * x.share(times_s)).astype(int).tolist()
