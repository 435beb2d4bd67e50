"""Fits the default scorer's constants, and measures it with each video left out of its own fit.

usage: fit_default.py typical PHOTOS                       writes typical_photos.npz
       fit_default.py weights DATASET VOCABULARY PHOTOS    writes calibration.json
       fit_default.py measure DATASET VOCABULARY PHOTOS    prints the cross-validated figures
       fit_default.py ablate DATASET VOCABULARY PHOTOS     the same, without each group of signals

PHOTOS is a tagged photo folder. DATASET has a truth.json whose moments cover the words in VOCABULARY.
everyday_verdicts.csv holds model-labelled verdicts on the built-in vocabulary's likelier suggestions.
"""

import json
import re
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path

import numpy as np
from scipy.optimize import minimize
from sklearn.cluster import KMeans

import vidtag
from vidtag.core.arrays import directions
from vidtag.evaluation.evaluators import EvaluatorSet
from vidtag.evaluation.method_run import MethodRun
from vidtag.inputs.verdict_table import read_verdicts
from vidtag.knowledge.photo_embedder import PhotoEmbedder
from vidtag.plugins.engine import Engine
from vidtag.video.analyse import analyse
from vidtag_plugins.refiners.default.context import sigmoid
from vidtag_plugins.refiners.default.refiner import CALIBRATION

CLUSTERS = 256
PENALTY = 1.0
ALONE_WEIGHT = 0.5
SUGGESTION_ACCURACY = 0.92
VERDICTS = Path(__file__).with_name("everyday_verdicts.csv")
OWN, LISTED, BROAD = range(3)
FIGURES = [
    "f1",
    "decoys_claimed",
    "nonvisual_claimed",
    "suggestion_accuracy",
    "correct_suggestions",
    "word_recall",
]

Dropped = Callable[[str], bool]
ABLATIONS: dict[str, Dropped] = {
    "regions": lambda name: "region" in name,
    "the tag's habits": lambda name: name in ("spread", "peak"),
    "nearby keyframes": lambda name: name.startswith("nearby"),
    "the same shot": lambda name: name.startswith("same shot"),
}
PHOTO_ABLATIONS: dict[str, Dropped] = {
    "votes": lambda name: name == "votes",
    "likeness": lambda name: name == "likeness",
}


@dataclass
class Examples:
    """A row for each judged pair of a moment and a tag."""

    names: list[str]
    signals: np.ndarray
    visible: np.ndarray
    side: np.ndarray
    """Which of a signal's three weights the row bears on."""
    weight: np.ndarray

    @classmethod
    def joined(cls, parts: list["Examples"]) -> "Examples":
        columns = zip(*((part.signals, part.visible, part.side, part.weight) for part in parts), strict=True)
        return cls(parts[0].names, *map(np.concatenate, columns))


def regress(signals: np.ndarray, visible: np.ndarray, weight: np.ndarray, offset: np.ndarray) -> np.ndarray:
    """Logistic regression on top of `offset`. The penalty is on each signal's effect, whatever its unit."""
    penalty = PENALTY * signals.var(axis=0) + 1e-6

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        logits = signals @ weights + offset
        value = weight @ (np.logaddexp(0, logits) - logits * visible) + penalty @ weights**2 / 2
        return value, signals.T @ (weight * (sigmoid(logits) - visible)) + penalty * weights

    def curvature(weights: np.ndarray) -> np.ndarray:
        p = sigmoid(signals @ weights + offset)
        return (signals.T * (weight * p * (1 - p))) @ signals + np.diag(penalty)

    return minimize(loss, np.zeros(signals.shape[1]), jac=True, hess=curvature, method="trust-exact").x


def fit(examples: Examples, dropped: Dropped, base: dict | None = None) -> dict:
    """One set of weights. Those of `base` stay as they are, so photos move only the tags that they carry."""
    fixed = base["weights"] if base else {}
    weights = np.array([fixed.get(name, [0.0] * 3) for name in examples.names])
    free = np.array([name not in fixed and not dropped(name) for name in examples.names])
    for side in (OWN, LISTED, BROAD):
        rows = (examples.side == side) & (examples.weight > 0)
        signals, visible, weight = examples.signals[rows], examples.visible[rows], examples.weight[rows]
        # Only in a broad list does a word's generality tell how common the thing is.
        used = free & [name != "generality" or side == BROAD for name in examples.names]
        weights[used, side] = regress(signals[:, used], visible, weight, signals @ weights[:, side])
    if base:
        weights[free] = weights[free].clip(0)  # a vote for a tag never counts against it
    logits = examples.signals @ weights
    thresholds = {
        "listed_threshold": threshold(logits[:, LISTED], examples, LISTED),
        "broad_threshold": threshold(logits[:, LISTED:].min(axis=1), examples, BROAD),
    }
    return (
        thresholds
        | (base or {})
        | {"weights": dict(zip(examples.names, weights.round(4).tolist(), strict=True))}
    )


def threshold(logits: np.ndarray, examples: Examples, side: int) -> float:
    """The lowest at which suggestions are still accurate enough."""
    rows = np.flatnonzero((examples.side == side) & (examples.weight == 1))
    rows = rows[np.argsort(-logits[rows])]
    accuracy = examples.visible[rows].cumsum() / np.arange(1, len(rows) + 1)
    return round(float(sigmoid(logits[rows])[accuracy >= SUGGESTION_ACCURACY].min(initial=0.95)), 2)


