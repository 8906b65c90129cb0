"""A melody's outline: a vector for each step, with stanzas and other long repeats folded away."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from indexer.features.values import Summary
from indexer.melody.contour import FRAME_S, contour_of
from indexer.network import in_pieces, load_network
from indexer.outline.cues import FAR_HALVES, Cues, cues_of, half_steps, step_count
from indexer.outline.folding import fold
from indexer.outline.warping import UNIT, Steps, quantised, signature
from indexer.pitch.track import HOP_S, PitchTrack

NETWORK_FILE = Path(__file__).with_name("outline.onnx")
REACH_STEPS = 18  # of the network, each way
LEAST_VOICED_S = 1.2
LEAST_RANGE_CENTS = 50  # A held note or a drone is no tune.
WRITTEN_STEADINESS = 0.88
WRITTEN_SAY = 0.85  # Singing blurs the likeness of strangers too, so notation must show more.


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
    return heard[0] if (heard := _hear(track)) else None


def outline(melody: PitchTrack) -> Summary | None:
    if (heard := _hear(melody)) is None:
        return None
    whole, cues = heard
    kept, means = fold(whole.steps, cues, is_written=(is_written := _is_written(melody)))
    steps = whole.steps if kept.all() else _steps(means)
    if is_written:
        steps = quantised(steps * np.float32(WRITTEN_SAY / UNIT))
    return Summary(
        arrays={"steps": steps, "spans_s": whole.spans_s[kept], "cents": whole.cents[kept]}
    )


def _hear(track: PitchTrack) -> tuple[Outline, Cues] | None:
    if track.voiced_s < LEAST_VOICED_S:
        return None
    contour = contour_of(track)
    if np.ptp(np.percentile(contour["cents"], [1, 99])) < LEAST_RANGE_CENTS:
        return None
    count = step_count(contour)
    cues = in_pieces(cues_of, half_steps(contour, count), 2, FAR_HALVES // 2)
    edges = np.linspace(0, len(contour), count + 1)
    frames = np.c_[edges[:-1], edges[1:] - 1e-3]
    spans_s = contour["source_hop"][frames.astype(int)] * HOP_S + frames % 1 * FRAME_S
    spans_s = spans_s.clip(max=track.start_s + track.duration_s).astype(np.float32)
    return Outline(_steps(cues), spans_s, contour["cents"][frames.mean(axis=1).astype(int)]), cues


def _is_written(track: PitchTrack) -> bool:
    """No voice or instrument holds a pitch exactly."""
    return float(np.mean(np.diff(track.hz[track.hz > 0]) == 0)) > WRITTEN_STEADINESS


def _steps(cues: Cues) -> Steps:
    network = load_network(NETWORK_FILE)
    return quantised(in_pieces(lambda piece: network(piece[None])[0], cues, 1, REACH_STEPS))
