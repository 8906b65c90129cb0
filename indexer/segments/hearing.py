"""What is heard in each frame, by the network that `training.segments` makes."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from indexer.network import load_network
from indexer.segments.cues import cues
from indexer.segments.extractors import FRAME_SAMPLES

MODEL = Path(__file__).with_name("hearing.onnx")
CLASSES = ("singing", "speech", "instrument", "several parts")
SINGING, SPEECH, INSTRUMENT, POLYPHONY = range(len(CLASSES))
STEPS_PER_NAT = 8  # Log odds are stored in one byte each.


def hearing(samples: NDArray[np.float32], pitch: NDArray[np.float32]) -> NDArray[np.int8]:
    """The log odds of each of `CLASSES`, times `STEPS_PER_NAT`; shape (frames, len(CLASSES))."""
    frames = len(samples) // FRAME_SAMPLES
    if not frames:
        return np.zeros((0, len(CLASSES)), dtype=np.int8)
    (log_odds,) = load_network(MODEL)(cues(samples, pitch)[None, : 2 * frames])
    return np.rint(STEPS_PER_NAT * log_odds).clip(-127, 127).astype(np.int8)
