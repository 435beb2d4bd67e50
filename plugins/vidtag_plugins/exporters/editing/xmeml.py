"""Final Cut Pro 7 XML, through OpenTimelineIO's adapter, which takes the details from metadata["fcp_xml"]."""

from typing import Any

from opentimelineio import adapters, schema
from opentimelineio.opentime import TimeRange


def to_text(timeline: schema.Timeline) -> str:
    facts = timeline.metadata["vidtag"]
    timeline.metadata["fcp_xml"] = _timecode(facts) | {"media": {"video": {"format": _size(facts)}}}
    for track in timeline.tracks:
        for number, clip in enumerate(track.find_clips()):
            media, facts = clip.media_reference, clip.media_reference.metadata["vidtag"]
            streams = {"video": _size(facts)} | ({"audio": {"channelcount": "2"}} if facts["sound"] else {})
            media.metadata["fcp_xml"] = _timecode(facts) | {"media": streams}
            # The adapter would write a clip that equals an earlier one as a bare reference to it.
            clip.metadata["place"] = f"{track.name} {number}"
            for marker in clip.markers:  # the format counts from the first frame, not from timecode zero
                start = marker.marked_range.start_time - media.available_range.start_time
                marker.marked_range = TimeRange(start, marker.marked_range.duration)
                marker.metadata["fcp_xml"] = {"comment": marker.comment}
    return adapters.write_to_string(timeline, "fcp_xml")


def _timecode(facts: Any) -> dict[str, Any]:
    return {"timecode": {"displayformat": "DF" if facts["drop_frame"] else "NDF"}}


def _size(facts: Any) -> dict[str, Any]:
    return {"samplecharacteristics": {"width": str(facts["width"]), "height": str(facts["height"])}}
