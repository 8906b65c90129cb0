"""Small operations on arrays that several subjects share."""

from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray


@cache
def read_weights(path: Path) -> dict[str, NDArray[np.float32]]:
    """A shipped model's arrays, read once. They are stored in half precision."""
    with np.load(path) as stored:
        return {name: array.astype(np.float32) for name, array in stored.items()}


def softmax(scores: NDArray[np.floating], sharpness: float = 1) -> NDArray[Any]:
    """Probabilities along the last axis, in the type of the scores."""
    odds = np.exp(sharpness * (scores - scores.max(axis=-1, keepdims=True)))
    return odds / odds.sum(axis=-1, keepdims=True)


def sigmoid(log_odds: NDArray[np.floating] | float) -> NDArray[np.floating]:
    return np.exp(-np.logaddexp(0, -log_odds))  # No log odds overflow this form.


def around(values: NDArray[Any], reach: int) -> NDArray[Any]:
    """Each value between `reach` neighbours along the last axis, which are 0 beyond the ends."""
    padding = [(0, 0)] * (values.ndim - 1) + [(reach, reach)]
    return sliding_window_view(np.pad(values, padding), 2 * reach + 1, axis=-1)


def runs(values: NDArray[np.generic]) -> list[tuple[int, int]]:
    """The first frame of each run of equal values, and the frame after its last."""
    changes = np.flatnonzero(values[1:] != values[:-1]) + 1
    return list(pairwise([0, *changes.tolist(), len(values)])) if len(values) else []
