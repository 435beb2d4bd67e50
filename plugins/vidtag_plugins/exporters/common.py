"""What several exporters share: which places they show, and helpers for text and addresses."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from vidtag import Mention, Span, TagResult, VideoFacts, log, merge_spans, printable

Place = Span | Mention

KINDS = ("seen", "said", "written")
LEAD_IN_SECONDS, TAIL_SECONDS = 2.0, 1.5
"""What a cut keeps before and after spoken words, so that they are heard within their sentence."""
READING_SECONDS = 2.0
"""The least time in which a viewer can read a few words."""


@dataclass(kw_only=True)
class PlaceExporter:
    """The option of every exporter that shows where tags are seen, said and written."""

    only: str = "seen,said,written"
    """The kinds of evidence to use, with commas between."""

    def __post_init__(self) -> None:
        if not set(self.kinds) <= set(KINDS):
            raise ValueError(f"only must be one or more of {', '.join(KINDS)}, with commas between")

    @property
    def kinds(self) -> list[str]:
        return [kind.strip() for kind in self.only.split(",")]

    @property
    def kinds_in_words(self) -> str:
        """Such as "seen, said or written"."""
        *others, last = (kind for kind in KINDS if kind in self.kinds)
        return f"{', '.join(others)} or {last}" if others else last

    def places(self, tag: TagResult) -> list[Place]:
        return [place for place in tag.places if kind_of(place) in self.kinds]


@dataclass(kw_only=True)
class CuttingExporter(PlaceExporter):
    """The option of every exporter that cuts those places out of the video."""

    pad: float = 0.0
    """Seconds to keep before and after each place. Cuts that then meet are joined."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if not 0 <= self.pad < math.inf:
            raise ValueError("pad must be a number of seconds, from 0 up")

    def ranges_to_cut(self, places: Iterable[Place], duration: float) -> list[Span]:
        """The ranges that show the places, joined where they overlap. `duration` is the picture's."""
        ranges = (_range_to_cut(place, duration) for place in places)
        return merge_spans(_padded(span, self.pad, duration) for span in ranges)


def kind_of(place: Place) -> str:
    return place.kind if isinstance(place, Mention) else "seen"


def _padded(span: Span, seconds: float, duration: float) -> Span:
    """Padding stops at the end of the picture, but does not shorten what runs on past it."""
    return replace(
        span, start=max(0, span.start - seconds), end=max(span.end, min(span.end + seconds, duration))
    )


def _range_to_cut(place: Place, duration: float) -> Span:
    if isinstance(place, Span):
        return place
    if place.kind == "said":
        start, end = max(0, place.start - LEAD_IN_SECONDS), place.end + TAIL_SECONDS
    else:
        start, end = max(0, place.start), max(place.end, place.start + READING_SECONDS)
    sound_runs_on = place.end > duration
    return Span(start, end if sound_runs_on else min(end, duration), place.score)


def one_line(text: str) -> str:
    """A tag or title without line breaks, or any character that XML forbids."""
    return " ".join(printable(text).replace("\ufffe", " ").replace("\uffff", " ").split())


def address(video: VideoFacts) -> str:
    """The video's URL if it was downloaded, and otherwise its path."""
    return (video.url if is_web(video.source) else video.path) or video.source


def warn_if_fetched(video: VideoFacts, has_sound: bool = False) -> None:
    if is_web(video.source):
        log.warning(
            "This uses vidtag's own small copy of %s%s. "
            "For full quality, download the video and localize the file.",
            video.source,
            "" if has_sound else ", which may have no sound",
        )


def is_web(link: str | None) -> bool:
    return (link or "").lower().startswith(("http://", "https://"))


def save_text(path: Path, text: str) -> None:
    path.write_text(text, encoding="utf-8", errors="replace", newline="\n")
