"""Why the neighbour methods do not beat the users' tags on MIRFlickr, as they do in the survey's Table I.

    python benchmarks/photos_gap.py MIRFLICKR

Prints macro F at m = 5 with the 428-d descriptor, changing one thing at a time.
"""

import sys
from dataclasses import replace
from pathlib import Path

from vidtag import Candidates, Settings, show_progress
from vidtag.images.experiments import Experiment, Split
from vidtag.images.photo_dataset import read_photo_dataset
from vidtag.images.vocabulary import filtered_vocabulary
from vidtag.plugins.engine import Engine

SURVEY_VOCABULARY = 219
OPTIONS = {"slt": {"joining": "early", "k": 500}}


class OwnTagsFirst:
    """Keeps a photo's own tags, and fills the remaining places with another refiner's best."""

    whole_collection = False

    def __init__(self, base):
        self.base = base

    def fit(self, reference):
        self.base.fit(reference)

    def score(self, queries, candidates):
        scores = self.base.score(queries, candidates)
        return replace(scores, values=scores.values + 1000 * queries.carries(candidates.tags))


def main(folder: Path) -> None:
    engine = Engine(Settings(method="paper-photos", filters="wordnet", options=OPTIONS))
    dataset = read_photo_dataset(folder)
    photos = dataset.collection(engine)
    vocabulary = filtered_vocabulary(engine, photos)
    [split] = Experiment().splits(photos, dataset.labels, vocabulary, dataset.train_share)
    others = [tag for tag in vocabulary if tag not in split.concepts]
    kept = {*split.concepts, *others[: SURVEY_VOCABULARY - len(split.concepts)]}
    # Under other ids the queries are strangers, so each finds itself as its nearest neighbour.
    voting = replace(split, queries=replace(split.queries, ids=[f"copy of {id}" for id in split.queries.ids]))

    def macro_f(split: Split, refiner, tags) -> float:
        trial = split.trial(split.predict(refiner, Candidates(tags)), keep=5)
        return engine.build("evaluator", "f-scores").evaluate([trial])["macro_f"]

    for name in ("slt", "tagrel"):
        refiner = engine.build("refiner", name)
        for change, arguments in {
            f"the {SURVEY_VOCABULARY} commonest tags": (split, refiner, [t for t in vocabulary if t in kept]),
            "a photo is its own neighbour": (voting, refiner, vocabulary),
            "own tags first": (split, OwnTagsFirst(refiner), vocabulary),
            "only the concepts compete": (split, refiner, split.concepts),
        }.items():
            print(f"{name:8}{change:32}{macro_f(*arguments):.3f}", flush=True)


if __name__ == "__main__":
    with show_progress():
        main(Path(sys.argv[1]))
