"""What can be searched for: words, or a picture."""

from collections.abc import Sequence, Set
from pathlib import Path
from typing import Protocol

import numpy as np

from vidtag.core.analysis import Analysis
from vidtag.core.arrays import Floats
from vidtag.core.collection import Candidates, Collection, Scores
from vidtag.core.corrections import CorrectionSet
from vidtag.core.result import Evidence, Result, VideoFacts
from vidtag.core.tags import CANNOT_BE_JUDGED, Tag, require_short, tag_key
from vidtag.inputs.photos import load_image
from vidtag.plugins.checked import CheckedExtractor
from vidtag.plugins.engine import Engine
from vidtag.plugins.roles import roles
from vidtag.scoring.corrections import is_about
from vidtag.scoring.results import ScoredKeyframes
from vidtag.scoring.scorer import Scorer
from vidtag.scoring.selection import Thresholds
from vidtag.support.errors import VidtagError

PICTURE_THRESHOLD = 0.4
_EXAMPLES_SCANNED = 16


class Query(Protocol):
    """What a search needs in order to rank the videos, and then to score each."""

    extractor: CheckedExtractor
    vectors: Floats
    """Unit vectors. The videos that have a keyframe nearest to one of them are scored first."""
    words: str | None
    """What to look for in speech and writing, if anything."""
    corrected_videos: set[str]
    """Those in which a user has marked it as present. They are always scored."""

    def result(self, video: VideoFacts, analysis: Analysis) -> Result:
        """One video's result, with the query as its first tag."""


class TextQuery:
    """Words, which are filtered, scored and corrected just as `localize` does a tag."""

    def __init__(self, engine: Engine, text: str, corrections: CorrectionSet, kinds: Set[Evidence]) -> None:
        if not text.strip():
            raise VidtagError('The query is empty. Say what to look for, such as "dog on a beach".')
        require_short([text])
        self.extractor: CheckedExtractor = engine.build("feature", engine.candidates([]).text_block)
        self._scorer = Scorer(engine, engine.refiner(), corrections)
        [self.tag] = self._scorer.teaching.admit(engine.filter_tags([Tag(text.strip())]))
        if "seen" not in kinds and self.tag.reason is None:
            self.tag = self.tag.filtered(CANNOT_BE_JUDGED)  # so that no picture is scored
        self.words = self.tag.query if kinds - {"seen"} and not self.tag.is_dropped else None
        marked = [each for each in corrections.corrections if each.present and each.kind in kinds]
        self.corrected_videos = {c.video for c in marked if is_about(c, self.tag.text, self.tag.core)}
        self.vectors = self._vectors()

    @property
    def is_filtered(self) -> bool:
        """Whether there is nowhere left to look for it."""
        return not (len(self.vectors) or self.words or self.corrected_videos)

    def result(self, video: VideoFacts, analysis: Analysis) -> Result:
        has_vectors = self.extractor.name in analysis.blocks
        tag = self.tag if has_vectors or self.tag.reason else self.tag.filtered(CANNOT_BE_JUDGED)
        return self._scorer.result(video, analysis, [tag], Collection.empty())

    def _vectors(self) -> Floats:
        """The words' own, and those of the latest examples that show them. None for a filtered tag."""
        if self.tag.reason:
            return self.extractor.embed_texts([])
        shown = [
            example.block.vectors
            for example in self._scorer.teaching.examples
            if example.present
            and example.block.model == self.extractor.model
            and tag_key(example.tag) == tag_key(self.tag.text)
        ]
        return np.vstack([self.extractor.embed_texts([self.tag.query]), *shown[-_EXAMPLES_SCANNED:]])


class PictureQuery:
    """One or more pictures of a thing. Their look is searched for, as that of a taught name is."""

    def __init__(self, engine: Engine, paths: Sequence[Path]) -> None:
        usable = [e for e in engine.extractors if e.metric == "cosine" and not e.learns]
        if not usable:
            raise VidtagError("The library keeps no vectors of the chosen features. Use one such as siglip2.")
        self.extractor = usable[0]
        self.vectors = self.extractor.embed_images([load_image(path) for path in paths])
        self.words: str | None = None
        self.corrected_videos: set[str] = set()
        self._tag = Tag(paths[0].name)
        self._settings = engine.settings  # a method's own thresholds are on its refiner's scale
        self._candidates = Candidates([self._tag.text], profile=self.extractor.profile)
        blocks = {self.extractor.name: self.extractor.block(self.vectors)}
        examples = Collection(list(map(str, paths)), blocks, [self._candidates.tags] * len(paths))
        self._refiner = engine.build("refiner", roles().picture_refiner, base=_NoWords())
        self._refiner.learn_from(examples, [()] * len(paths), unknown=self._candidates.tags)
        self._refiner.fit(Collection.empty())

    def result(self, video: VideoFacts, analysis: Analysis) -> Result:
        keyframes = analysis.collection(self._candidates.tags)
        scores = self._refiner.score(keyframes, self._candidates)
        scored = ScoredKeyframes(keyframes, self._candidates, scores, Collection.empty())
        return scored.result(video, analysis.timeline, [self._tag], Thresholds.of(scores, self._settings), {})


class _NoWords:
    """The base of a search by picture, which has no words to score."""

    def fit(self, reference: Collection) -> None:
        pass

    def score(self, queries: Collection, candidates: Candidates) -> Scores:
        return Scores(np.zeros((len(queries), len(candidates)), np.float32), threshold=PICTURE_THRESHOLD)
