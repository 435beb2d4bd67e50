"""CMX 3600. OpenTimelineIO's own writer has no FCM line or sound, and makes all 29.97 fps drop-frame."""

from functools import partial

from vidtag import VidtagError
from vidtag_plugins.exporters.editing.timecode import to_timecode
from vidtag_plugins.exporters.editing.timeline import Marker, Timeline

MOST_EVENTS = 999


def to_text(timeline: Timeline) -> str:
    """The timeline as an edit decision list."""
    clips, rate, drop_frame = timeline.clips, timeline.format.rate, timeline.format.drop_frame
    if len(clips) > MOST_EVENTS or any(clip.media.rate != rate for clip in clips):
        raise VidtagError(f"An EDL holds up to {MOST_EVENTS} clips of one frame rate. Use .otio or .xml.")
    record, record_time = timeline.start, partial(to_timecode, rate=rate, drop_frame=drop_frame)
    lines = [f"TITLE: {timeline.name[:70]}", f"FCM: {'DROP' if drop_frame else 'NON-DROP'} FRAME"]
    for number, clip in enumerate(clips, 1):
        media, source = clip.media, clip.frames
        times = [to_timecode(frame, rate, media.drop_frame) for frame in (source.start, source.end)]
        times += [record_time(record), record_time(record + source.length)]
        lines += [
            "",
            f"{number:03}  AX       {'AA/V' if media.channels else 'V':5} C        {' '.join(times)}",
            f"* FROM CLIP NAME: {media.name}",
        ]
        for marker in clip.markers:  # a locator's time is on the record side
            time = record_time(record + marker.frames.start - source.start)
            lines.append(f"* LOC: {time} {marker.colour:7} {_locator_text(marker)}")
        record += source.length
    return "\n".join(lines) + "\n"


def _locator_text(marker: Marker) -> str:
    """A locator has no note, so the quotations follow its name."""
    texts = dict.fromkeys(mention.quotation for mention in marker.mentions)
    return " ".join([marker.name, *(f'"{text}"' for text in texts if text)])
