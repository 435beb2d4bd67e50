"""Final Cut Pro XML, version 1.8. OpenTimelineIO's own adapter takes 29.97 fps for 29."""

from fractions import Fraction
from typing import Any
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from vidtag_plugins.exporters.editing.timeline import Clip, Frames, Media, Timeline


def to_text(timeline: Timeline) -> str:
    """The timeline as an FCPXML document."""
    root, own = Element("fcpxml", version="1.8"), timeline.format
    resources = SubElement(root, "resources")
    files = {clip.media.url: clip.media for clip in timeline.clips}
    assets = {url: _add_asset(resources, media) for url, media in files.items()}
    project = SubElement(SubElement(root, "event", name="vidtag"), "project", name=timeline.name)
    sequence = SubElement(
        project, "sequence", format="r1", tcStart=_time(timeline.start, own), **_timecode_format(own)
    )
    spine, offset = SubElement(sequence, "spine"), timeline.start
    for clip in timeline.clips:
        # Whatever its own rate, a clip must start and end on the sequence's frames.
        length = clip.frames.length * _rate(own) // _rate(clip.media)
        element = SubElement(
            spine,
            "asset-clip",
            ref=assets[clip.media.url],
            name=clip.media.name,
            offset=_time(offset, own),
            start=_time(clip.frames.start, clip.media),
            duration=_time(length, own),
            **_timecode_format(clip.media),
        )
        _add_markers(element, clip)
        offset += length
    sequence.set("duration", _time(offset - timeline.start, own))
    indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n<!DOCTYPE fcpxml>\n{tostring(root, "unicode")}\n'


def _add_asset(resources: Element, media: Media) -> str:
    format_id, asset_id = f"r{len(resources) + 1}", f"r{len(resources) + 2}"
    size = {"width": str(media.width), "height": str(media.height)}
    SubElement(resources, "format", size, id=format_id, frameDuration=_time(1, media))
    attributes = {"id": asset_id, "name": media.name, "src": media.url, "format": format_id}
    streams = {"hasVideo": "1", "hasAudio": "1" if media.channels else "0"}
    SubElement(resources, "asset", attributes | _range(media.frames, media) | streams)
    return asset_id


def _add_markers(element: Element, clip: Clip) -> None:
    """Final Cut's markers last one frame, so a keyword holds the length of each span and mention."""

    def add_keyword(frames: Frames, name: str) -> Element:
        value = name.replace(",", "")  # commas make lists
        return SubElement(element, "keyword", _range(frames, clip.media), value=value)

    for marker in clip.markers:
        first_frame = _range(Frames(marker.frames.start, 1), clip.media)
        SubElement(element, "marker", first_frame, value=marker.name, note=marker.note)
        for span in marker.spans:
            add_keyword(span.frames, span.tag)
        for mention in marker.mentions:
            add_keyword(mention.frames, f"{mention.tag} ({mention.kind})").set("note", mention.quotation)


def _timecode_format(media: Media) -> dict[str, Any]:
    return {"tcFormat": "DF" if media.drop_frame else "NDF"}


def _range(frames: Frames, media: Media) -> dict[str, str]:
    return {"start": _time(frames.start, media), "duration": _time(frames.length, media)}


def _time(frame: int, media: Media) -> str:
    rate = _rate(media)
    return f"{frame * rate.denominator}/{rate.numerator}s"


def _rate(media: Media) -> Fraction:
    return Fraction(media.rate).limit_denominator(1001)
