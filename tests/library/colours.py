"""A plugin file that stands in for the model: it knows the names of colours, and loads at once."""

import os
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np

import vidtag

NAMES = {"red": (1, -1, -1), "green": (-1, 1, -1), "blue": (-1, -1, 1), "yellow": (1, 1, -1)}


@dataclass
class Colours:
    """A picture's mean colour."""

    model: str = "colours"
    trap: Path | None = None
    """The one process that finds this file renames it to its own id, and hangs."""

    woman: str | None = None
    """The colour that the word "woman" stands for."""

    boxes = ((0.0, 0.0, 0.5, 1.0), (0.5, 0.0, 1.0, 1.0))

    def embed_images(self, images):
        return np.array([[*(image.mean(axis=(0, 1)) - 128), 0] for image in images])

    def embed_regions(self, images):
        if self.trap:
            try:
                self.trap.rename(self.trap.with_name(f"{os.getpid()}.caught"))
                time.sleep(600)
            except FileNotFoundError:
                pass
        return np.stack([self.embed_images([image, *np.array_split(image, 2, axis=1)]) for image in images])

    def embed_texts(self, texts):
        texts = [self.woman if text == "woman" else text for text in texts]
        return np.array([(*NAMES[text], 0) if text in NAMES else (0, 0, 0, 1) for text in texts])


@dataclass
class Alike:
    """Sure of a colour that fills either half of the picture."""

    needs = ("text",)

    def fit(self, reference):
        pass

    def score(self, queries, candidates):
        cosines = vidtag.unit(queries.blocks[candidates.text_block].regions) @ candidates.vectors().T
        logits = 20 * (cosines.max(axis=1) - 0.8) + queries.carries(candidates.tags)
        return vidtag.Scores(1 / (1 + np.exp(-logits)), regions=cosines.argmax(axis=1))


@dataclass
class Playlists:
    """Serves list://a,b as the files a.mp4 and b.mp4 of a folder, and any https address as its last part.

    While the folder has a file named "throttled", site.test refuses, and notes each request there.
    """

    folder: Path = Path()

    def claims(self, source):
        return source.startswith(("list://", "clip://", "https://"))

    def members(self, source):
        if source.startswith("list://"):
            return [f"clip://{name}" for name in source[7:].split(",")]
        if source.endswith("/playlist"):
            self._request(source)
        return [source]

    def fetch(self, source):
        self._request(source)
        name = source.rpartition("/")[2]
        return vidtag.Video(source, self.folder / f"{name}.mp4", name, ("red",))

    def _request(self, source):
        if "site.test" in source and (requests := self.folder / "throttled").exists():
            requests.write_text(f"{requests.read_text()}{source}\n")
            raise vidtag.Throttled("site.test is limiting requests.")


@vidtag.hookimpl
def vidtag_features():
    return {"colours": Colours}


@vidtag.hookimpl
def vidtag_refiners():
    return {"alike": Alike}


@vidtag.hookimpl
def vidtag_sources():
    return {"playlists": Playlists}
