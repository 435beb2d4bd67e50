"""Fits a tag's appearance on photos that people labelled, and writes it to SigLIP 2's profile.

usage: fit_appearance.py COCO MIRFLICKR

COCO is a folder with classes.json and labels.jsonl, whose lines give a photo's `file`, `things`, `stuff`,
`boxes` and `captions` (Lin et al., 2014; Caesar et al., 2018). MIRFLICKR is MIRFlickr-25K in its own layout.
It prints how well each part does on classes, phrases or words that were left out of its fit.
"""

import json
import re
import sys
from collections import Counter
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image, ImageFilter, ImageOps
from sklearn.metrics import average_precision_score, roc_auc_score

import vidtag
from vidtag.plugins.engine import Engine
from vidtag.support.cache import Cache, cache_key
from vidtag.support.parallel import in_parallel
from vidtag_plugins.features.siglip.extractor import PROFILE
from vidtag_plugins.refiners.default import phrases
from vidtag_plugins.refiners.default.appearance import PART, Appearance, Margins
from vidtag_plugins.refiners.default.context import THRESHOLD, sigmoid
from vidtag_plugins.refiners.default.regression import regress
from vidtag_plugins.refiners.default.rivals import KnownWords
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
THINGS = 79
"""The first classes are COCO's things, without "person"."""

PHRASES = 30
PHOTOS_A_SIDE = 15
NOT_NOUNS = {*phrases.COLOURS, "and", "with", "photo", "picture", "photograph", "image", "fire"}
Case = tuple[str, np.ndarray, np.ndarray]
"""A phrase, the photos that show it, and those that show only a part of it."""

MIRFLICKR_PHOTOS = 800
WHOLE_PICTURE_CONCEPTS = ("night", "sunset", "indoor", "portrait")
CHANGED_PHOTOS = 30
CHANGES = {
    "black and white": lambda picture: picture.convert("L").convert("RGB"),
    "sepia": lambda picture: ImageOps.colorize(picture.convert("L"), "#2b1605", "#ffefd0", "#a07a4a"),
    "blurry": lambda picture: picture.filter(ImageFilter.GaussianBlur(4)),
}
OWN_TAG_SHARE = 0.25
"""About this share of a video's frames show any one of its own tags."""


def read_photos(folder: Path) -> list[dict]:
    lines = map(json.loads, (folder / "labels.jsonl").read_text("utf-8").splitlines())
    return [photo for photo in lines if photo.get("stuff")][:PHOTOS]


def read_labels(folder: Path) -> tuple[list[Path], list[str], np.ndarray, np.ndarray]:
    """The photos and the classes' words; and as photos x classes, what is present and what is judged."""
    photos = read_photos(folder)
    groups = json.loads((folder / "classes.json").read_text("utf-8"))
    names = [name for name in groups["things"] + groups["stuff"] if name not in LEFT_OUT]
    names = [name for name in names if "-" not in name or name in WORDS]
    present = np.array([[name in photo["things"] + photo["stuff"] for name in names] for photo in photos])
    specks = np.array([[is_speck(photo, name) for name in names] for photo in photos])
    return [folder / p["file"] for p in photos], [WORDS.get(name, name) for name in names], present, ~specks


def is_speck(photo: dict, name: str) -> bool:
    areas = [(box[2] - box[0]) * (box[3] - box[1]) for box in photo["boxes"] if box[4] == name]
    return max(areas, default=1) < SPECK


def describe(extractor, paths: list[Path], change: str | None = None) -> vidtag.Block:
    """The photos' block, after one of the `CHANGES` if it is named."""

    def one(path: Path) -> vidtag.Block:
        picture = Image.open(path).convert("RGB")
        return extractor.describe([np.asarray(CHANGES[change](picture) if change else picture)])

    names = [path.name + (change or "") for path in paths]
    cache, key = Cache("benchmarks"), cache_key(extractor.key, names)
    if not (arrays := cache.load_arrays(key)):
        block = vidtag.Block.joined(list(in_parallel(one, paths)))
        cache.save_arrays(key, arrays := {"vectors": block.vectors, "regions": block.regions})
    return vidtag.Block(arrays["vectors"], regions=arrays["regions"], boxes=extractor.boxes)


