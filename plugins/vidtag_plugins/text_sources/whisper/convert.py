"""Converts OpenAI's Whisper weights to CTranslate2's 8-bit format, without PyTorch."""

import json
from pathlib import Path
from typing import Any

import numpy as np
from ctranslate2.specs import WhisperSpec
from safetensors import safe_open

from vidtag import Floats

SECONDS_PER_TIMESTAMP = 0.02


def convert(original: Path, target: Path) -> None:
    """Read a model in the transformers format from `original`, and write it to the folder `target`."""
    config = _read_json(original / "config.json")
    spec = WhisperSpec(
        config["encoder_layers"],
        config["encoder_attention_heads"],
        config["decoder_layers"],
        config["decoder_attention_heads"],
    )
    with safe_open(original / "model.safetensors", framework="numpy") as file:
        weights = _Weights(file)
        weights.fill_encoder(spec.encoder)
        weights.fill_decoder(spec.decoder)

    generation = _read_json(original / "generation_config.json")
    spec.config.suppress_ids = generation["suppress_tokens"]
    spec.config.suppress_ids_begin = generation["begin_suppress_tokens"]
    spec.config.lang_ids = sorted(generation.get("lang_to_id", {}).values())
    spec.config.alignment_heads = generation["alignment_heads"]
    spec.register_vocabulary(_vocabulary(original / "tokenizer.json", config["vocab_size"]))

    spec.validate()
    spec.optimize(quantization="int8")
    spec.save(str(target))


def _vocabulary(path: Path, size: int) -> list[str]:
    """Every token, in the order of their ids. Some tokenizer files leave out the timestamps at the end."""
    tokenizer = _read_json(path)
    ids = tokenizer["model"]["vocab"] | {token["content"]: token["id"] for token in tokenizer["added_tokens"]}
    tokens = sorted(ids, key=ids.__getitem__)
    timestamps = [f"<|{step * SECONDS_PER_TIMESTAMP:.2f}|>" for step in range(size - len(tokens))]
    return tokens + timestamps


def _read_json(path: Path) -> Any:
    return json.loads(path.read_text(encoding="utf-8"))


class _Weights:
    """Copies the tensors of an open safetensors file into the layers of a CTranslate2 specification."""

    def __init__(self, file: Any) -> None:
        self.file = file

    def fill_encoder(self, encoder: Any) -> None:
        self.fill_linear(encoder.conv1, "encoder.conv1")
        self.fill_linear(encoder.conv2, "encoder.conv2")
        self.fill_stack(encoder, "encoder")

    def fill_decoder(self, decoder: Any) -> None:
        # Whisper uses one matrix both to embed tokens and to predict them.
        decoder.embeddings.weight = decoder.projection.weight = self.tensor("decoder.embed_tokens.weight")
        self.fill_stack(decoder, "decoder")
        for number, layer in enumerate(decoder.layer):
            name = f"decoder.layers.{number}.encoder_attn"
            self.fill_attention(layer.attention, name, fused=["q", "kv"])

    def fill_stack(self, stack: Any, name: str) -> None:
        """The parts that the encoder and the decoder have in common."""
        stack.position_encodings.encodings = self.tensor(f"{name}.embed_positions.weight")
        self.fill_norm(stack.layer_norm, f"{name}.layer_norm")
        for number, layer in enumerate(stack.layer):
            prefix = f"{name}.layers.{number}"
            self.fill_attention(layer.self_attention, f"{prefix}.self_attn", fused=["qkv"])
            self.fill_norm(layer.ffn.layer_norm, f"{prefix}.final_layer_norm")
            self.fill_linear(layer.ffn.linear_0, f"{prefix}.fc1")
            self.fill_linear(layer.ffn.linear_1, f"{prefix}.fc2")

    def fill_attention(self, attention: Any, name: str, fused: list[str]) -> None:
        """`fused` says which of the query, key and value projections share each linear layer."""
        self.fill_norm(attention.layer_norm, f"{name}_layer_norm")
        weights = {part: self.tensor(f"{name}.{part}_proj.weight") for part in ("q", "k", "v")}
        biases = {part: self.tensor(f"{name}.{part}_proj.bias") for part in ("q", "v")}
        biases["k"] = np.zeros_like(biases["q"])  # Whisper's keys have no bias
        for linear, parts in zip(attention.linear[:-1], fused, strict=True):
            linear.weight = np.concatenate([weights[part] for part in parts])
            linear.bias = np.concatenate([biases[part] for part in parts])
        self.fill_linear(attention.linear[-1], f"{name}.out_proj")

    def fill_linear(self, linear: Any, name: str) -> None:
        linear.weight = self.tensor(f"{name}.weight")
        linear.bias = self.tensor(f"{name}.bias")

    def fill_norm(self, norm: Any, name: str) -> None:
        norm.gamma = self.tensor(f"{name}.weight")
        norm.beta = self.tensor(f"{name}.bias")

    def tensor(self, name: str) -> Floats:
        return self.file.get_tensor(f"model.{name}").astype(np.float32, copy=False)
