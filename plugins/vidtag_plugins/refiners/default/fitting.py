"""Fitting the default refiner's weights on labelled videos."""

from collections.abc import Callable, Container, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from vidtag import Candidates, Collection, Floats, Ints, LabelledVideo, Mask
from vidtag_plugins.refiners.default import second_opinion
from vidtag_plugins.refiners.default.context import sigmoid
from vidtag_plugins.refiners.default.evidence import (
    APPEARANCE_SIGNALS,
    PHOTO_SIGNALS,
    PLAIN_SIGNALS,
    PRIOR_SIGNALS,
    Evidence,
    Kind,
)
from vidtag_plugins.refiners.default.own_tags import OwnTags, fit_second_look, fit_thresholds
from vidtag_plugins.refiners.default.regression import FEWEST_ANSWERS, regress, select_signals
from vidtag_plugins.refiners.default.second_opinion import SecondOpinion
from vidtag_plugins.refiners.default.weights import set_name

ALONE_WEIGHT = 0.5
"""Each keyframe is also fitted without its neighbours, as in a video of one shot, with this weight."""
SUGGESTION_ACCURACY = 0.91
"""The suggestion thresholds are the lowest that keep this share of suggestions right."""
HIGHEST_THRESHOLD = 0.95
LOWEST_BROAD_THRESHOLD = round(2 * SUGGESTION_ACCURACY - 1, 2)
"""A broad list has many words just above any threshold. Spread evenly above this, they are right enough."""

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
    own_tags: Sequence[OwnTags] = ()
    """For each video."""
    opinions: Mapping[str, Floats] = field(default_factory=dict)
    """By the name of a second model: rows x its signals."""

    @classmethod
    def of(
        cls, video: LabelledVideo, make_evidence: EvidenceMaker, opinion: SecondOpinion | None
    ) -> "Examples":
        """One video's rows, with every signal that it has."""
        group = np.array([GROUPS.index(name) for name in video.groups], dtype=np.intp)[video.columns]
        shape = (len(video.keyframes), len(video.candidates))

        own = [tag for tag, name in zip(video.candidates.tags, video.groups, strict=True) if name == "own"]
        tagged = replace(video.keyframes, tags=[own] * len(video.keyframes))

        opinions = {opinion.model.name: opinion.signals(video.rows, video.columns)} if opinion else {}

        def rows(keyframes: Collection, weight: Floats) -> "Examples":
            evidence = make_evidence(keyframes, video.candidates, video.photos)
            every = evidence.signals(slice(None), evidence.kinds[0], photos=True)
            signals = {name: np.broadcast_to(signal, shape) for name, signal in every}
            labelled = {name: each[video.rows, video.columns].astype(float) for name, each in signals.items()}
            own_tags = [] if keyframes.times is None else [OwnTags.of(video, evidence, signals)]
            return cls(labelled, video.visible, group, weight, own_tags, opinions)

        in_context = rows(tagged, np.ones(len(group)))
        alone = rows(replace(tagged, times=None), np.where(group == LISTED, 0, ALONE_WEIGHT))
        return cls.joined([in_context, alone], list(in_context.signals))

    @classmethod
    def joined(cls, parts: Sequence["Examples"], names: Sequence[str]) -> "Examples":
        """The rows of all the parts, with only the named signals."""
        return cls(
            {name: np.concatenate([part.signals[name] for part in parts]) for name in names},
            np.concatenate([part.visible for part in parts]),
            np.concatenate([part.group for part in parts]),
            np.concatenate([part.weight for part in parts]),
            [video for part in parts for video in part.own_tags],
            {name: np.concatenate([part.opinions[name] for part in parts]) for name in parts[0].opinions},
        )

    def can_fit(self, group: int) -> bool:
        answers = self.visible[(self.group == group) & (self.weight == 1)]
        return bool(min(answers.sum(), (~answers).sum()) >= FEWEST_ANSWERS)


def fit_calibration(videos: Sequence[Examples], without: Container[str] = ()) -> dict[str, Any]:
    """A set of weights for each kind of evidence that the videos have. Signals in `without` weigh nothing."""
    every = [name for name in videos[0].signals if name not in PHOTO_SIGNALS]
    names_by_kind: dict[Kind, list[str]] = {"plain": [name for name in every if name in PLAIN_SIGNALS]}
    if "best region" in every:
        names_by_kind["regions"] = [name for name in every if name not in APPEARANCE_SIGNALS]
    if "appearance" in every:
        names_by_kind["appearance"] = every
    with_photos = [video for video in videos if video.signals.keys() >= PHOTO_SIGNALS]
    calibration: dict[str, Any] = {}
    for kind, names in names_by_kind.items():
        examples = Examples.joined(videos, names)
        if kind == "appearance":
            base = _with_appearance(calibration["regions"], examples, without)
        else:
            base = _fit_set(examples, without)
        own_weights = {name: weights[OWN] for name, weights in base["weights"].items()}
        base |= fit_thresholds(examples.own_tags, own_weights)
        if kind == "appearance" and "second look" not in without:
            base |= fit_second_look(examples.own_tags, own_weights)
        if examples.opinions:
            base["second_opinions"] = _fit_second_opinions(base, examples)
        calibration[kind] = base
        if with_photos:
            photo_names = [name for name in with_photos[0].signals if name in PHOTO_SIGNALS]
            examples = Examples.joined(with_photos, names + photo_names)
            calibration[set_name(kind, photos=True)] = _add_photos(base, examples, without)
    return calibration


