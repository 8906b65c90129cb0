"""Turns a PyTorch module into the ONNX file that `indexer.network` runs."""

import io
from collections.abc import Sequence

import numpy as np
import onnx
import torch


def export(module: torch.nn.Module, shape: Sequence[int], varying: Sequence[int] = (0,)) -> bytes:
    """`shape` is that of one possible input; its `varying` axes may have any length later."""
    traced = io.BytesIO()
    torch.onnx.export(
        module,
        (torch.zeros(*shape),),
        traced,
        input_names=["inputs"],
        dynamic_axes={"inputs": {axis: f"axis{axis}" for axis in varying}},
        opset_version=17,
        dynamo=False,
    )
    model = onnx.load_from_string(traced.getvalue())
    _halve_weights(model.graph)
    return model.SerializeToString()


def _halve_weights(graph: onnx.GraphProto) -> None:
    """Store them in half precision. ONNX Runtime casts them back once, when it loads the file."""
    single = onnx.TensorProto.FLOAT
    for weights in graph.initializer:
        if weights.data_type == single:
            name, halved = weights.name, onnx.numpy_helper.to_array(weights).astype(np.float16)
            weights.CopyFrom(onnx.numpy_helper.from_array(halved, f"{name}.half"))
            graph.node.insert(0, onnx.helper.make_node("Cast", [weights.name], [name], to=single))