class Study:
    def __init__(self, dataset: Path, vocabulary: Path, photos: Path) -> None:
        self.dataset = vidtag.read_dataset(dataset)
        self.localizer = vidtag.Localizer(
            vidtag.Settings(vocabulary=vocabulary, photos=photos, corrections=False)
        )
        self.scorer = self.localizer.refiner.plugin_object
        self.videos: dict[str, vidtag.Video] = {}
        self.photos: dict[str, vidtag.Collection] = {}
        self.examples: dict[str, dict[str, Examples]] = {}
        verdicts = read_verdicts(VERDICTS)
        self.verdicts = {name: [v for v in verdicts if v.video == name] for name in self.dataset.labels}
        for name, labels in self.dataset.labels.items():
            self._prepare(name, labels)

    def _prepare(self, name: str, labels: vidtag.Labels) -> None:
        engine, key = self.localizer.engine, vidtag.tag_key
        video = self.videos[name] = self.localizer.fetch(self.dataset.sources[name], labels.tags)
        own = [tag for tag in engine.filter_tags(list(map(vidtag.Tag, video.tags)), video) if not tag.reason]
        tags = own + [
            word for word in self.localizer.vocabulary if key(word.text) not in map(key, video.tags)
        ]
        with self.localizer.providers.start(video, [tag.query for tag in own]) as gathering:
            self.photos[name] = gathering.finish().collection
        analysis = analyse(engine, video.path)
        queries = [tag.query for tag in tags]
        cases = [
            (moment.time, column, key(tag.text) in map(key, moment.visible), OWN if tag in own else LISTED)
            for moment in labels.moments
            for column, tag in enumerate(tags)
            if key(tag.text) not in map(key, moment.unsure)
        ]
        for verdict in self.verdicts[name]:
            cases.append(((verdict.start + verdict.end) / 2, len(queries), verdict.right, BROAD))
            queries.append(verdict.tag)
        times, columns, visible, sides = map(np.array, zip(*cases, strict=True))
        starts = [keyframe.start for keyframe in analysis.timeline.keyframes]
        rows = (np.searchsorted(starts, times, "right") - 1).clip(0)
        full = analysis.collection()
        plain = replace(full, blocks={n: replace(block, regions=None) for n, block in full.blocks.items()})
        # Each keyframe is also seen alone, as in a video of one shot.
        variants = [(False, np.ones(len(cases))), (True, ALONE_WEIGHT * (sides != LISTED))]
        for keyframes, photos in product([full, plain], [vidtag.Collection.empty(), self.photos[name]]):
            self.scorer.fit(photos)
            parts = []
            for alone, weight in variants:
                shown = replace(keyframes, times=None) if alone else keyframes
                evidence = self.scorer.evidence(shown, engine.candidates(queries))
                signals = dict(evidence.signals())
                table = [
                    np.broadcast_to(s, (len(full), len(queries)))[rows, columns] for s in signals.values()
                ]
                parts.append(Examples(list(signals), np.stack(table, 1, dtype=float), visible, sides, weight))
            self.examples.setdefault(evidence.kind, {})[name] = Examples.joined(parts)

    def calibration(self, without: str | None = None, dropped: Dropped = lambda name: False) -> dict:
        fitted: dict = {}
        for kind, by_video in sorted(self.examples.items()):
            examples = Examples.joined([rows for name, rows in by_video.items() if name != without])
            fitted[kind] = fit(examples, dropped, fitted.get(kind.removesuffix(" and photos")))
        return fitted

    def cross_validate(self, dropped: Dropped = lambda name: False) -> dict[str, MethodRun]:
        runs = {"no photos": MethodRun(), "photos": MethodRun()}
        for name, video in self.videos.items():
            self.scorer.calibration_ = self.calibration(name, dropped)
            runs["no photos"].results[name] = self.localizer.run(video, vidtag.Collection.empty())[0]
            runs["photos"].results[name] = self.localizer.run(video, self.photos[name])[0]
        return runs

    def figures(self, run: MethodRun) -> Mapping:
        return vidtag.Evaluation.of(
            self.dataset, {"run": run}, EvaluatorSet(self.localizer.engine, "video")
        ).figures


def fit_typical_photos(folder: Path) -> None:
    (block,) = (
        PhotoEmbedder(Engine(vidtag.Settings()).extractors)
        .collect(vidtag.read_photo_folder(folder))
        .blocks.values()
    )
    centres = KMeans(CLUSTERS, n_init=1, random_state=0).fit(block.vectors).cluster_centers_
    np.savez(CALIBRATION.with_name("typical_photos.npz"), model=block.model, directions=directions(centres))


def write_weights(study: Study) -> None:
    text = json.dumps(study.calibration(), indent=1)
    CALIBRATION.write_text(
        re.sub(r"\[\s+(\S+)\s+(\S+)\s+(\S+)\s+\]", r"[\1 \2 \3]", text) + "\n", encoding="utf-8"
    )


def measure(study: Study) -> None:
    print(
        json.dumps({name: dict(study.figures(run)) for name, run in study.cross_validate().items()}, indent=1)
    )


def ablate(study: Study) -> None:
    print("without", *FIGURES, sep=" | ")
    for run, ablations in {"no photos": ABLATIONS, "photos": PHOTO_ABLATIONS}.items():
        for name, dropped in ({f"nothing, {run}": lambda name: False} | ablations).items():
            figures = study.figures(study.cross_validate(dropped)[run])
            print(name, *(f"{figures[figure]:.3f}" for figure in FIGURES), sep=" | ", flush=True)


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["typical", photos]:
            fit_typical_photos(Path(photos))
        case ["weights" | "measure" | "ablate" as task, dataset, vocabulary, photos]:
            study = Study(Path(dataset), Path(vocabulary), Path(photos))
            {"weights": write_weights, "measure": measure, "ablate": ablate}[task](study)
        case _:
            sys.exit(__doc__)
