"""A tag's mentions: where a video says it or shows it in writing, with the words around it."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import takewhile

from vidtag.core.result import Mention
from vidtag.core.tags import Tag, tag_key
from vidtag.core.timed_text import TextKind, Transcript
from vidtag.scoring.matching.calibration import Weights, fitted_weights, probability
from vidtag.scoring.matching.index import Differences, Occurrence, TextIndex
from vidtag.scoring.matching.matcher import find_matches
from vidtag.scoring.matching.passages import passages
from vidtag.scoring.matching.words import is_unspaced, split_words
from vidtag.scoring.spans import merge_spans

MENTION_THRESHOLD = 0.5
POSSIBLE_THRESHOLD = 0.3
"""A match from here up to `MENTION_THRESHOLD` is only a possible mention."""
WORDS_QUOTED = 4
"""On each side of a match. In scripts without spaces, twice as many characters."""
WORDS_QUOTED_UNASKED = 2
"""The same for a suggestion."""
MERGED_WITHIN: dict[TextKind, float] = {"said": 0.0, "written": 1.0}
"""Seconds. Text on screen that goes and comes back this soon was only missed for a moment."""

_MOST_CHARACTERS_QUOTED = 40
_SHORTEST_SECONDS = 0.1
_TELLING_ZIPF = 4.7
"""A word that is commoner than this says little without the rest of its tag, as "world" of "world today"."""
_REMARK = re.compile(r"(?<=\S)\s*\([^()]*\)$")


class MentionFinder:
    """Looks tags up in one video's transcripts."""

    def __init__(self, transcripts: Sequence[Transcript], weights: Weights | None = None) -> None:
        self._transcripts = transcripts
        self._weights = weights or fitted_weights()

    def find(self, tag: Tag) -> tuple[list[Mention], list[Mention]]:
        """The tag's mentions in time order and, if it has none, any possible ones."""
        scored = [(match, probability(match.differences, self._weights)) for match in self.matches(tag)]
        if sure := self._mentions(scored, MENTION_THRESHOLD):
            return sure, []
        return [], self._mentions(scored, POSSIBLE_THRESHOLD)

    def find_to_suggest(self, tag: Tag) -> list[Mention]:
        """The mentions outside private strings. Only the best of each kind quotes words around the tag's.

        Nobody asked for these, and twenty suggestions that quoted freely would spell out the transcript.
        """
        scored = [
            (match, score)
            for match in self.matches(tag)
            if (score := probability(match.differences, self._weights)) >= MENTION_THRESHOLD
            and not any(map(self._is_private, range(match.first, match.last + 1)))
        ]
        best_first = sorted(scored, key=lambda pair: -pair[1])
        found: list[Mention] = []
        kinds_quoted = set()
        for match, score in best_first:
            kind = self.index.passages[match.first].kind
            found.append(self._mention(match, score, 0 if kind in kinds_quoted else WORDS_QUOTED_UNASKED))
            kinds_quoted.add(kind)
        return _merged(found)

    def matches(self, tag: Tag) -> list[Occurrence]:
        """Every run of words that may be the tag, however unlikely, with all that the calibration weighs."""
        matches = [
            match._replace(differences={**match.differences, **differences})
            for text, differences in self._wordings(tag)
            for match in find_matches(text, self.index)
        ]
        if not any(self._is_plain(match) for match in matches):
            return matches
        # A name that is on a slide is likelier to be what was misheard.
        return [
            match._replace(differences={**match.differences, "confirmed elsewhere": 1})
            if "inexact" in match.differences and self.index.passages[match.first].kind == "said"
            else match
            for match in matches
        ]

    def content_words(self, text: str) -> list[str]:
        return [word for word in split_words(text) if not self.index.language.is_function_word(word)]

    @cached_property
    def index(self) -> TextIndex:
        found = [passage for each in self._transcripts for passage in passages(each.kind, each.text.lines)]
        languages = (each.text.language for each in self._transcripts if each.text.lines)
        return TextIndex(found, next(filter(None, languages), None))

    def _wordings(self, tag: Tag) -> Iterator[tuple[str, Differences]]:
        """The tag as it is, as two words if it is a hashtag, and without its filler."""
        yield tag.text, {}
        words = split_words(tag.query)
        if len(words) == 1 and (divided := self.index.language.as_two_words(words[0])):
            yield divided, {"tag divided": 1}
        for core in dict.fromkeys([tag.query, _REMARK.sub("", tag.text)]):
            if tag_key(core) != tag_key(tag.text):
                yield core, {"filler left out": 1, "commonness of the core": self._commonness(core)}
            elif core != tag.text:
                yield core, {}

    def _commonness(self, text: str) -> float:
        """How far above `_TELLING_ZIPF` the text is, if it has no more than one word that carries meaning."""
        words = self.content_words(text)
        if len(words) > 1:
            return 0
        rarest = min(map(self.index.language.zipf, words or split_words(text)), default=0)
        return max(0, rarest - _TELLING_ZIPF)

    @staticmethod
    def _is_plain(match: Occurrence) -> bool:
        return match.differences.keys() <= {"inflected", "divided", "doubt about a short word"}

    def _mentions(self, scored: Sequence[tuple[Occurrence, float]], threshold: float) -> list[Mention]:
        return _merged([self._mention(match, score) for match, score in scored if score >= threshold])

    def _mention(self, match: Occurrence, score: float, words_quoted: int = WORDS_QUOTED) -> Mention:
        passage = self.index.passages[match.first]
        start = max(0.0, self.index.tokens[match.first].start)
        end = max(start + _SHORTEST_SECONDS, self.index.tokens[match.last].end)
        quote = self._quote(match, words_quoted)
        return Mention(passage.kind, round(start, 3), round(end, 3), round(score, 4), quote, passage.box)

    def _quote(self, match: Occurrence, words: int) -> str:
        """The matched words and a few on each side, within their passage and short of any private string."""
        tokens, passage = self.index.tokens, self.index.passages[match.first]
        reach = words * (2 if is_unspaced(tokens[match.first].key) else 1)
        earliest = tokens[match.first].first - _MOST_CHARACTERS_QUOTED
        latest = tokens[match.last].last + _MOST_CHARACTERS_QUOTED

        def may_be_quoted(row: int) -> bool:
            is_near = earliest <= tokens[row].first and tokens[row].last <= latest
            return self.index.passages[row] is passage and is_near and not self._is_private(row)

        before = range(match.first - 1, max(0, match.first - reach) - 1, -1)
        after = range(match.last + 1, min(len(tokens), match.last + reach + 1))
        first = min(takewhile(may_be_quoted, before), default=match.first)
        last = max(takewhile(may_be_quoted, after), default=match.last)
        text = passage.text[tokens[first].first : tokens[last].last]
        return " ".join(unicodedata.normalize("NFKC", text).split())

    def _is_private(self, row: int) -> bool:
        return self.index.passages[row].is_private(self.index.tokens[row])


def _merged(mentions: Sequence[Mention]) -> list[Mention]:
    """In time order, with those of one kind that run into each other made one."""
    merged = [
        mention
        for kind, gap in MERGED_WITHIN.items()
        for mention in merge_spans((each for each in mentions if each.kind == kind), gap)
    ]
    return sorted(merged, key=lambda mention: mention.start)
