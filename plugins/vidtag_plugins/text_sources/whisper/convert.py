"""Converts a Whisper model from the form in which OpenAI publishes it to the one that vidtag runs."""

import json
from pathlib import Path
from typing import Any

from vidtag_plugins.networks.builder import overflow_probe, save_graph
from vidtag_plugins.text_sources.whisper.graphs import Decoder, Encoder


def convert(original: Path, target: Path) -> None:
    """Read a model in the transformers format from `original`, and write it to the folder `target`."""
    config, generation, tokenizer = (
        _read_json(original / f"{name}.json") for name in ("config", "generation_config", "tokenizer")
    )
    weights = original / "model.safetensors"
    save_graph(Encoder(weights, config).build(), target / "encoder.onnx")
    save_graph(Decoder(weights, config).build(generation["alignment_heads"]), target / "decoder.onnx")
    (target / "overflow.onnx").write_bytes(overflow_probe().SerializeToString())

    ids = tokenizer["model"]["vocab"] | {token["content"]: token["id"] for token in tokenizer["added_tokens"]}
    facts = {
        "bands": config["num_mel_bins"],
        "heads": config["decoder_attention_heads"],
        "tokens": sorted(ids, key=ids.__getitem__),
        "languages": {
            token.strip("<|>"): number for token, number in generation.get("lang_to_id", {}).items()
        },
        "suppressed": generation["suppress_tokens"],
        "suppressed_first": generation["begin_suppress_tokens"],
    }
    (target / "facts.json").write_text(json.dumps(facts), encoding="utf-8")


def _read_json(path: Path) -> Any:
    return json.loads(path.read_text(encoding="utf-8"))
