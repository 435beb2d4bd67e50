"""The words that a tag is most easily taken for, and how far it beats them in a picture."""

from collections.abc import Callable, Sequence
from functools import cache, cached_property
from pathlib import Path

import numpy as np

from vidtag import Floats, Mask, everyday_words, read_text, specific_words
from vidtag_plugins.refiners.default.matching import Background

RIVALS = 64
SYNONYM_COSINE = 0.72
"""Between words that are centred on the everyday ones. A narrower word this close is a kind of the tag.

So "puppy" is no rival of "dog", but "parrot" is a rival of "macaw".
"""
_SAME_WORD_COSINE = 0.88

WHOLE_PICTURE_WORDS = (
    "black and white",
    "sepia photo",
    "old film",
    "blur",
    "aerial view",
    "overhead view",
    "close-up",
    "wide shot",
    "portrait",
    "selfie",
    "split screen",
    "surveillance footage",
    "dashcam footage",
    "night vision",
    "thermal image",
    "cartoon",
    "anime",
    "3d animation",
    "stop motion",
    "pixel art",
)
"""Known words that say how a picture was taken or made, and not what is in it."""
_SAME_KIND_COSINE = 0.6
_NEARLY_BEST = 1.5  # standard deviations
_PICTURES_AT_ONCE = 500


@cache
def known_words() -> list[str]:
    """The built-in vocabulary, and things that are seldom tags but explain a picture, such as "asphalt"."""
    lines = read_text(Path(__file__).with_name("rivals.txt")).splitlines()
    return [*everyday_words(), *specific_words(), *(line for line in lines if line and line[0] != "#")]


def _in_parts(pictures: Floats) -> list[Floats]:
    """A long video's scores for every known word would take 150 MB at once."""
    return np.array_split(pictures, 1 + len(pictures) // _PICTURES_AT_ONCE)


class KnownWords:
    """One model's vectors of the `known_words`."""

    def __init__(self, encode: Callable[[Sequence[str]], Floats]) -> None:
        self.background = Background(encode(everyday_words()))
        self._encode = encode

    def tags(self, texts: Sequence[str]) -> Floats:
        """The vectors of any texts, as a tag is scored."""
        return self.background.familiar(self._encode(texts))

    def margins(self, pictures: Floats, tags: Floats) -> Floats:
        """Pictures x tags: each tag's standard score, less a soft maximum of those of its `RIVALS`."""
        cosines = self.background.cosines(self._vectors, tags).T
        generality = self.background.generality
        is_narrower = generality(self._vectors) < generality(tags)[:, None]
        cosines[cosines > np.where(is_narrower, SYNONYM_COSINE, _SAME_WORD_COSINE)] = -1
        nearest = np.argpartition(-cosines, RIVALS, axis=1)[:, :RIVALS]
        is_rival = np.zeros_like(cosines)
        np.put_along_axis(is_rival, nearest, 1, axis=1)
        used = is_rival.any(axis=0)
        words, margins = np.concatenate([tags, self._vectors[used]]), []
        for part in _in_parts(pictures):
            own, rivals = np.split(self.background.standard_scores(part, words), [len(tags)], axis=1)
            margins.append(own - np.log(np.exp(2 * rivals) @ is_rival[:, used].T) / 2)
        return np.concatenate(margins)

    def prevalence(self, pictures: Floats, tags: Floats) -> Floats:
        """For each tag, the share of the pictures in which it scores nearly as well as any known word."""
        scores = self.background.standard_scores
        best = np.concatenate([scores(part, self._vectors).max(axis=1) for part in _in_parts(pictures)])
        return (scores(pictures, tags) > best[:, None] - _NEARLY_BEST).mean(axis=0)

    def describe_whole_picture(self, tags: Floats) -> Mask:
        """For each tag, whether the known word nearest to it is one of the `WHOLE_PICTURE_WORDS`."""
        return np.array([word in WHOLE_PICTURE_WORDS for word in self.nearest(tags)], bool)

    def nearest(self, tags: Floats) -> list[str | None]:
        """For each tag, the known word for the same kind of thing, if there is one."""
        cosines = self.background.cosines(self._vectors, tags).T
        return [known_words()[row.argmax()] if row.max() > _SAME_KIND_COSINE else None for row in cosines]

    @cached_property
    def _vectors(self) -> Floats:
        return self.tags(known_words())
