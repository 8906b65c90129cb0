"""The learned encoder: windows of the same melody land close together, however they are sung."""

from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from indexer.network import load_network

ENCODER_FILE = Path(__file__).with_name("encoder.onnx")
CENTROIDS_FILE = Path(__file__).with_name("centroids.npy")
DIMENSIONS = 32
BATCH_WINDOWS = 512  # Keeps each layer's output in the processor's cache.


@cache
def centroids() -> NDArray[np.float32]:
    """The cells of the FAISS index, shipped so that no archive has to train its own."""
    return np.load(CENTROIDS_FILE).astype(np.float32)


def encode(windows: NDArray[np.float32]) -> NDArray[np.float32]:
    """Unit vectors, (windows, DIMENSIONS), of the rows of `cut_windows`; the same in every key."""
    batches = np.array_split(windows, 1 + len(windows) // BATCH_WINDOWS)
    return np.concatenate([load_network(ENCODER_FILE)(batch) for batch in batches])