def fit(table: np.ndarray, present: np.ndarray, weight: np.ndarray) -> np.ndarray:
    return regress(table.astype(float), present, weight, np.zeros(len(present)))


def fit_things(margins: Margins, present: np.ndarray, judged: np.ndarray) -> dict[str, float]:
    table = np.stack([np.broadcast_to(each, present.shape) for each in margins.signals.values()], axis=-1)
    weight = np.broadcast_to(np.sqrt(COMMON / present.sum(axis=0).clip(COMMON)), present.shape)

    def fit_on(pairs: np.ndarray) -> np.ndarray:
        return fit(table[pairs], present[pairs], weight[pairs])

    folds = np.arange(present.shape[1]) % FOLDS
    fitted = [fit_on(judged & (folds != fold)) for fold in range(FOLDS)]
    held_out = np.stack([table[:, column] @ fitted[fold] for column, fold in enumerate(folds)], axis=1)
    for name, scores in {"the whole picture": margins.signals["whole"], "the regression": held_out}.items():
        columns = zip(present.T, scores.T, judged.T, strict=True)
        precisions = [average_precision_score(y[rows], x[rows]) for y, x, rows in columns if y[rows].any()]
        print(f"{name}: mAP {np.mean(precisions):.3f} on {len(precisions)} classes")
    return dict(zip(margins.signals, fit_on(judged).round(4).tolist(), strict=True))


def coloured_cases(photos: list[dict]) -> list[Case]:
    """Phrases such as "red bus", against photos whose captions give that noun only other colours."""
    captions = [" ".join(photo.get("captions") or []).lower() for photo in photos]
    pattern = re.compile(rf"\b({'|'.join(phrases.COLOURS)}) ([a-z]+)")
    pairs = [{pair for pair in pattern.findall(text) if pair[1] not in NOT_NOUNS} for text in captions]
    counts = Counter(pair for found in pairs for pair in sorted(found))
    cases = []
    for (colour, noun), _ in counts.most_common(PHRASES):
        shown = np.array([(colour, noun) in found for found in pairs])
        has_noun = np.array([any(other == noun for _, other in found) for found in pairs])
        otherwise = has_noun & np.array([colour not in text for text in captions])
        cases.append((f"{colour} {noun}", shown, otherwise))
    return cases


def joined_cases(words: list[str], present: np.ndarray, judged: np.ndarray) -> list[Case]:
    """Phrases such as "car and bus", against photos that show just one of the two."""
    clear = (present & judged)[:, :THINGS]
    together = np.triu(clear.T.astype(int) @ clear, k=1)
    commonest = np.unravel_index(np.argsort(-together, axis=None, kind="stable")[:PHRASES], together.shape)
    cases = []
    for a, b in zip(*commonest, strict=True):
        just_one = (clear[:, a] & ~present[:, b]) | (clear[:, b] & ~present[:, a])
        cases.append((f"{words[a]} and {words[b]}", clear[:, a] & clear[:, b], just_one))
    return cases


def score_cases(cases: list[Case], block: vidtag.Block, score) -> tuple[np.ndarray, np.ndarray]:
    """`score(phrase, block)` on some photos of each side of each case, and which of them show the phrase."""
    scores, answers = [], []
    for phrase, shown, not_shown in cases:
        rows = np.concatenate([np.flatnonzero(side)[:PHOTOS_A_SIDE] for side in (shown, not_shown)])
        scores.append(score(phrase, block.take(rows)))
        answers.append(shown[rows])
    return np.concatenate(scores), np.concatenate(answers)


