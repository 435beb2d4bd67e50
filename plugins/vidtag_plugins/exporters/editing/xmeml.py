"""Final Cut Pro 7 XML, through OpenTimelineIO's adapter, which takes the details from metadata["fcp_xml"]."""

from collections import Counter
from typing import Any
from xml.etree.ElementTree import Element, SubElement, fromstring, indent, tostring

from opentimelineio import adapters, schema
from opentimelineio.opentime import TimeRange

from vidtag_plugins.exporters.editing import otio
from vidtag_plugins.exporters.editing.timeline import Timeline


def to_text(edit: Timeline) -> str:
    """The timeline as a Final Cut Pro 7 XML document."""
    timeline = adapters.otio_json.read_from_string(otio.to_text(edit))
    facts = timeline.metadata["vidtag"]
    timeline.metadata["fcp_xml"] = _timecode(facts) | {"media": {"video": {"format": _size(facts)}}}
    pictures = list(timeline.video_tracks()[0])
    channels = [clip.media.channels for clip in edit.clips]
    # In this format, a track holds one channel of sound.
    del timeline.tracks[1:]
    for channel in range(1, max(channels) + 1):
        sounds = [_sound_of(clip, channel) for clip in pictures]
        timeline.tracks.append(schema.Track(f"Sound {channel}", sounds, kind=schema.TrackKind.Audio))
    for track in timeline.tracks:
        for number, clip in enumerate(track.find_clips()):
            _add_details(clip)
            # The adapter would write a clip that equals an earlier one as a bare reference to it.
            clip.metadata["place"] = f"{track.name} {number}"
    root = fromstring(adapters.write_to_string(timeline, "fcp_xml"))
    _link_clips(root, channels)
    indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n<!DOCTYPE xmeml>\n{tostring(root, "unicode")}\n'


def _sound_of(clip: schema.Clip, channel: int) -> schema.Clip | schema.Gap:
    """What goes under the clip on a sound track: a gap if its media lacks that channel."""
    if clip.media_reference.metadata["vidtag"]["channels"] < channel:
        return schema.Gap(duration=clip.duration())
    return schema.Clip(clip.name, clip.media_reference.clone(), clip.source_range)


def _add_details(clip: schema.Clip) -> None:
    media = clip.media_reference
    facts = media.metadata["vidtag"]
    streams = {"video": _size(facts)}
    if facts["channels"]:
        streams["audio"] = {"channelcount": str(facts["channels"])}
    media.metadata["fcp_xml"] = _timecode(facts) | {"media": streams}
    for marker in clip.markers:  # the format counts from the first frame, not from timecode zero
        start = marker.marked_range.start_time - media.available_range.start_time
        marker.marked_range = TimeRange(start, marker.marked_range.duration)
        marker.metadata["fcp_xml"] = {"comment": marker.comment}


def _link_clips(root: Element, channels: list[int]) -> None:
    """Link each picture with its sound, so that they move together. `channels` counts for each picture."""
    tracks = [
        track.findall("clipitem")
        for kind in ("video", "audio")
        for track in root.iterfind(f".//sequence/media/{kind}/track")
    ]
    clips_so_far: Counter[int] = Counter()
    for channel_count in channels:
        items, links = [], []
        for channel in range(channel_count + 1):  # 0 is the picture
            item = tracks[channel][clips_so_far[channel]]
            clips_so_far[channel] += 1
            track = {"mediatype": "audio" if channel else "video", "trackindex": channel or 1}
            link = {"linkclipref": item.get("id"), **track, "clipindex": clips_so_far[channel]}
            if channel:
                _append(item, "sourcetrack", track)
                if channel_count == 2:
                    link["groupindex"] = 1  # makes the two a stereo pair
            items.append(item)
            links.append(link)
        if not channel_count:
            continue
        for item in items:
            for link in links:
                _append(item, "link", link)


def _append(parent: Element, name: str, children: dict[str, Any]) -> None:
    element = SubElement(parent, name)
    for child, value in children.items():
        SubElement(element, child).text = str(value)


def _timecode(facts: Any) -> dict[str, Any]:
    return {"timecode": {"displayformat": "DF" if facts["drop_frame"] else "NDF"}}


def _size(facts: Any) -> dict[str, Any]:
    return {"samplecharacteristics": {"width": str(facts["width"]), "height": str(facts["height"])}}
