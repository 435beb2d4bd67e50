"""The same towers through transformers, for CUDA and Apple's MPS."""

from collections.abc import Sequence
from pathlib import Path
from threading import Lock

import numpy as np

from vidtag import Floats, Image, VidtagError
from vidtag_plugins.features.siglip.files import WEIGHTS, locate
from vidtag_plugins.features.siglip.inputs import Tokenizer
from vidtag_plugins.features.siglip.model import Model

try:
    import torch
    from safetensors.torch import load_file
    from torch.nn import functional
    from transformers import SiglipConfig, SiglipModel
except ImportError as error:
    raise VidtagError(
        '--device needs PyTorch. Install vidtag with its extra: pip install ".[torch]"'
    ) from error


class TorchTowers:
    def __init__(self, model: Model, folder: Path | None, device: str, exact: bool) -> None:
        try:
            self.masks = torch.from_numpy(model.window_masks()).to(device)
        except (RuntimeError, AssertionError) as error:
            raise VidtagError(f"PyTorch cannot use the device {device!r}. Try cuda, mps or cpu.") from error
        folder = locate(model, folder)
        self.tokenizer = Tokenizer(folder)
        self.dtype = torch.float32 if exact or device == "cpu" else torch.float16
        self.model = model
        weights = load_file(folder / WEIGHTS)
        self.network = SiglipModel.from_pretrained(
            None, config=_config(model), state_dict=weights, dtype=self.dtype
        )
        self.network.to(device).eval()
        self.sharpness = torch.from_numpy(model.view_sharpness()).to(device, self.dtype)
        self.turn = Lock()  # threads prepare pixels side by side, but share one device

    def views(self, images: Sequence[Image]) -> Floats:
        batch = torch.from_numpy(np.stack([self.model.pixels(image) for image in images])).permute(0, 3, 1, 2)
        tower = self.network.vision_model
        with self.turn, torch.inference_mode():
            tokens = tower(batch.to(self.masks.device, self.dtype)).last_hidden_state
            pooled = self._pool(tokens)
            return (pooled + tower.head.mlp(tower.head.layernorm(pooled))).float().cpu().numpy()

    def _pool(self, tokens: torch.Tensor) -> torch.Tensor:
        """The head's attention for each view. Its own `forward` has no way to soften it."""
        head = self.network.vision_model.head
        layers = zip(
            head.attention.in_proj_weight.chunk(3), head.attention.in_proj_bias.chunk(3), strict=True
        )
        query, keys, values = (
            functional.linear(x, *layer).unflatten(-1, (self.model.heads, -1)).transpose(1, 2)
            for x, layer in zip([head.probe.expand(len(tokens), -1, -1), tokens, tokens], layers, strict=True)
        )
        mixed = functional.scaled_dot_product_attention(
            query * self.sharpness, keys, values, self.masks.to(self.dtype)
        )
        return head.attention.out_proj(mixed.transpose(1, 2).flatten(2))

    def sentences(self, texts: Sequence[str]) -> Floats:
        ids = torch.from_numpy(self.tokenizer.ids(texts)).to(self.masks.device)
        with self.turn, torch.inference_mode():
            return self.network.text_model(input_ids=ids).pooler_output.float().cpu().numpy()


def _config(model: Model) -> SiglipConfig:
    shape = {
        "hidden_size": model.width,
        "intermediate_size": 4 * model.width,
        "num_attention_heads": model.heads,
        "num_hidden_layers": model.layers,
    }
    text = {"vocab_size": 256_000, "bos_token_id": None, "eos_token_id": None}
    return SiglipConfig(text_config=shape | text, vision_config=shape | {"image_size": model.side})
