"""From a decoded frame to a thumbnail, or to the picture that a player would show."""

from __future__ import annotations

from fractions import Fraction
from pathlib import Path
from typing import Any

import numpy as np
from av import VideoFrame
from av.video.reformatter import ColorRange, Colorspace, ColorTrc, VideoReformatter
from numpy.typing import NDArray

from vidtag.core.arrays import Floats, Image
from vidtag.video.sides import Sides, find_sides
from vidtag.video.transparency import alpha_is_padding, has_alpha, over_black

SHORT_SIDE = 360
LONG_SIDE = 1440
THUMBNAIL_WIDTH, THUMBNAIL_HEIGHT = 64, 36

_BAR_BRIGHTNESS, _BAR_COLOUR = 20, 80
_RGB_FORMATS = {
    (False, False): "rgb24",
    (False, True): "rgba",
    (True, False): "rgb48le",
    (True, True): "rgba64le",
}
"""By whether a frame is HDR, and whether it has an alpha channel."""
_SDR_WHITE_NITS, _HDR_PEAK_NITS = 203, 1000
_BT2020_TO_BT709 = np.array(
    [[1.6605, -0.5876, -0.0728], [-0.1246, 1.1329, -0.0083], [-0.0182, -0.1006, 1.1187]], np.float32
)


class Renderer:
    """Turns the frames of one stream into thumbnails and upright RGB pictures."""

    def __init__(self, first: VideoFrame, pixel_aspect: Fraction | None, path: Path) -> None:
        self._ignores_alpha = has_alpha(first) and alpha_is_padding(path)
        self._pixel_aspect = pixel_aspect or 1
        # Each step keeps its own scaler, as setting one up is slow.
        self._alpha_sampler = VideoReformatter()
        self._sampler = VideoReformatter()
        self._averager = VideoReformatter()
        self._scaler = VideoReformatter()
        self._sideways, self._flips = _orientation(first)

    def display_size(self, frame: VideoFrame) -> tuple[int, int]:
        """The width and height at which a player shows the frame."""
        width = max(1, round(frame.width * self._pixel_aspect))
        return (frame.height, width) if self._sideways else (width, frame.height)

    def thumbnail(self, frame: VideoFrame, sides: Sides | None = None) -> NDArray[np.uint8]:
        """The frame between its `sides`, from four samples a pixel, so that a large frame costs no more."""
        width, height = 2 * THUMBNAIL_WIDTH, 2 * THUMBNAIL_HEIGHT
        left = top = 0
        if sides and (sides.axis == 1) != self._sideways:
            left = round(width * sides.share / (1 - 2 * sides.share))
        elif sides:
            top = round(height * sides.share / (1 - 2 * sides.share))
        size = width + 2 * left, height + 2 * top
        if self._is_transparent(frame):
            rgba = self._alpha_sampler.reformat(frame, *size, "rgba", interpolation="POINT", threads=1)
            frame = VideoFrame.from_ndarray(over_black(np.asarray(rgba.to_ndarray(), np.uint8)), "rgb24")
        samples = self._sampler.reformat(
            frame,
            *size,
            "yuv444p" if sides else "yuv420p",
            src_colorspace=Colorspace.ITU601,
            dst_colorspace=Colorspace.ITU601,
            interpolation="POINT",
            src_color_range=frame.color_range,
            dst_color_range=ColorRange.MPEG,
            threads=1,
        )
        if sides:
            between = np.asarray(samples.to_ndarray(), np.uint8)[:, top : top + height, left : left + width]
            samples = VideoFrame.from_ndarray(np.ascontiguousarray(between), "yuv444p")
        small = self._averager.reformat(
            samples, THUMBNAIL_WIDTH, THUMBNAIL_HEIGHT, "yuv444p", interpolation="AREA", threads=1
        )
        return np.asarray(small.to_ndarray(), np.uint8)

    def picture(self, frame: VideoFrame, sides: Sides | None = None) -> Image:
        """The frame as `render` gives it, at the size that is analysed, without `sides` that are empty."""
        size = float(frame.width * self._pixel_aspect), frame.height
        width, height = size[::-1] if self._sideways else size
        whole = self._scaled(frame, width, height, _scale_to_analyse(width, height))
        if sides is None or not sides.are_empty(whole):
            return whole
        # What is left gets as many pixels as it would have in a video of its own.
        kept = 1 - 2 * sides.share
        inner = (width * kept, height) if sides.axis == 1 else (width, height * kept)
        return sides.crop(self._scaled(frame, width, height, _scale_to_analyse(*inner)))

    def render(self, frame: VideoFrame, width: int, height: int) -> Image:
        """The frame as an upright, opaque, SDR picture in RGB, `width` across and `height` down."""
        if self._sideways:
            width, height = height, width
        # The fields of an interlaced frame are scaled apart. One of them alone has no combing.
        fields = 2 if frame.interlaced_frame else 1
        hdr, transparent = is_hdr(frame), self._is_transparent(frame)
        pixel_format = _RGB_FORMATS[hdr, transparent]
        scaled = self._scaler.reformat(
            frame, width, fields * height, pixel_format, interpolation="AREA", threads=1
        )
        pixels: NDArray[Any] = scaled.to_ndarray()[::fields]
        if hdr:
            colours = _tone_mapped(_nits(pixels[..., :3].astype(np.float32) / 65535, frame.color_trc))
            pixels = np.dstack([colours, (pixels[..., 3] >> 8).astype(np.uint8)]) if transparent else colours
        if transparent:
            pixels = over_black(pixels)
        return np.ascontiguousarray(np.flip(pixels.swapaxes(0, 1) if self._sideways else pixels, self._flips))

    def _scaled(self, frame: VideoFrame, width: float, height: float, scale: float) -> Image:
        return self.render(frame, max(1, round(width * scale)), max(1, round(height * scale)))

    def _is_transparent(self, frame: VideoFrame) -> bool:
        return has_alpha(frame) and not self._ignores_alpha


