"""Fits the weights of the `combined` refiner, and writes them into SigLIP 2's profile.

usage: fit_combined.py MIRFLICKR COCO

It uses the labels of only the first photos of each. photo_tags.py measures the others.
"""

import json
import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy.optimize import minimize

from coco_captions import REFERENCE_PHOTOS, Captions
from leaderboard_photos import DEVELOPMENT_PHOTOS, engine_for, mirflickr_split
from vidtag import Collection, Profile, show_progress
from vidtag.images.experiments import Split
from vidtag.plugins.engine import Engine
from vidtag_plugins.features.siglip.extractor import PROFILE
from vidtag_plugins.indexes.exact import ExactIndex
from vidtag_plugins.refiners.combined.mixture import Mixture, Terms
from vidtag_plugins.refiners.combined.refiner import PART, Combined

MADE_BY = "benchmarks/fit_combined.py MIRFLICKR COCO, with the labels of their first 3,000 and 2,000 photos"
Task = tuple[Split, Sequence[str]]
PAIRS_PER_TASK = {"new": 10_000, "own": 1500}
MIRFLICKR_IMPORTANCE = 4
"""Few of its words have labels, but those are complete, while captions leave much out."""
FIXED = {
    ("shown", "related"),  # a caption names a thing once, so the words related to it would look wrong
    ("chosen", "generality"),  # the labels have few rare words, and a free weight would rule those out
    ("learned", "errors"),  # by Bayes' rule; a free weight tells the tasks apart, and is too sure of others
}
_SHOWN = {"bias": -2.0, "text": 1.0, "best_word": 0.0, "generality": 0.0, "lift": 0.0, "related": 0.3}
START = {
    "new": {
        "shown": _SHOWN,
        "chosen": {"bias": -3.0, "generality": 8.0, "popularity": 1.0},
        "learned": {"bias": 0.0, "odds": 1.0, "gain": 0.0},
    },
    "own": {
        "shown": _SHOWN,
        "learned": {
            "bias": 0.0,
            "gain": 1.0,
            "errors": -1.0,
            "familiar": 0.0,
            "familiar_text": 0.0,
        },
    },
}
SIGNALS = {name for terms in START.values() for weights in terms.values() for name in weights} - {"bias"}


def mirflickr_tasks(folder: Path, engine: Engine) -> Iterator[Task]:
    for size in (DEVELOPMENT_PHOTOS, 1000):
        split, vocabulary = mirflickr_split(folder, engine, size)
        yield split, vocabulary
        yield replace(split, queries=replace(split.queries, tags=[()] * size)), vocabulary
    yield replace(split, reference=Collection.empty()), vocabulary


def caption_tasks(folder: Path, engine: Engine) -> Iterator[Task]:
    captions, start = Captions.read(folder, engine).first(REFERENCE_PHOTOS), 1400
    for each in (captions, captions.with_made_up_words(), captions.with_swapped_words()):
        yield each.recommending(each.full, start), each.vocabulary
        yield each.refining(each.with_wrong_tags(each.sparse, 0.1), start), each.vocabulary
    yield captions.refining(captions.with_wrong_tags(captions.sparse, 0.3), start), captions.vocabulary
    yield (
        captions.refining(captions.with_wrong_tags(captions.sparse, 0.1, words=30), start),
        captions.vocabulary,
    )
    some = captions.first(400)
    yield some.refining(some.with_wrong_tags(some.full, 0.05, words=15), 0), captions.vocabulary
    small = captions.first(200)
    noisy = small.refining(small.with_wrong_tags(small.sparse, 0.2), 0)
    yield noisy, captions.vocabulary
    yield replace(noisy, reference=Collection.empty()), captions.vocabulary


def examples_of(task: Task, engine: Engine, importance: float) -> dict[str, dict[str, np.ndarray]]:
    """For own tags and for new ones, a sample of labelled pairs: their signals, trust, truth and weight."""
    (split, vocabulary), random = task, np.random.default_rng(0)
    refiner = Combined(index=ExactIndex()).fit(split.reference)
    mixture, _ = refiner.mixture(split.queries, engine.candidates(vocabulary))
    shape, columns = (len(split.queries), len(vocabulary)), [vocabulary.index(c) for c in split.concepts]
    arrays = {name: mixture.signals.get(name, 0) for name in SIGNALS} | {"trust": mixture.trust}
    arrays = {name: np.broadcast_to(array, shape)[:, columns] for name, array in arrays.items()}
    carried, examples = split.queries.carries(split.concepts), {}
    for kind, most in PAIRS_PER_TASK.items():
        # Where few new tags are true, one of the others stands for several.
        stands_for = np.where(split.truth | carried, 1, max(0.25 / split.truth.mean(), 1))
        drawn = (carried == (kind == "own")) & (random.random(carried.shape) * stands_for < 1)
        cells = random.permutation(np.flatnonzero(drawn))[:most]
        labels = {"truth": split.truth, "weight": importance * stands_for}
        examples[kind] = {name: array.flat[cells].astype(float) for name, array in (arrays | labels).items()}
    return examples


def fit(start: Terms, examples: Sequence[dict[str, np.ndarray]]) -> Terms:
    """The weights of greatest likelihood."""
    table = {name: np.concatenate([part[name] for part in examples]) for name in examples[0]}
    mixture = Mixture(table, table["trust"])
    free = [(term, name) for term in start for name in start[term] if (term, name) not in FIXED]

    def terms_at(values: np.ndarray) -> Terms:
        terms = {term: dict(weights) for term, weights in start.items()}
        for (term, name), value in zip(free, values.tolist(), strict=True):
            terms[term][name] = value
        return terms

    def loss(values: np.ndarray) -> float:
        chances = mixture.chance(terms_at(values))
        right = np.where(table["truth"], chances, 1 - chances).clip(1e-9)
        return -100 * np.average(np.log(right), weights=table["weight"])

    first = [start[term][name] for term, name in free]
    return terms_at(minimize(loss, first, method="BFGS", options={"gtol": 1e-3, "eps": 1e-4}).x.round(3))


def main(mirflickr: Path, coco: Path) -> None:
    engine = engine_for("photos")
    examples = [
        examples_of(task, engine, MIRFLICKR_IMPORTANCE) for task in mirflickr_tasks(mirflickr, engine)
    ]
    examples += [examples_of(task, engine, 1) for task in caption_tasks(coco, engine)]
    weights = {kind: fit(start, [part[kind] for part in examples]) for kind, start in START.items()}
    print(json.dumps(weights))
    Profile.read(PROFILE).with_parts({PART: weights}, MADE_BY).write(PROFILE)


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    with show_progress():
        main(*map(Path, sys.argv[1:]))
