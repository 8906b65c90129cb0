"""Which moments of a tape come back, and so tie the time between them into one song."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from indexer.arrays import around
from indexer.outline.outline import unfolded_outline
from indexer.outline.warping import KEYS, Costs, Steps, follow, levelled
from indexer.pitch.track import PitchTrack

LINE_STEPS, HOP_STEPS = 28, 7  # A line of about 5 s is looked for, and speaks for its middle.
REACH_STEPS = 450  # about 80 s: a long stanza
DRIFTS = np.array([-6, -3, 0, 3, 6]) % KEYS  # The key may move by a semitone and a half.
WHOLE_LINE = Costs(chance=0, warp=0.2, leap=100, again=100, ends=0)
# Chosen on the benchmark's tuning tapes. Unrelated lines agree by about 0.5.
SURE_AGREEMENT, DOUBT = 0.74, 0.2
LEEWAY = 0.1  # A line that has a far truer repeat on one side has none on the other.
NEAR_STEPS, PRIOR_STEPS = 50, 5
SEAM_REACH_STEPS, SEAM_DEPTH_LINES, SMOOTHING_STEPS = 80, 0.25, 7
EARLIER, LATER = 0, 1


@dataclass(frozen=True, eq=False)
class Repeats:
    """For each step of a tape's melody, the likest step on either side of it."""

    times_s: NDArray[np.floating]  # shape (steps,)
    others: NDArray[np.intp]  # shape (2, steps)
    agreements: NDArray[np.floating]  # likewise

    @cached_property
    def _beliefs(self) -> NDArray[np.floating]:
        sure = np.maximum(self.agreements.max(axis=0) - LEEWAY, SURE_AGREEMENT)
        return (1 - (sure - self.agreements) / DOUBT).clip(0, 1)

    @cached_property
    def _lines_across(self) -> NDArray[np.floating]:
        """For each step, how many lines before it come back from it on."""
        own = np.arange(len(self.times_s))
        opened, closed = (
            np.bincount(end(own, self.others).ravel() + 1, self._beliefs.ravel(), len(own) + 1)
            for end in (np.minimum, np.maximum)
        )
        return np.cumsum(opened - closed).clip(0) / (2 * LINE_STEPS)

    def lines_across(self, start_s: float, end_s: float) -> NDArray[np.floating]:
        """At each step between these times. A pause has the value of the step that follows."""
        first, last = np.searchsorted(self.times_s, [start_s, end_s])
        return self._lines_across[first : last + 1]

    def going_on(self, before_s: tuple[float, float], after_s: tuple[float, float]) -> float:
        """From 0 to 1, how surely one span's end comes back, or the other's start came before."""
        first, end, start, last = np.searchsorted(self.times_s, [*before_s, *after_s])
        ending = np.s_[LATER, max(first, end - NEAR_STEPS) : end]
        opening = np.s_[EARLIER, start : min(last, start + NEAR_STEPS)]
        beliefs = (
            self._beliefs[ending] * (self.others[ending] >= start),
            self._beliefs[opening] * (self.others[opening] < end),
        )
        return max(float(each.sum()) / (len(each) + PRIOR_STEPS) for each in beliefs)

    def seams_s(self, start_s: float, end_s: float) -> list[float]:
        """The places between these times that far fewer repeats span than on either side."""
        first, last = np.searchsorted(self._seams_s, [start_s, end_s])
        return self._seams_s[first:last].tolist()

    @cached_property
    def _seams_s(self) -> NDArray[np.floating]:
        across, reach = self._lines_across, SEAM_REACH_STEPS
        before, after = np.split(around(across, reach), [reach], axis=1)
        smooth = around(across, SMOOTHING_STEPS).mean(axis=1)  # A flat valley is cut in its middle.
        is_lowest = around(smooth, LINE_STEPS).argmin(axis=1) == LINE_STEPS
        is_deep = 2 * across + SEAM_DEPTH_LINES < np.minimum(before.max(axis=1), after.max(axis=1))
        return self.times_s[(is_lowest & is_deep)[:-1]]


def find_repeats(melody: PitchTrack) -> Repeats:
    outline = unfolded_outline(melody)
    if outline is None or len(outline) < LINE_STEPS:
        return Repeats(np.zeros(0), np.zeros((2, 0), np.intp), np.zeros((2, 0)))
    return Repeats(outline.spans_s[:, 0], *_likest(levelled(outline.steps)))


def _likest(steps: Steps) -> tuple[NDArray[np.intp], NDArray[np.floating]]:
    others, agreements = np.tile(np.arange(len(steps)), (2, 1)), np.zeros((2, len(steps)))
    passes = np.c_[np.zeros_like(DRIFTS), np.ones_like(DRIFTS), DRIFTS]
    last = len(steps) - LINE_STEPS
    starts = np.r_[0:last:HOP_STEPS, last]
    edges = np.r_[0, starts[1:] + (LINE_STEPS - HOP_STEPS) // 2, len(steps)]
    for line, start in enumerate(starts):
        stop, own = start + LINE_STEPS, np.arange(edges[line], edges[line + 1])
        sides = (max(start - REACH_STEPS, 0), start), (stop, stop + REACH_STEPS)
        for side, (first, end) in enumerate(sides):
            if len(beside := steps[first:end]) >= LINE_STEPS // 2:
                gains, paths = follow([steps[start:stop], beside], passes, WHOLE_LINE, trace=True)
                others[side, own] = first + paths[gains.argmax(), own - start]
                agreements[side, own] = gains.max() / LINE_STEPS
    return others, agreements
