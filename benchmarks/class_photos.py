"""The photos of COCO's and MIRFlickr's classes, from which `looks.py` draws examples."""

import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from vidtag import Collection, read_photo_folder, tag_key
from vidtag.inputs.photos import local_photo
from vidtag.knowledge.photo_embedder import PhotoEmbedder

MIRFLICKR_PHOTOS = 6000
PER_TAG = 15
PEOPLE = {"person", "people", "man", "woman", "child", "male", "female", "baby", "portrait"}
"""These classes are never taught."""
WORDS = {
    "building-other": "building",
    "structures": "building",
    "sky-other": "sky",
    "food-other": "food",
    "window-other": "window",
    "rock": "rocks",
    "vegetable": "vegetables",
    "dining table": "table",
    "cell phone": "phone",
    "sports ball": "ball",
    "couch": "sofa",
    "laptop": "computer",
    "tv": "television",
}
"""The videos' word for a class, where it has another name."""


@dataclass(frozen=True)
class Source:
    """Photos and their classes. The even rows stand for photos at large, and examples come from the odd."""

    photos: Collection
    labels: dict[str, np.ndarray]
    """For each class, a mask of the photos that have it."""
    relevance: dict[str, np.ndarray] | None = None
    """For each class, a score of each photo. Examples come from the best 30, as from a search."""

    def pool(self, name: str) -> np.ndarray:
        """The rows from which the class's examples are drawn."""
        rows = self.odd_rows[self.labels[name][self.odd_rows]]
        if self.relevance:
            return rows[np.argsort(-self.relevance[name][rows], kind="stable")[: 2 * PER_TAG]]
        return rows

    @property
    def odd_rows(self) -> np.ndarray:
        return np.arange(1, len(self.photos), 2)

    @property
    def classes(self) -> list[str]:
        return [name for name in self.labels if name not in PEOPLE and len(self.pool(name)) >= PER_TAG]

    def draw(self, name: str, count: int, wrong: int, random: np.random.Generator) -> np.ndarray:
        """The rows of `count` photos, of which `wrong` do not have the class."""
        others = self.odd_rows[~self.labels[name][self.odd_rows]]
        right = random.choice(self.pool(name), count - wrong, replace=False)
        return np.concatenate([right, random.choice(others, wrong, replace=False)])


def coco_sources(folder: Path, embedder: PhotoEmbedder) -> dict[str, Source]:
    rows = [json.loads(line) for line in (folder / "labels.jsonl").read_text("utf-8").splitlines()]
    photos = embedder.collect([local_photo(folder / row["file"]) for row in rows])
    present = [{WORDS.get(name, name) for name in row["things"] + row.get("stuff", [])} for row in rows]
    labels = {name: np.array([name in each for each in present]) for name in sorted(set().union(*present))}
    captions = [[text.lower() for text in row.get("captions", [])] for row in rows]
    mentions = {
        name: np.array([sum(name.rstrip("s") in text for text in each) for each in captions])
        for name in labels
    }
    things = {WORDS.get(name, name) for row in rows for name in row["things"]}
    return {
        "COCO's things": Source(photos, {name: labels[name] for name in labels if name in things}, mentions),
        "COCO's stuff": Source(
            photos, {name: labels[name] for name in labels if name not in things}, mentions
        ),
    }


def mirflickr_sources(folder: Path, embedder: PhotoEmbedder, words: list[str]) -> dict[str, Source]:
    listed = read_photo_folder(folder)[:MIRFLICKR_PHOTOS]
    photos = embedder.collect(listed)
    numbers = [Path(photo.location).stem.removeprefix("im") for photo in listed]
    labels = {}
    for file in sorted((folder / "annotations").glob("*.txt")):  # a stricter list, NAME_r1, comes later
        name = file.stem.removesuffix("_r1")
        labels[WORDS.get(name, name)] = np.isin(numbers, file.read_text().split())
    tagged = {word: photos.carries([word, tag_key(word) + "s"]).any(axis=1) for word in words}
    return {"MIRFlickr's classes": Source(photos, labels), "MIRFlickr's tags": Source(photos, tagged)}
