"""Builds Whisper's encoder and decoder as ONNX graphs, from the weights that OpenAI publishes."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from safetensors import safe_open

from vidtag import Floats
from vidtag_plugins.networks.builder import RUNTIME, GraphBuilder, rounded


class _Stack(GraphBuilder):
    """The parts that the encoder and the decoder have in common."""

    name: str

    def __init__(self, weights: Path, config: Mapping[str, Any]) -> None:
        super().__init__()
        self.tensor: Callable[[str], Floats] = safe_open(weights, framework="numpy").get_tensor
        self.width: int = config["d_model"]
        self.heads: int = config[f"{self.name}_attention_heads"]
        self.layers = [f"layers.{number}" for number in range(config[f"{self.name}_layers"])]

    def queries_keys_values(self, x: str, layer: str) -> list[str]:
        kernel = np.hstack([self.weight(f"{layer}.self_attn.{part}_proj").T for part in "qkv"])
        for_queries, for_values = (self.bias(f"{layer}.self_attn.{part}_proj") for part in "qv")
        bias = np.hstack([for_queries, np.zeros_like(for_queries), for_values])  # keys have none
        x = self.norm(x, f"{layer}.self_attn_layer_norm")
        return self.split(self.op("Add", self.product(x, kernel), bias), 3)

    def with_mlp(self, x: str, layer: str) -> str:
        hidden = self.gelu(self.dense(self.norm(x, f"{layer}.final_layer_norm"), f"{layer}.fc1"))
        return self.op("Add", x, self.dense(hidden, f"{layer}.fc2"))

    def dense(self, x: str, name: str) -> str:
        return self.op("Add", self.product(x, self.weight(name).T), self.bias(name))

    def product(self, x: str, kernel: Floats) -> str:
        """In integers. Each row is brought to the same size first, as a few are far larger than the rest."""
        sizes = self.op("ReduceMax", self.op("Abs", x), np.array([-1]))
        sizes = self.op("Add", sizes, np.array(1e-9, np.float32))
        even = self.op("Mul", x, self.op("Reciprocal", sizes))
        return self.op("Mul", self.rounded_linear(even, kernel, rounding="int8"), sizes)

    def gelu(self, x: str) -> str:
        return self.op("FastGelu", x, domain=RUNTIME)

    def norm(self, x: str, name: str) -> str:
        return self.op("LayerNormalization", x, self.weight(name), self.bias(name), epsilon=1e-5)

    def weight(self, name: str) -> Floats:
        return self.tensor(f"model.{self.name}.{name}.weight").astype(np.float32, copy=False)

    def bias(self, name: str) -> Floats:
        return self.tensor(f"model.{self.name}.{name}.bias").astype(np.float32, copy=False)


class Encoder(_Stack):
    name = "encoder"

    def build(self) -> onnx.ModelProto:
        """From 1 x bands x steps of `spectrogram`, of up to 30 s, to 1 x frames x width."""
        x = "spectrogram"
        for name, stride in (("conv1", 1), ("conv2", 2)):
            x = self.op("Conv", x, self.weight(name), self.bias(name), pads=[1, 1], strides=[stride])
            x = self.gelu(x)
        x = self.op("Transpose", x, perm=[0, 2, 1])
        length = self.op("Shape", x, start=1, end=2)
        x = self.op("Add", x, self.op("Slice", self.weight("embed_positions"), np.array([0]), length))
        for layer in self.layers:
            inputs = self.queries_keys_values(x, layer)
            mixed = self.op("MultiHeadAttention", *inputs, domain=RUNTIME, num_heads=self.heads)
            x = self.with_mlp(self.op("Add", x, self.dense(mixed, f"{layer}.self_attn.out_proj")), layer)
        return self.finish({"spectrogram": np.float32}, [self.norm(x, "layer_norm")])


class Decoder(_Stack):
    name = "decoder"

    def build(self, alignment_heads: Sequence[Sequence[int]]) -> onnx.ModelProto:
        """One step for a batch of windows.

        It takes windows x 1 `tokens`, their `position`, the encoder's `frames`, and each layer's `keys` and
        `values` so far. It gives the logits, the attention of the `alignment_heads`, which are pairs of a
        layer and a head, and then the longer keys and values.
        """
        table = self.weight("embed_tokens").T  # It both embeds tokens and predicts them.
        integers, steps, _ = rounded(table, "int8")
        x = self.op("Cast", self.op("Gather", integers.T, "tokens"), to=onnx.TensorProto.FLOAT)
        x = self.op("Mul", x, self.op("Gather", steps[:, None], "tokens"))
        x = self.op("Add", x, self.op("Gather", self.weight("embed_positions"), "position"))

        past, present, attentions = [], [], []
        for layer in self.layers:
            past += [f"{layer}.keys", f"{layer}.values"]
            inputs = *self.queries_keys_values(x, layer), "", "", "", *past[-2:]
            mixed, *longer = self.op_with_outputs(
                3, "MultiHeadAttention", *inputs, domain=RUNTIME, num_heads=self.heads
            )
            x = self.op("Add", x, self.dense(mixed, f"{layer}.self_attn.out_proj"))
            heard, attention = self.cross_attention(x, f"{layer}.encoder_attn")
            x = self.with_mlp(self.op("Add", x, heard), layer)
            present += longer
            attentions.append(attention)

        chosen = [self.op("Gather", attentions[n], np.array([head]), axis=1) for n, head in alignment_heads]
        outputs = [self.product(self.norm(x, "layer_norm"), table), self.op("Concat", *chosen, axis=1)]
        types = {"tokens": np.int64, "position": np.int64} | dict.fromkeys(["frames", *past], np.float32)
        return self.finish(types, outputs + present)

    def cross_attention(self, x: str, name: str) -> tuple[str, str]:
        """What each window's token takes from its frames, and its attention as windows x heads x frames.

        The key and value kernels are applied to the one query and its answer, and not to every frame. So all
        layers read the same frames, which take a twelfth of the memory that their keys and values would.
        """
        size = self.width // self.heads
        to_keys, to_values = (
            self.weight(f"{name}.{part}_proj").reshape(self.heads, size, -1) for part in "kv"
        )
        queries = self.dense(self.norm(x, f"{name}_layer_norm"), f"{name}.q_proj")
        queries = self.by_head(self.reshape(queries, 0, self.heads, size), to_keys / size**0.5)
        attention = self.op("Softmax", self.op("FusedMatMul", queries, "frames", transB=1, domain=RUNTIME))
        mixed = self.by_head(self.op("MatMul", attention, "frames"), to_values.transpose(0, 2, 1))
        mixed = self.op("Add", self.reshape(mixed, 0, 1, self.width), self.bias(f"{name}.v_proj"))
        return self.dense(mixed, f"{name}.out_proj"), attention

    def by_head(self, x: str, kernels: Floats) -> str:
        """Multiply windows x heads x inputs by each head's own kernel."""
        products = self.op("MatMul", self.op("Transpose", x, perm=[1, 0, 2]), kernels)
        return self.op("Transpose", products, perm=[1, 0, 2])
