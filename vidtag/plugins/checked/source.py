"""The wrapper around a video source."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from vidtag.core.media import Video
from vidtag.core.protocols import SupportsMembers, VideoSource
from vidtag.plugins.guard import Guarded


class CheckedSource(Guarded):
    def claims(self, source: str) -> bool:
        return self.plugin_as(VideoSource).claims(source)

    def fetch(self, source: str) -> Video:
        video = self.plugin_as(VideoSource).fetch(source)
        if not isinstance(video, Video) or not isinstance(video.path, str | Path):
            raise self.misbehaved("did not return a vidtag.Video with a path from fetch")
        if not isinstance(video.tags, tuple | list) or not all(isinstance(tag, str) for tag in video.tags):
            raise self.misbehaved("returned a video whose tags are not a tuple of strings")
        return replace(video, path=Path(video.path))

    def list_members(self, source: str) -> Iterable[str]:
        """The videos in a folder or playlist. Without `members`, every source is a single video."""
        if not self.plugin_has(SupportsMembers):
            return [source]
        return self.plugin_as(SupportsMembers).members(source)
