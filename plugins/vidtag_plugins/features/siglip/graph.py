"""Builds each tower as an ONNX graph straight from the published weights, so that no PyTorch is needed.

Both towers are plain pre-norm transformers. Rounding every layer to 8 bits ruins the image tower, so:
- each input channel is scaled by a measured factor that its weights take back (SmoothQuant, Xiao et al.);
- the few neurons of each MLP whose output can be a thousand times the others' stay in float32;
- so does the first image layer, where faint texture would be lost.
"""

from collections.abc import Callable, Mapping
from pathlib import Path

import numpy as np
import onnx
from safetensors import safe_open

from vidtag import Floats
from vidtag_plugins.features.siglip.model import PATCH, Model, Precision, Tower
from vidtag_plugins.networks.builder import RUNTIME, GraphBuilder

EXACT_NEURONS = 64


class Builder(GraphBuilder):
    def __init__(
        self, model: Model, weights: Path, tower: Tower, precision: Precision, levels: Mapping[str, Floats]
    ) -> None:
        """`levels` holds the root mean square of each layer's input channels. Float32 needs none."""
        super().__init__()
        self.tensor: Callable[[str], Floats] = safe_open(weights, framework="numpy").get_tensor
        self.model, self.tower, self.precision, self.levels = model, tower, precision, levels
        self.layer_inputs: dict[str, str] = {}

    def build(self) -> onnx.ModelProto:
        """Vision takes 1 x patches x pixels to views x width; text, 1 x tokens x width to 1 x width."""
        output = self.vision("input") if self.tower == "vision" else self.text("input")
        return self.finish({"input": np.float32}, [output])

    def vision(self, patches: str) -> str:
        kernel, bias = self.dense("embeddings.patch_embedding")
        kernel = kernel.T.transpose(2, 3, 1, 0).reshape(PATCH * PATCH * 3, -1)
        x = self.op(
            "Add", self.op("MatMul", patches, kernel), self.weight("embeddings.position_embedding") + bias
        )
        return self.pool(self.norm(self.encoder(x), "post_layernorm"))

    def text(self, embeddings: str) -> str:
        x = self.op("Add", embeddings, self.weight("embeddings.position_embedding"))
        x = self.norm(self.encoder(x), "final_layer_norm")
        return self.linear(self.op("Gather", x, np.array(-1), axis=1), *self.dense("head"))

    def encoder(self, x: str) -> str:
        for number in range(self.model.layers):
            layer = f"encoder.layers.{number}"
            x = self.op("Add", x, self.attention(x, layer))
            x = self.op("Add", x, self.mlp(x, layer))
        return x

    def attention(self, x: str, layer: str) -> str:
        parts = [self.dense(f"{layer}.self_attn.{part}_proj") for part in "qkv"]
        kernel, bias = np.hstack([kernel for kernel, _ in parts]), np.hstack([bias for _, bias in parts])
        out_kernel, out_bias = self.dense(f"{layer}.self_attn.out_proj")
        before, after = self.shrink(f"{layer}.qkv", kernel), self.shrink(f"{layer}.out", out_kernel)
        kernel[:, -len(after) :] /= after
        bias[-len(after) :] /= after
        x = self.norm(x, f"{layer}.layer_norm1", before)
        x = self.rounded(f"{layer}.qkv", x, kernel * before[:, None], bias)
        x = self.op("MultiHeadAttention", *self.split(x, 3), domain=RUNTIME, num_heads=self.model.heads)
        return self.rounded(f"{layer}.out", x, out_kernel * after[:, None], out_bias)

    def mlp(self, x: str, layer: str) -> str:
        (up, up_bias), (down, down_bias) = self.dense(f"{layer}.mlp.fc1"), self.dense(f"{layer}.mlp.fc2")
        before, after = self.shrink(f"{layer}.fc1", up), self.shrink(f"{layer}.fc2", down)
        x = self.norm(x, f"{layer}.layer_norm2", before)
        if self.is_exact(layer):
            return self.rounded(
                f"{layer}.fc2", self.gelu(self.rounded(f"{layer}.fc1", x, up, up_bias)), down, down_bias
            )
        up *= before[:, None]
        by_effect = np.argsort(-self.level(f"{layer}.fc2") * np.linalg.norm(down, axis=1), kind="stable")
        loud, rest = np.split(by_effect, [EXACT_NEURONS])
        exact = self.linear(
            self.gelu(self.linear(x, up[:, loud], up_bias[loud])), down[loud], np.zeros_like(down_bias)
        )
        x = self.op(
            "Mul", self.gelu(self.rounded(f"{layer}.fc1", x, up[:, rest], up_bias[rest])), 1 / after[rest]
        )
        return self.op(
            "Add", exact, self.rounded(f"{layer}.fc2", x, down[rest] * after[rest, None], down_bias)
        )

    def pool(self, x: str) -> str:
        """The attention-pooling head, over the whole picture and each window at once.

        Its one query is a constant, so the keys fold into a vector a head, which all windows share.
        """
        heads, width = self.model.heads, self.model.width
        kernels = np.split(self.tensor("vision_model.head.attention.in_proj_weight"), 3)
        biases = np.split(self.tensor("vision_model.head.attention.in_proj_bias"), 3)
        query = (kernels[0] @ self.tensor("vision_model.head.probe").ravel() + biases[0]).reshape(heads, -1)
        keys = np.einsum("hd,hdw->wh", query, kernels[1].reshape(heads, -1, width)) / query.shape[1] ** 0.5
        logits = self.op("Transpose", self.op("MatMul", x, keys), perm=[2, 0, 1])  # heads x 1 x patches
        logits = self.op("Mul", logits, self.model.view_sharpness())
        attention = self.op("Softmax", self.op("Add", logits, self.model.window_masks()), axis=-1)
        mixed = self.op("MatMul", attention, self.reshape(x, -1, width))
        values = self.op("MatMul", mixed, kernels[2].reshape(heads, -1, width).transpose(0, 2, 1))
        x = self.reshape(self.op("Transpose", values, perm=[1, 0, 2]), -1, width)
        x = self.linear(self.op("Add", x, biases[2]), *self.dense("head.attention.out_proj"))
        hidden = self.gelu(self.linear(self.norm(x, "head.layernorm"), *self.dense("head.mlp.fc1")))
        return self.op("Add", x, self.linear(hidden, *self.dense("head.mlp.fc2")))

    def is_exact(self, name: str) -> bool:
        return self.precision == "float32" or (self.tower == "vision" and name.split(".")[2] == "0")

    def level(self, name: str) -> Floats:
        return np.maximum(self.levels[f"{self.tower}.{name}"].astype(np.float32), 1e-3)

    def shrink(self, name: str, kernel: Floats) -> Floats:
        """What to divide each input channel by, to share its range evenly between input and weights."""
        if self.is_exact(name):
            return np.ones(len(kernel), dtype=np.float32)
        return np.sqrt(self.level(name) / np.maximum(np.abs(kernel).max(axis=1), 1e-3))

    def rounded(self, name: str, x: str, kernel: Floats, bias: Floats) -> str:
        """A dense layer at the graph's precision."""
        self.layer_inputs[f"{self.tower}.{name}"] = x
        if self.precision == "float32" or self.is_exact(name):
            return self.linear(x, kernel, bias)
        return self.rounded_linear(x, kernel, bias, rounding=self.precision)

    def gelu(self, x: str) -> str:
        return self.op("FastGelu", x, domain=RUNTIME)

    def norm(self, x: str, name: str, shrink: Floats | float = 1.0) -> str:
        gain, bias = self.dense(name)
        return self.op("LayerNormalization", x, gain / shrink, bias / shrink, epsilon=1e-6)

    def dense(self, name: str) -> tuple[Floats, Floats]:
        """A layer's weights, as inputs x outputs, and its bias."""
        return self.weight(name).T, self.tensor(f"{self.tower}_model.{name}.bias")

    def weight(self, name: str) -> Floats:
        return self.tensor(f"{self.tower}_model.{name}.weight")
