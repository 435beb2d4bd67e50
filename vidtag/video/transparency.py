"""Transparent pixels, which are shown over black."""

from __future__ import annotations

from functools import cache
from pathlib import Path

import av
import numpy as np
from numpy.typing import NDArray

from vidtag.core.arrays import Image
from vidtag.video.container import open_video
from vidtag.video.track import Track


def has_alpha(frame: av.VideoFrame) -> bool:
    """Whether the frame's format can hold transparency, in a channel or in its palette."""
    return _format_has_alpha(frame.format.name)


def over_black(rgba: NDArray[np.uint8]) -> Image:
    """RGBA pixels as RGB, with black showing through where they are transparent."""
    weighted = rgba[..., :3] * rgba[..., 3:].astype(np.uint16)
    return ((weighted + 127) // 255).astype(np.uint8)


def alpha_is_padding(path: Path) -> bool:
    """Whether this is a 32-bit AVI whose fourth byte is always 0, as Windows screen recorders write it."""
    with open_video(path) as container:
        track = Track(container, path)
        if container.format.name != "avi" or track.codec.pix_fmt != "bgra":
            return False
        frames = track.frames(track.packets())
        return not any(frame.to_ndarray(format="bgra")[..., 3].any() for _, frame in frames)


@cache
def _format_has_alpha(name: str) -> bool:
    pixel_format = av.VideoFormat(name)
    return pixel_format.has_palette or any(component.is_alpha for component in pixel_format.components)
