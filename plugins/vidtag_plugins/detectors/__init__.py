"""Shot detectors."""

from vidtag import Offer, hookimpl


@hookimpl
def vidtag_detectors() -> Offer:
    return {
        "transitions": f"{__name__}.transitions:TransitionDetector",
    }
