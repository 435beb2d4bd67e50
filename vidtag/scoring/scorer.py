"""Scoring tags on an analysed video, under a user's corrections."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from vidtag.core.analysis import Analysis
from vidtag.core.collection import Collection, Scores
from vidtag.core.corrections import CorrectionSet, Example
from vidtag.core.result import Result, VideoFacts
from vidtag.core.tags import Tag, distinct, tag_key, visual_queries
from vidtag.plugins.checked import CheckedRefiner
from vidtag.plugins.engine import Engine
from vidtag.scoring.close_ups import close_ups_of
from vidtag.scoring.corrections import corrected
from vidtag.scoring.examples import as_collection, transferable
from vidtag.scoring.lettering import discount_lettering
from vidtag.scoring.results import ScoredKeyframes
from vidtag.scoring.selection import Thresholds
from vidtag.scoring.text import VideoText


class Scorer:
    """Gives the result for any number of videos. `localize` and `search` share it, and so agree."""

    def __init__(self, engine: Engine, refiner: CheckedRefiner, corrections: CorrectionSet) -> None:
        self.engine = engine
        self.refiner = refiner
        self.corrections = corrections

    @cached_property
    def examples(self) -> list[Example]:
        """Those that the refiner learns from: the first extractor's that has any."""
        usable = (transferable(self.corrections.examples, extractor) for extractor in self.engine.extractors)
        return next(filter(None, usable), [])

    @cached_property
    def taught(self) -> dict[str, str]:
        """By `tag_key`, the tags that some example shows."""
        return {tag_key(example.tag): example.tag for example in self.examples if example.present}

    def admit(self, tags: Sequence[Tag]) -> list[Tag]:
        """The tags, with the filters overruled for those that were taught."""
        return [
            replace(tag, reason=None, general=False) if tag_key(tag.text) in self.taught else tag
            for tag in tags
        ]

    def result(
        self, video: VideoFacts, analysis: Analysis, tags: Sequence[Tag], reference: Collection
    ) -> Result:
        """The verdicts on `tags`, which have been filtered and admitted, with `reference` as the photos."""
        own = [tag for tag in tags if tag.origin == "video"]
        keyframes = analysis.collection(visual_queries(own))
        candidates = self.engine.candidates(distinct(visual_queries(tags)))
        candidates = replace(candidates, broad=self.engine.settings.vocabulary is None)
        extractor = self.engine.build("feature", candidates.text_block) if candidates.encoders else None
        if extractor:
            candidates = replace(candidates, close_ups=close_ups_of(analysis, extractor))
        refiner = self._taught_refiner(tags).fit(reference)
        # A library may have a video's text without vectors of this model.
        scores = Scores(np.empty((len(keyframes), 0)), threshold=0.5)
        if keyframes.blocks:
            scores = refiner.score(keyframes, candidates)
        thresholds = Thresholds.of(scores, self.engine.choices)

        text = VideoText(analysis)
        scored = ScoredKeyframes(keyframes, candidates, scores, reference)
        if extractor:
            scored = discount_lettering(scored, analysis, text, tags, thresholds, refiner, extractor)
        evidence = {tag: text.evidence(tag) for tag in own if not tag.is_dropped}
        result = scored.result(video, analysis.timeline, tags, thresholds, evidence)
        result = replace(result, notices=tuple(scores.notices))
        if scores.neighbours is not None:
            result = replace(result, settings={"neighbours": scores.neighbours.shape[1]})
        return corrected(result, self.corrections.corrections)

    def _taught_refiner(self, tags: Sequence[Tag]) -> CheckedRefiner:
        """The refiner, inside the one that learns from examples if there are any."""
        name = self.engine.choices.correction_refiner
        if not (self.examples and name):
            return self.refiner
        model = self.examples[0].block.model
        block_name = next(extractor.name for extractor in self.engine.extractors if extractor.model == model)
        cores = {tag_key(tag.text): tag.core for tag in tags if tag.core}
        examples, rejected = as_collection(self.examples, block_name, cores)
        wrapper = self.engine.correction_refiner(self.refiner)
        wrapper.learn_from(examples, rejected, self._unknown_to_the_model(tags))
        return wrapper

    def _unknown_to_the_model(self, tags: Sequence[Tag]) -> list[str]:
        """The taught tags that the filters would drop, such as a pet's name. Their words say nothing."""
        taught = [tag for tag in tags if tag_key(tag.text) in self.taught]
        judged = self.engine.filter_tags([Tag(tag.text, tag.origin) for tag in taught])
        return [tag.query for tag, again in zip(taught, judged, strict=True) if again.reason]
