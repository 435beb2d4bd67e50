"""A feature extractor, a text source, a refiner and an evaluator. A class's fields are its options."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

import vidtag


@dataclass
class Palette:
    """The share of a picture's coloured pixels in each cell of the RGB cube."""

    levels: int = 4

    def __post_init__(self) -> None:
        if not 2 <= self.levels <= 16:
            raise ValueError("levels must be from 2 to 16")

    def embed_images(self, images: Sequence[vidtag.Image]) -> vidtag.Floats:
        return np.sqrt([self._counts(image) for image in images])  # vidtag scales each to length 1

    def _counts(self, image: vidtag.Image) -> vidtag.Ints:
        pixels = image[::2, ::2].reshape(-1, 3).astype(int)
        coloured = pixels[np.ptp(pixels, axis=1) > 32]
        cells = (coloured * self.levels // 256) @ self.levels ** np.arange(3)
        return np.bincount(cells, minlength=self.levels**3)


class WhisperJson:
    """Speech from the JSON file that Whisper's own command wrote beside the video."""

    kind = "said"

    def files(self, video: vidtag.Video) -> list[Path]:
        path = video.path.with_suffix(".json")
        return [path] if path.is_file() else []

    def read(self, video: vidtag.Video, spoken_language: Callable[[], str | None]) -> vidtag.TimedText | None:
        if not (paths := self.files(video)):
            return None  # unknown; an empty TimedText would mean that nothing is said
        try:
            heard = json.loads(vidtag.read_text(paths[0]))
            return vidtag.TimedText(tuple(map(self._line, heard["segments"])), heard["language"])
        except (ValueError, KeyError, TypeError) as error:
            raise vidtag.VidtagError(f"{paths[0]} is not Whisper's JSON. Rename or remove it.") from error

    def _line(self, segment: dict[str, Any]) -> vidtag.Line:
        words = tuple(
            vidtag.Word(word["word"], word["start"], word["end"], word["probability"])
            for word in segment.get("words", ())  # there with --word_timestamps True
        )
        return vidtag.Line(segment["text"], segment["start"], segment["end"], words=words)


@dataclass
class Prototype:
    """The cosine between a picture and the mean of the photos that carry the tag."""

    threshold: float = 0.8

    needs = ("photos",)

    def fit(self, reference: vidtag.Collection) -> None:
        self.photos_ = reference

    def score(self, queries: vidtag.Collection, candidates: vidtag.Candidates) -> vidtag.Scores:
        name = next(iter(self.photos_.blocks))
        photos, vectors = self.photos_.blocks[name].vectors, vidtag.unit(queries.blocks[name].vectors)
        carries = self.photos_.carries(candidates.tags)
        sums = carries.T @ photos
        values = vectors @ vidtag.unit(sums).T
        for query, row in enumerate(queries.rows_in(self.photos_)):
            if row >= 0:  # a photo does not vote for itself
                own = carries[row]
                values[query, own] = vidtag.unit(sums[own] - photos[row]) @ vectors[query]
        return vidtag.Scores(values, scale="score", threshold=self.threshold)


class Flawless:
    """The share of moments, or of photos, with no wrong tag and none missed."""

    def evaluate(self, trials: Sequence[vidtag.Trial]) -> dict[str, float | None]:
        flawless = [not faults.any() for trial in trials for faults in trial.wrong | trial.missed]
        return {"flawless": vidtag.ratio(sum(flawless), len(flawless))}


@vidtag.hookimpl
def vidtag_features() -> vidtag.Offer:
    return {"palette": Palette}


@vidtag.hookimpl
def vidtag_text_sources() -> vidtag.Offer:
    return {"whisper-json": WhisperJson}


@vidtag.hookimpl
def vidtag_refiners() -> vidtag.Offer:
    return {"prototype": Prototype}


@vidtag.hookimpl
def vidtag_evaluators() -> vidtag.Offer:
    return {"flawless": Flawless}
