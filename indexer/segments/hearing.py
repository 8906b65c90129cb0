"""What is heard in each frame, by the networks that `training.segments` makes."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from indexer.network import load_network
from indexer.segments.cues import cues
from indexer.segments.extractors import FRAME_SAMPLES

# Each has heard all but one fold of the field tapes. Their mean is steadier than any of them.
MODELS = tuple(Path(__file__).with_name(f"hearing-{fold}.onnx") for fold in range(3))
CLASSES = ("singing", "speech", "instrument", "several parts", "several singers")
SINGING, SPEECH, INSTRUMENT, POLYPHONY, GROUP = range(len(CLASSES))
STEPS_PER_NAT = 8  # Log odds are stored in one byte each.


def hearing(
    samples: NDArray[np.float32], pitch: NDArray[np.float32], models: Sequence[Path] = MODELS
) -> NDArray[np.int8]:
    """The log odds of each of `CLASSES`, times `STEPS_PER_NAT`; shape (frames, len(CLASSES))."""
    frames = len(samples) // FRAME_SAMPLES
    if not frames:
        return np.zeros((0, len(CLASSES)), dtype=np.int8)
    rows = cues(samples, pitch)[None, : 2 * frames]
    log_odds = np.mean([load_network(model)(rows)[0] for model in models], axis=0)
    return np.rint(STEPS_PER_NAT * log_odds).clip(-127, 127).astype(np.int8)
