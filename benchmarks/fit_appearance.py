"""Fits the regression over a tag's margins on COCO, and writes it to SigLIP 2's profile.

usage: fit_appearance.py COCO

COCO is a folder with classes.json and labels.jsonl, whose lines give a photo's `file`, `things`, `stuff` and
`boxes` (Lin et al., 2014; Caesar et al., 2018). It prints the mean average precision on classes that were
left out of the fit.
"""

import json
import sys
from pathlib import Path

import numpy as np
from PIL import Image
from sklearn.metrics import average_precision_score

import vidtag
from vidtag.plugins.engine import Engine
from vidtag.support.cache import Cache, cache_key
from vidtag.support.parallel import in_parallel
from vidtag_plugins.features.siglip.extractor import PROFILE
from vidtag_plugins.refiners.default import rivals
from vidtag_plugins.refiners.default.matching import Background
from vidtag_plugins.refiners.default.regression import regress
from vidtag_plugins.refiners.default.typical_photos import typical_photos

PHOTOS = 1600
FOLDS = 4
SPECK = 0.01
"""A thing that covers less of the photo is neither present nor absent."""
COMMON = 60
"""A class in more photos than this weighs less, so that a few classes do not decide the fit."""
# Nine photos in ten show a person, and materials are labelled only where nothing else applies.
LEFT_OUT = {"person", "metal", "plastic", "wood", "cloth", "clothes", "light", "paper", "waterdrops"}
WORDS = {
    **{f"{word}-other": word for word in ("building", "sky", "water", "window")},
    **{f"{word}-stuff": word for word in ("door", "desk", "mirror")},
    "wall-brick": "brick wall",
    "wall-tile": "tiled wall",
    "floor-wood": "wooden floor",
    "floor-tile": "tiled floor",
    "window-blind": "window blinds",
    "playingfield": "playing field",
    "mouse": "computer mouse",
    "remote": "remote control",
}


def read_labels(folder: Path) -> tuple[list[Path], list[str], np.ndarray, np.ndarray]:
    """The photos and the classes' words; and as photos x classes, what is present and what is judged."""
    lines = map(json.loads, (folder / "labels.jsonl").read_text("utf-8").splitlines())
    photos = [photo for photo in lines if photo.get("stuff")][:PHOTOS]
    groups = json.loads((folder / "classes.json").read_text("utf-8"))
    names = [name for name in groups["things"] + groups["stuff"] if name not in LEFT_OUT]
    names = [name for name in names if "-" not in name or name in WORDS]
    present = np.array([[name in photo["things"] + photo["stuff"] for name in names] for photo in photos])
    specks = np.array([[is_speck(photo, name) for name in names] for photo in photos])
    return [folder / p["file"] for p in photos], [WORDS.get(name, name) for name in names], present, ~specks


def is_speck(photo: dict, name: str) -> bool:
    areas = [(box[2] - box[0]) * (box[3] - box[1]) for box in photo["boxes"] if box[4] == name]
    return max(areas, default=1) < SPECK


def describe(extractor, paths: list[Path]) -> vidtag.Block:
    cache, key = Cache("benchmarks"), cache_key(extractor.key, [path.name for path in paths])
    if not (arrays := cache.load_arrays(key)):
        pictures = (np.asarray(Image.open(path).convert("RGB")) for path in paths)
        block = vidtag.Block.joined(list(in_parallel(lambda one: extractor.describe([one]), pictures)))
        cache.save_arrays(key, arrays := {"vectors": block.vectors, "regions": block.regions})
    return vidtag.Block(arrays["vectors"], regions=arrays["regions"], boxes=extractor.boxes)


def main(folder: Path) -> None:
    paths, words, present, judged = read_labels(folder)
    [extractor] = Engine(vidtag.Settings()).extractors
    profile = vidtag.Profile.read(PROFILE)
    background = Background(extractor.embed_texts(vidtag.everyday_words()))
    tags = background.familiar(extractor.embed_texts(words))
    margins = rivals.Margins.of(describe(extractor, paths), tags, background, typical_photos(profile))
    table = np.stack([np.broadcast_to(each, present.shape) for each in margins.signals.values()], axis=-1)
    weight = np.broadcast_to(np.sqrt(COMMON / present.sum(axis=0).clip(COMMON)), present.shape)

    def fit(pairs: np.ndarray) -> np.ndarray:
        return regress(table[pairs].astype(float), present[pairs], weight[pairs], np.zeros(pairs.sum()))

    folds = np.arange(len(words)) % FOLDS
    fitted = [fit(judged & (folds != fold)) for fold in range(FOLDS)]
    held_out = np.stack([table[:, column] @ fitted[fold] for column, fold in enumerate(folds)], axis=1)
    for name, scores in {"the whole picture": margins.signals["whole"], "the regression": held_out}.items():
        columns = zip(present.T, scores.T, judged.T, strict=True)
        precisions = [average_precision_score(y[rows], x[rows]) for y, x, rows in columns if y[rows].any()]
        print(f"{name}: mAP {np.mean(precisions):.3f} on {len(precisions)} classes")

    weights = dict(zip(margins.signals, fit(judged).round(4).tolist(), strict=True))
    made_by = f"benchmarks/fit_appearance.py COCO, with {len(paths):,} photos and {len(words)} classes"
    part = {"windows": len(extractor.boxes), "weights": weights}
    profile.with_parts({rivals.PART: part}, made_by).write(PROFILE)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]))
