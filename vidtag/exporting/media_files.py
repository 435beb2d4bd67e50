"""Recognises video, sound and photo files, and marks those that vidtag wrote so that it may replace them."""

import hashlib
import mimetypes
import mmap
from pathlib import Path

_MARK_START = b"Written by vidtag, SHA-256 "
_BLANK_DIGEST = b"0" * 64

MEDIA_MARK = (_MARK_START + _BLANK_DIGEST).decode()
"""The comment that an exporter puts in a media file's metadata. The host then fills in the file's checksum.

FFmpeg and editors copy metadata into the files that they make, so the words alone would prove nothing.
"""

_HEAD_BYTES = 4096
_METADATA_BYTES = 64_000_000
"""Metadata lies this near to one end of a file, even after the index of a day-long MP4."""
_QUICKTIME_BOXES = (b"ftyp", b"mdat", b"moov", b"wide")
_TEXT_FORMATS = ("tty", "svg_pipe", "image2")
"""FFmpeg reports a picture for these, although the file is text or only has a picture's ending."""
_CAMERA_ENDINGS = (
    ".360 .3fr .ari .arw .braw .cine .cr2 .cr3 .crm .crw .dng .flac .heic .iiq .insp .insv .jxl .m2t .m2ts "
    ".m4a .mkv .mod .mts .mxf .nef .ogg .orf .pef .r3d .raf .raw .rw2 .tod .ts .vob .webm .webp .x3f .xcf"
)


def is_media(path: Path) -> bool:
    """Whether the file holds video, sound or a photo, even one that is damaged or in a camera's format."""
    with path.open("rb") as file:
        head = file.read(_HEAD_BYTES)
    if not head:
        return False
    is_binary = b"\0" in head
    if is_binary and (head[4:8] in _QUICKTIME_BOXES or _has_media_ending(path)):
        return True
    return _has_media_streams(path)


def complete_mark(path: Path) -> None:
    """Write the file's checksum into its `MEDIA_MARK`, if it is a media file that has one."""
    if not (path.is_file() and is_media(path)):
        return
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        position = _digest_position(content)
        if position is None or content[position] != _BLANK_DIGEST:
            return
        digest = _digest(content, position)
    with path.open("r+b") as writable:
        writable.seek(position.start)
        writable.write(digest)


def has_valid_mark(path: Path) -> bool:
    """Whether vidtag wrote this media file, and nothing has changed it since."""
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        position = _digest_position(content)
        return position is not None and content[position] == _digest(content, position)


def _has_media_ending(path: Path) -> bool:
    ending = path.suffix.lower()
    mime_type = mimetypes.guess_type(f"file{ending}")[0] or ""
    return ending in _CAMERA_ENDINGS.split() or mime_type.startswith(("video/", "audio/", "image/"))


def _has_media_streams(path: Path) -> bool:
    import av  # slow to import, and most outputs are new files

    options = {"protocol_whitelist": "none"}  # a playlist must not open the files or addresses that it names
    try:
        with (
            path.open("rb") as file,
            av.open(file, "r", container_options=options, metadata_errors="replace") as container,
        ):
            has_streams = bool(container.streams.video or container.streams.audio)
            return has_streams and container.format.name not in _TEXT_FORMATS
    except (av.FFmpegError, OSError):
        return False


def _digest_position(content: mmap.mmap) -> slice | None:
    """Where the mark's checksum is. Only the ends are searched, as footage can be hundreds of gigabytes."""
    found = content.find(_MARK_START, 0, _METADATA_BYTES)
    if found < 0:
        found = content.find(_MARK_START, max(0, len(content) - _METADATA_BYTES))
    if found < 0:
        return None
    start = found + len(_MARK_START)
    return slice(start, start + len(_BLANK_DIGEST))


def _digest(content: mmap.mmap, position: slice) -> bytes:
    """The checksum of every byte but those of the checksum itself."""
    with memoryview(content) as view:
        digest = hashlib.sha256(view[: position.start])
        digest.update(view[position.stop :])
    return digest.hexdigest().encode()