def fit_colour(cases: list[Case], block: vidtag.Block, words: KnownWords) -> float:
    shortfalls, shown = score_cases(cases, block, partial(phrases.colour_shortfall, words=words))
    ones = np.ones(len(shown))
    return round(float(fit(np.column_stack([ones, shortfalls]), shown, ones)[1]), 4)


def report_phrases(name: str, cases: list[Case], block: vidtag.Block, head: Appearance, words: KnownWords):
    def both(tag: str, some: vidtag.Block) -> np.ndarray:
        as_one = head.logits(some, words.tags([tag]), words.background)[0]
        return np.hstack([as_one, phrases.appearance_of([tag], some, head, words)[0]])

    scores, shown = score_cases(cases, block, both)
    before, after = (roc_auc_score(shown, column) for column in scores.T)
    print(f"{len(cases)} {name}: AUC {before:.3f} as one word, and {after:.3f} by their parts")


def fit_whole_picture(extractor, paths: list[Path], mirflickr: Path, words: KnownWords) -> list[float]:
    """On MIRFlickr's concepts of that kind, and on photos that are changed to fit a word."""
    numbers = np.arange(1, MIRFLICKR_PHOTOS + 1)
    photos = describe(extractor, [mirflickr / "mirflickr" / f"im{number}.jpg" for number in numbers]).vectors
    cases = {}
    for word in WHOLE_PICTURE_CONCEPTS:
        listed = np.loadtxt(mirflickr / "annotations" / f"{word}.txt")
        cases[word] = photos, np.isin(numbers, listed)
    untouched = describe(extractor, paths).vectors[CHANGED_PHOTOS : 11 * CHANGED_PHOTOS]
    for word in CHANGES:
        vectors = np.concatenate([describe(extractor, paths[:CHANGED_PHOTOS], word).vectors, untouched])
        cases[word] = vectors, np.arange(len(vectors)) < CHANGED_PHOTOS

    examples = {}
    for word, (vectors, shown) in cases.items():
        scores = words.background.standard_scores(vectors, words.tags([word]))
        weight = 100 * np.where(shown, OWN_TAG_SHARE / shown.sum(), (1 - OWN_TAG_SHARE) / (~shown).sum())
        examples[word] = np.column_stack([np.ones(len(shown)), scores]), shown, weight

    def fit_without(left_out: str | None) -> np.ndarray:
        others = [example for word, example in examples.items() if word != left_out]
        return fit(*map(np.concatenate, zip(*others, strict=True)))

    for word, (table, shown, _) in examples.items():
        passes = sigmoid(table @ fit_without(word)) >= THRESHOLD
        print(f"{word}: recall {passes[shown].mean():.2f}, false positives {passes[~shown].mean():.2f}")
    return fit_without(None).round(4).tolist()


def main(coco: Path, mirflickr: Path) -> None:
    paths, classes, present, judged = read_labels(coco)
    [extractor] = Engine(vidtag.Settings()).extractors
    profile = vidtag.Profile.read(PROFILE)
    words, typical = KnownWords(extractor.embed_texts), typical_photos(profile)
    block = describe(extractor, paths)
    weights = fit_things(Margins.of(block, words.tags(classes), words.background, typical), present, judged)
    whole_picture = fit_whole_picture(extractor, paths, mirflickr, words)

    coloured = coloured_cases(read_photos(coco))
    head = Appearance(weights, typical, fit_colour(coloured[::2], block, words), whole_picture)
    report_phrases("coloured things", coloured[1::2], block, head, words)
    report_phrases("pairs of things", joined_cases(classes, present, judged), block, head, words)

    part = {
        "windows": len(extractor.boxes),
        "weights": weights,
        "colour": fit_colour(coloured, block, words),
        "whole picture": whole_picture,
    }
    made_by = f"benchmarks/fit_appearance.py COCO MIRFLICKR, with {len(paths):,} photos of COCO"
    profile.with_parts({PART: part}, made_by).write(PROFILE)


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(Path(sys.argv[1]), Path(sys.argv[2]))
