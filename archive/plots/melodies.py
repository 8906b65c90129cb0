"""The shapes of aligned melodies, which the site and the printed figures both draw."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike, NDArray

from query.variants.alignment import SAME_NOTE_CENTS, Alignment, Course, Stretch
from query.variants.stack import Stack

Floats = NDArray[np.float64]
Span = tuple[float, float]  # seconds of a recording

LONGEST_JOIN_S = 2.0  # in the other melody; a longer gap is a leap
LONGEST_STEP = 2.5  # times the usual one; a longer wait is a rest
STRAY_PERCENT, MARGIN_CENTS = 0.5, 150
SHORTEST_PARTING_S, MOST_PARTINGS = 0.3, 10
TIES = 40
_NATURALS = (0, 2, 4, 5, 7, 9, 11)
# Which of them are named, from a narrow range to a wide one. Names a semitone apart would collide.
_NAMED = ((0, 1, 2, 4, 5), (0, 2, 4), (0, 4), (0,))


@dataclass(frozen=True)
class Ribbon:
    """A stretch of the first melody, and the one that answers it in the second."""

    kind: str
    first_s: Span
    second_s: Span


def steps(times_s: Sequence[float], cents: ArrayLike) -> tuple[Floats, Floats]:
    """A line that holds each pitch for its step, with NaN at rests and missing steps.

    `cents` may have a row for each of several melodies.
    """
    middles_s, pitches = np.array(times_s), np.array(cents, float)
    gaps_s = np.diff(middles_s)
    usual_s = np.median(gaps_s) if len(gaps_s) else 0.2
    is_rest = gaps_s > LONGEST_STEP * usual_s
    halves_s = np.r_[usual_s, np.where(is_rest, usual_s, gaps_s), usual_s] / 2
    x = np.c_[middles_s - halves_s[:-1], middles_s + halves_s[1:]].ravel()
    breaks = 2 * np.flatnonzero(is_rest) + 2
    y = np.insert(pitches.repeat(2, axis=-1), breaks, np.nan, axis=-1)
    return np.insert(x, breaks, x[breaks]), y


def pitch_range(cents: ArrayLike) -> tuple[float, float]:
    """Less the tracker's slips, which would flatten the melody."""
    low, high = np.nanpercentile(np.array(cents, float), [STRAY_PERCENT, 100 - STRAY_PERCENT])
    return low - MARGIN_CENTS, high + MARGIN_CENTS


def paired_cents(course: Course) -> Floats:
    """Its own pitches, and those of the other melody."""
    return np.array([course.cents, course.other_cents], float)


def note_ticks(low: float, high: float, names: str, most: int) -> dict[int, str]:
    """Natural notes by their cents. `names` are those of the seven, from C."""
    low, high = low + 0.05 * (high - low), high - 0.05 * (high - low)  # Room for a label.
    for degrees in _NAMED:
        ticks = {
            cents: f"{names.split()[degree]}{octave - 1}"
            for octave in range(math.floor(low / 1200), math.ceil(high / 1200))
            for degree in degrees
            if low < (cents := 1200 * octave + 100 * _NATURALS[degree]) < high
        }
        if len(ticks) <= most:
            break
    return ticks


def ribbons(alignment: Alignment) -> list[Ribbon]:
    (course, order), found = _longer(alignment), []
    for each in course.stretches:
        own, other = _spans(each)
        if other:
            found.append(Ribbon(each.kind, *(own, other)[::order]))
    return found


def ties(alignment: Alignment) -> list[tuple[float, ...]]:
    """Evenly spread pairs of moments that answer each other, in the first and in the second."""
    course, order = _longer(alignment)
    pairs = list(zip(course.times_s, course.other_times_s, strict=True))
    spread = pairs[:: max(round(len(pairs) / TIES), 1)]
    return [(own, other)[::order] for own, other in spread if other is not None]


def partings(alignment: Alignment) -> list[tuple[Span | None, ...]]:
    """The longest places at which they part, in the first and the second; None where left out."""
    found = [
        (each.end_s - each.start_s, _spans(each)[::order])
        for course, order in ((alignment.first, 1), (alignment.second, -1))
        for each in _apart(course)
        if each.end_s - each.start_s >= SHORTEST_PARTING_S
    ]
    kept: list[tuple[Span | None, ...]] = []
    for _, spans in sorted(found, key=lambda each: -each[0]):
        if len(kept) < MOST_PARTINGS and not any(any(map(_overlap, spans, x)) for x in kept):
            kept.append(spans)
    return sorted(kept, key=lambda spans: next(filter(None, spans)))


def stacked_cents(stack: Stack) -> tuple[Floats, NDArray[np.bool_]]:
    """A row for each member: its pitches, and where it sings another note than the usual."""
    cents = np.array([row.cents for row in stack.rows], float)
    return cents, np.abs(cents - stack.cents) >= SAME_NOTE_CENTS


def _longer(alignment: Alignment) -> tuple[Course, int]:
    """The one to draw from, so that each of its stanzas is tied; and -1 if it is the second."""
    first, second = alignment.first, alignment.second
    return (first, 1) if len(first.times_s) >= len(second.times_s) else (second, -1)


def _apart(course: Course) -> list[Stretch]:
    """Where it does not agree. A note that two different turns share does not divide them."""
    apart: list[Stretch] = []
    for each in (x for x in course.stretches if x.kind != "agree"):
        last = apart[-1] if apart else None
        if last and last.kind == each.kind and each.start_s - last.end_s < SHORTEST_PARTING_S:
            goes_on = (each.other_end_s or 0) >= (last.other_end_s or 0)
            if goes_on and (each.other_start_s or 0) - (last.other_end_s or 0) < LONGEST_JOIN_S:
                apart[-1] = replace(last, end_s=each.end_s, other_end_s=each.other_end_s)
                continue
        apart.append(each)
    return apart


def _spans(stretch: Stretch) -> tuple[Span, Span | None]:
    start_s, end_s = stretch.other_start_s, stretch.other_end_s
    other = None if start_s is None or end_s is None else (start_s, end_s)
    return (stretch.start_s, stretch.end_s), other


def _overlap(first: Span | None, second: Span | None) -> bool:
    return bool(first and second and max(first[0], second[0]) < min(first[1], second[1]))
