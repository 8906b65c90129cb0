"""Runs the trained networks. Each is an ONNX file, which `training.export` writes."""

import os
from collections.abc import Callable
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

# Unless this is set before its import, ONNX Runtime keeps a device id and queues telemetry.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

Floats = NDArray[np.float32]
PIECE_STEPS = 4096


class Network:
    """A function from one array to another, run on one thread."""

    def __init__(self, onnx: bytes) -> None:
        import onnxruntime  # noqa: TID251

        onnxruntime.disable_telemetry_events()  # The caller's program may have imported it first.
        self.onnx = onnx
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.enable_mem_pattern = False  # It would hold 160 MB more, and is no faster.
        self.session = onnxruntime.InferenceSession(onnx, options, ["CPUExecutionProvider"])
        self._input = self.session.get_inputs()[0].name

    def __call__(self, inputs: NDArray[np.floating]) -> NDArray[np.float32]:
        return self.session.run(None, {self._input: inputs.astype(np.float32, copy=False)})[0]


@cache
def load_network(path: Path) -> Network:
    return Network(path.read_bytes())


def in_pieces(run: Callable[[Floats], Floats], rows: Floats, stride: int, reach: int) -> Floats:
    """`run(rows)` in bounded memory, if a step is `stride` rows and sees `reach` steps each way."""
    pieces = []
    for first in range(0, len(rows) // stride, PIECE_STEPS):
        start, stop = max(first - reach, 0), first + PIECE_STEPS + reach
        pieces.append(run(rows[start * stride : stop * stride])[first - start :][:PIECE_STEPS])
    return np.concatenate(pieces)
