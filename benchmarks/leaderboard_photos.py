"""Measures the rows of the photo leaderboard, for leaderboard.py."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from coco_captions import Captions
from vidtag import Candidates, Collection, Settings, Trial, tag_key
from vidtag.images.cost import Cost, measure_cost
from vidtag.images.experiments import Experiment, Split
from vidtag.images.photo_dataset import read_photo_dataset
from vidtag.images.vocabulary import filtered_vocabulary
from vidtag.plugins.engine import Engine
from vidtag_plugins.evaluators.f_scores import FScores

REFINERS = [
    *("user-tags", "frequency", "cooccurrence", "slt", "slt-lasso", "tagrel", "tagrel-fusion", "tagprop"),
    *("fisher", "ridge", "synsets", "concepts", "rwr", "rwtr", "trvsc", "lres", "mpmf", "tag-graphs"),
]
GENERATED_OWNERS = ", generated owners"
ROWS = [*REFINERS, *(name + GENERATED_OWNERS for name in ("tagrel", "reliable-tags", "rmtf")), "combined"]
READING_TEXT = {"concepts", "combined"}
DEVELOPMENT_PHOTOS = 3000
KEPT = 5


def engine_for(method: str, refiner: str | None = None, fresh: bool = False) -> Engine:
    options = {"slt": {"joining": "early"}}
    return Engine(Settings(method=method, refiner=refiner, filters="wordnet", options=options, fresh=fresh))


def run_row(method: str, name: str, split: Split, candidates: Candidates) -> tuple[Trial, Cost]:
    """Fit the row's refiner afresh, and let each photo keep its best tags."""
    refiner_name = name.removesuffix(GENERATED_OWNERS)
    if refiner_name != name:
        split = replace(split, reference=with_generated_owners(split.reference))
    refiner = engine_for(method, fresh=True).build("refiner", refiner_name)
    with measure_cost() as cost:
        predictions = split.predict(refiner, candidates)
    return split.trial(predictions, KEPT), cost


def with_generated_owners(photos: Collection) -> Collection:
    """People have words of their own, so photos with the same rarest tag are dealt out in runs.

    The runs' lengths follow Zipf's law, up to 50: most owners have one photo.
    """
    random, counts = np.random.default_rng(0), photos.tag_counts()
    rarest = [
        min(((counts[key], key) for key in map(tag_key, tags)), default=(0, "")) for tags in photos.tags
    ]
    order = sorted(random.permutation(len(photos)), key=rarest.__getitem__)
    lengths = random.zipf(2, len(photos)).clip(max=50)
    owners = np.empty(len(photos), int)
    owners[order] = np.repeat(np.arange(len(photos)), lengths)[: len(photos)]
    return replace(photos, owners=[f"owner {number}" for number in owners])


def mirflickr_split(folder: Path, engine: Engine, limit: int | None = None) -> tuple[Split, Sequence[str]]:
    """Each of the first photos with the others as its reference, and the whole set's vocabulary."""
    dataset = read_photo_dataset(folder)
    all_tags = Collection(
        [photo.id for photo in dataset.photos], {}, [photo.tags for photo in dataset.photos]
    )
    photos, vocabulary = dataset.collection(engine, limit), filtered_vocabulary(engine, all_tags)
    [split] = Experiment().splits(photos, dataset.labels, vocabulary, dataset.train_share)
    return split, vocabulary


class MirflickrTable:
    def __init__(self, folder: Path, method: str) -> None:
        self.folder, self.method, self.engine = folder, method, engine_for(method)
        self.columns = {
            "macro_f": "macro F",
            "held_out_f": "held-out F",
            "image_f": "per-image F",
            "map": "mAP",
        }
        self.columns |= {"cpu_seconds": "CPU s", "peak_mb": "peak MB"}
        self.rows = [name for name in ROWS if method == "photos" or name not in READING_TEXT]

    def measure(self, name: str) -> dict[str, Any]:
        trial, cost = run_row(self.method, name, *self._task)
        held_out = trial.judged.copy()
        held_out[:DEVELOPMENT_PHOTOS] = False
        return {
            **FScores().evaluate([trial]),
            **self.engine.build("evaluator", "map").evaluate([trial]),
            "held_out_f": FScores().evaluate([replace(trial, judged=held_out)])["macro_f"],
            **vars(cost),
        }

    @cached_property
    def _task(self) -> tuple[Split, Candidates]:
        split, vocabulary = mirflickr_split(self.folder, self.engine)
        candidates = self.engine.candidates(vocabulary)
        if candidates.encoders:
            candidates.vectors()  # reading the tags is the extractor's time
        return split, candidates


class CaptionsTable:
    def __init__(self, folder: Path) -> None:
        self.folder, self.engine, self.rows = folder, engine_for("photos"), ROWS
        self.columns = {
            "refine": "refine",
            "sparse": "recommend, one caption",
            "full": "recommend, five",
            "macro_f": "macro F, five",
        }

    def measure(self, name: str) -> dict[str, Any]:
        """A refiner that reworks a whole collection cannot recommend."""
        refiner = self.engine.build("refiner", name.removesuffix(GENERATED_OWNERS))
        tasks = ["refine"] if refiner.whole_collection else self._tasks
        trials = {task: run_row("photos", name, *self._tasks[task])[0] for task in tasks}
        figures = {task: word_f(trial) for task, trial in trials.items()}
        return figures | (FScores().evaluate([trials["full"]]) if "full" in trials else {})

    @cached_property
    def _tasks(self) -> dict[str, tuple[Split, Candidates]]:
        captions = Captions.read(self.folder, self.engine)
        words = self.engine.candidates(captions.vocabulary)
        return {
            "refine": (captions.refining(captions.with_wrong_tags(captions.sparse, 0.15)), words),
            "sparse": (captions.recommending(captions.sparse), words),
            "full": (captions.recommending(captions.full), words),
        }


def word_f(trial: Trial) -> float:
    """The F of the words' mean precision and mean recall. A word that is never chosen has precision 0."""
    right, occurring = trial.right.sum(axis=0), trial.truth.any(axis=0)
    precision = np.mean(right[occurring] / trial.chosen.sum(axis=0)[occurring].clip(1))
    recall = np.mean(right[occurring] / trial.truth.sum(axis=0)[occurring])
    return float(2 * precision * recall / (precision + recall)) if right.any() else 0.0
