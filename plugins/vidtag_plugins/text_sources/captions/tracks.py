"""Reading the text subtitle tracks of a video file, its duration, and the language of its sound."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import av
from av.container import InputContainer
from av.stream import Discard, Disposition, Stream

from vidtag_plugins.sources.languages import base_language
from vidtag_plugins.text_sources.captions.cues import Cue, WordTime
from vidtag_plugins.text_sources.captions.markup import cue_from_ass, cue_from_html

_TEXT_CODECS = {"mov_text", "srt", "subrip", "ass", "ssa", "webvtt", "text"}
_NOT_DIALOGUE = Disposition.forced | Disposition.comment | Disposition.descriptions | Disposition.metadata
_PARTIAL_TITLE = re.compile(r"\b(forced|foreign|signs?|songs|s&s)\b", re.IGNORECASE)
_FULL_TITLE = re.compile(r"\b(full|dialog(ue)?|no[nt].forced)\b", re.IGNORECASE)
_OTHER_TITLE = re.compile(r"\b(commentary|trivia|chat|translat\w+)\b", re.IGNORECASE)


@dataclass
class SubtitleTrack:
    index: int
    language: str | None
    cues: list[Cue] = field(default_factory=list)
    is_damaged: bool = False


def playing_seconds(container: InputContainer) -> float | None:
    """The duration on the player's clock, if the file gives it."""
    if not container.duration:
        return None
    start = container.start_time or 0
    # Matroska's duration is the time at which it ends.
    if "matroska" in container.format.name and 0 < start < container.duration:
        return (container.duration - start) / av.time_base
    return container.duration / av.time_base


def sound_language(container: InputContainer) -> str | None:
    """The language tag of the sound track that a player would choose."""
    tracks = [track for track in container.streams.audio if track.codec_context]
    played = max(tracks, key=lambda track: bool(track.disposition & Disposition.default), default=None)
    return base_language(played.language) if played else None


def read_tracks(container: InputContainer) -> list[SubtitleTrack]:
    """The text tracks that may hold the whole dialogue, with times on the player's clock."""
    streams: Sequence[Stream] = [stream for stream in container.streams.subtitles if _is_dialogue(stream)]
    tracks = {stream.index: SubtitleTrack(stream.index, base_language(stream.language)) for stream in streams}
    if not tracks:
        return []
    for stream in container.streams:
        if stream.index not in tracks:
            stream.discard = Discard.all  # lets the demuxer skip the pictures and the sound
    file_start = (container.start_time or 0) / av.time_base
    try:
        for packet in container.demux(*streams):
            track = tracks[packet.stream.index]
            try:
                track.cues += _decode(packet, file_start)
            except av.FFmpegError:
                track.is_damaged = True
    except av.FFmpegError:
        for track in tracks.values():
            track.is_damaged = True
    return list(tracks.values())


def _is_dialogue(stream: Stream) -> bool:
    if stream.codec_context is None or stream.codec_context.name not in _TEXT_CODECS:
        return False
    title = " ".join(stream.metadata.get(key, "") for key in ("title", "name", "handler_name"))
    if stream.disposition & _NOT_DIALOGUE or _OTHER_TITLE.search(title):
        return False
    return bool(_FULL_TITLE.search(title)) or not _PARTIAL_TITLE.search(title)


def _decode(packet: Any, file_start: float) -> list[Cue]:
    if packet.pts is None or not packet.size:
        return []
    start = round(float(packet.pts * packet.time_base) - file_start, 3)
    end = round(start + float((packet.duration or 0) * packet.time_base), 3)
    if packet.stream.codec_context.name == "webvtt":  # FFmpeg's decoder would drop the word times
        cue = cue_from_html(start, end, bytes(packet).decode(errors="replace"))
        times = [WordTime(offset, seconds - file_start) for offset, seconds in cue.word_times]
        return [Cue(start, end, cue.text, tuple(times))]
    cues = []
    for subtitle in packet.decode():
        # FFmpeg gives every format as ASS: order, layer, style, name, three margins, effect and text.
        fields = subtitle.ass.decode(errors="replace").split(",", maxsplit=8)
        if len(fields) == 9:
            cues.append(cue_from_ass(start, end, fields[8], style=fields[2]))
    return cues
