"""Words with times: what is said in a video, and what is written on its screen."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

from vidtag.core.geometry import Box

TextKind = Literal["said", "written"]


@dataclass(frozen=True)
class Word:
    """One spoken word."""

    text: str
    """With the space that comes before it, if its script has one."""
    start: float
    end: float
    confidence: float = 1.0


@dataclass(frozen=True)
class Line:
    """A sentence or caption that is said, or a line of text for as long as it stays on screen."""

    text: str
    start: float
    end: float
    confidence: float = 1.0
    """From 0 to 1: how sure the source is that it read or heard right."""
    words: tuple[Word, ...] = ()
    """The same text word by word, if the source knows when each is said."""
    box: Box | None = None
    """Where written text is."""

    @classmethod
    def from_dict(cls, fields: Mapping[str, Any]) -> "Line":
        words = tuple(Word(**word) for word in fields["words"])
        return cls(**{**fields, "words": words, "box": fields["box"] and tuple(fields["box"])})


@dataclass(frozen=True)
class TimedText:
    """One text source's answer for one video. No lines means that there is nothing to hear, or to read."""

    lines: tuple[Line, ...] = ()
    """Times are seconds on the player's clock."""
    language: str | None = None
    """A code such as "en"."""
    problem: str | None = None
    """A sentence on what could not be heard or read, if the lines cover only part of the video."""
    scripts: tuple[str, ...] | None = None
    """The only scripts that the source can read, by their Unicode names, such as "Latin". None means all."""


@dataclass(frozen=True)
class Transcript:
    """A source's timed text as vidtag keeps it, with the source's name and kind."""

    source: str
    kind: TextKind
    text: TimedText

    def to_json(self) -> str:
        return json.dumps(self, default=vars)

    @classmethod
    def from_json(cls, document: str | bytes) -> "Transcript":
        fields = json.loads(document)
        text = fields["text"]
        lines = tuple(map(Line.from_dict, text["lines"]))
        scripts = None if text["scripts"] is None else tuple(text["scripts"])
        return cls(
            fields["source"], fields["kind"], TimedText(lines, text["language"], text["problem"], scripts)
        )
