"""What a video's speech and writing say of each tag, and whether they could have said it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from vidtag.core.analysis import Analysis
from vidtag.core.result import Mention
from vidtag.core.tags import Tag
from vidtag.core.timed_text import TextKind

if TYPE_CHECKING:
    from vidtag.scoring.matching.mentions import MentionFinder


@dataclass(frozen=True)
class TextEvidence:
    """What speech and writing have of one tag."""

    mentions: Sequence[Mention] = ()
    possible_mentions: Sequence[Mention] = ()
    checked: Sequence[TextKind] = ()


class VideoText:
    """One video's transcripts, to look tags up in."""

    def __init__(self, analysis: Analysis) -> None:
        self._transcripts = analysis.transcripts
        self._evidence: dict[Tag, TextEvidence] = {}

    @property
    def has_writing(self) -> bool:
        return any(each.kind == "written" and each.text.lines for each in self._transcripts)

    def evidence(self, tag: Tag) -> TextEvidence:
        if tag not in self._evidence:
            has_lines = any(each.text.lines for each in self._transcripts)
            mentions, possible = self._finder.find(tag) if has_lines else ([], [])
            self._evidence[tag] = TextEvidence(mentions, possible, self.kinds_checked(tag))
        return self._evidence[tag]

    def mentions_to_suggest(self, tag: Tag) -> list[Mention]:
        """Its mentions as a suggestion may show them: none in a private string, and few words quoted."""
        return self._finder.find_to_suggest(tag)

    def written_words(self, tag: Tag) -> list[Mention]:
        """Where the tag, or any word of it that carries meaning, is written."""
        tags = [tag, *map(Tag, self._finder.content_words(tag.query))]
        return [
            mention for each in tags for mention in self.evidence(each).mentions if mention.kind == "written"
        ]

    @cached_property
    def _finder(self) -> "MentionFinder":
        from vidtag.scoring.matching.mentions import MentionFinder  # slow, and many videos have no text

        return MentionFinder(self._transcripts)

    def kinds_checked(self, tag: Tag) -> list[TextKind]:
        """The kinds of text that were read in full, by a source that could have read this tag."""
        complete = [each for each in self._transcripts if not each.text.problem]
        return sorted({each.kind for each in complete if _is_in_scripts(tag.text, each.text.scripts)})


def _is_in_scripts(text: str, scripts: Sequence[str] | None) -> bool:
    if scripts is None or (text.isascii() and "Latin" in scripts):
        return True
    import regex

    readable = "".join(rf"\p{{{script}}}" for script in (*scripts, "Common"))
    return not regex.search(rf"[\p{{L}}--[{readable}]]", text, regex.VERSION1)
