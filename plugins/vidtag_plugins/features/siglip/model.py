"""What the model is, and the inputs that it expects."""

from collections.abc import Sequence
from typing import Literal

import numpy as np
from PIL import Image as Pillow

from vidtag import Box, Floats, Image

Tower = Literal["vision", "text"]
Precision = Literal["int8", "uint8", "float32"]

REPOSITORY = "google/siglip2-base-patch16-224"
REVISION = "75de2d55ec2d0b4efc50b3e9ad70dba96a7b2fa2"

SIDE, PATCH, GRID = 224, 16, 14
WIDTH, HEADS, LAYERS = 768, 12, 12
TOKENS = 64

PROMPTS = ("{}", "a photo of a {}.")
"""A tag's vector is the mean over these. More or longer prompts cost time and scored worse."""

IDENTITY = f"{REPOSITORY}@{REVISION[:8]}"

WINDOWS = [
    (left, top, left + size, top + size)
    for size, starts in ((8, (0, 3, 6)), (5, (0, 3, 6, 9)), (3, (0, 3, 6, 8, 11)))
    for top in starts
    for left in starts
]
"""The regions, in patches. Pooling a window alone finds small things that the whole picture hides.

New ones go last, as libraries hold videos that have only the first 25.
"""

BOXES: tuple[Box, ...] = tuple(
    (round(a / GRID, 3), round(b / GRID, 3), round(c / GRID, 3), round(d / GRID, 3)) for a, b, c, d in WINDOWS
)


WINDOW_SHARPNESS = 0.25
"""Scales the attention within a window. At full strength it goes to a few patches that sum up the whole
picture, so that every window looks the same; softened, it reads the window's own patches."""


def view_sharpness() -> Floats:
    """(1 + regions) x 1: what to multiply attention logits by. The whole picture is pooled as published."""
    return np.array([[1.0]] + [[WINDOW_SHARPNESS]] * len(WINDOWS), dtype=np.float32)


def window_masks() -> Floats:
    """(1 + regions) x patches: added to attention logits, to pool the whole picture and each window."""
    masks = np.full((1 + len(WINDOWS), GRID, GRID), -1e4, dtype=np.float32)
    for mask, (left, top, right, bottom) in zip(masks, [(0, 0, GRID, GRID), *WINDOWS], strict=True):
        mask[top:bottom, left:right] = 0
    return masks.reshape(len(masks), -1)


def pixels(image: Image) -> Floats:
    """The picture squashed to the model's square, from -1 to 1."""
    square = Pillow.fromarray(image).resize((SIDE, SIDE), Pillow.Resampling.BILINEAR)
    return np.asarray(square, dtype=np.float32) / 127.5 - 1


def prompts(tag: str) -> Sequence[str]:
    return [prompt.format(tag.lower()) for prompt in PROMPTS]
