"""All that the corrections mean for a run. It is a plain value, so it can be sent to a worker."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from sqlite_utils import Database

from vidtag.analysis import Analysis
from vidtag.arrays import unit
from vidtag.collection import Block, Collection
from vidtag.engine import Engine
from vidtag.errors import VidtagError, one_line
from vidtag.library import corrections, vectors
from vidtag.library.database import library_path, reading
from vidtag.library.overrides import Correction, corrected
from vidtag.library.upgrading import OpenedFile, upgrade_for_file, upgraded_corrections
from vidtag.refining import CheckedRefiner
from vidtag.result import Result
from vidtag.settings import Settings
from vidtag.tags import Tag, tag_key
from vidtag.video.clock import shifted
from vidtag.vocabulary import everyday_words

ALIKE_COSINE = 0.78
PEOPLE = ("person", "man", "woman", "child")
ANIMALS = ("animal", "cat", "dog")
PERSON_DEVIATIONS = 2.75
"""A picture may show a person if one of `PEOPLE` matches it this far above the everyday words."""


@dataclass(frozen=True, eq=False)
class Example:
    """A keyframe that does, or does not, show a tag."""

    tag: str
    present: bool
    video: str
    time: float
    shot: int
    block: Block
    """Its one row."""
    sha256: str | None = None
    """Of the file that it is from, if that is known."""
    likeness_to_rest: float | None = None
    """The median cosine of its correction's examples with the rest of their video."""


@dataclass(frozen=True)
class Lessons:
    corrections: Sequence[Correction] = ()
    examples: Sequence[Example] = ()
    notices: Sequence[str] = ()
    """For the result, if the corrections could not be read."""

    @classmethod
    def load(cls, settings: Settings, video: Path | None = None) -> Lessons:
        """The library's lessons for a run on the file `video`. If it is unusable, only a notice."""
        path = library_path(settings.library)
        try:
            if not (settings.corrections and path.exists()):
                return cls()
            file = upgrade_for_file(path, video) if video else None
            with reading(path) as db:
                return cls.read(db, file=file)
        except VidtagError as error:
            cause = str(error)
        except (OSError, ValueError, TypeError) as error:  # SQLite does not notice damage within a value
            cause = f"Cannot use the library {path} ({one_line(error)}). Check it, or restore a backup."
        return cls(notices=[f"Your corrections could not be read, so none were applied. {cause}"])

    @classmethod
    def read(cls, db: Database, tag: str | None = None, file: OpenedFile | None = None) -> Lessons:
        """The lessons about every tag, or about one. Those of an opened `file` are on the player's clock."""
        # There are any only if the library could not be written.
        upgraded = {c.id: c for c in upgraded_corrections(db, file)} if file else {}
        delays = {number: correction.picture_start or 0 for number, correction in upgraded.items()}
        stored = (upgraded.get(c.id, c) for c in corrections.read(db))
        made = {c.id: c for c in stored if tag is None or tag_key(c.tag) == tag_key(tag)}
        rivals: dict[tuple[str, str], list[Correction]] = {}
        for correction in made.values():
            rivals.setdefault((correction.video, tag_key(correction.tag)), []).append(correction)
        examples = [
            example
            for c in made.values()
            for example in _examples(db, c, delays.get(c.id, 0))
            if not any(
                r.id > c.id and r.start <= example.time < r.end for r in rivals[c.video, tag_key(c.tag)]
            )
        ]
        return cls(tuple(made.values()), examples)

    @property
    def taught(self) -> dict[str, str]:
        """By `tag_key`, the tags that some example shows."""
        return {tag_key(example.tag): example.tag for example in self.examples if example.present}

    def transferable(self, engine: Engine) -> Lessons:
        """Without the examples that must hold for their own range alone."""
        return replace(
            self, examples=[e for e in self.examples if _stands_out(e) and not _names_a_person(engine, e)]
        )

    def for_video(self, analysis: Analysis) -> Lessons:
        """With the examples from this very file, and no others, under the name that its keyframes have."""

        def name(example: Example) -> str:
            if example.sha256 == analysis.sha256:
                return analysis.fingerprint
            return example.sha256 or example.video

        return replace(self, examples=[replace(example, video=name(example)) for example in self.examples])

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
            if usable := [example for example in self.examples if example.block.model == extractor.model]:
                wrapper.teach(*_lesson(extractor.name, usable, cores))
                break
        return wrapper

    def apply(self, result: Result) -> Result:
        return corrected(replace(result, notices=(*result.notices, *self.notices)), self.corrections)


def _stands_out(example: Example) -> bool:
    return example.likeness_to_rest is None or example.likeness_to_rest < ALIKE_COSINE


def _names_a_person(engine: Engine, example: Example) -> bool:
    """Whether the example may show somebody, and its tag may be their name. Nobody is known by their face."""
    if not example.present or example.tag in everyday_words():
        return False
    block = example.block
    encoder = next((e for e in engine.extractors if e.reads_text and e.model == block.model), None)
    if encoder is None:
        return True
    views = block.vectors if block.regions is None else np.vstack([block.vectors, unit(block.regions[0])])
    usual = views @ encoder.embed_texts(everyday_words()).T
    person, animal = ((views @ encoder.embed_texts(words).T).max(axis=1) for words in (PEOPLE, ANIMALS))
    bar = usual.mean(axis=1) + PERSON_DEVIATIONS * usual.std(axis=1)
    return bool((person > np.maximum(bar, animal)).any())


def _examples(db: Database, correction: Correction, delay: float) -> Iterator[Example]:
    sql = "select likeness_to_rest from corrections where id = ?"
    (likeness,) = db.execute(sql, [correction.id]).fetchone()
    for time, shot, blob, model, dimensions, boxes in db.execute(
        "select time, shot, directions, model, dimensions, boxes from examples join models on model = id"
        " where correction = ? order by model, time",
        [correction.id],
    ):
        views = np.frombuffer(blob, np.int8).reshape(1, -1, dimensions)
        block = Block(unit(views[:, 0]), model=model)
        if views.shape[1] > 1:
            block = replace(block, regions=views[:, 1:], boxes=vectors.boxes_in(boxes))
        moment = shifted(time, delay) if delay else time
        yield Example(
            correction.tag,
            correction.present,
            correction.video,
            moment,
            shot,
            block,
            correction.sha256,
            likeness,
        )


def _lesson(
    name: str, examples: Sequence[Example], cores: Mapping[str, str]
) -> tuple[Collection, list[list[str]]]:
    """Each keyframe once, carrying the tags that it shows; and for each, the tags that it does not."""
    by_keyframe: dict[tuple[str, float], list[Example]] = {}
    for example in sorted(examples, key=lambda example: (example.video, example.time)):
        by_keyframe.setdefault((example.video, example.time), []).append(example)
    shown, rejected = (
        [
            [
                text
                for e in group
                if e.present == present
                for text in (e.tag, cores.get(tag_key(e.tag), e.tag))
            ]
            for group in by_keyframe.values()
        ]
        for present in (True, False)
    )
    firsts = [group[0] for group in by_keyframe.values()]
    return Collection(
        ids=[f"{video}@{time}" for video, time in by_keyframe],
        blocks={name: Block.joined([example.block for example in firsts])},
        tags=shown,
        videos=[example.video for example in firsts],
        shots=np.array([example.shot for example in firsts], dtype=np.intp),
        times=np.array([example.time for example in firsts]),
    ), rejected
