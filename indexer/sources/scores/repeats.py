"""The order in which bars are played."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from xml.etree.ElementTree import Element

JUMPS = ("segno", "coda", "fine", "tocoda", "dacapo", "dalsegno")  # Attributes of `sound`.
_MOST_TIMES = 100


@dataclass
class _Signs:
    """Those of one bar, in any part."""

    opens: bool = False
    times: int = 0  # If it closes a repeat.
    ending: set[int] = field(default_factory=set)  # The passes of an ending that starts here.
    stops_ending: bool = False
    jumps: set[str] = field(default_factory=set)
    passes: set[int] = field(default_factory=set)  # On which it is played; empty for all.
    last_pass: int = 0  # Of its group of endings.
    ends_group: bool = False


def played_order(bars: Sequence[Sequence[Element]]) -> Iterator[int]:
    """`bars` holds each bar's `measure` of each part. After a D.C. or D.S. nothing is repeated."""
    signs = _signs_of(bars)
    _spread_endings(signs)
    at, start, this_pass, has_jumped = 0, 0, 1, False
    while at < len(signs):
        bar = signs[at]
        if bar.opens and at != start:
            start, this_pass = at, 1
        if (
            is_played := not bar.passes
            or (bar.last_pass if has_jumped else this_pass) in bar.passes
        ):
            yield at
        if is_played and bar.times and not has_jumped and this_pass < max(bar.times, bar.last_pass):
            at, this_pass = start, this_pass + 1
            continue
        if bar.ends_group or (bar.times and not bar.passes):
            start, this_pass = at + 1, 1
        if is_played and (target := _jump(signs, at, has_jumped)) is not None:
            at, has_jumped = target, True
        else:
            at += 1


def _jump(signs: Sequence[_Signs], at: int, has_jumped: bool) -> int | None:
    def first(name: str, start: int, stop: int) -> int | None:
        return next((each for each in range(start, stop) if name in signs[each].jumps), None)

    jumps = signs[at].jumps
    if has_jumped and "fine" in jumps:
        return len(signs)
    if has_jumped:
        return first("coda", at + 1, len(signs)) if "tocoda" in jumps else None
    if "dalsegno" in jumps:
        return first("segno", 0, at + 1)
    return 0 if "dacapo" in jumps else None


def _signs_of(bars: Sequence[Sequence[Element]]) -> list[_Signs]:
    signs = [_Signs() for _ in range(len(bars) + 1)]
    for at, measures in enumerate(bars):
        for measure in measures:
            for line in measure.findall("barline"):
                _read_barline(line, signs[at], signs[at + 1])
            for sound in measure.iter("sound"):
                signs[at].jumps.update(x for x in JUMPS if sound.get(x, "no") != "no")
    return signs[:-1]


def _read_barline(line: Element, bar: _Signs, following: _Signs) -> None:
    for repeat in line.findall("repeat"):
        if repeat.get("direction") == "backward":
            bar.times = min(int(repeat.get("times") or 2), _MOST_TIMES)
        else:
            (following if line.get("location") == "right" else bar).opens = True
    for ending in line.findall("ending"):
        if ending.get("type") == "start":
            bar.ending.update(map(int, re.findall(r"\d{1,2}", ending.get("number", ""))))
        else:
            bar.stops_ending = True


def _spread_endings(signs: Sequence[_Signs]) -> None:
    """An ending lasts until the next of its group, however short its bracket is drawn."""
    groups: list[list[int]] = []
    for at in (at for at, bar in enumerate(signs) if bar.ending):
        earlier = groups[-1][-1] if groups else at
        is_later = min(signs[at].ending) > min(signs[earlier].ending)
        if is_later and not any(bar.opens for bar in signs[earlier + 1 : at]):
            groups[-1].append(at)
        else:
            groups.append([at])
    for starts in groups:
        end = _end_of_last(signs, starts[-1])
        last_pass = max(max(signs[at].ending) for at in starts)
        for start, stop in zip(starts, (*starts[1:], end + 1), strict=True):
            for bar in signs[start:stop]:
                bar.passes, bar.last_pass = signs[start].ending, last_pass
        signs[end].ends_group = True


def _end_of_last(signs: Sequence[_Signs], start: int) -> int:
    is_first = 1 in signs[start].ending
    for at in range(start, len(signs)):
        if at > start and (signs[at].opens or signs[at].ending):
            break
        if signs[at].times or (signs[at].stops_ending and not is_first):
            return at
    return start
