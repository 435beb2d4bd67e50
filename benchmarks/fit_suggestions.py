"""Fits how good a tag a phrase makes, and measures the suggestions with each video left out of its own fit.

usage: fit_suggestions.py weights TALK            writes vidtag/scoring/suggesting/weights.json
       fit_suggestions.py measure TALK RESULTS    prints `missing_suggested`, and saves each result in RESULTS

TALK is a folder of videos with a truth.json that gives each one's `tags`, the `evidence` of those that are
present, and the `missing` tags that its creator would add. A phrase that is one of the present or missing
tags counts as good, and any other as bad.
"""

import json
import re
import sys
from collections.abc import Iterable, Sequence
from itertools import chain
from pathlib import Path
from unittest.mock import patch

import numpy as np
from scipy.optimize import minimize

import vidtag
from talks import Talk, read_talks
from vidtag.scoring.phrases.phrases import phrase_key
from vidtag.scoring.suggesting import worded
from vidtag.scoring.suggesting.suggester import is_within

WEIGHTS = Path(worded.__file__).with_name("weights.json")
SUGGESTIONS_COUNTED = 15
GOOD_WEIGHT = 1.5
"""The labels do not list every tag that would be good."""
LEAST_WEIGHTS = {"repetition": 0.6, "size and time on screen": 0.4}
"""By judgement. These matter most in long videos, and the labelled ones are short."""

Example = tuple[worded.Signals, bool]


def examples(talk: Talk) -> list[Example]:
    """One for each phrase that is more than a piece of other tags, as only those can be suggested."""
    content, own = talk.suggester.content, [talk.result[tag] for tag in talk.labels["tags"]]
    cores = [talk.result[tag].core or tag for tag in talk.labels["evidence"]]
    good = set(map(phrase_key, [*talk.labels["evidence"], *cores, *talk.labels["missing"]]))
    phrases = []
    for key, phrase in content.phrases.items():
        others = [tag for tag in own if key not in (phrase_key(tag.tag), phrase_key(tag.core or tag.tag))]
        if not all(is_within(use, others) for use in phrase.uses):
            phrases.append(phrase)
    fits = talk.suggester.picture_fit([phrase.text for phrase in phrases])
    return [
        (worded.signals_of(phrase, content, picture_fit), phrase.key in good)
        for phrase, picture_fit in zip(phrases, fits, strict=True)
    ]


def fit(by_talk: Iterable[list[Example]]) -> dict[str, float]:
    signals, is_good = zip(*chain.from_iterable(by_talk), strict=True)
    values = np.array([[1, *each.values()] for each in signals], dtype=float)
    names, signs = ["bias", *signals[0]], np.where(is_good, 1, -1)

    def loss(weights: np.ndarray) -> float:
        errors = np.logaddexp(0, -signs * (values @ weights))
        return errors @ np.where(is_good, GOOD_WEIGHT, 1) + weights[1:] @ weights[1:]

    bounds = [(LEAST_WEIGHTS.get(name), None) for name in names]
    weights = minimize(loss, np.zeros(len(names)), bounds=bounds).x
    return {name: round(float(weight), 2) for name, weight in zip(names, weights, strict=True)}


def missing_found(talk: Talk, result: vidtag.Result) -> list[bool]:
    def squashed(text: str) -> str:
        return re.sub(r"[\s\-_'’.]", "", text.casefold()).removesuffix("s")

    best = {squashed(tag.tag) for tag in result.suggested[:SUGGESTIONS_COUNTED]}
    return [squashed(tag) in best for tag in talk.labels["missing"]]


def measure(talks: Sequence[Talk], localizer: vidtag.Localizer, results: Path) -> None:
    results.mkdir(parents=True, exist_ok=True)
    found, by_talk = [], {talk.name: examples(talk) for talk in talks}
    for talk in talks:
        weights = fit(each for name, each in by_talk.items() if name != talk.name)
        with patch.object(worded, "fitted_weights", return_value=weights):
            result, _ = localizer.run(talk.video)
        (results / f"{talk.name}.json").write_text(result.to_json(), "utf-8")
        found += missing_found(talk, result)
        print(f"{talk.name}: {', '.join(tag.tag for tag in result.suggested[:10])}")
    print(f"missing_suggested {np.mean(found):.3f} ({sum(found)} of {len(found)})")


def main(folder: Path, results: Path | None = None) -> None:
    localizer = vidtag.Localizer(vidtag.Settings(corrections=False))
    talks = read_talks(folder, localizer)
    if results:
        measure(talks, localizer, results)
    else:
        WEIGHTS.write_text(json.dumps(fit(map(examples, talks)), indent=1) + "\n", "utf-8")


if __name__ == "__main__":
    if (sys.argv[1:2], len(sys.argv)) not in ((["weights"], 3), (["measure"], 4)):
        sys.exit(__doc__)
    main(*map(Path, sys.argv[2:]))
