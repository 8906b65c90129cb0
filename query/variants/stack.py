"""A family's members on one axis: the melody of the most typical, with its repeats left out."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any, Literal

import numpy as np

from indexer.arrays import around
from indexer.outline.outline import Outline
from query.variants.alignment import SAME_NOTE_CENTS, deviations_cents, listed, without_slips
from query.variants.measure import trace

STABLE_AGREEMENT = 0.7
SMOOTHING_REACH = 2  # steps either side, about a note


@dataclass(frozen=True)
class Row:
    """One member, with a value for each place of the axis: None where it has nothing."""

    id: str
    transposition_cents: int  # How far it was sung above the axis.
    times_s: Sequence[float | None]  # in its own recording
    cents: Sequence[int | None]  # moved into the key and octave of the axis
    agreement: float  # the share of places at which it has the usual pitch


@dataclass(frozen=True)
class Region:
    kind: Literal["stable", "variable"]
    start_s: float  # on the axis
    end_s: float


@dataclass(frozen=True)
class Stack:
    axis_s: Sequence[float]  # the middle of each place, from 0
    cents: Sequence[int]  # the usual pitch at each place
    agreement: Sequence[float]  # the share of the members that have it
    regions: Sequence[Region]
    rows: Sequence[Row]  # The most typical first.

    def as_json(self) -> dict[str, Any]:
        parts = {"regions": self.regions, "rows": self.rows}  # `asdict` would copy every number.
        return vars(self) | {name: [vars(x).copy() for x in own] for name, own in parts.items()}


def stack(outlines: Mapping[str, Outline]) -> Stack:
    """The first of the outlines is the axis."""
    axis = next(iter(outlines.values()))
    traces = [(each, *trace(axis, each)) for each in outlines.values()]
    cents = axis.cents + np.array([deviations_cents(axis, *each) for each in traces])
    support = [(np.abs(cents - row) < SAME_NOTE_CENTS).sum(axis=0) for row in cents]
    usual = np.where(
        np.max(support, axis=0), cents[np.argmax(support, axis=0), np.arange(len(axis))], axis.cents
    )
    agrees = np.abs(cents - usual) < SAME_NOTE_CENTS
    rows = [
        Row(
            item_id,
            -round(lower_cents),
            listed(np.where(path >= 0, own.spans_s.mean(axis=1)[path], np.nan), 2),
            listed(cents[number]),
            round(float(agrees[number].mean()), 3),
        )
        for number, (item_id, (own, path, lower_cents)) in enumerate(
            zip(outlines, traces, strict=True)
        )
    ]
    edges_s = np.r_[0, np.cumsum(np.diff(axis.spans_s), dtype=float)]
    agreement, regions, reached = agrees.mean(axis=0), [], 0
    smooth = 1 - around(1 - agreement, SMOOTHING_REACH).mean(axis=1)
    for is_stable, places in groupby(
        without_slips(smooth >= STABLE_AGREEMENT, 2 * SMOOTHING_REACH + 2)
    ):
        first, reached = reached, reached + len(list(places))
        regions.append(
            Region("stable" if is_stable else "variable", *listed(edges_s[[first, reached]], 2))
        )
    return Stack(
        listed((edges_s[:-1] + edges_s[1:]) / 2, 2),
        listed(usual),
        listed(agreement, 3),
        regions,
        rows,
    )
