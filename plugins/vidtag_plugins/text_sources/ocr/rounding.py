"""Rewrites a PP-OCRv6 graph so that its largest layers work in integers."""

from collections.abc import Sequence
from pathlib import Path

import onnx
from onnx import helper, numpy_helper

from vidtag import Floats
from vidtag_plugins.networks.builder import RUNTIME, GraphBuilder

_MLP = ["Conv", "Add", "Div", "Erf", "Add", "Mul", "Mul", "Conv", "Add"]
"""Two 1 x 1 convolutions with their biases, and a GELU between them."""
_FEWEST_CHANNELS = 192
"""Narrower layers gain little, and lose more."""
_FEWEST_CHARACTERS = 1000


def with_integer_layers(path: Path) -> bytes:
    """The model, with its wide MLPs and its choice of character replaced."""
    model = onnx.load(path)
    rewriter = _Rewriter(model.graph)
    rewriter.rewrite()
    model.graph.ClearField("node")
    model.graph.node.extend(rewriter.nodes)
    model.graph.initializer.extend(rewriter.constants)
    used = {name for node in rewriter.nodes for name in node.input}
    for unused in [each for each in model.graph.initializer if each.name not in used]:
        model.graph.initializer.remove(unused)
    model.opset_import.append(helper.make_opsetid(RUNTIME, 1))
    return model.SerializeToString()


class _Rewriter(GraphBuilder):
    def __init__(self, graph: onnx.GraphProto) -> None:
        super().__init__()
        self._original = list(graph.node)
        self._weights = {each.name: each for each in graph.initializer}

    def rewrite(self) -> None:
        rest = self._original
        while rest:
            steps = [n for n, node in enumerate(rest) if node.op_type != "Identity"][: len(_MLP)]
            first, replaced = rest[0], 1
            if steps[:1] == [0] and self._is_wide_mlp(block := [rest[n] for n in steps]):
                self._add_mlp(block)
                replaced = steps[-1] + 1
            elif first.op_type == "MatMul" and self._second_size(first) >= _FEWEST_CHARACTERS:
                self.rounded_linear(first.input[0], self._weight(first))
                self.nodes[-1].output[0] = first.output[0]
            else:
                self.nodes.append(first)
            rest = rest[replaced:]

    def _is_wide_mlp(self, block: Sequence[onnx.NodeProto]) -> bool:
        return [node.op_type for node in block] == _MLP and self._second_size(block[0]) >= _FEWEST_CHANNELS

    def _add_mlp(self, block: Sequence[onnx.NodeProto]) -> None:
        x = self.op("Transpose", block[0].input[0], perm=[0, 2, 3, 1])
        x = self.op("FastGelu", self._pointwise(x, *block[:2]), domain=RUNTIME)
        self.op("Transpose", self._pointwise(x, *block[-2:]), perm=[0, 3, 1, 2])
        self.nodes[-1].output[0] = block[-1].output[0]

    def _pointwise(self, x: str, convolution: onnx.NodeProto, bias: onnx.NodeProto) -> str:
        return self.rounded_linear(x, self._weight(convolution)[:, :, 0, 0].T, self._weight(bias).ravel())

    def _weight(self, node: onnx.NodeProto) -> Floats:
        return numpy_helper.to_array(self._weights[node.input[1]])

    def _second_size(self, node: onnx.NodeProto) -> int:
        """The second axis of its weights: a convolution's inputs, or a product's outputs. 0 without any."""
        return self._weights[node.input[1]].dims[1] if node.input[1] in self._weights else 0
