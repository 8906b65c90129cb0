"""The contour: a pitch track coarsened for matching, with no holes and no long silences."""

import numpy as np
from numpy.typing import NDArray

from indexer.pitch.track import HOP_S, PitchTrack

HOPS_PER_FRAME = 5
FRAME_S = HOPS_PER_FRAME * HOP_S  # 80 ms: about the shortest note that a person hums.
LONGEST_REST_FRAMES = 10  # No hummer counts out a long rest.
NOTE_STEP_CENTS = 70  # Under the smallest step of a makam, over most wavering within a note.
PHRASE_CONTEXT_NOTES = 9

FRAME = np.dtype(
    [
        ("source_hop", "<i4"),  # where the frame starts in the recording
        ("cents", "<i2"),  # a rest holds the note before it
        ("voiced_hops", "u1"),
        ("onset", "u1"),  # 0 within a note; at its start 1, rising to 255 for a phrase's first
    ]
)
Contour = NDArray[np.void]  # shape (frames,), of dtype FRAME


def contour_of(track: PitchTrack) -> Contour:
    """The track from its first voiced frame to its last; empty if it has none."""
    voiced = np.flatnonzero(track.hz)
    if len(voiced) == 0:
        return np.zeros(0, FRAME)
    cents = track.cents[voiced[0] : voiced[-1] + 1]
    padding = np.full(-len(cents) % HOPS_PER_FRAME, np.nan, np.float32)
    hops = np.concatenate([cents, padding]).reshape(-1, HOPS_PER_FRAME)
    numbers = np.arange(len(hops))

    voiced_hops = np.count_nonzero(~np.isnan(hops), axis=1)
    medians = np.sort(hops, axis=1)[numbers, (voiced_hops - 1).clip(0) // 2]  # NaN sorts last.
    last_voiced = np.maximum.accumulate(np.where(voiced_hops > 0, numbers, 0))

    contour = np.zeros(len(hops), FRAME)
    contour["source_hop"] = round(track.start_s / HOP_S) + voiced[0] + numbers * HOPS_PER_FRAME
    contour["cents"] = np.rint(medians[last_voiced])
    contour["voiced_hops"] = voiced_hops
    contour["onset"] = _onsets(contour["cents"], ~np.isnan(cents), voiced_hops)
    return contour[numbers - last_voiced <= LONGEST_REST_FRAMES]


def semitones_of(contour: Contour) -> NDArray[np.float32]:
    return contour["cents"] * np.float32(0.01)


def stretched(contour: Contour, ratio: float) -> Contour:
    """The contour with `ratio` times as many frames."""
    count = max(round(len(contour) * ratio), 1)
    frames = contour[((np.arange(count) + 0.5) * (len(contour) / count)).astype(np.intp)]
    starts = np.flatnonzero(contour["onset"])
    onsets = np.zeros(count, np.uint8)
    onsets[np.rint(starts * ratio).astype(np.intp).clip(max=count - 1)] = contour["onset"][starts]
    frames["onset"] = onsets
    return frames


def _onsets(
    cents: NDArray[np.int16], hop_is_voiced: NDArray[np.bool_], voiced_hops: NDArray[np.intp]
) -> NDArray[np.uint8]:
    """Mark where the pitch steps or the sound resumes."""
    steps = np.abs(np.diff(cents, prepend=cents[0], append=cents[-1]))
    before, here, after = np.r_[0, steps[:-2]], steps[:-1], steps[1:]
    is_onset = (here > before) & (here >= after) & (here + (before + after) / 2 > NOTE_STEP_CENTS)

    resumed_hops = np.flatnonzero(hop_is_voiced[1:] & ~hop_is_voiced[:-1]) + 1
    resumed = np.r_[0, (resumed_hops + HOPS_PER_FRAME // 2) // HOPS_PER_FRAME]
    for beside in (resumed + 1, resumed - 1):  # The step that follows a gap is the same onset.
        is_onset[beside.clip(0, len(cents) - 1)] = False
    is_onset[resumed.clip(max=len(cents) - 1)] = True

    starts = np.flatnonzero(is_onset)
    marks = np.zeros(len(cents), np.uint8)
    marks[starts] = 1 + 254 * _phrase_start_strength(starts, voiced_hops)
    return marks


def _phrase_start_strength(
    starts: NDArray[np.intp], voiced_hops: NDArray[np.intp]
) -> NDArray[np.float64]:
    """From 0 to 1 for each note: phrases begin after a rest, or a note longer than its fellows."""
    if len(starts) == 1:
        return np.ones(1)
    log_lengths = np.log2(np.diff(starts))
    padded = np.pad(log_lengths, PHRASE_CONTEXT_NOTES // 2, mode="reflect")
    usual = np.convolve(padded, np.ones(PHRASE_CONTEXT_NOTES) / PHRASE_CONTEXT_NOTES, "valid")
    rest_s = np.add.reduceat(HOPS_PER_FRAME - voiced_hops, starts)[:-1] * HOP_S
    return np.r_[1.0, np.clip(log_lengths - usual + (rest_s - 0.05).clip(0) * 2, 0, 1)]
