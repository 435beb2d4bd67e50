"""Makes a tagged collection with a few hundred specific words from the captions of COCO (Lin et al., 2014).

COCO is a folder with a labels.jsonl, whose lines have a photo's `file` and its five `captions`. A photo's
true tags are the vocabulary's words in any caption. Its user's tags are the first one's, or all of them.
"""

import json
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import simplemma

from vidtag import Collection
from vidtag.images.embedding import embed_photos
from vidtag.images.experiments import Split
from vidtag.inputs.photos import local_photo
from vidtag.plugins.engine import Engine

REFERENCE_PHOTOS = 2000
"""Constants are fitted on the first photos, and figures are of the others."""
FEWEST_USES = 8
BEFORE_NOUNS = {"a", "an", "the", "some", "his", "her", "two"}
AFTER_NOUNS = {"", "in", "on", "with", "at", "and", "is", "are", "next", "near", "by", "to", "for", "that"}
NOT_THINGS = {
    *("picture", "photo", "photograph", "image", "shot", "view", "background", "distance", "side", "back"),
    *("middle", "edge", "end", "left", "right", "object", "half", "other", "way", "one", "center", "top"),
}


@dataclass(frozen=True)
class Captions:
    vocabulary: Sequence[str]
    sparse: Collection
    """The photos with the words of one caption."""
    full: Collection
    """The photos with the words of all five."""

    @classmethod
    def read(cls, folder: Path, engine: Engine) -> "Captions":
        lines = map(json.loads, (folder / "labels.jsonl").read_text("utf-8").splitlines())
        captions = {
            line["file"]: list(map(_words, line["captions"])) for line in lines if line.get("captions")
        }
        vocabulary = _nouns(list(captions.values())[:REFERENCE_PHOTOS])
        photos = embed_photos(engine, [local_photo(folder / file) for file in captions])

        def tagged(count: int) -> Collection:
            used = [{word for caption in five[:count] for word in caption} for five in captions.values()]
            return replace(photos, tags=[[noun for noun in vocabulary if noun in words] for words in used])

        return cls(vocabulary, tagged(1), tagged(5))

    def first(self, count: int) -> "Captions":
        return Captions(self.vocabulary, self.sparse.take(range(count)), self.full.take(range(count)))

    def with_made_up_words(self) -> "Captions":
        """The same, in words that no model knows, as a family's names for its pets and places are."""
        syllables = [consonant + vowel for consonant in "bdgklmnprstvz" for vowel in "aeiou"]
        made_up = [
            "".join(three) for three in np.random.default_rng(0).choice(syllables, (len(self.vocabulary), 4))
        ]
        return self._renamed(made_up)

    def with_swapped_words(self) -> "Captions":
        """The same, with every tenth word in another's place, as if a dog were called Bear."""
        words = list(self.vocabulary)
        words[9::10] = np.random.default_rng(0).permutation(words[9::10]).tolist()
        return self._renamed(words)

    def _renamed(self, words: Sequence[str]) -> "Captions":
        names = dict(zip(self.vocabulary, words, strict=True))
        renamed = (
            replace(each, tags=[[names[t] for t in tags] for tags in each.tags])
            for each in (self.sparse, self.full)
        )
        return Captions(words, *renamed)

    def refining(self, photos: Collection, start: int = REFERENCE_PHOTOS) -> Split:
        """The photos from `start` on, with their users' tags, and with all the others as their reference."""
        rows = range(start, len(photos))
        return Split("refine", photos, photos.take(rows), self.vocabulary, self._truth(start))

    def recommending(self, photos: Collection, start: int = REFERENCE_PHOTOS) -> Split:
        """The photos from `start` on, without tags, and with those before them as their reference."""
        new = photos.take(range(start, len(photos)))
        new = replace(new, tags=[()] * len(new))
        return Split("recommend", photos.take(range(start)), new, self.vocabulary, self._truth(start))

    def with_wrong_tags(self, photos: Collection, share: float, words: int | None = None) -> Collection:
        """The photos with untrue tags added, each as likely as it is common, to about that share of all.

        With `words`, they are all among that many words, as when someone tags a whole batch.
        """
        carried, truth = photos.carries(self.vocabulary), self.full.carries(self.vocabulary)
        random = np.random.default_rng(0)
        chances = carried.mean(axis=0) * share / (1 - share)
        if words:
            chances = (random.permutation(len(chances)) < words) * chances.sum() / words
        carried |= ~truth & (random.random(carried.shape) < chances)
        return replace(photos, tags=[[self.vocabulary[i] for i in np.flatnonzero(row)] for row in carried])

    def _truth(self, start: int) -> np.ndarray:
        return self.full.carries(self.vocabulary)[start:]


def _words(caption: str) -> list[str]:
    words = re.findall("[a-z]+", caption.lower())
    plural = {word for word in words if word.endswith("s") or word in ("men", "women", "children")}
    return [
        simplemma.lemmatize(word, "en").lower() if word in plural - {"is", "his"} else word for word in words
    ]


def _nouns(photos: Sequence[Sequence[Sequence[str]]]) -> list[str]:
    """The common words that often follow an article, and often end their phrase. The commonest come first."""
    uses = Counter(
        word for captions in photos for word in sorted({w for caption in captions for w in caption})
    )
    total, opening, closing = Counter[str](), Counter[str](), Counter[str]()
    for caption in (caption for captions in photos for caption in captions):
        for before, word, after in zip(["", *caption], caption, [*caption[1:], ""], strict=False):
            total[word] += 1
            opening[word] += before in BEFORE_NOUNS
            closing[word] += after in AFTER_NOUNS
    return [
        word
        for word, count in uses.most_common()
        if count >= FEWEST_USES and word not in NOT_THINGS
        if opening[word] >= total[word] / 10 and closing[word] >= total[word] / 3
    ]
