"""The default photo refiner on the MIRFlickr photos whose labels had no part in choosing its constants.

python benchmarks/photos_holdout.py MIRFLICKR
"""

import sys
from dataclasses import replace
from pathlib import Path

from vidtag import Collection, Settings, show_progress
from vidtag.evaluation.evaluators import EvaluatorSet
from vidtag.images.experiments import Experiment
from vidtag.images.photo_dataset import read_photo_dataset
from vidtag.images.vocabulary import filtered_vocabulary
from vidtag.plugins.engine import Engine

SEEN = 5_000


def main(folder: Path) -> None:
    engine = Engine(Settings(method="photos", filters="wordnet", evaluators="f-scores,map"))
    dataset = read_photo_dataset(folder)
    photos = dataset.collection(engine)
    vocabulary = filtered_vocabulary(engine, photos)
    unseen = {photo: dataset.labels[photo] for photo in photos.ids[SEEN:]}
    [split] = Experiment().splits(photos, unseen, vocabulary, dataset.train_share)
    for name, reference in {"with the other photos": photos, "with none": Collection.empty()}.items():
        predictions = replace(split, reference=reference).predict(
            engine.refiner(), engine.candidates(vocabulary)
        )
        figures = EvaluatorSet(engine, "photos").figures([split.trial(predictions, keep=5)])
        print(f"{name:24}macro F {figures['macro_f']:.3f}  mAP {figures['map']:.3f}", flush=True)


if __name__ == "__main__":
    with show_progress():
        main(Path(sys.argv[1]))
