"""Adds what is said and written to a result's suggestions, and puts the most useful first."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from vidtag.core.result import Evidence, Mention, Result, TagResult
from vidtag.core.tag_list import LEAST_USEFULNESS
from vidtag.core.tags import CANNOT_BE_JUDGED, Tag
from vidtag.scoring.phrases.content import VideoContent
from vidtag.scoring.phrases.phrases import Phrase, Use, phrase_key
from vidtag.scoring.suggesting.pictured import pictured_usefulness
from vidtag.scoring.suggesting.worded import worded_usefulness
from vidtag.scoring.text import VideoText
from vidtag.scoring.verdicts import with_tags

MOST_WORDED = 20
"""Suggestions from speech and writing, unless the vocabulary is closed."""
MOST_COMPARED = 40
"""Phrases whose meaning is compared with the pictures. Each takes a twentieth of a second, once."""
LISTED_USEFULNESS = 0.25
"""What it adds that Wikipedia, a related video or the user's own vocabulary names the phrase too."""
ECHO_SHARE = 0.8
"""What is left of a phrase's usefulness if a better one has a word of it."""
UNSPOKEN_SHARE = 0.6
"""What is left of a pictured thing's usefulness if a video with `_TALKATIVE` words never speaks of it."""

_TALKATIVE = 100
_MOST_FILTERED = 200

TagJudge = Callable[[Sequence[Tag]], Sequence[Tag]]
"""Applies the filters."""


@dataclass(frozen=True)
class Suggester:
    """Works on the result that the pictures gave."""

    content: VideoContent
    proposed: Sequence[Tag]
    """The tags that may be suggested, whether or not they are looked for in pictures."""
    judge: TagJudge
    is_closed: bool = False
    """Whether only the proposed tags may be suggested."""
    picture_fit: Callable[[Sequence[str]], list[float]] | None = None
    """Says how well each phrase suits the pictures, if a model that reads text is in use."""

    def extended(self, result: Result, text: VideoText) -> Result:
        own = [tag for tag in result.tags if tag.origin == "video"]
        pictured = {tag.tag: self._rated(tag, result) for tag in (*result.suggested, *result.near_misses)}
        usefulness = self._usefulness(self._allowed(own), pictured)
        worded = {}
        chosen = list(self._chosen(usefulness, own, text))
        for rank, (phrase, mentions) in enumerate(chosen):
            is_echo = any(_share_a_word(phrase, earlier) for earlier, _ in chosen[:rank])
            tag = self._tag(phrase)
            in_pictures: list[Evidence] = ["seen"] if tag.reason is None else []
            worded[tag.text] = replace(
                pictured.get(tag.text, TagResult(tag.text, "suggested", "mentioned", source=tag.source)),
                mentions=tuple(mentions),
                checked=(*in_pictures, *text.kinds_checked(tag)),
                usefulness=round(usefulness[phrase.key] * (ECHO_SHARE if is_echo else 1), 3),
            )
        return with_tags(result, [*own, *(pictured | worded).values()])

    def _rated(self, tag: TagResult, result: Result) -> TagResult:
        """A tag that the user taught is not rated, and nor are votes, which say nothing of time on screen."""
        if result.scale != "probability" or tag.source == "correction":
            return tag
        usefulness = pictured_usefulness(tag.tag, tag.scores, result.keyframes)
        if phrase_key(tag.tag) not in self.content.phrases:
            usefulness *= 1 - (1 - UNSPOKEN_SHARE) * min(1, self.content.term_count / _TALKATIVE)
        return replace(tag, usefulness=round(usefulness, 3))

    def _allowed(self, own: Sequence[TagResult]) -> list[Phrase]:
        """The likeliest phrases that are more than pieces of the video's own tags, and pass the filters."""
        taken = {phrase_key(text) for tag in own for text in (tag.tag, tag.core or tag.tag)}
        phrases = [phrase for key, phrase in self.content.phrases.items() if key not in taken]
        if self.is_closed:
            return [phrase for phrase in phrases if phrase.key in self._proposed]
        phrases.sort(
            key=lambda each: (each.key not in self.content.listed, -worded_usefulness(each, self.content))
        )
        new = [each for each in phrases[:_MOST_FILTERED] if not all(is_within(use, own) for use in each.uses)]
        judged = self.judge([self._tag(phrase) for phrase in new if phrase.key not in self._proposed])
        dropped = {tag.text for tag in judged if tag.is_dropped}
        return [phrase for phrase in new if self._tag(phrase).text not in dropped][:MOST_COMPARED]

    def _usefulness(self, phrases: Sequence[Phrase], pictured: Mapping[str, TagResult]) -> dict[str, float]:
        """By each phrase's key. Its words, the pictures and a list may each make it useful."""
        texts = [self._tag(phrase).text for phrase in phrases]
        fits = self.picture_fit(texts) if self.picture_fit else [0.0] * len(texts)
        usefulness = {}
        for phrase, text, fit in zip(phrases, texts, fits, strict=True):
            seen = pictured.get(text)
            chances = (
                worded_usefulness(phrase, self.content, fit),
                (seen.usefulness or 0) * (seen.best_score or 0) if seen else 0,
                LISTED_USEFULNESS if phrase.key in self.content.listed else 0,
            )
            usefulness[phrase.key] = 1 - math.prod(1 - chance for chance in chances)
        return usefulness

    def _chosen(
        self, usefulness: Mapping[str, float], own: Sequence[TagResult], text: VideoText
    ) -> Iterator[tuple[Phrase, list[Mention]]]:
        """The listed phrases and then the best, each of which adds to those before it."""
        phrases: list[Phrase] = []
        tags = list(own)
        useful = (key for key in usefulness if usefulness[key] >= LEAST_USEFULNESS)
        for key in sorted(useful, key=lambda key: (key not in self.content.listed, -usefulness[key])):
            if len(phrases) == MOST_WORDED and not self.is_closed:
                return
            phrase = self.content.phrases[key]
            is_wanted = self.is_closed or _adds_to(phrase, phrases, tags)
            if is_wanted and (mentions := text.mentions_to_suggest(self._tag(phrase))):
                phrases.append(phrase)
                tags.append(TagResult(phrase.text, "suggested", "mentioned", mentions=tuple(mentions)))
                yield phrase, mentions

    def _tag(self, phrase: Phrase) -> Tag:
        return self._proposed.get(phrase.key) or unlisted_tag(phrase)

    @cached_property
    def _proposed(self) -> dict[str, Tag]:
        return {phrase_key(tag.text): tag for tag in reversed(self.proposed)}


