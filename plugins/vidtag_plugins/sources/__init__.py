"""Video sources."""

from vidtag import Offer, hookimpl


@hookimpl
def vidtag_sources() -> Offer:
    return {
        "file": f"{__name__}.file:LocalFile",
        "yt-dlp": f"{__name__}.ytdlp:YtDlp",
    }
