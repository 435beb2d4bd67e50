"""Fitting the default refiner's weights on labelled videos."""

from collections.abc import Callable, Container, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy.optimize import minimize

from vidtag import Candidates, Collection, Floats, Ints, LabelledVideo, Mask
from vidtag_plugins.refiners.default.context import sigmoid
from vidtag_plugins.refiners.default.evidence import PHOTO_SIGNALS, PLAIN_SIGNALS, Evidence
from vidtag_plugins.refiners.default.weights import set_name

PENALTY = 1.0
ALONE_WEIGHT = 0.5
"""Each keyframe is also fitted without its neighbours, as in a video of one shot, with this weight."""
SUGGESTION_ACCURACY = 0.92
"""The suggestion thresholds are the lowest that keep this share of suggestions right."""
HIGHEST_THRESHOLD = 0.95
FEWEST_ANSWERS = 10
"""A group of tags gets weights of its own if it has this many visible examples, and as many absent."""

GROUPS = ("own", "listed", "broad")
OWN, LISTED, BROAD = range(3)

EvidenceMaker = Callable[[Collection, Candidates, Collection], Evidence]


@dataclass(frozen=True)
class Examples:
    """A table with a row for each labelled pair of a keyframe and a tag."""

    signals: Mapping[str, Floats]
    visible: Mask
    group: Ints
    """Which of a signal's three weights the row bears on: `OWN`, `LISTED` or `BROAD`."""
    weight: Floats

    @classmethod
    def of(cls, video: LabelledVideo, make_evidence: EvidenceMaker) -> "Examples":
        """One video's rows, with every signal that it has."""
        group = np.array([GROUPS.index(name) for name in video.groups], dtype=np.intp)[video.columns]
        shape = (len(video.keyframes), len(video.candidates))

        def rows(keyframes: Collection, weight: Floats) -> "Examples":
            evidence = make_evidence(keyframes, video.candidates, video.photos)
            signals = {
                name: np.broadcast_to(signal, shape)[video.rows, video.columns].astype(np.float64)
                for name, signal in evidence.signals(slice(None), evidence.has_regions, photos=True)
            }
            return cls(signals, video.visible, group, weight)

        in_context = rows(video.keyframes, np.ones(len(group)))
        alone = rows(replace(video.keyframes, times=None), np.where(group == LISTED, 0, ALONE_WEIGHT))
        return cls.joined([in_context, alone], list(in_context.signals))

    @classmethod
    def joined(cls, parts: Sequence["Examples"], names: Sequence[str]) -> "Examples":
        """The rows of all the parts, with only the named signals."""
        return cls(
            {name: np.concatenate([part.signals[name] for part in parts]) for name in names},
            np.concatenate([part.visible for part in parts]),
            np.concatenate([part.group for part in parts]),
            np.concatenate([part.weight for part in parts]),
        )

    def can_fit(self, group: int) -> bool:
        answers = self.visible[(self.group == group) & (self.weight == 1)]
        return bool(min(answers.sum(), (~answers).sum()) >= FEWEST_ANSWERS)


def fit_calibration(videos: Sequence[Examples], without: Container[str] = ()) -> dict[str, Any]:
    """A set of weights for each kind of evidence that the videos have. Signals in `without` weigh nothing."""
    with_regions = [name for name in videos[0].signals if name not in PHOTO_SIGNALS]
    plain = [name for name in with_regions if name in PLAIN_SIGNALS]
    with_photos = [video for video in videos if video.signals.keys() >= PHOTO_SIGNALS]
    calibration = {}
    for regions in (False, True) if with_regions != plain else (False,):
        names = with_regions if regions else plain
        base = calibration[set_name(regions, photos=False)] = _fit_set(
            Examples.joined(videos, names), without
        )
        if with_photos:
            photo_names = [name for name in with_photos[0].signals if name in PHOTO_SIGNALS]
            examples = Examples.joined(with_photos, names + photo_names)
            calibration[set_name(regions, photos=True)] = _add_photos(base, examples, without)
    return calibration


