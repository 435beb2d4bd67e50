"""Results as an OpenTimelineIO timeline, from which every editor's format is written."""

import re
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from opentimelineio import adapters, opentime, schema
from opentimelineio.opentime import RationalTime, TimeRange

from vidtag import (
    Mention,
    Result,
    TagResult,
    VideoFacts,
    VidtagError,
    clock,
    open_video,
    score_text,
)
from vidtag_plugins.exporters.common import (
    CuttingExporter,
    Place,
    kind_of,
    one_line,
    warn_if_fetched,
)

NTSC = 1000 / 1001
RATES = (24 * NTSC, 24, 25, 30 * NTSC, 30, 48, 50, 60 * NTSC, 60)
"""The frame rates that have a timecode."""
_COLOURS = {
    "seen": schema.MarkerColor.GREEN,
    "said": schema.MarkerColor.MAGENTA,
    "written": schema.MarkerColor.BLUE,
}
_SUGGESTION_COLOUR = schema.MarkerColor.CYAN


class _Mark(NamedTuple):
    """One place of one tag."""

    tag: TagResult
    place: Place
    shown: Place
    """The same, moved within the picture."""

    @property
    def name(self) -> str:
        kind = kind_of(self.place)
        return one_line(self.tag.tag) + ("" if kind == "seen" else f" ({kind})")

    @property
    def quote(self) -> str:
        text = one_line(self.place.text) if isinstance(self.place, Mention) else ""
        return text and f'"{text}"'


def to_text(timeline: schema.Timeline) -> str:
    """The timeline as OpenTimelineIO's JSON."""
    return adapters.otio_json.write_to_string(timeline)


def build_timeline(
    results: Sequence[Result], chosen: CuttingExporter, cut: bool, suggestions: bool
) -> schema.Timeline:
    """One timeline for all the results, with a marker where each of the `chosen` places starts.

    The media and the timeline have `width`, `height`, `drop_frame` and `channels` in their metadata.
    """
    clips = [clip for result in results for clip in _clips(result, chosen, cut, suggestions)]
    if not clips:
        raise VidtagError(
            f"No tag is {chosen.kinds_in_words}, so the timeline would be empty. Lower --threshold."
        )
    first = clips[0].media_reference
    start = first.available_range.start_time
    timeline = schema.Timeline(
        one_line(results[0].video.title or first.name) if len(results) == 1 else "vidtag",
        global_start_time=RationalTime(0, start.rate) if cut or len(results) > 1 else start,
        metadata=first.metadata,
    )
    sound = schema.Track("Sound", list(map(sound_of, clips)), kind=schema.TrackKind.Audio)
    timeline.tracks.append(schema.Track("Picture", clips))
    if sound.find_clips():
        timeline.tracks.append(sound)
    return timeline


def _clips(result: Result, chosen: CuttingExporter, cut: bool, suggestions: bool) -> list[schema.Clip]:
    warn_if_fetched(result.video)
    media = _Media.of(result.video)
    tags = [tag for tag in result.tags if suggestions or tag.origin == "video"]
    duration = result.video.duration
    last_frame = max(0, duration - 1 / media.start.rate)
    unsorted = (
        _Mark(tag, place, _within_picture(place, last_frame, duration))
        for tag in tags
        for place in chosen.places(tag)
    )
    marks = deque(sorted(unsorted, key=lambda mark: mark.shown.start))
    clips = []
    ranges = chosen.ranges_to_cut((mark.shown for mark in marks), duration)
    covered = [(span.start, span.end) for span in ranges]
    for start, end in covered if cut else [(0, duration)]:
        clip = schema.Clip(media.reference.name, media.reference.clone(), media.range(start, end))
        # DaVinci Resolve keeps one marker a frame, so the places that start on one frame share a marker.
        by_frame: dict[float, list[_Mark]] = {}
        while marks and marks[0].shown.start < end:
            mark = marks.popleft()
            by_frame.setdefault(_range_in(clip, media, mark.shown).start_time.value, []).append(mark)
        clip.markers.extend([_marker(same_frame, clip, media, result) for same_frame in by_frame.values()])
        clips.append(clip)
    return clips


def _within_picture(place: Place, last_frame: float, duration: float) -> Place:
    """Words that are said after the picture ends go on its last frame, as the timeline ends there."""
    if isinstance(place, Mention):
        return replace(place, start=min(max(0, place.start), last_frame), end=min(place.end, duration))
    return place


def _range_in(clip: schema.Clip, media: "_Media", place: Place) -> TimeRange:
    """The place's frames. One that starts in the clip's last half frame is not rounded out of the clip."""
    frames = media.range(place.start, place.end)
    return TimeRange(min(frames.start_time, clip.source_range.end_time_inclusive()), frames.duration)


