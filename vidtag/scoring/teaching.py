"""Handing corrected keyframes and a tag's own photos to the refiner that learns from examples."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from vidtag.core.collection import Collection, Scores
from vidtag.core.corrections import Example
from vidtag.core.protocols import SupportsTeachPhotos
from vidtag.core.tags import CANNOT_BE_JUDGED, Tag, tag_key
from vidtag.plugins.checked import CheckedRefiner
from vidtag.plugins.engine import Engine
from vidtag.scoring.examples import as_collection, transferable, without_portraits


class Teaching:
    """What a run's refiner can be taught, beside what it knows of words."""

    def __init__(self, engine: Engine, refiner: CheckedRefiner, examples: Sequence[Example]) -> None:
        self._engine, self._refiner, self._offered = engine, refiner, examples

    @cached_property
    def examples(self) -> list[Example]:
        """The corrected keyframes to learn from: the first extractor's that has any."""
        usable = (transferable(self._offered, extractor) for extractor in self._engine.extractors)
        return next(filter(None, usable), [])

    @cached_property
    def taught(self) -> dict[str, str]:
        """By `tag_key`, the tags that some corrected keyframe shows."""
        return {tag_key(example.tag): example.tag for example in self.examples if example.present}

    @cached_property
    def takes_photos(self) -> bool:
        """Whether photos can teach a tag. Only a model that reads text can tell which are portraits."""
        engine = self._engine
        if "text" not in self._refiner.needs or not engine.choices.correction_refiner:
            return False
        return engine.correction_refiner(self._refiner).plugin_has(SupportsTeachPhotos)

    def admit(self, tags: Sequence[Tag]) -> list[Tag]:
        """The tags, with the filters overruled for those that a correction has taught."""
        return [
            replace(tag, reason=None, general=False) if tag_key(tag.text) in self.taught else tag
            for tag in tags
        ]

    def prepare(self, tags: Sequence[Tag], photos: Collection) -> tuple[CheckedRefiner, list[Tag]]:
        """The refiner for these tags, and the tags with those let through that have photos to go by."""
        engine = self._engine
        if len(photos) and self.takes_photos:
            photos = without_portraits(photos, engine.build("feature", engine.candidates([]).text_block))
        else:
            photos = Collection.empty()
        if not (engine.choices.correction_refiner and (self.examples or len(photos))):
            return self._refiner, list(tags)
        counts = photos.tag_counts()
        by_photos = [tag for tag in tags if tag.reason == CANNOT_BE_JUDGED and counts[tag_key(tag.query)]]
        unknown = [*self._taught_but_filtered(tags), *(tag.query for tag in by_photos)]
        wrapper = engine.correction_refiner(self._refiner)
        wrapper.learn_from(*self._corrected_keyframes(tags), unknown)
        if len(photos):
            wrapper.learn_from_photos(photos, general=[tag.query for tag in by_photos if tag.general])
        return wrapper, [replace(tag, reason=None) if tag in by_photos else tag for tag in tags]

    def _corrected_keyframes(self, tags: Sequence[Tag]) -> tuple[Collection, list[list[str]]]:
        if not self.examples:
            return Collection.empty(), []
        model = self.examples[0].block.model
        block_name = next(extractor.name for extractor in self._engine.extractors if extractor.model == model)
        cores = {tag_key(tag.text): tag.core for tag in tags if tag.core}
        return as_collection(self.examples, block_name, cores)

    def _taught_but_filtered(self, tags: Sequence[Tag]) -> list[str]:
        """The taught tags that the filters would drop, such as a pet's name. Their words say nothing."""
        taught = [tag for tag in tags if tag_key(tag.text) in self.taught]
        judged = self._engine.filter_tags([Tag(tag.text, tag.origin) for tag in taught])
        return [tag.query for tag, again in zip(taught, judged, strict=True) if again.reason]


def without_unjudged(tags: Sequence[Tag], scores: Scores) -> list[Tag]:
    """The tags, with the video's own left to speech and writing if the refiner could not look for them."""
    keys = set(map(tag_key, scores.unjudged))

    def is_unjudged(tag: Tag) -> bool:
        return tag.origin == "video" and tag.reason is None and tag_key(tag.query) in keys

    return [replace(tag, reason=CANNOT_BE_JUDGED) if is_unjudged(tag) else tag for tag in tags]
