"""A section's title: its heading or, without one, its key phrase."""

import math
import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from vidtag.core.result import Result, TagResult
from vidtag.core.tags import Tag
from vidtag.scoring.phrases.content import VideoContent
from vidtag.scoring.phrases.phrases import phrase_key
from vidtag.scoring.phrases.screen import TextBlock
from vidtag.scoring.sections.sentences import sentences
from vidtag.scoring.sections.starts import ALL_ALONG, usual_length
from vidtag.scoring.suggesting.pictured import worth_as_tag
from vidtag.scoring.suggesting.suggester import TagJudge, unlisted_tag
from vidtag.scoring.suggesting.worded import worded_usefulness
from vidtag.support.private_strings import is_private

OWN_PHRASE_WORTH, OWN_WORD_WORTH = 1.0, 0.7
"""As a title, of the video's own tags."""
LEAST_WORTH = 0.05
"""Below this are "person", "text" and "statement"."""
LONGEST_TITLE = 70
"""Characters."""

_OPENING_SECONDS = 6.0
_OPENING_USES = 1.5
"""A section tends to say first what it is about, so a use there counts for this many more."""
_MUCH = 0.3
"""Of a section."""
_PICTURE_WEIGHT = 0.5
_BRACKETED_NUMBERING = re.compile(r"^\[[^\]]*\d[^\]]*\]\W*")
_TIGHT_NUMBERING = re.compile(r"^(\d+[.)])(?=[^\W\d])")


@dataclass(frozen=True)
class Titles:
    """Names the sections that start at `starts`. `judge` applies the filters to phrases."""

    result: Result
    content: VideoContent
    starts: Sequence[float]
    judge: TagJudge

    def final(self) -> Iterator[str]:
        """Each section's first choice that no earlier one has taken. Only a neighbour's is ruled out."""
        used: list[str] = []
        for number, all_choices in enumerate(self._all_choices, 1):
            choices = [title for title in all_choices if phrase_key(title) not in used[-1:]]
            new = (title for title in choices if phrase_key(title) not in used)
            title = next(new, choices[0] if choices else f"Part {number}")
            used.append(phrase_key(title))
            yield title[:1].upper() + title[1:] if title.split()[0].islower() else title

    def without_own_topic(self) -> list[float]:
        """The starts of the sections that nothing names, or that are best named as the one before is."""
        best = [phrase_key(choices[0]) if choices else None for choices in self._all_choices]
        return [
            start
            for start, (earlier, title) in zip(self.starts[1:], pairwise(best), strict=True)
            if title in (None, earlier)
        ]

    @cached_property
    def _all_choices(self) -> list[list[str]]:
        return [list(self._choices(row)) for row in range(len(self.starts))]

    def _choices(self, row: int) -> Iterator[str]:
        start, end = self._edges[row : row + 2]
        headings = [each for each in self.content.headings if self._heads(each, start, end)]
        headings.sort(key=lambda each: (not each.numbering, _shown(each, start, end) < _MUCH * (end - start)))
        yield from (_as_title(heading.text) for heading in headings)
        if self.content.speech and len(self.starts) > 2 and end - start < usual_length(self._edges[-1]):
            if row == 0:
                yield "Intro"
            elif row == len(self.starts) - 1 and self._has_farewell(start):
                yield "Outro"
        scores = self._key_phrases[row]
        best = sorted(scores, key=lambda tag: -scores[tag])[:10]
        judged = {tag.text: tag for tag in self.judge([tag for tag in best if tag.source])}
        yield from (tag.text for tag in best if not (tag.source and judged[tag.text].is_dropped))

    def _heads(self, heading: TextBlock, start: float, end: float) -> bool:
        """Whether it comes up early in the section, or stays for much of it, and is not there all along."""
        if heading.seconds >= ALL_ALONG * self._edges[-1] and len(self.starts) > 1:
            return False
        shown = _shown(heading, start, end)
        comes_up = start - 1 <= heading.start < min(start + max(2 * _OPENING_SECONDS, (end - start) / 4), end)
        return shown > _MUCH * (end - start) or (comes_up and shown >= heading.seconds / 2)

    def _has_farewell(self, start: float) -> bool:
        return any(sentence.closes and sentence.start >= start for sentence in sentences(self.content))

    @cached_property
    def _edges(self) -> list[float]:
        return [*self.starts, self.result.video.duration]

    @cached_property
    def _key_phrases(self) -> list[dict[Tag, float]]:
        """For each section, how well each phrase or tag would name it. A new phrase has a `source`."""
        scores: list[dict[Tag, float]] = [defaultdict(float) for _ in self.starts]
        for tag in self.result.tags:
            name = Tag(self._spelling(tag.core or tag.tag))
            own_worth = OWN_PHRASE_WORTH if " " in name.text else OWN_WORD_WORTH
            worth = own_worth if tag.origin == "video" else worth_as_tag(tag.tag)
            if worth >= LEAST_WORTH and not is_private(name.text):
                for row, presence in self._seen(tag).items():
                    scores[row][name] += _PICTURE_WEIGHT * worth * presence
                if tag.origin == "video" or not self.content.clauses:
                    for row, presence in self._used([each.start for each in tag.mentions]).items():
                        scores[row][name] += worth * presence
        for phrase in self.content.phrases.values():
            if (worth := worded_usefulness(phrase, self.content)) >= LEAST_WORTH:
                name = unlisted_tag(phrase)
                for row, presence in self._used([use.start for use in phrase.uses]).items():
                    scores[row][name] = math.sqrt(worth) * presence
        return scores

    def _spelling(self, tag: str) -> str:
        """Tags are mostly typed in lower case, and the video may know that it is "CSS"."""
        phrase = self.content.phrases.get(phrase_key(tag))
        return phrase.text if phrase and tag == phrase.text.lower() else tag

    def _used(self, times: Sequence[float]) -> dict[int, float]:
        """By section: how much a phrase is used there, times the share of all its uses that this is."""
        counts: dict[int, float] = {}
        for time in sorted(times):
            row = max(0, bisect_right(self.starts, time + 0.05) - 1)
            start, end = self._edges[row : row + 2]
            is_in_opening = time < start + max(_OPENING_SECONDS, (end - start) / 8)
            counts[row] = counts.get(row, _OPENING_USES * is_in_opening) + 1
        return {row: math.sqrt(count) * count / sum(counts.values()) for row, count in counts.items()}

    def _seen(self, tag: TagResult) -> dict[int, float]:
        """By section: the share of it that shows the tag, and more if the other sections do not."""
        seconds: dict[int, float] = defaultdict(float)
        for span in tag.spans:
            for row in range(
                max(0, bisect_right(self.starts, span.start) - 1), bisect_right(self.starts, span.end)
            ):
                seconds[row] += min(span.end, self._edges[row + 1]) - max(span.start, self._edges[row])
        shares = {
            row: each / (self._edges[row + 1] - self._edges[row]) for row, each in seconds.items() if each > 0
        }
        return {
            row: share * math.sqrt(share / sum(shares.values()))
            for row, share in shares.items()
            if share > 0.15
        }


def _shown(heading: TextBlock, start: float, end: float) -> float:
    return min(heading.end, end) - max(heading.start, start)


def _as_title(heading: str) -> str:
    text = _TIGHT_NUMBERING.sub(r"\1 ", _BRACKETED_NUMBERING.sub("", heading) or heading)
    return text if len(text) <= LONGEST_TITLE else text[:LONGEST_TITLE].rsplit(" ", 1)[0] + "…"
