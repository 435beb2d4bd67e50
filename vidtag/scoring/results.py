"""From the scores of a video's keyframes to its result. `localize` and `search` both end here."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from vidtag.core.analysis import Timeline
from vidtag.core.collection import Candidates, Collection, Scores
from vidtag.core.geometry import Box
from vidtag.core.result import Evidence, Result, Span, TagResult, VideoFacts
from vidtag.core.tags import Tag, tag_key
from vidtag.scoring.selection import Thresholds, select_tags
from vidtag.scoring.text import TextEvidence
from vidtag.scoring.verdicts import at_threshold

VOTERS_NAMED = 5


@dataclass(frozen=True)
class ScoredKeyframes:
    """A refiner's scores for one video, with all that it was given."""

    keyframes: Collection
    candidates: Candidates
    scores: Scores
    reference: Collection

    def result(
        self,
        video: VideoFacts,
        timeline: Timeline,
        tags: Sequence[Tag],
        thresholds: Thresholds,
        text: Mapping[Tag, TextEvidence],
    ) -> Result:
        """A verdict for each of the video's own tags, and the suggestions that are worth reporting."""
        scores = self._scores_by_column(thresholds)
        undecided = []
        for tag in tags:
            is_visual = tag.reason is None
            own_scores = scores[self.column_of(tag)] if is_visual else {}
            if tag.origin == "video" or own_scores:
                undecided.append(_undecided(tag, own_scores, text.get(tag, TextEvidence())))
        blank = Result(video, timeline.shots, tuple(undecided), timeline.keyframes, scale=self.scores.scale)
        blank = replace(blank, unsure_threshold=self.scores.unsure_threshold)
        decided = at_threshold(blank, thresholds.own, thresholds.suggested)
        return replace(decided, tags=tuple(map(self._with_evidence, decided.tags)))

    def column_of(self, tag: Tag) -> int:
        """The place among the candidates of a tag that passed the filters."""
        return self._columns[tag_key(tag.query)]

    def _scores_by_column(self, thresholds: Thresholds) -> dict[int, dict[int, float]]:
        """For each candidate, the scores that the result keeps, by keyframe."""
        selections = select_tags(
            self.keyframes, self.candidates, self.scores, thresholds, drop_synonyms=self.candidates.broad
        )
        by_column: dict[int, dict[int, float]] = defaultdict(dict)
        for row, selection in enumerate(selections):
            for column, score in selection.scores.items():
                by_column[column][row] = score
        return by_column

    def _with_evidence(self, tag: TagResult) -> TagResult:
        key = tag_key(tag.core or tag.tag)
        regions = self._regions(key, tag.scores)
        spans = tuple(self._explained(span, key, regions) for span in tag.spans)
        return replace(tag, spans=spans, regions=regions)

    def _regions(self, key: str, rows: Iterable[int]) -> dict[int, Box]:
        """The part of each of these keyframes that matched the tag best."""
        boxes = next((block.boxes for block in self.keyframes.blocks.values() if block.boxes), ())
        if not boxes or self.scores.regions is None:
            return {}
        return {row: boxes[self.scores.regions[row, self._columns[key]]] for row in rows}

    def _explained(self, span: Span, key: str, regions: Mapping[int, Box]) -> Span:
        """The span with the region that matched, and the photos that voted for it."""
        assert span.keyframe is not None
        span = replace(span, region=regions.get(span.keyframe))
        if examples := self.scores.examples.get(self.candidates.tags[self._columns[key]]):
            return replace(span, photos=tuple(examples[:VOTERS_NAMED]))
        if self.scores.neighbours is not None:
            neighbours = [row for row in self.scores.neighbours[span.keyframe] if row >= 0]
            voters = [row for row in neighbours if key in self._photo_tags[row]]
            span = replace(span, photos=tuple(self.reference.ids[row] for row in voters[:VOTERS_NAMED]))
        return span

    @cached_property
    def _columns(self) -> dict[str, int]:
        return {tag_key(tag): column for column, tag in enumerate(self.candidates.tags)}

    @cached_property
    def _photo_tags(self) -> list[set[str]]:
        return [set(map(tag_key, tags)) for tags in self.reference.tags]


def _undecided(tag: Tag, scores: Mapping[int, float], text: TextEvidence) -> TagResult:
    """The tag with all its evidence but its spans. Its verdict is still to be given."""
    in_pictures: list[Evidence] = ["seen"] if tag.reason is None else []
    return TagResult(
        tag=tag.text,
        origin=tag.origin,
        verdict="not-seen",
        reason=tag.reason,
        core=tag.core,
        source=tag.source,
        scores=scores,
        mentions=tuple(text.mentions),
        possible_mentions=tuple(text.possible_mentions),
        checked=(*in_pictures, *text.checked),
        general=tag.general,
    )
