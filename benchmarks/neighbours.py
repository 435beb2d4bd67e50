"""The speed of the hand-made descriptors, and tagRelevance at the sizes of MIRFlickr and NUS-WIDE.

usage: neighbours.py descriptors PHOTOS     ms an image on one core, on a folder of JPEG photos
       neighbours.py tagrel ITEMS TAGS      K = 500 over that many synthetic 428-d vectors
       neighbours.py tagrel ITEMS TAGS --compare-every N

The last form measures the memory of a large run in a fraction of the time. Everything is as large
as in the full run, but only every Nth part of the queries is really searched for.
"""

import argparse
import resource
import sys
import time
from dataclasses import dataclass
from itertools import count
from pathlib import Path

import cv2
import numpy as np

from vidtag import Block, Candidates, Collection, Floats, Neighbours, Settings, load_image
from vidtag.plugins.engine import Engine
from vidtag_plugins.indexes.exact import ExactIndex
from vidtag_plugins.refiners.tag_relevance import TagRelevance

DESCRIPTORS = {
    "370-d": ("correlogram", "edge-histogram", "top-sift"),
    "428-d": ("colour-moments", "wavelet-texture", "edge-directions"),
    "GIST": ("gist",),
}
BLOCKS = {"colour-moments": 225, "wavelet-texture": 128, "edge-directions": 75}
PHOTO_SIZE, PHOTOS, TAGS_AN_ITEM = (640, 480), 200, 4


def time_descriptors(folder: Path) -> None:
    cv2.setNumThreads(1)
    images = [cv2.resize(load_image(path), PHOTO_SIZE) for path in sorted(folder.glob("*.jpg"))[:PHOTOS]]
    engine = Engine(Settings())
    for descriptor, names in DESCRIPTORS.items():
        spent = {}
        for name in names:
            extractor = engine.build("feature", name)
            extractor.embed_images(images[:1])
            start = time.process_time()
            extractor.embed_images(images)
            spent[name] = 1000 * (time.process_time() - start) / len(images)
        parts = ", ".join(f"{name} {ms:.1f}" for name, ms in spent.items())
        print(f"{descriptor}: {sum(spent.values()):.1f} ms an image ({parts})")


@dataclass
class SkippingIndex(ExactIndex):
    """Searches on every Nth call, and otherwise repeats its last answer."""

    every: int = 1

    def __post_init__(self) -> None:
        self.calls = count()

    def search(self, vectors: Floats, k: int) -> Neighbours:
        if next(self.calls) % self.every == 0:
            self.last = super().search(vectors, k)
        return Neighbours(self.last.rows[: len(vectors)], self.last.distances[: len(vectors)])


def time_tagrel(items: int, tags: int, every: int) -> None:
    random, words = np.random.default_rng(0), [f"tag{number}" for number in range(tags)]
    photos = Collection(
        ids=[str(row) for row in range(items)],
        blocks={n: Block(random.standard_normal((items, d), np.float32), "l2") for n, d in BLOCKS.items()},
        tags=[[words[tag] for tag in row] for row in random.integers(tags, size=(items, TAGS_AN_ITEM))],
    )
    wall, cpu = time.perf_counter(), time.process_time()
    TagRelevance(k=500, index=SkippingIndex(every)).fit(photos).score(photos, Candidates(words))
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (
        1e9 if sys.platform == "darwin" else 1e9 / 1024
    )
    timing = f"{wall:.1f} s ({cpu:.1f} s of CPU)" if every == 1 else "time not measured"
    print(f"{items:,} vectors, {tags} tags: {timing}, peak memory {peak:.2f} GB")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    jobs = parser.add_subparsers(dest="job", required=True)
    jobs.add_parser("descriptors").add_argument("photos", type=Path)
    tagrel = jobs.add_parser("tagrel")
    tagrel.add_argument("items", type=int)
    tagrel.add_argument("tags", type=int)
    tagrel.add_argument("--compare-every", type=int, default=1)
    arguments = parser.parse_args()
    if arguments.job == "descriptors":
        time_descriptors(arguments.photos)
    else:
        time_tagrel(arguments.items, arguments.tags, arguments.compare_every)
