"""Opens a local video file safely: FFmpeg may not follow it to other files or addresses."""

from __future__ import annotations

from pathlib import Path

import av
from av.container import InputContainer
from av.stream import Disposition
from av.video.stream import VideoStream

from vidtag.support import limits
from vidtag.support.errors import VidtagError

# FFmpeg picks a format by content, and some formats (concat, HLS, DASH, image sequences) open other files
# or addresses. These hold their own data. The audio formats are listed to get a clearer error.
_SELF_CONTAINED_FORMATS = (
    "apng,asf,av1,avi,bink,dhav,dv,flic,flv,gif,gxf,h261,h263,h264,hevc,ivf,m4v,matroska,mjpeg,mov,mpeg,mpegts,"
    "mpegvideo,mxf,nsv,nut,obu,ogg,rm,smk,swf,vc1,vvc,wtv,yuv4mpegpipe,aac,ac3,aiff,flac,mp3,wav"
)
_STILL_PICTURES = Disposition.attached_pic | Disposition.timed_thumbnails


def open_video(path: Path) -> InputContainer:
    """The file, open for reading, with a video stream that can be decoded. Use it in a `with` block."""
    try:
        _require_file(path)
        container = av.open(
            f"file:{path.absolute()}",
            container_options={"format_whitelist": _SELF_CONTAINED_FORMATS, "protocol_whitelist": "file"},
            metadata_errors="replace",
        )
    except PermissionError as error:
        raise VidtagError(f"Cannot read {path}: permission denied. Change its permissions.") from error
    except (av.FFmpegError, OSError) as error:
        raise VidtagError(
            f"{path} is not a video file, or was cut short. Check that it plays, or fetch it again."
        ) from error
    try:
        _require_video_stream(container, path)
    except VidtagError:
        container.close()
        raise
    return container


def video_stream(container: InputContainer) -> VideoStream:
    """The track that a player would show: the default one, or else the largest. Never cover art."""
    return max(_video_streams(container), key=_preference)


def require_frame_size(path: Path, width: int, height: int) -> None:
    """Raise an error if frames of this size exceed the pixel limit."""
    what = f"Pixels in each {width} x {height} frame of {path}"
    limits.require_at_most(limits.FRAME_PIXELS, width * height, what, "Scale the video down first.")


def undecodable(path: Path) -> VidtagError:
    """The error for a file in which no frame can be decoded."""
    return VidtagError(f"No frame of {path} can be decoded. Check that it plays, or fetch it again.")


def _require_file(path: Path) -> None:
    if not path.exists():
        raise VidtagError(f"{path} does not exist. Check the name and the folder.")
    if not path.is_file():
        raise VidtagError(f"{path} is a folder, a pipe or a device. Give a video file.")
    if not path.stat().st_size:
        raise VidtagError(f"{path} is empty. Copy or fetch it again.")


def _require_video_stream(container: InputContainer, path: Path) -> None:
    if not _video_streams(container):
        holds = "holds sound but no video" if container.streams.audio else "holds no video"
        raise VidtagError(f"{path} {holds}. Give a file with moving pictures.")
    stream = video_stream(container)
    if stream.codec_context is None:
        raise VidtagError(f"{path} uses a video codec that cannot be decoded. Convert it to H.264 first.")
    require_frame_size(path, stream.width, stream.height)


def _video_streams(container: InputContainer) -> list[VideoStream]:
    return [stream for stream in container.streams.video if not stream.disposition & _STILL_PICTURES]


def _preference(stream: VideoStream) -> tuple[bool, bool, bool, int]:
    decodable = stream.codec_context is not None
    default = bool(stream.disposition & Disposition.default)
    is_moving = stream.frames != 1
    pixels = stream.width * stream.height if decodable else 0
    return decodable, is_moving, default, pixels
