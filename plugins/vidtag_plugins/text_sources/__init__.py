"""Text sources."""

from vidtag import Offer, hookimpl


@hookimpl
def vidtag_text_sources() -> Offer:
    return {
        "captions": f"{__name__}.captions.source:Captions",
        "whisper": f"{__name__}.whisper.source:Whisper",
        "ocr": f"{__name__}.ocr:Ocr",
    }
