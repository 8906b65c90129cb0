"""The stretches of a melody that are searched for, and how much each of them says."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from indexer.melody.contour import HOPS_PER_FRAME, Contour, contour_of
from indexer.motifs.cosfire import MOST_COMPARED_FRAMES, filter_centres
from indexer.motifs.kernels import POINT_OFFSETS
from indexer.pitch.track import HOP_S, PitchTrack
from indexer.tonal.histograms import around_zero

Motifs = Sequence[Mapping[str, Any]]  # as `show` gives them: start_s, end_s and label

CONTEXT_FRAMES = 250  # 20 s: a phrase may occur in any song, but seldom with its neighbours.
NEIGHBOURHOOD_S = 60  # either side of a motif, which holds its context
WAVERING_CENTS, WIDE_STEP_CENTS = 30, 180  # A step counts from the one up to the other.
FULL_MOVEMENT_CENTS = 1000  # within a prototype
SAME_PITCH_CENTS = 60
IN_CONTEXT, ALONE = "in context", "alone"


@dataclass(frozen=True, eq=False)
class Excerpt:
    """A motif within its context, which for a long motif is the motif itself."""

    context: Contour
    first: int
    stop: int

    @property
    def motif(self) -> Contour:
        return self.context[self.first : self.stop]

    @property
    def views(self) -> dict[str, slice]:
        """The spans by which it is judged: in context, and alone if that is not much the same."""
        views = {IN_CONTEXT: slice(0, len(self.context))}
        if len(self.motif) < 0.9 * len(self.context):
            views[ALONE] = slice(self.first, self.stop)
        return views


def excerpt_at(track: PitchTrack, start_s: float, end_s: float) -> Excerpt:
    """The melody between these times, of which there must be some, or its first two minutes."""
    motif = track.between(start_s, end_s)
    start_s, end_s = motif.start_s + HOP_S * (np.flatnonzero(motif.hz)[[0, -1]] + (0, 1))
    contour = contour_of(track.between(start_s - NEIGHBOURHOOD_S, end_s + NEIGHBOURHOOD_S))
    first, stop = _frames_of(contour, start_s, end_s)
    stop = min(stop, first + MOST_COMPARED_FRAMES)
    around = window(len(contour), first, stop, max(CONTEXT_FRAMES, stop - first))
    return Excerpt(contour[around], first - around.start, stop - around.start)


def main_excerpts(contour: Contour, motifs: Motifs, count: int, frames: int) -> list[Excerpt]:
    """Up to `count` stretches of so many frames that hardly overlap.

    They hold the middle of each motif, the most repeated first, and then more of the long ones.
    """
    spans = (
        _frames_of(contour, x["start_s"], x["end_s"]) for x in most_repeated(motifs, 4 * count)
    )
    ranked: list[tuple[int, tuple[int, int]]] = []
    for first, stop in [each for each in spans if each[0] < each[1]] or [(0, len(contour))]:
        edges = np.linspace(first, stop, 1 - (first - stop) // frames, dtype=int).tolist()
        pieces = list(pairwise(edges))[:: max((len(edges) - 1) // count, 1)]
        ranked += enumerate(pieces[len(pieces) // 2 :] + pieces[: len(pieces) // 2])
    excerpts, taken = [], np.zeros(len(contour), bool)
    for _, (first, stop) in sorted(ranked, key=lambda each: each[0]):
        around = window(len(contour), first, stop, frames)
        if taken[around].mean() <= 0.5 or not taken[first:stop].any():
            taken[around] = True
            excerpts.append(Excerpt(contour[around], first - around.start, stop - around.start))
    return excerpts[:count]


def most_repeated(motifs: Motifs, count: int) -> Motifs:
    """The first occurrence of each of so many motifs."""
    firsts = {motif["label"]: motif for motif in reversed(motifs)}
    counts = Counter(motif["label"] for motif in motifs)
    return [firsts[label] for label, _ in counts.most_common(count)]


def window(length: int, first: int, stop: int, frames: int) -> slice:
    """So many frames around a span's middle, moved to lie within a contour of this length."""
    start = max(min((first + stop - frames) // 2, length - frames), 0)
    return slice(start, min(start + frames, length))


def voicing(contour: Contour) -> NDArray[np.float64]:
    return contour["voiced_hops"] / HOPS_PER_FRAME


def information(contour: Contour) -> NDArray[np.float64]:
    """How much each of a motif's filters says: 0 for a held note or a rest, 1 for a quick run."""
    points = contour.take(filter_centres(len(contour))[:, None] + POINT_OFFSETS, mode="clip")
    steps = np.abs(around_zero(np.diff(points["cents"]))).clip(WAVERING_CENTS, WIDE_STEP_CENTS)
    movement = (steps - WAVERING_CENTS).sum(axis=1) / FULL_MOVEMENT_CENTS
    return voicing(points).mean(axis=1) * np.minimum(movement, 1)


def pitch_entropy(contour: Contour) -> float:
    """In nats, about the log of the number of pitches used: a trill moves, but says little."""
    cents = contour["cents"][contour["voiced_hops"] > 0]
    cents = cents[:: 1 + len(cents) // 100]
    near = np.exp(-0.5 * (around_zero(cents[:, None] - cents) / SAME_PITCH_CENTS) ** 2)
    return float(-np.log(near.mean(axis=1)).mean()) if len(cents) else 0.0


def _frames_of(contour: Contour, start_s: float, end_s: float) -> tuple[int, int]:
    """From the first sounding frame between two times to the last; (0, 0) if there is none."""
    middles_s = (contour["source_hop"] + HOPS_PER_FRAME / 2) * HOP_S
    inside = np.flatnonzero((middles_s > start_s) & (middles_s < end_s) & (voicing(contour) > 0))
    return (int(inside[0]), int(inside[-1]) + 1) if len(inside) else (0, 0)
