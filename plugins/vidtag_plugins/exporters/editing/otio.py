"""OpenTimelineIO's JSON. It is written here, as that library has no wheel for some Pythons and platforms."""

import json
from typing import Any

from vidtag_plugins.exporters.editing.timeline import Clip, Frames, Marker, Media, Timeline

Json = dict[str, Any]


def to_text(timeline: Timeline) -> str:
    """The timeline as an .otio file. A marker's metadata lists the spans and mentions that share it."""
    tracks = [_object("Track.1", name="Picture", kind="Video", children=list(map(_picture, timeline.clips)))]
    if any(clip.media.channels for clip in timeline.clips):
        tracks.append(
            _object("Track.1", name="Sound", kind="Audio", children=list(map(_sound, timeline.clips)))
        )
    document = _object(
        "Timeline.1",
        name=timeline.name,
        metadata=_facts(timeline.format),
        global_start_time=_time(timeline.start, timeline.format.rate),
        tracks=_object("Stack.1", name="tracks", children=tracks),
    )
    return json.dumps(document, ensure_ascii=False, indent=4)


def _picture(clip: Clip) -> Json:
    return _clip(clip) | {"markers": [_marker(marker, clip.media.rate) for marker in clip.markers]}


def _sound(clip: Clip) -> Json:
    if clip.media.channels:
        return _clip(clip)
    return _object("Gap.1", source_range=_range(Frames(0, clip.frames.length), clip.media.rate))


def _clip(clip: Clip) -> Json:
    media = clip.media
    reference = _object(
        "ExternalReference.1",
        name=media.name,
        metadata=_facts(media),
        target_url=media.url,
        available_range=_range(media.frames, media.rate),
    )
    return _object(
        "Clip.2",
        name=media.name,
        source_range=_range(clip.frames, media.rate),
        media_references={"DEFAULT_MEDIA": reference},
        active_media_reference_key="DEFAULT_MEDIA",
    )


def _marker(marker: Marker, rate: float) -> Json:
    spans = [{"tag": span.tag, "range": _range(span.frames, rate)} for span in marker.spans]
    mentions = [
        {"tag": each.tag, "range": _range(each.frames, rate), "kind": each.kind, "text": each.quotation}
        for each in marker.mentions
    ]
    return _object(
        "Marker.2",
        name=marker.name,
        metadata={"vidtag": {"spans": spans, "mentions": mentions}},
        color=marker.colour,
        marked_range=_range(marker.frames, rate),
        comment=marker.note,
    )


def _facts(media: Media) -> Json:
    return {"vidtag": {name: getattr(media, name) for name in ("width", "height", "drop_frame", "channels")}}


def _object(schema: str, **fields: Any) -> Json:
    """With the fields that the library always writes, as an editor's own reader may expect them."""
    usual: Json = {"OTIO_SCHEMA": schema, "metadata": {}, "name": ""}
    if schema in ("Stack.1", "Track.1", "Clip.2", "Gap.1"):
        usual |= {"source_range": None, "effects": [], "markers": [], "enabled": True}
    return usual | fields


def _range(frames: Frames, rate: float) -> Json:
    start, duration = _time(frames.start, rate), _time(frames.length, rate)
    return {"OTIO_SCHEMA": "TimeRange.1", "start_time": start, "duration": duration}


def _time(frame: int, rate: float) -> Json:
    return {"OTIO_SCHEMA": "RationalTime.1", "rate": float(rate), "value": float(frame)}
