"""The trained networks, which `training.instruments` makes.

`embedding` maps a tone's descriptors to a direction. `classes` gives that direction's cosine with
those of the instruments, other sounds, then noise. `presence` turns evidence into log odds.
"""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from indexer.arrays import softmax
from indexer.instruments.names import INSTRUMENTS
from indexer.instruments.spectra import Floats
from indexer.network import Network, load_network

WEIGHTS = Path(__file__).with_name("weights")
EMBEDDING_SIZE = 32
SHARPNESS = 10  # The score of a tone that lies exactly in a class's direction.
Networks = Mapping[str, Network]


def unit_length(vectors: NDArray[np.number]) -> Floats:
    values = vectors.astype(np.float32)
    return np.asarray(values / (np.linalg.norm(values, axis=-1, keepdims=True) + 1e-9))


def classify(networks: Networks, embeddings: Floats) -> tuple[Floats, Floats]:
    """Each tone's probability of each of `ANSWERS` if it is music, and of being music."""
    scores = SHARPNESS * networks["classes"](embeddings)
    named, others = np.split(softmax(scores[:, :-1]), [len(INSTRUMENTS)], axis=1)
    return np.column_stack([named, others.sum(axis=1)]), 1 - softmax(scores)[:, -1]


def shipped_networks() -> Networks:
    names = ("embedding", "classes", "presence")
    return {name: load_network(WEIGHTS / f"{name}.onnx") for name in names}
