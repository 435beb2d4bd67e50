"""Reads the characters of one line of text."""

from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np

from vidtag import Floats, Image
from vidtag_plugins.text_sources.ocr.models import load_model, run_model

_MODEL = "PP-OCRv6_rec_small.onnx"
_HEIGHT = 48
_MAX_WIDTH = 3200


@dataclass(frozen=True)
class Reading:
    text: str
    confidence: float
    """The mean probability of its characters."""

    @property
    def is_sure(self) -> bool:
        """Whether a clearer picture of the same line is unlikely to be read differently."""
        return self.confidence >= 0.95


def recognise(picture: Image, corners: Floats) -> Reading:
    """Reads the line that has these corners, clockwise from its top left."""
    probabilities = run_model(_MODEL, _straightened(picture, corners))
    # Greedy CTC decoding: take the likeliest class of each step, and drop repeats and blanks (class 0).
    classes = probabilities.argmax(axis=1)
    steps = np.flatnonzero((classes != 0) & (np.diff(classes, prepend=0) != 0))
    alphabet = _alphabet()
    text = " ".join("".join(alphabet[index] for index in classes[steps]).split())
    if sum(character.isalnum() for character in text) < 2:
        return Reading("", 0.0)
    return Reading(text, float(probabilities[steps, classes[steps]].mean()))


@cache
def _alphabet() -> list[str]:
    characters = load_model(_MODEL).get_modelmeta().custom_metadata_map["character"]
    return ["", *characters.split("\n"), " "]


def _straightened(picture: Image, corners: Floats) -> Image:
    """The line alone, level, and at the model's height."""
    width = max(1, round(float(np.linalg.norm(corners[1] - corners[0]))))
    height = max(1, round(float(np.linalg.norm(corners[3] - corners[0]))))
    if height > 1.5 * width:  # the model reads a column of Chinese or Japanese turned on its side
        corners, width, height = np.roll(corners, -1, axis=0), height, width
    target = np.array([(0, 0), (width, 0), (width, height)], np.float32)
    transform = cv2.getAffineTransform(corners[:3] - 0.5, target - 0.5)
    line = cv2.warpAffine(
        picture, transform, (width, height), flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE
    )
    scaled_width = min(max(round(width * _HEIGHT / height), _HEIGHT), _MAX_WIDTH)
    interpolation = cv2.INTER_AREA if height > _HEIGHT else cv2.INTER_CUBIC
    return np.asarray(cv2.resize(line, (scaled_width, _HEIGHT), interpolation=interpolation), np.uint8)
