"""How well `combined` is calibrated, and how it ranks with other references, on photos it was not fitted on.

usage: photo_tags.py MIRFLICKR COCO
"""

import json
import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from coco_captions import REFERENCE_PHOTOS, Captions
from leaderboard_photos import DEVELOPMENT_PHOTOS, KEPT, engine_for, mirflickr_split, word_f
from vidtag import Collection, Trial, show_progress
from vidtag.images.experiments import Split
from vidtag.plugins.engine import Engine
from vidtag_plugins.refiners.combined.refiner import Combined

Case = tuple[str, Split, Sequence[str]]
MIRFLICKR_PHOTOS = 8000
LEAST_SCORE = 0.05
"""New tags below this are never listed. They are nearly all pairs, and would hide any error."""
BANDS = 5
SMALL, MADE_UP, THINGS = "five captions, 200 photos", "five captions, made-up words", "COCO's 80 things"
USERS = "MIRFlickr's users' tags"
RANKED = {SMALL, MADE_UP, THINGS, USERS}
"""The cases that the leaderboard lacks."""


def mirflickr_cases(folder: Path, engine: Engine) -> Iterator[Case]:
    split, vocabulary = mirflickr_split(folder, engine, MIRFLICKR_PHOTOS)
    unseen = np.arange(DEVELOPMENT_PHOTOS, MIRFLICKR_PHOTOS)
    split = replace(split, queries=split.queries.take(unseen), truth=split.truth[unseen])
    yield "MIRFlickr", split, vocabulary
    yield "MIRFlickr, no reference", replace(split, reference=Collection.empty()), vocabulary
    users = split.queries.carries(vocabulary)
    new = replace(split.queries, tags=[()] * len(unseen))
    earlier = split.reference.take(range(DEVELOPMENT_PHOTOS))
    yield (
        USERS,
        Split("", earlier, new, vocabulary, users),
        vocabulary,
    )


def coco_cases(folder: Path, engine: Engine) -> Iterator[Case]:
    captions = Captions.read(folder, engine)
    words, made_up = captions.vocabulary, captions.with_made_up_words()
    noisy = captions.refining(captions.with_wrong_tags(captions.sparse, 0.15))
    yield "one caption and wrong tags", noisy, words
    yield "the same, no reference", replace(noisy, reference=Collection.empty()), words
    in_batches = captions.refining(captions.with_wrong_tags(captions.sparse, 0.1, words=20))
    yield "one caption, and 20 words used wrongly", in_batches, words
    new = captions.recommending(captions.full)
    yield "five captions", new, words
    yield SMALL, replace(new, reference=new.reference.take(range(200))), words
    yield MADE_UP, made_up.recommending(made_up.full), made_up.vocabulary

    lines = map(json.loads, (folder / "labels.jsonl").read_text("utf-8").splitlines())
    labelled = replace(captions.full, tags=[line["things"] for line in lines if line.get("captions")])
    things = sorted({thing for tags in labelled.tags for thing in tags})
    split = Captions(things, labelled, labelled).recommending(labelled, REFERENCE_PHOTOS)
    yield THINGS, split, things


def calibration(scores: np.ndarray, truth: np.ndarray) -> str:
    """The mean gap between score and share right over bands of 0.2, and the share right in each band."""
    if not len(scores):
        return " | "
    bands = (scores * BANDS).astype(int).clip(0, BANDS - 1)
    counts, right, expected = (np.bincount(bands, weights, BANDS) for weights in (None, truth, scores))
    shares = [
        f"{part / count:.2f}" if count >= 10 else "-" for part, count in zip(right, counts, strict=True)
    ]
    return f"{np.abs(right - expected).sum() / len(scores):.3f} | {' '.join(shares)}"


def calibration_cells(trial: Trial) -> list[str]:
    listed = ~trial.given & (trial.scores >= LEAST_SCORE)
    cells = [calibration(trial.scores[chosen], trial.truth[chosen]) for chosen in (listed, trial.given)]
    dropped, wrong = trial.given & (trial.scores < 0.5), trial.given & ~trial.truth
    shares = [
        f"{dropped[among].mean():.2f}" if among.any() else "" for among in (wrong, trial.given & trial.truth)
    ]
    return cells + shares


def main(mirflickr: Path, coco: Path) -> None:
    engine, rankings, calibrations = engine_for("photos"), [], []
    for name, split, vocabulary in [*mirflickr_cases(mirflickr, engine), *coco_cases(coco, engine)]:
        candidates, refiner = engine.candidates(vocabulary), engine.build("refiner", "combined")
        trial = split.trial(split.predict(refiner, candidates), KEPT)
        habits = refiner.plugin_as(Combined).habits_
        calibrations.append([name, f"{habits.explained:.2f}" if habits else "", *calibration_cells(trial)])
        if name in RANKED:
            rival = split.trial(split.predict(engine.build("refiner", "tagprop"), candidates), KEPT)
            rankings.append([name, f"{word_f(trial):.3f}", f"{word_f(rival):.3f}"])
    for row in [*calibrations, *rankings]:
        print(f"| {' | '.join(row)} |")


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    with show_progress():
        main(*map(Path, sys.argv[1:]))
