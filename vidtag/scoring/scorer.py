"""Scoring tags on an analysed video, under a user's corrections."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from vidtag.core.analysis import Analysis
from vidtag.core.collection import Collection, Scores
from vidtag.core.corrections import CorrectionSet
from vidtag.core.result import Result, VideoFacts
from vidtag.core.tags import Tag, distinct, visual_queries
from vidtag.plugins.checked import CheckedRefiner
from vidtag.plugins.engine import Engine
from vidtag.scoring.close_ups import with_close_ups
from vidtag.scoring.corrections import corrected
from vidtag.scoring.lettering import discount_lettering
from vidtag.scoring.results import ScoredKeyframes
from vidtag.scoring.selection import Thresholds
from vidtag.scoring.teaching import Teaching, without_unjudged
from vidtag.scoring.text import VideoText


class Scorer:
    """Gives the result for any number of videos. `localize` and `search` share it, and so agree."""

    def __init__(self, engine: Engine, refiner: CheckedRefiner, corrections: CorrectionSet) -> None:
        self.engine = engine
        self.refiner = refiner
        self.corrections = corrections
        self.teaching = Teaching(engine, refiner, corrections.examples)

    def result(
        self,
        video: VideoFacts,
        analysis: Analysis,
        tags: Sequence[Tag],
        reference: Collection,
        examples: Collection | None = None,
        suggest: Callable[[Result, VideoText], Result] = lambda result, text: result,
    ) -> Result:
        """The verdicts on `tags`, which have been filtered and admitted, with `reference` as the photos.

        `examples` are the photos that may teach the tags that found them. `suggest` may add to the
        suggestions, before the corrections are applied.
        """
        refiner, tags = self.teaching.prepare(tags, examples or Collection.empty())
        keyframes = analysis.collection(visual_queries(tag for tag in tags if tag.origin == "video"))
        candidates = self.engine.candidates(distinct(visual_queries(tags)))
        candidates = replace(candidates, broad=self.engine.settings.vocabulary is None)
        extractor = self.engine.build("feature", candidates.text_block) if candidates.encoders else None
        candidates = with_close_ups(candidates, analysis, self.engine)
        refiner.fit(reference)
        # A library may have a video's text without vectors of this model.
        scores = Scores(np.empty((len(keyframes), 0)), threshold=0.5)
        if keyframes.blocks:
            scores = refiner.score(keyframes, candidates)
        thresholds = Thresholds.of(scores, self.engine.choices)
        tags = without_unjudged(tags, scores)
        own = [tag for tag in tags if tag.origin == "video"]

        text = VideoText(analysis)
        scored = ScoredKeyframes(keyframes, candidates, scores, reference)
        if extractor:
            scored = discount_lettering(scored, analysis, text, tags, thresholds, refiner, extractor)
        evidence = {tag: text.evidence(tag) for tag in own if not tag.is_dropped}
        result = scored.result(video, analysis.timeline, tags, thresholds, evidence)
        result = replace(result, notices=tuple(scores.notices))
        if scores.neighbours is not None:
            result = replace(result, settings={"neighbours": scores.neighbours.shape[1]})
        return corrected(suggest(result, text), self.corrections.corrections)
