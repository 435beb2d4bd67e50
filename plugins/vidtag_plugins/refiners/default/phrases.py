"""A phrase needs all its parts. The model alone finds "red bus" on any bus, and "cat on a bed" on any bed."""

import re
from collections.abc import Sequence
from itertools import chain

import numpy as np

from vidtag import Block, Floats, Ints
from vidtag_plugins.refiners.default.appearance import Appearance
from vidtag_plugins.refiners.default.matching import ROWS_AT_ONCE, views
from vidtag_plugins.refiners.default.rivals import KnownWords, known_words

COLOURS = ("red", "orange", "yellow", "green", "blue", "purple", "pink", "brown", "black", "white", "gray")
PART_SLACK = 1.0
"""Log-odds by which a phrase may beat its weakest part, as the least of several noisy scores is too low."""

_JOINING = re.compile(
    r" (?:and|with|on|in|at|under|beside|next to|near|behind|holding|wearing|riding|eating)(?: an?| the)? "
)
_COLOURED = re.compile(rf"(?:an? |the )?({'|'.join(COLOURS)}) (\w.*)")
_SHARPNESS = 3


def appearance_of(
    tags: Sequence[str], block: Block, appearance: Appearance, words: KnownWords
) -> tuple[Floats, Ints]:
    """`Appearance.logits`, lowered where one of a phrase's things is missing or has another colour."""
    parts = [things_in(tag, words) for tag in tags]
    texts = list(dict.fromkeys([*tags, *chain(*parts)]))
    logits, where = appearance.logits(block, words.tags(texts), words.background)
    for column, text in enumerate(texts):
        logits[:, column] += appearance.colour * colour_shortfall(text, block, words)
    columns = [texts.index(tag) for tag in tags]
    weakest = [logits[:, [texts.index(thing) for thing in things]].min(axis=1) for things in parts]
    return np.minimum(logits[:, columns], np.column_stack(weakest) + PART_SLACK), where[:, columns]


def things_in(tag: str, words: KnownWords) -> list[str]:
    """The things that a phrase joins, as in "dog on a beach". A name such as "Tom and Jerry" is one thing."""
    things = _JOINING.split(tag.lower())
    if len(things) == 1 or _is_fixed(tag) or any(thing in COLOURS for thing in things):
        return [tag]
    return things if all(words.nearest(words.tags(things))) else [tag]


def colour_shortfall(tag: str, block: Block, words: KnownWords) -> Floats:
    """For each picture: how far the evidence for the colour that starts the tag is below zero.

    The colour must beat the others where the tag matches best, and the tag must beat its noun alone. Either
    can make up for the other, as red hair is orange.
    """
    named = _COLOURED.fullmatch(tag.lower().replace("grey ", "gray "))
    if not named or _is_fixed(tag) or _JOINING.search(tag.lower()):
        return np.zeros(len(block.vectors), np.float32)
    colour, noun = named.groups()
    vectors = words.tags([tag, noun, colour, *(other for other in COLOURS if other != colour)])
    margins = []
    for start in range(0, len(block.vectors), ROWS_AT_ONCE):
        pictures = views(block, slice(start, start + ROWS_AT_ONCE))
        scores = words.background.standard_scores(pictures.reshape(-1, pictures.shape[-1]), vectors)
        of_tag, of_noun, of_colour, *of_others = scores.T.reshape(len(vectors), *pictures.shape[:2])
        over_others = of_colour - np.max(of_others, axis=0)
        where_it_matches = np.average(over_others, axis=1, weights=np.exp(_SHARPNESS * of_tag))
        margins.append(where_it_matches + of_tag.max(axis=1) - of_noun.max(axis=1))
    return np.concatenate(margins).clip(max=0)


def _is_fixed(tag: str) -> bool:
    """Whether it is the name of one thing, such as "red panda" or "fish and chips"."""
    return not {tag.lower(), tag.lower().removesuffix("s")}.isdisjoint(known_words())
