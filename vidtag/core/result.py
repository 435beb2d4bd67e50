"""What vidtag says about one video. `docs/results.md` describes its JSON form."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, fields, is_dataclass
from pathlib import Path
from typing import Any, Literal, get_args

from vidtag.core.geometry import Box
from vidtag.core.media import Photo
from vidtag.core.tag_list import TagList
from vidtag.core.tags import Origin
from vidtag.core.timed_text import TextKind, Transcript
from vidtag.support.errors import VidtagError, unknown
from vidtag.support.files import read_text

SCHEMA = 2

Verdict = Literal["seen", "mentioned", "unsure", "not-seen", "filtered"]
Evidence = Literal["seen", "said", "written"]
Scale = Literal["probability", "votes", "score"]


def require_on_scale(scale: Scale, *thresholds: float | None) -> None:
    """Scores are shown as percentages, so a threshold is easily typed as one."""
    for threshold in thresholds:
        if scale == "probability" and threshold is not None and not 0 <= threshold <= 1:
            raise VidtagError(f"The threshold {threshold:g} is not a probability. Give 0 to 1, such as 0.5.")


def require_evidence(kind: str) -> None:
    if kind not in get_args(Evidence):
        raise unknown("kind of evidence", kind, get_args(Evidence))


@dataclass(frozen=True)
class Shot:
    """The time between two cuts."""

    start: float
    end: float


@dataclass(frozen=True)
class Section:
    """The time that one topic takes: a chapter."""

    start: float
    end: float
    title: str


@dataclass(frozen=True)
class Keyframe:
    """A frame that stands for the stretch from `start` to `end` of one shot. Stretches never overlap."""

    time: float
    start: float
    end: float
    shot: int


@dataclass(frozen=True)
class Span:
    """A time in which the thing itself is in the picture."""

    start: float
    end: float
    score: float
    keyframe: int | None = None
    """The keyframe that scored best, as an index into `Result.keyframes`."""
    region: Box | None = None
    """The part of that keyframe that matched."""
    photos: tuple[str, ...] = ()
    """The ids, in `Result.photos`, of the photos that voted for it."""
    corrected: bool = False
    """Whether a user's correction, not the scorer, put it there."""


@dataclass(frozen=True)
class Mention:
    """A time at which a tag is said, or is written on screen."""

    kind: TextKind
    start: float
    end: float
    score: float
    """The probability that these words are the tag."""
    text: str = ""
    """The words, with a few on each side."""
    region: Box | None = None
    """Where written words are."""
    corrected: bool = False
    """Whether a user's correction put it there."""


@dataclass(frozen=True)
class CorrectedRange:
    """A time in which a user has said that a tag is, or is not, seen, said or written."""

    kind: Evidence
    start: float
    end: float
    present: bool


@dataclass(frozen=True)
class TagResult:
    """One tag's verdict, and the evidence for it."""

    tag: str
    origin: Origin
    verdict: Verdict
    spans: tuple[Span, ...] = ()
    reason: str | None = None
    """Why it was filtered."""
    core: str | None = None
    """The words that were looked for, where they differ from the tag."""
    source: str | None = None
    """Where a suggestion came from."""
    scores: Mapping[int, float] = field(default_factory=dict)
    """By keyframe. The video's own tags have them all; suggestions leave out their lowest."""
    mentions: tuple[Mention, ...] = ()
    possible_mentions: tuple[Mention, ...] = ()
    """Words that may be the tag, if it has no mentions."""
    checked: tuple[Evidence, ...] = ("seen",)
    """The kinds of evidence that were looked through for it, in all of the video that could be read."""
    general: bool = False
    """Whether it describes the video as a whole, so that its absence proves nothing."""
    regions: Mapping[int, Box] = field(
        default_factory=dict, repr=False, compare=False, metadata={"json": False}
    )
    """By scored keyframe: the part that matched best. Not in the JSON form, so empty in a loaded result."""
    usefulness: float | None = None
    """From 0 to 1: how good a tag a suggestion would make. It sets their order, at every threshold."""
    corrections: tuple[CorrectedRange, ...] = ()
    """Those that its spans, mentions and scores follow, oldest first."""
    uncorrected_scores: Mapping[int, float] | None = None
    """The scores as the scorer gave them, if a correction of what is seen has been applied."""

    def __post_init__(self) -> None:
        # Results of schema 1 do not say what was checked.
        if self.verdict == "filtered" and self.checked == ("seen",):
            object.__setattr__(self, "checked", ())

    @property
    def places(self) -> list[Span | Mention]:
        """Its spans and mentions, in time order."""
        places: list[Span | Mention] = [*self.spans, *self.mentions]
        return sorted(places, key=lambda place: place.start)

    @property
    def best_score(self) -> float | None:
        return max(self.scores.values(), default=None)

    @property
    def model_scores(self) -> Mapping[int, float]:
        """The scores before any correction."""
        return self.scores if self.uncorrected_scores is None else self.uncorrected_scores


