"""What can be searched for. A query gives vectors to scan with, and then scores the shortlist."""

from pathlib import Path
from typing import Protocol

import numpy as np
from sqlite_utils import Database

from vidtag.arrays import Floats, unit
from vidtag.collection import Collection, Scores
from vidtag.engine import Engine
from vidtag.errors import VidtagError
from vidtag.features import Extractor
from vidtag.library.lessons import Lessons
from vidtag.photos import load_image
from vidtag.tags import require_short

PICTURE_THRESHOLD = 0.75
_EXAMPLES_SCANNED = 16


class Query(Protocol):
    extractor: Extractor
    lessons: Lessons

    def cues(self, db: Database) -> Floats:
        """Unit vectors, near one of which every hit lies."""

    def score(self, keyframes: Collection) -> Scores:
        """One column of scores."""


class TextQuery:
    """Scored as `localize` scores a tag, corrections included."""

    def __init__(self, engine: Engine, text: str) -> None:
        if not text.strip():
            raise VidtagError('The query is empty. Say what to look for, such as "dog on a beach".')
        require_short([text])
        self.engine, self.text = engine, text
        self.refiner = engine.refiner()
        self.candidates = engine.candidates([text])
        self.extractor: Extractor = engine.build("feature", self.candidates.text_block)
        self.vector = self.candidates.vectors()
        self.lessons = Lessons()

    def cues(self, db: Database) -> Floats:
        if self.engine.settings.corrections:
            self.lessons = Lessons.read(db, self.text).transferable(self.engine)
        shown = [e for e in self.lessons.examples if e.present and e.block.model == self.extractor.model]
        return np.vstack([self.vector, *(e.block.vectors for e in shown[-_EXAMPLES_SCANNED:])])

    def score(self, keyframes: Collection) -> Scores:
        refiner = self.lessons.teach(self.engine, self.refiner)
        return refiner.fit(Collection.empty()).score(keyframes, self.candidates)


class PictureQuery:
    """Scored by the cosine with a keyframe, or with the part of it that is most alike."""

    def __init__(self, engine: Engine, path: Path) -> None:
        usable = [e for e in engine.extractors if e.metric == "cosine" and not e.learns]
        if not usable:
            raise VidtagError("The library keeps no vectors of the chosen features. Use one such as siglip2.")
        self.extractor = usable[0]
        self.vector = self.extractor.embed_images([load_image(path)])
        self.lessons = Lessons()

    def cues(self, db: Database) -> Floats:
        return self.vector

    def score(self, keyframes: Collection) -> Scores:
        block = keyframes.blocks[self.extractor.name]
        cosines = block.vectors @ self.vector.T
        if block.regions is not None:
            parts = np.stack([(unit(regions) @ self.vector.T).max(axis=0) for regions in block.regions])
            cosines = np.maximum(cosines, parts)
        return Scores(np.minimum(cosines, 1), "score", PICTURE_THRESHOLD)
