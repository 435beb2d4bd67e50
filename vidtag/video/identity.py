"""Checks on a stored result's video file: whether it is still the same, and when its picture starts."""

from pathlib import Path

from vidtag.core.result import VideoFacts
from vidtag.support.files import fingerprint
from vidtag.support.hashing import content_hash


def picture_start(path: Path) -> float:
    """The seconds on the player's clock at which the first frame shows. Only that frame is decoded."""
    # Imported here, so that shifting a result does not load FFmpeg.
    from vidtag.video.container import open_video, undecodable
    from vidtag.video.track import Track

    with open_video(path) as container:
        track = Track(container, path)
        for first_time, _ in track.frames(track.packets()):
            return track.picture_start(first_time)
    raise undecodable(path)


def is_file_of(video: VideoFacts, path: Path) -> bool:
    """Whether `path` holds the video that was analysed."""
    try:
        if not (path.is_file() and video.fingerprint in (None, fingerprint(path))):
            return False
        return not video.sha256 or video.sha256 == content_hash(path)
    except OSError:
        return False
