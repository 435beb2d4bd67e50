"""Final Cut Pro XML, version 1.8. OpenTimelineIO's own adapter takes 29.97 fps for 29."""

from fractions import Fraction
from typing import Any
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from opentimelineio import schema
from opentimelineio.opentime import RationalTime, TimeRange


def to_text(timeline: schema.Timeline) -> str:
    """The timeline as an FCPXML document."""
    root = Element("fcpxml", version="1.8")
    resources, clips = SubElement(root, "resources"), timeline.video_tracks()[0]
    media = {clip.media_reference.target_url: clip.media_reference for clip in clips}
    assets = {url: _add_asset(resources, reference) for url, reference in media.items()}
    start = timeline.global_start_time
    project = SubElement(SubElement(root, "event", name="vidtag"), "project", name=timeline.name)
    sequence = SubElement(
        project, "sequence", format="r1", tcStart=_time(start), **_timecode_format(timeline)
    )
    spine, offset = SubElement(sequence, "spine"), start
    for clip in clips:
        # Whatever its own rate, a clip must start and end on the sequence's frames.
        length = clip.duration().rescaled_to(start).floor()
        element = SubElement(
            spine,
            "asset-clip",
            ref=assets[clip.media_reference.target_url],
            name=clip.name,
            offset=_time(offset),
            start=_time(clip.source_range.start_time),
            duration=_time(length),
            **_timecode_format(clip.media_reference),
        )
        _add_markers(element, clip)
        offset = offset + length
    sequence.set("duration", _time(offset - start))
    indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n<!DOCTYPE fcpxml>\n{tostring(root, "unicode")}\n'


def _add_asset(resources: Element, media: schema.ExternalReference) -> str:
    facts, format_id, asset_id = media.metadata["vidtag"], f"r{len(resources) + 1}", f"r{len(resources) + 2}"
    frame = _time(RationalTime(1, media.available_range.duration.rate))
    size = {side: str(facts[side]) for side in ("width", "height")}
    SubElement(resources, "format", size, id=format_id, frameDuration=frame)
    attributes = {"id": asset_id, "name": media.name, "src": media.target_url, "format": format_id}
    streams = {"hasVideo": "1", "hasAudio": "1" if facts["channels"] else "0"}
    SubElement(resources, "asset", attributes | _range(media.available_range) | streams)
    return asset_id


def _add_markers(element: Element, clip: schema.Clip) -> None:
    """Final Cut's markers last one frame, so a keyword holds the length of each span and mention."""
    for marker in clip.markers:
        marked = marker.marked_range
        first_frame = TimeRange(marked.start_time, RationalTime(1, marked.start_time.rate))
        SubElement(element, "marker", _range(first_frame), value=marker.name, note=marker.comment)
        for span in marker.metadata["vidtag"]["spans"]:
            _add_keyword(element, span["range"], span["tag"])
        for mention in marker.metadata["vidtag"]["mentions"]:
            name = f"{mention['tag']} ({mention['kind']})"
            _add_keyword(element, mention["range"], name).set("note", mention["text"])


def _add_keyword(element: Element, frames: TimeRange, name: str) -> Element:
    return SubElement(element, "keyword", _range(frames), value=name.replace(",", ""))  # commas make lists


def _timecode_format(item: Any) -> dict[str, Any]:
    return {"tcFormat": "DF" if item.metadata["vidtag"]["drop_frame"] else "NDF"}


def _range(times: TimeRange) -> dict[str, str]:
    return {"start": _time(times.start_time), "duration": _time(times.duration)}


def _time(time: RationalTime) -> str:
    rate = Fraction(time.rate).limit_denominator(1001)
    return f"{round(time.value) * rate.denominator}/{rate.numerator}s"
