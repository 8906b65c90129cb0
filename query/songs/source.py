"""Whether two stretches of a tape come from one source: the same singer, room and recorder.

Timbre moves with every vowel and note. It is whitened by how it moves within the tape's own
unbroken music, which leaves what a singer cannot change from one line to the next.
"""

import numpy as np
from numpy.typing import NDArray

from indexer.arrays import around
from indexer.features.values import Frames
from indexer.segments.extractors import FRAME_S

LAG_CELLS = 3  # about 1.5 s: another syllable of the same line
LOUD_REACH_CELLS, LOUD_DB = 4, 15
SHRINKAGE = 0.1
# One source's mean squared distance from itself: the least, and more for each side's shortness.
USUAL_DISTANCE, USUAL_DISTANCE_CELLS, LEAST_DISTANCE = 0.15, 1.25, 0.05
STRANGENESS_RANGE = (-1.0, 2.5)


class Sources:
    def __init__(self, moments: Frames, music: NDArray[np.bool_]) -> None:
        rows, cells = moments.values.astype(float), np.arange(len(moments.values))
        counts, timbres, top_db = rows[:, 0], rows[:, 1:-1], rows[:, -1]
        heard = music.take(((cells + 0.5) * moments.hop_s / FRAME_S).astype(int), mode="clip")
        top_db = top_db - top_db.min(initial=0)
        heard &= (counts > 0) & (top_db > around(top_db, LOUD_REACH_CELLS).max(axis=1) - LOUD_DB)
        unbroken = np.flatnonzero(around(heard, LAG_CELLS)[:, LAG_CELLS:].all(axis=1))
        moves = timbres[unbroken + LAG_CELLS] - timbres[unbroken]
        count = max(len(moves), 1)
        covariance = moves.T @ moves / (2 * count)
        # A short tape says little about so many directions.
        covariance += np.diag((SHRINKAGE + len(covariance) / count) * covariance.diagonal() + 1e-6)
        variances, axes = np.linalg.eigh(covariance)
        whitened = timbres @ axes / np.sqrt(variances)
        self._cells = Frames(
            np.c_[heard, whitened * heard[:, None]], moments.hop_s, moments.start_s
        )

    def strangeness(self, one_s: tuple[float, float], other_s: tuple[float, float]) -> float:
        """The log of their distance over that which one source would show: about 0 for one."""
        totals = np.array([self._cells.between(*x).values.sum(axis=0) for x in (one_s, other_s)])
        if not (counts := totals[:, :1]).all():
            return 0.0
        distance = np.mean(np.diff(totals[:, 1:] / counts, axis=0) ** 2)
        usual = USUAL_DISTANCE + USUAL_DISTANCE_CELLS * np.sum(1 / counts)
        return float(np.clip(np.log((distance + LEAST_DISTANCE) / usual), *STRANGENESS_RANGE))
