"""What the published recognisers have in common: sound in, and feature vectors out."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from indexer.instruments import sieve
from indexer.instruments.names import INSTRUMENTS
from indexer.instruments.spectra import Floats
from indexer.pitch.spectrum import power_at

STEP_SAMPLES = 2048
QUIET_SHARE = 1e-3  # of the loudest step's power


@dataclass(frozen=True, eq=False)
class Observations:
    step: NDArray[np.intp]  # shape (vectors,)
    line: NDArray[np.intp]  # 1 for the lower tone of a duet, else 0
    vectors: Floats


def centres(steps: NDArray[np.intp]) -> NDArray[np.intp]:
    return steps * STEP_SAMPLES + STEP_SAMPLES // 2


def sift(samples: Floats, count: int) -> tuple[NDArray[np.intp], Floats]:
    """The steps in which a tone sounds, and their fundamentals; shape (count, steps)."""
    steps = np.arange(len(samples) // STEP_SAMPLES)
    power = power_at(samples, centres(steps), sieve.WINDOW_SAMPLES)
    hz, total = sieve.fundamentals(power, count, least_catch=sieve.CLEAR_CATCH), power.sum(axis=1)
    sounding = (hz[0] > 0) & (total > QUIET_SHARE * total.max(initial=0))
    return steps[sounding], hz[:, sounding]


def by_instrument(scores: NDArray[np.floating], owners: Floats, combine: np.ufunc) -> Floats:
    """Join the columns of clusters into a column for each of `INSTRUMENTS`."""
    columns = (scores[:, owners == number] for number in range(len(INSTRUMENTS)))
    return np.column_stack([combine.reduce(each, axis=1, initial=-1e9) for each in columns])
