"""Which corrected keyframes and photos a refiner may learn from, and the form in which it is given them."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from vidtag.core.arrays import Floats, Mask, unit
from vidtag.core.collection import Block, Collection
from vidtag.core.corrections import Example
from vidtag.core.tags import tag_key
from vidtag.inputs.vocabulary import everyday_words
from vidtag.plugins.checked import CheckedExtractor

PEOPLE = ("person", "man", "woman", "child")
ANIMALS = ("animal", "cat", "dog")
PERSON_DEVIATIONS = 2.75
"""A picture may show a person if one of `PEOPLE` matches it this far above the everyday words."""
PORTRAIT_DEVIATIONS = 3.0
"""From here, a whole photo is about a person. It holds for 95% of MIRFlickr's portraits."""
MOSTLY_PORTRAITS = 2 / 3
"""If more than this share of a tag's photos are portraits, the tag may be a person's name."""


def transferable(examples: Sequence[Example], extractor: CheckedExtractor) -> list[Example]:
    """The extractor's examples that say something about other keyframes than their own."""
    return [
        example
        for example in examples
        if example.block.model == extractor.model
        and _stands_out(example, extractor)
        and not _may_name_a_person(example, extractor)
    ]


def without_portraits(photos: Collection, extractor: CheckedExtractor) -> Collection:
    """The photos that are not about a person. A tag whose photos are mostly portraits keeps none at all."""
    is_portrait = _person_stands_out(photos.blocks[extractor.name].vectors, extractor, PORTRAIT_DEVIATIONS)
    portraits, totals = photos.take(np.flatnonzero(is_portrait)).tag_counts(), photos.tag_counts()
    names = {key for key, count in portraits.items() if count > MOSTLY_PORTRAITS * totals[key]}
    tags = [[tag for tag in carried if tag_key(tag) not in names] for carried in photos.tags]
    return replace(photos, tags=tags).take(np.flatnonzero(~is_portrait))


def as_collection(
    examples: Sequence[Example], block_name: str, cores: Mapping[str, str]
) -> tuple[Collection, list[list[str]]]:
    """Each keyframe once, carrying the tags that it shows; and for each, the tags that it does not show.

    `cores` gives, by `tag_key`, the words that a tag is looked for by. They are listed beside the tag.
    """
    by_keyframe: dict[tuple[str, float], list[Example]] = {}
    for example in sorted(examples, key=lambda example: (example.video, example.time)):
        by_keyframe.setdefault((example.video, example.time), []).append(example)

    def spellings(group: Sequence[Example], present: bool) -> list[str]:
        tags = [example.tag for example in group if example.present == present]
        return tags + [cores[key] for key in map(tag_key, tags) if key in cores]

    groups = list(by_keyframe.values())
    keyframes = [group[0] for group in groups]
    collection = Collection(
        ids=[f"{keyframe.video}@{keyframe.time}" for keyframe in keyframes],
        blocks={block_name: Block.joined([keyframe.block for keyframe in keyframes])},
        tags=[spellings(group, present=True) for group in groups],
        videos=[keyframe.video for keyframe in keyframes],
        shots=np.array([keyframe.shot for keyframe in keyframes], dtype=np.intp),
        times=np.array([keyframe.time for keyframe in keyframes]),
    )
    return collection, [spellings(group, present=False) for group in groups]


def _stands_out(example: Example, extractor: CheckedExtractor) -> bool:
    """An example that looks like most of its own video would claim all of it."""
    likeness = example.likeness_to_rest
    return likeness is None or likeness < extractor.profile.alike_cosine


def _may_name_a_person(example: Example, extractor: CheckedExtractor) -> bool:
    """Whether the example may show somebody, and its tag may be their name. Nobody is known by their face."""
    if not example.present or example.tag in everyday_words():
        return False
    if not extractor.reads_text:
        return True
    block = example.block
    views = block.vectors if block.regions is None else np.vstack([block.vectors, unit(block.regions[0])])
    return bool(_person_stands_out(views, extractor, PERSON_DEVIATIONS).any())


def _person_stands_out(views: Floats, extractor: CheckedExtractor, deviations: float) -> Mask:
    usual = views @ extractor.embed_texts(everyday_words()).T
    person = (views @ extractor.embed_texts(PEOPLE).T).max(axis=1)
    animal = (views @ extractor.embed_texts(ANIMALS).T).max(axis=1)
    bar = usual.mean(axis=1) + deviations * usual.std(axis=1)
    return person > np.maximum(bar, animal)
