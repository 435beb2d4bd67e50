"""Joins a web video's picture with its sound, which is fetched apart from it, for exporters that cut it."""

import heapq
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from tempfile import mkdtemp
from typing import Any, TypeAlias

import av
from av.container import InputContainer, OutputContainer
from av.stream import Stream

from vidtag.core.result import Result
from vidtag.plugins.engine import Engine
from vidtag.support.errors import VidtagError
from vidtag.support.progress import log
from vidtag.video.container import open_video, video_stream
from vidtag.video.footage import Footage
from vidtag.video.identity import is_file_of

_TimedPacket: TypeAlias = "tuple[float, av.Packet[Any]]"

# These formats cannot lead FFmpeg to other files or addresses.
_SOUND_OPTIONS = {
    "format_whitelist": "aac,flac,matroska,mov,mp3,mpegts,ogg,wav",
    "protocol_whitelist": "file",
}


def with_sound(result: Result, engine: Engine, folder: Path) -> Result:
    """The result with a copy of its video in `folder`, if a tag is said but its file has no sound."""
    video = result.video
    is_said = any(mention.kind == "said" for tag in result.tags for mention in tag.mentions)
    if not (is_said and "://" in video.source and video.path and is_file_of(video, Path(video.path))):
        return result
    picture = Footage(Path(video.path))
    if picture.has_sound:
        return result
    joined = Path(mkdtemp(dir=folder), f"{picture.path.stem}.mkv")
    try:
        fetch_sound = engine.source_for(video.source).fetch(video.source).fetch_sound
        if not (fetch_sound and (sound := fetch_sound())):
            return result
        _join(picture, sound, joined)
    except (VidtagError, av.FFmpegError, ValueError) as error:
        log.warning("What is cut from %s will be silent: %s", video.source, error)
        return result
    return replace(result, video=replace(video, path=str(joined), fingerprint=None, sha256=None))


def _join(picture: Footage, sound: Path, path: Path) -> None:
    """Copy both streams without encoding them again, each on the player's clock."""
    with (
        open_video(picture.path) as picture_file,
        av.open(
            f"file:{sound.absolute()}", "r", container_options=_SOUND_OPTIONS, metadata_errors="replace"
        ) as sound_file,
        av.open(f"file:{path}", "w", "matroska") as output,
    ):
        if not sound_file.streams.audio:
            raise VidtagError("the site's sound file holds no sound.")
        frames = _copied(video_stream(picture_file), output, picture.start_time)
        sounds = _copied(sound_file.streams.audio[0], output, (sound_file.start_time or 0) / av.time_base)
        for _, packet in heapq.merge(frames, sounds, key=lambda timed: timed[0]):
            output.mux(packet)


def _copied(stream: Stream, output: OutputContainer, start: float) -> Iterator[_TimedPacket]:
    """Add a copy of the stream to `output`, and give its packets with times that count from `start`."""
    copy = output.add_stream_from_template(
        stream, opaque=True
    )  # now, as none can be added once muxing begins

    def packets() -> Iterator[_TimedPacket]:
        assert isinstance(stream.container, InputContainer)
        for packet in stream.container.demux(stream):
            if packet.pts is None or not packet.time_base:
                continue
            shift = round(start / packet.time_base)
            packet.pts -= shift
            packet.dts = None if packet.dts is None else packet.dts - shift
            # Sound from before 0, which only primes the decoder, would make the muxer move the picture.
            if packet.pts >= 0 or stream.type == "video":
                packet.stream = copy
                yield float(packet.pts * packet.time_base), packet

    return packets()