@dataclass(frozen=True)
class VideoFacts:
    """The video that a result is about."""

    source: str
    title: str
    category: str | None
    duration: float
    path: str | None = None
    """The absolute path of the file that was decoded."""
    url: str | None = None
    fingerprint: str | None = None
    """Recognises the file after a move or a rename."""
    frame_rate: float | None = None
    width: int | None = None
    height: int | None = None
    timecode: str | None = None
    """The source's own start timecode."""
    picture_start: float | None = None
    """The seconds on the player's clock at which the first frame shows.

    None marks an older result, whose times count from the first frame instead.
    """
    sha256: str | None = None
    """Of the whole file. It tells apart two files that have one fingerprint. None in an older result."""


@dataclass(frozen=True)
class Result:
    """All that vidtag says about one video."""

    video: VideoFacts
    shots: tuple[Shot, ...]
    tags: tuple[TagResult, ...]
    """The video's own tags in their order, then the suggestions, best first."""
    keyframes: tuple[Keyframe, ...] = ()
    near_misses: tuple[TagResult, ...] = ()
    """Would-be suggestions that stayed below the threshold."""
    scale: Scale = "probability"
    threshold: float = 0.5
    suggestion_threshold: float = 0.5
    photos: tuple[Photo, ...] = ()
    partial: bool = False
    """Whether the file broke before its end."""
    lacking: tuple[str, ...] = ()
    """The services and text sources that the run had to do without."""
    notices: tuple[str, ...] = ()
    """Sentences for the user: where decoding stopped, what a service said, whom to credit."""
    settings: Mapping[str, Any] = field(default_factory=dict)
    """The version, method, plugins and options that made it."""
    thumbnails: Sequence[bytes] = field(default=(), repr=False, compare=False, metadata={"json": False})
    """A JPEG for each keyframe. Not in the JSON form, so empty in a loaded result."""
    transcripts: Sequence[Transcript] = field(default=(), repr=False, compare=False, metadata={"json": False})
    """All that is said and written. Not in the JSON form either, as that is made to be shared."""
    unsure_threshold: float | None = None
    """The least score at which an own tag is `unsure`, if the refiner gave one."""
    sections: tuple[Section, ...] = ()
    """They tile the video. An older result has none."""

    def __getitem__(self, tag: str) -> TagResult:
        return {found.tag.casefold(): found for found in reversed(self.tags)}[tag.casefold()]

    def __contains__(self, tag: object) -> bool:
        """Whether `result[tag]` exists, whatever its verdict."""
        return isinstance(tag, str) and any(found.tag.casefold() == tag.casefold() for found in self.tags)

    def __iter__(self) -> Iterator[TagResult]:
        return iter(self.tags)

    @property
    def seen(self) -> list[TagResult]:
        return self._own("seen")

    @property
    def mentioned(self) -> list[TagResult]:
        return self._own("mentioned")

    @property
    def unsure(self) -> list[TagResult]:
        return self._own("unsure")

    @property
    def not_seen(self) -> list[TagResult]:
        return self._own("not-seen")

    @property
    def filtered(self) -> list[TagResult]:
        return self._own("filtered")

    @property
    def suggested(self) -> list[TagResult]:
        return [tag for tag in self.tags if tag.origin == "suggested"]

    @property
    def improved_tags(self) -> TagList:
        return TagList.of(self)

    def _own(self, verdict: Verdict) -> list[TagResult]:
        return [tag for tag in self.tags if tag.origin == "video" and tag.verdict == verdict]

    def to_json(self) -> str:
        document = {"schema": SCHEMA, **_plain(self), "improved_tags": self.improved_tags.tags}
        return json.dumps(document, default=_plain, allow_nan=False)

    @classmethod
    def from_json(cls, text: str, name: str = "The text") -> Result:
        from pydantic import TypeAdapter, ValidationError

        try:
            document = json.loads(text)
            if document["schema"] > SCHEMA:
                raise VidtagError(f"{name} is a result from a newer vidtag. Upgrade vidtag to read it.")
            return TypeAdapter(cls).validate_python(document)
        except ValidationError as error:
            first = error.errors()[0]
            raise VidtagError(
                f"{name} is damaged at {'.'.join(map(str, first['loc']))}: {first['msg']}. Save it again."
            ) from error
        except json.JSONDecodeError as error:
            raise VidtagError(
                f"{name} is not a vidtag result, as line {error.lineno} is not JSON. "
                "Save one with `-o result.json`."
            ) from error
        except (ValueError, KeyError, TypeError, RecursionError) as error:
            raise VidtagError(f"{name} is not a vidtag result. Save one with `-o result.json`.") from error

    @classmethod
    def load(cls, path: str | Path) -> Result:
        """The result that a JSON file holds."""
        return cls.from_json(read_text(Path(path)), str(path))


def _plain(value: Any) -> dict[str, Any]:
    if not is_dataclass(value):
        raise TypeError(f"{type(value).__name__} has no JSON form")
    return {f.name: getattr(value, f.name) for f in fields(value) if f.metadata.get("json", True)}
