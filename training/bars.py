"""Bars: how probable a guess must be if names are to be right as often as the manual says."""

import json
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

PROMISED = 0.85  # of the names that are given are right,
OUTSIDE_SHARE = 0.2  # when this much of the music is in none of the classes.

Weights = NDArray[np.float64]


def mixed(outside: NDArray[np.bool_], weights: Weights | float = 1.0) -> Weights:
    """The weights, scaled to sum to 1 with `OUTSIDE_SHARE` outside."""
    inner, outer = weights * ~outside, weights * outside
    return (1 - OUTSIDE_SHARE) * inner / inner.sum() + OUTSIDE_SHARE * outer / outer.sum()


def lowest_bar(
    scores: NDArray[np.floating],
    right: NDArray[np.bool_],
    weights: Weights,
    *,
    margin: float,
    doubt: float,
) -> float:
    """The lowest score from which on the promise is kept, with a margin; infinite if none.

    The weight `doubt` is taken to be misnamed too, so that a lucky few set no bar.
    """
    order = np.argsort(-scores)
    precision = (weights * right)[order].cumsum() / (weights[order].cumsum() + doubt)
    return round(float(scores[order][precision >= PROMISED + margin].min(initial=np.inf)), 3)


def write_bars(path: Path, bars: object) -> None:
    path.write_text(json.dumps(bars, indent=2) + "\n", encoding="utf-8")
