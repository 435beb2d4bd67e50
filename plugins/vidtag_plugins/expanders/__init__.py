"""Tag expanders."""

from vidtag import Offer, hookimpl


@hookimpl
def vidtag_expanders() -> Offer:
    return {
        "wikipedia": f"{__name__}.wikipedia:Wikipedia",
        "related": f"{__name__}.related:RelatedVideos",
    }
