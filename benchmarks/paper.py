"""Whether the descriptors, the clustering or the threshold holds `--method paper` back.

    python benchmarks/paper.py DATA STOCK

STOCK comes from `photo_stock.py`, and is searched just as the stand-in Flickr searches it. Each row changes
one part of the method. It is run with several k-means seeds, whose answers are pooled.
"""

import argparse
import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from sklearn.metrics import roc_auc_score

from vidtag import Candidates, Collection, Settings, Tag, Video, tag_key
from vidtag.core.tags import visual_queries
from vidtag.pipeline import Pipeline
from vidtag.video.analyse import analyse, with_learned_blocks
from vidtag_plugins.indexes.exact import ExactIndex
from vidtag_plugins.indexes.kmeans import KMeansIndex
from vidtag_plugins.refiners.tag_relevance import TagRelevance

SEEDS = range(5)
THRESHOLDS = (1, 3, 5, 7, 11)
ANSWER = np.dtype([("score", float), ("visible", bool), ("own", bool), ("stocked", bool), ("seed", int)])
"""One tag at one labelled moment. An own tag is `stocked` if its search gave all 15 photos."""


@dataclass(frozen=True)
class Case:
    """One video, with its photos."""

    keyframes: Collection
    photos: Collection
    moments: list[tuple[int, dict]]
    """Each one's keyframe, and its labels."""
    own: list[Tag]
    stocked: list[bool]
    words: list[str]

    def answers(self, refiner: TagRelevance, seed: int) -> Iterator[tuple]:
        tags = [*self.own, *map(Tag, self.words)]
        scores = refiner.fit(self.photos).score(self.keyframes, Candidates([tag.query for tag in tags]))
        stocked = [*self.stocked, *[False] * len(self.words)]
        for row, labels in self.moments:
            for column, tag in enumerate(tags):
                if tag.text not in labels["unsure"]:
                    score = -99 if tag.reason else scores.values[row, column]
                    yield score, tag.text in labels["visible"], column < len(self.own), stocked[column], seed


def cases(data: Path, stock: Path, shared: bool = False, **changes: object) -> list[Case]:
    """With `shared`, every video gets the photos of all their tags."""
    pipeline = Pipeline(Settings(method="paper", photos=stock, expanders=[], **changes))
    engine, source = pipeline.engine, pipeline.providers.source
    truth = json.loads((data / "videos/truth.json").read_bytes())
    words = (data / "words.txt").read_text("utf-8").splitlines()
    own = {name: engine.filter_tags(list(map(Tag, video["tags"]))) for name, video in truth.items()}

    def photos_of(tags: list[Tag]) -> Collection:
        with pipeline.providers.start(Video("", data), visual_queries(tags)) as lookup:
            return lookup.finish().collection

    common = photos_of([tag for tags in own.values() for tag in tags]) if shared else None
    found = []
    for name, video in truth.items():
        photos = common or photos_of(own[name])
        analysis = with_learned_blocks(analyse(engine, data / "videos" / name), engine.extractors)
        starts = [keyframe.start for keyframe in analysis.timeline.keyframes]
        moments = [(max(np.searchsorted(starts, m["time"], "right") - 1, 0), m) for m in video["moments"]]
        count = engine.settings.photos_per_tag
        stocked = [not tag.reason and len(source.search(tag.query, count)) == count for tag in own[name]]
        others = [word for word in words if tag_key(word) not in map(tag_key, video["tags"])]
        found.append(Case(analysis.collection(), photos, moments, own[name], stocked, others))
    return found


def in_clusters(seed: int, k: int | None = None) -> TagRelevance:
    return TagRelevance(k=k, index=KMeansIndex(seed=seed))


def answers(videos: list[Case], refiner: Callable[[int], TagRelevance] = in_clusters) -> np.ndarray:
    return np.array(
        [each for seed in SEEDS for case in videos for each in case.answers(refiner(seed), seed)], ANSWER
    )


def with_only(videos: list[Case], feature: str) -> list[Case]:
    return [replace(c, photos=replace(c.photos, blocks={feature: c.photos.blocks[feature]})) for c in videos]


def with_shuffled_tags(videos: list[Case], seed: int) -> list[Case]:
    random = np.random.default_rng(seed)
    shuffled = (case.photos.take(random.permutation(len(case.photos))).tags for case in videos)
    return [replace(c, photos=replace(c.photos, tags=tags)) for c, tags in zip(videos, shuffled, strict=True)]


def f1(cells: np.ndarray, threshold: float) -> float:
    claimed = cells["score"] >= threshold
    return 2 * (claimed & cells["visible"]).sum() / (claimed.sum() + cells["visible"].sum())


def print_own_tags(rows: dict[str, np.ndarray]) -> None:
    print("| | F1 | over the seeds | at the best threshold | AUC | F1 of all tags |")
    for title, cells in rows.items():
        stocked, own = cells[cells["stocked"]], cells[cells["own"]]
        by_seed = [f1(stocked[stocked["seed"] == seed], 1) for seed in SEEDS]
        best = max(f1(stocked, threshold) for threshold in np.arange(-5, 11, 0.25))
        area = roc_auc_score(stocked["visible"], stocked["score"])
        spread = f"{min(by_seed):.2f} to {max(by_seed):.2f}"
        print(f"| {title} | {f1(stocked, 1):.2f} | {spread} | {best:.2f} | {area:.2f} | {f1(own, 1):.2f} |")
    unfiltered = own[own["score"] > -99]
    print(f"| every tag everywhere | {f1(stocked, -99):.2f} | | | 0.50 | {f1(unfiltered, -99):.2f} |")


def print_curves(rows: dict[str, np.ndarray]) -> None:
    print(f"| right, of so many a run | {' | '.join(f'τ = {threshold}' for threshold in THRESHOLDS)} |")
    for title, cells in rows.items():
        for kind, own in (("suggestions", False), ("own tags", True)):
            claims = [cells[(cells["own"] == own) & (cells["score"] >= least)] for least in THRESHOLDS]
            shares = (
                f"{c['visible'].mean():.2f} of {len(c) / len(SEEDS):.0f}" if len(c) else "" for c in claims
            )
            print(f"| {title}: {kind} | {' | '.join(shares)} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("stock", type=Path)
    folders = vars(parser.parse_args()).values()
    videos = cases(*folders)
    stocked, visual = sum(sum(c.stocked) for c in videos), sum(len(visual_queries(c.own)) for c in videos)
    photos = np.median([len(case.photos) for case in videos])
    print(f"{stocked} of {visual} tags have 15 photos. The median video has {photos:.0f} photos.")
    rows = {
        "paper": answers(videos),
        "the photos' tags shuffled": np.concatenate([answers(with_shuffled_tags(videos, n)) for n in (0, 1)]),
        "the whole cluster votes": answers(videos, lambda seed: in_clusters(seed, k=500)),
        "true nearest photos": answers(videos, lambda seed: TagRelevance(index=ExactIndex())),
        "all the videos' photos": answers(cases(*folders, shared=True)),
        **{f"`{name}` alone": answers(with_only(videos, name)) for name in videos[0].photos.blocks},
        "SigLIP 2": answers(cases(*folders, features=["siglip2"])),
        "SigLIP 2, all the videos' photos": answers(cases(*folders, shared=True, features=["siglip2"])),
    }
    print_own_tags(rows)
    print_curves(
        {
            title: cells
            for title, cells in rows.items()
            if title == "paper" or "all the" in title or "SigLIP" in title
        }
    )


if __name__ == "__main__":
    main()