def unlisted_tag(phrase: Phrase) -> Tag:
    """The phrase as a suggestion that is not looked for in pictures."""
    is_said = any(use.clause.kind == "said" for use in phrase.uses)
    return Tag(phrase.text, "suggested", reason=CANNOT_BE_JUDGED, source="speech" if is_said else "screen")


def _adds_to(phrase: Phrase, chosen: Sequence[Phrase], tags: Sequence[TagResult]) -> bool:
    """Whether it is used apart from the others, or often around one, as "graph theory" is around "graph"."""
    is_repeated = len({round(use.start) for use in phrase.uses if use.is_whole}) > 1
    rivals = [other for other in chosen if not (is_repeated and other.key in phrase.key)]
    return any(not (is_within(use, tags) or any(map(use.overlaps, rivals))) for use in phrase.uses)


def _share_a_word(phrase: Phrase, other: Phrase) -> bool:
    words, others = ({phrase_key(t.key) for t in each.terms if t.part != "link"} for each in (phrase, other))
    return not words.isdisjoint(others)


def is_within(use: Use, tags: Sequence[TagResult]) -> bool:
    """Whether the words are only a piece of a mention of one of the tags, or that tag misheard."""
    if use.clause.kind == "said":
        mentions = (each for tag in tags for each in (*tag.mentions, *tag.possible_mentions))
        return any(
            m.kind == "said" and m.start <= round(use.start, 3) and round(use.end, 3) <= m.end
            for m in mentions
        )
    key = phrase_key(use.text)
    mentions = (each for tag in tags if key in phrase_key(tag.tag) for each in tag.mentions)
    return any(m.kind == "written" and m.start < use.end and use.start < m.end for m in mentions)
