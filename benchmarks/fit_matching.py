"""Fits the probability that a match is a mention, and measures it with each video left out of its own fit.

usage: fit_matching.py weights TALK TAG_LISTS            writes vidtag/scoring/matching/weights.json
       fit_matching.py measure TALK TAG_LISTS RESULTS    writes each video's cross-validated result to RESULTS
       fit_matching.py unrelated TALK TAG_LISTS          prints what other videos' tags match, to be read

TALK is a folder of videos with a truth.json that says when each tag is `said` and `written`.
TAG_LISTS is a .jsonl.gz file with the `tags` of one unrelated video on each line.

Labelled matches are nearly all real mentions, so two more sources supply the accidents. An unrelated tag
counts as false where it matches only by spelling or sound. A pair of words from two of a video's own tags
counts as false where it matches only with the words apart. Few examples have the rarer differences, so
the regression is drawn towards `PRIOR`, which was set by judgement after a look at TALK's transcripts.
"""

import gzip
import json
import random
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import permutations
from pathlib import Path
from unittest.mock import patch

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

import vidtag
from vidtag.scoring.matching import calibration
from vidtag.scoring.matching.index import Differences
from vidtag.scoring.matching.mentions import MentionFinder
from vidtag_plugins.filters.rules import Rules

WEIGHTS = Path(calibration.__file__).with_name("weights.json")
TOLERANCE = 2.0
LISTS_FITTED, LISTS_READ = slice(0, 200), slice(200, 400)
ACCIDENT_WEIGHT = 0.2
"""Absent tags then far outnumber present ones, as they do in a search."""
APART = {
    "other words between",
    "function words between",
    "conjunction between",
    "comma between",
    "sentence end between",
}
PRIOR_STRENGTH = 5.0
FIXED = ("conjunction between", "sentence end between")
"""Words on the two sides of an "and" or a full stop are never a sure mention."""
PRIOR = {
    "bias": 3.2,
    "inflected": -0.5,
    "verb form": -0.7,
    "verb form, alone": -2.8,
    "derived": -1.5,
    "derived, alone": -4.7,
    "divided": -0.3,
    "divided by accident": -4,
    "tag divided": -1,
    "inside a word": -2,
    "reordered": -1.8,
    "function words between": -0.8,
    "conjunction between": -5,
    "other words between": -2.6,
    "comma between": -3.5,
    "sentence end between": -4.3,
    "surname": -1.5,
    "filler left out": -0.5,
    "commonness of the core": -4,
    "doubt about a short word": -4,
    "inexact": -1,
    "inexact and written": -0.5,
    "letters wrong": -8,
    "sounds wrong": -10,
    "length of an inexact tag": 1.2,
    "commonness of the tag's word": -0.7,
    "commonness of the found words": -0.7,
    "doubt about inexact words": 1,
    "confirmed elsewhere": 1.5,
}


@dataclass(frozen=True)
class Example:
    differences: Differences
    is_mention: bool
    weight: float


class Study:
    def __init__(self, talk: Path, tag_lists: Path) -> None:
        self.truth = json.loads((talk / "truth.json").read_bytes())
        self.localizer = vidtag.Localizer(vidtag.Settings(corrections=False))
        self.videos = {name: self.localizer.fetch(talk / name, v["tags"]) for name, v in self.truth.items()}
        self.finders = {
            name: MentionFinder(self.localizer.analyse(video)[0].transcripts)
            for name, video in self.videos.items()
        }
        with gzip.open(tag_lists, "rt", encoding="utf-8") as lines:
            self.lists = [json.loads(line)["tags"] for line in lines]
        random.Random(0).shuffle(self.lists)

    def unrelated(self, part: slice) -> list[vidtag.Tag]:
        return searched(vidtag.distinct(tag for tags in self.lists[part] for tag in tags))

    def examples(self) -> dict[str, list[Example]]:
        unrelated = self.unrelated(LISTS_FITTED)
        return {
            name: [
                *self._labelled(name),
                *self._accidents(name, unrelated, {"inexact"}),
                *self._accidents(name, self._recombined(name), APART),
            ]
            for name in self.truth
        }

    def _recombined(self, name: str) -> list[vidtag.Tag]:
        words = [set(self.finders[name].content_words(tag)) for tag in self.truth[name]["tags"]]
        pairs = permutations(sorted(set().union(*words)), 2)
        return [vidtag.Tag(" ".join(pair)) for pair in pairs if not any(set(pair) <= own for own in words)]

    def _labelled(self, name: str) -> Iterator[Example]:
        """One example for each tag, way of differing from it, and label: a slide's title counts once."""
        finder, video = self.finders[name], self.truth[name]
        for tag in searched([*video["evidence"], *video["decoys"]]):
            labels, examples = video["evidence"].get(tag.text, {}), {}
            for match in finder.matches(tag):
                kind = finder.index.passages[match.first].kind
                middle = (finder.index.tokens[match.first].start + finder.index.tokens[match.last].end) / 2
                is_mention = is_within(middle, labels.get(kind, []))
                if is_mention or not is_within(middle, labels.get("unsure", [])):
                    words = tuple(finder.index.keys[match.first : match.last + 1])
                    examples[kind, words, is_mention] = Example(match.differences, is_mention, 1)
            yield from examples.values()

    def _accidents(self, name: str, tags: list[vidtag.Tag], signs: set[str]) -> Iterator[Example]:
        """The matches of each tag whose every match has one of these `signs`."""
        finder = self.finders[name]
        for tag in tags:
            matches = finder.matches(tag)
            if all(signs & match.differences.keys() for match in matches):
                by_words = {tuple(finder.index.keys[m.first : m.last + 1]): m for m in matches}
                yield from (Example(m.differences, False, ACCIDENT_WEIGHT) for m in by_words.values())


