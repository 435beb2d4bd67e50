"""Fit and measure how a tag is found by its photos alone, as if it had a made-up name.

    python benchmarks/looks.py fit|measure DATA PHOTOS COCO

`fit` rewrites the space.npz of the `taught` refiner. `measure` fits the weights on three quarters of the
classes at a time, and scores the others: on photos, and at the labelled moments of the videos.
"""

import argparse
import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score

from class_photos import PER_TAG, Source, coco_sources, mirflickr_sources
from vidtag import CANNOT_BE_JUDGED, Collection, Settings, Tag, everyday_words
from vidtag.knowledge.photo_embedder import PhotoEmbedder
from vidtag.plugins.engine import Engine
from vidtag.scoring.examples import without_portraits
from vidtag.video.analyse import analyse
from vidtag_plugins.refiners.default.context import THRESHOLD, Context
from vidtag_plugins.refiners.taught.agreement import agreeing, agreement
from vidtag_plugins.refiners.taught.looks import SIGHTING, Matches
from vidtag_plugins.refiners.taught.space import FITTED, LookSpace

DIMENSIONS = 256
SHRINKAGE = 5
"""In whitening, this many times the mean variance is added to each axis's."""
CHANCE_PERCENTILE = 97
ABSENT_VIDEO_WEIGHT = 0.1
"""A tag is likelier to be on a video that shows it, so the others weigh less in the fit for own tags."""
FOLDS, DRAWS, RANDOM_SETS = 4, 4, 300
SIZES = [(PER_TAG, 0), (PER_TAG, 3), (PER_TAG, 6), (3, 0), (1, 0)]
"""Photos, and how many of them are wrong. The last two are searches by picture, which trust their photos."""


@dataclass(frozen=True)
class Trial:
    """One draw of a class's photos."""

    source: str
    name: str
    size: tuple[int, int]
    look: np.ndarray
    """The projected photos that teach. There may be none."""


