"""Choosing a video's sound stream and caption track among those that yt-dlp lists."""

from collections.abc import Mapping
from typing import Any
from urllib.parse import parse_qs, urlsplit

from vidtag_plugins.sources.info import language_of
from vidtag_plugins.sources.languages import base_language, is_translation_code

Stream = dict[str, Any]
"""One of yt-dlp's formats, or one format of a caption track."""

# This admits YouTube's streams of about 48 kbit/s, but not its "ultralow" ones of about 32.
MIN_SOUND_KILOBITS = 40
# WebVTT is first, as it holds the word times of YouTube's automatic captions.
_CAPTION_FORMATS = ("vtt", "srt", "ass", "ssa")


def choose_sound(info: Mapping[str, Any]) -> Stream | None:
    """The smallest adequate stream in the original language. It has pictures only if all with sound do."""
    language = base_language(language_of(info))

    def rank(stream: Stream) -> tuple[float, ...]:
        kilobits = stream.get("abr") or stream.get("tbr") or 0
        is_adequate = kilobits >= MIN_SOUND_KILOBITS
        language_preference = stream.get("language_preference")
        return (
            -1 if language_preference is None else language_preference,
            base_language(stream.get("language")) == language,
            (stream.get("preference") or 0) > -10,  # yt-dlp's mark for a stream that may be damaged
            stream.get("vcodec") == "none",
            is_adequate,
            -(stream.get("height") or 0),
            -kilobits if is_adequate else kilobits,
        )

    return max(filter(_has_sound, info.get("formats") or ()), key=rank, default=None)


def choose_captions(info: Mapping[str, Any]) -> Stream | None:
    """The uploader's captions in the spoken language, or else the automatic ones. Never a translation.

    If the site does not say what is spoken, they are the uploader's, provided that all share a language.
    """
    uploaded = _readable_tracks(info.get("subtitles"))
    automatic = _readable_tracks(info.get("automatic_captions"))
    language = base_language(language_of(info))
    if language is None:
        languages = {base_language(code) for code in uploaded}
        if len(languages) != 1:
            return None
        language = languages.pop()
    for tracks in (uploaded, automatic):
        if codes := [code for code in tracks if base_language(code) == language]:
            # A longer code names an extra track, such as a commentary.
            return tracks[min(codes, key=lambda code: (not code.endswith("-orig"), len(code)))]
    return None


def _has_sound(stream: Stream) -> bool:
    if stream.get("has_drm") is True or stream.get("acodec") == "none":
        return False
    return bool(stream.get("acodec")) or stream.get("vcodec") == "none"


def _readable_tracks(tracks: Mapping[str, list[Stream]] | None) -> dict[str, Stream]:
    """The best format of each track that is neither chat, forced nor translated by machine."""
    readable = {}
    for code, formats in (tracks or {}).items():
        if is_translation_code(code) or "chat" in code or "forced" in code.lower():
            continue
        if usable := [stream for stream in formats if _is_readable(stream)]:
            readable[code] = min(usable, key=_caption_cost)
    return readable


def _is_readable(stream: Stream) -> bool:
    is_translated = "tlang" in parse_qs(urlsplit(stream.get("url") or "").query)
    is_forced = "forced" in (stream.get("name") or "").lower()
    return stream.get("ext") in _CAPTION_FORMATS and not is_translated and not is_forced


def _caption_cost(stream: Stream) -> tuple[bool, int]:
    """A track in HLS fragments takes many requests."""
    return "m3u8" in (stream.get("protocol") or ""), _CAPTION_FORMATS.index(stream["ext"])
