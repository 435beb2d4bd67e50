"""The `captions` text source: what is said in a video, from its subtitles."""

from vidtag_plugins.text_sources.captions.source import Captions

__all__ = ["Captions"]
