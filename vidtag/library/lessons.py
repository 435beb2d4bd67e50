"""All that the corrections mean for a run. It is a plain value, so it can be sent to a worker."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from sqlite_utils import Database

from vidtag.arrays import Floats, unit
from vidtag.collection import Block, Collection
from vidtag.engine import Engine
from vidtag.library import corrections
from vidtag.library.database import library_path, reading
from vidtag.library.overrides import Correction, corrected
from vidtag.refining import CheckedRefiner
from vidtag.result import Result
from vidtag.settings import Settings
from vidtag.tags import Tag, tag_key


@dataclass(frozen=True)
class Example:
    """A keyframe that does, or does not, show a tag."""

    tag: str
    present: bool
    video: str
    time: float
    model: str
    direction: bytes

    @property
    def vector(self) -> Floats:
        return unit(np.frombuffer(self.direction, np.int8))


@dataclass(frozen=True)
class Lessons:
    corrections: Sequence[Correction] = ()
    examples: Sequence[Example] = ()
    taught: Mapping[str, str] = field(default_factory=dict)
    """By `tag_key`, the tags that a user has said are on screen somewhere."""

    @classmethod
    def load(cls, settings: Settings) -> Lessons:
        path = library_path(settings.library)
        if not (settings.corrections and path.exists()):
            return cls()
        with reading(path) as db:
            return cls.read(db)

    @classmethod
    def read(cls, db: Database, tag: str | None = None) -> Lessons:
        """The lessons about every tag, or about one."""
        made = {c.id: c for c in corrections.read(db) if tag is None or tag_key(c.tag) == tag_key(tag)}
        rivals: dict[tuple[str, str], list[Correction]] = {}
        for correction in made.values():
            rivals.setdefault((correction.video, tag_key(correction.tag)), []).append(correction)
        examples = [
            Example(c.tag, c.present, c.video, time, model, direction)
            for c in made.values()
            for model, time, direction in db.execute(
                "select model, time, direction from examples where correction = ? order by model, time",
                [c.id],
            )
            if not any(r.id > c.id and r.start <= time < r.end for r in rivals[c.video, tag_key(c.tag)])
        ]
        taught = {tag_key(c.tag): c.tag for c in made.values() if c.present}
        return cls(tuple(made.values()), examples, taught)

    def admit(self, tags: Sequence[Tag]) -> list[Tag]:
        """The tags, with the filters overruled for those that were taught."""
        return [replace(tag, reason=None) if tag_key(tag.text) in self.taught else tag for tag in tags]

    def suggestions(self) -> list[Tag]:
        return [Tag(text, "suggested", source="correction") for text in self.taught.values()]

    def teach(self, engine: Engine, refiner: CheckedRefiner, tags: Sequence[Tag] = ()) -> CheckedRefiner:
        """The refiner, wrapped in one that knows the examples. It will be asked about the `tags`' cores."""
        if not self.examples:
            return refiner
        wrapper: CheckedRefiner = engine.build("refiner", "taught", base=refiner)
        cores = {tag_key(tag.text): tag.query for tag in tags}
        for extractor in engine.extractors:
            if usable := [example for example in self.examples if example.model == extractor.model]:
                shown = _collection(extractor.name, [e for e in usable if e.present], cores)
                wrapper.teach(shown, _collection(extractor.name, [e for e in usable if not e.present], cores))
                break
        return wrapper

    def apply(self, result: Result) -> Result:
        return corrected(result, self.corrections)


def _collection(name: str, examples: Sequence[Example], cores: Mapping[str, str]) -> Collection:
    if not examples:
        return Collection.empty()
    vectors = np.stack([example.vector for example in examples])
    return Collection(
        ids=[f"{example.video}@{example.time}" for example in examples],
        blocks={name: Block(vectors, model=examples[0].model)},
        tags=[(e.tag, cores.get(tag_key(e.tag), e.tag)) for e in examples],
        videos=[example.video for example in examples],
    )