def searched(texts: list[str]) -> list[vidtag.Tag]:
    return [tag for tag in Rules().filter(list(map(vidtag.Tag, texts)), None) if not tag.is_dropped]


def is_within(time: float, intervals: list[list[float]]) -> bool:
    return any(start - TOLERANCE <= time <= end + TOLERANCE for start, end in intervals)


def fit(examples: list[Example]) -> dict[str, float]:
    signals = np.array([[{"bias": 1, **e.differences}.get(name, 0) for name in PRIOR] for e in examples])
    labels, weight = np.array([[e.is_mention, e.weight] for e in examples], dtype=float).T
    prior = np.array(list(PRIOR.values()))
    stiffness = PRIOR_STRENGTH / np.maximum(np.abs(prior) / 2, 1) ** 2

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        logits, offset = signals @ weights, weights - prior
        value = weight @ (np.logaddexp(0, logits) - logits * labels) + stiffness @ offset**2 / 2
        return value, signals.T @ (weight * (expit(logits) - labels)) + stiffness * offset

    bounds = [(value, value) if name in FIXED else (None, None) for name, value in PRIOR.items()]
    fitted = minimize(loss, prior, jac=True, method="L-BFGS-B", bounds=bounds).x
    return dict(zip(PRIOR, fitted.round(2).tolist(), strict=True))


def write_weights(study: Study) -> None:
    weights = fit([example for own in study.examples().values() for example in own])
    WEIGHTS.write_text(json.dumps(weights, indent=1) + "\n", encoding="utf-8")


def measure(study: Study, results: Path) -> None:
    results.mkdir(parents=True, exist_ok=True)
    examples, scored = study.examples(), []
    for name, video in study.videos.items():
        weights = fit([example for other, own in examples.items() if other != name for example in own])
        with patch("vidtag.scoring.matching.mentions.fitted_weights", return_value=weights):
            result, _ = study.localizer.run(video)
        (results / f"{name}.json").write_text(result.to_json(), encoding="utf-8")
        scored += [
            (calibration.probability(e.differences, weights), e.is_mention, e.weight) for e in examples[name]
        ]
    scores, labels, weight = np.array(scored).T
    for low, high in ((0.1, 0.3), (0.3, 0.5), (0.5, 0.8), (0.8, 1.0)):
        band = (low <= scores) & (scores < high)
        share = np.average(labels[band], weights=weight[band])
        print(f"Scores from {low} to {high}: {share:.2f} of {weight[band].sum():.0f} are mentions")


def print_unrelated(study: Study) -> None:
    """Tag lists that were not fitted on. Matches that are the tag to the letter are only counted."""
    tags, literal, others = study.unrelated(LISTS_READ), 0, 0
    for name, finder in study.finders.items():
        for tag in tags:
            if mentions := finder.find(tag)[0]:
                best = max(mentions, key=lambda mention: mention.score)
                if any(tag.text.casefold() in mention.text.casefold() for mention in mentions):
                    literal += 1
                else:
                    others += 1
                    print(f"{best.score:.2f} {tag.text!r} {best.kind} in {name}: {best.text!r}")
    print(f"{len(tags):,} tags x {len(study.finders)} videos: {literal} literal matches, and these {others}")


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["weights", talk, lists]:
            write_weights(Study(Path(talk), Path(lists)))
        case ["measure", talk, lists, results]:
            measure(Study(Path(talk), Path(lists)), Path(results))
        case ["unrelated", talk, lists]:
            print_unrelated(Study(Path(talk), Path(lists)))
        case _:
            sys.exit(__doc__)
