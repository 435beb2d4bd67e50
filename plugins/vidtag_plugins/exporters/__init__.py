"""Exporters: a result as a page, as data, or in the formats of players and editors."""

from vidtag import Offer, hookimpl


@hookimpl
def vidtag_exporters() -> Offer:
    return {
        "html": f"{__name__}.page:Page",
        "json": f"{__name__}.data:Json",
        "csv": f"{__name__}.data:Csv",
        "vtt": f"{__name__}.subtitles:WebVtt",
        "srt": f"{__name__}.subtitles:SubRip",
        "tags": f"{__name__}.tags:ImprovedTags",
        "chapters": f"{__name__}.chapters:YouTubeChapters",
        "ffmetadata": f"{__name__}.chapters:FfMetadata",
        "otio": f"{__name__}.editing:Otio",
        "edl": f"{__name__}.editing:Edl",
        "xmeml": f"{__name__}.editing:Xmeml",
        "fcpxml": f"{__name__}.editing:Fcpxml",
        "google": f"{__name__}.google:VideoIntelligence",
        "transcript": f"{__name__}.transcript:FullTranscript",
        "clips": f"{__name__}.clips:Clips",
        "reel": f"{__name__}.clips:Reel",
    }
