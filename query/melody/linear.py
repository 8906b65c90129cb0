"""Linear alignment matching (Xiang, "Music Search Engine", 2008, after Wu, Li and Liu, 2003).

The query is stretched evenly over the span that warping found. Each onset that falls near one of
the passage's is pinned to it, and the rest is stretched again. Pitch is judged on that alignment.
"""

import numpy as np
from numpy.typing import NDArray

from indexer.kernel import kernel
from indexer.melody.contour import Contour
from indexer.melody.index import MelodyIndex
from query.melody.alignment import fit_rigidly

LEAST_REACH_FRAMES = 1.2  # Onsets are known only to the nearest frame.
REACH_SHARE = 0.3  # of the note before the onset


def match_linearly(
    index: MelodyIndex, query: Contour, items: NDArray[np.int64], places: NDArray[np.int64]
) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """The share of onsets pinned, and exp(-mean error in semitones); each of shape (passages,).

    items: (passages,). places: (passages, query frames), the item's 80 ms frame for each.
    """
    firsts, lengths = places[:, :1], places[:, -1] - places[:, 0] + 1
    passages = index.frames_at(items, firsts + np.arange(lengths.max()))
    pinned, rhythm = np.empty_like(places), np.empty(len(items), np.float32)
    onsets = np.flatnonzero(query["onset"][1:]) + 1
    _pin_onsets(onsets, np.ascontiguousarray(passages["onset"]), lengths, pinned, rhythm)
    _, costs = fit_rigidly(query, np.take_along_axis(passages, pinned, axis=1))
    return rhythm, np.exp(-costs)


@kernel
def _pin_onsets(
    onsets: NDArray[np.int64],
    marks: NDArray[np.uint8],
    lengths: NDArray[np.int64],
    places: NDArray[np.int64],
    rhythm: NDArray[np.float32],
) -> None:
    """Write `places` and `rhythm`; an onset is due at pin_place + (frame - pin_frame) * pace."""
    frames = places.shape[1]
    for row in range(len(marks)):
        length, pins, pin_frame, pin_place, previous = lengths[row], 0, 0, 0, 0
        for number in range(len(onsets) + 1):
            frame, place = frames, length  # The last pin joins the two ends.
            if number < len(onsets):
                frame, place = onsets[number], -1
                pace = (length - pin_place) / (frames - pin_frame)
                expected = pin_place + (frame - pin_frame) * pace
                reach = max(LEAST_REACH_FRAMES, REACH_SHARE * (frame - previous) * pace)
                previous = frame
                for near in range(pin_place + 1, min(int(expected + reach) + 1, length)):
                    if marks[row, near] and abs(near - expected) <= reach:
                        place, reach = near, abs(near - expected)
                if place < 0:
                    continue
                pins += 1
            pace = (place - pin_place) / (frame - pin_frame)
            for between in range(pin_frame, frame):
                places[row, between] = pin_place + int((between - pin_frame + 0.5) * pace)
            pin_frame, pin_place = frame, place
        notes = len(onsets)
        for place in range(1, length):
            notes += marks[row, place] > 0
        rhythm[row] = 2 * pins / max(notes, 1)