def _fit_set(examples: Examples, without: Container[str]) -> dict[str, Any]:
    names = list(examples.signals)
    free = np.array([name not in without for name in names])
    weights = _fit_weights(examples, np.zeros((len(names), len(GROUPS))), free)
    logits = _table(examples) @ weights
    return {
        "listed_threshold": _suggestion_threshold(logits[:, LISTED], examples, LISTED),
        "broad_threshold": _suggestion_threshold(logits[:, LISTED:].min(axis=1), examples, BROAD),
        "weights": dict(zip(names, weights.round(4).tolist(), strict=True)),
    }


def _add_photos(base: dict[str, Any], examples: Examples, without: Container[str]) -> dict[str, Any]:
    """The `base` set with weights for photos. Its own stay fixed, so photos move only the tags they carry."""
    names = list(examples.signals)
    start = np.array([base["weights"].get(name, [0.0] * len(GROUPS)) for name in names])
    free = np.array([name in PHOTO_SIGNALS and name not in without for name in names])
    weights = _fit_weights(examples, start, free)
    weights[free] = weights[free].clip(0)  # a vote for a tag never counts against it
    return base | {"weights": dict(zip(names, weights.round(4).tolist(), strict=True))}


def _fit_weights(examples: Examples, start: Floats, free: Mask) -> Floats:
    """Signals x groups: `start`, with the `free` signals fitted for each group."""
    table, weights = _table(examples), start.copy()
    is_generality = np.array([name == "generality" for name in examples.signals])
    for group in (OWN, LISTED, BROAD):
        if not examples.can_fit(group):
            if group != OWN:
                weights[free, group] = weights[free, group - 1]
            continue
        rows = (examples.group == group) & (examples.weight > 0)
        # Only in a broad list does a word's generality tell how common the thing is.
        used = free if group == BROAD else free & ~is_generality
        signals, offset = table[rows][:, used], table[rows] @ weights[:, group]
        weights[used, group] = _regress(signals, examples.visible[rows], examples.weight[rows], offset)
    return weights


def _table(examples: Examples) -> Floats:
    return np.stack(list(examples.signals.values()), axis=1)


def _regress(signals: Floats, visible: Mask, weight: Floats, offset: Floats) -> Floats:
    """Logistic regression on top of `offset`. The penalty is on each signal's effect, whatever its unit."""
    penalty = PENALTY * signals.var(axis=0) + 1e-6

    def loss_and_gradient(weights: Floats) -> tuple[float, Floats]:
        logits = signals @ weights + offset
        log_loss = weight @ (np.logaddexp(0, logits) - logits * visible)
        gradient = signals.T @ (weight * (sigmoid(logits) - visible))
        return float(log_loss + penalty @ weights**2 / 2), gradient + penalty * weights

    def hessian(weights: Floats) -> Floats:
        chance = sigmoid(signals @ weights + offset)
        return (signals.T * (weight * chance * (1 - chance))) @ signals + np.diag(penalty)

    start = np.zeros(signals.shape[1])
    return minimize(loss_and_gradient, start, jac=True, hess=hessian, method="trust-exact").x


def _suggestion_threshold(logits: Floats, examples: Examples, group: int) -> float:
    """The lowest probability above which the group's suggestions are still accurate enough."""
    if not examples.can_fit(group):
        return HIGHEST_THRESHOLD
    rows = np.flatnonzero((examples.group == group) & (examples.weight == 1))
    best_first = rows[np.argsort(-logits[rows])]
    accuracy = examples.visible[best_first].cumsum() / np.arange(1, len(rows) + 1)
    accurate_enough = best_first[accuracy >= SUGGESTION_ACCURACY]
    return round(float(sigmoid(logits[accurate_enough]).min(initial=HIGHEST_THRESHOLD)), 2)
