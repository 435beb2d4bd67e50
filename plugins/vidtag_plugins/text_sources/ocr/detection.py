"""Finds where the lines of text are in part of a picture, with a DB detector (Liao et al., 2020)."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from vidtag import Floats, Image, in_parallel
from vidtag_plugins.text_sources.ocr.geometry import Rect, bounds
from vidtag_plugins.text_sources.ocr.models import run_model

_MODEL = "PP-OCRv6_det_small.onnx"
_STRIDE = 32
"""The sides of the model's input must be multiples of this."""

# RapidOCR's own settings for this model.
_PIXEL_THRESHOLD = 0.3
_BOX_THRESHOLD = 0.5
_UNCLIP_RATIO = 1.6

_SMALL_LINE = 12
"""Where lines are thinner than this in the model's input, it misses some and joins others."""
_MANY_LINES = 3
"""A region with this many small lines is searched again at twice the scale."""


@dataclass(frozen=True)
class Detection:
    corners: Floats
    """The line's four corners in the picture, clockwise from the top left. It may be slanted."""
    rect: Rect


def detect_lines(picture: Image, regions: list[Rect], max_pixels: int, known: list[Rect]) -> list[Detection]:
    """The lines in the regions, largest first, except for the known lines and parts of them.

    The regions are scaled down until they have no more than `max_pixels` together.
    """
    if not regions:
        return []
    scale = min(1, math.sqrt(max_pixels / sum(region.area for region in regions)))
    found = in_parallel(lambda region: _search_region(picture, region, scale, known), regions)
    lines = [line for of_region in found for line in of_region]
    return sorted(lines, key=lambda line: line.rect.area, reverse=True)


def is_part_of(rect: Rect, line: Rect) -> bool:
    """Whether the rectangle is the line or a part of it, allowing for the detector's varying margins."""
    slack = min(rect.thickness, line.thickness) // 2
    return line.grown(slack, slack).contains(rect)


def _search_region(picture: Image, region: Rect, scale: float, known: list[Rect]) -> list[Detection]:
    found = _detect(picture, region, scale)
    small_lines = sum(line.rect.thickness * scale < _SMALL_LINE for line in found)
    if scale < 0.8 and small_lines >= _MANY_LINES:
        scale = min(1, 2 * scale)
        found = _detect(picture, region, scale)

    lines: list[Detection] = []
    for line in found:
        if any(is_part_of(line.rect, other) for other in known + [other.rect for other in lines]):
            continue
        if _is_cut(line.rect, region, bounds(picture.shape)):
            lines += _detect_whole_line(picture, line.rect, scale) or [line]
        else:
            lines.append(line)
    return lines


def _is_cut(line: Rect, region: Rect, whole: Rect) -> bool:
    """Whether the line may go on outside the region."""
    return not region.contains(line.grown(line.thickness // 2, 0).intersection(whole))


def _detect_whole_line(picture: Image, part: Rect, scale: float) -> list[Detection]:
    """Searches a strip across the picture for the line of which only a part was found."""
    whole = bounds(picture.shape)
    if part.width > part.height:
        strip = part.grown(whole.width, part.thickness)
    else:
        strip = part.grown(part.thickness, whole.height)
    scale = min(scale, 2 * _SMALL_LINE / part.thickness)
    found = _detect(picture, strip.intersection(whole), scale)
    return [line for line in found if line.rect.overlap(part) > 0.5]


def _detect(picture: Image, region: Rect, scale: float) -> list[Detection]:
    width, height = (
        max(1, round(side * scale / _STRIDE)) * _STRIDE for side in (region.width, region.height)
    )
    interpolation = cv2.INTER_AREA if scale < 0.6 else cv2.INTER_LINEAR
    scaled = cv2.resize(picture[region.slices], (width, height), interpolation=interpolation)
    probabilities = run_model(_MODEL, np.asarray(scaled, np.uint8))[0]

    lines = []
    for corners in _boxes(probabilities):
        corners = corners * (region.width / width, region.height / height) + (region.left, region.top)
        left, top = np.rint(corners.min(axis=0)).astype(int).tolist()
        right, bottom = np.rint(corners.max(axis=0)).astype(int).tolist()
        rect = Rect(left, top, right, bottom).intersection(bounds(picture.shape))
        # What is about square is an icon, a texture or a single character.
        if rect.thickness >= 6 and (rect.width > 1.25 * rect.height or rect.height > 2 * rect.width):
            lines.append(Detection(corners.astype(np.float32), rect))
    return lines


def _boxes(probabilities: Floats) -> list[Floats]:
    """The corners of each line in the model's output, which marks only the middle of a line."""
    mask = (probabilities > _PIXEL_THRESHOLD).astype(np.uint8)
    contours, _ = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    boxes = []
    for contour in contours:
        x, y, columns, rows = cv2.boundingRect(contour)
        around = Rect(x, y, x + columns, y + rows).slices
        if min(columns, rows) < 3 or probabilities[around][mask[around] > 0].mean() < _BOX_THRESHOLD:
            continue
        (centre_x, centre_y), (width, height), angle = cv2.minAreaRect(contour)
        quarter_turns = round(angle / 90)
        angle -= 90 * quarter_turns
        if quarter_turns % 2:
            width, height = height, width
        # Contours run through the centres of pixels.
        width, height = width + 1, height + 1
        margin = _UNCLIP_RATIO * width * height / (width + height)
        box = (centre_x + 0.5, centre_y + 0.5), (width + margin, height + margin), angle
        # OpenCV starts at the bottom left.
        boxes.append(np.roll(cv2.boxPoints(box), -1, axis=0).astype(np.float32))
    return boxes
