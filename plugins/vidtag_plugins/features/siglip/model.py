"""What each size of the model is, and the inputs that it expects."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Literal

import numpy as np
from PIL import Image as Pillow

from vidtag import Box, Floats, Image

Tower = Literal["vision", "text"]
Precision = Literal["int8", "uint8", "float32"]

PATCH = 16
TOKENS = 64

PROMPTS = ("{}", "a photo of a {}.")
"""A tag's vector is the mean over these. More or longer prompts cost time and scored worse."""

WINDOW_SHARPNESS = 0.25
"""Scales the attention within a window. At full strength it goes to a few patches that sum up the whole
picture, so that every window looks the same; softened, it reads the window's own patches."""


@dataclass(frozen=True)
class Model:
    """One published size of SigLIP 2."""

    plugin: str
    label: str
    repository: str
    revision: str
    weights_bytes: int
    grid: int
    """Patches along each side."""
    width: int
    heads: int
    layers: int
    window_starts: tuple[tuple[int, tuple[int, ...]], ...]
    """For each size of window, in patches: where it starts along each side."""
    data: Path
    """The folder of the files that were fitted on it."""

    @property
    def identity(self) -> str:
        return f"{self.repository}@{self.revision[:8]}"

    @property
    def side(self) -> int:
        return self.grid * PATCH

    @cached_property
    def windows(self) -> list[tuple[int, int, int, int]]:
        """The regions, in patches. Pooling a window alone finds small things that the whole picture hides."""
        return [
            (left, top, left + size, top + size)
            for size, starts in self.window_starts
            for top in starts
            for left in starts
        ]

    @property
    def boxes(self) -> tuple[Box, ...]:
        return tuple(map(tuple, (np.array(self.windows) / self.grid).round(3).tolist()))

    def view_sharpness(self) -> Floats:
        """(1 + regions) x 1: what to multiply attention logits by. The whole picture's is as published."""
        return np.array([[1.0]] + [[WINDOW_SHARPNESS]] * len(self.windows), dtype=np.float32)

    def window_masks(self) -> Floats:
        """(1 + regions) x patches: added to attention logits, to pool the whole picture and each window."""
        views = [(0, 0, self.grid, self.grid), *self.windows]
        masks = np.full((len(views), self.grid, self.grid), -1e4, dtype=np.float32)
        for mask, (left, top, right, bottom) in zip(masks, views, strict=True):
            mask[top:bottom, left:right] = 0
        return masks.reshape(len(masks), -1)

    def pixels(self, image: Image) -> Floats:
        """The picture squashed to the model's square, from -1 to 1."""
        square = Pillow.fromarray(image).resize((self.side, self.side), Pillow.Resampling.BILINEAR)
        return np.asarray(square, dtype=np.float32) / 127.5 - 1


BASE = Model(
    plugin="siglip2",
    label="SigLIP 2",
    repository="google/siglip2-base-patch16-224",
    revision="75de2d55ec2d0b4efc50b3e9ad70dba96a7b2fa2",
    weights_bytes=1_500_800_904,
    grid=14,
    width=768,
    heads=12,
    layers=12,
    # New windows go last, as libraries hold videos that have only the first 25.
    window_starts=((8, (0, 3, 6)), (5, (0, 3, 6, 9)), (3, (0, 3, 6, 8, 11))),
    data=Path(__file__).parent,
)
LARGE = Model(
    plugin="siglip2-large",
    label="SigLIP 2 large",
    repository="google/siglip2-large-patch16-256",
    revision="787800c8990e6f058423089178e718139608408c",
    weights_bytes=3_526_204_360,
    grid=16,
    width=1024,
    heads=16,
    layers=24,
    window_starts=((10, (0, 3, 6)), (6, (0, 3, 7, 10)), (4, (0, 3, 6, 9, 12))),
    data=Path(__file__).with_name("large"),
)


def prompts(tag: str) -> Sequence[str]:
    return [prompt.format(tag.lower()) for prompt in PROMPTS]
