"""Resizing for the classic descriptors, which each work at a fixed size."""

import math

import cv2
import numpy as np

from vidtag import Image


def square(image: Image, side: int) -> Image:
    """The picture squeezed into a square."""
    return _resized(image, side, side)


def of_area(image: Image, pixels: int) -> Image:
    """The picture in its own shape with about that many pixels, and at least 16 a side."""
    height, width = image.shape[:2]
    factor = math.sqrt(pixels / (height * width))
    width, height = (min(max(round(side * factor), 16), pixels // 16) for side in (width, height))
    return _resized(image, width, height)


def grey(image: Image) -> Image:
    return np.asarray(cv2.cvtColor(image, cv2.COLOR_RGB2GRAY))


def _resized(image: Image, width: int, height: int) -> Image:
    shrinks = width <= image.shape[1] or height <= image.shape[0]
    method = cv2.INTER_AREA if shrinks else cv2.INTER_LINEAR
    return np.asarray(cv2.resize(image, (width, height), interpolation=method))
