"""Pictures and tags as the graphs take them."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from safetensors import safe_open
from sentencepiece import SentencePieceProcessor

from vidtag import Floats, Image, Ints
from vidtag_plugins.features.siglip.files import TOKENIZER, WEIGHTS
from vidtag_plugins.features.siglip.model import PATCH, TOKENS, Model

PAD, END = 0, 1


def patches(model: Model, image: Image) -> Floats:
    cut = model.pixels(image).reshape(model.grid, PATCH, model.grid, PATCH, 3)
    return cut.transpose(0, 2, 1, 3, 4).reshape(1, model.grid**2, -1)


class Tokenizer:
    def __init__(self, folder: Path) -> None:
        self.pieces = SentencePieceProcessor(model_proto=(folder / TOKENIZER).read_bytes())
        self.weights = folder / WEIGHTS

    def ids(self, texts: Sequence[str]) -> Ints:
        ids = np.full((len(texts), TOKENS), PAD, dtype=np.int64)
        for row, text in zip(ids, texts, strict=True):
            tokens = [*self.pieces.encode(text.encode(errors="replace"))[: TOKENS - 1], END]
            row[: len(tokens)] = tokens
        return ids

    def embeddings(self, texts: Sequence[str]) -> Floats:
        """Texts x tokens x width. Of the huge token table, only these rows are read."""
        with safe_open(self.weights, framework="numpy") as file:
            table = file.get_slice("text_model.embeddings.token_embedding.weight")
            tokens, places = np.unique(self.ids(texts), return_inverse=True)
            return np.concatenate([table[token : token + 1] for token in tokens.tolist()])[places]
