"""Writes ONNX graphs node by node, so that published weights run without PyTorch."""

import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Literal

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import helper, numpy_helper

from vidtag import Floats, atomic_path

RUNTIME = "com.microsoft"
"""The domain of ONNX Runtime's own operators."""

Value = str | NDArray[Any]
"""The name of a node's output, or a constant."""
Rounding = Literal["int7", "int8", "uint8"]
"""Of weights. On x86 processors without VNNI, int8 overflows. With it, uint8 is slower."""


class GraphBuilder:
    """Each method adds nodes, and returns the name of their result."""

    def __init__(self) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[onnx.TensorProto] = []

    def op(self, kind: str, *inputs: Value, **attributes: Any) -> str:
        return self.op_with_outputs(1, kind, *inputs, **attributes)[0]

    def op_with_outputs(self, count: int, kind: str, *inputs: Value, **attributes: Any) -> list[str]:
        names = [value if isinstance(value, str) else self.constant(value) for value in inputs]
        outputs = [f"{kind}{len(self.nodes)}.{number}" for number in range(count)]
        self.nodes.append(helper.make_node(kind, names, outputs, **attributes))
        return outputs

    def constant(self, value: NDArray[Any]) -> str:
        self.constants.append(numpy_helper.from_array(value, f"constant{len(self.constants)}"))
        return self.constants[-1].name

    def reshape(self, x: str, *shape: int) -> str:
        return self.op("Reshape", x, np.array(shape))

    def split(self, x: str, count: int) -> list[str]:
        """Equal parts of the last axis."""
        return self.op_with_outputs(count, "Split", x, axis=-1, num_outputs=count)

    def linear(self, x: str, kernel: Floats, bias: Floats) -> str:
        """A dense layer in float32. The kernel is inputs x outputs."""
        return self.op("Add", self.op("MatMul", x, kernel), bias)

    def rounded_linear(self, x: str, kernel: Floats, *bias: Floats, rounding: Rounding = "int7") -> str:
        """A dense layer in integers, which is three times as fast. All of `x` is rounded with one step."""
        return self.op("DynamicQuantizeMatMul", x, *rounded(kernel, rounding), *bias, domain=RUNTIME)

    def finish(self, inputs: Mapping[str, type[np.generic]], outputs: Sequence[str]) -> onnx.ModelProto:
        """The graph. Its inputs may have any shape, and its outputs are float32."""
        types = {name: helper.np_dtype_to_tensor_dtype(np.dtype(kind)) for name, kind in inputs.items()}
        graph = helper.make_graph(
            self.nodes,
            type(self).__name__,
            [helper.make_tensor_value_info(name, kind, None) for name, kind in types.items()],
            [helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, None) for name in outputs],
            self.constants,
        )
        opsets = [helper.make_opsetid("", 20), helper.make_opsetid(RUNTIME, 1)]
        return helper.make_model(graph, opset_imports=opsets, ir_version=10)


def rounded(kernel: Floats, rounding: Rounding) -> tuple[NDArray[Any], Floats, NDArray[Any]]:
    """The kernel as integers, the step of each of its columns, and the integer that stands for zero."""
    steps = np.maximum(np.abs(kernel).max(axis=0), 1e-9) / (63 if rounding == "int7" else 127)
    zero = np.array(128, np.uint8) if rounding == "uint8" else np.array(0, np.int8)
    return (np.rint(kernel / steps) + zero).astype(zero.dtype), steps, zero


def overflow_probe() -> onnx.ModelProto:
    """A graph without inputs that takes means of ones in int8. They come out below 1 if that overflows."""
    graph = GraphBuilder()
    ones = graph.constant(np.ones((4, 64), np.float32))
    return graph.finish(
        {}, [graph.rounded_linear(ones, np.full((64, 16), 1 / 64, np.float32), rounding="int8")]
    )


def save_graph(graph: onnx.ModelProto, path: Path) -> None:
    """Write the graph, with its weights in a file beside it. It appears only once that file is whole."""
    weights = path.with_suffix(".weights")
    path.unlink(missing_ok=True)
    weights.unlink(missing_ok=True)
    with atomic_path(path) as scratch:
        onnx.save(graph, scratch, save_as_external_data=True, location=weights.name)
        shutil.copymode(scratch, weights)  # onnx keeps it from other users of a shared folder