def _marker(marks: list[_Mark], clip: schema.Clip, media: "_Media", result: Result) -> schema.Marker:
    """One marker for places that start together. It is as long as the longest. Its metadata lists each."""
    marks = sorted(marks, key=lambda mark: mark.tag.origin != "video")
    spans, mentions, ranges = [], [], []
    for mark in marks:
        ranges.append(_range_in(clip, media, mark.shown))
        entry = {"tag": one_line(mark.tag.tag), "range": ranges[-1]}
        if isinstance(mark.place, Mention):
            mentions.append(entry | {"kind": mark.place.kind, "text": one_line(mark.place.text)})
        else:
            spans.append(entry)
    return schema.Marker(
        ", ".join(dict.fromkeys(mark.name for mark in marks)),
        max(ranges, key=lambda frames: frames.duration),
        _COLOURS[kind_of(marks[0].place)] if marks[0].tag.origin == "video" else _SUGGESTION_COLOUR,
        metadata={"vidtag": {"spans": spans, "mentions": mentions}},
        comment="; ".join(_note(mark, result, is_shared=len(marks) > 1) for mark in marks),
    )


def _note(mark: _Mark, result: Result, is_shared: bool) -> str:
    """Such as `Said, 95%: "these wild horses run"`."""
    place, kind = mark.place, kind_of(mark.place)
    if mark.tag.origin == "video":
        parts = [kind.capitalize()]
    else:
        parts = ["Suggested"] if kind == "seen" else ["Suggested", kind]
    parts.append(score_text(place.score, result.scale if kind == "seen" else "probability"))
    if place.start > result.video.duration:
        parts.append(f"at {clock(place.start)}, after the picture ends")
    elif is_shared:
        parts.append(f"until {clock(place.end)}")
    name = one_line(mark.tag.tag) if is_shared else ""
    return ": ".join(filter(None, [name, ", ".join(parts), mark.quote]))


def sound_of(clip: schema.Clip, channel: int = 1) -> schema.Clip | schema.Gap:
    """What goes under the clip on a sound track: a gap if its media lacks that channel."""
    if clip.media_reference.metadata["vidtag"]["channels"] < channel:
        return schema.Gap(duration=clip.duration())
    return schema.Clip(clip.name, clip.media_reference.clone(), clip.source_range)


@dataclass(frozen=True)
class _Media:
    """A video file as a timeline refers to it, with its start timecode."""

    start: RationalTime
    reference: schema.ExternalReference

    @classmethod
    def of(cls, video: VideoFacts) -> "_Media":
        rate = _editing_rate(video.frame_rate or 30)
        timecode = re.fullmatch(r"(\d\d:\d\d:\d\d)([:;.,])(\d+)", video.timecode or "")
        drop_frame = rate in (30 * NTSC, 60 * NTSC) and not (timecode and timecode[2] == ":")
        start = RationalTime(0, rate)
        if timecode:
            frame = int(timecode[3]) * round(rate) // max(round(rate), round(video.frame_rate or rate))
            start = opentime.from_timecode(f"{timecode[1]}{';' if drop_frame else ':'}{frame:02}", rate)
        file = Path(video.path or video.source).absolute()
        facts = {"width": video.width or 1920, "height": video.height or 1080}
        reference = schema.ExternalReference(
            file.as_uri(),
            metadata={"vidtag": facts | {"drop_frame": drop_frame, "channels": _sound_channels(file)}},
        )
        reference.name = one_line(file.name)
        media = cls(start, reference)
        reference.available_range = media.range(0, video.duration)
        return media

    def range(self, start: float, end: float) -> TimeRange:
        """In whole frames from the source's own start timecode, and at least one of them."""
        rate = self.start.rate
        first, after = round(start * rate), round(end * rate)
        return TimeRange(self.start + RationalTime(first, rate), RationalTime(max(1, after - first), rate))


def _editing_rate(rate: float) -> float:
    """The rate itself if it has a timecode, or else the one that its frames fit best: 30 for 15 or 10."""

    def rate_error(standard: float) -> tuple[float, float]:
        ratio = max(standard / rate, rate / standard)
        return round(abs(ratio / round(ratio) - 1), 4), ratio

    near = [standard for standard in RATES if abs(standard / rate - 1) < 0.03]
    return min(near or RATES, key=rate_error)


def _sound_channels(file: Path) -> int:
    """The channels of all the file's sound streams, which editors number straight through."""
    try:
        with open_video(file) as container:
            counts = [sound.channels if sound.codec_context else 2 for sound in container.streams.audio]
            return sum(counts)
    except VidtagError:
        return 2  # most videos are stereo, and the editor may yet relink this one
