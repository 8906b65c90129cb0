"""How much the music before one time differs from the music after another."""

import numpy as np
from numpy.typing import NDArray

from indexer.features.values import Frames
from indexer.pitch.track import HOP_S, PitchTrack
from indexer.segments.extractors import FRAME_S
from indexer.timbre.low_level import MFCCS, NAMES

PITCH_CLASSES = 48
PITCH_WIDTH_CENTS = 25
HALF_TRUST_S = 2.0  # So little music tells half of what a long stretch does.
# In a row of `timbre_moments`, a count comes first, then the means and the deviations.
_MEANS = 1 + NAMES.index("mfcc_0") + np.arange(MFCCS)

_apart = np.abs(np.arange(PITCH_CLASSES) - np.arange(PITCH_CLASSES)[:, None])
_apart_cents = np.minimum(_apart, PITCH_CLASSES - _apart) * 1200 / PITCH_CLASSES
_BLUR = np.exp(-0.5 * (_apart_cents / PITCH_WIDTH_CENTS) ** 2)


class Novelty:
    """Running totals of a tape's timbre and pitch classes, over its music alone."""

    def __init__(self, moments: Frames, pitch: PitchTrack, music: NDArray[np.bool_]) -> None:
        self.start_s, self.hop_s, cells = moments.start_s, moments.hop_s, len(moments.values)
        middles = ((np.arange(cells) + 0.5) * self.hop_s / FRAME_S).astype(int)
        counted = music.take(middles, mode="clip") & (moments.values[:, 0] > 0)
        means, deviations = (moments.values[:, _MEANS + x].astype(float) for x in (0, len(NAMES)))
        voiced = np.flatnonzero(pitch.hz)
        classes = np.rint(pitch.cents[voiced] * PITCH_CLASSES / 1200).astype(int) % PITCH_CLASSES
        places = (voiced * HOP_S / self.hop_s).astype(int) * PITCH_CLASSES + classes
        size = cells * PITCH_CLASSES
        notes = np.bincount(places, minlength=size)[:size].reshape(cells, PITCH_CLASSES)
        rows = np.column_stack([np.ones(cells), means, means**2 + deviations**2, notes @ _BLUR])
        self._totals = np.pad(rows * counted[:, None], ((1, 0), (0, 0))).cumsum(axis=0)

    def _describe(self, spans_s: NDArray[np.floating]) -> list[NDArray[np.floating]]:
        cells = np.rint((spans_s - self.start_s) / self.hop_s).astype(int)
        ends = self._totals.take(cells, axis=0, mode="clip")
        totals = ends[..., 1, :] - ends[..., 0, :]
        count, means, squares, notes = np.split(totals, [1, 1 + MFCCS, 1 + 2 * MFCCS], axis=-1)
        means, squares = means / count.clip(1), squares / count.clip(1)
        notes = notes.clip(0) + 0.01
        shares = notes / notes.sum(axis=-1, keepdims=True)
        return [count[..., 0] * self.hop_s, means, squares - means**2, shares]

    def change(
        self, before_s: NDArray[np.floating], after_s: NDArray[np.floating]
    ) -> tuple[NDArray[np.floating], NDArray[np.floating]]:
        """Between spans of shape (..., 2): in timbre, in deviations; and in scale, from 0 to 1."""
        lengths_s, means, variances, shares = zip(
            self._describe(before_s), self._describe(after_s), strict=True
        )
        spread = np.sqrt(np.maximum((variances[0] + variances[1]) / 2, 1))
        timbre = np.mean(np.abs(means[0] - means[1]) / spread, axis=-1)
        scale = np.sqrt(np.maximum(1 - np.sqrt(shares[0] * shares[1]).sum(axis=-1), 0))
        trust = np.minimum(*lengths_s) / (np.minimum(*lengths_s) + HALF_TRUST_S)
        return timbre * trust, scale * trust
