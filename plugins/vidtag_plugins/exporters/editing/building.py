"""Results as a timeline, with a marker where each span and mention starts."""

import re
from collections import deque
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from vidtag import Mention, Result, TagResult, VideoFacts, VidtagError, clock, open_video, score_text
from vidtag_plugins.exporters.common import CuttingExporter, Place, kind_of, one_line, warn_if_fetched
from vidtag_plugins.exporters.editing.timecode import DROP_FRAME_RATES, editing_rate, from_timecode
from vidtag_plugins.exporters.editing.timeline import Clip, Frames, MarkedPlace, Marker, Media, Timeline

_COLOURS = {"seen": "GREEN", "said": "MAGENTA", "written": "BLUE"}
_SUGGESTION_COLOUR = "CYAN"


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
    def quotation(self) -> str:
        return one_line(self.place.text) if isinstance(self.place, Mention) else ""


def build_timeline(
    results: Sequence[Result], chosen: CuttingExporter, cut: bool, suggestions: bool
) -> Timeline:
    """One timeline for all the results, with a marker where each of the `chosen` places starts."""
    clips = [clip for result in results for clip in _clips(result, chosen, cut, suggestions)]
    if not clips:
        raise VidtagError(
            f"No tag is {chosen.kinds_in_words}, so the timeline would be empty. Lower --threshold."
        )
    first = clips[0].media
    name = one_line(results[0].video.title or first.name) if len(results) == 1 else "vidtag"
    return Timeline(name, 0 if cut or len(results) > 1 else first.frames.start, clips)


def _clips(result: Result, chosen: CuttingExporter, cut: bool, suggestions: bool) -> list[Clip]:
    warn_if_fetched(result.video)
    media = _media(result.video)
    tags = [tag for tag in result.tags if suggestions or tag.origin == "video"]
    duration = result.video.duration
    last_frame = max(0, duration - 1 / media.rate)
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
        clip = Clip(media, _frames(start, end, media.rate, media.frames.start), [])
        # DaVinci Resolve keeps one marker a frame, so the places that start on one frame share a marker.
        by_frame: dict[int, list[_Mark]] = {}
        while marks and marks[0].shown.start < end:
            mark = marks.popleft()
            by_frame.setdefault(_frames_in(clip, mark.shown).start, []).append(mark)
        clip.markers.extend(_marker(same_frame, clip, result) for same_frame in by_frame.values())
        clips.append(clip)
    return clips


def _within_picture(place: Place, last_frame: float, duration: float) -> Place:
    """Words that are said after the picture ends go on its last frame, as the timeline ends there."""
    if isinstance(place, Mention):
        return replace(place, start=min(max(0, place.start), last_frame), end=min(place.end, duration))
    return place


def _frames(start: float, end: float, rate: float, first_frame: int) -> Frames:
    """The frames from `start` to `end` seconds into a file, and at least one of them."""
    first, after = round(start * rate), round(end * rate)
    return Frames(first_frame + first, max(1, after - first))


def _frames_in(clip: Clip, place: Place) -> Frames:
    """The place's frames. One that starts in the clip's last half frame is not rounded out of the clip."""
    frames = _frames(place.start, place.end, clip.media.rate, clip.media.frames.start)
    return Frames(min(frames.start, clip.frames.end - 1), frames.length)


def _marker(marks: list[_Mark], clip: Clip, result: Result) -> Marker:
    """One marker for places that start together."""
    marks = sorted(marks, key=lambda mark: mark.tag.origin != "video")
    places = [
        MarkedPlace(one_line(mark.tag.tag), kind_of(mark.place), _frames_in(clip, mark.shown), mark.quotation)
        for mark in marks
    ]
    return Marker(
        name=", ".join(dict.fromkeys(mark.name for mark in marks)),
        frames=max((place.frames for place in places), key=lambda frames: frames.length),
        colour=_COLOURS[places[0].kind] if marks[0].tag.origin == "video" else _SUGGESTION_COLOUR,
        note="; ".join(_note(mark, result, is_shared=len(marks) > 1) for mark in marks),
        spans=[place for place in places if place.kind == "seen"],
        mentions=[place for place in places if place.kind != "seen"],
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
    quoted = mark.quotation and f'"{mark.quotation}"'
    return ": ".join(filter(None, [name, ", ".join(parts), quoted]))


def _media(video: VideoFacts) -> Media:
    """The video's file, with its frames counted from its own start timecode."""
    rate = editing_rate(video.frame_rate or 30)
    timecode = re.fullmatch(r"(\d\d):(\d\d):(\d\d)([:;.,])(\d+)", video.timecode or "")
    drop_frame = rate in DROP_FRAME_RATES and not (timecode and timecode[4] == ":")
    first_frame = 0
    if timecode:
        hours, minutes, seconds, frames = map(int, timecode.group(1, 2, 3, 5))
        frames = frames * round(rate) // max(round(rate), round(video.frame_rate or rate))
        first_frame = from_timecode(hours, minutes, seconds, frames, rate, drop_frame)
    file = Path(video.path or video.source).absolute()
    return Media(
        name=one_line(file.name),
        url=file.as_uri(),
        rate=rate,
        drop_frame=drop_frame,
        frames=_frames(0, video.duration, rate, first_frame),
        width=video.width or 1920,
        height=video.height or 1080,
        channels=_sound_channels(file),
    )


def _sound_channels(file: Path) -> int:
    """The channels of all the file's sound streams, which editors number straight through."""
    try:
        with open_video(file) as container:
            counts = [sound.channels if sound.codec_context else 2 for sound in container.streams.audio]
            return sum(counts)
    except VidtagError:
        return 2  # most videos are stereo, and the editor may yet relink this one
