"""A few numbers for each outline, by which all the archive's can be ranked at once."""

from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from indexer.features.values import Summary
from indexer.outline.warping import KEYLESS, KEYS, TURNS, Steps, signature
from indexer.store.vectors import Row, VectorKind

WHITENING_FILE = Path(__file__).with_name("whitening.npy")
HARMONICS = 3
SEMITONES = np.ascontiguousarray(TURNS[:: KEYS // 12, :HARMONICS, None])


def sketch_of(steps: Steps) -> NDArray[np.complex64]:
    """The signature's lower harmonics, in which what every tune has counts less."""
    whitened = (_whitening() @ signature(steps).T[:HARMONICS, :, None]).ravel()
    return (whitened / np.linalg.norm(whitened).clip(1e-9)).astype(np.complex64)


def nearness(sketches: NDArray[np.complex64], own: NDArray[np.complex64]) -> NDArray[np.float32]:
    """The cosine of each sketch with this one, in the best of twelve keys."""
    turned = (own.reshape(HARMONICS, KEYLESS) * SEMITONES).reshape(len(SEMITONES), -1)
    return (turned.view(np.float32) @ sketches.view(np.float32).T).max(axis=0)


@cache
def _whitening() -> NDArray[np.float32]:
    return np.load(WHITENING_FILE)


def _row(outline: Summary) -> Row:
    return {"sketch": sketch_of(outline.arrays["steps"])}


SKETCHES = VectorKind("outline", 1, ("sketch",), _row)
