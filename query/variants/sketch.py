"""A few numbers for each outline, by which all the archive's can be ranked at once."""

from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from indexer.features.values import Summary
from indexer.outline.warping import KEYLESS, KEYS, TURNS, Steps, pitches
from indexer.store.vectors import Row, VectorKind

WHITENING_FILE = Path(__file__).with_name("whitening.npy")
HARMONICS, AXES = 4, 32  # the axes that are kept of each harmonic
LAGS = (4, 10)  # steps
SEMITONES = np.ascontiguousarray(TURNS[:: KEYS // 12, :HARMONICS, None])


def figures(steps: NDArray[np.number]) -> NDArray[np.complex64]:
    """For each harmonic, which figures occur at which pitch, and before and after which."""
    keyless, pitch = steps[:, :KEYLESS].astype(np.float32), pitches(steps)[:, :HARMONICS].T
    before = (pitch[:, lag:] @ keyless[:-lag] for lag in LAGS)
    after = (pitch[:, :-lag] @ keyless[lag:] for lag in LAGS)
    return np.hstack([pitch @ keyless, *before, *after])


def sketch_of(steps: Steps) -> NDArray[np.complex64]:
    """Its `figures`, in which what every tune has counts less."""
    whitened = (_whitening() @ figures(steps)[..., None]).ravel()
    return (whitened / np.linalg.norm(whitened).clip(1e-9)).astype(np.complex64)


def nearness(sketches: NDArray[np.complex64], own: NDArray[np.complex64]) -> NDArray[np.float32]:
    """The cosine of each sketch with this one, in the best of twelve keys."""
    turned = (own.reshape(HARMONICS, AXES) * SEMITONES).reshape(len(SEMITONES), -1)
    return (turned.view(np.float32) @ sketches.view(np.float32).T).max(axis=0)


@cache
def _whitening() -> NDArray[np.float32]:
    return np.load(WHITENING_FILE)


def _row(outline: Summary) -> Row:
    return {"sketch": sketch_of(outline.arrays["steps"])}


SKETCHES = VectorKind("outline", 2, ("sketch",), _row)