class Videos:
    """The keyframes of all the videos, and their labelled moments."""

    def __init__(self, engine: Engine, folder: Path) -> None:
        parts, rows, self.moments, videos = [], [], [], []
        for name, truth in json.loads((folder / "truth.json").read_bytes()).items():
            analysis = analyse(engine, folder / name)
            starts = [keyframe.start for keyframe in analysis.timeline.keyframes]
            for moment in truth["moments"]:
                rows.append(
                    sum(map(len, parts)) + max(np.searchsorted(starts, moment["time"], "right") - 1, 0)
                )
                videos.append(len(parts))
                self.moments.append(moment)
            parts.append(analysis.collection())
        self.keyframes, self.rows, self.videos = Collection.joined(parts), np.array(rows), np.array(videos)
        [self.block] = self.keyframes.blocks.values()
        self.context = Context.of(self.keyframes, self.block.vectors, engine.extractors[0].profile)

    def labels(self, words: Sequence[str]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Moments x words: whether it is visible, whether that is known, and whether the video shows it."""
        visible = np.array([[word in each["visible"] for word in words] for each in self.moments])
        known = np.array([[word not in each["unsure"] for word in words] for each in self.moments])
        return visible, known, (self.videos[:, None] == self.videos) @ visible


class Experiment:
    """The data, and a space with everything fitted but its weights. That much knows no class."""

    def __init__(self, data: Path, mirflickr: Path, coco: Path) -> None:
        self.engine = Engine(Settings())
        [self.extractor] = self.engine.extractors
        self.words = (data / "words.txt").read_text("utf-8").splitlines()
        self.videos = Videos(self.engine, data / "videos")
        embedder = PhotoEmbedder([self.extractor])
        self.sources = coco_sources(coco, embedder) | mirflickr_sources(mirflickr, embedder, self.words)
        self.collections = {
            "COCO": self.sources["COCO's things"],
            "MIRFlickr": self.sources["MIRFlickr's classes"],
        }
        self.random = np.random.default_rng(0)
        self.space = self._fit_axes()
        self.space = replace(self.space, least_agreement=self._fit_least_agreement())

    def vectors(self, photos: Collection) -> np.ndarray:
        return photos.blocks[self.extractor.name].vectors

    def _fit_axes(self) -> LookSpace:
        def power(vectors: np.ndarray, exponent: float, shrinkage: float) -> tuple[np.ndarray, np.ndarray]:
            variances, axes = np.linalg.eigh(np.cov(vectors.T))
            return axes * (variances + shrinkage * variances.mean()) ** exponent, axes

        scaled, axes = power(self.extractor.embed_texts(everyday_words()), 0.25, 0.01)
        stress = scaled @ axes.T
        photos = np.concatenate([self.vectors(source.photos)[::2] for source in self.collections.values()])
        axes = stress @ power(photos @ stress, -0.5, SHRINKAGE)[0][:, -DIMENSIONS:]
        in_bytes = np.rint(axes * 127 / np.abs(axes).max()).astype(np.float32)
        return LookSpace((), (), mean=photos.mean(axis=0), axes=in_bytes)

    def _fit_least_agreement(self) -> list[float]:
        pools = [
            without_portraits(s.photos.take(s.odd_rows - 1), self.extractor)
            for s in self.collections.values()
        ]
        pools = [self.space.project(self.vectors(pool)) for pool in pools]

        def by_chance(count: int) -> float:
            draws = (self.random.choice(pool, count, replace=False) for pool in pools for _ in range(1000))
            return np.percentile([agreement(draw)[0] for draw in draws], CHANCE_PERCENTILE)

        return [by_chance(count) for count in range(2, PER_TAG + 1)]

    def look(self, photos: Collection, trusted: bool = False, general: bool = False) -> np.ndarray:
        """What the product makes of a tag's photos. It is empty if they teach nothing."""
        if not trusted:
            photos = without_portraits(replace(photos, tags=[["tag"]] * len(photos)), self.extractor)
            photos = photos.take(np.flatnonzero(photos.carries(["tag"])))
        projected = self.space.project(self.vectors(photos))
        return projected if trusted else projected[agreeing(projected, self.space, general)]

    def trials(self) -> list[Trial]:
        def look(source: Source, name: str, count: int, wrong: int) -> np.ndarray:
            return self.look(
                source.photos.take(source.draw(name, count, wrong, self.random)), count < PER_TAG
            )

        return [
            Trial(title, name, size, look(source, name, *size))
            for title, source in self.sources.items()
            for name in source.classes
            for size in SIZES
            for _ in range(DRAWS if name in self.words else 1)
        ]

    def fitted(self, trials: Sequence[Trial]) -> LookSpace:
        """The space with the weights that suit these trials at the videos' moments."""
        trials = [trial for trial in trials if len(trial.look)]
        matches = Matches.of(self.videos.block, [trial.look for trial in trials], self.space)
        visible, known, in_video = self.videos.labels([trial.name for trial in trials])
        weights = []
        for absent_weight in (ABSENT_VIDEO_WEIGHT, 1):
            model = LogisticRegression(C=100, solver="newton-cholesky")
            importance = np.where(in_video, 1, absent_weight)
            model.fit(matches.signals[self.videos.rows][known], visible[known], importance[known])
            weights.append([*model.intercept_, *model.coef_[0]])
        return replace(self.space, weights=weights)

    def probabilities(self, looks: Sequence[np.ndarray], space: LookSpace, is_own: ArrayLike) -> np.ndarray:
        """Keyframes x looks. They are zero for an empty look."""
        taught = np.array([len(look) > 0 for look in looks])
        values = np.zeros((len(self.videos.keyframes), len(looks)))
        if taught.any():
            matches = Matches.of(self.videos.block, [look for look in looks if len(look)], space)
            is_own = np.broadcast_to(is_own, taught.shape)[taught]
            values[:, taught] = self.videos.context.probabilities(matches.logits(is_own, space), SIGHTING)
        return values

    def photo_precisions(self, trials: Sequence[Trial]) -> list[float]:
        """Each look's average precision among the photos from which no example is drawn."""
        others = {title: self.space.project(self.vectors(s.photos)[::2]) for title, s in self.sources.items()}
        return [
            average_precision_score(
                self.sources[t.source].labels[t.name][::2], others[t.source] @ t.look.sum(axis=0)
            )
            for t in trials
        ]


def measure_classes(experiment: Experiment, trials: list[Trial]) -> None:
    on_video = [trial for trial in trials if trial.name in experiment.words]
    names = sorted({trial.name for trial in on_video})
    folds = np.array([names.index(trial.name) % FOLDS for trial in on_video])
    scores = np.zeros((len(experiment.videos.rows), len(on_video)))
    for fold in range(FOLDS):
        space = experiment.fitted([on_video[n] for n in np.flatnonzero(folds != fold)])
        looks = [on_video[n].look for n in np.flatnonzero(folds == fold)]
        is_own = np.array([on_video[n].size[0] == PER_TAG for n in np.flatnonzero(folds == fold)])
        scores[:, folds == fold] = experiment.probabilities(looks, space, is_own)[experiment.videos.rows]
    visible, known, in_video = experiment.videos.labels([trial.name for trial in on_video])
    claimed = (scores >= THRESHOLD) & known
    first_moments = np.unique(experiment.videos.videos, return_index=True)[1]
    claimed_in_video = np.logical_or.reduceat(claimed, first_moments)

    def f1(cells: np.ndarray) -> float:
        return 2 * (claimed & visible)[cells].sum() / (claimed[cells].sum() + visible[cells].sum())

    print(
        "| photos from | classes | photos, wrong | taught | mAP on photos | F1, videos that show it |", end=""
    )
    print(" F1, all videos | other videos claimed |")
    for title in [*experiment.sources, "all"]:
        for size in SIZES:
            chosen = np.array([title in (trial.source, "all") and trial.size == size for trial in on_video])
            every = {(t.source, t.name): t for t in trials if title in (t.source, "all") and t.size == size}
            figures = [
                np.mean([len(on_video[n].look) > 0 for n in np.flatnonzero(chosen)]),
                np.mean(experiment.photo_precisions(list(every.values()))),
                f1(in_video & chosen),
                f1(known & chosen),
                claimed_in_video[~in_video[first_moments] & chosen].mean(),
            ]
            counts = f"{chosen.sum() // DRAWS} of {len(every)}"
            print(f"| {title} | {counts} | {size} | {' | '.join(f'{x:.2f}' for x in figures)} |")
    is_tag = np.array([trial.size[0] == PER_TAG for trial in on_video])
    for low in (0.2, 0.4, 0.6, 0.8):
        band = known & is_tag & (low <= scores) & (scores < low + 0.2)
        shares = f"{visible[band & in_video].mean():.2f} and {visible[band].mean():.2f}"
        print(f"Scores from {low}: right in videos that show it, and in all: {shares}")


def measure_false_claims(experiment: Experiment, space: LookSpace) -> None:
    """Sets of photos that should teach nothing."""
    random, flickr = experiment.random, experiment.collections["MIRFlickr"]

    def draws(source: Source, rows: np.ndarray) -> list[Collection]:
        return [source.photos.take(random.choice(rows, PER_TAG, replace=False)) for _ in range(RANDOM_SETS)]

    sets = {
        f"random, {name}": draws(source, source.odd_rows) for name, source in experiment.collections.items()
    }
    sets |= {name: draws(flickr, flickr.pool(name)) for name in ("portrait", "male", "female")}
    mixed = (flickr.draw("portrait", PER_TAG, 6, random) for _ in range(RANDOM_SETS))
    sets["portrait, 6 wrong"] = [flickr.photos.take(rows) for rows in mixed]
    photos = flickr.photos.take(flickr.odd_rows)
    common = [Tag(text) for text, count in photos.tag_counts().items() if count >= PER_TAG]
    tags = [tag for tag in experiment.engine.filter_tags(common) if tag.reason == CANNOT_BE_JUDGED]
    for title, general in {"Flickr's general tags": True, "Flickr's names and topics": False}.items():
        carried = photos.carries([tag.text for tag in tags if tag.general == general])
        sets[title] = [photos.take(np.flatnonzero(column)[:PER_TAG]) for column in carried.T]
    print("| photos | sets | taught | claimed in any of the videos | claimed in a given one |")
    first_rows = np.unique(experiment.videos.keyframes.videos, return_index=True)[1]
    for title, each in sets.items():
        looks = [experiment.look(photos, general="general" in title) for photos in each]
        claimed = np.logical_or.reduceat(
            experiment.probabilities(looks, space, is_own=True) >= THRESHOLD, np.sort(first_rows)
        )
        figures = np.mean([len(look) > 0 for look in looks]), claimed.any(axis=0).mean(), claimed.mean()
        print(f"| {title} | {len(each)} | {' | '.join(f'{x:.3f}' for x in figures)} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("task", choices=["fit", "measure"])
    for name in ("data", "photos", "coco"):
        parser.add_argument(name, type=Path)
    arguments = parser.parse_args()
    experiment = Experiment(arguments.data, arguments.photos, arguments.coco)
    trials = experiment.trials()
    space = experiment.fitted([trial for trial in trials if trial.name in experiment.words])
    print("Weights:", np.round(space.weights, 2), "Least agreement:", np.round(space.least_agreement, 2))
    if arguments.task == "fit":
        arrays = {name: getattr(space, name) for name in ("weights", "least_agreement", "mean")}
        np.savez_compressed(
            FITTED, model=experiment.extractor.model, axes=space.axes.astype(np.int8), **arrays
        )
    else:
        measure_classes(experiment, trials)
        measure_false_claims(experiment, space)


if __name__ == "__main__":
    main()
