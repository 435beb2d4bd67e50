"""CMX 3600. OpenTimelineIO's own writer has no FCM line or sound, and makes all 29.97 fps drop-frame."""

from opentimelineio import opentime, schema
from opentimelineio.opentime import RationalTime

from vidtag import VidtagError

MOST_EVENTS = 999


def to_text(timeline: schema.Timeline) -> str:
    """The timeline as an edit decision list."""
    clips, record = timeline.video_tracks()[0], timeline.global_start_time
    if len(clips) > MOST_EVENTS or any(clip.duration().rate != record.rate for clip in clips):
        raise VidtagError(f"An EDL holds up to {MOST_EVENTS} clips of one frame rate. Use .otio or .xml.")
    drop_frame = timeline.metadata["vidtag"]["drop_frame"]
    lines = [f"TITLE: {timeline.name[:70]}", f"FCM: {'DROP' if drop_frame else 'NON-DROP'} FRAME"]
    for number, clip in enumerate(clips, 1):
        facts, source = clip.media_reference.metadata["vidtag"], clip.source_range
        times = [
            *(
                _timecode(time, facts["drop_frame"])
                for time in (source.start_time, source.end_time_exclusive())
            ),
            *(_timecode(time, drop_frame) for time in (record, record + source.duration)),
        ]
        lines += [
            "",
            f"{number:03}  AX       {'AA/V' if facts['channels'] else 'V':5} C        {' '.join(times)}",
        ]
        lines.append(f"* FROM CLIP NAME: {clip.name}")
        for marker in clip.markers:  # a locator's time is on the record side
            time = record + marker.marked_range.start_time - source.start_time
            lines.append(f"* LOC: {_timecode(time, drop_frame)} {marker.color:7} {_locator_text(marker)}")
        record = record + source.duration
    return "\n".join(lines) + "\n"


def _locator_text(marker: schema.Marker) -> str:
    """A locator has no note, so the quotations follow its name."""
    texts = dict.fromkeys(mention["text"] for mention in marker.metadata["vidtag"]["mentions"])
    return " ".join([marker.name, *(f'"{text}"' for text in texts if text)])


def _timecode(time: RationalTime, drop_frame: bool) -> str:
    return opentime.to_timecode(time, time.rate, drop_frame)
