"""Results as an OpenTimelineIO timeline, from which every editor's format is written."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from opentimelineio import adapters, opentime, schema
from opentimelineio.opentime import RationalTime, TimeRange

from vidtag import Result, Span, TagResult, VideoFacts, VidtagError, open_video, score_text
from vidtag_plugins.exporters.common import joined, one_line, warn_if_fetched

NTSC = 1000 / 1001
RATES = (24 * NTSC, 24, 25, 30 * NTSC, 30, 48, 50, 60 * NTSC, 60)
"""Those that have a timecode."""
_COLOURS = {"video": schema.MarkerColor.GREEN, "suggested": schema.MarkerColor.CYAN}


def to_text(timeline: schema.Timeline) -> str:
    return adapters.otio_json.write_to_string(timeline)


def build_timeline(results: Sequence[Result], cut: bool, suggestions: bool) -> schema.Timeline:
    """The media, and the timeline itself, have `width`, `height` and `drop_frame` in metadata["vidtag"]."""
    clips = [clip for result in results for clip in _clips(result, cut, suggestions)]
    if not clips:
        raise VidtagError("No tag is on screen, so the timeline would be empty. Lower --threshold.")
    first = clips[0].media_reference
    start = first.available_range.start_time
    timeline = schema.Timeline(
        one_line(results[0].video.title or first.name) if len(results) == 1 else "vidtag",
        global_start_time=RationalTime(0, start.rate) if cut or len(results) > 1 else start,
        metadata=first.metadata,
    )
    sound = schema.Track("Sound", list(map(_sound_of, clips)), kind=schema.TrackKind.Audio)
    timeline.tracks.append(schema.Track("Picture", clips))
    if sound.find_clips():
        timeline.tracks.append(sound)
    return timeline


def _clips(result: Result, cut: bool, suggestions: bool) -> list[schema.Clip]:
    warn_if_fetched(result.video)
    media = _Media.of(result.video)
    tags = [tag for tag in result.tags if suggestions or tag.origin == "video"]
    marks = sorted(((span, tag) for tag in tags for span in tag.spans), key=lambda mark: mark[0].start)
    clips = []
    for start, end in joined(span for span, _ in marks) if cut else [(0, result.video.duration)]:
        clip = schema.Clip(media.reference.name, media.reference.clone(), media.range(start, end))
        while marks and marks[0][0].start < end:
            clip.markers.append(_marker(*marks.pop(0), media, result))
        clips.append(clip)
    return clips


def _marker(span: Span, tag: TagResult, media: "_Media", result: Result) -> schema.Marker:
    comment = (
        f"{'Suggested' if tag.origin == 'suggested' else 'Seen'}, {score_text(span.score, result.scale)}"
    )
    where = media.range(span.start, span.end)
    return schema.Marker(one_line(tag.tag), where, _COLOURS[tag.origin], comment=comment)


def _sound_of(clip: schema.Clip) -> schema.Clip | schema.Gap:
    if not clip.media_reference.metadata["vidtag"]["sound"]:
        return schema.Gap(duration=clip.duration())
    return schema.Clip(clip.name, clip.media_reference.clone(), clip.source_range)


@dataclass(frozen=True)
class _Media:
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
            file.as_uri(), metadata={"vidtag": facts | {"drop_frame": drop_frame, "sound": _has_sound(file)}}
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

    def misfit(standard: float) -> tuple[float, float]:
        ratio = max(standard / rate, rate / standard)
        return round(abs(ratio / round(ratio) - 1), 4), ratio

    near = [standard for standard in RATES if abs(standard / rate - 1) < 0.03]
    return min(near or RATES, key=misfit)


def _has_sound(file: Path) -> bool:
    try:
        with open_video(file) as container:
            return bool(container.streams.audio)
    except VidtagError:
        return True  # most videos have, and the editor may yet relink this one
