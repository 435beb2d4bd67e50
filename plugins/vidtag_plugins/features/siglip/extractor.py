"""The SigLIP 2 feature plugin."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from threading import Lock
from typing import Protocol

import numpy as np

from vidtag import Floats, Image, Profile, unit
from vidtag_plugins.features.siglip.files import expect, locate
from vidtag_plugins.features.siglip.model import BASE, LARGE, prompts

PROFILE = BASE.data / "profile.json"


class Towers(Protocol):
    """The model's image and text encoders, on ONNX Runtime or PyTorch."""

    def views(self, images: Sequence[Image]) -> Floats:
        """Images x (1 + regions) x width."""

    def sentences(self, texts: Sequence[str]) -> Floats:
        """Texts x width."""


@dataclass
class Siglip2:
    """SigLIP 2: pictures, their regions and tags in one space. Downloads 1.5 GB once."""

    folder: Path | None = None
    exact: bool = False
    device: str | None = None

    size = BASE
    model = BASE.identity
    profile = Profile.read(PROFILE)
    boxes = BASE.boxes
    thread_safe = True

    def __post_init__(self) -> None:
        self.batch_size = 1 if self.device is None else 64
        self._towers: Towers | None = None
        self._loading = Lock()
        if self.folder:
            self.folder = locate(self.size, self.folder.expanduser())
        else:
            expect(self.size)
        if self.device:
            self.towers()  # refuse a missing device or extra now

    def embed_regions(self, images: Sequence[Image]) -> Floats:
        return self.towers().views(images)

    def embed_images(self, images: Sequence[Image]) -> Floats:
        return self.embed_regions(images)[:, 0]

    def embed_texts(self, texts: Sequence[str]) -> Floats:
        known = _precomputed(self.size.data)
        return unit(
            np.stack(
                [known[text.lower()] if text.lower() in known else self.embed_tag(text) for text in texts]
            )
        )

    def embed_tag(self, tag: str) -> Floats:
        return unit(self.towers().sentences(prompts(tag))).mean(axis=0)

    def towers(self) -> Towers:
        """Loaded on first use, so that a run whose vectors are all cached never pays for it."""
        with self._loading:
            if self._towers is None and self.device is None:
                from vidtag_plugins.features.siglip.onnx_towers import OnnxTowers

                self._towers = OnnxTowers(self.size, locate(self.size, self.folder), self.exact)
            elif self._towers is None:
                from vidtag_plugins.features.siglip.torch_towers import TorchTowers

                self._towers = TorchTowers(self.size, self.folder, str(self.device), self.exact)
            return self._towers


@dataclass
class Siglip2Large(Siglip2):
    """The large SigLIP 2, at four times the cost a picture. Downloads 3.5 GB once."""

    size = LARGE
    model = LARGE.identity
    boxes = LARGE.boxes


@cache
def _precomputed(folder: Path) -> dict[str, Floats]:
    """The built-in vocabulary's vectors, which would otherwise add a minute to the first run."""
    with np.load(folder / "vocabulary.npz") as arrays:
        return dict(zip(arrays["words"].tolist(), unit(arrays["directions"]), strict=True))
