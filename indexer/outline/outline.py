"""A melody's outline: a vector for each step, with stanzas and other long repeats folded away."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from indexer.features.values import Summary
from indexer.melody.contour import FRAME_S, contour_of
from indexer.network import in_pieces, load_network
from indexer.outline.cues import FAR_HALVES, cues_of, half_steps, step_count
from indexer.outline.folding import fold
from indexer.outline.warping import Steps, quantised, signature
from indexer.pitch.track import HOP_S, PitchTrack

NETWORK_FILE = Path(__file__).with_name("outline.onnx")
REACH_STEPS = FAR_HALVES // 2 + 8  # of the cues, and then of the network
LEAST_VOICED_S = 1.2
LEAST_RANGE_CENTS = 50  # A held note or a drone is no tune.


@dataclass(frozen=True, eq=False)
class Outline:
    steps: Steps
    spans_s: NDArray[np.float32]  # shape (steps, 2): where each is first heard
    cents: NDArray[np.int16]  # its pitch there

    def __len__(self) -> int:
        return len(self.steps)

    @cached_property
    def signature(self) -> NDArray[np.complex64]:
        return signature(self.steps)


def unfolded_outline(track: PitchTrack) -> Outline | None:
    """Every step of the track, or None if it has too little melody."""
    if track.voiced_s < LEAST_VOICED_S:
        return None
    contour = contour_of(track)
    if np.ptp(np.percentile(contour["cents"], [1, 99])) < LEAST_RANGE_CENTS:
        return None
    count = step_count(contour)
    vectors = in_pieces(_vectors, half_steps(contour, count), 2, REACH_STEPS)
    edges = np.linspace(0, len(contour), count + 1)
    frames = np.c_[edges[:-1], edges[1:] - 1e-3]
    spans_s = contour["source_hop"][frames.astype(int)] * HOP_S + frames % 1 * FRAME_S
    spans_s = spans_s.clip(max=track.start_s + track.duration_s).astype(np.float32)
    return Outline(quantised(vectors), spans_s, contour["cents"][frames.mean(axis=1).astype(int)])


def _vectors(halves: NDArray[np.float32]) -> NDArray[np.float32]:
    vectors: NDArray[np.float32] = load_network(NETWORK_FILE)(cues_of(halves)[None])[0]
    return vectors


def outline(melody: PitchTrack) -> Summary | None:
    if (whole := unfolded_outline(melody)) is None:
        return None
    kept, steps = fold(whole.steps)
    return Summary(
        arrays={"steps": steps, "spans_s": whole.spans_s[kept], "cents": whole.cents[kept]}
    )