def _fit_set(examples: Examples, without: Container[str]) -> dict[str, Any]:
    names = list(examples.signals)
    free = np.array([name not in without for name in names])
    weights = _fit_weights(examples, np.zeros((len(names), len(GROUPS))), free)
    logits = _table(examples) @ weights
    broad_threshold = _suggestion_threshold(logits[:, LISTED:].min(axis=1), examples, BROAD)
    return {
        "listed_threshold": _suggestion_threshold(logits[:, LISTED], examples, LISTED),
        "broad_threshold": max(broad_threshold, LOWEST_BROAD_THRESHOLD),
        "weights": dict(zip(names, weights.round(4).tolist(), strict=True)),
    }


def _with_appearance(base: dict[str, Any], examples: Examples, without: Container[str]) -> dict[str, Any]:
    """The `base` set with new weights for the video's own tags. Suggestions gain nothing from appearance.

    Appearance is fitted on far more labels than videos have, so they set only the few weights that earn it.
    """
    names = list(examples.signals)
    weights = np.array([base["weights"].get(name, [0.0] * len(GROUPS)) for name in names])
    rows = examples.group == OWN
    table, visible, weight = _table(examples)[rows], examples.visible[rows], examples.weight[rows]
    # The logit of a listed word is on offer too, as it rests on ten times the labels.
    choices = np.column_stack([np.eye(len(names)), weights[:, LISTED]])
    start = [names.index(name) for name in ("bias", "appearance") if name not in without]
    offered = [row for row, name in enumerate(names) if name not in without and name not in PRIOR_SIGNALS]
    used = choices[:, select_signals(table @ choices, visible, weight, start, [*offered, len(names)])]
    weights[:, OWN] = used @ regress(table @ used, visible, weight, offset=np.zeros(len(table)))
    return base | {"weights": dict(zip(names, weights.round(4).tolist(), strict=True))}


def _fit_second_opinions(base: dict[str, Any], examples: Examples) -> dict[str, Any]:
    """For each second model and group, the weights that `SecondOpinion.revise` takes."""
    logits = _table(examples) @ np.array(list(base["weights"].values()))
    logits[:, BROAD] = logits[:, LISTED:].min(axis=1)
    first = logits[np.arange(len(logits)), examples.group]
    doubtful = (examples.weight == 1) & (np.abs(first) < second_opinion.DOUBT)
    fitted: dict[str, Any] = {}
    for model, signals in examples.opinions.items():
        table = np.column_stack([np.ones(len(first)), first, signals])
        weights = np.eye(table.shape[1])[1]  # with too few answers, the first logit stands
        for group in (OWN, LISTED, BROAD):
            rows = doubtful & (examples.group == group)
            visible = examples.visible[rows]
            if min(visible.sum(), (~visible).sum()) >= FEWEST_ANSWERS:
                weights = regress(table[rows], visible, examples.weight[rows], offset=np.zeros(len(visible)))
            fitted.setdefault(model, []).append(weights.round(4).tolist())
    return fitted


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
    is_prior = np.array([name in PRIOR_SIGNALS for name in examples.signals])
    for group in (OWN, LISTED, BROAD):
        if not examples.can_fit(group):
            if group != OWN:
                weights[free, group] = weights[free, group - 1]
            continue
        rows = (examples.group == group) & (examples.weight > 0)
        used = free if group == BROAD else free & ~is_prior
        signals, offset = table[rows][:, used], table[rows] @ weights[:, group]
        weights[used, group] = regress(signals, examples.visible[rows], examples.weight[rows], offset)
    return weights


def _table(examples: Examples) -> Floats:
    return np.stack(list(examples.signals.values()), axis=1)


def _suggestion_threshold(logits: Floats, examples: Examples, group: int) -> float:
    """The lowest probability above which the group's suggestions are still accurate enough."""
    if not examples.can_fit(group):
        return HIGHEST_THRESHOLD
    rows = np.flatnonzero((examples.group == group) & (examples.weight == 1))
    best_first = rows[np.argsort(-logits[rows])]
    accuracy = examples.visible[best_first].cumsum() / np.arange(1, len(rows) + 1)
    accurate_enough = best_first[accuracy >= SUGGESTION_ACCURACY]
    return round(float(sigmoid(logits[accurate_enough]).min(initial=HIGHEST_THRESHOLD)), 2)
