"""Fits the default refiner's parts of SigLIP 2's profile, and measures them by leaving one video out.

usage: fit_default.py typical PHOTOS                       writes the typical photos to profile.json
       fit_default.py weights DATASET VOCABULARY PHOTOS    writes the weights to profile.json
       fit_default.py measure DATASET VOCABULARY PHOTOS    prints the cross-validated figures
       fit_default.py ablate DATASET VOCABULARY PHOTOS     the same, without each group of signals

PHOTOS is a tagged photo folder. DATASET has a truth.json whose moments cover the words in VOCABULARY.
everyday_verdicts.csv holds model-labelled verdicts on the built-in vocabulary's likelier suggestions.
The fitting is the refiner's own, which `vidtag calibrate` also uses.
"""

import json
import sys
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import vidtag
from vidtag.evaluation.evaluators import EvaluatorSet
from vidtag.evaluation.labelling import labelled_video
from vidtag.evaluation.method_run import MethodRun
from vidtag.knowledge.photo_embedder import PhotoEmbedder
from vidtag.plugins.engine import Engine
from vidtag_plugins.features.siglip.extractor import PROFILE
from vidtag_plugins.refiners.default import typical_photos, weights
from vidtag_plugins.refiners.default.fitting import Examples, fit_calibration

VERDICTS = Path(__file__).with_name("everyday_verdicts.csv")
RUNS = ("no photos", "photos", "careful")
FIGURES = [
    "f1",
    "decoys_claimed",
    "absent_right",
    "decoys_denied",
    "suggestion_accuracy",
    "correct_suggestions",
    "word_recall",
]
ABLATIONS = {
    "the tag's appearance": ["appearance", "smoothed appearance", "second look"],
    "its rivals": ["whole over rivals", "region over rivals"],
    "keyframes that look alike": ["smoothed whole", "smoothed region", "smoothed appearance"],
    "the second look": ["second look"],
}
PHOTO_ABLATIONS = {"votes": ["votes"], "likeness": ["likeness"]}


class Study:
    """The data set's signals, worked out once for any number of fits."""

    def __init__(self, dataset: Path, vocabulary: Path, photos: Path) -> None:
        self.dataset = vidtag.read_dataset(dataset)
        settings = vidtag.Settings(vocabulary=vocabulary, photos=photos, corrections=False)
        self.localizer = vidtag.Localizer(settings)
        self.careful = vidtag.Localizer(replace(settings, method="careful"))
        self.profile = vidtag.Profile.read(PROFILE)
        self.use(self.profile)  # and not one that the user has fitted
        self.videos: dict[str, vidtag.Video] = {}
        self.photos: dict[str, vidtag.Collection] = {}
        self.examples: dict[str, Examples] = {}
        for name, labels in vidtag.read_dataset(dataset, [VERDICTS]).labels.items():
            self.videos[name] = self.localizer.fetch(self.dataset.sources[name], labels.tags)
            labelled = labelled_video(self.careful, self.videos[name], labels)
            self.photos[name] = labelled.photos
            self.examples[name] = self.careful.refiner.plugin_object.examples(labelled)

    def use(self, profile: vidtag.Profile) -> None:
        for localizer in (self.localizer, self.careful):
            localizer.engine.profiles.use(profile)

    def folds(self, without: Sequence[str] = ()) -> Iterator[str]:
        """Each video's name, while the weights in use are those fitted on the others."""
        for name in self.videos:
            others = [examples for other, examples in self.examples.items() if other != name]
            self.use(self.profile.with_parts({weights.PART: fit_calibration(others, without)}, made_by=""))
            yield name

    def cross_validate(self, names: Sequence[str], without: Sequence[str] = ()) -> dict[str, MethodRun]:
        """The named `RUNS`."""
        runs = {name: MethodRun() for name in names}
        for video in self.folds(without):
            for name, run in runs.items():
                localizer = self.careful if name == "careful" else self.localizer
                photos = self.photos[video] if name == "photos" else vidtag.Collection.empty()
                run.results[video] = localizer.run(self.videos[video], photos)[0]
        return runs

    def figures(self, run: MethodRun) -> Mapping:
        evaluators = EvaluatorSet(self.localizer.engine, "video")
        return vidtag.Evaluation.of(self.dataset, {"run": run}, evaluators).figures


def write_typical_photos(folder: Path) -> None:
    photos = PhotoEmbedder(Engine(vidtag.Settings()).extractors).collect(vidtag.read_photo_folder(folder))
    [block] = photos.blocks.values()
    made_by = f"benchmarks/fit_default.py typical PHOTOS, with the {len(photos):,} photos of {folder.name}"
    parts = {typical_photos.PART: typical_photos.fit_typical_photos(block.vectors)}
    vidtag.Profile.read(PROFILE).with_parts(parts, made_by).write(PROFILE)


def write_weights(study: Study) -> None:
    settings = study.localizer.engine.settings
    made_by = (
        f"benchmarks/fit_default.py weights DATASET VOCABULARY PHOTOS, with {len(study.videos)} labelled "
        f"videos, {settings.vocabulary.name}, {settings.photos.name} and benchmarks/{VERDICTS.name}"
    )
    parts = {weights.PART: fit_calibration(list(study.examples.values()))}
    study.profile.with_parts(parts, made_by).write(PROFILE)


def measure(study: Study) -> None:
    figures = {name: dict(study.figures(run)) for name, run in study.cross_validate(RUNS).items()}
    print(json.dumps(figures, indent=1))


def ablate(study: Study) -> None:
    print("without", *FIGURES, sep=" | ")
    for run, ablations in {"no photos": ABLATIONS, "photos": PHOTO_ABLATIONS}.items():
        for name, signals in ({f"nothing, {run}": []} | ablations).items():
            figures = study.figures(study.cross_validate([run], signals)[run])
            print(name, *(f"{figures[figure]:.3f}" for figure in FIGURES), sep=" | ", flush=True)


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["typical", photos]:
            write_typical_photos(Path(photos))
        case ["weights" | "measure" | "ablate" as task, dataset, vocabulary, photos]:
            study = Study(Path(dataset), Path(vocabulary), Path(photos))
            {"weights": write_weights, "measure": measure, "ablate": ablate}[task](study)
        case _:
            sys.exit(__doc__)