def is_hdr(frame: VideoFrame) -> bool:
    """Whether the frame is tagged as PQ or HLG."""
    return frame.color_trc in (ColorTrc.SMPTE2084, ColorTrc.ARIB_STD_B67)


def without_bars(picture: Image) -> Image:
    """The picture without its letterbox, its pillarbox and its blurred sides."""
    if sides := find_sides(picture):
        picture = sides.crop(picture)
    red, green, blue = picture.transpose(2, 0, 1)
    lit = (green > _BAR_BRIGHTNESS) | (np.maximum(red, blue) > _BAR_COLOUR)
    rows = _between_bars(lit)
    return np.ascontiguousarray(picture[rows, _between_bars(lit[rows].T)])


def _orientation(frame: VideoFrame) -> tuple[bool, tuple[int, ...]]:
    """From the display matrix: whether to swap the picture's axes, and which axes to flip after that."""
    matrix = frame.side_data.get("DISPLAYMATRIX")
    if not matrix:
        return False, ()
    xx, xy, _, yx, yy = np.frombuffer(bytes(matrix), np.int32)[:5].tolist()
    sideways = abs(xy) > abs(xx)
    down, across = (xy, yx) if sideways else (yy, xx)
    return sideways, tuple(axis for axis, direction in enumerate((down, across)) if direction < 0)


def _scale_to_analyse(width: float, height: float) -> float:
    return min(1, SHORT_SIDE / min(width, height), LONG_SIDE / max(width, height))


def _between_bars(lit: NDArray[np.bool_]) -> slice:
    """The rows between a pair of black bars, or all rows if there are none.

    Bars come in equal pairs and end in a straight edge, which the dark parts of a scene do not.
    """
    shares = lit.mean(axis=1)
    used, size = np.flatnonzero(shares > 0.02), len(shares)
    if len(used):
        first, last = int(used[0]), int(used[-1])
        equal = abs(first - (size - 1 - last)) <= 0.03 * size
        straight = max(shares[first : first + 2].max(), shares[max(0, last - 1) : last + 1].max()) > 0.5
        if equal and straight and last - first >= 0.25 * size:
            return slice(first, last + 1)
    return slice(None)


def _nits(signal: Floats, transfer: int) -> Floats:
    """Displayed light, by the PQ and HLG curves of ITU-R BT.2100."""
    if transfer == ColorTrc.SMPTE2084:
        root = signal ** (1 / 78.84375)
        return 10_000 * (np.maximum(root - 0.8359375, 0) / (18.8515625 - 18.6875 * root)) ** 6.277394
    bright = (np.exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12
    return _HDR_PEAK_NITS * np.where(signal <= 0.5, signal**2 / 3, bright) ** 1.2


def _tone_mapped(nits: Floats) -> Image:
    """HDR light as 8-bit BT.709, with the highlights rolled off above the mid-tones."""
    light = np.maximum(nits @ _BT2020_TO_BT709.T, 0) / _SDR_WHITE_NITS
    light = np.where(light < 0.5, light, 1 - 0.25 / np.maximum(light, 0.5))
    return np.rint(255 * light ** (1 / 2.4)).astype(np.uint8)
