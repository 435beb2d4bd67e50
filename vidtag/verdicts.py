"""From a refiner's scores to each tag's part of the result."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from vidtag.arrays import Floats, Ints, Mask
from vidtag.collection import Candidates, Collection, Scores
from vidtag.result import Keyframe, Span, TagResult
from vidtag.spans import find_spans, with_spans
from vidtag.tags import Origin, Tag, tag_key

SUGGESTIONS_KEPT = 40
"""How many suggestions of a keyframe keep their scores, at most."""
HOPELESS = {"probability": 0.05, "votes": 0.5, "score": -np.inf}
SYNONYM_COSINE = 0.94
"""Words this close are synonyms, or rivals for one thing, such as "coffee" and "tea"."""
VOTERS_NAMED = 5


def without_synonyms(best: Ints, seen: Ints, vectors: Floats) -> Ints:
    """The rows of `best` that mean something else than every row of `seen` and every earlier one."""
    rivals = vectors[np.concatenate([seen, best])]
    alike = np.tril(rivals @ rivals.T > SYNONYM_COSINE, k=-1)
    return best[~alike[len(seen) :].any(axis=1)]


@dataclass(frozen=True)
class Judge:
    keyframes: Sequence[Keyframe]
    queries: Collection
    reference: Collection
    candidates: Candidates
    scores: Scores
    thresholds: Mapping[Origin, float]

    def results(self, tags: Sequence[Tag]) -> list[TagResult]:
        """A result for each of the video's tags, and for each suggestion that is not hopeless."""
        columns = {tag_key(query): column for column, query in enumerate(self.candidates.tags)}
        results = []
        for tag in tags:
            result = TagResult(
                tag.text, tag.origin, "filtered", reason=tag.reason, core=tag.core, source=tag.source
            )
            if tag.reason is None:
                column = columns[tag_key(tag.query)]
                rows = np.flatnonzero(self._kept[:, column])
                scores = dict(zip(rows.tolist(), self._values[rows, column].tolist(), strict=True))
                spans = find_spans(scores, self.keyframes, self.thresholds[tag.origin])
                result = with_spans(
                    replace(result, scores=scores), [self._explained(s, column) for s in spans]
                )
            if tag.origin == "video" or result.scores:
                results.append(result)
        return results

    @cached_property
    def _values(self) -> Floats:
        values = self.scores.values.astype(np.float64)
        return values.round(4, out=values)

    @cached_property
    def _kept(self) -> Mask:
        """Queries x candidates: the scores that the result keeps."""
        kept = self.queries.carries(self.candidates.tags)
        floor = min(HOPELESS[self.scores.scale], self.thresholds["suggested"])
        vectors = self.candidates.vectors() if self.candidates.broad and self.candidates.encoders else None
        for row, values in enumerate(self._values):
            hopeful = np.flatnonzero((values >= floor) & ~kept[row])
            best: Ints = hopeful[np.argsort(-values[hopeful], kind="stable")[:SUGGESTIONS_KEPT]]
            if vectors is not None:
                seen = np.flatnonzero(kept[row] & (values >= self.thresholds["video"]))
                best = without_synonyms(best, seen, vectors)
            kept[row, best] = True
        return kept

    @cached_property
    def _photo_tags(self) -> list[set[str]]:
        return [set(map(tag_key, tags)) for tags in self.reference.tags]

    def _explained(self, span: Span, column: int) -> Span:
        assert span.keyframe is not None
        boxes = next((block.boxes for block in self.queries.blocks.values() if block.boxes), ())
        if boxes and self.scores.regions is not None:
            span = replace(span, region=boxes[self.scores.regions[span.keyframe, column]])
        if self.scores.neighbours is not None:
            key = tag_key(self.candidates.tags[column])
            voters = [
                row
                for row in self.scores.neighbours[span.keyframe]
                if row >= 0 and key in self._photo_tags[row]
            ]
            span = replace(span, photos=tuple(self.reference.ids[row] for row in voters[:VOTERS_NAMED]))
        return span
