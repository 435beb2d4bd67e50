"""Fits where sections start, and measures the chapters with each video left out of its own fit.

usage: fit_sections.py weights TALK            writes vidtag/scoring/sections/weights.json
       fit_sections.py measure TALK RESULTS    prints `chapter_f1`, and saves each video's chapters in RESULTS

TALK is a folder of videos with a truth.json that gives each one's `tags` and, as seconds and a title, its
`sections`. A logistic regression learns which possible start is the nearest to a labelled one. The bias and
the cost of a section of an odd length are then chosen for the best `chapter_f1` on the same training videos.
"""

import json
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from statistics import fmean
from unittest.mock import patch

import numpy as np
from sklearn.linear_model import LogisticRegression

import vidtag
from talks import Talk, read_talks
from vidtag.scoring.sections import division, finder
from vidtag.scoring.sections.starts import Starts, possible_starts

WEIGHTS = Path(division.__file__).with_name("weights.json")
TOLERANCE = 5.0
BIASES = (-1.0, -0.5, 0.0, 0.5, 1.0)
LENGTH_COSTS = (-0.25, -0.5)
CHOICES_AVERAGED = 4
"""Which one is the very best on so few videos is mostly chance."""


@dataclass(frozen=True)
class Example:
    starts: Starts
    duration: float
    labelled: Sequence[float]
    """The sections' starts, without the first."""

    @classmethod
    def of(cls, talk: Talk) -> "Example":
        pictures = next(iter(talk.analysis.blocks.values())).vectors
        starts = possible_starts(talk.result, talk.suggester.content, pictures)
        return cls(starts, talk.result.video.duration, [time for time, _ in talk.labels["sections"][1:]])

    def is_start(self) -> np.ndarray:
        distances = np.abs(self.starts.times[:, None] - self.labelled)
        return ((distances == distances.min(axis=0)) & (distances <= TOLERANCE)).any(axis=1)

    def f1(self, starts: Sequence[float]) -> float:
        """Of the starts after the first, in whole seconds, matched one to one."""
        unmatched = [round(start) for start in starts[1:]]
        for time in self.labelled:
            if near := [start for start in unmatched if abs(start - time) <= TOLERANCE]:
                unmatched.remove(near[0])
        return 2 * (len(starts) - 1 - len(unmatched)) / (len(starts) - 1 + len(self.labelled))


def fit(examples: Sequence[Example]) -> dict[str, float]:
    values = np.hstack([list(example.starts.signals.values()) for example in examples]).T
    model = LogisticRegression().fit(values, np.concatenate([example.is_start() for example in examples]))
    weights = dict(zip(examples[0].starts.signals, model.coef_[0], strict=True))

    def mean_f1(choice: dict[str, float]) -> float:
        return fmean(each.f1(division.divide(each.starts, each.duration, choice)) for each in examples)

    choices = ({"bias": bias, "odd length": cost, **weights} for bias, cost in product(BIASES, LENGTH_COSTS))
    best = sorted(choices, key=mean_f1)[-CHOICES_AVERAGED:]
    return {name: round(fmean(choice[name] for choice in best), 2) for name in best[0]}


def measure(talks: Sequence[Talk], localizer: vidtag.Localizer, results: Path) -> None:
    results.mkdir(parents=True, exist_ok=True)
    examples, scores = {talk.name: Example.of(talk) for talk in talks}, []
    for talk in talks:
        weights = fit([example for name, example in examples.items() if name != talk.name])
        with patch.object(finder, "fitted_weights", return_value=weights):
            result, _ = localizer.run(talk.video)
        vidtag.export(result, f"chapters:{results / talk.name}.txt")
        scores.append(examples[talk.name].f1([section.start for section in result.sections]))
        print(f"{talk.name} {scores[-1]:.2f}")
        print(*(f"  {vidtag.clock(each.start, 0)} {each.title}" for each in result.sections), sep="\n")
    print(f"chapter_f1 {fmean(scores):.3f}")


def main(folder: Path, results: Path | None = None) -> None:
    localizer = vidtag.Localizer(vidtag.Settings(corrections=False))
    talks = [talk for talk in read_talks(folder, localizer) if len(talk.labels["sections"]) > 1]
    if results:
        measure(talks, localizer, results)
    else:
        WEIGHTS.write_text(json.dumps(fit(list(map(Example.of, talks))), indent=1) + "\n", "utf-8")


if __name__ == "__main__":
    if (sys.argv[1:2], len(sys.argv)) not in ((["weights"], 3), (["measure"], 4)):
        sys.exit(__doc__)
    main(*map(Path, sys.argv[2:]))
